// The hulls of a world. Shapes made from the same points share one.
#pragma once

#include "collision/collider.h"
#include "core/slots.h"

typedef struct m3SharedHull {
    m3Hull* hull; // null in a free slot
    int32_t users;
    int32_t nextInBucket;
} m3SharedHull;

enum {
    M3_HULL_BUCKETS = 1024
};

typedef struct m3Hulls {
    m3Allocator allocator;
    m3Slots slots;
    m3SharedHull* shared;
    int32_t buckets[M3_HULL_BUCKETS]; // by the hash of the points
    size_t bytes;
} m3Hulls;

void m3Hulls_Reserve(m3Hulls* hulls, m3Memory* memory, int32_t capacity);
void m3Hulls_FreeAll(m3Hulls* hulls);

// Finds or builds the hull of these points, and counts one more user of it.
m3Result m3Hulls_Acquire(m3Hulls* hulls, const m3Vec3* points, int32_t count, int32_t* slot,
                         const char** reason);
void m3Hulls_Release(m3Hulls* hulls, int32_t slot);
