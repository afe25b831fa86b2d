// Writes the first inputs into the folders snapshot, tape and replay, here. They come from the walk
// over every op, so each new op and system is fuzzed as soon as it exists.
#include <mortar/packing.h>

#include "../c/walk.h"
#include "fuzz.h"

enum {
    WALKS = 8,
    CALLS = 100,
    REVISION_AT = 12
};

static void save(const char* kind, int32_t number, Bytes bytes) {
    char path[64];
    (void)snprintf(path, sizeof path, "%s/seed-%d", kind, number);
    FILE* file = fopen(path, "wb");
    require(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0,
            path);
    free(bytes.data);
}

static Bytes packed(Bytes plain) {
    Bytes bytes = {0};
    m3Packer* packer = m3CreatePacker(appendBytes, &bytes);
    m3Packer_Write(plain.data, plain.size, packer);
    require(m3FinishPacker(packer), "packing");
    free(plain.data);
    return bytes;
}

static void walkOn(Walk* walk, m3World* world, int32_t calls) {
    for (int32_t call = 0; call < calls; ++call) {
        const void* arguments = nextCall(walk);
        if (walk->op != &m3World_RestoreEntry || call == 0) { // a snapshot would be most of a tape
            m3RunOp(world, walk->op, arguments);
        }
    }
}

static void writeSeeds(int32_t number) {
    m3World* world = makeWorld(fuzzWorldDef());
    Bytes tape = {0}, replay = {0};
    assert_ok(m3World_StartJournalStream(world, appendBytes, &tape));
    buildScene(world, 5);
    addChain(world, number % 4);
    Walk walk = {.random = {(uint64_t)number}, .world = world};
    walkOn(&walk, world, CALLS);
    assert_ok(m3World_StopJournal(world, NULL));

    m3RecordingDef def = m3DefaultRecordingDef();
    def.write = appendBytes;
    def.context = &replay;
    def.keyframeInterval = number % 3 * 3;
    assert_ok(m3World_StartRecording(world, &def));
    assert_ok(m3World_AttachToRecording(world, "note", "text", 4));
    walkOn(&walk, world, CALLS / 4);
    assert_ok(m3World_StopRecording(world));
    replay.data[REVISION_AT] += (uint8_t)(number % 2);
    walkOn(&walk, world, CALLS);

    save("tape", number, tape);
    replay.size -= number % 3 == 1 ? 100 : 0; // as a crash leaves it
    save("replay", number, number % 4 == 3 ? packed(replay) : replay);
    save("snapshot", number, snapshotOf(world));
    endWalk(&walk);
    m3DestroyWorld(world);
}

int main(void) {
    for (int32_t number = 0; number < WALKS; ++number) {
        writeSeeds(number);
    }
    return 0;
}
