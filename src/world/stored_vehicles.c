// Vehicles in snapshots: each with its wheels, and each wheel with the pin of its mount.
#include "world/stored.h"

#define VEHICLE(member, ...) M3_STORED(m3Vehicle, member, __VA_ARGS__)
#define WHEEL(member, ...) M3_STORED(m3Wheel, member, __VA_ARGS__)
#define UP_TO(most) M3_FROM(0), .limit = (most)

static const m3Field vehicleFields[] = {
    VEHICLE(chassis.index1, M3_ANY),
    VEHICLE(chassis.generation, M3_ANY),
    VEHICLE(type, M3_RANGE(m3_carVehicle, m3_bikeVehicle)),
    VEHICLE(differential, M3_RANGE(0, m3_lockedDifferential)),
    VEHICLE(centerDifferential, M3_RANGE(0, m3_lockedDifferential)),
    VEHICLE(enableAntiLock, M3_ANY),
    VEHICLE(enableTractionControl, M3_ANY),
    VEHICLE(frame, M3_ANY),
    VEHICLE(categoryBits, M3_ANY),
    VEHICLE(maskBits, M3_ANY),
    VEHICLE(steerTangent, M3_RANGE(0, 6)),
    VEHICLE(steerSpeed, UP_TO(M3_SPEED_LIMIT)),
    VEHICLE(maxCornering, UP_TO(M3_ACCELERATION_LIMIT)),
    VEHICLE(turnRate, UP_TO(M3_SPEED_LIMIT)),
    VEHICLE(leverage, M3_RANGE(0, 1)),
    VEHICLE(brakeTorque, UP_TO(M3_FORCE_LIMIT)),
    VEHICLE(rollingResistance, M3_RANGE(0, 1)),
    VEHICLE(engineTorque, UP_TO(M3_FORCE_LIMIT)),
    VEHICLE(engineBraking, M3_RANGE(0, 1)),
    VEHICLE(maxRpm, M3_RANGE(1, 1e6)),
    VEHICLE(finalDrive, UP_TO(1e12)),
    VEHICLE(shiftTime, UP_TO(M3_RATIO_LIMIT)),
    VEHICLE(torquePointCount, M3_RANGE(1, M3_MAX_TORQUE_POINTS)),
    VEHICLE(gearCount, M3_RANGE(1, M3_MAX_GEARS)),
    VEHICLE(wheelCount, M3_RANGE(1, M3_MAX_VEHICLE_WHEELS)),
    VEHICLE(torqueCurve, M3_RANGE(0, 1)),
    VEHICLE(gears, UP_TO(M3_RATIO_LIMIT)),
    VEHICLE(commands.throttle, M3_RANGE(-1, 1)),
    VEHICLE(commands.steer, M3_RANGE(-1, 1)),
    VEHICLE(commands.brake, M3_RANGE(0, 1)),
    VEHICLE(commands.handbrake, M3_RANGE(0, 1)),
    VEHICLE(commands.gear, M3_FROM(0)),
    VEHICLE(steer, M3_RANGE(-1, 1)),
    VEHICLE(gear, M3_FROM(-1)),
    VEHICLE(shiftLeft, UP_TO(M3_RATIO_LIMIT)),
    VEHICLE(couplings, .limit = M3_WHEEL_FORCE_LIMIT),
};

static const m3Field wheelFields[] = {
    WHEEL(mount, .limit = M3_OFFSET_LIMIT),
    WHEEL(radius, M3_FROM(0.001f), .limit = M3_OFFSET_LIMIT),
    WHEEL(width, UP_TO(M3_OFFSET_LIMIT)),
    WHEEL(travel, UP_TO(M3_OFFSET_LIMIT), .excludesMin = true),
    WHEEL(stiffness, UP_TO(M3_FORCE_LIMIT)),
    WHEEL(dampingRatio, UP_TO(M3_RATIO_LIMIT)),
    WHEEL(friction, UP_TO(M3_RATIO_LIMIT)),
    WHEEL(steers, M3_ANY),
    WHEEL(isDriven, M3_ANY),
    WHEEL(isAttached, M3_ANY),
    WHEEL(length, .limit = M3_OFFSET_LIMIT),
    WHEEL(steerTangent, .limit = 100),
    WHEEL(treadSpeed, .limit = M3_SPEED_LIMIT),
    WHEEL(angle, .limit = 4),
    WHEEL(lostAt.position, .limit = M3_CAST_LIMIT),
    WHEEL(lostAt.rotation, .isOptional = true),
    WHEEL(ground.index1, M3_ANY),
    WHEEL(ground.generation, M3_ANY),
    WHEEL(point, .limit = M3_CAST_LIMIT),
    WHEEL(normal, .limit = 2),
    WHEEL(grip, UP_TO(M3_RATIO_LIMIT)),
    WHEEL(slip, UP_TO(M3_SPEED_LIMIT)),
    WHEEL(support, UP_TO(M3_WHEEL_FORCE_LIMIT)),
    WHEEL(traction, .limit = M3_WHEEL_FORCE_LIMIT),
    WHEEL(cornering, .limit = M3_WHEEL_FORCE_LIMIT),
    WHEEL(braking, .limit = M3_WHEEL_FORCE_LIMIT),
};

static const m3Schema vehicleTable = M3_TABLE("vehicle", m3Vehicle, vehicleFields);
static const m3Schema wheelTable = M3_TABLE("wheel", m3Wheel, wheelFields);

typedef struct Tables {
    m3Table vehicle, wheel, pin;
} Tables;

void m3WriteVehicles(m3Writer* writer, const m3State* state) {
    const m3Vehicles* vehicles = &state->systems.vehicles;
    const m3PinBank* mounts = &state->destruction.pins.banks[m3_wheelPins];
    Tables tables;
    m3WriteSlots(writer, &vehicles->slots);
    if (vehicles->slots.liveCount == 0) {
        return;
    }
    m3WriteTable(writer, &vehicleTable, &tables.vehicle);
    m3WriteTable(writer, &wheelTable, &tables.wheel);
    m3WriteTable(writer, &m3_pinTable, &tables.pin);
    for (int32_t slot = 0; slot < vehicles->slots.end; ++slot) {
        const m3Vehicle* vehicle = vehicles->vehicles + slot;
        if (!m3Slots_IsLive(&vehicles->slots, slot)) {
            continue;
        }
        m3WriteRow(writer, &tables.vehicle, vehicle);
        for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
            bool isPinned = m3Bitset_Has(&mounts->inUse, m3MountPin(slot, i));
            m3WriteRow(writer, &tables.wheel, vehicle->wheels + i);
            m3WriteCount(writer, isPinned);
            if (isPinned) {
                m3WriteRow(writer, &tables.pin, mounts->pins + m3MountPin(slot, i));
            }
        }
    }
}

static void readWheel(m3Reader* reader, const Tables* tables, m3State* state, int32_t slot,
                      int32_t index) {
    m3Vehicle* vehicle = state->systems.vehicles.vehicles + slot;
    m3Wheel* wheel = vehicle->wheels + index;
    m3PinBank* mounts = &state->destruction.pins.banks[m3_wheelPins];
    m3Pin pin;
    if (m3ReadRow(reader, &tables->wheel, wheel) && m3IsOnGround(wheel) &&
        (!wheel->isAttached || m3FindShape(&state->dynamics, wheel->ground) == M3_NONE)) {
        m3Reader_Fail(reader, m3_errorFormat, "a wheel is on ground that is not there");
    }
    if (m3ReadCount(reader, 1) == 0 || !m3ReadRow(reader, &tables->pin, &pin)) {
        return;
    }
    if (!wheel->isAttached || !m3IsPinSound(&state->destruction, &pin) || pin.shape == M3_NONE ||
        state->dynamics.shapes[pin.shape].body != vehicle->chassis.index1 - 1) {
        m3Reader_Fail(reader, m3_errorFormat, "a wheel's mount is not on its chassis");
    }
    *m3PinBank_Use(mounts, m3MountPin(slot, index)) = pin;
}

static const char* faultOf(const m3Dynamics* dynamics, const m3Vehicle* vehicle) {
    if (m3FindBody(dynamics, vehicle->chassis) == M3_NONE) {
        return "a vehicle has no chassis";
    }
    bool hasGear = vehicle->gear != 0 && vehicle->gear <= vehicle->gearCount &&
                   vehicle->commands.gear <= vehicle->gearCount && vehicle->gears[0] > 0.0f;
    return hasGear ? NULL : "a vehicle is in a gear that it lacks";
}

void m3ReadVehicles(m3Reader* reader, m3State* state) {
    m3Vehicles* vehicles = &state->systems.vehicles;
    Tables tables;
    if (!m3ReadSlots(reader, &vehicles->slots, "vehicleCapacity") ||
        vehicles->slots.liveCount == 0) {
        return;
    }
    m3ReadTable(reader, &vehicleTable, &tables.vehicle);
    m3ReadTable(reader, &wheelTable, &tables.wheel);
    m3ReadTable(reader, &m3_pinTable, &tables.pin);
    for (int32_t slot = 0; slot < vehicles->slots.end && !m3Reader_Failed(reader); ++slot) {
        m3Vehicle* vehicle = vehicles->vehicles + slot;
        if (!m3Slots_IsLive(&vehicles->slots, slot) ||
            !m3ReadRow(reader, &tables.vehicle, vehicle)) {
            continue;
        }
        const char* fault = faultOf(&state->dynamics, vehicle);
        if (fault) {
            m3Reader_Fail(reader, m3_errorFormat, "%s", fault);
        }
        for (int32_t i = 0; i < vehicle->wheelCount && !m3Reader_Failed(reader); ++i) {
            readWheel(reader, &tables, state, slot, i);
        }
    }
}
