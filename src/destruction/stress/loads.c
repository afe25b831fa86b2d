// What presses on a volume: the forces that its contacts and joints had at the end of the step.
//
// A manifold has four points at most, however large the faces that meet. Taken as they are, they
// would make a slab that lies flat seem to span between its corners. So a wide manifold is sampled
// for where the shapes really touch, and its force is shared among those places.
#include "destruction/stress/survey.h"

#include "dynamics/joints/measure.h"
#include "dynamics/manifold.h"

enum {
    SAMPLE_SPACING = 3, // in cells, at least
    SAMPLES_ACROSS = 20,
    MAX_PLACES = SAMPLES_ACROSS * SAMPLES_ACROSS + M3_PATCH_POINTS,
    SAMPLE_COST = 400
};

// In N or N m: it keeps a node's sums finite.
#define LOAD_LIMIT 1e25f

// In a summary, a force stands this many cells on along its line, so that turning it shows.
#define SUMMARY_LEVER 32.0

// The force of one manifold or joint on the volume. Points are from `anchor`, in the world's axes.
typedef struct Load {
    m3Pos3 anchor;
    m3Spatial force;
    m3Vec3 outwards; // the normal that leaves the volume
    m3Vec3 points[M3_PATCH_POINTS];
    int32_t pointCount;
    int32_t other; // the shape that presses, or M3_NONE for a joint
} Load;

typedef void LoadFn(const Load* load, void* context);

static Load loadOfManifold(const m3Dynamics* dynamics, int32_t edge, int32_t index) {
    const m3Forces* forces = m3ForcesOf(dynamics, edge >> 1, index);
    m3WorldManifold placed = m3PlaceManifold(dynamics, edge >> 1, index);
    m3Double3 normal = m3Widen(placed.normal), tangent = m3Widen(placed.tangent);
    const float* friction = forces->friction;
    m3Spatial onB = {m3MulAddD(m3ScaleD((double)friction[0], tangent), (double)friction[1],
                               m3CrossD(normal, tangent)),
                     m3ScaleD((double)friction[2], normal)};
    Load load = {.anchor = placed.anchor,
                 .outwards = edge & 1 ? m3Neg(placed.normal) : placed.normal,
                 .other = m3FarShape(dynamics->contacts, edge)};
    for (int32_t i = 0; i < placed.pointCount; ++i) {
        if (forces->normal[i] > 0.0f) {
            m3Vec3 point = load.points[load.pointCount++] =
                m3SubPos(placed.points[i], placed.anchor);
            m3Double3 push = m3ScaleD((double)forces->normal[i], normal);
            m3AddSpatial(&onB, m3ForceAt(m3Widen(point), push, (m3Double3){0}));
        }
    }
    load.force = m3ScaleSpatial(edge & 1 ? 1.0 : -1.0, onB);
    return load;
}

static void visitContacts(m3Destruction* destruction, int32_t shape, LoadFn* visit, void* context) {
    const m3Dynamics* dynamics = destruction->dynamics;
    m3Keyed* edges = dynamics->scratch.keyed;
    int32_t count = 0;
    for (int32_t edge = dynamics->shapes[shape].firstEdge; edge != M3_NONE;
         edge = m3NextEdge(dynamics->contacts, edge)) {
        if (dynamics->contacts[edge >> 1].manifoldCount > 0) {
            edges[count++] = (m3Keyed){(uint64_t)m3FarShape(dynamics->contacts, edge), edge};
        }
    }
    m3SortKeyed(edges, count);
    for (int32_t i = 0; i < count; ++i) {
        const m3Contact* contact = dynamics->contacts + (edges[i].value >> 1);
        for (int32_t index = 0; index < contact->manifoldCount && !contact->isVetoed; ++index) {
            Load load = loadOfManifold(dynamics, edges[i].value, index);
            if (load.pointCount > 0) {
                visit(&load, context);
            }
        }
    }
}

static void visitFootprints(const m3Stress* stress, int32_t shape, LoadFn* visit, void* context) {
    for (int32_t i = 0; i < stress->footprintCount; ++i) {
        const m3Footprint* footprint = stress->footprints + i;
        if (footprint->shape == shape) {
            visit(&(Load){.anchor = footprint->point,
                          .force.linear = m3Widen(footprint->force),
                          .outwards = footprint->normal,
                          .pointCount = 1,
                          .other = M3_NONE},
                  context);
        }
    }
}

static void visitLoads(m3Destruction* destruction, int32_t shape, LoadFn* visit, void* context) {
    const m3Dynamics* dynamics = destruction->dynamics;
    visitContacts(destruction, shape, visit, context);
    visitFootprints(&destruction->stress, shape, visit, context);
    for (int32_t end = dynamics->bodies[dynamics->shapes[shape].body].firstJointEnd; end != M3_NONE;
         end = m3NextEnd(&dynamics->joints, end)) {
        const m3Joint* joint = dynamics->joints.joints + (end >> 1);
        if (joint->colour != M3_NO_COLOUR && (joint->pinned >> (end & 1) & 1) &&
            destruction->pins.jointPins[end].shape == shape) {
            m3Spatial onB = {m3Widen(joint->force), m3Widen(joint->torque)};
            Load load = {.anchor = m3JointFrame(dynamics, joint, 1).position,
                         .force = m3ScaleSpatial(end & 1 ? 1.0 : -1.0, onB),
                         .outwards = m3Normalize(joint->force),
                         .pointCount = 1,
                         .other = M3_NONE};
            load.points[0] = m3SubPos(m3JointFrame(dynamics, joint, end & 1).position, load.anchor);
            visit(&load, context);
        }
    }
}

static m3Vec3 limited(m3Double3 v) {
    return m3HoldLength((const double[]){v.x, v.y, v.z}, LOAD_LIMIT);
}

typedef struct Summing {
    const m3Destruction* destruction;
    int32_t shape;
    double total;
    m3Double3 moment;
} Summing;

static void addToSum(const Load* load, void* context) {
    Summing* sum = context;
    double size = m3LengthD(load->force.linear);
    if (size > 0.0) {
        double lever = SUMMARY_LEVER * (double)sum->destruction->shapes[sum->shape].view.cellSize;
        m3Double3 along = m3ScaleD(1.0 / size, load->force.linear);
        m3Double3 across = m3ScaleD(1.0 / size, m3CrossD(along, load->force.angular));
        m3Pos3 point = m3Offset(load->anchor, limited(m3MulAddD(across, lever, along)));
        sum->total += size;
        sum->moment =
            m3MulAddD(sum->moment, size, m3PointInCells(sum->destruction, sum->shape, point));
    }
}

m3LoadSummary m3SummariseLoads(m3Destruction* destruction, int32_t shape) {
    Summing sum = {.destruction = destruction, .shape = shape};
    visitLoads(destruction, shape, addToSum, &sum);
    return (m3LoadSummary){(float)m3MinDouble(sum.total, (double)LOAD_LIMIT),
                           limited(m3ScaleD(sum.total > 0.0 ? 1.0 / sum.total : 0.0, sum.moment))};
}

// The cells that share one load.
typedef struct Gathering {
    m3Destruction* destruction;
    const m3Member* member;
    int32_t shape;
    int64_t cost;
    m3Cell cells[MAX_PLACES];
    int32_t count;
} Gathering;

static void addCellNear(Gathering* gathering, m3Pos3 point) {
    m3Pin pin;
    if (m3PinNear(gathering->destruction, gathering->shape, point, &pin)) {
        gathering->cells[gathering->count++] = m3CellFromArray(pin.cell);
    }
}

static bool isTouching(const m3Destruction* destruction, int32_t other, m3Pos3 point, float reach) {
    if (m3HasCells(destruction->dynamics->shapes + other)) {
        return m3CellSet_Has(&destruction->shapes[other].matter.cells, &destruction->pool,
                             m3FloorToCell(m3PointInCells(destruction, other, point)));
    }
    m3Vec3 offset;
    return m3OffsetToShape(destruction->dynamics, other, point, &offset) &&
           m3LengthSquared(offset) <= reach * reach;
}

// Looks half a cell to each side of the manifold's plane.
static void sample(Gathering* gathering, const Load* load, m3Vec3 point) {
    const m3Destruction* destruction = gathering->destruction;
    float depth = 0.5f * gathering->member->cellSize;
    m3Pos3 inside = m3Offset(load->anchor, m3MulAdd(point, -depth, load->outwards));
    m3Pos3 outside = m3Offset(load->anchor, m3MulAdd(point, depth, load->outwards));
    m3Cell cell = m3FloorToCell(m3PointInCells(destruction, gathering->shape, inside));
    if (m3CellSet_Has(&destruction->shapes[gathering->shape].matter.cells, &destruction->pool,
                      cell) &&
        isTouching(destruction, load->other, outside, 1.25f * depth)) {
        gathering->cells[gathering->count++] = cell;
    }
    gathering->cost += SAMPLE_COST;
}

// The grid covers the points, and runs along the volume's axes as far as the plane lets it.
static void sampleWidely(Gathering* gathering, const Load* load, m3Quat rotation) {
    m3Vec3 facing = m3AbsEach(m3InvRotate(rotation, load->outwards));
    int32_t flattest = facing.x <= m3Min(facing.y, facing.z) ? 0 : facing.y <= facing.z ? 1 : 2;
    m3Vec3 axes[2];
    axes[0] = m3Normalize(m3Cross(load->outwards, m3Rotate(rotation, m3AlongAxis(flattest, 1.0f))));
    axes[1] = m3Cross(load->outwards, axes[0]);
    float lows[2] = {FLT_MAX, FLT_MAX}, spans[2];
    int32_t counts[2];
    for (int32_t i = 0; i < 2; ++i) {
        float high = -FLT_MAX;
        for (int32_t point = 0; point < load->pointCount; ++point) {
            lows[i] = m3Min(lows[i], m3Dot(axes[i], load->points[point]));
            high = m3Max(high, m3Dot(axes[i], load->points[point]));
        }
        spans[i] = high - lows[i];
        float room = spans[i] / (SAMPLE_SPACING * gathering->member->cellSize);
        counts[i] = m3ClampInt(m3FloorToInt(room), 1, SAMPLES_ACROSS);
    }
    for (int32_t i = 0; counts[0] + counts[1] > 2 && i < counts[0] * counts[1]; ++i) {
        int32_t column = i % counts[0], row = i / counts[0];
        float first = lows[0] + spans[0] * ((float)column + 0.5f) / (float)counts[0];
        float second = lows[1] + spans[1] * ((float)row + 0.5f) / (float)counts[1];
        sample(gathering, load, m3MulAdd(m3Scale(first, axes[0]), second, axes[1]));
    }
}

// Adds a force, in the volume's axes and cells, to the node that has a cell.
static void press(const Gathering* gathering, m3Cell cell, m3Spatial force, m3Vec3 outwards) {
    m3Structure* structure = &gathering->destruction->stress.structure;
    m3Cell place = m3BrickOfCell(cell);
    int32_t index = M3_NONE;
    do {
        index = m3NextNodeAt(structure, gathering->member, place, index);
    } while (!m3Brick_Has(&structure->nodes[index].cells, cell));

    m3Node* node = structure->nodes + index;
    const int32_t within[3] = {cell.x & 7, cell.y & 7, cell.z & 7};
    if (!node->loaded.cells) {
        m3Vec3 facing = m3AbsEach(outwards);
        uint8_t axis = facing.y >= m3Max(facing.x, facing.z) ? 1 : facing.x >= facing.z ? 0 : 2;
        node->loaded = (m3NodeFace){.node = index,
                                    .axis = axis,
                                    .layer = (uint8_t)within[axis],
                                    .isUpper = m3Component(outwards, axis) > 0.0f};
    }
    int32_t axis = node->loaded.axis;
    node->loaded.cells |= UINT64_C(1)
                          << (within[m3FirstAcross(axis)] + 8 * within[m3SecondAcross(axis)]);
    m3Double3 moment = m3MomentAbout(force, m3PointOfCell(m3BrickOrigin(place)));
    node->loadForce = limited(m3AddD(m3Widen(node->loadForce), force.linear));
    node->loadMoment = limited(m3AddD(m3Widen(node->loadMoment), moment));
}

static m3Double3 centerOfCell(m3Cell cell) {
    return m3AddD(m3PointOfCell(cell), (m3Double3){0.5, 0.5, 0.5});
}

// Shares a force as a group of bolts would: evenly, plus a part that grows with the distance from
// their centre and makes up the moment.
static void share(const Gathering* gathering, m3Spatial force, m3Vec3 outwards) {
    const double own = 1.0 / 6.0; // a cube's inertia
    m3Section group = {.strength = gathering->count,
                       .inertia = m3UniformTensor(own * gathering->count)};
    for (int32_t i = 0; i < gathering->count; ++i) {
        group.center =
            m3MulAddD(group.center, 1.0 / gathering->count, centerOfCell(gathering->cells[i]));
    }
    for (int32_t i = 0; i < gathering->count; ++i) {
        m3Double3 arm = m3SubD(centerOfCell(gathering->cells[i]), group.center);
        group.inertia = m3MulAddTensor(group.inertia, 1.0, m3PolarTensor(arm));
    }
    m3Spatial field = m3StrainOf(&group, force);
    for (int32_t i = 0; i < gathering->count; ++i) {
        m3Double3 point = centerOfCell(gathering->cells[i]);
        press(gathering, gathering->cells[i],
              m3ForceAt(point, m3MotionAt(field, point), m3ScaleD(own, field.angular)), outwards);
    }
}

static void gather(const Load* load, void* context) {
    Gathering* gathering = context;
    const m3Dynamics* dynamics = gathering->destruction->dynamics;
    m3Quat rotation = m3ShapePose(dynamics, dynamics->shapes + gathering->shape).rotation;
    gathering->count = 0;
    for (int32_t i = 0; i < load->pointCount; ++i) {
        addCellNear(gathering, m3Offset(load->anchor, load->points[i]));
        gathering->cost += 2 * (int64_t)SAMPLE_COST;
    }
    if (gathering->count == 0) {
        return; // the cells that it pressed on have gone
    }
    if (load->pointCount > 1) {
        sampleWidely(gathering, load, rotation);
    }
    m3Double3 force = m3Widen(m3InvRotate(rotation, limited(load->force.linear)));
    m3Double3 moment = m3Widen(m3InvRotate(rotation, limited(load->force.angular)));
    m3Double3 anchor = m3PointInCells(gathering->destruction, gathering->shape, load->anchor);
    share(gathering,
          m3ForceAt(anchor, force, m3ScaleD(1.0 / (double)gathering->member->cellSize, moment)),
          m3InvRotate(rotation, load->outwards));
}

int64_t m3GatherLoads(m3Destruction* destruction, int32_t member) {
    Gathering gathering; // too large to zero
    gathering.destruction = destruction;
    gathering.member = destruction->stress.structure.members + member;
    gathering.shape = gathering.member->shape.index1 - 1;
    gathering.cost = 0;
    visitLoads(destruction, gathering.shape, gather, &gathering);
    return gathering.cost;
}
