#include "dynamics/finalize.h"

#include <stdatomic.h>
#include <string.h>

#include "dynamics/continuous.h"
#include "dynamics/dynamics.h"
#include "dynamics/solver/solver.h"
#include "dynamics/spin.h"

// What is still to be done for an active body; the bits of scratch.outcomes.
enum {
    IS_FAST = 1,
    IS_FAST_BULLET = 2,
    WAS_REFITTED = 4,
    HAS_RESTED = 8,
    HAS_STOPPED = 16
};

enum {
    SHIFT_BATCH = 256
};

typedef struct Landing {
    m3Dynamics* dynamics;
    float dt;
} Landing;

// Once a body's pose is final.
static void finish(const Landing* landing, int32_t index) {
    m3Dynamics* dynamics = landing->dynamics;
    int32_t slot = dynamics->scratch.activeBodies[index];
    const m3Body* body = &dynamics->bodies[slot];
    m3Vec3 travel = m3Scale(landing->dt, body->linearVelocity);
    for (int32_t s = body->firstShape; s != M3_NONE; s = dynamics->shapes[s].next) {
        if (m3Refit(dynamics, &dynamics->shapes[s], travel)) {
            dynamics->scratch.outcomes[index] |= WAS_REFITTED;
        }
    }
    dynamics->events.moves[index] =
        (m3MoveEvent){m3BodyIdOf(dynamics, slot), body->position, body->rotation, false};
}

static uint8_t landKinematic(m3Body* body, const m3Progress* progress) {
    if (!body->hasTarget) {
        m3PlaceCenter(body, m3Offset(body->center, progress->shift), progress->rotation);
        return 0;
    }
    m3PlaceCenter(body, body->target.position, body->target.rotation);
    body->linearVelocity = body->angularVelocity = M3_ZERO_VEC3;
    body->hasTarget = false;
    body->target = (m3Pose){0};
    return HAS_STOPPED;
}

// The most that any of a body's points has moved.
static float travelOf(const m3Body* body, m3Vec3 shift, m3Quat from, m3Quat to) {
    m3Quat turn = m3InvMulQuat(from, to);
    return m3Length(shift) + 2.0f * body->reach * m3Length((m3Vec3){turn.x, turn.y, turn.z});
}

// A body that is being pushed out of another has no velocity, yet is not at rest. One that is
// wedged may be left a velocity on every step that the next takes away, and never move.
static uint8_t timeRest(const Landing* landing, m3Body* body, float moved) {
    const m3Settings* settings = &landing->dynamics->settings;
    float speed = m3Length(body->linearVelocity) + body->reach * m3Length(body->angularVelocity);
    float pace = moved / landing->dt;
    bool rests = settings->enableSleep && body->enableSleep && body->slickTime == 0.0f &&
                 m3Clamp(speed, 0.5f * pace, pace) < body->sleepThreshold &&
                 !m3IsMotorDriven(landing->dynamics, body);
    body->restTime = rests ? m3Min(body->restTime + landing->dt, M3_TIME_TO_SLEEP) : 0.0f;
    return body->restTime >= M3_TIME_TO_SLEEP ? HAS_RESTED : 0;
}

static uint8_t landDynamic(const Landing* landing, m3Body* body, int32_t record) {
    const m3Solver* solver = landing->dynamics->solver;
    const m3Settings* settings = &landing->dynamics->settings;
    const m3Response* response = &solver->responses[record];
    m3Progress progress = solver->progress[record];
    m3Velocity velocity = solver->velocities[record];

    // Masses and levers at opposite limits can overflow a row. The body then stays where it was.
    float sum = m3LengthSquared(velocity.linear) + m3LengthSquared(velocity.angular) +
                m3LengthSquared(progress.shift) + progress.rotation.w;
    if (!(sum <= FLT_MAX)) {
        progress = (m3Progress){.rotation = body->rotation};
        velocity = (m3Velocity){0};
    }
    float moved = travelOf(body, progress.shift, body->rotation, progress.rotation);

    if (body->slickTime > 0.0f) {
        float way =
            m3Length(progress.shift) / m3Max(M3_SLICK_REACHES * body->reach, M3_LINEAR_SLOP);
        body->slickTime = m3Max(body->slickTime - landing->dt - way * M3_MAX_SLICK_TIME, 0.0f);
    }

    m3PlaceCenter(body, m3Offset(body->center, progress.shift), progress.rotation);
    body->force = body->torque = M3_ZERO_VEC3;
    body->linearVelocity = m3ClampLength(velocity.linear, response->maxLinearSpeed);
    body->angularVelocity = m3ClampLength(velocity.angular, response->maxAngularSpeed);
    body->angularVelocity = m3CarrySpin(body, response->rotation);
    body->angularVelocity = m3ClampLength(m3Precess(body, landing->dt), response->maxAngularSpeed);

    if (settings->enableContinuous && moved > 0.5f * body->innerRadius) {
        return body->enableBullet ? IS_FAST_BULLET : IS_FAST;
    }
    return timeRest(landing, body, moved);
}

static void landRange(int32_t begin, int32_t end, void* context) {
    const Landing* landing = context;
    const m3Dynamics* dynamics = landing->dynamics;
    const m3Scratch* scratch = &dynamics->scratch;
    for (int32_t i = begin; i < end; ++i) {
        m3Body* body = &dynamics->bodies[scratch->activeBodies[i]];
        int32_t record = M3_FIRST_BODY_RECORD + i;
        scratch->starts[i] = (m3Pose){body->center, body->rotation};
        scratch->outcomes[i] = body->type == m3_dynamicBody
                                   ? landDynamic(landing, body, record)
                                   : landKinematic(body, &dynamics->solver->progress[record]);
        if (!(scratch->outcomes[i] & (IS_FAST | IS_FAST_BULLET))) {
            finish(landing, i);
        }
    }
}

void m3LandBodies(m3Dynamics* dynamics, m3Crew* crew, float dt) {
    m3Crew_For(crew, dynamics->scratch.activeBodyCount, 64, landRange, &(Landing){dynamics, dt});
    dynamics->events.moveCount = dynamics->scratch.activeBodyCount;
}

// Lists, in scratch.bodyList, the places in the active list of the bodies with this outcome.
static int32_t listOutcome(const m3Scratch* scratch, uint8_t outcome) {
    int32_t count = 0;
    for (int32_t i = 0, end = scratch->activeBodyCount; i < end; ++i) {
        if (scratch->outcomes[i] & outcome) {
            scratch->bodyList[count++] = i;
        }
    }
    return count;
}

static void sweepRange(int32_t begin, int32_t end, void* context) {
    const Landing* landing = context;
    const m3Scratch* scratch = &landing->dynamics->scratch;
    for (int32_t i = begin; i < end; ++i) {
        int32_t index = scratch->bodyList[i], slot = scratch->activeBodies[index];
        m3SweepBody(landing->dynamics, slot, landing->dt);

        m3Body* body = &landing->dynamics->bodies[slot];
        m3Pose start = scratch->starts[index];
        float moved =
            travelOf(body, m3SubPos(body->center, start.position), start.rotation, body->rotation);
        scratch->outcomes[index] |= timeRest(landing, body, moved);
        finish(landing, index);
    }
}

void m3SweepFastBodies(m3Dynamics* dynamics, m3Crew* crew, float dt) {
    Landing landing = {dynamics, dt};
    m3Crew_For(crew, listOutcome(&dynamics->scratch, IS_FAST), 8, sweepRange, &landing);
    m3Crew_For(crew, listOutcome(&dynamics->scratch, IS_FAST_BULLET), 8, sweepRange, &landing);
}

typedef struct Shifting {
    const m3Dynamics* dynamics;
    _Atomic int32_t shapeCount;   // in scratch.shapeList
    _Atomic int32_t landingCount; // in scratch.keyed
} Shifting;

static void listShapes(Shifting* shifting, const int32_t* shapes, int32_t count) {
    int32_t first = atomic_fetch_add(&shifting->shapeCount, count);
    memcpy(shifting->dynamics->scratch.shapeList + first, shapes, (size_t)count * sizeof *shapes);
}

static void shiftRange(int32_t begin, int32_t end, void* context) {
    Shifting* shifting = context;
    const m3Dynamics* dynamics = shifting->dynamics;
    const m3Scratch* scratch = &dynamics->scratch;
    int32_t shapes[SHIFT_BATCH], count = 0;
    for (int32_t i = begin; i < end; ++i) {
        if (!(scratch->outcomes[i] & WAS_REFITTED)) {
            continue;
        }
        int32_t s = dynamics->bodies[scratch->activeBodies[i]].firstShape;
        for (; s != M3_NONE; s = dynamics->shapes[s].next) {
            if (!m3Tree_Shift(&dynamics->broadPhase.movingTree, s,
                              &dynamics->shapes[s].fatBounds)) {
                scratch->keyed[shifting->landingCount++] = (m3Keyed){.value = s};
            }
            if (count == SHIFT_BATCH) {
                listShapes(shifting, shapes, count);
                count = 0;
            }
            shapes[count++] = s;
        }
    }
    listShapes(shifting, shapes, count);
}

void m3MoveRefittedProxies(m3Dynamics* dynamics, m3Crew* crew) {
    const m3Scratch* scratch = &dynamics->scratch;
    m3BroadPhase* broadPhase = &dynamics->broadPhase;
    Shifting shifting = {.dynamics = dynamics};
    m3Crew_For(crew, scratch->activeBodyCount, 256, shiftRange, &shifting);
    m3Tree_Refit(&broadPhase->movingTree, crew, shifting.shapeCount);

    for (int32_t i = 0, count = shifting.shapeCount; i < count; ++i) {
        m3ChangeShapeCache(dynamics, scratch->shapeList[i]);
        m3Bitset_Add(&broadPhase->moved, scratch->shapeList[i]);
    }
    m3SortKeyed(scratch->keyed, shifting.landingCount);
    for (int32_t i = 0, count = shifting.landingCount; i < count; ++i) {
        int32_t slot = scratch->keyed[i].value;
        m3Tree_Land(&broadPhase->movingTree, slot, &dynamics->shapes[slot].fatBounds);
    }
}

void m3RetireStillBodies(m3Dynamics* dynamics, m3Crew* crew) {
    const m3Scratch* scratch = &dynamics->scratch;
    int32_t count = listOutcome(scratch, HAS_RESTED);
    m3SleepRestingIslands(dynamics, crew, scratch->bodyList, count);
    for (int32_t i = 0; i < count; ++i) {
        int32_t index = scratch->bodyList[i];
        dynamics->events.moves[index].fellAsleep =
            dynamics->bodies[scratch->activeBodies[index]].isAsleep;
    }

    // Only now, so that what a platform has just carried does not count it as still.
    count = listOutcome(scratch, HAS_STOPPED);
    for (int32_t i = 0; i < count; ++i) {
        m3UpdateActivity(dynamics, scratch->activeBodies[scratch->bodyList[i]]);
    }
}
