// Some seeds claim another revision, whose hashes are not compared, so that playing goes on past a
// change.
#include <mortar/packing.h>

#include "fuzz.h"

static bool appendModestly(const void* data, size_t size, void* bytes) {
    return ((Bytes*)bytes)->size < 1 << 20 && appendBytes(data, size, bytes);
}

static void play(const m3Replay* replay) {
    m3Attachment first;
    if (m3Replay_GetAttachments(replay, &first, 1) > 0) {
        free(copyOf(first.data, first.size).data);
    }
    m3WorldDef def = fuzzWorldDef();
    m3ReplayDifference difference;
    m3Replay_Diff(replay, replay, &def, &difference);
    require(!difference.differs, "a file is the same as itself");
    m3Replay_Verify(replay, &def, NULL);

    m3World* world;
    int64_t middle = replay->stepCount / 2;
    if (m3Replay_Seek(replay, middle, &def, &world) == m3_success) {
        m3Replay_Advance(replay, world, middle, replay->stepCount);
        exerciseWorld(world);
        m3DestroyWorld(world);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    Bytes unpacked = {0};
    bool isPacked = m3Unpack(data, size, appendModestly, &unpacked, NULL) == m3_success;
    Bytes bytes =
        isPacked && unpacked.data ? resealed(unpacked.data, unpacked.size) : resealed(data, size);
    m3Replay replay;
    if (m3OpenReplay(bytes.data, bytes.size, &replay, NULL) == m3_success) {
        play(&replay);
    }
    free(unpacked.data);
    free(bytes.data);
    return 0;
}
