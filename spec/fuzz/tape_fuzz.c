// The seeds' tapes start in an empty world.
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    Bytes bytes = resealed(data, size);
    m3World* world = makeWorld(fuzzWorldDef());
    uint64_t empty = m3World_Hash(world);
    if (m3World_ReplayJournal(world, bytes.data, size) == m3_success) {
        exerciseWorld(world);
    } else {
        require(m3World_Hash(world) == empty, "a refused tape changes nothing");
    }
    m3DestroyWorld(world);
    free(bytes.data);
    return 0;
}
