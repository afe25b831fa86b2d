// Which shapes a query, a carve or a blast sees.
#pragma once

#include "dynamics/dynamics.h"

// The filter's ids have been checked.
bool m3FilterAdmits(const m3Dynamics* dynamics, const m3QueryFilter* filter, int32_t shape);
