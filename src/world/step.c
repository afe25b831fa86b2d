// The step: the order of its parts, and the events that it leaves.
#include "core/clock.h"
#include "destruction/damage/damage.h"
#include "world/world.h"

static void step(m3World* world, float dt, int32_t substeps, m3Vetoes* vetoes) {
    m3State* state = world->state;
    m3Destruction* destruction = &state->destruction;
    double start = m3ClockSeconds();

    // The last step's fragments end, and the systems lay their forces on the bodies.
    m3Destruction_BeginStep(destruction);
    m3Systems_BeginStep(&state->systems, dt, substeps);

    // The bodies move. Just before the solve, a contact that will break gets a cap on its impulse.
    m3StepReport report =
        m3Dynamics_Step(&state->dynamics, &world->tasks, world->simd, dt, substeps, vetoes,
                        (m3BeforeSolve){m3Damage_BeforeSolve, destruction});

    // Cells break: by blows first, which read the solver's contacts, and then by loads. From here
    // on any dynamic body may be gone, and the systems know of it only once they have settled.
    m3Damage_AfterStep(destruction);
    double mark = m3ClockSeconds();
    m3Stress_AfterStep(destruction);
    report.profile.stress = m3ClockLap(&mark);

    m3Systems_EndStep(&state->systems, dt);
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
