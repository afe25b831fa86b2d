// The levels of the multigrid: knots are paired along their stiffest springs, twice for each level.
#include "destruction/stress/springs.h"

// A knot does not pair along a spring that has less than this share of its stiffest one.
#define STIFF_SHARE 0.3

static void reserveLevel(m3SpringLevel* level, m3Memory* memory, int32_t knots, int32_t springs) {
    *level = (m3SpringLevel){.room = knots, .springRoom = springs};
    M3_RESERVE(memory, level->springs, springs);
    M3_RESERVE(memory, level->ends, knots);
    M3_RESERVE(memory, level->parents, knots);
}

// The levels follow each other in the first one's arrays.
void m3Springs_Reserve(m3Springs* springs, m3Memory* memory, int32_t knots, int32_t given) {
    *springs = (m3Springs){0};
    M3_RESERVE(memory, springs->given, given);
    M3_RESERVE(memory, springs->normals, given);
    M3_RESERVE(memory, springs->sorted, given);
    M3_RESERVE(memory, springs->marks, knots);
    reserveLevel(springs->levels, memory, knots + knots / 2, given + given / 8);
    M3_RESERVE(memory, springs->levels->knots, springs->levels->room);
    reserveLevel(&springs->pairs, memory, knots / 2, given / 2);
}

// Two springs side by side act as one at their centre of stiffness.
static void merge(m3Spring* sum, const m3Spring* added) {
    double stiffness = sum->stiffness + added->stiffness;
    double share = added->stiffness / stiffness;
    m3Double3 offset = m3SubD(added->point, sum->point);
    sum->turning = m3MulAddTensor(m3MulAddTensor(sum->turning, 1.0, added->turning),
                                  share * sum->stiffness, m3PolarTensor(offset));
    sum->point = m3MulAddD(sum->point, share, offset);
    sum->stiffness = stiffness;
}

// The knots that a spring joins one level up, in order. False if it joins none.
static bool endsOf(const m3Spring* spring, const int32_t* parents, int32_t* a, int32_t* b) {
    if (spring->b == M3_NONE) {
        return false;
    }
    int32_t first = parents ? parents[spring->a] : spring->a;
    int32_t second = parents ? parents[spring->b] : spring->b;
    *a = m3MinInt(first, second);
    *b = m3MaxInt(first, second);
    return first != second;
}

// Lists in `sorted` the springs that the level keeps, by their first knot, up to its `ends`.
static void sortSprings(m3Springs* springs, const m3SpringLevel* from, m3SpringLevel* level) {
    int32_t a, b;
    for (int32_t knot = 0; knot < level->count; ++knot) {
        level->ends[knot] = 0;
    }
    for (int32_t i = 0; i < from->springCount; ++i) {
        if (endsOf(from->springs + i, from->parents, &a, &b)) {
            level->ends[a] += 1;
        }
    }
    for (int32_t knot = 0, total = 0; knot < level->count; ++knot) {
        total += level->ends[knot];
        level->ends[knot] = total - level->ends[knot];
    }
    for (int32_t i = 0; i < from->springCount; ++i) {
        if (endsOf(from->springs + i, from->parents, &a, &b)) {
            springs->sorted[level->ends[a]++] = i;
        }
    }
}

// Gives a level the springs of the one below. False if they do not fit.
static bool gatherSprings(m3Springs* springs, const m3SpringLevel* from, m3SpringLevel* level) {
    int32_t* latest = springs->marks; // by knot: the last spring that has it as b
    sortSprings(springs, from, level);
    for (int32_t knot = 0; knot < level->count; ++knot) {
        latest[knot] = M3_NONE;
    }
    level->springCount = 0;
    for (int32_t knot = 0, i = 0; knot < level->count; ++knot) {
        for (int32_t first = level->springCount; i < level->ends[knot]; ++i) {
            m3Spring spring = from->springs[springs->sorted[i]];
            endsOf(&spring, from->parents, &spring.a, &spring.b);
            if (latest[spring.b] >= first) {
                merge(level->springs + latest[spring.b], &spring);
            } else if (level->springCount < level->springRoom) {
                latest[spring.b] = level->springCount;
                level->springs[level->springCount++] = spring;
            } else {
                return false;
            }
        }
        level->ends[knot] = level->springCount;
    }
    springs->visits += from->springCount;
    return true;
}

static void findStiffest(const m3SpringLevel* level, int32_t* stiffest) {
    for (int32_t knot = 0; knot < level->count; ++knot) {
        stiffest[knot] = level->parents[knot] = M3_NONE;
    }
    for (int32_t i = 0; i < level->springCount; ++i) {
        const m3Spring* spring = level->springs + i;
        for (int32_t side = 0; side < 2; ++side) {
            int32_t* best = stiffest + (side ? spring->b : spring->a);
            if (*best == M3_NONE || spring->stiffness > level->springs[*best].stiffness) {
                *best = i;
            }
        }
    }
}

// The later knot that is still single and best to pair with, or M3_NONE.
static int32_t findPartner(const m3SpringLevel* level, const int32_t* stiffest, int32_t knot) {
    int32_t partner = M3_NONE;
    double best = STIFF_SHARE * level->springs[stiffest[knot]].stiffness;
    for (int32_t i = knot ? level->ends[knot - 1] : 0; i < level->ends[knot]; ++i) {
        const m3Spring* spring = level->springs + i;
        if (level->parents[spring->b] == M3_NONE && spring->stiffness > best &&
            spring->stiffness > STIFF_SHARE * level->springs[stiffest[spring->b]].stiffness) {
            best = spring->stiffness;
            partner = spring->b;
        }
    }
    return partner;
}

// Sets the parents, and returns their number. A knot that finds no partner joins the group of its
// stiffest neighbour, so that each group has two or more. One without springs is already solved.
static int32_t pairUp(m3Springs* springs, const m3SpringLevel* level, bool keepsLoners) {
    int32_t *stiffest = springs->marks, *parents = level->parents;
    int32_t count = 0;
    findStiffest(level, stiffest);
    for (int32_t knot = 0; knot < level->count; ++knot) {
        if (stiffest[knot] == M3_NONE) {
            parents[knot] = keepsLoners ? count++ : M3_NONE;
        } else if (parents[knot] == M3_NONE) {
            const m3Spring* spring = level->springs + stiffest[knot];
            int32_t partner = findPartner(level, stiffest, knot);
            partner = partner != M3_NONE ? partner : spring->a + spring->b - knot;
            parents[partner] = parents[partner] == M3_NONE ? count++ : parents[partner];
            parents[knot] = parents[partner];
        }
    }
    return count;
}

static bool addLevel(m3Springs* springs) {
    m3SpringLevel* fine = springs->levels + springs->levelCount - 1;
    m3SpringLevel *pairs = &springs->pairs, *coarse = fine + 1;
    pairs->count = pairUp(springs, fine, false);
    if (!gatherSprings(springs, fine, pairs)) {
        return false;
    }
    *coarse = (m3SpringLevel){.knots = fine->knots + fine->count,
                              .springs = fine->springs + fine->springCount,
                              .ends = fine->ends + fine->count,
                              .parents = fine->parents + fine->count,
                              .count = pairUp(springs, pairs, true),
                              .room = fine->room - fine->count,
                              .springRoom = fine->springRoom - fine->springCount};
    if (coarse->count > coarse->room || !gatherSprings(springs, pairs, coarse)) {
        return false;
    }
    for (int32_t knot = 0; knot < fine->count; ++knot) {
        if (fine->parents[knot] != M3_NONE) {
            fine->parents[knot] = pairs->parents[fine->parents[knot]];
            coarse->knots[fine->parents[knot]].center = fine->knots[knot].center;
        }
    }
    springs->levelCount += 1;
    return true;
}

void m3Springs_Coarsen(m3Springs* springs) {
    const m3SpringLevel given = {.springs = springs->given, .springCount = springs->givenCount};
    gatherSprings(springs, &given, springs->levels);
    springs->levelCount = 1;
    while (springs->levelCount < M3_MAX_SPRING_LEVELS &&
           springs->levels[springs->levelCount - 1].springCount > 0 && addLevel(springs)) {
    }
}
