// A wheel feels the road with a comb of rays along its suspension: a row through its plane, and one
// at each shoulder. It rests on whichever hit its round tread meets first, so it bridges gaps and
// rolls over edges.
//
// Every face of a hill of cells is level or upright, so their normals say nothing of its slope.
// That is taken from two more wheels, imagined a little ahead and behind, as in the tandem-cam
// tyre model. It is exact on a plane, and over a step it adds up to the step's height.
#include "systems/vehicle/road.h"

enum {
    SPACES = 4, // between the rays of the row, in one radius
    MIDDLE = SPACES,
    ROW = 2 * SPACES + 1,
    RAYS = ROW + 2,
    CAM_OFFSET = 3, // in spaces
};

// A surface that a ray meets at a lower cosine than this is a wall, and bears nothing.
#define LEAST_ROAD_COSINE 0.25f

// An edge tilts the road by no more than this tangent, nor so far that it would lift the wheel
// faster than this, in m/s. A tyre swallows the rest; a rigid one would throw a fast car over.
#define MAX_EDGE_SLOPE 0.6f
#define MAX_EDGE_LIFT 2.0f

// In radii. The crown keeps a wheel that is nearly upright on its middle.
#define CROWN 0.03f

// How far below its centre a tread is, in radii, at a number of spaces from there.
static const float depths[SPACES] = {1.0f, 0.96824584f, 0.8660254f, 0.66143783f};

typedef struct Comb {
    m3Probe probe;
    const m3Body* chassis;
    const m3Wheel* wheel;
    m3Vec3 up, heading, axle;
    m3Pos3 mount, starts[RAYS];
    float reach;
    m3ProbeHit hits[RAYS];
} Comb;

static const m3Body* bodyOf(const Comb* comb, int32_t shape) {
    return comb->probe.dynamics->bodies + comb->probe.dynamics->shapes[shape].body;
}

static bool isLitter(const Comb* comb, int32_t shape) {
    return m3IsLitterTo(comb->chassis, bodyOf(comb, shape));
}

// Only the middle ray sees litter, or a flying chip would be taken for a ramp.
static bool meetShape(int32_t slot, void* context) {
    Comb* comb = context;
    const m3Shape* shape = comb->probe.dynamics->shapes + slot;
    if (!m3Probe_Sees(&comb->probe, shape)) {
        return true;
    }
    for (int32_t i = 0; i < RAYS; ++i) {
        m3ProbeHit hit = {.shape = slot};
        if ((i == MIDDLE || !isLitter(comb, slot)) &&
            m3CastAtShape(comb->probe.dynamics, shape, NULL,
                          (m3Pose){comb->starts[i], M3_IDENTITY_QUAT},
                          m3Scale(-comb->reach, comb->up), &hit) &&
            m3IsEarlierHit(&hit, comb->hits + i)) {
            comb->hits[i] = hit;
        }
    }
    return true;
}

static void castComb(Comb* comb) {
    const m3Wheel* wheel = comb->wheel;
    m3Aabb box = {0};
    for (int32_t i = 0; i < RAYS; ++i) {
        m3Vec3 offset = i < ROW
                            ? m3Scale((float)(i - MIDDLE) * wheel->radius / SPACES, comb->heading)
                            : m3Scale((i == ROW ? -0.4f : 0.4f) * wheel->width, comb->axle);
        m3Vec3 end = m3MulAdd(offset, -comb->reach, comb->up);
        box = m3JoinAabbs(box, (m3Aabb){m3MinEach(offset, end), m3MaxEach(offset, end)});
        comb->starts[i] = m3Offset(comb->mount, offset);
        comb->hits[i].shape = M3_NONE;
    }
    m3Bounds bounds = m3BoundsAt(comb->mount, box);
    m3VisitShapes(comb->probe.dynamics, &bounds, m3_allShapes, meetShape, comb);
}

// An edge that stands higher than the axle is no more to be rolled over than a wall is.
static bool isRoad(const Comb* comb, const m3ProbeHit* hit) {
    const m3ProbeHit* middle = comb->hits + MIDDLE;
    float axle =
        middle->shape == M3_NONE ? FLT_MAX : middle->fraction * comb->reach - comb->wheel->radius;
    return hit->shape != M3_NONE && m3Dot(hit->normal, comb->up) > LEAST_ROAD_COSINE &&
           (axle > comb->wheel->travel || hit->fraction * comb->reach > axle);
}

// The suspension's length at which a ray's hit touches a tread that is `depth` radii down there.
static float lengthAt(const Comb* comb, int32_t ray, float depth) {
    const m3ProbeHit* hit = comb->hits + ray;
    return isRoad(comb, hit) ? hit->fraction * comb->reach - depth * comb->wheel->radius : FLT_MAX;
}

typedef struct Rest {
    int32_t ray;
    float length; // FLT_MAX if it meets nothing
} Rest;

static Rest higherOf(Rest a, Rest b) {
    return b.length < a.length ? b : a;
}

// Where a wheel rests on the row, if its centre is over one of the rays.
static Rest restOver(const Comb* comb, int32_t center) {
    Rest rest = {center, FLT_MAX};
    for (int32_t i = m3MaxInt(center - SPACES + 1, 0); i < m3MinInt(center + SPACES, ROW); ++i) {
        float depth = depths[m3MaxInt(i - center, center - i)];
        rest = higherOf(rest, (Rest){i, lengthAt(comb, i, depth)});
    }
    return rest;
}

// Across the wheel, the slope is that of the face which it rests on.
static m3Vec3 normalUnder(const Comb* comb, const m3ProbeHit* hit) {
    float ahead = restOver(comb, MIDDLE + CAM_OFFSET).length;
    float behind = restOver(comb, MIDDLE - CAM_OFFSET).length;
    if (ahead == FLT_MAX || behind == FLT_MAX || isLitter(comb, hit->shape)) {
        return hit->normal;
    }
    m3Vec3 velocity = m3Sub(m3VelocityAt(comb->chassis, hit->point),
                            m3VelocityAt(bodyOf(comb, hit->shape), hit->point));
    float most = MAX_EDGE_LIFT /
                 m3Max(m3Abs(m3Dot(velocity, comb->heading)), MAX_EDGE_LIFT / MAX_EDGE_SLOPE);
    float cosine = m3Dot(hit->normal, comb->up), face = -m3Dot(hit->normal, comb->heading) / cosine;
    float slope = (behind - ahead) * SPACES / (2.0f * CAM_OFFSET * comb->wheel->radius);
    slope = m3Clamp(slope, m3Min(face, -most), m3Max(face, most));
    m3Vec3 normal = m3MulAdd(comb->up, -slope, comb->heading);
    float camber = m3Dot(hit->normal, comb->axle) / cosine;
    return m3Normalize(m3MulAdd(normal, camber, comb->axle));
}

// A mount that has sunk into the road would never see it again, so a miss is tried from above. That
// ray does not count loose bodies, which may be lying on the wheel.
static float lengthIfSunk(const Comb* comb, m3ProbeHit* hit) {
    float radius = comb->wheel->radius;
    m3Pose start = {m3Offset(comb->mount, m3Scale(radius, comb->up)), M3_IDENTITY_QUAT};
    bool isSunk =
        m3Probe_Cast(&comb->probe, NULL, start, m3Scale(-1.01f * radius, comb->up), hit) &&
        bodyOf(comb, hit->shape)->type != m3_dynamicBody &&
        m3Dot(hit->normal, comb->up) > LEAST_ROAD_COSINE;
    return isSunk ? (1.01f * hit->fraction - 2.0f) * radius : FLT_MAX;
}

// Returns the suspension's length with the wheel on the road, which may be more than it has.
static float findRoad(Comb* comb, m3ProbeHit* hit) {
    castComb(comb);
    Rest rest = restOver(comb, MIDDLE);
    for (int32_t i = ROW; i < RAYS; ++i) {
        rest = higherOf(rest, (Rest){i, lengthAt(comb, i, 1.0f - CROWN)});
    }
    if (rest.length > comb->wheel->travel) {
        return lengthIfSunk(comb, hit);
    }
    *hit = comb->hits[rest.ray];
    return rest.length;
}

static void feelWheel(const m3Dynamics* dynamics, const m3Vehicle* vehicle, m3Wheel* wheel) {
    const m3Body* chassis = m3ChassisOf(dynamics, vehicle);
    m3Vec3 heading = m3Normalize((m3Vec3){wheel->steerTangent, 0.0f, -1.0f});
    Comb comb = {
        .probe = {dynamics, vehicle->categoryBits, vehicle->maskBits, vehicle->chassis.index1 - 1},
        .chassis = chassis,
        .wheel = wheel,
        .up = m3VehicleAxis(chassis, vehicle, (m3Vec3){0.0f, 1.0f, 0.0f}),
        .heading = m3VehicleAxis(chassis, vehicle, heading),
        .mount = m3WorldPoint(m3PoseOf(chassis), wheel->mount),
        .reach = wheel->travel + 1.5f * wheel->radius};
    comb.axle = m3Cross(comb.heading, comb.up);

    m3ProbeHit hit = {.shape = M3_NONE};
    float length = wheel->isAttached && chassis->isEnabled ? findRoad(&comb, &hit) : FLT_MAX;
    wheel->length = m3Clamp(length, -M3_OFFSET_LIMIT, wheel->travel);
    if (length > wheel->travel) {
        m3LeaveRoad(wheel);
        return;
    }
    wheel->ground = m3ShapeIdOf(dynamics, hit.shape);
    wheel->point = hit.point;
    wheel->normal = normalUnder(&comb, &hit);
    wheel->grip = sqrtf(wheel->friction * m3SurfaceAt(dynamics, &hit).friction);
}

void m3FeelRoad(const m3Dynamics* dynamics, m3Vehicle* vehicle) {
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        feelWheel(dynamics, vehicle, vehicle->wheels + i);
    }
}
