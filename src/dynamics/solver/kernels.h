// The solver's kernels, written once over core/lanes.h. Each back end is a source file that defines
// M3_LANE_COUNT, includes this, and exports M3_KERNELS.
#pragma once

#include "dynamics/solver/body_kernel.h"
#include "dynamics/solver/contact_kernel.h"
#include "dynamics/solver/joint_kernel.h"
#include "dynamics/solver/prepare_kernel.h"

#define M3_KERNELS                                                                                 \
    {                                                                                              \
        M3_LANE_COUNT, accelerate, advance, prepare, push, relax, bounce, save, prepareJoints,     \
            pushJoints, relaxJoints, idleJoints                                                    \
    }
