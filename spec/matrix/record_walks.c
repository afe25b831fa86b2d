// Records random walks as replay files in a folder, until every op has succeeded in one of them.
#include <stdio.h>

#include "../c/walk.h"

enum {
    CALLS = 400,
    LEAST_WALKS = 12,
    MOST_WALKS = 100,
};

static bool writeToFile(const void* data, size_t size, void* file) {
    return fwrite(data, 1, size, file) == size;
}

// Every other walk tries values at the limits, where platforms are likeliest to part.
static void recordWalk(uint64_t seed, FILE* file, bool succeeded[M3_OP_CODE_END]) {
    m3World* world = makeWorld(smallWorldDef());
    buildScene(world, 5);
    m3RecordingDef recording = m3DefaultRecordingDef();
    recording.write = writeToFile;
    recording.context = file;
    recording.keyframeInterval = 20;
    assert_ok(m3World_StartRecording(world, &recording));

    Walk walk = {.random = {seed}, .extremeIn = seed % 2 == 1 ? 12 : 0, .world = world};
    for (int32_t call = 0; call < CALLS; ++call) {
        const void* arguments = nextCall(&walk);
        succeeded[walk.op->code] |= m3RunOp(world, walk.op, arguments) == m3_success;
    }
    assert_ok(m3World_StopRecording(world));
    endWalk(&walk);
    m3DestroyWorld(world);
}

int main(int count, char** arguments) {
    if (count != 2) {
        (void)fputs("usage: record_walks FOLDER\n", stderr);
        return 2;
    }
    bool succeeded[M3_OP_CODE_END] = {false};
    for (int seed = 0; seed < (int)seedCount(LEAST_WALKS) || firstMissing(succeeded); ++seed) {
        if (seed >= MOST_WALKS && firstMissing(succeeded)) {
            (void)fprintf(stderr, "%s never succeeded\n", firstMissing(succeeded)->arguments.name);
            return 1;
        }
        char path[4096];
        (void)snprintf(path, sizeof path, "%s/walk-%d.mreplay", arguments[1], seed);
        FILE* file = fopen(path, "wb");
        if (file) {
            recordWalk((uint64_t)seed, file, succeeded);
        }
        if (!file || fclose(file) != 0) {
            perror(path);
            return 1;
        }
    }
    return 0;
}
