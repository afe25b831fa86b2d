// Casts by conservative advancement. The plane between the nearest points of two convex shapes
// keeps them apart, so the mover can go as far as that plane, and then they are measured again.
#include "collision/cast.h"

#include "collision/cells/cover.h"
#include "collision/mesh/mesh_collider.h"

enum {
    MAX_ADVANCES = 64
};

static float lessSkin(float size) {
    return size - m3Min(M3_CAST_SKIN, 0.1f * size);
}

static m3Vec3 lessSkinEach(m3Vec3 size) {
    return (m3Vec3){lessSkin(size.x), lessSkin(size.y), lessSkin(size.z)};
}

void m3Caster_Set(m3Caster* caster, m3Collider collider) {
    caster->whole = caster->inner = collider;
    caster->reach = m3Collider_Reach(&collider, M3_ZERO_VEC3);
    if (collider.type == m3_sphereCollider) {
        caster->inner.sphere.radius = lessSkin(collider.sphere.radius);
    } else if (collider.type == m3_capsuleCollider) {
        caster->inner.capsule.radius = lessSkin(collider.capsule.radius);
    } else {
        caster->inner.halfExtents = lessSkinEach(collider.halfExtents);
    }
}

static m3Collider packCloud(m3PointCloud* cloud, int32_t count) {
    for (int32_t i = 0; i < 4 * m3QuadCount(count); ++i) {
        m3Vec3 point = cloud->vertices[i] = cloud->vertices[m3MinInt(i, count - 1)];
        cloud->quads[i / 4].x[i % 4] = point.x;
        cloud->quads[i / 4].y[i % 4] = point.y;
        cloud->quads[i / 4].z[i % 4] = point.z;
    }
    cloud->hull =
        (m3Hull){.vertexCount = count, .vertices = cloud->vertices, .vertexQuads = cloud->quads};
    return (m3Collider){.type = m3_hullCollider, .hull = &cloud->hull};
}

void m3Caster_SetPoints(m3Caster* caster, const m3Vec3* points, int32_t count) {
    m3Aabb box = {points[0], points[0]};
    m3Vec3 mean = M3_ZERO_VEC3;
    caster->reach = 0.0f;
    for (int32_t i = 0; i < count; ++i) {
        box = m3JoinAabbs(box, (m3Aabb){points[i], points[i]});
        mean = m3MulAdd(mean, 1.0f / (float)count, points[i]);
        caster->reach = m3Max(caster->reach, m3Length(points[i]));
    }

    // The inner cloud shrinks along each axis as the box around it would.
    m3Vec3 half = m3MaxEach(m3Scale(0.5f, m3Sub(box.upper, box.lower)), m3Splat(FLT_MIN));
    m3Vec3 less = lessSkinEach(half);
    m3Vec3 scale = {less.x / half.x, less.y / half.y, less.z / half.z};
    for (int32_t i = 0; i < count; ++i) {
        caster->clouds[0].vertices[i] = points[i];
        caster->clouds[1].vertices[i] = m3Add(mean, m3MulEach(scale, m3Sub(points[i], mean)));
    }
    caster->whole = packCloud(&caster->clouds[0], count);
    caster->inner = packCloud(&caster->clouds[1], count);
}

// The farthest point along a unit direction of a mover that is turned about its origin.
static m3Vec3 farthest(const m3Collider* mover, m3Quat rotation, m3Vec3 direction) {
    m3Vec3 core = m3Rotate(rotation, m3CoreSupport(mover, m3InvRotate(rotation, direction)));
    return m3MulAdd(core, m3CoreRadius(mover), direction);
}

m3Aabb m3Caster_Bounds(const m3Caster* caster, m3Quat rotation) {
    m3Aabb box = {m3Splat(FLT_MAX), m3Splat(-FLT_MAX)};
    for (int32_t face = 0; face < 6; ++face) {
        m3Vec3 direction = m3AlongAxis(face / 2, face % 2 ? 1.0f : -1.0f);
        m3Vec3 point = farthest(&caster->whole, rotation, direction);
        box = m3JoinAabbs(box, (m3Aabb){point, point});
    }
    return box;
}

typedef struct Gap {
    float width;   // below zero when they overlap
    m3Vec3 normal; // out of the part; zero when the cores overlap, and there is no telling
    m3Vec3 point;  // on the part
} Gap;

static Gap measureGap(const m3Collider* part, const m3Collider* mover, m3Transform at) {
    if (part->type == m3_planeCollider) {
        m3Vec3 normal = part->plane.normal;
        m3Vec3 lowest = m3Add(at.position, farthest(mover, at.rotation, m3Neg(normal)));
        float width = m3PlaneDistance(part->plane, lowest);
        return (Gap){width, normal, m3MulAdd(lowest, -width, normal)};
    }
    m3Distance cores = m3CoreDistance(part, mover, at);
    if (cores.distance == 0.0f) {
        return (Gap){.width = -FLT_MIN, .point = at.position};
    }
    float radius = m3CoreRadius(part);
    return (Gap){cores.distance - radius - m3CoreRadius(mover), cores.normal,
                 m3MulAdd(cores.pointA, radius, cores.normal)};
}

typedef struct Touch {
    double fraction; // infinite when there is none
    Gap gap;
    bool startsInside;
} Touch;

static Touch firstTouch(const m3Cast* cast, const m3Collider* part, const m3Collider* mover,
                        m3Transform start, double most) {
    Touch touch = {.gap = measureGap(part, mover, start)};
    touch.startsInside = touch.gap.width < 0.0f;
    m3Transform at = start;
    for (int32_t i = 0; i < MAX_ADVANCES && !touch.startsInside; ++i) {
        double closing = -(double)m3Dot(touch.gap.normal, cast->translation);
        double contact = touch.fraction + (double)touch.gap.width / closing;
        if (!(closing > 0.0 && contact <= most)) {
            return (Touch){.fraction = HUGE_VAL};
        }

        // It stops a little short, since cores that touch have no normal between them.
        float near = 1e-6f * (10.0f + m3MaxComponent(m3AbsEach(at.position)) + cast->caster->reach);
        double next = contact - 0.5 * (double)near / closing;
        at.position = m3MulAdd(start.position, (float)next, cast->translation);
        Gap gap = touch.gap.width > near ? measureGap(part, mover, at) : (Gap){0};
        if (m3IsZero(gap.normal)) {
            touch.fraction = m3MaxDouble(contact, 0.0);
            break;
        }
        touch.fraction = next;
        touch.gap = gap;
    }
    return touch;
}

// A triangle has no faces, so it is asked only for its distance.
static m3Vec3 nearestOn(const m3Collider* part, m3Vec3 point) {
    if (part->type != m3_hullCollider) {
        m3Collider_ClosestPoint(part, point, &point);
        return point;
    }
    m3Collider speck = {.type = m3_sphereCollider, .sphere = {point, 0.0f}};
    m3Distance nearest = m3CoreDistance(part, &speck, M3_IDENTITY_TRANSFORM);
    return nearest.distance > 0.0f ? nearest.pointA : point;
}

void m3CastAtPart(m3Cast* cast, const m3Collider* part, m3Vec3 place) {
    m3Transform start = {m3Sub(cast->start.position, place), cast->start.rotation};
    Touch touch = firstTouch(cast, part, &cast->caster->whole, start, (double)cast->fraction);
    float fraction = (float)m3MinDouble(touch.fraction, 2.0);
    if (cast->hasHit ? fraction >= cast->fraction : fraction > cast->fraction) {
        return;
    }

    // The inner shape may go on past the end, for a cast that ends just after the touch.
    double most = 1.0 + 100.0 * (double)M3_CAST_SKIN / (double)m3Length(cast->translation);
    Touch inner = firstTouch(cast, part, &cast->caster->inner, start, m3MinDouble(most, 1e30));
    if (inner.fraction == HUGE_VAL) {
        return;
    }
    Gap gap = m3IsZero(touch.gap.normal) ? inner.gap : touch.gap;
    cast->hasHit = true;
    cast->fraction = fraction;
    cast->normal = inner.startsInside ? m3Normalize(m3Neg(cast->translation)) : gap.normal;
    cast->point = gap.point;
    if (m3IsZero(gap.normal)) {
        cast->point = nearestOn(part, start.position);
    }
    cast->point = m3Add(cast->point, place);
}

// Narrows a range of fractions to those at which origin + fraction * translation is in a box.
static void clipToBox(const m3Cast* cast, m3Aabb box, float* from, float* to) {
    for (int32_t axis = 0; axis < 3; ++axis) {
        float origin = m3Component(cast->start.position, axis);
        float along = m3Component(cast->translation, axis);
        float low = m3Component(box.lower, axis) - origin,
              high = m3Component(box.upper, axis) - origin;
        if (along != 0.0f) {
            *from = m3Max(*from, m3Min(low / along, high / along));
            *to = m3Min(*to, m3Max(low / along, high / along));
        } else if (low > 0.0f || high < 0.0f) {
            *to = -1.0f;
        }
    }
}

// The path is taken in stretches about as long as a brick or the caster, so that a long slanting
// one looks only at the cells near it, and stops at the first stretch with a hit.
static void castAtCells(m3Cast* cast, const m3CellView* view) {
    m3Aabb own = m3GrowAabb(m3Caster_Bounds(cast->caster, cast->start.rotation), M3_LINEAR_SLOP);
    m3QuadBox extent = m3Cells_Extent(view);
    m3Aabb reached = {m3Sub(m3VecOf(extent.lower), own.upper),
                      m3Sub(m3VecOf(extent.upper), own.lower)};
    float from = 0.0f, to = 1.0f;
    clipToBox(cast, reached, &from, &to);
    if (m3Cells_IsEmpty(view) || from > to) {
        return;
    }
    float stride = m3Max(8.0f * view->cellSize, m3MaxComponent(m3Sub(own.upper, own.lower)));
    float length = (to - from) * m3Length(cast->translation);
    int32_t count = 1 + (int32_t)m3Min(length / stride, (float)M3_MAX_SET_SIDE);

    for (int32_t i = 0; i < count; ++i) {
        float begin = from + (to - from) * (float)i / (float)count;
        float end = from + (to - from) * (float)(i + 1) / (float)count;
        if (begin > cast->fraction) {
            return;
        }
        m3Vec3 first = m3MulAdd(cast->start.position, begin, cast->translation);
        m3Vec3 last = m3MulAdd(cast->start.position, end, cast->translation);
        m3Aabb window = {m3Add(m3MinEach(first, last), own.lower),
                         m3Add(m3MaxEach(first, last), own.upper)};
        m3BoxCursor at;
        for (m3BoxCursor_Start(&at, view, m3QuadBoxOf(window)); m3BoxCursor_Next(&at);) {
            m3Collider box = {.type = m3_boxCollider,
                              .halfExtents = m3VecOf(m3QuadBoxHalf(at.extent))};
            m3CastAtPart(cast, &box, m3VecOf(m3QuadBoxCenter(at.extent)));
        }
    }
}

typedef struct MeshCast {
    m3MeshSearch search; // its cost is the fraction
    const m3Mesh* mesh;
    m3Cast* cast;
    m3Aabb own;
} MeshCast;

static double entryToBox(const m3MeshSearch* search, const m3Aabb* box) {
    const MeshCast* sweep = (const MeshCast*)search;
    m3Aabb reached = {m3Sub(box->lower, sweep->own.upper), m3Sub(box->upper, sweep->own.lower)};
    float from = 0.0f, to = 1.0f;
    clipToBox(sweep->cast, reached, &from, &to);
    return from <= to ? (double)from : HUGE_VAL;
}

// An edge or a face that lands flat touches the rims of several triangles at once, and a rim has
// many normals.
static void preferFaceNormal(m3Cast* cast, m3Vec3 normal) {
    const m3Collider* mover = &cast->caster->whole;
    m3Vec3 origin = m3MulAdd(cast->start.position, cast->fraction, cast->translation);
    m3Vec3 lowest = m3Add(origin, farthest(mover, cast->start.rotation, m3Neg(normal)));
    if (!m3IsRound(mover) && m3Dot(m3Sub(lowest, cast->point), normal) > -0.1f * M3_CAST_SKIN) {
        cast->normal = normal;
    }
}

// Like a ray, it passes through a triangle from behind.
static void castAtTriangle(m3MeshSearch* search, int32_t triangle) {
    MeshCast* sweep = (MeshCast*)search;
    m3Cast* cast = sweep->cast;
    m3Aabb bounds = m3Mesh_TriangleBounds(sweep->mesh, triangle);
    m3Double3 area = m3Mesh_AreaVector(sweep->mesh, triangle);
    if (entryToBox(search, &bounds) > search->best ||
        m3DotD(area, m3Widen(cast->translation)) > 0.0) {
        return;
    }
    m3TriangleHull storage;
    m3Collider part = m3Mesh_TriangleCollider(sweep->mesh, triangle, &storage);
    m3CastAtPart(cast, &part, M3_ZERO_VEC3);
    if ((double)cast->fraction < search->best) {
        search->best = (double)cast->fraction;
        preferFaceNormal(cast, m3Narrow(m3NormalizeD(area)));
    }
}

static void castAtMesh(m3Cast* cast, const m3Mesh* mesh) {
    m3Aabb own = m3GrowAabb(m3Caster_Bounds(cast->caster, cast->start.rotation), M3_LINEAR_SLOP);
    MeshCast sweep = {{(double)cast->fraction, entryToBox, castAtTriangle}, mesh, cast, own};
    m3Mesh_Search(mesh, &sweep.search);
}

bool m3Collider_Cast(const m3Collider* collider, m3Cast* cast) {
    if (collider->type == m3_cellCollider) {
        castAtCells(cast, collider->cells);
    } else if (collider->type == m3_meshCollider) {
        castAtMesh(cast, collider->mesh.mesh);
    } else {
        m3CastAtPart(cast, collider, M3_ZERO_VEC3);
    }
    return cast->hasHit;
}
