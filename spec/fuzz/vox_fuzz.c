#include <mortar/vox.h>

#include "fuzz.h"

enum {
    MOST_INSTANCES = 4
};

static void addInstance(m3World* world, const m3Vox* vox, const m3VoxInstance* instance) {
    if (instance->name) {
        free(copyOf((const uint8_t*)instance->name, instance->nameLength).data);
    }
    m3Grid* grid;
    if (m3Vox_CreateGrid(vox, instance->model, instance->orientation, &grid) == m3_success) {
        const int32_t* offset = instance->offset;
        m3Pos3 position = {0.1 * offset[0], 0.1 * offset[1], 0.1 * offset[2]};
        m3ShapeDef def = m3DefaultShapeDef();
        m3VolumeDef volume = m3DefaultVolumeDef();
        m3ShapeId shape;
        m3CreateVolumeShape(world, makeBody(world, m3_staticBody, position), &def, &volume, grid,
                            &shape);
        m3DestroyGrid(grid);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    m3Vox vox;
    m3Error error = {0};
    if (m3OpenVox(data, size, &vox, &error) != m3_success) {
        require(error.message[0], "a refusal names its cause");
        return 0;
    }
    m3World* world = makeWorld(fuzzWorldDef());
    for (int32_t i = 0; i < vox.instanceCount && i < MOST_INSTANCES; ++i) {
        addInstance(world, &vox, &vox.instances[i]);
    }
    exerciseWorld(world);
    m3DestroyWorld(world);
    m3CloseVox(&vox);
    return 0;
}
