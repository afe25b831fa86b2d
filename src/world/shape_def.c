#include "world/shape_def.h"

m3Shape m3ShapeFromDef(int32_t body, m3ShapeType type, const m3ShapeDef* def) {
    return (m3Shape){
        .body = body,
        .type = (uint8_t)type,
        .isSensor = def->isSensor,
        .enableHitEvents = def->enableHitEvents,
        .enablePreSolve = def->enablePreSolve,
        .groupIndex = def->groupIndex,
        .categoryBits = def->categoryBits,
        .maskBits = def->maskBits,
        .local = {def->localPosition, m3NormalizeQuat(def->localRotation)},
        .surface = {def->friction, def->restitution, def->rollingResistance, def->surfaceVelocity},
        .density = def->density};
}

m3Result m3CheckShapeRoom(const m3World* world, int32_t count) {
    if (m3Slots_Room(&world->state->dynamics.shapeSlots) < count) {
        return m3Refuse(world, m3_errorCapacity, "the world is full: its shapeCapacity is %d",
                        world->def.shapeCapacity);
    }
    return m3_success;
}

m3Result m3CheckVolumeRoom(const m3World* world, int32_t count) {
    if (world->def.volumeCapacity - world->state->destruction.volumeCount < count) {
        return m3Refuse(world, m3_errorCapacity, "the world is full: its volumeCapacity is %d",
                        world->def.volumeCapacity);
    }
    return m3CheckShapeRoom(world, count);
}

m3Result m3DensityFor(const m3World* world, const m3ShapeDef* def, float unitMass, float* density) {
    *density = def->mass > 0.0f ? def->mass / unitMass : def->density;
    if (!(*density <= M3_DENSITY_LIMIT)) {
        return m3Misuse(world, m3_errorLimit, "def.mass",
                        "needs a density of %g, which is past the limit of %g", (double)*density,
                        (double)M3_DENSITY_LIMIT);
    }
    return m3_success;
}
