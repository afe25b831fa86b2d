// Finding the bodies in which two worlds differ, by the same fields that the hash takes in.
#include <math.h>
#include <stdio.h>

#include "world/ranking.h"
#include "world/stored.h"

static void describeField(const m3Field* field, const m3Body* a, const m3Body* b,
                          m3BodyDifference* difference) {
    size_t step = m3ScalarSize(field->type);
    snprintf(difference->field, sizeof difference->field, "%s", field->name);
    difference->width = m3MinInt((int32_t)(field->size / step), 4);
    for (size_t i = 0; i < (size_t)difference->width; ++i) {
        difference->a[i] = m3ScalarValue(field->type, (const char*)a + field->offset + i * step);
        difference->b[i] = m3ScalarValue(field->type, (const char*)b + field->offset + i * step);
    }
}

static const m3Field* firstDifferingField(const m3Body* a, const m3Body* b) {
    for (int32_t i = 0; i < m3_bodyTable.fieldCount; ++i) {
        const m3Field* field = &m3_bodyTable.fields[i];
        if (memcmp(m3FieldElements(field, a), m3FieldElements(field, b), field->size) != 0) {
            return field;
        }
    }
    return NULL;
}

static bool compareSlot(const m3Dynamics* a, const m3Dynamics* b, int32_t slot,
                        m3BodyDifference* difference) {
    bool isInA = m3Slots_IsLive(&a->bodySlots, slot), isInB = m3Slots_IsLive(&b->bodySlots, slot);
    if (!isInA && !isInB) {
        return false;
    }
    const m3Dynamics* owner = isInA ? a : b;
    *difference = (m3BodyDifference){.body = m3BodyIdOf(owner, slot)};
    memcpy(difference->name, owner->labels[slot].name, sizeof difference->name);

    if (isInA != isInB || a->bodySlots.generations[slot] != b->bodySlots.generations[slot]) {
        strcpy(difference->field, "exists");
        difference->width = 1;
        difference->a[0] = isInA;
        difference->b[0] = !isInA;
        difference->distance = INFINITY;
        return true;
    }
    const m3Body *bodyA = &a->bodies[slot], *bodyB = &b->bodies[slot];
    const m3Field* field = firstDifferingField(bodyA, bodyB);
    if (field) {
        describeField(field, bodyA, bodyB, difference);
        m3Pos3 p = bodyA->position, q = bodyB->position;
        double x = p.x - q.x, y = p.y - q.y, z = p.z - q.z;
        difference->distance = sqrt(x * x + y * y + z * z);
    }
    return field != NULL;
}

static bool isFarther(const void* first, const void* second) {
    const m3BodyDifference *a = first, *b = second;
    return a->distance != b->distance ? a->distance > b->distance : a->body.index1 < b->body.index1;
}

int32_t m3World_CompareQuery(const m3World* world, const m3World* other,
                             m3BodyDifference* differences, int32_t capacity) {
    const m3Dynamics *a = &world->state->dynamics, *b = &other->state->dynamics;
    m3Ranking ranking = {differences, sizeof *differences, capacity, isFarther, 0};
    for (int32_t slot = 0; slot < m3MaxInt(a->bodySlots.end, b->bodySlots.end); ++slot) {
        m3BodyDifference difference;
        if (compareSlot(a, b, slot, &difference)) {
            m3Ranking_Add(&ranking, &difference);
        }
    }
    return m3Ranking_Finish(&ranking);
}
