// The survey: it copies a structure out of the world, a node at a time, starting from one volume.
//
// Each call returns what it cost, in the units of the analysis.
#pragma once

#include "destruction/search.h"

// Whether a volume is part of the structures that it touches. Any other shape is an anchor to them.
bool m3JoinsStructures(const m3Destruction* destruction, int32_t shape);

int64_t m3BeginSurvey(m3Destruction* destruction, int32_t shape);
int64_t m3ContinueSurvey(m3Destruction* destruction);

static inline bool m3IsSurveyed(const m3Structure* structure) {
    return structure->bondedCount == structure->nodeCount || structure->isTooLarge;
}

// Adds a volume's nodes and loads, and unmarks it. Without room, it marks the structure too large.
int64_t m3Enrol(m3Destruction* destruction, int32_t shape);

// Bonds a node to the nodes after it, and to its anchors.
int64_t m3BondNode(m3Destruction* destruction, int32_t index);

// The contacts and joints that press on a volume. The first puts them on the member's nodes.
int64_t m3GatherLoads(m3Destruction* destruction, int32_t member);
m3LoadSummary m3SummariseLoads(m3Destruction* destruction, int32_t shape);

// From a point to the nearest point of a shape, which is zero inside it. False if it is empty.
bool m3OffsetToShape(const m3Dynamics* dynamics, int32_t shape, m3Pos3 point, m3Vec3* offset);
