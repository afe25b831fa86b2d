// Contacts: one for each pair of shapes whose fat bounds overlap, with a manifold for each patch
// in which they touch.
//
// Shape B is on a dynamic body, unless one is a sensor. A contact's slot, and the order of a
// shape's list, depend on history and decide nothing: wherever order matters, it is that of
// m3PairKey.
#pragma once

#include <mortar/mortar.h>

#include "collision/collider.h"

typedef struct m3Dynamics m3Dynamics;

// Shapes closer than this, in metres, get a manifold before they meet.
#define M3_SPECULATIVE_DISTANCE (4.0f * M3_LINEAR_SLOP)

// It keeps what a manifold stores finite, whatever the step met.
#define M3_CONTACT_IMPULSE_LIMIT 1e30f

// A patch as the solver takes it, in frames that move with the bodies, so that it stays true while
// they barely move against each other. The solver loads each group of four words as one quad.
typedef struct m3Manifold {
    _Alignas(64) m3Vec3 normalA; // from A to B, in A's axes, or the world's if A is still
    float friction;
    m3Vec3 tangentA; // the first tangent; the second is normal x tangent
    float restitution;
    m3Vec3 anchorB; // where friction acts, from B's centre of mass, in B's axes
    float twistRadius;
    m3Vec3 normalB;   // the same normal in B's axes
    float impulseCap; // the most that a point may push in one substep

    // (point - anchor) x normal along the two tangents. What a manifold lacks of its four points
    // is zero, here and below.
    float arms1[M3_PATCH_POINTS], arms2[M3_PATCH_POINTS];

    float separations[M3_PATCH_POINTS]; // when it was made
    uint32_t ids[M3_PATCH_POINTS];
} m3Manifold;

// A manifold's forces in the last substep, to start the next step with, whatever its length. Every
// step writes them, so they lie apart, and a checkpoint need not copy a manifold that was kept.
typedef struct m3Forces {
    _Alignas(64) float normal[M3_PATCH_POINTS];
    float friction[3]; // along the two tangents, and about the normal
    float load;        // all that it pushed along the normal in the last step, in N s

    // What few manifolds have.
    float slips[2];                // the sliding speed that conveyors ask for, along the tangents
    float rollingRadius;           // the rolling resistance times the pair's size
    _Alignas(16) float rolling[2]; // about the tangents
} m3Forces;

_Static_assert(sizeof(m3Manifold) == 128 && sizeof(m3Forces) == 64, "three cache lines in all");

// A contact's place in the list of one of its shapes. An edge is named by 2 * contact + side.
typedef struct m3Edge {
    int32_t previous, next;
} m3Edge;

typedef struct m3Contact {
    // What a step reads of a pair that has barely moved, in one cache line.
    _Alignas(64) m3Pose reference; // B's centre and axes in A's, when the manifolds were made
    int32_t bodyA, bodyB;
    float slack; // how far B may move from there; zero has the manifolds made anew
    uint8_t manifoldCount;
    uint8_t colouredCount;           // differs from manifoldCount only inside the narrow phase
    uint8_t buckets[M3_MAX_PATCHES]; // each manifold's colour and point count
    bool hasSensor;
    bool isVetoed; // in this step

    int32_t shapes[2];
    m3Edge edges[2];
    m3PairHint hint;
    int32_t spares[M3_MAX_PATCHES - 1]; // where the manifolds after the first are
    bool isTouching; // as the events have told; a manifold can come earlier, at speed
} m3Contact;

_Static_assert(sizeof(m3Contact) == 128, "a contact is two cache lines");

// A contact's first manifold has the contact's own slot, so it can never be refused.
static inline int32_t m3ManifoldSlot(const m3Contact* contact, int32_t slot, int32_t index) {
    return index == 0 ? slot : contact->spares[index - 1];
}

static inline int32_t m3NextEdge(const m3Contact* contacts, int32_t edge) {
    return contacts[edge >> 1].edges[edge & 1].next;
}

// The shape at the other end of an edge.
static inline int32_t m3FarShape(const m3Contact* contacts, int32_t edge) {
    return contacts[edge >> 1].shapes[~edge & 1];
}

static inline uint64_t m3PairKey(int32_t shape1, int32_t shape2) {
    return (uint64_t)m3MinInt(shape1, shape2) << 32 | (uint64_t)m3MaxInt(shape1, shape2);
}

static inline uint64_t m3ContactKey(const m3Contact* contact) {
    return m3PairKey(contact->shapes[0], contact->shapes[1]);
}

// The contact of two shapes, or M3_NONE.
int32_t m3FindContact(const m3Dynamics* dynamics, int32_t shape1, int32_t shape2);

// Links a contact that has no manifolds yet, with the sides as given. There must be room.
int32_t m3AddContact(m3Dynamics* dynamics, int32_t shapeA, int32_t shapeB);

// If the shapes were touching, wakes their bodies and reports the end of the touch.
void m3RemoveContact(m3Dynamics* dynamics, int32_t slot);
void m3RemoveContactsOf(m3Dynamics* dynamics, int32_t shape);

// Gives up the colours and spare slots of the manifolds past the first `kept`.
void m3ReleaseManifolds(m3Dynamics* dynamics, m3Contact* contact, int32_t kept);
