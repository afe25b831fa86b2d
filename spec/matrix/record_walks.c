// Records random walks as replay files in a folder, until every op has succeeded in one of them.
// MORTAR_WALKS is how many to keep at least; a later one is kept only if it adds an op.
#include <stdio.h>

#include "../c/walk.h"

enum {
    CALLS = 400,
    LEAST_WALKS = 12,
    MOST_WALKS = 300,
};

static bool writeToFile(const void* data, size_t size, void* file) {
    return fwrite(data, 1, size, file) == size;
}

// This and the next two return whether an op succeeded for the first time.
static bool tryOp(m3World* world, const m3Op* op, const void* arguments, bool* succeeded) {
    bool isNew = m3RunOp(world, op, arguments) == m3_success && !succeeded[op->code];
    succeeded[op->code] |= isNew;
    return isNew;
}

// Some ops would need a hundred walks if they were left to luck.
static bool tryMissingOps(Walk* walk, m3World* world, bool succeeded[M3_OP_CODE_END]) {
    bool isNew = false;
    for (int32_t code = 0; code < M3_OP_CODE_END; ++code) {
        walk->op = m3_ops[code];
        if (walk->op && !succeeded[code]) {
            void* arguments = m3Reserve(&walk->memory, 1, walk->op->arguments.size + 1);
            fillRecord(walk, &walk->op->arguments, arguments, false);
            isNew |= tryOp(world, walk->op, arguments, succeeded);
        }
    }
    return isNew;
}

static bool recordWalk(Walk walk, FILE* file, bool succeeded[M3_OP_CODE_END]) {
    m3World* world = makeWorld(smallWorldDef());
    buildScene(world, 5);
    m3RecordingDef recording = m3DefaultRecordingDef();
    recording.write = writeToFile;
    recording.context = file;
    recording.keyframeInterval = 20;
    assert_ok(m3World_StartRecording(world, &recording));

    bool isNew = false;
    walk.world = world;
    for (int32_t call = 0; call < CALLS; ++call) {
        const void* arguments = nextCall(&walk);
        isNew |= tryOp(world, walk.op, arguments, succeeded);
        if (call >= CALLS / 2 && call % 10 == 0) {
            isNew |= tryMissingOps(&walk, world, succeeded);
        }
    }
    assert_ok(m3World_StopRecording(world));
    endWalk(&walk);
    m3DestroyWorld(world);
    return isNew;
}

int main(int count, char** arguments) {
    if (count != 2) {
        (void)fputs("usage: record_walks FOLDER\n", stderr);
        return 2;
    }
    bool succeeded[M3_OP_CODE_END] = {false};
    const int least = (int)seedCount(LEAST_WALKS);
    for (int seed = 0; seed < least || firstMissing(succeeded); ++seed) {
        if (seed >= MOST_WALKS && firstMissing(succeeded)) {
            (void)fprintf(stderr, "%s never succeeded\n", firstMissing(succeeded)->arguments.name);
            return 1;
        }
        char path[4096];
        (void)snprintf(path, sizeof path, "%s/walk-%d.mreplay", arguments[1], seed);
        FILE* file = fopen(path, "wb");

        // Values at the limits are where platforms are likeliest to part.
        Walk walk = {.random = {(uint64_t)seed}, .extremeIn = seed < least && seed % 2 ? 12 : 0};
        bool isKept = file && (recordWalk(walk, file, succeeded) || seed < least);
        if (!file || fclose(file) != 0 || (!isKept && remove(path) != 0)) {
            perror(path);
            return 1;
        }
    }
    return 0;
}
