// Soft bodies: particles, and the elements that hold them together.
//
// Each soft body has one run of the world's particles and one of its elements. The runs are packed,
// and move down when an earlier one goes; no result depends on where a run or an anchor lies.
// Callers have checked their arguments: nothing in this folder refuses, except where it says so.
#pragma once

#include "destruction/destruction.h"
#include "geometry/double3.h"
#include "systems/character/characters.h"
#include "systems/water/water.h"

// In kg.
#define M3_MIN_PARTICLE_MASS 1e-9f

// The most by which load multiplies a particle's inertia; see step.c.
#define M3_MAX_LOADING 1e4

// All but `anchor` is stored.
typedef struct m3Particle {
    m3Pos3 position;
    m3Vec3 velocity;
    m3Vec3 kick;   // what the next step will add to the velocity
    m3Vec3 wander; // how far it has gone since its soft body came to rest
    float mass;
    float loading;     // its inertia over its mass
    float stretch;     // in a chain, of the link to the next particle, by its tension
    m3BodyId buriedIn; // it was inside this body when the two were tied, and passes through it
    bool isPinned;
    int32_t anchor; // or M3_NONE
} m3Particle;

// The order of a soft body's elements, and what each keeps at `rest`.
typedef enum m3ElementKind {
    m3_linkElement,     // the distance between two particles
    m3_bendElement,     // the distance between the middle of two and the middle of two more
    m3_volumeElement,   // the signed volume of four
    m3_triangleElement, // nothing: three particles of the skin
    M3_ELEMENT_KINDS
} m3ElementKind;

// Stored. What its kind does not use is zero.
typedef struct m3Element {
    uint16_t particles[4];
    float rest;
    float compliance; // the inverse of its stiffness
} m3Element;

typedef struct m3SoftBody {
    // Stored.
    int32_t particleCount, counts[M3_ELEMENT_KINDS];
    float radius, density, friction, damping, airDrag, gravityScale;
    float pressure, restVolume; // the latter is zero unless its skin is closed
    float restTime;             // how long it has been still, up to M3_TIME_TO_SLEEP
    uint64_t categoryBits, maskBits;
    uint32_t color;
    bool enableSleep, isAsleep;

    int32_t firstParticle, firstElement;
    bool isChain; // its links join each particle to the next, and no others
    float longestLink;
    uint64_t digest; // of its elements, which never change
    m3Bounds bounds; // of its particles' centres
} m3SoftBody;

// Ties a particle to a point of a body or, by the pin of the same number, to a cell.
typedef struct m3Anchor {
    int32_t softBody, particle;
    m3BodyId body; // stored; null when it is on a cell
    m3Vec3 local;  // stored; in that body's frame
    m3Vec3 miss;   // stored; from where the last step left the tie to where it was expected
} m3Anchor;

typedef struct m3SoftBodies {
    m3Destruction* destruction;
    const m3Characters* characters;
    m3Slots slots, anchorSlots;
    m3SoftBody* bodies;
    m3Anchor* anchors;
    m3Particle* particles;
    m3Element* elements;
    int32_t particleCount, particleCapacity;
    int32_t elementCount, elementCapacity;

    struct m3SoftScratch* scratch;
} m3SoftBodies;

void m3SoftBodies_Reserve(m3SoftBodies* softs, m3Memory* memory, m3Destruction* destruction,
                          const m3Characters* characters, const m3WorldDef* def);

static inline m3Particle* m3ParticlesOf(const m3SoftBodies* softs, const m3SoftBody* soft) {
    return softs->particles + soft->firstParticle;
}

// The first of a kind. With M3_ELEMENT_KINDS it is the end of them all.
static inline m3Element* m3ElementsOf(const m3SoftBodies* softs, const m3SoftBody* soft,
                                      m3ElementKind kind) {
    m3Element* elements = softs->elements + soft->firstElement;
    for (int32_t earlier = 0; earlier < (int32_t)kind; ++earlier) {
        elements += soft->counts[earlier];
    }
    return elements;
}

static inline int32_t m3ElementCountOf(const m3SoftBody* soft) {
    return soft->counts[0] + soft->counts[1] + soft->counts[2] + soft->counts[3];
}

// Counts as in use the runs that have been written at the ends of the pools, as those of the soft
// body in a live slot, and sets its derived fields.
void m3ClaimRuns(m3SoftBodies* softs, int32_t slot);
void m3RemoveSoftBody(m3SoftBodies* softs, int32_t slot);
void m3RefreshSoftBounds(const m3SoftBodies* softs, m3SoftBody* soft);

// What its skin encloses, which means something only if that is closed.
double m3EnclosedVolume(const m3SoftBodies* softs, const m3SoftBody* soft);

static inline void m3WakeSoftBody(m3SoftBody* soft) {
    soft->isAsleep = false;
    soft->restTime = 0.0f;
}

// Adds an impulse to the kick of a particle that is not pinned.
void m3KickParticle(m3Particle* particle, m3Double3 impulse);

// Wakes those that come near the bounds, or with none, all of them.
void m3SoftBodies_Wake(m3SoftBodies* softs, const m3Bounds* bounds);

// After the blast has carved, so that only what outlasts it shields.
void m3SoftBodies_Explode(m3SoftBodies* softs, const m3ExplosionDef* def);

// Before water acts: soft bodies and the bodies that they touch wake each other, or sleep.
void m3SoftBodies_Rouse(m3SoftBodies* softs, float dt);

// After every other force is in: moves the particles through the step, and loads the bodies.
void m3SoftBodies_Step(m3SoftBodies* softs, const m3Waters* waters, m3Reactions* reactions,
                       float dt, int32_t substeps);
