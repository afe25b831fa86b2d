// The public calls of water.
#include "world/world.h"

static m3Waters* watersOf(const m3World* world) {
    return &world->state->systems.waters;
}

static m3Water* waterAt(const m3World* world, int32_t slot) {
    return watersOf(world)->waters + slot;
}

static m3WaterId idOf(const m3World* world, int32_t slot) {
    return (m3WaterId){slot + 1, watersOf(world)->slots.generations[slot]};
}

static void wakeWithin(m3World* world, int32_t slot) {
    m3WakeInBounds(m3DynamicsOf(world), &waterAt(world, slot)->bounds);
    m3SoftBodies_Wake(&world->state->systems.softBodies, &waterAt(world, slot)->bounds);
}

static m3Result checkBox(const m3World* world, m3Bounds bounds, const char* field) {
    return m3HasVolume(bounds)
               ? m3_success
               : m3Misuse(world, m3_errorInvalid, field, "must be above lower on every axis");
}

m3Result m3CreateWaterOp(m3World* world, const m3WaterDef* def, m3WaterId* id) {
    m3Bounds bounds = {def->lower, def->upper};
    if (checkBox(world, bounds, "def.upper")) {
        return m3_errorInvalid;
    }
    int32_t slot = m3Slots_Take(&watersOf(world)->slots);
    if (slot == M3_NONE) {
        return m3Refuse(world, m3_errorCapacity, "the world is full: its waterCapacity is %d",
                        world->def.waterCapacity);
    }
    *waterAt(world, slot) =
        (m3Water){bounds, def->flow, def->density, def->drag, def->formDrag, def->waveDrag};
    wakeWithin(world, slot);
    *id = idOf(world, slot);
    return m3_success;
}

m3Result m3DestroyWaterOp(m3World* world, int32_t water) {
    wakeWithin(world, water);
    m3Slots_Give(&watersOf(world)->slots, water);
    return m3_success;
}

m3Result m3Water_SetBoundsOp(m3World* world, int32_t water, m3Pos3 lower, m3Pos3 upper) {
    if (checkBox(world, (m3Bounds){lower, upper}, "upper")) {
        return m3_errorInvalid;
    }
    wakeWithin(world, water);
    waterAt(world, water)->bounds = (m3Bounds){lower, upper};
    wakeWithin(world, water);
    return m3_success;
}

m3Result m3Water_SetFlowOp(m3World* world, int32_t water, m3Vec3 flow) {
    waterAt(world, water)->flow = flow;
    wakeWithin(world, water);
    return m3_success;
}

m3Result m3Water_SetDensityOp(m3World* world, int32_t water, float density) {
    waterAt(world, water)->density = density;
    wakeWithin(world, water);
    return m3_success;
}

bool m3Water_IsValidQuery(const m3World* world, m3WaterId water) {
    return m3Slots_Find(&watersOf(world)->slots, water.index1, water.generation) != M3_NONE;
}

m3Bounds m3Water_GetBoundsQuery(const m3World* world, int32_t water) {
    return waterAt(world, water)->bounds;
}

m3Vec3 m3Water_GetFlowQuery(const m3World* world, int32_t water) {
    return waterAt(world, water)->flow;
}

float m3Water_GetDensityQuery(const m3World* world, int32_t water) {
    return waterAt(world, water)->density;
}

int32_t m3World_GetWatersQuery(const m3World* world, m3WaterId* waters, int32_t capacity) {
    const m3Slots* slots = &watersOf(world)->slots;
    for (int32_t slot = 0, count = 0; slot < slots->end && count < capacity; ++slot) {
        if (m3Slots_IsLive(slots, slot)) {
            waters[count++] = idOf(world, slot);
        }
    }
    return slots->liveCount;
}

m3WaterId m3World_GetWaterAtQuery(const m3World* world, m3Pos3 point) {
    int32_t slot = m3Waters_At(watersOf(world), point);
    return slot == M3_NONE ? (m3WaterId){0} : idOf(world, slot);
}

float m3Body_GetSubmergedVolumeQuery(const m3World* world, int32_t body) {
    const m3Body* floater = m3BodyAt(world, body);
    return floater->type == m3_staticBody
               ? 0.0f
               : (float)m3Waters_Displaced(watersOf(world), m3DynamicsOf(world), floater);
}
