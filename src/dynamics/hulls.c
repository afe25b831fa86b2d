#include "dynamics/hulls.h"

#include "geometry/hull.h"

static void holdHull(const void* shared, int32_t change, const m3Allocator* allocator) {
    m3Hull* hull = ((const m3SharedHull*)shared)->hull;
    if (hull && (hull->holders += change) == 0) {
        m3FreeHull(allocator, hull);
    }
}

void m3Hulls_Reserve(m3Hulls* hulls, m3Memory* memory, int32_t capacity) {
    hulls->allocator = memory->allocator;
    hulls->bytes = 0;
    m3Slots_Reserve(&hulls->slots, memory, capacity);
    M3_RESERVE_STATE(memory, hulls->shared, capacity, &hulls->slots.end,
                     .marks = hulls->slots.marks, .hold = holdHull);
    for (int32_t i = 0; i < M3_HULL_BUCKETS; ++i) {
        hulls->buckets[i] = M3_NONE;
    }
}

void m3Hulls_FreeAll(m3Hulls* hulls) {
    for (int32_t slot = 0; slot < hulls->slots.end; ++slot) {
        holdHull(&hulls->shared[slot], -1, &hulls->allocator);
    }
}

m3Result m3Hulls_Acquire(m3Hulls* hulls, const m3Vec3* points, int32_t count, int32_t* slot,
                         const char** reason) {
    int32_t* bucket = &hulls->buckets[m3HashHullPoints(points, count) % M3_HULL_BUCKETS];
    for (int32_t i = *bucket; i != M3_NONE; i = hulls->shared[i].nextInBucket) {
        if (m3Hull_HasPoints(hulls->shared[i].hull, points, count)) {
            m3Slots_Touch(&hulls->slots, i);
            hulls->shared[i].users += 1;
            *slot = i;
            return m3_success;
        }
    }
    if (m3Slots_Room(&hulls->slots) == 0) {
        *reason = "the world has no room for another hull";
        return m3_errorCapacity;
    }
    m3Hull* hull = NULL;
    m3Result result = m3BuildHull(&hulls->allocator, points, count, &hull, reason);
    if (result == m3_success) {
        *slot = m3Slots_Take(&hulls->slots);
        hulls->shared[*slot] = (m3SharedHull){hull, 1, *bucket};
        hull->holders = 1;
        hulls->bytes += hull->size;
        *bucket = *slot;
    }
    return result;
}

void m3Hulls_Release(m3Hulls* hulls, int32_t slot) {
    m3SharedHull* shared = &hulls->shared[slot];
    m3Slots_Touch(&hulls->slots, slot);
    if (--shared->users > 0) {
        return;
    }
    int32_t* link = &hulls->buckets[shared->hull->hash % M3_HULL_BUCKETS];
    while (*link != slot) {
        m3Slots_Touch(&hulls->slots, *link);
        link = &hulls->shared[*link].nextInBucket;
    }
    *link = shared->nextInBucket;
    hulls->bytes -= shared->hull->size;
    holdHull(shared, -1, &hulls->allocator);
    shared->hull = NULL;
    m3Slots_Give(&hulls->slots, slot);
}
