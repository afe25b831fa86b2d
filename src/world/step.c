// The step, the settings that it reads, and the events that it leaves.
#include "core/clock.h"
#include "destruction/damage/damage.h"
#include "world/world.h"

static m3Settings* settingsOf(const m3World* world) {
    return &world->state->dynamics.settings;
}

static void step(m3World* world, float dt, int32_t substeps, m3Vetoes* vetoes) {
    m3State* state = world->state;
    double start = m3ClockSeconds();
    m3Destruction_BeginStep(&state->destruction);
    m3Systems_BeginStep(&state->systems, dt, substeps);
    m3StepReport report =
        m3Dynamics_Step(&state->dynamics, &world->tasks, world->simd, dt, substeps, vetoes,
                        (m3BeforeSolve){m3Damage_BeforeSolve, &state->destruction});
    m3Damage_AfterStep(&state->destruction);
    double mark = m3ClockSeconds();
    m3Stress_AfterStep(&state->destruction);
    report.profile.stress = m3ClockLap(&mark);
    m3Systems_EndStep(&state->systems, dt, substeps);
    state->stepCount += 1;

    world->totals.pairsDropped += report.pairsDropped;
    world->totals.manifoldsDropped += report.manifoldsDropped;
    world->profile = report.profile;
    world->profile.step = m3ClockLap(&start);
    world->profile.serial = m3Max(world->profile.step - report.sharedTime, 0.0f);
}

// Replay has no callback to ask, so a step in which it vetoed is recorded with its answers.
m3Result m3World_StepOp(m3World* world, float dt, int32_t substeps) {
    m3Vetoes vetoes = {.ask = world->preSolve, .context = world->preSolveContext};
    step(world, dt, substeps, &vetoes);
    world->answeredStep =
        (m3WorldStepWithVetoesArguments){dt, substeps, vetoes.shapes, vetoes.shapeCount};
    return m3_success;
}

m3Result m3World_StepWithVetoesOp(m3World* world, float dt, int32_t substeps,
                                  const m3ShapeId* shapes, int32_t shapeCount) {
    if (shapeCount % 2 != 0) {
        return m3Misuse(world, m3_errorInvalid, "shapes", "must hold whole pairs");
    }
    step(world, dt, substeps, &(m3Vetoes){.shapes = shapes, .shapeCount = shapeCount});
    return m3_success;
}

m3Result m3World_SetPreSolveCallback(m3World* world, m3PreSolveFn* callback, void* context) {
    m3FloatMode hostMode;
    m3Result result = m3BeginChange(world, &hostMode);
    if (result == m3_success) {
        world->preSolve = callback;
        world->preSolveContext = context;
        m3EndChange(world, hostMode);
    }
    return result;
}

m3Result m3World_RebuildBroadphaseOp(m3World* world) {
    m3Tree_Rebuild(&world->state->dynamics.broadPhase.staticTree);
    m3Tree_Rebuild(&world->state->dynamics.broadPhase.movingTree);
    return m3_success;
}

m3MoveEvents m3World_GetMoveEventsQuery(const m3World* world) {
    const m3Events* events = &world->state->dynamics.events;
    return (m3MoveEvents){events->moves, events->moveCount};
}

m3ContactEvents m3World_GetContactEventsQuery(const m3World* world) {
    const m3Events* events = &world->state->dynamics.events;
    return (m3ContactEvents){events->touches, events->firstSensorTouch};
}

m3ContactEvents m3World_GetSensorEventsQuery(const m3World* world) {
    const m3Events* events = &world->state->dynamics.events;
    return (m3ContactEvents){events->touches + events->firstSensorTouch,
                             events->touchCount - events->firstSensorTouch};
}

m3HitEvents m3World_GetHitEventsQuery(const m3World* world) {
    const m3Events* events = &world->state->dynamics.events;
    return (m3HitEvents){events->hits, events->hitCount};
}

m3Result m3World_SetGravityOp(m3World* world, m3Vec3 gravity) {
    settingsOf(world)->gravity = gravity;
    return m3_success;
}

m3Result m3World_SetWindOp(m3World* world, m3Vec3 wind) {
    settingsOf(world)->wind = wind;
    m3SoftBodies_Wake(&world->state->systems.softBodies, NULL);
    return m3_success;
}

m3Result m3World_SetContactTuningOp(m3World* world, float contactHertz, float contactDampingRatio,
                                    float contactPushSpeed) {
    m3Settings* settings = settingsOf(world);
    settings->contactHertz = contactHertz;
    settings->contactDampingRatio = contactDampingRatio;
    settings->contactPushSpeed = contactPushSpeed;
    return m3_success;
}

m3Result m3World_SetRestitutionThresholdOp(m3World* world, float restitutionThreshold) {
    settingsOf(world)->restitutionThreshold = restitutionThreshold;
    return m3_success;
}

m3Result m3World_SetHitEventThresholdOp(m3World* world, float hitEventThreshold) {
    settingsOf(world)->hitEventThreshold = hitEventThreshold;
    return m3_success;
}

m3Result m3World_SetMaxLinearSpeedOp(m3World* world, float maxLinearSpeed) {
    settingsOf(world)->maxLinearSpeed = maxLinearSpeed;
    return m3_success;
}

m3Result m3World_SetMaxAngularSpeedOp(m3World* world, float maxAngularSpeed) {
    settingsOf(world)->maxAngularSpeed = maxAngularSpeed;
    return m3_success;
}

m3Result m3World_EnableSleepOp(m3World* world, bool enable) {
    m3Dynamics* dynamics = &world->state->dynamics;
    dynamics->settings.enableSleep = enable;
    for (int32_t slot = 0; !enable && slot < dynamics->bodySlots.end; ++slot) {
        if (m3Slots_IsLive(&dynamics->bodySlots, slot) && dynamics->bodies[slot].isAsleep) {
            m3WakeBody(dynamics, slot);
        }
    }
    return m3_success;
}

m3Result m3World_EnableContinuousOp(m3World* world, bool enable) {
    settingsOf(world)->enableContinuous = enable;
    return m3_success;
}

m3Vec3 m3World_GetGravityQuery(const m3World* world) {
    return settingsOf(world)->gravity;
}

m3Vec3 m3World_GetWindQuery(const m3World* world) {
    return settingsOf(world)->wind;
}

float m3World_GetContactHertzQuery(const m3World* world) {
    return settingsOf(world)->contactHertz;
}

float m3World_GetContactDampingRatioQuery(const m3World* world) {
    return settingsOf(world)->contactDampingRatio;
}

float m3World_GetContactPushSpeedQuery(const m3World* world) {
    return settingsOf(world)->contactPushSpeed;
}

float m3World_GetRestitutionThresholdQuery(const m3World* world) {
    return settingsOf(world)->restitutionThreshold;
}

float m3World_GetHitEventThresholdQuery(const m3World* world) {
    return settingsOf(world)->hitEventThreshold;
}

float m3World_GetMaxLinearSpeedQuery(const m3World* world) {
    return settingsOf(world)->maxLinearSpeed;
}

float m3World_GetMaxAngularSpeedQuery(const m3World* world) {
    return settingsOf(world)->maxAngularSpeed;
}

bool m3World_IsSleepEnabledQuery(const m3World* world) {
    return settingsOf(world)->enableSleep;
}

bool m3World_IsContinuousEnabledQuery(const m3World* world) {
    return settingsOf(world)->enableContinuous;
}
