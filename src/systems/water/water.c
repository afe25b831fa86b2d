#include "systems/water/water.h"

#include "systems/water/immersion.h"

void m3Waters_Reserve(m3Waters* waters, m3Memory* memory, int32_t capacity) {
    m3Slots_Reserve(&waters->slots, memory, capacity);
    M3_RESERVE_STATE(memory, waters->waters, capacity, &waters->slots.end);
}

int32_t m3Waters_Next(const m3Waters* waters, int32_t from, const m3Bounds* bounds) {
    for (int32_t slot = from; slot < waters->slots.end; ++slot) {
        if (m3Slots_IsLive(&waters->slots, slot) &&
            m3BoundsOverlap(&waters->waters[slot].bounds, bounds)) {
            return slot;
        }
    }
    return M3_NONE;
}

int32_t m3SurfaceFace(m3Vec3 gravity) {
    m3Vec3 size = m3AbsEach(gravity);
    int32_t axis = size.y >= m3MaxComponent(size) ? 1 : size.z >= size.x ? 2 : 0;
    return 2 * axis + (m3Component(gravity, axis) <= 0.0f);
}

double m3Waters_Displaced(const m3Waters* waters, const m3Dynamics* dynamics, const m3Body* body) {
    double volume = 0.0;
    m3Immersion immersion;
    for (int32_t slot = 0; m3NextImmersion(waters, dynamics, body, &slot, &immersion); ++slot) {
        volume += immersion.volume.size;
    }
    return volume;
}
