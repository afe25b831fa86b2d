// The parts that a search has met, and the sides that they make up.
//
// A part is a group of linked cells within one brick. A side is a set of parts that are known to be
// linked; sides merge as the search finds more. The table has room for every part of every volume.
// What order a search met them in is not fixed, so whatever leaves here is sorted first.
#pragma once

#include "destruction/touch.h"

typedef struct m3Part {
    m3Spot spot;
    uint32_t chip; // only parts of the same chip link; zero unless cells are being shattered
    int32_t side;
    int32_t next; // in its side's list
    int32_t nextInBucket;
} m3Part;

typedef struct m3Side {
    int32_t parent;      // itself, for the side that stands for all those merged with it
    int32_t first, last; // the parts that wait for a look at their neighbours
    bool isKept;         // its cells stay in their shapes
    double mass;
} m3Side;

typedef struct m3Parts {
    m3Part* parts;
    m3Side* sides;
    int32_t* buckets; // by shape and place
    m3Keyed* sorted;
    int32_t count, sideCount, bucketCount, capacity;
} m3Parts;

void m3Parts_Reserve(m3Parts* table, m3Memory* memory, int32_t capacity);
void m3Parts_Clear(m3Parts* table);

// Adds a part to the front or the back of a side's list, or with M3_NONE to a new side.
void m3Parts_Add(m3Parts* table, const m3Spot* spot, uint32_t chip, int32_t side, bool isUrgent);

// The part of a spot's brick that follows `part`, or the first for M3_NONE; M3_NONE after the last.
int32_t m3Parts_NextAt(const m3Parts* table, const m3Spot* spot, int32_t part);

// The side that stands for this one.
int32_t m3Parts_Root(m3Parts* table, int32_t side);

static inline m3Side* m3Parts_SideOf(m3Parts* table, int32_t part) {
    return table->sides + m3Parts_Root(table, table->parts[part].side);
}

// The first side goes on standing for both.
void m3Parts_Merge(m3Parts* table, int32_t side, int32_t other);

// Lists in `sorted` the parts of the sides that are not kept, by shape and then by lowest cell.
int32_t m3Parts_SortLoose(m3Parts* table);

// Takes those parts out of their shapes' drafts, and makes a fragment of each of those sides.
void m3LoosenParts(m3Destruction* destruction, m3Parts* table);
