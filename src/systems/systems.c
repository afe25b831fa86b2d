#include "systems/systems.h"

void m3Systems_Reserve(m3Systems* systems, m3Memory* memory, m3Destruction* destruction,
                       const m3WorldDef* def) {
    *systems = (m3Systems){.dynamics = destruction->dynamics, .destruction = destruction};
    m3Reactions_Reserve(&systems->reactions, memory, systems->dynamics);
    m3SoftBodies_Reserve(&systems->softBodies, memory, destruction, &systems->characters, def);
    m3Waters_Reserve(&systems->waters, memory, def->waterCapacity);
    m3Smoke_Reserve(&systems->smoke, memory, destruction, def->smokeCapacity);
    m3Fire_Reserve(&systems->fire, memory, &systems->smoke, &systems->waters, def->fireCapacity);
    m3Debris_Reserve(&systems->debris, memory, destruction, &def->debris);
    m3Characters_Reserve(&systems->characters, memory, systems->dynamics, def->characterCapacity);
    m3Vehicles_Reserve(&systems->vehicles, memory, destruction, def->vehicleCapacity);
    M3_RESERVE(memory, destruction->stress.footprints,
               def->characterCapacity + M3_MAX_VEHICLE_WHEELS * def->vehicleCapacity);
}

// To the solver a character cannot be moved, and would stop a truck dead.
static void clearTheRoad(m3Systems* systems, float dt) {
    const m3Vehicles* vehicles = &systems->vehicles;
    for (int32_t slot = 0; slot < vehicles->slots.end; ++slot) {
        const m3Vehicle* vehicle = vehicles->vehicles + slot;
        if (m3Slots_IsLive(&vehicles->slots, slot) &&
            m3IsAwakeDynamic(m3ChassisOf(systems->dynamics, vehicle))) {
            m3Characters_YieldTo(&systems->characters, vehicle->chassis.index1 - 1, dt);
        }
    }
}

static void leaveFootprints(m3Systems* systems) {
    m3Stress* stress = &systems->destruction->stress;
    if (stress->count > 0) {
        m3Characters_LeaveFootprints(&systems->characters, stress);
        m3Vehicles_LeaveFootprints(&systems->vehicles, stress);
    }
}

static void stepMovers(m3Systems* systems, float dt) {
    m3Reactions_OpenPulls(&systems->reactions);
    clearTheRoad(systems, dt);
    m3Characters_BeginStep(&systems->characters, dt);
    m3Vehicles_BeginStep(&systems->vehicles, dt);
    m3Reactions_ClosePulls(&systems->reactions);
    leaveFootprints(systems);
}

void m3Systems_BeginStep(m3Systems* systems, float dt, int32_t substeps) {
    m3SoftBodies_Rouse(&systems->softBodies, dt); // first, as water pushes only what is awake
    m3Waters_Push(&systems->waters, &systems->reactions, dt);
    stepMovers(systems, dt);
    m3SoftBodies_Step(&systems->softBodies, &systems->waters, &systems->reactions, dt, substeps);
    m3Reactions_BeginStep(&systems->reactions, dt); // last, as it reads every force
}

void m3Systems_EndStep(m3Systems* systems, float dt) {
    m3Reactions_EndStep(&systems->reactions, dt); // first, before anything pushes again
    m3ClearFootprints(&systems->destruction->stress);
    m3FollowAnchors(&systems->softBodies);

    // Fire and the debris budget are the last to take cells and bodies away.
    m3Fire_Step(&systems->fire, dt);
    m3Smoke_RaiseDust(&systems->smoke);
    m3Smoke_Step(&systems->smoke, dt);
    m3Debris_Step(&systems->debris, dt);
    m3Systems_Settle(systems);

    // Feet and wheels find the ground that is left.
    m3Characters_EndStep(&systems->characters, dt);
    m3Vehicles_EndStep(&systems->vehicles);
}

void m3Systems_Explode(m3Systems* systems, const m3ExplosionDef* def, m3Admission admission) {
    m3Explode(systems->destruction, def, admission);
    m3SoftBodies_Explode(&systems->softBodies, def);
    m3Smoke_RaiseDust(&systems->smoke);
}

void m3Systems_Settle(m3Systems* systems) {
    m3Disturbance* disturbance = &systems->destruction->disturbance;
    if (!disturbance->isPending) {
        return;
    }
    disturbance->isPending = false;
    m3SoftBodies_Wake(&systems->softBodies, &disturbance->bounds);
    m3Fire_Settle(&systems->fire);
    m3Characters_Settle(&systems->characters, &disturbance->bounds);
    m3Vehicles_Settle(&systems->vehicles, &disturbance->bounds);
}
