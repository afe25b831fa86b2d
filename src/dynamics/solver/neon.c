#include "dynamics/solver/solver.h"

#if defined(__aarch64__)
#define M3_LANE_COUNT 4
#include "dynamics/solver/kernels.h"

const m3Kernels m3_neonKernels = M3_KERNELS;
#endif
