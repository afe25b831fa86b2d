#include "dynamics/dynamics.h"

static m3Collider colliderOf(const m3Dynamics* dynamics, const m3Shape* shape) {
    const m3Geometry* g = &shape->geometry;
    switch (shape->type) {
    case m3_sphereShape:
        return (m3Collider){m3_sphereCollider, .sphere = {g->first, g->size}};
    case m3_capsuleShape:
        return (m3Collider){m3_capsuleCollider, .capsule = {g->first, g->second, g->size}};
    case m3_boxShape:
        return (m3Collider){m3_boxCollider, .halfExtents = g->first};
    case m3_hullShape:
        return (m3Collider){m3_hullCollider, .hull = dynamics->hulls.shared[g->content].hull};
    default:
        return (m3Collider){m3_planeCollider, .plane = {g->first, g->size}};
    }
}

static void weigh(m3Shape* shape) {
    shape->mass = m3Collider_Mass(&shape->collider);
    shape->mass.mass *= shape->density;
}

static void takeMesh(const m3Dynamics* dynamics, m3Shape* shape) {
    const m3MeshPaint* paint = shape->paint;
    m3MeshView view = {dynamics->meshes.shared[shape->geometry.content].mesh,
                       paint ? paint->materials : NULL};
    shape->collider = (m3Collider){m3_meshCollider, .mesh = view};
    shape->cellSurfaces = paint ? paint->surfaces : NULL;
}

static void takeCells(m3Shape* shape, const m3CellInfo* cells) {
    shape->collider = (m3Collider){m3_cellCollider, .cells = cells->view};
    shape->cellSurfaces = cells->surfaces;
    shape->mass = cells->mass;
    shape->innerRadius = m3Collider_InnerRadius(&shape->collider);
}

static int32_t* linkAfter(m3Dynamics* dynamics, m3Body* body, int32_t shape) {
    return shape == M3_NONE ? &body->firstShape : &m3ChangeShape(dynamics, shape)->next;
}

static int32_t* linkBefore(m3Dynamics* dynamics, m3Body* body, int32_t shape) {
    return shape == M3_NONE ? &body->lastShape : &m3ChangeShape(dynamics, shape)->previous;
}

// The body's shape with the highest slot below this one. The list is walked down from its end, and
// the slots down from this one, in turn: on a body with very many shapes, one of the two is short.
static int32_t findPrevious(const m3Dynamics* dynamics, int32_t slot) {
    int32_t body = dynamics->shapes[slot].body;
    int32_t listed = dynamics->bodies[body].lastShape;
    for (int32_t below = slot - 1; listed > slot; --below) {
        if (m3Slots_IsLive(&dynamics->shapeSlots, below) && dynamics->shapes[below].body == body) {
            return below;
        }
        listed = below < 0 ? M3_NONE : dynamics->shapes[listed].previous;
    }
    return listed;
}

void m3AttachShape(m3Dynamics* dynamics, int32_t slot, const m3CellInfo* cells) {
    m3Shape* shape = &dynamics->shapes[slot];
    shape->cellSurfaces = NULL;
    shape->mass = (m3MassData){0};
    shape->innerRadius = FLT_MAX;
    if (cells) {
        takeCells(shape, cells);
    } else if (m3HasMesh(shape)) {
        takeMesh(dynamics, shape);
    } else {
        shape->collider = colliderOf(dynamics, shape);
        if (shape->type != m3_planeShape) {
            weigh(shape);
            shape->innerRadius = m3Collider_InnerRadius(&shape->collider);
        }
    }
    shape->firstEdge = M3_NONE;
    shape->contactCount = 0;
    m3LinkShape(dynamics, slot);
}

void m3LinkShape(m3Dynamics* dynamics, int32_t slot) {
    m3Shape* shape = &dynamics->shapes[slot];
    m3Body* body = &dynamics->bodies[shape->body];
    shape->previous = findPrevious(dynamics, slot);
    shape->next = *linkAfter(dynamics, body, shape->previous);
    *linkAfter(dynamics, body, shape->previous) = slot;
    *linkBefore(dynamics, body, shape->next) = slot;
    body->shapeCount += 1;
    dynamics->hitShapeCount += shape->enableHitEvents;
}

void m3UnlinkShape(m3Dynamics* dynamics, int32_t slot) {
    const m3Shape* shape = &dynamics->shapes[slot];
    m3Body* body = &dynamics->bodies[shape->body];
    *linkAfter(dynamics, body, shape->previous) = shape->next;
    *linkBefore(dynamics, body, shape->next) = shape->previous;
    body->shapeCount -= 1;
    dynamics->hitShapeCount -= shape->enableHitEvents;
}

int32_t m3AddShape(m3Dynamics* dynamics, const m3Shape* stored, const m3CellInfo* cells) {
    int32_t slot = m3Slots_Take(&dynamics->shapeSlots);
    dynamics->shapes[slot] = *stored;
    dynamics->shapes[slot].fatBounds = (m3Bounds){0};
    m3AttachShape(dynamics, slot, cells);
    m3UpdateMass(dynamics, stored->body);

    const m3Body* body = &dynamics->bodies[stored->body];
    if (body->isEnabled) {
        m3AddProxy(dynamics, slot);
    }
    // A body that was made asleep stays so while it is given its shapes.
    if (body->type != m3_dynamicBody) {
        m3WakeAround(dynamics, slot);
    } else if (body->colours != 0) {
        m3WakeBody(dynamics, stored->body);
    }
    return slot;
}

static void discard(m3Dynamics* dynamics, int32_t slot) {
    m3Shape* shape = &dynamics->shapes[slot];
    m3Body* body = &dynamics->bodies[shape->body];
    if (body->isEnabled) {
        m3WakeAround(dynamics, slot);
        m3RemoveProxy(dynamics, slot);
    }
    m3UnlinkShape(dynamics, slot);
    if (shape->type == m3_hullShape) {
        m3Hulls_Release(&dynamics->hulls, shape->geometry.content);
    } else if (m3HasMesh(shape)) {
        m3Meshes_Release(&dynamics->meshes, shape->geometry.content);
        m3Meshes_FreePaint(&dynamics->meshes, shape->paint);
    }
    m3Slots_Give(&dynamics->shapeSlots, slot);
}

void m3RemoveShape(m3Dynamics* dynamics, int32_t slot) {
    int32_t body = dynamics->shapes[slot].body;
    discard(dynamics, slot);
    m3UpdateMass(dynamics, body);
    m3WakeBody(dynamics, body);
}

void m3RemoveShapesOf(m3Dynamics* dynamics, int32_t body) {
    while (dynamics->bodies[body].firstShape != M3_NONE) {
        discard(dynamics, dynamics->bodies[body].firstShape);
    }
    m3UpdateMass(dynamics, body);
}

void m3RefreshCells(m3Dynamics* dynamics, int32_t slot, const m3CellInfo* cells) {
    m3Shape* shape = m3ChangeShape(dynamics, slot);
    takeCells(shape, cells);
    m3UpdateMass(dynamics, shape->body);
    m3ExpireManifolds(dynamics, slot);
    m3RefreshProxy(dynamics, slot);
    m3WakeBody(dynamics, shape->body);
}

void m3Reshape(m3Dynamics* dynamics, int32_t slot, m3ShapeType type, m3Geometry geometry) {
    m3Shape* shape = &dynamics->shapes[slot];
    m3WakeAround(dynamics, slot);
    shape->type = (uint8_t)type;
    shape->geometry = geometry;
    shape->collider = colliderOf(dynamics, shape);
    shape->innerRadius = m3Collider_InnerRadius(&shape->collider);
    m3RefreshDensity(dynamics, slot);
    m3ExpireManifolds(dynamics, slot);
    m3RefreshProxy(dynamics, slot);
    m3WakeAround(dynamics, slot);
}

void m3RepaintMesh(m3Dynamics* dynamics, int32_t slot, m3MeshPaint* paint) {
    m3Shape* shape = &dynamics->shapes[slot];
    m3Meshes_FreePaint(&dynamics->meshes, shape->paint);
    shape->paint = paint;
    takeMesh(dynamics, shape);
    m3ExpireManifolds(dynamics, slot);

    // A belt that starts must carry off what sleeps on it.
    for (int32_t i = 0; paint && i < paint->surfaceCount; ++i) {
        if (!m3IsZero(paint->surfaces[i].velocity)) {
            m3WakeAround(dynamics, slot);
            return;
        }
    }
}

void m3ExpireManifolds(m3Dynamics* dynamics, int32_t slot) {
    m3Contact* contacts = dynamics->contacts;
    for (int32_t e = dynamics->shapes[slot].firstEdge; e != M3_NONE; e = m3NextEdge(contacts, e)) {
        m3Slots_Touch(&dynamics->contactSlots, e >> 1);
        contacts[e >> 1].slack = 0.0f;
    }
}

void m3RefreshDensity(m3Dynamics* dynamics, int32_t slot) {
    m3Shape* shape = &dynamics->shapes[slot];
    if (shape->collider.type != m3_planeCollider && shape->collider.type != m3_cellCollider) {
        weigh(shape);
        m3UpdateMass(dynamics, shape->body);
        m3WakeBody(dynamics, shape->body);
    }
}

void m3RefreshFilter(m3Dynamics* dynamics, int32_t slot) {
    const m3Shape* shape = &dynamics->shapes[slot];
    for (int32_t edge = shape->firstEdge, next; edge != M3_NONE; edge = next) {
        next = m3NextEdge(dynamics->contacts, edge);
        const m3Shape* other = &dynamics->shapes[m3FarShape(dynamics->contacts, edge)];
        if (!m3CanPair(dynamics, shape, other)) {
            m3RemoveContact(dynamics, edge >> 1);
        }
    }
    if (dynamics->bodies[shape->body].isEnabled) {
        m3Bitset_Add(&dynamics->broadPhase.moved, slot);
        m3WakeAround(dynamics, slot);
    }
}

m3Pose m3ShapePose(const m3Dynamics* dynamics, const m3Shape* shape) {
    return m3MulPose(m3PoseOf(&dynamics->bodies[shape->body]), shape->local);
}

m3Bounds m3ShapeBounds(const m3Dynamics* dynamics, const m3Shape* shape) {
    return m3BoundsWith(shape, m3PoseOf(&dynamics->bodies[shape->body]));
}

m3Bounds m3BoundsWith(const m3Shape* shape, m3Pose bodyPose) {
    if (shape->type == m3_planeShape) {
        return m3BoundsAt((m3Pos3){0}, (m3Aabb){m3Splat(-FLT_MAX), m3Splat(FLT_MAX)});
    }
    m3Pose pose = m3MulPose(bodyPose, shape->local);
    m3Transform turn = {M3_ZERO_VEC3, pose.rotation};
    return m3BoundsAt(pose.position, m3Collider_Bounds(&shape->collider, turn));
}

m3Collider m3ColliderNear(const m3Shape* shape, m3Pose bodyPose, m3Pos3 point, m3Pose* frame) {
    *frame = m3MulPose(bodyPose, shape->local);
    if (shape->type != m3_planeShape) {
        return shape->collider;
    }
    m3Vec3 normal = m3Rotate(frame->rotation, shape->collider.plane.normal);
    double height = m3HeightAlong(normal, frame->position, point) - shape->collider.plane.offset;
    frame->position = (m3Pos3){point.x - height * normal.x, point.y - height * normal.y,
                               point.z - height * normal.z};
    return (m3Collider){m3_planeCollider, .plane = {shape->collider.plane.normal, 0.0f}};
}

static bool filtersAgree(const m3Shape* a, const m3Shape* b) {
    if (a->groupIndex != 0 && a->groupIndex == b->groupIndex) {
        return a->groupIndex > 0;
    }
    return (a->categoryBits & b->maskBits) && (b->categoryBits & a->maskBits);
}

bool m3CanCollide(const m3Dynamics* dynamics, const m3Shape* a, const m3Shape* b) {
    if (a->body == b->body || a->isSensor || b->isSensor) {
        return false;
    }
    if (dynamics->bodies[a->body].type != m3_dynamicBody &&
        dynamics->bodies[b->body].type != m3_dynamicBody) {
        return false;
    }
    return filtersAgree(a, b) && !m3AreKeptApart(dynamics, a->body, b->body);
}

bool m3CanPair(const m3Dynamics* dynamics, const m3Shape* a, const m3Shape* b) {
    if (a->isSensor == b->isSensor) {
        return m3CanCollide(dynamics, a, b);
    }
    bool canMeet = dynamics->bodies[a->body].type != m3_staticBody ||
                   dynamics->bodies[b->body].type != m3_staticBody;
    return canMeet && a->body != b->body && filtersAgree(a, b);
}
