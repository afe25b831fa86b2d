// What the parts of a soft step share. All of it is scratch, and dead before the bodies are solved.
//
// The method is XPBD with many small substeps and one sweep in each. A substep moves a particle by
// a hundredth of a millimetre, so the work is in double, about the soft body's first particle.
// An impulse times the substep h is called a shove: it is what moves a mass, in kg m.
#pragma once

#include "systems/soft/soft_body.h"

// How far ahead of a slow particle shapes are looked for, in m.
#define M3_SOFT_MARGIN 0.04f

enum {
    M3_TOUCHES_PER_PARTICLE = 4,
    M3_EDGES_PER_ELEMENT = 3, // room for sorting a mesh's edges, of which most come several times
};

// A particle during a step.
typedef struct m3Point {
    m3Double3 x, start; // now, and when the substep began
    double w;           // its inverse inertia; zero if it cannot be moved
    double load;        // the sum of its links' tensions over their lengths, times h^2
    m3Double3 velocity;
    double mass, inertia, stretch;
    m3Double3 gradient; // of the enclosed volume
    int32_t passes;     // a body that it does not collide with, or M3_NONE
    float gap;          // to the shape that is being met
    m3Vec3 facing;      // the normal there
    m3Double3 pressed;  // the sum of the shoves of shapes, when they were last solved
    double pressing;    // the sum of their sizes
    bool isHeld;
} m3Point;

// The fluid around a particle.
typedef struct m3Air {
    m3Double3 axis;       // a skin's normal or a rope's direction, or zero
    double along, across; // the areas that it shows along the axis and across it
    const m3Water* water; // null if it is dry for this step
    double level;         // of the surface, along the mover's `up`
} m3Air;

// A body that moves, as the soft bodies expect it to.
typedef struct m3Proxy {
    m3Double3 velocity, spin;
    m3Double3 acceleration, spinUp;
    m3Double3 shift, turn; // since the step began, up to the start of this substep
    m3Quat rotation;
    m3Vec3 inverseMass;
    m3Mat3 inverseInertia;
    int32_t mountCount;

    // The impulses on it, and their sums weighted by the number of their substep.
    m3Double3 linear, angular, lateLinear, lateAngular;
} m3Proxy;

// A tied particle.
typedef struct m3Mount {
    int32_t point, body;
    m3Proxy* proxy;  // null if the body is still
    m3Vec3 local;    // from its centre of mass, in its frame
    m3Double3 arm;   // the same in the world's axes
    m3Double3 ahead; // where the body alone would take it in this substep
    m3Double3 miss;  // its anchor's
    double share;    // of the body's inertia
} m3Mount;

// Keeps a point between up to three particles on the outer side of a plane that moves with a shape.
typedef struct m3SoftTouch {
    m3Proxy* proxy; // null if the shape is still
    double offset;  // of the plane along the normal, before the proxy has moved
    m3Vec3 normal, arm, belt;
    float friction;
    float weights[3];
    uint16_t points[3];
    uint16_t count;
} m3SoftTouch;

// A link of a chain, as a row of a tridiagonal system.
typedef struct m3ChainRow {
    m3Double3 direction;
    double length, upper, shove;
} m3ChainRow;

// A soft body during a step.
typedef struct m3Mover {
    m3SoftBody* soft;
    m3Particle* particles;
    const m3Element* elements[M3_ELEMENT_KINDS];
    m3Pos3 origin;
    m3Point* points;
    m3Air* airs;
    m3Mount* mounts;
    m3SoftTouch* touches;
    int32_t mountCount, touchCount;

    m3Double3 gravity, up;
    m3Double3 drift; // the velocity that damping tends to
    double gas;      // each particle's share of what it encloses, in m^3
    double fastest;  // of its particles
    double closing;  // the fastest of the shapes around it
    double slack;    // how much further they may go before the touches are out of date
    bool hasCompany; // see sleep.c
} m3Mover;

typedef struct m3SoftScratch {
    m3Mover* movers; // by slot
    m3Point* points; // by particle
    m3Air* airs;
    m3SoftTouch* touches;
    m3Mount* mounts;
    m3ChainRow* chain;
    m3Proxy* proxies; // by body slot
    m3Bitset hasProxy;
    m3Keyed* edges;
} m3SoftScratch;

typedef struct m3SoftStep {
    m3SoftBodies* softs;
    m3SoftScratch* scratch;
    m3Dynamics* dynamics;
    m3Reactions* reactions;
    double dt, h;
    int32_t substep, substepCount;
} m3SoftStep;

// A little short of the limit, so that rounding cannot pass it.
static inline m3Vec3 m3HoldSpeed(m3Double3 velocity, float limit) {
    return m3HoldLength((double[3]){velocity.x, velocity.y, velocity.z}, limit * (1.0f - 1e-6f));
}

static inline m3Pos3 m3PlaceOf(const m3Mover* mover, m3Double3 x) {
    return (m3Pos3){mover->origin.x + x.x, mover->origin.y + x.y, mover->origin.z + x.z};
}

// proxy.c

// A body's proxy, made if need be, or null if the body is still.
m3Proxy* m3ProxyOf(const m3SoftStep* step, int32_t body);
m3Pose m3ProxyPose(const m3SoftStep* step, int32_t slot);

// A character has moved at once, before the step. Its proxy goes that way again over the step, with
// the mass that its pushForce would just stop.
void m3RetraceStrides(const m3SoftStep* step);

// How far its point at `arm` goes in this substep.
static inline m3Double3 m3ProxyMove(const m3SoftStep* step, const m3Proxy* proxy, m3Double3 arm) {
    return m3ScaleD(step->h, m3AddD(proxy->velocity, m3CrossD(proxy->spin, arm)));
}

// The inverse of the mass that it has at `arm` along a unit vector.
double m3ProxyWeight(const m3Proxy* proxy, m3Double3 arm, m3Double3 direction);
void m3ShoveProxy(const m3SoftStep* step, m3Proxy* proxy, m3Double3 arm, m3Double3 shove);

// Ends a substep for all of them, and starts the next.
void m3AdvanceProxies(const m3SoftStep* step);

// Gives the bodies what their proxies took.
void m3LoadBodies(const m3SoftStep* step);

// mount.c

void m3GatherMounts(const m3SoftStep* step, m3Mover* mover);
void m3LeadMounts(const m3SoftStep* step, const m3Mover* mover);
void m3PullMounts(const m3SoftStep* step, const m3Mover* mover);

// fluid.c

void m3FindFluids(const m3SoftStep* step, m3Mover* mover, const m3Waters* waters);

// A point's velocity after a substep of gravity, buoyancy, drag and damping.
m3Double3 m3Accelerated(const m3SoftStep* step, const m3Mover* mover, int32_t index);

// elements.c

void m3SolveElements(const m3SoftStep* step, const m3Mover* mover);

// collide.c and touch.c

void m3FindTouches(const m3SoftStep* step, m3Mover* mover);
void m3SolveTouches(const m3SoftStep* step, const m3Mover* mover);

// The height of a touch's point over its plane when this substep began.
double m3TouchGap(const m3Mover* mover, const m3SoftTouch* touch);
