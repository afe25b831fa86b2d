// The rigid bodies of one world, and the step that moves them.
//
// What a step computes is a function of the settings, of the stored fields of bodies and shapes,
// and of the cache that dynamics/stored.h lists. Everything else here is derived, or scratch.
// Callers have checked their arguments: nothing in this folder refuses, except where it says so.
#pragma once

#include "core/slots.h"
#include "core/sort.h"
#include "dynamics/body.h"
#include "dynamics/broad_phase.h"
#include "dynamics/contact.h"
#include "dynamics/events.h"
#include "dynamics/hulls.h"
#include "dynamics/islands.h"
#include "dynamics/joints/joint.h"
#include "dynamics/meshes.h"
#include "dynamics/shape.h"
#include "dynamics/veto.h"

// Stored, and hashed.
typedef struct m3Settings {
    m3Vec3 gravity, wind;
    float contactHertz, contactDampingRatio, contactPushSpeed;
    float restitutionThreshold, hitEventThreshold;
    float maxLinearSpeed, maxAngularSpeed;
    bool enableSleep, enableContinuous;
} m3Settings;

typedef struct m3DynamicsCapacities {
    int32_t bodies, shapes, pairs;
    int32_t spareManifolds; // past the first of each pair
    int32_t meshes, joints;
} m3DynamicsCapacities;

// The manifold slots past those of the pairs.
typedef struct m3SpareManifolds {
    int32_t* released;
    int32_t releasedCount;
    int32_t end, limit; // the slots from end to limit have never been used
} m3SpareManifolds;

// For an array by manifold slot.
typedef struct m3ManifoldMarks {
    m3Marks *firsts, *spares; // by contact, and from the first spare slot
} m3ManifoldMarks;

// Lists that a call fills and is done with before it returns.
typedef struct m3Scratch {
    // For the length of a step. What wakes during the narrow phase joins the end of the contacts.
    int32_t *activeBodies, *activeContacts;
    int32_t activeBodyCount, activeContactCount;
    bool isColliding;
    m3Pose* starts;    // by active body: its centre and rotation before the step
    uint8_t* outcomes; // likewise; see finalize.c

    int32_t *bodyList, *shapeList, *contactList;
    m3ShapeId* vetoedShapes;
    int32_t* bodyQueue; // for searching islands
    _Atomic int32_t* bodyParents;
    uint8_t* bodyMarks;
    m3Keyed* keyed; // room for the manifolds, or for the pairs and the shapes
} m3Scratch;

typedef struct m3Dynamics {
    m3Settings settings;

    m3Slots bodySlots, shapeSlots, contactSlots;
    m3Body* bodies;
    m3BodyLabel* labels; // by body
    m3Marks* labelMarks;
    m3Shape* shapes;
    m3Contact* contacts;
    m3Manifold* manifolds;
    m3Forces* forces;
    m3ManifoldMarks manifoldMarks, forceMarks;
    m3SpareManifolds spares;
    m3Hulls hulls;
    m3Meshes meshes;
    m3Joints joints;

    m3BroadPhase broadPhase;
    m3Bitset activeBodies, activeContacts, sensorContacts;
    m3Bitset contactsWithManifolds;
    int32_t hitShapeCount;  // the shapes that ask for hit events
    int32_t awakeBodyCount; // the dynamic ones
    int32_t touchingCount;  // the contacts that touch, sensors aside

    m3Events events;
    m3Scratch scratch;
    struct m3Solver* solver;
    size_t scratchBytes; // the share of the reservations that holds nothing between steps
} m3Dynamics;

// The caller then looks at memory->failed, and fills in the settings.
void m3Dynamics_Reserve(m3Dynamics* dynamics, m3Memory* memory, m3DynamicsCapacities capacities);

// Frees the hulls and meshes, which are not reserved. Safe on zeroes and after a failed reserve.
void m3Dynamics_Free(m3Dynamics* dynamics);

// The back end that runs for a request: the best for m3_simdAuto, else the same one, or
// m3_simdAuto if this machine lacks it.
m3Simd m3ResolveSimd(m3Simd requested);

typedef struct m3StepReport {
    uint64_t pairsDropped, manifoldsDropped;
    m3Profile profile; // the phases of dynamics
    float sharedTime;  // as m3Crew_Run gives it
} m3StepReport;

// Called on one thread, once the manifolds and the active lists are ready for the solver.
typedef struct m3BeforeSolve {
    void (*call)(void* context, float dt, int32_t substeps);
    void* context;
} m3BeforeSolve;

m3StepReport m3Dynamics_Step(m3Dynamics* dynamics, const m3TaskSystem* tasks, m3Simd simd, float dt,
                             int32_t substeps, m3Vetoes* vetoes, m3BeforeSolve beforeSolve);

static inline m3BodyId m3BodyIdOf(const m3Dynamics* dynamics, int32_t slot) {
    return (m3BodyId){slot + 1, dynamics->bodySlots.generations[slot]};
}

static inline m3ShapeId m3ShapeIdOf(const m3Dynamics* dynamics, int32_t slot) {
    return (m3ShapeId){slot + 1, dynamics->shapeSlots.generations[slot]};
}

// The slot that an id names, or M3_NONE if it is null or stale.
static inline int32_t m3FindBody(const m3Dynamics* dynamics, m3BodyId id) {
    return m3Slots_Find(&dynamics->bodySlots, id.index1, id.generation);
}

static inline int32_t m3FindShape(const m3Dynamics* dynamics, m3ShapeId id) {
    return m3Slots_Find(&dynamics->shapeSlots, id.index1, id.generation);
}

static inline m3Manifold* m3ManifoldOf(const m3Dynamics* dynamics, int32_t contact, int32_t index) {
    return &dynamics->manifolds[m3ManifoldSlot(&dynamics->contacts[contact], contact, index)];
}

static inline m3Forces* m3ForcesOf(const m3Dynamics* dynamics, int32_t contact, int32_t index) {
    return &dynamics->forces[m3ManifoldSlot(&dynamics->contacts[contact], contact, index)];
}

// A label, a body or a shape that is about to be written to.
static inline m3BodyLabel* m3ChangeLabel(const m3Dynamics* dynamics, int32_t body) {
    m3Mark(dynamics->labelMarks, body);
    return &dynamics->labels[body];
}

static inline m3Body* m3ChangeBody(const m3Dynamics* dynamics, int32_t slot) {
    m3Slots_Touch(&dynamics->bodySlots, slot);
    return &dynamics->bodies[slot];
}

static inline m3Shape* m3ChangeShape(const m3Dynamics* dynamics, int32_t slot) {
    m3Slots_Touch(&dynamics->shapeSlots, slot);
    return &dynamics->shapes[slot];
}

// The same, to change only what the hash leaves out: its bounds, or its list of contacts.
static inline m3Shape* m3ChangeShapeCache(const m3Dynamics* dynamics, int32_t slot) {
    m3MarkSet_Add(&dynamics->shapeSlots.marks->unsaved, slot);
    return &dynamics->shapes[slot];
}

// Whether it is static, or kinematic and at rest. To its contacts, its axes are then the world's.
static inline bool m3IsStill(const m3Dynamics* dynamics, int32_t body) {
    return dynamics->bodies[body].type != m3_dynamicBody &&
           !m3Bitset_Has(&dynamics->activeBodies, body);
}
