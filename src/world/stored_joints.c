// Joints in snapshots. Their settings and the pins of their ends are durable; their forces and
// colours are cache.
#include "dynamics/joints/lever.h"
#include "world/joint.h"
#include "world/stored.h"

#define JOINT(member, ...) M3_STORED(m3Joint, member, __VA_ARGS__)
#define EFFORT M3_FROM(0), .limit = M3_FORCE_LIMIT

static const m3Field jointFields[] = {
    JOINT(anchors[0], .limit = M3_OFFSET_LIMIT),
    JOINT(anchors[1], .limit = M3_OFFSET_LIMIT),
    JOINT(targets, .limit = M3_CAST_LIMIT),
    JOINT(type, M3_RANGE(m3_sphericalJoint, m3_pulleyJoint)),
    JOINT(locked, M3_ANY),
    JOINT(limited, M3_ANY),
    JOINT(motorAxis, M3_RANGE(m3_angularXAxis, m3_linearZAxis)),
    JOINT(pinned, M3_RANGE(0, 3)),
    JOINT(loose, M3_RANGE(0, 3)),
    JOINT(collideConnected, M3_ANY),
    JOINT(enableMotor, M3_ANY),
    JOINT(enableSpring, M3_ANY),
    JOINT(enableSteering, M3_ANY),
    JOINT(frames[0], M3_ANY),
    JOINT(frames[1], M3_ANY),
    JOINT(bodyIds[0].index1, M3_RANGE(1, M3_MAX_CAPACITY)),
    JOINT(bodyIds[0].generation, M3_ANY),
    JOINT(bodyIds[1].index1, M3_RANGE(1, M3_MAX_CAPACITY)),
    JOINT(bodyIds[1].generation, M3_ANY),
    JOINT(lowers, .limit = M3_OFFSET_LIMIT),
    JOINT(uppers, .limit = M3_OFFSET_LIMIT),
    JOINT(motorSpeed, .limit = M3_SPEED_LIMIT),
    JOINT(maxMotorEffort, EFFORT),
    JOINT(hertz, M3_FROM(0), .limit = M3_FREQUENCY_LIMIT),
    JOINT(dampingRatio, M3_FROM(0), .limit = M3_RATIO_LIMIT),
    JOINT(maxForce, EFFORT),
    JOINT(maxTorque, EFFORT),
    JOINT(breakForce, EFFORT),
    JOINT(breakTorque, EFFORT),
    JOINT(ratio, .limit = M3_RATIO_LIMIT),
    JOINT(slip, .limit = M3_JOINT_FORCE_LIMIT),
    JOINT(grounds[0], .limit = M3_POSITION_LIMIT),
    JOINT(grounds[1], .limit = M3_POSITION_LIMIT),
};

static const m3Field cacheFields[] = {
    JOINT(force, .limit = M3_JOINT_FORCE_LIMIT),
    JOINT(torque, .limit = M3_JOINT_FORCE_LIMIT),
    JOINT(forces, .limit = M3_JOINT_FORCE_LIMIT),
    JOINT(colour, M3_ANY),
};

static const m3Schema jointTable = M3_TABLE("joint", m3Joint, jointFields);
static const m3Schema cacheTable = M3_TABLE("joint", m3Joint, cacheFields);

bool m3HaveSameSettings(const m3Joint* first, const m3Joint* second) {
    for (const m3Field* field = jointFields; field < jointFields + jointTable.fieldCount; ++field) {
        if (memcmp(m3FieldElements(field, first), m3FieldElements(field, second), field->size) !=
            0) {
            return false;
        }
    }
    return true;
}

typedef struct Writing {
    const m3State* state;
    m3Table joints, pins;
} Writing;

static void writeJoint(m3Writer* writer, int32_t slot, const void* context) {
    const Writing* writing = context;
    const m3Joint* joint = &writing->state->dynamics.joints.joints[slot];
    m3WriteRow(writer, &writing->joints, joint);
    for (int32_t side = 0; side < 2; ++side) {
        if (joint->pinned >> side & 1) {
            m3WriteRow(writer, &writing->pins,
                       &writing->state->destruction.pins.jointPins[2 * slot + side]);
        }
    }
}

void m3WriteJoints(m3Writer* writer, const m3State* state) {
    Writing writing = {.state = state};
    m3BeginObjects(writer, &state->dynamics.joints.slots);
    m3WriteTable(writer, &jointTable, &writing.joints);
    m3WriteTable(writer, &m3_pinTable, &writing.pins);
    m3WriteObjects(writer, &state->dynamics.joints.slots, writeJoint, &writing);
}

static void readPin(m3Reader* reader, const m3Table* table, m3State* state, int32_t end) {
    const m3Joint* joint = &state->dynamics.joints.joints[end >> 1];
    m3Pin* pin = &state->destruction.pins.jointPins[end];
    if (!m3ReadRow(reader, table, pin)) {
        return;
    }
    bool isLoose = joint->loose >> (end & 1) & 1;
    if (!m3IsPinSound(&state->destruction, pin) || pin->followsCell == isLoose ||
        (isLoose ? pin->shape != M3_NONE
                 : state->dynamics.shapes[pin->shape].body != joint->bodyIds[end & 1].index1 - 1)) {
        m3Reader_Fail(reader, m3_errorFormat, "a joint is on a cell that is not there");
    }
}

// A motor joint's target is turned into its frame, and a pulley's is a sum of two lengths.
static bool areTargetsWithinLimit(const m3Joint* joint) {
    float limit = joint->type == m3_motorJoint ? 2.0f * M3_OFFSET_LIMIT : M3_OFFSET_LIMIT;
    int32_t count = joint->type == m3_pulleyJoint ? m3_ownAxis : M3_AXIS_COUNT;
    for (int32_t axis = 0; axis < count; ++axis) {
        if (m3Abs(joint->targets[axis]) > limit) {
            return false;
        }
    }
    return true;
}

void m3ReadJoints(m3Reader* reader, m3State* state) {
    m3Joints* joints = &state->dynamics.joints;
    m3Table table, pins;
    m3ReadSlots(reader, &joints->slots, "jointCapacity");
    m3ReadTable(reader, &jointTable, &table);
    m3ReadTable(reader, &m3_pinTable, &pins);
    for (int32_t slot = 0; slot < joints->slots.end && !m3Reader_Failed(reader); ++slot) {
        m3Joint* joint = &joints->joints[slot];
        if (!m3Slots_IsLive(&joints->slots, slot) || !m3ReadRow(reader, &table, joint)) {
            continue;
        }
        m3JointFault fault = m3CheckJoint(joint);
        if (fault.field) {
            m3Reader_Fail(reader, m3_errorFormat, "a joint's %s %s", fault.field, fault.words);
        } else if (!areTargetsWithinLimit(joint)) {
            m3Reader_Fail(reader, m3_errorLimit, "a joint's target is past the limit");
        }
        for (int32_t side = 0; side < 2; ++side) {
            if (joint->pinned >> side & 1) {
                readPin(reader, &pins, state, 2 * slot + side);
            }
        }
    }
}

void m3FinishJoints(m3Reader* reader, m3State* state, bool hasCache) {
    m3Dynamics* dynamics = &state->dynamics;
    const m3Slots *bodies = &dynamics->bodySlots, *joints = &dynamics->joints.slots;
    for (int32_t slot = 0; slot < bodies->end && !m3Reader_Failed(reader); ++slot) {
        if (m3Slots_IsLive(bodies, slot) && m3ContactLeverExcess(dynamics, slot).ratio > 0.0) {
            m3Reader_Fail(reader, m3_errorLimit, "a body's lever ratio is past the limit");
        }
    }
    for (int32_t slot = 0; slot < joints->end && !m3Reader_Failed(reader); ++slot) {
        if (!m3Slots_IsLive(joints, slot)) {
            continue;
        }
        const char* fault = m3RestoreJoint(dynamics, slot);
        fault = fault || hasCache ? fault : m3RestoreJointColour(dynamics, slot, M3_NONE);
        if (fault) {
            m3Reader_Fail(reader, m3_errorFormat, "%s", fault);
        } else if (m3JointLeverRatio(dynamics, &dynamics->joints.joints[slot]) >
                   M3_JOINT_LEVER_LIMIT) {
            m3Reader_Fail(reader, m3_errorLimit, "a joint's lever ratio is past the limit");
        }
    }
}

void m3WriteJointCache(m3Writer* writer, const m3State* state) {
    const m3Joints* joints = &state->dynamics.joints;
    m3Table table;
    m3WriteTable(writer, &cacheTable, &table);
    for (int32_t slot = 0; slot < joints->slots.end; ++slot) {
        if (m3Slots_IsLive(&joints->slots, slot)) {
            m3WriteRow(writer, &table, &joints->joints[slot]);
        }
    }
}

void m3ReadJointCache(m3Reader* reader, m3State* state) {
    m3Joints* joints = &state->dynamics.joints;
    m3Table table;
    m3ReadTable(reader, &cacheTable, &table);
    for (int32_t slot = 0; slot < joints->slots.end && !m3Reader_Failed(reader); ++slot) {
        m3Joint *joint = &joints->joints[slot], cached;
        if (!m3Slots_IsLive(&joints->slots, slot) || !m3ReadRow(reader, &table, &cached)) {
            continue;
        }
        joint->force = cached.force;
        joint->torque = cached.torque;
        memcpy(joint->forces, cached.forces, sizeof joint->forces);
        const char* fault = m3RestoreJointColour(&state->dynamics, slot, cached.colour);
        if (fault) {
            m3Reader_Fail(reader, m3_errorFormat, "%s", fault);
        }
    }
}
