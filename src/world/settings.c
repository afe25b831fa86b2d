// The public calls that set and read a world's settings.
#include "world/world.h"

static m3Settings* settingsOf(const m3World* world) {
    return &world->state->dynamics.settings;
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
