#include "dynamics/solver/solver.h"

#if defined(__x86_64__)
#include <immintrin.h>

// Only what follows may use AVX2, and it runs only where the processor has it.
#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif

#define M3_LANE_COUNT 8
#include "dynamics/solver/kernels.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif

const m3Kernels m3_avx2Kernels = M3_KERNELS;
#endif
