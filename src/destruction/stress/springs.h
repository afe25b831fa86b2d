// Rigid knots joined by springs, and the motions at which they balance their loads.
//
// The solver is conjugate gradients, preconditioned by multigrid: each coarser level joins about
// four knots into one. Springs between two such groups add up to one spring of the same form, so
// every level is the same kind of problem, and a long beam bends as a whole on the coarse ones.
#pragma once

#include "core/memory.h"
#include "core/slots.h"
#include "destruction/stress/tensor.h"

enum {
    M3_MAX_SPRING_LEVELS = 16
};

// It resists the motion of one knot against another at a point, alike in all directions.
typedef struct m3Spring {
    int32_t a, b; // an anchor has M3_NONE for b
    m3Double3 point;
    double stiffness;
    m3Tensor turning;
} m3Spring;

typedef struct m3Knot {
    m3Spatial guess, image; // what the preconditioner makes of the residual, and the force of that
    m3Spatial residual;     // at first, the load
    m3Spatial direction, directionImage;
    m3Spatial motion;
    m3Double3 center;        // any point near it
    double compliance[6][6]; // about that point, with all its neighbours held
} m3Knot;

// Its springs have a < b, are sorted by a, and join no two knots twice. Anchors are not among them.
typedef struct m3SpringLevel {
    m3Knot* knots;
    m3Spring* springs;
    int32_t* ends;    // by knot: past its last spring
    int32_t* parents; // by knot: in the next level, or M3_NONE
    int32_t count, springCount;
    int32_t room, springRoom;
    double curvature; // of the last direction; zero before the first
} m3SpringLevel;

typedef struct m3Springs {
    // The caller fills these in, and the first level's count, centres and residuals.
    m3Spring* given;
    m3Vec3* normals; // of each anchor that slides easily across one, else zero
    int32_t givenCount;

    m3SpringLevel levels[M3_MAX_SPRING_LEVELS];
    int32_t levelCount;
    m3SpringLevel pairs; // halfway between two levels
    int32_t *sorted, *marks;

    double energy;
    int32_t iterationCount, calmCount;
    int64_t visits; // to knots and springs, since the caller zeroed it
} m3Springs;

void m3Springs_Reserve(m3Springs* springs, m3Memory* memory, int32_t knots, int32_t given);

// The two halves of setting up, in order.
void m3Springs_Coarsen(m3Springs* springs);
void m3Springs_Prepare(m3Springs* springs);

// Improves the motions. They have converged once two iterations in a row have each added less than
// `tolerance` of the energy.
bool m3Springs_Iterate(m3Springs* springs, double tolerance);

// The force of a given spring on its first knot.
m3Spatial m3Springs_Force(const m3Springs* springs, int32_t given);
