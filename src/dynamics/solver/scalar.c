#define M3_LANE_COUNT 1
#include "dynamics/solver/kernels.h"

const m3Kernels m3_scalarKernels = M3_KERNELS;
