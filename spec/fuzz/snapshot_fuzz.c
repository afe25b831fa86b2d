#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    Bytes bytes = resealed(data, size);
    m3Error error;
    m3WorldDef def = fuzzWorldDef();
    def.error = &error;
    m3World* world;
    if (m3CreateWorldFromSnapshot(&def, bytes.data, size, &world) == m3_success) {
        exerciseWorld(world);
        m3DestroyWorld(world);
    } else {
        require(!world && error.message[0], "a refusal names its cause");
    }
    free(bytes.data);
    return 0;
}
