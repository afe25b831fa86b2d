// The points at which two boxes meet, once the normal is known.
#include "collision/cells/box_pair.h"

static const int32_t nextAxis[4] = {1, 2, 0, 1};

// Lane i of each quad below is corner i of a rectangle, in order around it, or the edge from that
// corner to the next.
static m3Quad firstCoordinates(m3QuadBox box, int32_t axis) {
    return (m3Quad){box.lower[axis], box.upper[axis], box.upper[axis], box.lower[axis]};
}
static m3Quad secondCoordinates(m3QuadBox box, int32_t axis) {
    return (m3Quad){box.lower[axis], box.lower[axis], box.upper[axis], box.upper[axis]};
}
static m3Quad edgeVectors(m3Quad corners) {
    return (m3Quad){corners[1], corners[2], corners[3], corners[0]} - corners;
}

typedef uint32_t Keys __attribute__((vector_size(16)));

// The keys of the lattice planes that bound one face of a box.
typedef struct FaceKeys {
    uint32_t face;
    uint32_t lower[2], upper[2];
} FaceKeys;

static FaceKeys faceKeys(const m3LatticeBox* box, int32_t side, int32_t axis, bool isUpper) {
    int32_t u = nextAxis[axis], v = nextAxis[axis + 1];
    return (FaceKeys){m3PlaneKey(side, axis, isUpper ? box->upper[axis] : box->lower[axis]),
                      {m3PlaneKey(side, u, box->lower[u]), m3PlaneKey(side, v, box->lower[v])},
                      {m3PlaneKey(side, u, box->upper[u]), m3PlaneKey(side, v, box->upper[v])}};
}
static Keys cornerKeys(const FaceKeys* keys) {
    return keys->face + (Keys){keys->lower[0], keys->upper[0], keys->upper[0], keys->lower[0]} +
           (Keys){keys->lower[1], keys->lower[1], keys->upper[1], keys->upper[1]};
}
static Keys edgeKeys(const FaceKeys* keys) {
    return keys->face + (Keys){keys->lower[1], keys->upper[0], keys->upper[1], keys->lower[0]};
}
static Keys selectKeys(m3IntQuad mask, Keys a, Keys b) {
    return (Keys)m3SelectInts(mask, (m3IntQuad)a, (m3IntQuad)b);
}

// Four points, along the reference face (u, v) and above it.
typedef struct FacePoints {
    m3Quad u, v, height;
    Keys ids;
} FacePoints;

// The parts of four edges that are left, as fractions of each, and the ids of their ends.
typedef struct Stretches {
    m3Quad from, to;
    Keys fromIds, toIds;
} Stretches;

static inline void cutStretches(Stretches* stretches, m3Quad start, float lower, float upper,
                                Keys lowerIds, Keys upperIds) {
    const m3Quad tiny = m3QuadSplat(1e-20f);
    m3Quad along = edgeVectors(start);
    m3Quad inverse = 1.0f / m3QuadSelect(m3QuadAbs(along) > tiny, along, tiny);
    m3Quad atLower = (lower - start) * inverse, atUpper = (upper - start) * inverse;
    m3Quad enter = m3QuadMin(atLower, atUpper), leave = m3QuadMax(atLower, atUpper);
    m3IntQuad rises = inverse > 0.0f;
    stretches->fromIds = selectKeys(enter > stretches->from, selectKeys(rises, lowerIds, upperIds),
                                    stretches->fromIds);
    stretches->toIds = selectKeys(rises, upperIds, lowerIds);
    stretches->from = m3QuadMax(enter, stretches->from);
    stretches->to = m3QuadMin(leave, stretches->to);
}

static FacePoints alongEdges(const FacePoints* corners, m3Quad fractions, Keys ids) {
    return (FacePoints){corners->u + fractions * edgeVectors(corners->u),
                        corners->v + fractions * edgeVectors(corners->v),
                        corners->height + fractions * edgeVectors(corners->height), ids};
}

// Writes where each incident edge starts within the reference face, and where it leaves it.
// Returns a bit for each of those eight points that exists.
static uint32_t clipEdges(const FacePoints* incident, Keys incidentEdges, m3QuadBox face, int32_t u,
                          int32_t v, const FaceKeys* keys, FacePoints ends[2]) {
    Keys crossings = incidentEdges + keys->face;
    Stretches left = {m3QuadSplat(0.0f), m3QuadSplat(1.0f), incident->ids, incident->ids};
    cutStretches(&left, incident->u, face.lower[u], face.upper[u], crossings + keys->lower[0],
                 crossings + keys->upper[0]);
    Stretches afterU = left;
    cutStretches(&left, incident->v, face.lower[v], face.upper[v], crossings + keys->lower[1],
                 crossings + keys->upper[1]);
    ends[0] = alongEdges(incident, left.from, left.fromIds);
    ends[1] =
        alongEdges(incident, left.to, selectKeys(left.to < afterU.to, left.toIds, afterU.toIds));
    m3IntQuad exists = left.from <= left.to;
    return m3QuadBits(exists) | m3QuadBits(exists & (left.to < 1.0f)) << 4;
}

// Finds how high the incident face passes over each of `corners`. Returns a bit for each corner
// that it does pass over.
static uint32_t coverCorners(const FacePoints* incident, FacePoints* corners) {
    m3Quad du = incident->u - incident->u[0], dv = incident->v - incident->v[0];
    m3Quad rise = incident->height - incident->height[0];
    m3Quad u = corners->u - incident->u[0], v = corners->v - incident->v[0];
    float inverseArea = 1.0f / (du[1] * dv[3] - dv[1] * du[3]);
    m3Quad first = (u * dv[3] - v * du[3]) * inverseArea;
    m3Quad second = (v * du[1] - u * dv[1]) * inverseArea;
    corners->height = incident->height[0] + first * rise[1] + second * rise[3];
    return m3QuadBits((first > 0.0f) & (first < 1.0f) & (second > 0.0f) & (second < 1.0f));
}

static int32_t longestAxis(m3Quad spans) {
    int32_t axis = spans[1] > spans[0] ? 1 : 0;
    return spans[2] > spans[axis] ? 2 : axis;
}

bool m3BoxPair_TouchFace(const m3BoxPair* pair, const m3PlacedBox* const boxes[2], int32_t side,
                         int32_t axis, m3Touch* touch, m3Quad* witness) {
    int32_t other = 1 - side, u = nextAxis[axis], v = nextAxis[axis + 1];
    m3QuadBox face = boxes[side]->in[side], shadow = boxes[other]->in[side];
    if ((m3QuadBits(m3QuadBoxGaps(face, shadow) > -pair->skin) & 7 & ~(1u << axis)) != 0) {
        return false;
    }
    bool isUpper = (shadow.lower - face.upper)[axis] > (face.lower - shadow.upper)[axis];
    float sign = isUpper ? 1.0f : -1.0f;
    float level = isUpper ? face.upper[axis] : face.lower[axis];

    const m3QuadFrame* frame = &pair->frames[other];
    m3QuadBox box = boxes[other]->in[other];
    int32_t facing = longestAxis(pair->frames[side].spans[axis]);
    bool facesUp = sign * frame->axes[facing][axis] < 0.0f;
    m3Quad base = frame->origin + frame->axes[facing] * (facesUp ? box.upper : box.lower)[facing];
    m3Quad p = firstCoordinates(box, nextAxis[facing]);
    m3Quad q = secondCoordinates(box, nextAxis[facing + 1]);
    const m3Quad* alongP = &frame->axes[nextAxis[facing]];
    const m3Quad* alongQ = &frame->axes[nextAxis[facing + 1]];
    FaceKeys incidentKeys = faceKeys(&boxes[other]->cells, other, facing, facesUp);
    FacePoints incident = {base[u] + (*alongP)[u] * p + (*alongQ)[u] * q,
                           base[v] + (*alongP)[v] * p + (*alongQ)[v] * q,
                           sign * (base[axis] + (*alongP)[axis] * p + (*alongQ)[axis] * q - level),
                           cornerKeys(&incidentKeys)};

    // The face is widened, so that flush edges fall inside it whichever way they round.
    face = m3GrowQuadBox(face, pair->skin);
    FaceKeys keys = faceKeys(&boxes[side]->cells, side, axis, isUpper);
    FacePoints found[3];
    found[2].u = firstCoordinates(face, u);
    found[2].v = secondCoordinates(face, v);
    found[2].ids = cornerKeys(&keys);
    uint32_t exist = clipEdges(&incident, edgeKeys(&incidentKeys), face, u, v, &keys, found) |
                     coverCorners(&incident, &found[2]) << 8;
    exist &= m3QuadBits(found[0].height <= pair->margin) |
             m3QuadBits(found[1].height <= pair->margin) << 4 |
             m3QuadBits(found[2].height <= pair->margin) << 8;
    if (exist == 0) {
        return false;
    }

    static const m3QuadFrame identity = {.axes = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    const m3QuadFrame* out = side == 0 ? &identity : &pair->frames[1];
    m3Quad normal = sign * out->axes[axis], origin = out->origin + level * out->axes[axis];
    m3Quad sum = m3QuadSplat(0.0f);
    int32_t count = 0;
    float least = FLT_MAX;
    for (; exist != 0; exist &= exist - 1) {
        int32_t bit = __builtin_ctz(exist), lane = bit & 3;
        const FacePoints* points = &found[bit >> 2];
        float height = points->height[lane];
        m3Quad position = origin + out->axes[u] * points->u[lane] + out->axes[v] * points->v[lane] +
                          normal * (0.5f * height);
        touch->points[count++] = (m3PatchPoint){m3VecOf(position), height, points->ids[lane]};
        least = m3Min(least, height);
        sum += position;
    }
    touch->normal = m3VecOf(side == 0 ? normal : -normal);
    touch->separation = least;
    touch->pointCount = count;
    *witness = sum / (float)count;
    return true;
}

// The start of a box's edge along `axis`, on the sides that `isUpper` gives for the other two.
static m3Quad edgeStart(const m3PlacedBox* box, int32_t side, int32_t axis, m3IntQuad isUpper,
                        uint32_t* id) {
    isUpper &= (m3IntQuad){0, 1, 2, 3} != axis;
    m3IntQuad corner = m3SelectInts(isUpper, box->cells.upper, box->cells.lower);
    int32_t u = nextAxis[axis], v = nextAxis[axis + 1];
    *id += m3PlaneKey(side, u, corner[u]) + m3PlaneKey(side, v, corner[v]);
    return m3QuadSelect(isUpper, box->in[side].upper, box->in[side].lower);
}

bool m3BoxPair_TouchEdges(const m3BoxPair* pair, const m3PlacedBox* const boxes[2], int32_t axis0,
                          int32_t axis1, m3Quad normal, m3Touch* touch, m3Quad* witness) {
    m3Quad normalIn1 = m3QuadCombine(pair->frames[0].axes, normal);
    uint32_t id = 0;
    m3Quad start0 = edgeStart(boxes[0], 0, axis0, normal > 0.0f, &id);
    m3Quad start1 = edgeStart(boxes[1], 1, axis1, normalIn1 < 0.0f, &id);
    m3Quad between = m3PlacePoint(&pair->frames[1], start1) - start0;

    // How far along each edge the two lines come closest.
    m3Quad direction1 = pair->frames[1].axes[axis1];
    float cosine = direction1[axis0], scale = pair->edgeScales[axis0][axis1];
    float lead = m3Dot(m3VecOf(between), m3VecOf(direction1));
    float along0 = (between[axis0] - cosine * lead) * (scale * scale);
    float along1 = along0 * cosine - lead;
    float beyond0 = along0 - (boxes[0]->in[0].upper - boxes[0]->in[0].lower)[axis0];
    float beyond1 = along1 - (boxes[1]->in[1].upper - boxes[1]->in[1].lower)[axis1];
    if (!(m3Max(m3Max(-along0, beyond0), m3Max(-along1, beyond1)) <= pair->skin)) {
        return false;
    }

    float separation = m3Dot(m3VecOf(between), m3VecOf(normal));
    *witness = start0 + between + along1 * direction1 - (0.5f * separation) * normal;
    touch->normal = m3VecOf(normal);
    touch->separation = separation;
    touch->pointCount = 1;
    touch->points[0] = (m3PatchPoint){m3VecOf(*witness), separation, id};
    return true;
}
