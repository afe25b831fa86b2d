// What the parts of impact damage share: a blow, and what it costs to break a cell.
#pragma once

#include "destruction/breakage.h"
#include "dynamics/manifold.h"

// A slower contact breaks nothing, however heavy, so that piles settle. In m/s.
#define M3_LEAST_BLOW_SPEED 3.0f

// One contact's hardest meeting.
typedef struct m3Blow {
    int32_t contact;
    int32_t shapes[2];
    m3Pos3 point;
    m3Vec3 normal;   // from the first shape to the second
    float speed;     // along it
    float energy;    // in J
    float gives[2];  // each side's m3GiveAt
    int32_t lighter; // the side that gives more
    float works[2];  // of the cells that were struck, or zero on a side that cannot break
} m3Blow;

// The work that crushes a cubic metre, in J. Strength spans three orders of magnitude and would
// leave soil no resistance at all, so it counts by its root, and from 1 MPa.
static inline float m3CrushWork(const m3Material* material) {
    return material->toughness * sqrtf(5e3f * m3Max(material->strength, 1e6f));
}

// The heavier side of a blow is punched out from behind. The lighter is crushed against it, in
// compression, which takes more work.
static inline float m3WorkFactor(const m3Blow* blow, int32_t side) {
    return side == blow->lighter ? 4.0f : 1.0f;
}

static inline m3Body* m3BodyOfShape(const m3Destruction* destruction, int32_t shape) {
    return destruction->dynamics->bodies + destruction->dynamics->shapes[shape].body;
}

bool m3CanBreak(const m3Destruction* destruction, int32_t shape);

// The most cells that one blow takes from a shape. A loose body keeps some of itself.
static inline int64_t m3BreakableCells(const m3Destruction* destruction, int32_t shape) {
    int64_t count = m3DraftCells(destruction, shape)->cellCount;
    return count - (m3BodyOfShape(destruction, shape)->type == m3_dynamicBody ? count / 4 + 1 : 0);
}

// The sides of a shape's own box, and how much of a direction lies along each.
m3Vec3 m3BoxOfShape(const m3Destruction* destruction, int32_t slot, m3Vec3 direction,
                    m3Vec3* along);

// The speed that a unit impulse at a point of a body gives that point, along the impulse.
float m3GiveAt(const m3Body* body, m3Pos3 point, m3Vec3 direction);

// How hard one point of a manifold is struck, as a speed.
typedef float m3SpeedFn(const m3Contact* contact, const m3WorldManifold* manifold, int32_t point,
                        const void* context);

// Fills in all but the energy, from the manifold with the fastest point. False if that is slow.
bool m3FindBlow(const m3Destruction* destruction, int32_t slot, m3SpeedFn* speedAt,
                const void* context, m3Blow* blow);

// Whether a blow is enough to mark cells that take this work.
bool m3IsHard(const m3Destruction* destruction, const m3Blow* blow, float work);

// A body that goes on as it is.
typedef struct m3Course {
    m3Pose center;
    m3Vec3 localCenter, linearVelocity, angularVelocity;
} m3Course;

// The cells of one side of a blow that the other would pass through.
typedef struct m3Way {
    int32_t side;
    m3Course courses[2];
    float interval; // between the moments at which the two are compared
    int32_t momentCount;
    float cost;     // in J; zero if there are no such cells, or if the blow cannot pay for them
    bool isThrough; // the other side comes out behind them
} m3Way;

// The way for this step's motion. Through a heavier side that is thin enough, it is the whole way.
m3Way m3FindWay(m3Destruction* destruction, const m3Blow* blow, int32_t side, float dt);

// Breaks its cells, wherever the bodies are by now.
void m3ClearWay(m3Destruction* destruction, const m3Blow* blow, const m3Way* way);

// A ball of cells that a blow has cracked into chips.
typedef struct m3Crack {
    m3Pos3 center;
    float radius;
    float mass; // zero if nothing cracked
} m3Crack;

// These take the cells nearest to a point, in cells, that the energy pays for. A crater's vanish.
void m3DigCrater(m3Destruction* destruction, int32_t shape, m3Double3 point, float work,
                 float energy);
m3Crack m3CrackAround(m3Destruction* destruction, int32_t shape, m3Double3 point, float work,
                      float energy);
