// The public calls of vehicles.
#define M3_LANE_COUNT 1
#include "dynamics/joints/turn.h"
#include "systems/vehicle/rig.h"
#include "world/world.h"

static m3Vehicles* vehiclesOf(const m3World* world) {
    return &world->state->systems.vehicles;
}

static m3Vehicle* vehicleAt(const m3World* world, int32_t slot) {
    return vehiclesOf(world)->vehicles + slot;
}

static m3Result checkChassis(const m3World* world, m3BodyId chassis) {
    if (m3BodyAt(world, chassis.index1 - 1)->type != m3_dynamicBody) {
        return m3Refuse(world, m3_errorState, "a chassis must be a dynamic body");
    }
    const m3Slots* slots = &vehiclesOf(world)->slots;
    for (int32_t slot = 0; slot < slots->end; ++slot) {
        if (m3Slots_IsLive(slots, slot) &&
            vehicleAt(world, slot)->chassis.index1 == chassis.index1) {
            return m3Refuse(world, m3_errorState, "the chassis already carries a vehicle");
        }
    }
    return m3_success;
}

m3Result m3CreateVehicleOp(m3World* world, const m3VehicleDef* def, m3VehicleId* id) {
    m3Vehicles* vehicles = vehiclesOf(world);
    for (int32_t i = 1; i < def->gearCount; ++i) {
        if (def->gears[i] > def->gears[i - 1]) {
            return m3Misuse(world, m3_errorInvalid, "def.gears",
                            "must fall from first gear on, but %g follows %g",
                            (double)def->gears[i], (double)def->gears[i - 1]);
        }
    }
    if (checkChassis(world, def->chassis) != m3_success) {
        return m3_errorState;
    }
    if (m3Slots_Room(&vehicles->slots) == 0) {
        return m3Refuse(world, m3_errorCapacity, "the world is full: its vehicleCapacity is %d",
                        world->def.vehicleCapacity);
    }
    int32_t slot = m3Vehicles_Add(vehicles, def);
    *id = (m3VehicleId){slot + 1, vehicles->slots.generations[slot]};
    return m3_success;
}

m3Result m3DestroyVehicleOp(m3World* world, int32_t vehicle) {
    m3Vehicles_Remove(vehiclesOf(world), vehicle);
    return m3_success;
}

m3Result m3Vehicle_SetCommandsOp(m3World* world, int32_t vehicle, const m3VehicleCommands* def) {
    m3Vehicle* own = vehicleAt(world, vehicle);
    if (def->gear > own->gearCount) {
        return m3Misuse(world, m3_errorInvalid, "def.gear", "is %d, but the vehicle has %d gears",
                        def->gear, own->gearCount);
    }
    // The throttle and the steering wake it in the step. A brake that is eased may let it roll.
    if (def->brake < own->commands.brake || def->handbrake < own->commands.handbrake ||
        def->gear != own->commands.gear) {
        m3WakeBody(m3DynamicsOf(world), own->chassis.index1 - 1);
    }
    own->commands = *def;
    return m3_success;
}

m3Result m3Vehicle_DetachWheelOp(m3World* world, int32_t vehicle, int32_t wheel) {
    const m3Vehicle* own = vehicleAt(world, vehicle);
    if (wheel >= own->wheelCount) {
        return m3Misuse(world, m3_errorInvalid, "wheel", "is past the last of the vehicle's %d",
                        own->wheelCount);
    }
    if (!own->wheels[wheel].isAttached) {
        return m3Refuse(world, m3_errorState, "the wheel has already come off");
    }
    m3Vehicles_Detach(vehiclesOf(world), vehicle, wheel);
    return m3_success;
}

bool m3Vehicle_IsValidQuery(const m3World* world, m3VehicleId vehicle) {
    return m3Slots_Find(&vehiclesOf(world)->slots, vehicle.index1, vehicle.generation) != M3_NONE;
}

m3BodyId m3Vehicle_GetChassisQuery(const m3World* world, int32_t vehicle) {
    return vehicleAt(world, vehicle)->chassis;
}

m3VehicleType m3Vehicle_GetTypeQuery(const m3World* world, int32_t vehicle) {
    return (m3VehicleType)vehicleAt(world, vehicle)->type;
}

m3VehicleCommands m3Vehicle_GetCommandsQuery(const m3World* world, int32_t vehicle) {
    return vehicleAt(world, vehicle)->commands;
}

float m3Vehicle_GetSpeedQuery(const m3World* world, int32_t vehicle) {
    const m3Vehicle* own = vehicleAt(world, vehicle);
    const m3Body* chassis = m3ChassisOf(m3DynamicsOf(world), own);
    return m3Dot(chassis->linearVelocity, m3VehicleAxis(chassis, own, (m3Vec3){0.0f, 0.0f, -1.0f}));
}

int32_t m3Vehicle_GetGearQuery(const m3World* world, int32_t vehicle) {
    return vehicleAt(world, vehicle)->gear;
}

float m3Vehicle_GetRpmQuery(const m3World* world, int32_t vehicle) {
    return m3EngineRpm(vehicleAt(world, vehicle));
}

int32_t m3Vehicle_GetWheelsQuery(const m3World* world, int32_t vehicle, m3WheelState* wheels,
                                 int32_t capacity) {
    const m3Dynamics* dynamics = m3DynamicsOf(world);
    const m3Vehicle* own = vehicleAt(world, vehicle);
    for (int32_t i = 0; i < m3MinInt(own->wheelCount, capacity); ++i) {
        const m3Wheel* wheel = own->wheels + i;
        m3Pose pose = m3WheelPose(dynamics, own, wheel);
        wheels[i] = (m3WheelState){.position = pose.position,
                                   .rotation = pose.rotation,
                                   .radius = wheel->radius,
                                   .width = wheel->width,
                                   .isAttached = wheel->isAttached,
                                   .isGrounded = m3IsOnGround(wheel),
                                   .suspensionLength = m3Max(wheel->length, 0.0f),
                                   .steerAngle = m3LaneAtan2(wheel->steerTangent, 1.0f),
                                   .spin = wheel->treadSpeed / wheel->radius,
                                   .load = wheel->support * m3ChassisOf(dynamics, own)->mass,
                                   .slip = wheel->slip,
                                   .friction = wheel->grip,
                                   .shape = wheel->ground,
                                   .point = wheel->point,
                                   .normal = wheel->normal};
    }
    return own->wheelCount;
}

int32_t m3World_GetVehiclesQuery(const m3World* world, m3VehicleId* vehicles, int32_t capacity) {
    const m3Slots* slots = &vehiclesOf(world)->slots;
    for (int32_t slot = 0, count = 0; slot < slots->end && count < capacity; ++slot) {
        if (m3Slots_IsLive(slots, slot)) {
            vehicles[count++] = (m3VehicleId){slot + 1, slots->generations[slot]};
        }
    }
    return slots->liveCount;
}

m3WheelEvents m3World_GetWheelEventsQuery(const m3World* world) {
    return (m3WheelEvents){vehiclesOf(world)->events, vehiclesOf(world)->reportedCount};
}
