// The second half of Ulichney's void-and-cluster method: texels are ranked by filling, each time,
// the one that is farthest from those already filled.
#include "render/noise.h"

#include "render/targets.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    side = 64,
    area = side * side,
    reach = 7 // past which a texel crowds no other
};

static void rank(float* ranks, uint32_t seed) {
    float crowding[area];
    for (int32_t i = 0; i < area; ++i) {
        seed = seed * 1664525u + 1013904223u;
        crowding[i] = 1e-12f * (float)(seed >> 8); // breaks ties, which would make a lattice
    }
    float bell[reach + 1];
    for (int32_t i = 0; i <= reach; ++i) {
        bell[i] = expf((float)(-i * i) / (2.0f * 1.9f * 1.9f));
    }
    for (int32_t filled = 0; filled < area; ++filled) {
        int32_t loneliest = 0;
        float least = FLT_MAX;
        for (int32_t i = 0; i < area; ++i) {
            if (crowding[i] < least) {
                least = crowding[i];
                loneliest = i;
            }
        }
        ranks[2 * loneliest] = ((float)filled + 0.5f) / area;
        for (int32_t y = -reach; y <= reach; ++y) {
            for (int32_t x = -reach; x <= reach; ++x) {
                int32_t near =
                    ((loneliest + x) & (side - 1)) + side * ((loneliest / side + y) & (side - 1));
                crowding[near] += bell[abs(x)] * bell[abs(y)];
            }
        }
        crowding[loneliest] = INFINITY;
    }
}

GLuint m3MakeBlueNoise(void) {
    float texels[2 * area];
    rank(texels, 1);
    rank(texels + 1, 2);
    return m3MakeTexture(GL_RG32F, side, side, texels);
}
