// Threads that sleep until there is a task, for hosts that have no task system of their own.
//
// One lock guards everything: a step enqueues only a task for each worker, so it is never busy.
// A finish call runs its task itself if no thread has taken it, so it never waits on a queue.
#include <mortar/thread_pool.h>

#include <stdlib.h>

#include "core/threads.h"

enum {
    JOB_CAPACITY = 4 * M3_MAX_WORKERS,

    // Bytes. Some C libraries give a thread far less than the narrow phase needs.
    STACK_SIZE = 2 << 20,
};

typedef enum JobState {
    vacant,
    waiting,
    running,
    done,
} JobState;

typedef struct Job {
    m3TaskFn* task;
    void* context;
    JobState state;
} Job;

struct m3ThreadPool {
    m3Lock lock;
    m3Signal jobAdded, jobDone;
    bool isClosing;
    int32_t threadCount;
    m3Thread threads[M3_MAX_WORKERS];
    Job jobs[JOB_CAPACITY];
};

static Job* findJob(m3ThreadPool* pool, JobState state) {
    for (int32_t i = 0; i < JOB_CAPACITY; i++) {
        if (pool->jobs[i].state == state) {
            return &pool->jobs[i];
        }
    }
    return NULL;
}

// Is called with the lock held, and lets go of it while the task runs.
static void runJob(m3ThreadPool* pool, Job* job) {
    job->state = running;
    m3Lock_Drop(&pool->lock);
    job->task(job->context);
    m3Lock_Take(&pool->lock);
    job->state = done;
}

static m3ThreadResult work(void* context) {
    m3ThreadPool* pool = context;
    m3Lock_Take(&pool->lock);
    while (!pool->isClosing) {
        Job* job = findJob(pool, waiting);
        if (job) {
            runJob(pool, job);
            m3Signal_WakeAll(&pool->jobDone);
        } else {
            m3Signal_Wait(&pool->jobAdded, &pool->lock);
        }
    }
    m3Lock_Drop(&pool->lock);
    return (m3ThreadResult)0;
}

static bool startThreads(m3ThreadPool* pool, int32_t count) {
    while (pool->threadCount < count &&
           m3Thread_Start(&pool->threads[pool->threadCount], STACK_SIZE, work, pool)) {
        pool->threadCount++;
    }
    return pool->threadCount == count;
}

m3Result m3CreateThreadPool(int32_t workerCount, m3ThreadPool** pool) {
    if (!pool) {
        return m3_errorInvalid;
    }
    *pool = NULL;
    if (workerCount < 1 || workerCount > M3_MAX_WORKERS) {
        return m3_errorInvalid;
    }
    m3ThreadPool* made = malloc(sizeof *made);
    if (!made) {
        return m3_errorCapacity;
    }
    *made =
        (m3ThreadPool){.lock = M3_NEW_LOCK, .jobAdded = M3_NEW_SIGNAL, .jobDone = M3_NEW_SIGNAL};
    if (!startThreads(made, workerCount - 1)) {
        m3DestroyThreadPool(made);
        return m3_errorCapacity;
    }
    *pool = made;
    return m3_success;
}

void m3DestroyThreadPool(m3ThreadPool* pool) {
    if (!pool) {
        return;
    }
    m3Lock_Take(&pool->lock);
    pool->isClosing = true;
    m3Signal_WakeAll(&pool->jobAdded);
    m3Lock_Drop(&pool->lock);
    for (int32_t i = 0; i < pool->threadCount; i++) {
        m3Thread_Join(pool->threads[i]);
    }
    m3Signal_Destroy(&pool->jobDone);
    m3Signal_Destroy(&pool->jobAdded);
    m3Lock_Destroy(&pool->lock);
    free(pool);
}

// With no pool, or no room in it, the task runs at once.
void* m3ThreadPool_EnqueueTask(m3TaskFn* task, void* taskContext, void* userContext) {
    m3ThreadPool* pool = userContext;
    Job* job = NULL;
    if (pool && task) {
        m3Lock_Take(&pool->lock);
        job = findJob(pool, vacant);
        if (job) {
            *job = (Job){task, taskContext, waiting};
        }
        m3Lock_Drop(&pool->lock);
    }
    if (job) {
        m3Signal_WakeOne(&pool->jobAdded);
    } else if (task) {
        task(taskContext);
    }
    return job;
}

void m3ThreadPool_FinishTask(void* handle, void* userContext) {
    m3ThreadPool* pool = userContext;
    Job* job = handle;
    if (!pool || !job) {
        return;
    }
    m3Lock_Take(&pool->lock);
    if (job->state == waiting) {
        runJob(pool, job);
    }
    while (job->state == running) {
        m3Signal_Wait(&pool->jobDone, &pool->lock);
    }
    job->state = vacant;
    m3Lock_Drop(&pool->lock);
}
