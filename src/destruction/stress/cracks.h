// What an analysis leads to: events, and cracks through the overloaded sections.
#pragma once

#include "destruction/destruction.h"

// Reports the worst node of each member that is past `least`.
void m3ReportStress(m3Destruction* destruction, m3StressEventType type, float least);

// A structure that takes impact damage cracks under a passing load too, once it has come loose.
bool m3FeelsBlows(const m3Destruction* destruction);

// Empties the cells that give way, in one edit. Returns what that cost.
int64_t m3Crack(m3Destruction* destruction);

// A member's shape slot, or M3_NONE if that has been destroyed since the survey.
static inline int32_t m3ShapeOfMember(const m3Destruction* destruction, const m3Member* member) {
    return m3FindShape(destruction->dynamics, member->shape);
}

// The same, and M3_NONE too unless it had stress then and has it now.
static inline int32_t m3StressedShapeOf(const m3Destruction* destruction, const m3Member* member) {
    int32_t shape = m3ShapeOfMember(destruction, member);
    bool isStressed =
        shape != M3_NONE && member->hasStress && m3HasStress(&destruction->stress, shape);
    return isStressed ? shape : M3_NONE;
}
