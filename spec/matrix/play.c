// Plays replay files that another platform recorded, with the public API alone.
//
// Verifying a file checks the hash after every step, and restores each of its snapshots. What a
// hash leaves out goes into a line for each file, which scripts/matrix compares between platforms:
// the bytes of a snapshot, events, and the answers to queries. Nothing here rounds a float.
#include <fenv.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mortar/mortar.h>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

enum {
    STEPS_AHEAD = 4,
    MOST_PROBED_BODIES = 24,
};

typedef struct Play {
    const char* path;
    m3WorldDef def;
    m3Error error;
    m3Replay replay;
    uint64_t snapshot, events, answers; // digests
} Play;

static void require(bool condition, const char* subject, const char* failure) {
    if (!condition) {
        (void)fprintf(stderr, "%s: %s\n", subject, failure);
        exit(1);
    }
}

// FNV-1a.
static void digest(uint64_t* sum, const void* bytes, size_t size) {
    for (size_t i = 0; i < size; ++i) {
        *sum = (*sum ^ ((const uint8_t*)bytes)[i]) * 0x100000001b3u;
    }
}
#define DIGEST(sum, value) digest(sum, &(value), sizeof(value))

static void digestHit(uint64_t* sum, bool found, const m3RayHit* hit) {
    DIGEST(sum, found);
    if (found) {
        DIGEST(sum, hit->shape);
        DIGEST(sum, hit->point);
        DIGEST(sum, hit->normal);
        DIGEST(sum, hit->cell);
    }
}

// Casts each kind of shape through where a body is.
static void probe(uint64_t* sum, const m3World* world, const m3MoveEvent* at, m3Pos3 from) {
    const m3QueryFilter all = m3DefaultQueryFilter();
    const m3Vec3 down = {0.25f, -3.0f, 0.5f}, half = {0.25f, 0.125f, 0.5f};
    m3RayHit hit;
    digestHit(sum, m3World_CastRay(world, from, down, &all, &hit), &hit);
    digestHit(sum, m3World_CastSphere(world, from, 0.25f, down, &all, &hit), &hit);
    digestHit(sum, m3World_CastBox(world, from, at->rotation, half, down, &all, &hit), &hit);
    digestHit(sum, m3World_GetClosestPoint(world, from, 4.0f, &all, &hit), &hit);
    int32_t near = m3World_OverlapSphere(world, at->position, 1.0f, &all, NULL, 0);
    DIGEST(sum, near);
}

// A whole number of metres above a point, so that the sum is exact in every rounding mode.
static m3Pos3 above(m3Pos3 point) {
    return (m3Pos3){point.x, (double)((int64_t)point.y + 2), point.z};
}

static void digestStep(Play* play, const m3World* world) {
    m3MoveEvents moves = m3World_GetMoveEvents(world);
    for (int32_t i = 0; i < moves.count; ++i) {
        const m3MoveEvent* move = &moves.events[i];
        DIGEST(&play->events, move->body);
        DIGEST(&play->events, move->position);
        if (i < MOST_PROBED_BODIES) {
            probe(&play->answers, world, move, above(move->position));
        }
    }
    m3ContactEvents contacts = m3World_GetContactEvents(world);
    digest(&play->events, contacts.events, (size_t)contacts.count * sizeof *contacts.events);
    m3HitEvents hits = m3World_GetHitEvents(world);
    for (int32_t i = 0; i < hits.count; ++i) {
        DIGEST(&play->events, hits.events[i].point);
    }
}

static uint64_t stepAhead(Play* play, m3World* world) {
    for (int32_t step = 0; step < STEPS_AHEAD; ++step) {
        require(!m3World_Step(world, 0x1p-6f, 4), play->path, "a step was refused");
        digestStep(play, world);
    }
    return m3World_Hash(world);
}

// From the middle of the file, steps ahead three times: as it is, rolled back, and restored.
static void branchOff(Play* play) {
    m3World* world;
    m3Result result = m3Replay_Seek(&play->replay, play->replay.stepCount / 2, &play->def, &world);
    require(!result, play->path, play->error.message);

    size_t size = m3World_GetSnapshotSize(world);
    void* snapshot = malloc(size);
    m3Checkpoint checkpoint = {0};
    require(snapshot && !m3World_Snapshot(world, snapshot, size, &size) &&
                !m3World_TakeCheckpoint(world, &checkpoint),
            play->path, "there is no room for a copy");
    digest(&play->snapshot, snapshot, size);

    const m3RollBackDef plainly = m3DefaultRollBackDef();
    uint64_t hash = stepAhead(play, world);
    require(!m3World_RollBack(world, checkpoint, &plainly) && stepAhead(play, world) == hash,
            play->path, "a rollback changed the run");
    require(!m3World_Restore(world, snapshot, size) && stepAhead(play, world) == hash, play->path,
            "a restore changed the run");
    DIGEST(&play->snapshot, hash);
    free(snapshot);
    m3DestroyWorld(world);
}

static void playFile(void* context) {
    Play* play = context;
    FILE* file = fopen(play->path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    void* bytes = size > 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)size) : NULL;
    require(bytes && fread(bytes, (size_t)size, 1, file) == 1, play->path, "cannot be read");
    (void)fclose(file);

    play->def.error = &play->error;
    require(!m3OpenReplay(bytes, (size_t)size, &play->replay, &play->error) &&
                !m3Replay_Verify(&play->replay, &play->def, NULL),
            play->path, play->error.message);
    branchOff(play);
    free(bytes);
}

static int32_t choose(const char* word, const char* const* choices) {
    int32_t i = 0;
    for (; strcmp(word, choices[i]) != 0; ++i) {
        require(choices[i + 1], word, "is not a choice");
    }
    return i;
}

// Each but the first also flushes subnormals to zero. WebAssembly has only the first.
static void setFloatMode(const char* name) {
    int32_t mode = choose(name, (const char*[]){"nearest", "up", "down", "zero", NULL});
    if (mode == 0) {
        return;
    }
#if defined(__x86_64__) || defined(__aarch64__)
    require(!fesetround((int[]){FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}[mode - 1]), name, "failed");
#endif
#if defined(__x86_64__)
    _mm_setcsr(_mm_getcsr() | 0x8040);
#elif defined(__aarch64__)
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1 << 24));
#endif
    volatile float least = 0x1p-126f;
    require(least * 0.5f == 0.0f, name, "cannot be set on this platform");
}

static m3WorldDef worldDefOf(const char* simd, const char* workers) {
    m3WorldDef def = m3DefaultWorldDef();
    def.simd =
        (m3Simd)choose(simd, (const char*[]){"auto", "scalar", "sse2", "avx2", "neon", NULL});
    def.workerCount = (int32_t)strtol(workers, NULL, 10);
    if (def.workerCount != 1) {
        m3ThreadPool* pool;
        require(!m3CreateThreadPool(def.workerCount, &pool), workers, "workers cannot start");
        def.enqueueTask = m3ThreadPool_EnqueueTask;
        def.finishTask = m3ThreadPool_FinishTask;
        def.userTaskContext = pool;
    }
    return def;
}

// With more than one worker, two files play at once: one here and one on the pool.
int main(int count, char** arguments) {
    require(count > 4, "usage", "play BACK_END WORKERS ROUNDING FILE...");
    setFloatMode(arguments[3]);
    int rounding = fegetround();
    m3WorldDef def = worldDefOf(arguments[1], arguments[2]);
    m3ThreadPool* pool = def.userTaskContext;

    for (int next = 4; next < count; next += 2) {
        int playCount = next + 1 < count ? 2 : 1;
        Play plays[2] = {{.path = arguments[next], .def = def},
                         {.path = arguments[next + 1], .def = def}};
        void* task = playCount == 2 ? m3ThreadPool_EnqueueTask(playFile, &plays[1], pool) : NULL;
        playFile(&plays[0]);
        m3ThreadPool_FinishTask(task, pool);
        for (const Play* play = plays; play < plays + playCount; ++play) {
            printf("%s: snapshot %016" PRIx64 ", events %016" PRIx64 ", answers %016" PRIx64 "\n",
                   play->path, play->snapshot, play->events, play->answers);
        }
    }
    require(fegetround() == rounding, arguments[3], "the engine did not put this mode back");
    m3DestroyThreadPool(pool);
    return 0;
}
