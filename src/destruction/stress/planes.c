// The stress on the planes between layers of cells.
//
// Every plane along every axis is checked, which is why a neck or the root of a beam is found
// wherever it lies in a brick. Where a section runs on into other bricks, the bonds between them
// can wrench one rigid node's share of it far harder than the whole is loaded, or spare it. Those
// forces cancel in the sum. So a narrow section, that of a beam or a column, is judged as a whole.
// A wide one, of a wall or a floor, does not stay plane: each node's share is judged by itself, and
// again with its neighbours if it stands out.
#include "destruction/stress/analysis.h"

#include "voxel/brush.h"

enum {
    NARROW_CELLS = 17, // across, at most
    MAX_SHARES = 9,    // which is as many bricks as that can take
    SHARE_COST = 170
};

// How far a plane may be past its node's faces without a second look.
#define STANDS_OUT 1.05

// One node's part of a section.
typedef struct Share {
    int32_t node;
    uint64_t sides[2], cells; // the layers before and after the plane, and what they have in common
    m3Cell corner;            // of its brick, from the first share's
    m3Section section;
} Share;

// The shares of one section, or the nearest of them.
typedef struct Cut {
    m3Analysis* analysis;
    const m3Structure* structure;
    int32_t axis, plane;
    Share shares[MAX_SHARES];
    int32_t count;
} Cut;

// Whether the cells on both sides of a plane reach a face together.
static bool crosses(const m3NodeFace* face, int32_t axis, int32_t plane) {
    if (face->axis == axis) {
        return false;
    }
    bool isAlongRows = axis == m3FirstAcross(face->axis);
    int32_t stride = isAlongRows ? 1 : 8;
    uint64_t before = face->cells >> stride * m3MaxInt(plane - 1, 0);
    uint64_t after = face->cells >> stride * m3MinInt(plane, 7);
    return (before & after & (isAlongRows ? M3_BRICK_COLUMN : M3_BRICK_ROW)) != 0;
}

static bool hasPlane(const Cut* cut, const uint16_t masks[3]) {
    return masks[cut->axis] >> cut->plane & 1;
}

// False if the node has a share and there is no room for it.
static bool addShare(Cut* cut, int32_t index) {
    for (int32_t i = 0; i < cut->count; ++i) {
        if (cut->shares[i].node == index) {
            return true;
        }
    }
    const m3Node* nodes = cut->structure->nodes;
    const uint64_t* beyond = cut->analysis->nodes[index].beyond[cut->axis];
    const m3Brick* cells = &nodes[index].cells;
    uint64_t before = cut->plane > 0 ? m3LayerOf(cells, cut->axis, cut->plane - 1) : beyond[0];
    uint64_t after = cut->plane < 8 ? m3LayerOf(cells, cut->axis, cut->plane) : beyond[1];
    if (!(before & after) || cut->count == MAX_SHARES) {
        return !(before & after);
    }
    Share* share = cut->shares + cut->count++;
    share->node = index;
    share->sides[0] = before;
    share->sides[1] = after;
    share->cells = before & after;
    share->corner = index == cut->shares->node
                        ? (m3Cell){0, 0, 0}
                        : m3BrickOrigin(m3SubCells(m3PlaceOfOrder(nodes[index].order),
                                                   m3PlaceOfOrder(nodes[cut->shares->node].order)));
    return true;
}

// Adds the shares that the first is linked to, and says whether that was all of them. With
// `onlyIfNarrow` it gives up at one that shows the section to be wide.
static bool gather(Cut* cut, bool onlyIfNarrow) {
    const m3Analysis* analysis = cut->analysis;
    for (int32_t i = 0; i < cut->count; ++i) {
        for (int32_t face = analysis->nodes[cut->shares[i].node].firstFace; face != M3_NONE;
             face = analysis->nextFaces[face]) {
            const m3Bond* bond = cut->structure->bonds + (face >> 1);
            const m3NodeFace* far = bond->faces + (~face & 1);
            if (!crosses(far, cut->axis, cut->plane) || !m3IsWithinVolume(cut->structure, bond)) {
                continue;
            }
            const m3NodeWork* work = analysis->nodes + far->node;
            bool isWide = hasPlane(cut, work->wide) || hasPlane(cut, work->spared);
            if ((onlyIfNarrow && isWide) || !addShare(cut, far->node)) {
                return false;
            }
        }
    }
    return true;
}

static bool isNarrow(const Cut* cut) {
    m3CellBox box = M3_EMPTY_CELL_BOX;
    for (const Share* share = cut->shares; share < cut->shares + cut->count; ++share) {
        m3Brick flat = {{share->cells}};
        m3CellBox own = m3Brick_Bounds(&flat);
        int32_t corner[3];
        m3CellToArray(share->corner, corner);
        m3Cell shift = {corner[m3FirstAcross(cut->axis)], corner[m3SecondAcross(cut->axis)], 0};
        box = m3CellBox_Join(
            box, (m3CellBox){m3AddCells(own.lower, shift), m3AddCells(own.upper, shift)});
    }
    return m3MaxInt(box.upper.x - box.lower.x, box.upper.y - box.lower.y) < NARROW_CELLS;
}

// Where two classes meet, the weaker counts.
static m3Section measure(const Cut* cut, const Share* share) {
    const m3Node* node = cut->structure->nodes + share->node;
    uint64_t strong = 0;
    if (!m3Brick_IsEmpty(&node->strong)) {
        strong = m3LayerOf(&node->strong, cut->axis, m3MaxInt(cut->plane - 1, 0)) &
                 m3LayerOf(&node->strong, cut->axis, m3MinInt(cut->plane, 7));
    }
    return m3MeasureSection(node, cut->axis, cut->plane, share->cells, strong);
}

typedef struct Strain {
    double peak;
    double pressure; // the part that is plain compression
} Strain;

// Takes all the shares as one section, and finds its peak within the first `searched` of them.
static Strain strainOf(Cut* cut, int32_t searched) {
    m3Section sum = {0};
    m3Spatial force = {0};
    for (Share* share = cut->shares; share < cut->shares + cut->count; ++share) {
        const m3Vec3* own = cut->analysis->nodes[share->node].planeForces[cut->axis][cut->plane];
        m3Double3 corner = m3PointOfCell(share->corner);
        m3AddSpatial(&force, m3ForceAt(corner, m3Widen(own[0]), m3Widen(own[1])));

        share->section = measure(cut, share);
        m3Double3 offset = m3SubD(m3AddD(corner, share->section.center), sum.center);
        double part = share->section.strength / (sum.strength + share->section.strength);
        sum.inertia = m3MulAddTensor(m3MulAddTensor(sum.inertia, 1.0, share->section.inertia),
                                     part * sum.strength, m3PolarTensor(offset));
        sum.center = m3MulAddD(sum.center, part, offset);
        sum.strength += share->section.strength;
    }
    m3Spatial field = m3StrainOf(&sum, force);
    Strain strain = {.pressure = m3AlongD(force.linear, cut->axis) / sum.strength};
    for (const Share* share = cut->shares; share < cut->shares + searched; ++share) {
        m3Spatial own = {m3MotionAt(field, m3PointOfCell(share->corner)), field.angular};
        strain.peak = m3MaxDouble(strain.peak, m3PeakStrain(&share->section, own));
    }
    return strain;
}

// Enters a strain for the first `count` shares. It shows on the side of the plane with fewer cells.
static void note(const Cut* cut, int32_t count, Strain strain) {
    int32_t surplus = 0;
    for (const Share* share = cut->shares; share < cut->shares + count; ++share) {
        surplus += m3CountBits(share->sides[1]) - m3CountBits(share->sides[0]);
    }
    for (const Share* share = cut->shares; share < cut->shares + count; ++share) {
        m3NodeWork* work = cut->analysis->nodes + share->node;
        work->judged[cut->axis] |= (uint16_t)(1 << cut->plane);
        for (int32_t side = cut->plane == 0; side <= (cut->plane < 8); ++side) {
            uint8_t layer = (uint8_t)(cut->plane - 1 + side);
            m3NodeFace face = {share->cells, share->node, (uint8_t)cut->axis, layer, !side, false};
            m3NoteStress(&work->verdict, cut->structure->nodes + share->node, face, strain.peak,
                         m3MinDouble(strain.pressure, strain.peak),
                         side ? surplus <= 0 : surplus >= 0);
        }
    }
}

static void judgeAsWide(Cut* cut) {
    for (const Share* share = cut->shares; share < cut->shares + cut->count; ++share) {
        cut->analysis->nodes[share->node].wide[cut->axis] |= (uint16_t)(1 << cut->plane);
    }
    cut->count = 1;
    Strain strain = strainOf(cut, 1);
    double facePeak = cut->analysis->nodes[cut->shares->node].facePeak;
    if (strain.peak > STANDS_OUT * facePeak) {
        gather(cut, false);
        Strain shared = strainOf(cut, 1);
        strain =
            (Strain){m3MinDouble(strain.peak, m3MaxDouble(shared.peak, facePeak)), shared.pressure};
    }
    note(cut, 1, strain);
}

int64_t m3JudgePlanes(m3Analysis* analysis, const m3Structure* structure, int32_t index) {
    const m3NodeWork* work = analysis->nodes + index;
    int64_t shares = 1;
    Cut cut; // too large to zero
    cut.analysis = analysis;
    cut.structure = structure;
    for (cut.axis = 0; cut.axis < 3 && m3IsJudged(analysis, structure, index); ++cut.axis) {
        for (cut.plane = 0; cut.plane <= 8; ++cut.plane) {
            cut.count = 0;
            if (!hasPlane(&cut, work->judged) && !hasPlane(&cut, work->spared)) {
                addShare(&cut, index);
            }
            if (cut.count == 0) {
                continue;
            }
            if (!hasPlane(&cut, work->wide) && gather(&cut, true) && isNarrow(&cut)) {
                note(&cut, cut.count, strainOf(&cut, cut.count));
            } else {
                judgeAsWide(&cut);
            }
            shares += cut.count;
        }
    }
    return SHARE_COST * shares;
}
