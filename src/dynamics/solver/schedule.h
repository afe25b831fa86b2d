// Dealing the active manifolds into lanes.
//
// Each bucket gets whole rows; its last manifold is repeated to fill the last one, which is
// harmless because twins read the same values and write the same results.
//
// A slab under debris has more manifolds than there are colours. Those left over form the shared
// colour, in which each works on its own copy of the body, with an equal share of its mass. The
// copies are averaged after every pass, which gives the body the sum of their impulses (mass
// splitting: Tonge, Benevolenski and Voroshilov, 2012). So no manifold is ever solved serially.
#pragma once

#include "dynamics/solver/solver.h"

// The least arena for this many lanes, of which some are in the shared colour, as some joints are.
size_t m3FoldedBytes(size_t lanes, size_t sharedLanes, size_t sharedJoints);

// The bodies must have their records, and the joints must have been dealt.
void m3Schedule(m3Dynamics* dynamics, m3Crew* crew, int32_t laneCount);

// Averages the copies of a range of hubs. The context is the solver.
void m3MergeCopies(int32_t begin, int32_t end, void* context);
