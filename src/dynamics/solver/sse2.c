#include "dynamics/solver/solver.h"

#if defined(__x86_64__)
#define M3_LANE_COUNT 4
#include "dynamics/solver/kernels.h"

const m3Kernels m3_sse2Kernels = M3_KERNELS;
#endif
