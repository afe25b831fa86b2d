// Finds the touches between a soft body and the shapes within a margin of it.
//
// Particles are balls. What lies between them, a rope's links or a skin's triangles, touches a
// shape only where it is nearer to it than its own corners are. Static shapes are met first, so
// they are the last to lose their touches for lack of room, and solved last, so nothing is pressed
// through the ground.
#include "collision/cells/cover.h"
#include "dynamics/manifold.h"
#include "systems/probe.h"
#include "systems/soft/solver.h"

// A touch with more than this weight on one corner is left to that corner's own.
#define AT_CORNER 0.95f

// How far a rope slides on one set of planes, in m. Over a bar it climbs each plane and drops onto
// the next, which takes work from it as friction would.
#define ROPE_SLIDE 0.002

typedef struct Meeting {
    const m3SoftStep* step;
    m3Mover* mover;
    float margin;
    int32_t shapeCount;

    const m3Shape* shape; // the one that is being met
    m3Proxy* proxy;
    m3Collider collider;
    m3Pose frame;
    m3Pos3 center;       // of its body's mass
    m3Double3 low, high; // its bounds, grown by the radius and the margin
} Meeting;

static bool listShape(int32_t slot, void* context) {
    Meeting* meeting = context;
    const m3Dynamics* dynamics = meeting->step->dynamics;
    const m3SoftBody* soft = meeting->mover->soft;
    const m3Shape* shape = dynamics->shapes + slot;
    m3Probe probe = {
        .categoryBits = soft->categoryBits, .maskBits = soft->maskBits, .ignoredBody = M3_NONE};
    if (m3Probe_Sees(&probe, shape)) {
        meeting->step->dynamics->scratch.keyed[meeting->shapeCount++] =
            (m3Keyed){dynamics->bodies[shape->body].type, slot};
    }
    return true;
}

static m3Vec3 localPlace(const Meeting* meeting, int32_t point) {
    return m3LocalPoint(meeting->frame, m3PlaceOf(meeting->mover, meeting->mover->points[point].x));
}

// Whether some particles' bounds meet the shape's, one of them is free, and none passes through.
static bool mayTouch(const Meeting* meeting, const uint16_t* indices, int32_t count) {
    int32_t outside = 63;
    bool isHeld = true;
    for (int32_t i = 0; i < count; ++i) {
        const m3Point* point = meeting->mover->points + indices[i];
        m3Double3 x = point->x, low = meeting->low, high = meeting->high;
        outside &= (x.x < low.x) | (x.y < low.y) << 1 | (x.z < low.z) << 2 | (x.x > high.x) << 3 |
                   (x.y > high.y) << 4 | (x.z > high.z) << 5;
        isHeld &= point->isHeld;
        if (point->passes == meeting->shape->body) {
            return false;
        }
    }
    return outside == 0 && !isHeld;
}

// Where a touch is, in the shape's frame.
typedef struct Spot {
    m3Vec3 position, normal;
    float gap;
    uint8_t material;
} Spot;

static void addTouch(const Meeting* meeting, m3SoftTouch touch, Spot spot) {
    m3Mover* mover = meeting->mover;
    if (mover->touchCount == M3_TOUCHES_PER_PARTICLE * mover->soft->particleCount) {
        meeting->step->softs->destruction->counters->softTouchesDropped += 1;
        return;
    }
    m3Surface surface = m3SurfaceOf(meeting->shape, spot.material);
    touch.proxy = meeting->proxy;
    touch.normal = m3Rotate(meeting->frame.rotation, spot.normal);
    touch.arm = m3SubPos(m3WorldPoint(meeting->frame, spot.position), meeting->center);
    touch.belt = m3Rotate(meeting->frame.rotation, surface.velocity);
    touch.friction = sqrtf(surface.friction * mover->soft->friction);
    touch.offset = m3TouchGap(mover, &touch) - spot.gap;
    mover->touches[mover->touchCount++] = touch;
}

static Spot deepestSpot(const m3Patch* patch) {
    const m3PatchPoint* deepest = patch->points;
    for (int32_t i = 1; i < patch->pointCount; ++i) {
        deepest = patch->points[i].separation < deepest->separation ? patch->points + i : deepest;
    }
    return (Spot){deepest->position, patch->normal, deepest->separation, patch->materialA};
}

static int32_t collideAt(const Meeting* meeting, m3Collider round, m3Vec3 place, m3Patch* patches) {
    return m3Collide(&meeting->collider, &round, (m3Transform){place, M3_IDENTITY_QUAT},
                     meeting->margin, &(m3PairHint){0}, patches);
}

static void meetParticle(const Meeting* meeting, uint16_t index) {
    m3Point* point = meeting->mover->points + index;
    point->gap = FLT_MAX;
    if (!mayTouch(meeting, &index, 1)) {
        return;
    }
    m3Collider ball = {m3_sphereCollider, .sphere = {M3_ZERO_VEC3, meeting->mover->soft->radius}};
    m3Patch patches[M3_MAX_PATCHES];
    int32_t count = collideAt(meeting, ball, localPlace(meeting, index), patches);
    for (int32_t i = 0; i < count; ++i) {
        Spot spot = deepestSpot(patches + i);
        if (spot.gap < point->gap) {
            point->gap = spot.gap;
            point->facing = spot.normal;
        }
        addTouch(meeting, (m3SoftTouch){.weights = {1.0f}, .points = {index}, .count = 1}, spot);
    }
}

// The gap below which a point between some particles needs a touch of its own.
static float gapToBeat(const Meeting* meeting, const m3SoftTouch* touch) {
    float least = meeting->margin;
    for (int32_t i = 0; i < touch->count; ++i) {
        least = m3Min(least, meeting->mover->points[touch->points[i]].gap + M3_LINEAR_SLOP);
    }
    return least;
}

// Whether they all face one flat side of the shape, as most of a cloth that lies on it does.
static bool liesFlat(const Meeting* meeting, const uint16_t* indices, int32_t count) {
    const m3Point* points = meeting->mover->points;
    for (int32_t i = 0; i < count; ++i) {
        if (points[indices[i]].gap == FLT_MAX ||
            m3Dot(points[indices[i]].facing, points[indices[0]].facing) < 0.9999f) {
            return false;
        }
    }
    return true;
}

// Not at a corner, nor next to a particle that is held, where the free ones would be flung.
static bool isBetween(const Meeting* meeting, const m3SoftTouch* touch) {
    float free = 0.0f;
    for (int32_t i = 0; i < touch->count; ++i) {
        if (touch->weights[i] > AT_CORNER) {
            return false;
        }
        free += meeting->mover->points[touch->points[i]].isHeld ? 0.0f : touch->weights[i];
    }
    return free > 0.25f;
}

static void meetLink(const Meeting* meeting, const uint16_t* ends) {
    float radius = meeting->mover->soft->radius;
    m3Vec3 start = localPlace(meeting, ends[0]), span = m3Sub(localPlace(meeting, ends[1]), start);
    float squared = m3LengthSquared(span);
    if (!(squared > radius * radius && squared < M3_OFFSET_LIMIT * M3_OFFSET_LIMIT)) {
        return;
    }
    m3Collider capsule = {m3_capsuleCollider, .capsule = {M3_ZERO_VEC3, span, radius}};
    m3Patch patches[M3_MAX_PATCHES];
    for (int32_t i = 0, count = collideAt(meeting, capsule, start, patches); i < count; ++i) {
        Spot spot = deepestSpot(patches + i);
        m3Vec3 onCore = m3MulAdd(spot.position, 0.5f * spot.gap + radius, spot.normal);
        float t = m3Clamp(m3Dot(m3Sub(onCore, start), span) / squared, 0.0f, 1.0f);
        m3SoftTouch touch = {.weights = {1.0f - t, t}, .points = {ends[0], ends[1]}, .count = 2};
        if (spot.gap < gapToBeat(meeting, &touch) && isBetween(meeting, &touch)) {
            addTouch(meeting, touch, spot);
        }
    }
}

// The nearest that a triangle, with its first corner at `place`, comes to the parts of a shape.
typedef struct Approach {
    m3Caster triangle;
    m3Vec3 place;
    m3Distance nearest; // in the shape's frame
} Approach;

static void approachPart(Approach* approach, const m3Collider* part, m3Vec3 center) {
    m3Transform place = {m3Sub(approach->place, center), M3_IDENTITY_QUAT};
    m3Distance found = m3CoreDistance(part, &approach->triangle.whole, place);
    if (found.distance < approach->nearest.distance) {
        approach->nearest = (m3Distance){found.distance, found.normal, m3Add(found.pointA, center),
                                         m3Add(found.pointB, center)};
    }
}

static void approachCells(Approach* approach, const m3CellView* view) {
    m3Aabb window = m3Caster_Bounds(&approach->triangle, M3_IDENTITY_QUAT);
    window = (m3Aabb){m3Add(window.lower, approach->place), m3Add(window.upper, approach->place)};
    m3BoxCursor at;
    m3BoxCursor_Start(&at, view, m3QuadBoxOf(m3GrowAabb(window, approach->nearest.distance)));
    while (m3BoxCursor_Next(&at)) {
        m3Collider box = {m3_boxCollider, .halfExtents = m3VecOf(m3QuadBoxHalf(at.extent))};
        approachPart(approach, &box, m3VecOf(m3QuadBoxCenter(at.extent)));
    }
}

// Sets the weights of a point of the triangle whose corners are zero and the two edges.
static void weigh(m3SoftTouch* touch, const m3Vec3 corners[3], m3Vec3 normal, m3Vec3 point) {
    float scale = 1.0f / m3LengthSquared(normal);
    float second = m3Clamp(scale * m3Dot(m3Cross(point, corners[2]), normal), 0.0f, 1.0f);
    float third = m3Clamp(scale * m3Dot(m3Cross(corners[1], point), normal), 0.0f, 1.0f - second);
    touch->weights[0] = 1.0f - second - third;
    touch->weights[1] = second;
    touch->weights[2] = third;
}

static void meetTriangle(const Meeting* meeting, const uint16_t* indices) {
    m3SoftTouch touch = {.points = {indices[0], indices[1], indices[2]}, .count = 3};
    float radii = meeting->mover->soft->radius + m3CoreRadius(&meeting->collider);
    float farthest = gapToBeat(meeting, &touch) + radii;
    Approach approach;
    approach.place = localPlace(meeting, indices[0]);
    approach.nearest = (m3Distance){.distance = farthest};
    m3Vec3 corners[3] = {M3_ZERO_VEC3, m3Sub(localPlace(meeting, indices[1]), approach.place),
                         m3Sub(localPlace(meeting, indices[2]), approach.place)};
    m3Vec3 normal = m3Cross(corners[1], corners[2]);
    float size = m3LengthSquared(corners[1]) + m3LengthSquared(corners[2]);
    if (!(farthest > 0.0f && m3LengthSquared(normal) > 1e-16f && size < 1e8f)) {
        return;
    }
    m3Caster_SetPoints(&approach.triangle, corners, 3);
    if (meeting->collider.type == m3_cellCollider) {
        approachCells(&approach, meeting->collider.cells);
    } else {
        approachPart(&approach, &meeting->collider, M3_ZERO_VEC3);
    }
    m3Distance nearest = approach.nearest;
    weigh(&touch, corners, normal, m3Sub(nearest.pointB, approach.place));
    if (nearest.distance > 0.0f && nearest.distance < farthest && isBetween(meeting, &touch)) {
        addTouch(meeting, touch,
                 (Spot){nearest.pointB, nearest.normal, nearest.distance - radii, 0});
    }
}

static void meetShape(Meeting* meeting, const m3Shape* shape) {
    const m3Mover* mover = meeting->mover;
    const m3SoftBody* soft = mover->soft;
    m3Pose pose = m3ProxyPose(meeting->step, shape->body);
    m3Bounds bounds = m3GrowBounds(m3BoundsWith(shape, pose), soft->radius + meeting->margin);
    meeting->shape = shape;
    meeting->proxy = m3ProxyOf(meeting->step, shape->body);
    meeting->collider = m3ColliderNear(shape, pose, mover->origin, &meeting->frame);
    meeting->center = m3WorldPoint(pose, meeting->step->dynamics->bodies[shape->body].localCenter);
    meeting->low = m3Between(mover->origin, bounds.lower);
    meeting->high = m3Between(mover->origin, bounds.upper);
    for (int32_t i = 0; i < soft->particleCount; ++i) {
        meetParticle(meeting, (uint16_t)i);
    }
    bool hasSkin = soft->counts[m3_triangleElement] > 0;
    if (shape->type == m3_planeShape || (hasSkin && m3HasMesh(shape))) {
        return;
    }
    m3ElementKind kind = hasSkin ? m3_triangleElement : m3_linkElement;
    for (int32_t i = 0; i < soft->counts[kind]; ++i) {
        const uint16_t* indices = mover->elements[kind][i].particles;
        int32_t count = hasSkin ? 3 : 2;
        if (mayTouch(meeting, indices, count) && !liesFlat(meeting, indices, count)) {
            (hasSkin ? meetTriangle : meetLink)(meeting, indices);
        }
    }
}

static m3Bounds presentBounds(const m3Mover* mover) {
    m3Pos3 first = m3PlaceOf(mover, mover->points[0].x);
    m3Bounds bounds = {first, first};
    for (int32_t i = 1; i < mover->soft->particleCount; ++i) {
        m3Pos3 place = m3PlaceOf(mover, mover->points[i].x);
        bounds = m3JoinBounds(bounds, (m3Bounds){place, place});
    }
    return bounds;
}

static float marginFor(const m3SoftStep* step, double speed) {
    return (float)m3MinDouble(M3_SOFT_MARGIN + 3.0 * step->h * speed, M3_OFFSET_LIMIT);
}

void m3FindTouches(const m3SoftStep* step, m3Mover* mover) {
    const m3Dynamics* dynamics = step->dynamics;
    const m3Keyed* shapes = step->dynamics->scratch.keyed;
    Meeting meeting = {.step = step, .mover = mover};
    m3Bounds around =
        m3GrowBounds(presentBounds(mover), mover->soft->radius + marginFor(step, mover->fastest));
    m3VisitShapes(dynamics, &around, m3_allShapes, listShape, &meeting);
    m3SortKeyed(step->dynamics->scratch.keyed, meeting.shapeCount);

    mover->closing = 0.0;
    for (int32_t i = 0; i < meeting.shapeCount; ++i) {
        int32_t body = dynamics->shapes[shapes[i].value].body;
        const m3Proxy* proxy = m3ProxyOf(step, body);
        if (proxy) {
            double swing = dynamics->bodies[body].reach * m3LengthD(proxy->spin);
            mover->closing = m3MaxDouble(m3LengthD(proxy->velocity) + swing, mover->closing);
        }
    }
    meeting.margin = marginFor(step, mover->fastest + mover->closing);
    mover->touchCount = 0;
    for (int32_t i = 0; i < meeting.shapeCount; ++i) {
        meetShape(&meeting, dynamics->shapes + shapes[i].value);
    }
    mover->slack = mover->soft->isChain && mover->touchCount > 0 ? ROPE_SLIDE : meeting.margin;
}
