// The public calls of pins.
#include "world/voxel.h"

static const m3Pin* pinOf(const m3World* world, int32_t pin) {
    return world->state->destruction.pins.pins + pin;
}

m3Result m3CreatePinOp(m3World* world, int32_t shape, m3Pos3 point, m3PinId* id) {
    m3Pins* pins = &world->state->destruction.pins;
    m3Pin pin;
    if (m3CheckHasCells(world, shape)) {
        return m3_errorInvalid;
    }
    if (!m3PinNear(&world->state->destruction, shape, point, &pin)) {
        return m3Refuse(world, m3_errorState,
                        "the shape has no solid cell at or next to the point");
    }
    int32_t slot = m3Slots_Take(&pins->slots);
    if (slot == M3_NONE) {
        return m3Refuse(world, m3_errorCapacity, "the world is full: its pinCapacity is %d",
                        world->def.pinCapacity);
    }
    pins->pins[slot] = pin;
    *id = (m3PinId){slot + 1, pins->slots.generations[slot]};
    return m3_success;
}

m3Result m3DestroyPinOp(m3World* world, int32_t pin) {
    m3Slots_Give(&world->state->destruction.pins.slots, pin);
    return m3_success;
}

bool m3Pin_IsValidQuery(const m3World* world, m3PinId pin) {
    return m3Slots_Find(m3SlotsOf(world, m3_pinIdKind), pin.index1, pin.generation) != M3_NONE;
}

bool m3Pin_IsAttachedQuery(const m3World* world, int32_t pin) {
    return pinOf(world, pin)->shape != M3_NONE;
}

m3Pos3 m3Pin_GetPositionQuery(const m3World* world, int32_t pin) {
    return m3PinPosition(&world->state->destruction, pinOf(world, pin));
}

m3ShapeId m3Pin_GetShapeQuery(const m3World* world, int32_t pin) {
    int32_t shape = pinOf(world, pin)->shape;
    return shape == M3_NONE ? (m3ShapeId){0} : m3ShapeIdOf(&world->state->dynamics, shape);
}

m3BodyId m3Pin_GetBodyQuery(const m3World* world, int32_t pin) {
    const m3Dynamics* dynamics = &world->state->dynamics;
    int32_t shape = pinOf(world, pin)->shape;
    return shape == M3_NONE ? (m3BodyId){0} : m3BodyIdOf(dynamics, dynamics->shapes[shape].body);
}
