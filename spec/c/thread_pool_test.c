// The thread pool runs every task once, side by side when it has the threads.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include <mortar/thread_pool.h>

#include "check.h"

enum {
    TASKS = 1000, // more than a pool holds
    ROUNDS = 20
};

typedef struct Host {
    m3ThreadPool* pool;
    int32_t runs[TASKS];
} Host;

static void countRun(void* context) {
    ++*(int32_t*)context;
}

static void* runRounds(void* context) {
    Host* host = context;
    void* handles[TASKS];
    for (int32_t round = 0; round < ROUNDS; round++) {
        for (int32_t i = 0; i < TASKS; i++) {
            handles[i] = m3ThreadPool_EnqueueTask(countRun, &host->runs[i], host->pool);
        }
        for (int32_t i = 0; i < TASKS; i++) {
            m3ThreadPool_FinishTask(handles[round % 2 ? i : TASKS - 1 - i], host->pool);
        }
    }
    return NULL;
}

TEST(everyTaskOfTwoHostsRunsOnce) {
    for (int32_t workers = 1; workers <= 8; workers *= 2) {
        Host first = {0};
        assert_int_equal(m3CreateThreadPool(workers, &first.pool), m3_success);
        Host second = first;
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, runRounds, &second), 0);
        runRounds(&first);
        pthread_join(thread, NULL);
        for (int32_t i = 0; i < TASKS; i++) {
            assert_int_equal(first.runs[i], ROUNDS);
            assert_int_equal(second.runs[i], ROUNDS);
        }
        m3DestroyThreadPool(first.pool);
    }
}

static void meetTheOthers(void* context) {
    atomic_int* absent = context;
    for (atomic_fetch_sub(absent, 1); atomic_load(absent) > 0;) {
        sched_yield();
    }
}

TEST(asManyTasksAsWorkersRunAtOnce) {
    m3ThreadPool* pool = NULL;
    assert_int_equal(m3CreateThreadPool(4, &pool), m3_success);
    atomic_int absent = 4;
    void* handles[3];
    for (int32_t i = 0; i < 3; i++) {
        handles[i] = m3ThreadPool_EnqueueTask(meetTheOthers, &absent, pool);
    }
    meetTheOthers(&absent);
    for (int32_t i = 0; i < 3; i++) {
        assert_non_null(handles[i]);
        m3ThreadPool_FinishTask(handles[i], pool);
    }
    m3DestroyThreadPool(pool);
}

TEST(aBadCountIsRefused) {
    m3ThreadPool* pool = NULL;
    assert_int_equal(m3CreateThreadPool(0, &pool), m3_errorInvalid);
    assert_int_equal(m3CreateThreadPool(M3_MAX_WORKERS + 1, &pool), m3_errorInvalid);
    assert_int_equal(m3CreateThreadPool(2, NULL), m3_errorInvalid);
    assert_null(pool);
    m3DestroyThreadPool(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everyTaskOfTwoHostsRunsOnce),
        cmocka_unit_test(asManyTasksAsWorkersRunAtOnce),
        cmocka_unit_test(aBadCountIsRefused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
