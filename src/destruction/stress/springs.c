// The stiffness matrix is A = D - L - U: D holds each knot with its neighbours fixed, and L and U
// are the pulls of the knots before and after it.
#include "destruction/stress/springs.h"

#include <string.h>

// How stiffly an anchor with a normal resists sliding, against pressing. Without this give, a beam
// on two piers would brace between them as an arch does.
#define SLIDING_SHARE (1.0 / 16.0)

static m3Tensor stiffnessOfGiven(const m3Springs* springs, int32_t given) {
    double stiffness = springs->given[given].stiffness;
    return m3MulAddTensor(m3UniformTensor(stiffness), (SLIDING_SHARE - 1.0) * stiffness,
                          m3PolarTensor(m3Widen(springs->normals[given])));
}

static void addToRow(double row[6], m3Spatial force) {
    row[0] += force.linear.x;
    row[1] += force.linear.y;
    row[2] += force.linear.z;
    row[3] += force.angular.x;
    row[4] += force.angular.y;
    row[5] += force.angular.z;
}

// Each row of D is the force that one unit motion meets.
static void hold(m3Knot* knot, const m3Spring* spring, m3Tensor stiffness) {
    m3Double3 arm = m3SubD(spring->point, knot->center);
    for (int32_t axis = 0; axis < 3; ++axis) {
        m3Double3 unit = {axis == 0, axis == 1, axis == 2};
        addToRow(knot->compliance[axis],
                 m3ForceAt(arm, m3ApplyTensor(&stiffness, unit), (m3Double3){0}));
        addToRow(knot->compliance[3 + axis],
                 m3ForceAt(arm, m3ApplyTensor(&stiffness, m3CrossD(unit, arm)),
                           m3ApplyTensor(&spring->turning, unit)));
    }
}

// Gauss-Jordan, which needs no pivoting here. A knot that nothing holds gets zeros, and stays put.
static void invert(double matrix[6][6]) {
    for (int32_t pivot = 0; pivot < 6; ++pivot) {
        if (!(matrix[pivot][pivot] > 0.0)) {
            memset(matrix, 0, 6 * sizeof *matrix);
            return;
        }
        double scale = 1.0 / matrix[pivot][pivot];
        matrix[pivot][pivot] = 1.0;
        for (int32_t column = 0; column < 6; ++column) {
            matrix[pivot][column] *= scale;
        }
        for (int32_t row = 0; row < 6; ++row) {
            if (row != pivot) {
                double factor = matrix[row][pivot];
                matrix[row][pivot] = 0.0;
                for (int32_t column = 0; column < 6; ++column) {
                    matrix[row][column] -= factor * matrix[pivot][column];
                }
            }
        }
    }
}

static void holdByAnchor(m3Springs* springs, int32_t given) {
    int32_t knot = springs->given[given].a;
    for (int32_t depth = 0; knot != M3_NONE; ++depth) {
        const m3SpringLevel* level = springs->levels + depth;
        hold(level->knots + knot, springs->given + given, stiffnessOfGiven(springs, given));
        knot = depth + 1 < springs->levelCount ? level->parents[knot] : M3_NONE;
    }
    springs->visits += springs->levelCount / 2;
}

void m3Springs_Prepare(m3Springs* springs) {
    const m3SpringLevel* last = springs->levels + springs->levelCount - 1;
    m3Knot *knots = springs->levels->knots, *end = last->knots + last->count;
    for (m3Knot* knot = knots; knot < end; ++knot) {
        memset(knot->compliance, 0, sizeof knot->compliance);
    }
    for (const m3SpringLevel* level = springs->levels; level <= last; ++level) {
        for (int32_t i = 0; i < level->springCount; ++i) {
            const m3Spring* spring = level->springs + i;
            hold(level->knots + spring->a, spring, m3UniformTensor(spring->stiffness));
            hold(level->knots + spring->b, spring, m3UniformTensor(spring->stiffness));
        }
        springs->visits += 2 * level->count + level->springCount;
    }
    for (int32_t given = 0; given < springs->givenCount; ++given) {
        if (springs->given[given].b == M3_NONE) {
            holdByAnchor(springs, given);
        }
    }
    for (m3Knot* knot = knots; knot < end; ++knot) {
        invert(knot->compliance);
    }
    springs->levels->curvature = springs->energy = 0.0;
    springs->iterationCount = springs->calmCount = 0;
}

// D^-1 force
static inline m3Spatial yield(const m3Knot* knot, m3Spatial force) {
    m3Double3 moment = m3MomentAbout(force, knot->center);
    const double(*c)[6] = knot->compliance;
    double out[6];
    for (int32_t i = 0; i < 6; ++i) {
        out[i] = (c[0][i] * force.linear.x + c[1][i] * force.linear.y + c[2][i] * force.linear.z) +
                 (c[3][i] * moment.x + c[4][i] * moment.y + c[5][i] * moment.z);
    }
    m3Double3 turn = {out[3], out[4], out[5]};
    return (m3Spatial){m3AddD((m3Double3){out[0], out[1], out[2]}, m3CrossD(knot->center, turn)),
                       turn};
}

// The force on one end of a spring when the other moves.
static inline m3Spatial pull(const m3Spring* spring, m3Spatial motion) {
    return m3ForceAt(spring->point, m3ScaleD(spring->stiffness, m3MotionAt(motion, spring->point)),
                     m3ApplyTensor(&spring->turning, motion.angular));
}

static inline void pullLater(const m3SpringLevel* level, int32_t knot, m3Spatial motion) {
    for (int32_t i = knot ? level->ends[knot - 1] : 0; i < level->ends[knot]; ++i) {
        m3AddSpatial(&level->knots[level->springs[i].b].image, pull(level->springs + i, motion));
    }
}

static inline m3Spatial addPullOfLater(const m3SpringLevel* level, int32_t knot, m3Spatial force) {
    for (int32_t i = knot ? level->ends[knot - 1] : 0; i < level->ends[knot]; ++i) {
        m3AddSpatial(&force, pull(level->springs + i, level->knots[level->springs[i].b].guess));
    }
    return force;
}

static double descend(m3Springs* springs, int32_t depth);

// Solves the next level for what a forward sweep left over, which is U guess. Two descents there
// make up for the stiffness that rigid groups add (Notay's K-cycle), where they are cheap enough.
static void correct(m3Springs* springs, int32_t depth) {
    m3SpringLevel *level = springs->levels + depth, *coarse = level + 1;
    for (int32_t knot = 0; knot < coarse->count; ++knot) {
        coarse->knots[knot].residual = (m3Spatial){0};
    }
    for (int32_t knot = 0; knot < level->count; ++knot) {
        level->knots[knot].image = level->knots[knot].residual;
        if (level->parents[knot] != M3_NONE) {
            m3Spatial* sum = &coarse->knots[level->parents[knot]].residual;
            *sum = addPullOfLater(level, knot, *sum);
        }
    }
    coarse->curvature = 0.0;
    descend(springs, depth + 1);
    if (coarse->springCount > 0 && 3 * coarse->count <= level->count) {
        descend(springs, depth + 1);
    }
    for (int32_t knot = 0; knot < level->count; ++knot) {
        if (level->parents[knot] != M3_NONE) {
            m3AddSpatial(&level->knots[knot].guess, coarse->knots[level->parents[knot]].motion);
            pullLater(level, knot, level->knots[knot].guess);
        }
    }
}

// Gauss-Seidel forwards, the coarse levels, and Gauss-Seidel backwards. Until then `image` holds
// residual + L guess; the last sweep makes that equal (D - U) guess, so taking L guess off it again
// gives A guess with no product of its own.
static void precondition(m3Springs* springs, int32_t depth) {
    const m3SpringLevel* level = springs->levels + depth;
    m3Knot* knots = level->knots;
    for (int32_t knot = 0; knot < level->count; ++knot) {
        knots[knot].image = knots[knot].residual;
    }
    for (int32_t knot = 0; knot < level->count; ++knot) {
        knots[knot].guess = yield(knots + knot, knots[knot].image);
        pullLater(level, knot, knots[knot].guess);
    }
    if (depth + 1 < springs->levelCount) {
        correct(springs, depth);
    }
    for (int32_t knot = level->count - 1; knot >= 0; --knot) {
        knots[knot].guess = yield(knots + knot, addPullOfLater(level, knot, knots[knot].image));
        pullLater(level, knot, m3ScaleSpatial(-1.0, knots[knot].guess));
    }
    springs->visits += level->count + level->springCount;
}

// One step of flexible conjugate gradients. Returns the energy that it gained.
static double descend(m3Springs* springs, int32_t depth) {
    m3SpringLevel* level = springs->levels + depth;
    m3Knot *knots = level->knots, *end = knots + level->count;
    bool isFirst = level->curvature == 0.0;
    precondition(springs, depth);

    double overlap = 0.0, slope = 0.0, curvature = 0.0;
    for (m3Knot* knot = knots; knot < end; ++knot) {
        if (isFirst) {
            knot->motion = knot->direction = knot->directionImage = (m3Spatial){0};
        }
        overlap += m3DotSpatial(knot->guess, knot->directionImage);
    }
    double kept = isFirst ? 0.0 : -overlap / level->curvature;
    for (m3Knot* knot = knots; knot < end; ++knot) {
        knot->direction = m3MulAddSpatial(knot->guess, kept, knot->direction);
        knot->directionImage = m3MulAddSpatial(knot->image, kept, knot->directionImage);
        slope += m3DotSpatial(knot->direction, knot->residual);
        curvature += m3DotSpatial(knot->direction, knot->directionImage);
    }
    if (!(curvature > 0.0)) {
        return 0.0; // nothing is left but rounding
    }
    double length = slope / curvature;
    for (m3Knot* knot = knots; knot < end; ++knot) {
        knot->motion = m3MulAddSpatial(knot->motion, length, knot->direction);
        knot->residual = m3MulAddSpatial(knot->residual, -length, knot->directionImage);
    }
    level->curvature = curvature;
    return length * slope;
}

bool m3Springs_Iterate(m3Springs* springs, double tolerance) {
    double gain = descend(springs, 0);
    springs->energy += gain;
    springs->iterationCount += 1;
    springs->calmCount = gain <= tolerance * springs->energy ? springs->calmCount + 1 : 0;
    return springs->calmCount >= 2;
}

m3Spatial m3Springs_Force(const m3Springs* springs, int32_t given) {
    const m3Spring* spring = springs->given + given;
    const m3Knot* knots = springs->levels->knots;
    m3Spatial other = spring->b == M3_NONE ? (m3Spatial){0} : knots[spring->b].motion;
    m3Spatial motion = m3MulAddSpatial(other, -1.0, knots[spring->a].motion);
    m3Tensor stiffness = stiffnessOfGiven(springs, given);
    return m3ForceAt(spring->point, m3ApplyTensor(&stiffness, m3MotionAt(motion, spring->point)),
                     m3ApplyTensor(&spring->turning, motion.angular));
}
