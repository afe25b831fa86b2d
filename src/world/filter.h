// Which shapes a query, a carve or a blast sees.
#pragma once

#include "dynamics/dynamics.h"

// The filter's ids have been checked.
bool m3FilterAdmits(const m3Dynamics* dynamics, const m3QueryFilter* filter, int32_t shape);

typedef struct m3Filtering {
    const m3Dynamics* dynamics;
    const m3QueryFilter* filter;
} m3Filtering;

// The same as an m3VisitFn, with an m3Filtering for its context.
static inline bool m3Filtering_Admits(int32_t shape, void* context) {
    const m3Filtering* filtering = context;
    return m3FilterAdmits(filtering->dynamics, filtering->filter, shape);
}
