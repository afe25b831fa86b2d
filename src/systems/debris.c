#include "systems/debris.h"

#include <string.h>

// How many times its reach a body counts for, when the least noticeable are chosen.
#define MOVING_WEIGHT 1.25f
#define JOINTED_WEIGHT 4.0f

void m3Debris_Reserve(m3Debris* debris, m3Memory* memory, m3Destruction* destruction,
                      const m3DebrisBudget* budget) {
    int32_t capacity = destruction->dynamics->bodySlots.capacity;
    *debris = (m3Debris){.destruction = destruction, .budget = *budget};
    m3Bitset_Reserve(&debris->enrolled, memory, capacity);
    M3_RESERVE_STATE(memory, debris->scraps, capacity, &debris->scrapEnd);
    M3_BORROW(memory, debris->ranking, capacity);
}

bool m3Debris_Has(const m3Debris* debris, int32_t body) {
    return m3Bitset_Has(&debris->enrolled, body) &&
           m3Slots_Find(&debris->destruction->dynamics->bodySlots, body + 1,
                        debris->scraps[body].generation) != M3_NONE;
}

void m3Debris_Put(m3Debris* debris, int32_t body, m3Scrap scrap) {
    while (debris->scrapEnd <= body) {
        debris->scraps[debris->scrapEnd++] = (m3Scrap){0};
    }
    scrap.generation = debris->destruction->dynamics->bodySlots.generations[body];
    debris->scraps[body] = scrap;
    m3Bitset_Add(&debris->enrolled, body);
}

static bool setsALimit(const m3DebrisBudget* budget) {
    return budget->maxBodies < INT32_MAX || budget->lifetime > 0.0f || budget->minCells > 1 ||
           budget->killY > -M3_POSITION_LIMIT;
}

// One that has been made static or kinematic is no longer loose, and is left alone.
static bool isLoose(const m3Debris* debris, int32_t slot) {
    return debris->destruction->dynamics->bodies[slot].type == m3_dynamicBody;
}

void m3Debris_Enrol(m3Debris* debris, int32_t body, int64_t cellCount) {
    if (setsALimit(&debris->budget) && isLoose(debris, body)) {
        m3Debris_Set(debris, body, true);
        debris->scraps[body].cellCount = cellCount < INT32_MAX ? (int32_t)cellCount : INT32_MAX;
    }
}

// A body that was never cells is never too small.
void m3Debris_Set(m3Debris* debris, int32_t body, bool isDebris) {
    if (!isDebris) {
        m3Bitset_Remove(&debris->enrolled, body);
    } else if (!m3Debris_Has(debris, body)) {
        m3Debris_Put(debris, body, (m3Scrap){.birth = debris->clock, .cellCount = INT32_MAX});
    }
}

// What is left of its cells, if it has any: it may have broken or burnt since.
static int64_t cellsOf(const m3Debris* debris, int32_t body) {
    const m3Destruction* destruction = debris->destruction;
    const m3Shape* shapes = destruction->dynamics->shapes;
    int64_t count = 0;
    for (int32_t shape = destruction->dynamics->bodies[body].firstShape; shape != M3_NONE;
         shape = shapes[shape].next) {
        count += m3HasCells(shapes + shape) ? destruction->shapes[shape].matter.cells.cellCount : 0;
    }
    return count > 0 ? count : debris->scraps[body].cellCount;
}

static bool isSpent(const m3Debris* debris, int32_t slot) {
    const m3DebrisBudget* budget = &debris->budget;

    // Steps are floats, so n of them can add up to a hair under the n steps' time that was meant.
    double age = (debris->clock - debris->scraps[slot].birth) * (1.0 + 1e-6);
    return (budget->lifetime > 0.0f && age >= (double)budget->lifetime) ||
           debris->destruction->dynamics->bodies[slot].center.y < budget->killY ||
           (budget->minCells > 1 && cellsOf(debris, slot) < budget->minCells);
}

// The small before the large, and of equals the older. Positive floats sort as their bits do.
static uint64_t noticeOf(const m3Debris* debris, int32_t slot) {
    const m3Body* body = debris->destruction->dynamics->bodies + slot;
    float measures[2] = {body->reach * (body->isAsleep ? 1.0f : MOVING_WEIGHT) *
                             (body->jointCount > 0 ? JOINTED_WEIGHT : 1.0f),
                         (float)(debris->clock - debris->scraps[slot].birth)};
    uint32_t bits[2];
    memcpy(bits, measures, sizeof bits);
    return (uint64_t)bits[0] << 32 | ~bits[1];
}

void m3Debris_Trim(m3Debris* debris) {
    int32_t count = 0;
    for (int32_t slot = 0; m3Bitset_Next(&debris->enrolled, &slot); ++slot) {
        if (!m3Debris_Has(debris, slot)) {
            m3Bitset_Remove(&debris->enrolled, slot);
        } else if (isLoose(debris, slot) && isSpent(debris, slot)) {
            m3Destruction_RemoveBody(debris->destruction, slot);
        } else if (isLoose(debris, slot)) {
            debris->ranking[count++].value = slot;
        }
    }
    if (count <= debris->budget.maxBodies) {
        return;
    }
    for (int32_t i = 0; i < count; ++i) {
        debris->ranking[i].key = noticeOf(debris, debris->ranking[i].value);
    }
    m3SortKeyed(debris->ranking, count);
    for (int32_t i = 0; i < count - debris->budget.maxBodies; ++i) {
        m3Destruction_RemoveBody(debris->destruction, debris->ranking[i].value);
    }
}

void m3Debris_Step(m3Debris* debris, float dt) {
    // The clock stands while there is no debris, so that a world at rest keeps its hash.
    int32_t slot = 0;
    while (m3Bitset_Next(&debris->enrolled, &slot) && !m3Debris_Has(debris, slot)) {
        slot += 1;
    }
    if (setsALimit(&debris->budget) && m3Debris_Has(debris, slot)) {
        debris->clock += (double)dt;
        m3Debris_Trim(debris);
    }
}
