// Threads that sleep until there is a task, for hosts that have no task system of their own.
//
// One lock guards everything: a step enqueues only a task for each worker, so it is never busy.
// A finish call runs its task itself if no thread has taken it, so it never waits on a queue.
#include <mortar/thread_pool.h>

#include <pthread.h>
#include <stdlib.h>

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
    pthread_mutex_t lock;
    pthread_cond_t jobAdded, jobDone;
    bool isClosing;
    int32_t threadCount;
    pthread_t threads[M3_MAX_WORKERS];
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
    pthread_mutex_unlock(&pool->lock);
    job->task(job->context);
    pthread_mutex_lock(&pool->lock);
    job->state = done;
}

static void* work(void* context) {
    m3ThreadPool* pool = context;
    pthread_mutex_lock(&pool->lock);
    while (!pool->isClosing) {
        Job* job = findJob(pool, waiting);
        if (job) {
            runJob(pool, job);
            pthread_cond_broadcast(&pool->jobDone);
        } else {
            pthread_cond_wait(&pool->jobAdded, &pool->lock);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool startThreads(m3ThreadPool* pool, int32_t count) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) {
        return false;
    }
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    while (pool->threadCount < count &&
           pthread_create(&pool->threads[pool->threadCount], &attributes, work, pool) == 0) {
        pool->threadCount++;
    }
    pthread_attr_destroy(&attributes);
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
    *made = (m3ThreadPool){.lock = PTHREAD_MUTEX_INITIALIZER,
                           .jobAdded = PTHREAD_COND_INITIALIZER,
                           .jobDone = PTHREAD_COND_INITIALIZER};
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
    pthread_mutex_lock(&pool->lock);
    pool->isClosing = true;
    pthread_cond_broadcast(&pool->jobAdded);
    pthread_mutex_unlock(&pool->lock);
    for (int32_t i = 0; i < pool->threadCount; i++) {
        pthread_join(pool->threads[i], NULL);
    }
    pthread_cond_destroy(&pool->jobDone);
    pthread_cond_destroy(&pool->jobAdded);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

// With no pool, or no room in it, the task runs at once.
void* m3ThreadPool_EnqueueTask(m3TaskFn* task, void* taskContext, void* userContext) {
    m3ThreadPool* pool = userContext;
    Job* job = NULL;
    if (pool && task) {
        pthread_mutex_lock(&pool->lock);
        job = findJob(pool, vacant);
        if (job) {
            *job = (Job){task, taskContext, waiting};
        }
        pthread_mutex_unlock(&pool->lock);
    }
    if (job) {
        pthread_cond_signal(&pool->jobAdded);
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
    pthread_mutex_lock(&pool->lock);
    if (job->state == waiting) {
        runJob(pool, job);
    }
    while (job->state == running) {
        pthread_cond_wait(&pool->jobDone, &pool->lock);
    }
    job->state = vacant;
    pthread_mutex_unlock(&pool->lock);
}
