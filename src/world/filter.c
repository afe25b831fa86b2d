#include "world/filter.h"

static bool listsBody(const m3BodyId* ids, int32_t count, int32_t body) {
    while (count > 0 && ids[count - 1].index1 != body + 1) {
        --count;
    }
    return count > 0;
}

static bool listsShape(const m3ShapeId* ids, int32_t count, int32_t shape) {
    while (count > 0 && ids[count - 1].index1 != shape + 1) {
        --count;
    }
    return count > 0;
}

// A filter with every bit set is open, even to a shape that has none.
static bool admitsBits(uint64_t filter, uint64_t shape) {
    return filter == UINT64_MAX || (filter & shape);
}

bool m3FilterAdmits(const m3Dynamics* dynamics, const m3QueryFilter* filter, int32_t shape) {
    const m3Shape* record = dynamics->shapes + shape;
    if (!admitsBits(filter->maskBits, record->categoryBits) ||
        !admitsBits(filter->categoryBits, record->maskBits) ||
        listsBody(filter->ignoreBodies, filter->ignoreBodyCount, record->body) ||
        listsShape(filter->ignoreShapes, filter->ignoreShapeCount, shape)) {
        return false;
    }
    return !filter->hasOnly || listsBody(filter->onlyBodies, filter->onlyBodyCount, record->body) ||
           listsShape(filter->onlyShapes, filter->onlyShapeCount, shape);
}
