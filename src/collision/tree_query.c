// Searches of a bounding volume tree, testing the four children of a node together.
#include "collision/tree_node.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Hits are measured in floats in a shape's own frame, so one may come a little before its bounds.
#define FRACTION_SLACK (1.0 + 1e-6)

// Bit i is set if lane i overlaps the box.
static inline uint32_t overlappingLanes(const m3TreeNode* node, const double lower[3],
                                        const double upper[3]) {
    uint32_t lanes = 0;
#ifdef __SSE2__
    for (int32_t lane = 0; lane < M3_TREE_LANES; lane += 2) {
        __m128d overlaps = _mm_castsi128_pd(_mm_set1_epi32(-1));
        for (int32_t axis = 0; axis < 3; axis++) {
            __m128d below =
                _mm_cmple_pd(_mm_load_pd(&node->lower[axis][lane]), _mm_set1_pd(upper[axis]));
            __m128d above =
                _mm_cmpge_pd(_mm_load_pd(&node->upper[axis][lane]), _mm_set1_pd(lower[axis]));
            overlaps = _mm_and_pd(overlaps, _mm_and_pd(below, above));
        }
        lanes |= (uint32_t)_mm_movemask_pd(overlaps) << lane;
    }
#else
    for (int32_t lane = 0; lane < M3_TREE_LANES; lane++) {
        uint32_t overlaps = 1;
        for (int32_t axis = 0; axis < 3; axis++) {
            overlaps &= (uint32_t)(node->lower[axis][lane] <= upper[axis]) &
                        (uint32_t)(node->upper[axis][lane] >= lower[axis]);
        }
        lanes |= overlaps << lane;
    }
#endif
    return lanes & ((1u << node->count) - 1u);
}

void m3Tree_Query(const m3Tree* tree, const m3Bounds* bounds, m3VisitFn* visit, void* context) {
    const double lower[3] = {bounds->lower.x, bounds->lower.y, bounds->lower.z};
    const double upper[3] = {bounds->upper.x, bounds->upper.y, bounds->upper.z};
    int32_t stack[M3_TREE_STACK];
    int32_t count = tree->nodeCount > 0;
    stack[0] = 0;
    while (count > 0) {
        const m3TreeNode* node = &tree->nodes[stack[--count]];
        for (uint32_t lanes = overlappingLanes(node, lower, upper); lanes; lanes &= lanes - 1) {
            int32_t child = node->children[__builtin_ctz(lanes)];
            if (child >= 0) {
                m3Prefetch(&tree->nodes[child], sizeof(m3TreeNode));
                stack[count++] = child;
            } else if (!visit(~child, context)) {
                return;
            }
        }
    }
}

typedef struct Ray {
    double origin[3], extent[3];
    double inverse[3]; // of the translation, or 0 along an axis that it does not move on
} Ray;

typedef struct Waiting {
    double enter;
    int32_t child;
} Waiting;

// The fraction at which the ray enters each lane's bounds, or infinity.
static void enterLanes(const m3TreeNode* node, const Ray* ray, double enter[M3_TREE_LANES]) {
    double exit[M3_TREE_LANES];
    for (int32_t lane = 0; lane < M3_TREE_LANES; lane++) {
        enter[lane] = 0.0;
        exit[lane] = 1.0;
    }
    for (int32_t axis = 0; axis < 3; axis++) {
        double inverse = ray->inverse[axis];
        double ahead = inverse < 0.0 ? -ray->extent[axis] : ray->extent[axis];
        double front = ray->origin[axis] + ahead, back = ray->origin[axis] - ahead;
        const double* nearSide = inverse < 0.0 ? node->upper[axis] : node->lower[axis];
        const double* farSide = inverse < 0.0 ? node->lower[axis] : node->upper[axis];
        for (int32_t lane = 0; lane < M3_TREE_LANES; lane++) {
            if (inverse != 0.0) {
                enter[lane] = m3MaxDouble(enter[lane], (nearSide[lane] - front) * inverse);
                exit[lane] = m3MinDouble(exit[lane], (farSide[lane] - back) * inverse);
            } else if (front < nearSide[lane] || farSide[lane] < back) {
                exit[lane] = -1.0;
            }
        }
    }
    for (int32_t lane = 0; lane < M3_TREE_LANES; lane++) {
        // The slack of a few roundings keeps a ray through a box's very edge.
        enter[lane] =
            enter[lane] <= exit[lane] * (1.0 + 4.0 * DBL_EPSILON) ? enter[lane] : HUGE_VAL;
    }
}

void m3Tree_CastBox(const m3Tree* tree, m3Pos3 origin, m3Vec3 extent, m3Vec3 translation,
                    m3RayVisitFn* visit, void* context) {
    Ray ray = {.origin = {origin.x, origin.y, origin.z}, .extent = {extent.x, extent.y, extent.z}};
    for (int32_t axis = 0; axis < 3; axis++) {
        double along = (double)m3Component(translation, axis);
        ray.inverse[axis] = along == 0.0 ? 0.0 : 1.0 / along;
    }
    double limit = FRACTION_SLACK;
    Waiting stack[M3_TREE_STACK];
    int32_t count = tree->nodeCount > 0;
    stack[0] = (Waiting){0.0, 0};
    while (count > 0) {
        Waiting next = stack[--count];
        if (next.enter > limit) {
            continue;
        }
        if (next.child < 0) {
            limit = m3MinDouble(limit, FRACTION_SLACK * (double)visit(~next.child, context));
            continue;
        }
        const m3TreeNode* node = &tree->nodes[next.child];
        double enter[M3_TREE_LANES];
        enterLanes(node, &ray, enter);

        // The nearest goes on top, since a hit there may spare the others.
        int32_t first = count;
        for (int32_t lane = 0; lane < node->count; lane++) {
            if (enter[lane] <= limit) {
                int32_t i = count++;
                for (; i > first && stack[i - 1].enter < enter[lane]; i--) {
                    stack[i] = stack[i - 1];
                }
                stack[i] = (Waiting){enter[lane], node->children[lane]};
            }
        }
    }
}
