// The order of a soft step.
//
// A link whose tension is T and whose length is l holds a particle sideways like a spring of T / l,
// which a substep meets only after it has moved. A light rope under a heavy load would shake itself
// apart on that, and a cloth would stretch without end. So a particle moves as if it had the
// inertia that its load calls for, and keeps its true weight. Unloaded, that inertia is its mass.
#include "systems/soft/solver.h"

// The strain at which a particle's inertia holds its load. A chain is solved whole, and needs only
// to be steady.
#define BEARABLE_STRAIN 0.1
#define BEARABLE_CHAIN_STRAIN 0.5

// How far, in m, two shapes that pinch it may push it back and forth in a substep.
#define BEARABLE_PINCH 5e-5

// How far, in radii, a chain's pull may draw it into a shape in a substep.
#define BEARABLE_PRESS 0.1

// How fast a particle sheds inertia that it no longer needs, in 1/s.
#define UNLOADING_RATE 20.0

// A soft body is at rest while no particle strays further than this, in m. A bound on speed would
// let one particle that trembles under a load keep all around it awake.
#define RESTING_RANGE 0.008f

enum {
    SPLITS = 4, // soft substeps in each of the world's
};

// Measures the speed of the fastest point, and the mean velocity of those that are held, or of all.
static void survey(m3Mover* mover) {
    m3Double3 sums[2] = {{0}};
    double weights[2] = {0.0}, fastest = 0.0;
    for (const m3Point* point = mover->points; point < mover->points + mover->soft->particleCount;
         ++point) {
        sums[point->isHeld] = m3MulAddD(sums[point->isHeld], point->mass, point->velocity);
        weights[point->isHeld] += point->mass;
        fastest = m3MaxDouble(m3DotD(point->velocity, point->velocity), fastest);
    }
    bool isHeld = weights[true] > 0.0;
    mover->drift = m3ScaleD(1.0 / weights[isHeld], sums[isHeld]);
    mover->fastest = sqrt(fastest);
}

static void startMover(const m3SoftStep* step, int32_t slot, m3Mount* mounts) {
    m3SoftBody* soft = step->softs->bodies + slot;
    const m3SoftScratch* scratch = step->scratch;
    m3Mover* mover = scratch->movers + slot;
    *mover = (m3Mover){
        .soft = soft,
        .particles = m3ParticlesOf(step->softs, soft),
        .points = scratch->points + soft->firstParticle,
        .airs = scratch->airs + soft->firstParticle,
        .mounts = mounts,
        .touches = scratch->touches + (size_t)M3_TOUCHES_PER_PARTICLE * (size_t)soft->firstParticle,
        .gravity = m3ScaleD(soft->gravityScale, m3Widen(step->dynamics->settings.gravity))};
    mover->origin = mover->particles[0].position;
    for (int32_t kind = 0; kind < M3_ELEMENT_KINDS; ++kind) {
        mover->elements[kind] = m3ElementsOf(step->softs, soft, (m3ElementKind)kind);
    }
    for (int32_t i = 0; i < soft->particleCount; ++i) {
        const m3Particle* particle = mover->particles + i;
        m3BodyId buriedIn = particle->buriedIn;
        mover->points[i] =
            (m3Point){.x = m3Between(mover->origin, particle->position),
                      .velocity = m3MulAddD(m3Widen(particle->velocity), 1.0 / particle->loading,
                                            m3Widen(particle->kick)),
                      .mass = particle->mass,
                      .stretch = particle->stretch,
                      .inertia = (double)particle->mass * particle->loading,
                      .passes = m3FindBody(step->dynamics, buriedIn),
                      .isHeld = particle->isPinned || particle->anchor != M3_NONE};
    }
    m3GatherMounts(step, mover);
    for (int32_t i = 0; i < soft->particleCount; ++i) {
        mover->points[i].start = mover->points[i].x;
    }
    survey(mover);
}

static void coast(const m3SoftStep* step, const m3Mover* mover) {
    for (int32_t i = 0; i < mover->soft->particleCount; ++i) {
        m3Point* point = mover->points + i;
        point->load = 0.0;
        if (!mover->particles[i].isPinned) {
            point->x = m3MulAddD(point->x, step->h, m3Accelerated(step, mover, i));
            point->w = 1.0 / point->inertia;
        }
    }
}

// The shove with which shapes press a point from opposite sides. A corner gives none.
static double pinchOf(const m3Point* point) {
    return point->pressing > 0.0
               ? m3MaxDouble(0.5 * point->pressing - m3LengthD(point->pressed), 0.0)
               : 0.0;
}

static double inertiaNeeded(const m3SoftBody* soft, const m3Point* point) {
    double stiffening = soft->isChain ? 1.0 / BEARABLE_CHAIN_STRAIN : 1.0 / BEARABLE_STRAIN;
    double pressed = soft->isChain ? point->pressing / (BEARABLE_PRESS * soft->radius) : 0.0;
    return m3MinDouble(stiffening * point->load + pinchOf(point) * (1.0 / BEARABLE_PINCH) + pressed,
                       M3_MAX_LOADING * point->mass);
}

// Sets the velocities by how far the points went, and the inertias by their loads. Inertia that is
// gained comes at the drift's velocity, so it brings no energy with it.
static void land(const m3SoftStep* step, m3Mover* mover) {
    double kept = 1.0 / (1.0 + UNLOADING_RATE * step->h), rate = 1.0 / step->h;
    double cap = step->dynamics->settings.maxLinearSpeed;
    for (int32_t i = 0; i < mover->soft->particleCount; ++i) {
        m3Point* point = mover->points + i;
        point->velocity = m3ScaleD(rate, m3SubD(point->x, point->start));
        double squared = m3DotD(point->velocity, point->velocity);
        if (!(squared <= cap * cap)) {
            point->velocity = squared <= DBL_MAX ? m3ScaleD(cap / sqrt(squared), point->velocity)
                                                 : (m3Double3){0};
            point->x = m3MulAddD(point->start, step->h, point->velocity);
        }
        point->start = point->x;
        double needed = inertiaNeeded(mover->soft, point);
        if (needed > point->inertia && !point->isHeld) {
            point->velocity = m3MulAddD(mover->drift, point->inertia / needed,
                                        m3SubD(point->velocity, mover->drift));
            point->inertia = needed;
        } else {
            double least = point->isHeld ? point->mass : m3MaxDouble(needed, point->mass);
            point->inertia = m3MaxDouble(kept * point->inertia, least);
        }
    }
    survey(mover);
}

static void runSubstep(const m3SoftStep* step, m3Mover* mover) {
    if (step->substep == 0 || !(mover->slack > 1.5 * step->h * (mover->fastest + mover->closing))) {
        m3FindTouches(step, mover);
    }
    coast(step, mover);
    m3LeadMounts(step, mover);
    m3SolveElements(step, mover);
    m3SolveTouches(step, mover);
    m3PullMounts(step, mover);
    land(step, mover);
    mover->slack -= step->h * (mover->fastest + mover->closing);
}

static void finishMover(const m3SoftStep* step, const m3Mover* mover) {
    m3SoftBody* soft = mover->soft;
    bool rests = true;
    for (int32_t i = 0; i < soft->particleCount; ++i) {
        m3Particle* particle = mover->particles + i;
        const m3Point* point = mover->points + i;
        particle->kick = M3_ZERO_VEC3;
        particle->stretch = (float)m3MinDouble(point->stretch, M3_OFFSET_LIMIT);
        if (particle->isPinned) {
            continue;
        }
        m3Pos3 position = m3HoldPosition(m3PlaceOf(mover, point->x));
        m3Vec3 before = soft->restTime > 0.0f ? particle->wander : M3_ZERO_VEC3;
        m3Vec3 wander = m3Add(before, m3SubPos(position, particle->position));
        rests &= m3LengthSquared(wander) < RESTING_RANGE * RESTING_RANGE;
        particle->wander = m3ClampLength(wander, RESTING_RANGE);
        particle->position = position;
        particle->velocity = m3HoldSpeed(point->velocity, M3_SPEED_LIMIT);
        particle->loading =
            m3Clamp((float)(point->inertia / point->mass), 1.0f, (float)M3_MAX_LOADING);
    }
    soft->restTime = rests ? m3Min(soft->restTime + (float)step->dt, M3_TIME_TO_SLEEP) : 0.0f;
    m3RefreshSoftBounds(step->softs, soft);
}

static bool nextAwake(const m3SoftBodies* softs, int32_t* slot) {
    while (*slot < softs->slots.end &&
           (!m3Slots_IsLive(&softs->slots, *slot) || softs->bodies[*slot].isAsleep)) {
        *slot += 1;
    }
    return *slot < softs->slots.end;
}

// All go through each substep together, since two ropes may hold one body.
void m3SoftBodies_Step(m3SoftBodies* softs, const m3Waters* waters, m3Reactions* reactions,
                       float dt, int32_t substeps) {
    if (!nextAwake(softs, &(int32_t){0})) {
        return;
    }
    m3SoftStep step = {.softs = softs,
                       .scratch = softs->scratch,
                       .dynamics = softs->destruction->dynamics,
                       .reactions = reactions,
                       .dt = dt,
                       .substepCount = SPLITS * substeps};
    step.h = step.dt / step.substepCount;
    m3RetraceStrides(&step);
    m3Mover* movers = step.scratch->movers;
    m3Mount* mounts = step.scratch->mounts;
    for (int32_t slot = 0; nextAwake(softs, &slot); ++slot) {
        startMover(&step, slot, mounts);
        m3FindFluids(&step, movers + slot, waters);
        mounts += movers[slot].mountCount;
    }
    for (; step.substep < step.substepCount; ++step.substep) {
        for (int32_t slot = 0; nextAwake(softs, &slot); ++slot) {
            runSubstep(&step, movers + slot);
        }
        m3AdvanceProxies(&step);
    }
    for (int32_t slot = 0; nextAwake(softs, &slot); ++slot) {
        finishMover(&step, movers + slot);
    }
    m3LoadBodies(&step);
}
