// Debug drawing. Every outline is made of straight lines, so that a host needs two callbacks.
#include "collision/cells/cover.h"
#include "collision/convex.h"
#include "dynamics/joints/measure.h"
#include "geometry/mesh.h"
#include "world/hit.h"

enum {
    STATIC_COLOR = 0x7fbf7f,
    KINEMATIC_COLOR = 0x5f8fef,
    AWAKE_COLOR = 0xf0b070,
    ASLEEP_COLOR = 0x8f8f8f,
    SENSOR_COLOR = 0xefe04f,
    BOUNDS_COLOR = 0xbf5fdf,
    JOINT_COLOR = 0x40c0c0,
    WATER_COLOR = 0x3f7fff,
    CONTACT_COLOR = 0xff4040,

    ARC_SEGMENTS = 12, // in half a circle
    PLANE_LINES = 10,  // on each side of the middle, a metre apart
};

// In metres.
#define MARK_LENGTH 0.25f

typedef struct Pen {
    const m3DrawDef* def;
    m3Bounds view;
    m3Pose frame; // of the points that it is given
    uint32_t color;
} Pen;

static void line(const Pen* pen, m3Vec3 from, m3Vec3 to) {
    if (pen->def->drawLine) {
        pen->def->drawLine(m3WorldPoint(pen->frame, from), m3WorldPoint(pen->frame, to), pen->color,
                           pen->def->context);
    }
}

// Half a circle, from center + from through center + toward.
static void arc(const Pen* pen, m3Vec3 center, m3Vec3 from, m3Vec3 toward) {
    const float cosine = 0.96592583f, sine = 0.25881905f; // of pi / ARC_SEGMENTS
    for (int32_t i = 0; i < ARC_SEGMENTS; ++i) {
        m3Vec3 next = m3MulAdd(m3Scale(cosine, from), sine, toward);
        toward = m3MulAdd(m3Scale(cosine, toward), -sine, from);
        line(pen, m3Add(center, from), m3Add(center, next));
        from = next;
    }
}

// With its centres in one place, it is a sphere's three circles.
static void drawCapsule(const Pen* pen, m3Capsule capsule) {
    m3Vec3 length = m3Sub(capsule.center2, capsule.center1);
    bool isSphere = m3LengthSquared(length) < 1e-12f;
    m3Vec3 axis = isSphere ? m3AlongAxis(1, 1.0f) : m3Normalize(length);
    m3Vec3 first = m3Scale(capsule.radius, m3Perpendicular(axis));
    const m3Vec3 across[2] = {first, m3Cross(axis, first)};
    for (int32_t i = 0; i < 2; ++i) {
        m3Vec3 side = across[i], half = m3Scale(i ? -1.0f : 1.0f, across[1]);
        arc(pen, capsule.center1, side, m3Scale(-capsule.radius, axis));
        arc(pen, capsule.center2, side, m3Scale(capsule.radius, axis));
        arc(pen, capsule.center1, first, half);
        if (!isSphere) {
            arc(pen, capsule.center2, first, half);
            line(pen, m3Add(capsule.center1, side), m3Add(capsule.center2, side));
            line(pen, m3Sub(capsule.center1, side), m3Sub(capsule.center2, side));
        }
    }
}

static void drawHull(const Pen* pen, const m3Hull* hull, m3Vec3 place) {
    for (int32_t i = 0; i < hull->edgeCount; ++i) {
        line(pen, m3Add(place, hull->vertices[hull->edges[i].tail]),
             m3Add(place, hull->vertices[hull->edges[i].head]));
    }
}

static void drawBox(const Pen* pen, m3Vec3 center, m3Vec3 halfExtents) {
    m3BoxHull box;
    drawHull(pen, m3MakeBoxHull(&box, halfExtents), center);
}

// A patch of a grid around the frame's origin, and the normal.
static void drawPlane(const Pen* pen, m3Plane plane) {
    m3Vec3 middle = m3Scale(plane.offset, plane.normal), first = m3Perpendicular(plane.normal);
    const m3Vec3 axes[2] = {first, m3Cross(plane.normal, first)};
    for (int32_t axis = 0; axis < 2; ++axis) {
        m3Vec3 half = m3Scale((float)PLANE_LINES, axes[1 - axis]);
        for (int32_t i = -PLANE_LINES; i <= PLANE_LINES; ++i) {
            m3Vec3 at = m3MulAdd(middle, (float)i, axes[axis]);
            line(pen, m3Sub(at, half), m3Add(at, half));
        }
    }
    line(pen, middle, m3Add(middle, plane.normal));
}

// The part of a shape's frame that may be in view.
static m3Aabb windowOf(const Pen* pen) {
    m3Transform toLocal = {m3LocalPoint(pen->frame, pen->def->center),
                           m3Conjugate(pen->frame.rotation)};
    return m3TransformAabb(toLocal, (m3Aabb){m3Splat(-pen->def->range), m3Splat(pen->def->range)});
}

// The boxes that collision sees.
static void drawCells(const Pen* pen, const m3CellView* view) {
    m3BoxCursor at;
    for (m3BoxCursor_Start(&at, view, m3QuadBoxOf(windowOf(pen))); m3BoxCursor_Next(&at);) {
        drawBox(pen, m3VecOf(m3QuadBoxCenter(at.extent)), m3VecOf(m3QuadBoxHalf(at.extent)));
    }
}

typedef struct MeshPen {
    const Pen* pen;
    const m3Mesh* mesh;
} MeshPen;

// An edge between two triangles is drawn by the one along which its vertices count up.
static bool drawTriangle(int32_t triangle, void* context) {
    const MeshPen* drawing = context;
    const m3MeshFace* face = &drawing->mesh->faces[triangle];
    for (int32_t k = 0; k < 3; ++k) {
        uint16_t tail = face->corners[k], head = face->corners[(k + 1) % 3];
        if (tail < head || face->across[k] == M3_NO_VERTEX) {
            line(drawing->pen, drawing->mesh->vertices[tail], drawing->mesh->vertices[head]);
        }
    }
    return true;
}

static void drawCollider(const Pen* pen, const m3Collider* collider) {
    switch (collider->type) {
    case m3_sphereCollider: {
        m3Sphere sphere = collider->sphere;
        drawCapsule(pen, (m3Capsule){sphere.center, sphere.center, sphere.radius});
        break;
    }
    case m3_capsuleCollider:
        drawCapsule(pen, collider->capsule);
        break;
    case m3_boxCollider:
        drawBox(pen, M3_ZERO_VEC3, collider->halfExtents);
        break;
    case m3_hullCollider:
        drawHull(pen, collider->hull, M3_ZERO_VEC3);
        break;
    case m3_planeCollider:
        drawPlane(pen, collider->plane);
        break;
    case m3_cellCollider:
        drawCells(pen, collider->cells);
        break;
    case m3_meshCollider:
        m3Mesh_Visit(collider->mesh.mesh, windowOf(pen), drawTriangle,
                     &(MeshPen){pen, collider->mesh.mesh});
        break;
    }
}

static bool isInView(const Pen* pen, m3Pos3 point) {
    return m3BoundsOverlap(&pen->view, &(m3Bounds){point, point});
}

// Both shapes see a contact, and the one in the lower slot draws it.
static void drawContact(const m3ContactPoint* contact, void* context) {
    Pen* pen = context;
    if (contact->shape.index1 < contact->otherShape.index1 && isInView(pen, contact->point)) {
        pen->frame = (m3Pose){contact->point, M3_IDENTITY_QUAT};
        pen->color = CONTACT_COLOR;
        line(pen, M3_ZERO_VEC3, m3Scale(-MARK_LENGTH, contact->normal));
        if (pen->def->drawPoint) {
            pen->def->drawPoint(contact->point, CONTACT_COLOR, pen->def->context);
        }
    }
}

static uint32_t colorOf(const m3Body* body, const m3Shape* shape) {
    if (shape->isSensor) {
        return SENSOR_COLOR;
    }
    if (body->type == m3_dynamicBody) {
        return body->isAsleep ? ASLEEP_COLOR : AWAKE_COLOR;
    }
    return body->type == m3_staticBody ? STATIC_COLOR : KINEMATIC_COLOR;
}

static void drawShape(Pen* pen, const m3Dynamics* dynamics, int32_t slot) {
    const m3Shape* shape = &dynamics->shapes[slot];
    const m3Body* body = &dynamics->bodies[shape->body];
    m3Bounds bounds = m3ShapeBounds(dynamics, shape);
    bool isPlane = shape->type == m3_planeShape;
    if (isPlane ? !m3PlaneOverlaps(dynamics, shape, &pen->view)
                : !m3BoundsOverlap(&bounds, &pen->view)) {
        return;
    }
    if (pen->def->shapes) {
        m3Collider collider = m3ColliderNear(shape, m3PoseOf(body), pen->def->center, &pen->frame);
        pen->color = colorOf(body, shape);
        drawCollider(pen, &collider);
    }
    if (pen->def->bounds && !isPlane) {
        m3Vec3 half = m3Scale(0.5f, m3SubPos(bounds.upper, bounds.lower));
        pen->frame = (m3Pose){bounds.lower, M3_IDENTITY_QUAT};
        pen->color = BOUNDS_COLOR;
        drawBox(pen, half, half);
    }
    if (pen->def->contacts) {
        m3VisitContactPoints(dynamics, slot, drawContact, pen);
    }
}

static void drawBody(Pen* pen, const m3Dynamics* dynamics, const m3Body* body) {
    for (int32_t slot = body->firstShape; slot != M3_NONE; slot = dynamics->shapes[slot].next) {
        drawShape(pen, dynamics, slot);
    }
    if (pen->def->centers && body->type == m3_dynamicBody && isInView(pen, body->center)) {
        pen->frame = (m3Pose){body->center, body->rotation};
        for (int32_t axis = 0; axis < 3; ++axis) {
            pen->color = 0xff0000u >> 8 * axis; // red, green and blue for x, y and z
            line(pen, M3_ZERO_VEC3, m3AlongAxis(axis, MARK_LENGTH));
        }
    }
}

// A pulley's rope runs over its ground anchors.
static void drawJoint(const Pen* pen, const m3Dynamics* dynamics, const m3Joint* joint) {
    const m3Body *a = &dynamics->bodies[joint->bodies[0]], *b = &dynamics->bodies[joint->bodies[1]];
    m3Pos3 anchorA = m3JointFrame(dynamics, joint, 0).position;
    m3Pos3 anchorB = m3JointFrame(dynamics, joint, 1).position;
    if (!a->isEnabled || !b->isEnabled || !(isInView(pen, anchorA) || isInView(pen, anchorB))) {
        return;
    }
    m3Pos3 path[6] = {a->center, anchorA, joint->grounds[0], joint->grounds[1]};
    int32_t count = joint->type == m3_pulleyJoint ? 4 : 2;
    path[count++] = anchorB;
    path[count++] = b->center;
    for (int32_t i = 1; i < count; ++i) {
        pen->def->drawLine(path[i - 1], path[i], JOINT_COLOR, pen->def->context);
    }
}

// A rim, a spoke that shows its spin, and the strut from its mount.
static void drawWheel(Pen* pen, const m3Dynamics* dynamics, const m3Vehicle* vehicle,
                      const m3Wheel* wheel) {
    const m3Body* chassis = m3ChassisOf(dynamics, vehicle);
    pen->frame = m3WheelPose(dynamics, vehicle, wheel);
    pen->color = chassis->isAsleep ? ASLEEP_COLOR : AWAKE_COLOR;
    if (wheel->isAttached && chassis->isEnabled && isInView(pen, pen->frame.position)) {
        m3Vec3 top = m3AlongAxis(1, wheel->radius), back = m3AlongAxis(2, wheel->radius);
        arc(pen, M3_ZERO_VEC3, top, back);
        arc(pen, M3_ZERO_VEC3, top, m3Neg(back));
        line(pen, M3_ZERO_VEC3, top);
        line(pen, M3_ZERO_VEC3,
             m3LocalPoint(pen->frame, m3WorldPoint(m3PoseOf(chassis), wheel->mount)));
    }
}

static void drawWheels(Pen* pen, const m3Vehicles* vehicles) {
    for (int32_t slot = 0; pen->def->shapes && slot < vehicles->slots.end; ++slot) {
        const m3Vehicle* vehicle = vehicles->vehicles + slot;
        for (int32_t i = 0; m3Slots_IsLive(&vehicles->slots, slot) && i < vehicle->wheelCount;
             ++i) {
            drawWheel(pen, vehicles->dynamics, vehicle, vehicle->wheels + i);
        }
    }
}

static void drawLinks(const Pen* pen, const m3SoftBodies* softs, const m3SoftBody* soft) {
    const m3Particle* particles = m3ParticlesOf(softs, soft);
    const m3Element* links = m3ElementsOf(softs, soft, m3_linkElement);
    for (int32_t i = 0; i < soft->counts[m3_linkElement]; ++i) {
        m3Pos3 from = particles[links[i].particles[0]].position;
        m3Pos3 to = particles[links[i].particles[1]].position;
        if (isInView(pen, from) || isInView(pen, to)) {
            pen->def->drawLine(from, to, soft->isAsleep ? ASLEEP_COLOR : AWAKE_COLOR,
                               pen->def->context);
        }
    }
}

static void drawSoftBodies(const Pen* pen, const m3SoftBodies* softs) {
    for (int32_t slot = 0; slot < softs->slots.end; ++slot) {
        if (m3Slots_IsLive(&softs->slots, slot)) {
            drawLinks(pen, softs, softs->bodies + slot);
        }
    }
}

static void drawWaters(Pen* pen, const m3Waters* waters) {
    for (int32_t slot = 0; (slot = m3Waters_Next(waters, slot, &pen->view)) != M3_NONE; ++slot) {
        m3Bounds bounds = waters->waters[slot].bounds;
        m3Vec3 half = m3Scale(0.5f, m3SubPos(bounds.upper, bounds.lower));
        pen->frame = (m3Pose){bounds.lower, M3_IDENTITY_QUAT};
        pen->color = WATER_COLOR;
        drawBox(pen, half, half);
    }
}

m3Result m3World_DrawQuery(const m3World* world, const m3DrawDef* def) {
    // Holding the door keeps the callbacks from changing what is being walked.
    m3FloatMode hostMode;
    m3Result result = m3BeginChange((m3World*)world, &hostMode);
    if (result != m3_success) {
        return result;
    }
    const m3Dynamics* dynamics = m3DynamicsOf(world);
    Pen pen = {.def = def, .view = m3GrowBounds((m3Bounds){def->center, def->center}, def->range)};
    for (int32_t slot = 0; slot < dynamics->bodySlots.end; ++slot) {
        if (m3Slots_IsLive(&dynamics->bodySlots, slot) && dynamics->bodies[slot].isEnabled) {
            drawBody(&pen, dynamics, &dynamics->bodies[slot]);
        }
    }
    drawWheels(&pen, &world->state->systems.vehicles);
    if (def->shapes && def->drawLine) {
        drawSoftBodies(&pen, &world->state->systems.softBodies);
        drawWaters(&pen, &world->state->systems.waters);
    }
    const m3Joints* joints = &dynamics->joints;
    for (int32_t slot = 0; def->joints && def->drawLine && slot < joints->slots.end; ++slot) {
        if (m3Slots_IsLive(&joints->slots, slot) && !joints->joints[slot].loose) {
            drawJoint(&pen, dynamics, &joints->joints[slot]);
        }
    }
    m3EndChange((m3World*)world, hostMode);
    return m3_success;
}
