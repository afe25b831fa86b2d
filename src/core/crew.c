// A loop is cut into blocks, and each worker is dealt a run of neighbouring ones, so that it meets
// the same data in loop after loop. One that finishes its run takes blocks from the others'.
#include "core/crew.h"

#include <stdatomic.h>

#include "core/clock.h"
#include "core/float_mode.h"
#include "core/math.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <sched.h>
#endif

enum {
    BLOCKS_PER_WORKER = 8,
    SPINS_BEFORE_YIELDING = 256
};

// The next block in the high half, and the end of the run in the low half.
typedef struct Run {
    _Alignas(64) _Atomic uint32_t blocks;
} Run;

struct m3Crew {
    int32_t workerCount;
    m3LeadFn* lead;
    void* leadContext;
    _Atomic int32_t arrivals;

    // The loop. A worker reads these only while it holds a block, and until every block is done
    // the leader leaves them alone.
    _Alignas(64) m3RangeFn* work;
    void* context;
    int32_t count, blockSize;
    float sharedTime; // the leader's alone

    _Alignas(64) _Atomic uint32_t loopNumber;
    _Atomic bool isDismissed;
    _Alignas(64) _Atomic int32_t blocksLeft;
    Run runs[M3_MAX_WORKERS];
};

// Spins at first, then gives the processor away, in case there are more workers than cores.
static void idle(int32_t* spins) {
    if (*spins < SPINS_BEFORE_YIELDING) {
        *spins += 1;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#endif
        return;
    }
#ifdef _WIN32
    SwitchToThread();
#else
    sched_yield();
#endif
}

// A run's owner takes from its front and the others from its back.
static bool takeBlock(Run* run, bool isOwner, int32_t* block) {
    uint32_t blocks = atomic_load_explicit(&run->blocks, memory_order_relaxed);
    while (blocks >> 16 < (blocks & 0xffff)) {
        *block = (int32_t)(isOwner ? blocks >> 16 : (blocks & 0xffff) - 1);
        if (atomic_compare_exchange_weak(&run->blocks, &blocks,
                                         isOwner ? blocks + 0x10000 : blocks - 1)) {
            return true;
        }
    }
    return false;
}

static void takePart(m3Crew* crew, int32_t worker) {
    int32_t done = 0;
    for (int32_t i = 0; i < crew->workerCount; ++i) {
        Run* run = &crew->runs[(worker + i) % crew->workerCount];
        for (int32_t block; takeBlock(run, i == 0, &block); ++done) {
            int32_t begin = block * crew->blockSize;
            crew->work(begin, m3MinInt(begin + crew->blockSize, crew->count), crew->context);
        }
    }
    if (done > 0) {
        crew->blocksLeft -= done;
    }
}

static void follow(m3Crew* crew, int32_t worker) {
    uint32_t seen = 0;
    for (int32_t spins = 0; !crew->isDismissed;) {
        uint32_t number = crew->loopNumber;
        if (number == seen) {
            idle(&spins);
            continue;
        }
        seen = number;
        spins = 0;
        takePart(crew, worker);
    }
}

static void arrive(void* context) {
    m3Crew* crew = context;
    m3FloatMode host = m3EnterFloatMode();
    int32_t worker = crew->arrivals++;
    if (worker == 0) {
        crew->lead(crew, crew->leadContext);
        crew->isDismissed = true;
    } else {
        follow(crew, worker);
    }
    m3LeaveFloatMode(host);
}

float m3Crew_Run(const m3TaskSystem* tasks, m3LeadFn* lead, void* context) {
    m3Crew crew = {.workerCount = tasks->enqueueTask ? tasks->workerCount : 1,
                   .lead = lead,
                   .leadContext = context};
    const int32_t taskCount = crew.workerCount - 1;
    void* handles[M3_MAX_WORKERS];
    for (int32_t i = 0; i < taskCount; ++i) {
        handles[i] = tasks->enqueueTask(arrive, &crew, tasks->userContext);
    }
    arrive(&crew);
    for (int32_t i = 0; i < taskCount; ++i) {
        if (handles[i]) {
            tasks->finishTask(handles[i], tasks->userContext);
        }
    }
    return crew.sharedTime;
}

static void share(m3Crew* crew, int32_t count, int32_t grain, m3RangeFn* work, void* context) {
    int32_t most = BLOCKS_PER_WORKER * crew->workerCount;
    int32_t grains = (count + grain - 1) / grain;
    crew->blockSize = grain * ((grains + most - 1) / most);
    crew->count = count;
    crew->work = work;
    crew->context = context;

    int32_t blockCount = (count + crew->blockSize - 1) / crew->blockSize;
    crew->blocksLeft = blockCount;
    for (int32_t i = 0; i < crew->workerCount; ++i) {
        uint32_t begin = (uint32_t)(blockCount * i / crew->workerCount);
        uint32_t end = (uint32_t)(blockCount * (i + 1) / crew->workerCount);
        atomic_store_explicit(&crew->runs[i].blocks, begin << 16 | end, memory_order_release);
    }
    crew->loopNumber += 1;

    takePart(crew, 0);
    for (int32_t spins = 0; crew->blocksLeft > 0;) {
        idle(&spins);
    }
}

void m3Crew_For(m3Crew* crew, int32_t count, int32_t grain, m3RangeFn* work, void* context) {
    if (count <= grain) {
        if (count > 0) {
            work(0, count, context);
        }
        return;
    }
    double mark = m3ClockSeconds();
    if (crew->workerCount == 1) {
        work(0, count, context);
    } else {
        share(crew, count, grain, work, context);
    }
    crew->sharedTime += m3ClockLap(&mark);
}
