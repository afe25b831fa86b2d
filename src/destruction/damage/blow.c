// Finding the blows among a step's contacts.
#include "destruction/damage/blow.h"

// A blow marks nothing unless it could crush this depth, in m, over the whole face that strikes.
// That is what tells a beach ball from a stone of the same energy.
#define LEAST_DEPTH 0.02f

enum {
    GRAIN_CELLS = 26 // a loose piece of no more cells breaks no further
};

bool m3CanBreak(const m3Destruction* destruction, int32_t shape) {
    return m3IsFragile(destruction, shape) &&
           (destruction->shapes[shape].matter.cells.cellCount > GRAIN_CELLS ||
            m3BodyOfShape(destruction, shape)->type != m3_dynamicBody);
}

float m3GiveAt(const m3Body* body, m3Pos3 point, m3Vec3 direction) {
    if (body->type != m3_dynamicBody) {
        return 0.0f;
    }
    m3Vec3 lever = m3Cross(m3SubPos(point, body->center), direction);
    return m3Dot(direction, m3MulEach(m3InverseMassOf(body), direction)) +
           m3Dot(lever, m3MulMV(m3InverseInertiaOf(body), lever));
}

static float workAt(const m3Destruction* destruction, int32_t shape, m3Pos3 point) {
    if (!m3CanBreak(destruction, shape)) {
        return 0.0f;
    }
    const m3VoxelShape* record = destruction->shapes + shape;
    uint32_t value = (uint32_t)m3MaxInt(record->view.soleMaterial, 0);
    m3Pin near;
    if (m3PinNear(destruction, shape, point, &near)) {
        value =
            m3CellSet_Value(&record->matter.cells, &destruction->pool, m3CellFromArray(near.cell));
    }
    return m3CrushWork(record->matter.palette->materials + (value & M3_INDEX_MASK));
}

bool m3FindBlow(const m3Destruction* destruction, int32_t slot, m3SpeedFn* speedAt,
                const void* context, m3Blow* blow) {
    const m3Contact* contact = destruction->dynamics->contacts + slot;
    *blow = (m3Blow){.contact = slot, .shapes = {contact->shapes[0], contact->shapes[1]}};
    m3Pos3 fastest = {0};
    float gap = 0.0f;
    for (int32_t i = 0; i < contact->manifoldCount; ++i) {
        m3WorldManifold manifold = m3PlaceManifold(destruction->dynamics, slot, i);
        m3Vec3 moment = M3_ZERO_VEC3;
        float total = 0.0f, before = blow->speed;
        for (int32_t j = 0; j < manifold.pointCount; ++j) {
            float speed = m3Max(speedAt(contact, &manifold, j, context), 0.0f);
            moment = m3MulAdd(moment, speed, m3SubPos(manifold.points[j], manifold.anchor));
            total += speed;
            if (speed > blow->speed) {
                blow->speed = speed;
                fastest = manifold.points[j];
                gap = manifold.separations[j];
            }
        }
        if (blow->speed > before) {
            blow->point = m3Offset(manifold.anchor, m3Scale(1.0f / total, moment));
            blow->normal = manifold.normal;
        }
    }
    if (!(blow->speed >= M3_LEAST_BLOW_SPEED)) {
        return false;
    }
    for (int32_t side = 0; side < 2; ++side) {
        m3Pos3 surface = m3Offset(fastest, m3Scale(side ? 0.5f * gap : -0.5f * gap, blow->normal));
        blow->works[side] = workAt(destruction, blow->shapes[side], surface);
        blow->gives[side] =
            m3GiveAt(m3BodyOfShape(destruction, blow->shapes[side]), blow->point, blow->normal);
    }
    blow->lighter = blow->gives[1] >= blow->gives[0];
    return blow->gives[blow->lighter] > 0.0f;
}

m3Vec3 m3BoxOfShape(const m3Destruction* destruction, int32_t slot, m3Vec3 direction,
                    m3Vec3* along) {
    const m3Shape* shape = destruction->dynamics->shapes + slot;
    m3Aabb box = m3Collider_Bounds(&shape->collider, M3_IDENTITY_TRANSFORM);
    *along = m3AbsEach(m3InvRotate(m3ShapePose(destruction->dynamics, shape).rotation, direction));
    return m3Sub(box.upper, box.lower);
}

// The shadow of its box, thinned by the share of the box that its cells fill.
static float faceOf(const m3Destruction* destruction, int32_t slot, m3Vec3 direction) {
    const m3Shape* shape = destruction->dynamics->shapes + slot;
    if (shape->type == m3_planeShape || m3HasMesh(shape)) {
        return FLT_MAX;
    }
    m3Vec3 along, sides = m3BoxOfShape(destruction, slot, direction, &along);
    float area = m3Dot(along, (m3Vec3){sides.y * sides.z, sides.z * sides.x, sides.x * sides.y});
    if (m3HasCells(shape)) {
        const m3VoxelShape* record = destruction->shapes + slot;
        m3Vec3 cells = m3Scale(1.0f / record->view.cellSize, sides);
        area *= (float)record->matter.cells.cellCount / m3Max(cells.x * cells.y * cells.z, 1.0f);
    }
    return area;
}

bool m3IsHard(const m3Destruction* destruction, const m3Blow* blow, float work) {
    float face = m3Min(faceOf(destruction, blow->shapes[0], blow->normal),
                       faceOf(destruction, blow->shapes[1], blow->normal));
    return work > 0.0f && blow->energy >= work * face * LEAST_DEPTH;
}
