// The life of vehicles and wheels: their mounts and their sleep.
#include "systems/vehicle/vehicles.h"

#include <string.h>

#include "core/trig.h"
#include "systems/vehicle/rig.h"
#include "systems/vehicle/road.h"

void m3Vehicles_Reserve(m3Vehicles* vehicles, m3Memory* memory, m3Destruction* destruction,
                        int32_t capacity) {
    int32_t wheels = capacity * M3_MAX_VEHICLE_WHEELS;
    *vehicles = (m3Vehicles){.dynamics = destruction->dynamics, .destruction = destruction};
    m3Slots_Reserve(&vehicles->slots, memory, capacity);
    M3_RESERVE_STATE(memory, vehicles->vehicles, capacity, &vehicles->slots.end);
    M3_RESERVE_STATE(memory, vehicles->events, wheels, &vehicles->eventCount);
    m3PinBank_Reserve(&destruction->pins.banks[m3_wheelPins], memory, wheels);
}

static m3PinBank* mountsOf(const m3Vehicles* vehicles) {
    return &vehicles->destruction->pins.banks[m3_wheelPins];
}

// On the nearest cell or shape, however far: wheels often stand out from the body.
static bool pinMount(const m3Destruction* destruction, const m3Body* chassis, m3Vec3 mount,
                     m3Pin* pin) {
    const m3Shape* shapes = destruction->dynamics->shapes;
    float least = FLT_MAX;
    for (int32_t slot = chassis->firstShape; slot != M3_NONE; slot = shapes[slot].next) {
        const m3Shape* shape = shapes + slot;
        m3Vec3 local = m3InvTransformPoint(shape->local, mount), nearest;
        if (shape->isSensor || !m3Collider_ClosestPoint(&shape->collider, local, &nearest)) {
            continue;
        }
        float distance = m3Length(m3Sub(nearest, local));
        m3Pos3 point = m3WorldPoint(m3ShapePose(destruction->dynamics, shape), nearest);
        m3Pin found = {.shape = slot, .local = nearest};
        if (distance < least &&
            (!m3HasCells(shape) || m3PinNear(destruction, slot, point, &found))) {
            least = distance;
            *pin = found;
        }
    }
    return least < FLT_MAX;
}

int32_t m3Vehicles_Add(m3Vehicles* vehicles, const m3VehicleDef* def) {
    int32_t slot = m3Slots_Take(&vehicles->slots);
    m3Vehicle* vehicle = vehicles->vehicles + slot;
    m3DesignVehicle(vehicle, def);
    const m3Body* chassis = m3ChassisOf(vehicles->dynamics, vehicle);
    m3Vec3 forward = m3VehicleAxis(chassis, vehicle, (m3Vec3){0.0f, 0.0f, -1.0f});
    float speed = m3Clamp(m3Dot(chassis->linearVelocity, forward), -M3_SPEED_LIMIT, M3_SPEED_LIMIT);
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        m3Pin pin;
        vehicle->wheels[i].treadSpeed = speed;
        if (pinMount(vehicles->destruction, chassis, vehicle->wheels[i].mount, &pin)) {
            *m3PinBank_Use(mountsOf(vehicles), m3MountPin(slot, i)) = pin;
        }
    }
    m3FeelRoad(vehicles->dynamics, vehicle);
    m3WakeBody(vehicles->dynamics, def->chassis.index1 - 1);
    return slot;
}

static void wakeGround(m3Dynamics* dynamics, const m3Wheel* wheel) {
    int32_t shape = m3FindShape(dynamics, wheel->ground);
    if (shape != M3_NONE) {
        m3WakeBody(dynamics, dynamics->shapes[shape].body);
    }
}

void m3Vehicles_Remove(m3Vehicles* vehicles, int32_t slot) {
    const m3Vehicle* vehicle = vehicles->vehicles + slot;
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        m3Bitset_Remove(&mountsOf(vehicles)->inUse, m3MountPin(slot, i));
        wakeGround(vehicles->dynamics, vehicle->wheels + i);
    }
    if (m3FindBody(vehicles->dynamics, vehicle->chassis) != M3_NONE) {
        m3WakeBody(vehicles->dynamics, vehicle->chassis.index1 - 1);
    }
    m3Slots_Give(&vehicles->slots, slot);
}

m3Pose m3WheelPose(const m3Dynamics* dynamics, const m3Vehicle* vehicle, const m3Wheel* wheel) {
    if (!wheel->isAttached) {
        return wheel->lostAt;
    }
    // To the right is about -y, and forwards about -x. tan(a / 2) = tan a / (1 + sec a).
    float tangent = wheel->steerTangent;
    m3Quat steering =
        m3NormalizeQuat((m3Quat){0.0f, -tangent, 0.0f, 1.0f + sqrtf(1.0f + tangent * tangent)});
    m3SinCos half = m3SinCosOf(0.5 * (double)wheel->angle);
    m3Quat spin = {(float)-half.sine, 0.0f, 0.0f, (float)half.cosine};
    m3Vec3 drop = m3Rotate(vehicle->frame, (m3Vec3){0.0f, -m3Max(wheel->length, 0.0f), 0.0f});
    m3Transform local = {m3Add(wheel->mount, drop),
                         m3MulQuat(vehicle->frame, m3MulQuat(steering, spin))};
    m3Pose pose = m3MulPose(m3PoseOf(m3ChassisOf(dynamics, vehicle)), local);
    return (m3Pose){pose.position, m3NormalizeQuat(pose.rotation)};
}

void m3Vehicles_Detach(m3Vehicles* vehicles, int32_t slot, int32_t index) {
    m3Vehicle* vehicle = vehicles->vehicles + slot;
    m3Wheel* wheel = vehicle->wheels + index;
    const m3Body* chassis = m3ChassisOf(vehicles->dynamics, vehicle);
    m3Pose pose = m3WheelPose(vehicles->dynamics, vehicle, wheel);
    m3Vec3 spin = m3Rotate(pose.rotation, (m3Vec3){-wheel->treadSpeed / wheel->radius, 0, 0});
    if (vehicles->eventCount < vehicles->slots.capacity * M3_MAX_VEHICLE_WHEELS) {
        vehicles->events[vehicles->eventCount++] =
            (m3WheelEvent){.vehicle = {slot + 1, vehicles->slots.generations[slot]},
                           .wheel = index,
                           .position = pose.position,
                           .rotation = pose.rotation,
                           .linearVelocity = m3VelocityAt(chassis, pose.position),
                           .angularVelocity = m3Add(chassis->angularVelocity, spin),
                           .radius = wheel->radius,
                           .width = wheel->width};
    }
    wakeGround(vehicles->dynamics, wheel);
    m3LeaveRoad(wheel);
    wheel->isAttached = false;
    wheel->lostAt = pose;
    wheel->treadSpeed = wheel->braking = 0.0f;
    m3Bitset_Remove(&mountsOf(vehicles)->inUse, m3MountPin(slot, index));
    m3WakeBody(vehicles->dynamics, vehicle->chassis.index1 - 1);
}

// Wheels make no contacts, so the islands do not join a chassis to its ground.
static bool isGroundMoving(const m3Dynamics* dynamics, const m3Wheel* wheel) {
    if (!m3IsOnGround(wheel)) {
        return false;
    }
    const m3Shape* shape = dynamics->shapes + wheel->ground.index1 - 1;
    const m3Body* body = dynamics->bodies + shape->body;
    if (body->type == m3_dynamicBody) {
        return m3Length(m3VelocityAt(body, wheel->point)) > body->sleepThreshold;
    }
    return !m3IsStill(dynamics, shape->body) || !m3IsZero(shape->surface.velocity);
}

static bool mustWake(const m3Dynamics* dynamics, const m3Vehicle* vehicle) {
    bool must = vehicle->commands.throttle != 0.0f || vehicle->steer != vehicle->commands.steer ||
                (vehicle->type == m3_tankVehicle && vehicle->steer != 0.0f);
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        must |= isGroundMoving(dynamics, vehicle->wheels + i);
    }
    return must;
}

static m3Vec3 loadOf(const m3Dynamics* dynamics, const m3Vehicle* vehicle, const m3Wheel* wheel) {
    return m3Scale(-m3ChassisOf(dynamics, vehicle)->mass * wheel->support, wheel->normal);
}

// A vehicle that sleeps still weighs on ground that does not.
static void rest(m3Dynamics* dynamics, const m3Vehicle* vehicle) {
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        const m3Wheel* wheel = vehicle->wheels + i;
        if (m3IsOnGround(wheel)) {
            m3PressGround(dynamics, wheel, loadOf(dynamics, vehicle, wheel));
        }
    }
}

static m3Vehicle* runningAt(const m3Vehicles* vehicles, int32_t slot) {
    if (!m3Slots_IsLive(&vehicles->slots, slot)) {
        return NULL;
    }
    const m3Body* chassis = m3ChassisOf(vehicles->dynamics, vehicles->vehicles + slot);
    return chassis->type == m3_dynamicBody && chassis->isEnabled ? vehicles->vehicles + slot : NULL;
}

void m3Vehicles_BeginStep(m3Vehicles* vehicles, float dt) {
    m3Dynamics* dynamics = vehicles->dynamics;
    if (vehicles->reportedCount > 0) {
        vehicles->eventCount -= vehicles->reportedCount;
        memmove(vehicles->events, vehicles->events + vehicles->reportedCount,
                (size_t)vehicles->eventCount * sizeof *vehicles->events);
    }
    for (int32_t slot = 0; slot < vehicles->slots.end; ++slot) {
        m3Vehicle* vehicle = runningAt(vehicles, slot);
        if (!vehicle) {
            continue;
        }
        if (mustWake(dynamics, vehicle)) {
            m3WakeBody(dynamics, vehicle->chassis.index1 - 1);
        }
        if (m3ChassisOf(dynamics, vehicle)->isAsleep) {
            rest(dynamics, vehicle);
        } else {
            m3FeelRoad(dynamics, vehicle);
            m3DriveVehicle(dynamics, vehicle, dt);
        }
    }
}

void m3Vehicles_LeaveFootprints(const m3Vehicles* vehicles, m3Stress* stress) {
    for (int32_t slot = 0; slot < vehicles->slots.end; ++slot) {
        const m3Vehicle* vehicle = runningAt(vehicles, slot);
        for (int32_t i = 0; vehicle && i < vehicle->wheelCount; ++i) {
            const m3Wheel* wheel = vehicle->wheels + i;
            if (m3IsOnGround(wheel)) {
                m3LeaveFootprint(stress, (m3Footprint){wheel->ground.index1 - 1, wheel->point,
                                                       wheel->normal,
                                                       loadOf(vehicles->dynamics, vehicle, wheel)});
            }
        }
    }
}

// The rays are cast again, so that the host draws the wheels on the ground.
void m3Vehicles_EndStep(m3Vehicles* vehicles) {
    for (int32_t slot = 0; slot < vehicles->slots.end; ++slot) {
        m3Vehicle* vehicle = runningAt(vehicles, slot);
        if (vehicle && !m3ChassisOf(vehicles->dynamics, vehicle)->isAsleep) {
            m3FeelRoad(vehicles->dynamics, vehicle);
        }
    }
    vehicles->reportedCount = vehicles->eventCount;
}

static bool isMountGone(const m3Vehicles* vehicles, int32_t slot, int32_t index) {
    const m3PinBank* mounts = mountsOf(vehicles);
    int32_t pin = m3MountPin(slot, index);
    return m3Bitset_Has(&mounts->inUse, pin) && mounts->pins[pin].shape == M3_NONE;
}

static bool isDisturbed(const m3Dynamics* dynamics, const m3Wheel* wheel, const m3Bounds* bounds) {
    m3Bounds near = m3GrowBounds((m3Bounds){wheel->point, wheel->point}, wheel->radius);
    return m3IsOnGround(wheel) &&
           (m3BoundsOverlap(&near, bounds) || m3FindShape(dynamics, wheel->ground) == M3_NONE);
}

void m3Vehicles_Settle(m3Vehicles* vehicles, const m3Bounds* bounds) {
    m3Dynamics* dynamics = vehicles->dynamics;
    for (int32_t slot = 0; slot < vehicles->slots.end; ++slot) {
        m3Vehicle* vehicle = vehicles->vehicles + slot;
        if (!m3Slots_IsLive(&vehicles->slots, slot)) {
            continue;
        }
        if (m3FindBody(dynamics, vehicle->chassis) == M3_NONE) {
            m3Vehicles_Remove(vehicles, slot);
            continue;
        }
        bool mustFeel = !m3ChassisOf(dynamics, vehicle)->isEnabled;
        for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
            if (isMountGone(vehicles, slot, i)) {
                m3Vehicles_Detach(vehicles, slot, i);
            }
            mustFeel |= isDisturbed(dynamics, vehicle->wheels + i, bounds);
        }
        if (mustFeel) {
            m3FeelRoad(dynamics, vehicle);
            m3WakeBody(dynamics, vehicle->chassis.index1 - 1);
        }
    }
}
