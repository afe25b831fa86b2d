#include <string.h>

#include "dynamics/colours.h"
#include "dynamics/dynamics.h"
#include "dynamics/joints/lever.h"

void m3Joints_Reserve(m3Joints* joints, m3Memory* memory, int32_t capacity) {
    *joints = (m3Joints){.hasChanged = true};
    m3Slots_Reserve(&joints->slots, memory, capacity);
    M3_RESERVE_MARKED(memory, joints->joints, &joints->slots);
    m3ReserveHashes(memory, joints->slots.marks, capacity);
    m3Bitset_Reserve(&joints->active, memory, capacity);
    m3Bitset_Reserve(&joints->pinnedEnds, memory, 2 * capacity);
    M3_RESERVE_STATE(memory, joints->events, capacity, &joints->eventCount);
}

// Workers read through the first. Whatever else reaches a joint or its body may change it.
static const m3Joint* peekJoint(const m3Dynamics* dynamics, int32_t slot) {
    return &dynamics->joints.joints[slot];
}

static m3Joint* jointAt(const m3Dynamics* dynamics, int32_t slot) {
    m3Slots_Touch(&dynamics->joints.slots, slot);
    return &dynamics->joints.joints[slot];
}

static m3Edge* edgeAt(const m3Dynamics* dynamics, int32_t end) {
    return &jointAt(dynamics, end >> 1)->edges[end & 1];
}

static m3Body* bodyAt(const m3Dynamics* dynamics, int32_t end) {
    return m3ChangeBody(dynamics, jointAt(dynamics, end >> 1)->bodies[end & 1]);
}

static int32_t* linkAfter(const m3Dynamics* dynamics, m3Body* body, int32_t end) {
    return end == M3_NONE ? &body->firstJointEnd : &edgeAt(dynamics, end)->next;
}

static void linkEnd(m3Dynamics* dynamics, int32_t end) {
    m3Body* body = bodyAt(dynamics, end);
    m3Edge edge = {M3_NONE, body->firstJointEnd};
    while (edge.next > end) {
        edge = (m3Edge){edge.next, edgeAt(dynamics, edge.next)->next};
    }
    *edgeAt(dynamics, end) = edge;
    *linkAfter(dynamics, body, edge.previous) = end;
    if (edge.next != M3_NONE) {
        edgeAt(dynamics, edge.next)->previous = end;
    }
    body->jointCount += 1;
}

static void unlinkEnd(m3Dynamics* dynamics, int32_t end) {
    m3Body* body = bodyAt(dynamics, end);
    m3Edge edge = *edgeAt(dynamics, end);
    *linkAfter(dynamics, body, edge.previous) = edge.next;
    if (edge.next != M3_NONE) {
        edgeAt(dynamics, edge.next)->previous = edge.previous;
    }
    body->jointCount -= 1;
}

// The two bodies as colours take them: `second` is dynamic if either is.
typedef struct Couple {
    m3Body *first, *second;
} Couple;

static Couple coupleOf(const m3Dynamics* dynamics, const m3Joint* joint) {
    m3Body *a = m3ChangeBody(dynamics, joint->bodies[0]),
           *b = m3ChangeBody(dynamics, joint->bodies[1]);
    return b->type == m3_dynamicBody ? (Couple){a, b} : (Couple){b, a};
}

static bool hasWork(const m3Dynamics* dynamics, const m3Joint* joint) {
    if (joint->loose || m3AxesInUse(joint->layout) == 0) {
        return false;
    }
    Couple couple = coupleOf(dynamics, joint);
    return couple.first->isEnabled && couple.second->isEnabled &&
           couple.second->type == m3_dynamicBody;
}

static void updateActivity(m3Dynamics* dynamics, int32_t slot) {
    const m3Joint* joint = jointAt(dynamics, slot);
    if (joint->colour != M3_NO_COLOUR &&
        (m3Bitset_Has(&dynamics->activeBodies, joint->bodies[0]) ||
         m3Bitset_Has(&dynamics->activeBodies, joint->bodies[1]))) {
        m3Bitset_Add(&dynamics->joints.active, slot);
    } else {
        m3Bitset_Remove(&dynamics->joints.active, slot);
    }
    dynamics->joints.hasChanged = true;
}

static void wakeBodies(m3Dynamics* dynamics, const m3Joint* joint) {
    for (int32_t side = 0; side < 2; ++side) {
        if (joint->bodies[side] != M3_NONE) {
            m3WakeBody(dynamics, joint->bodies[side]);
        }
    }
}

static void forgetForces(m3Joint* joint) {
    memset(joint->forces, 0, sizeof joint->forces);
    joint->force = joint->torque = M3_ZERO_VEC3;
}

// Many joints that are solved in turn on one light body hand their errors on, each a little larger,
// until it shakes. In the shared colour they act at once, and they fill its lanes better too.
static int32_t firstFreeColour(Couple couple) {
    const int32_t mostInTurn = 8;
    bool isCrowded = couple.first->type == m3_dynamicBody &&
                     m3MaxInt(couple.first->jointCount, couple.second->jointCount) > mostInTurn;
    uint64_t free = isCrowded ? 0 : m3FreeColours(couple.first, couple.second);
    return free ? __builtin_ctzll(free) : M3_SHARED_COLOUR;
}

static void takeColour(m3Dynamics* dynamics, int32_t slot, int32_t colour) {
    Couple couple = coupleOf(dynamics, jointAt(dynamics, slot));
    m3FlipColour(couple.first, couple.second, colour);
    jointAt(dynamics, slot)->colour = (uint8_t)colour;
    updateActivity(dynamics, slot);
}

static void disengage(m3Dynamics* dynamics, int32_t slot) {
    m3Joint* joint = jointAt(dynamics, slot);
    if (joint->colour != M3_NO_COLOUR) {
        wakeBodies(dynamics, joint);
        Couple couple = coupleOf(dynamics, joint);
        m3FlipColour(couple.first, couple.second, joint->colour);
        joint->colour = M3_NO_COLOUR;
        forgetForces(joint);
        updateActivity(dynamics, slot);
    }
}

// Engages or disengages it, as it now should be.
static void review(m3Dynamics* dynamics, int32_t slot) {
    const m3Joint* joint = jointAt(dynamics, slot);
    if (!hasWork(dynamics, joint)) {
        disengage(dynamics, slot);
    } else if (joint->colour == M3_NO_COLOUR) {
        wakeBodies(dynamics, joint);
        takeColour(dynamics, slot, firstFreeColour(coupleOf(dynamics, joint)));
    }
}

// After a change to whether these bodies may collide. A pair is found from its dynamic side.
static void refreshPairs(m3Dynamics* dynamics, Couple couple) {
    if (couple.second->type == m3_dynamicBody) {
        for (int32_t s = couple.second->firstShape; s != M3_NONE; s = dynamics->shapes[s].next) {
            m3RefreshFilter(dynamics, s);
        }
    }
}

static void attach(m3Dynamics* dynamics, int32_t slot) {
    m3Joint* joint = jointAt(dynamics, slot);
    joint->layout = m3LayoutOf(joint);
    joint->colour = M3_NO_COLOUR;
    for (int32_t side = 0; side < 2; ++side) {
        if (joint->bodies[side] != M3_NONE) {
            linkEnd(dynamics, 2 * slot + side);
        }
        if (joint->pinned >> side & 1) {
            m3Bitset_Add(&dynamics->joints.pinnedEnds, 2 * slot + side);
        }
    }
}

static void connect(m3Dynamics* dynamics, int32_t slot) {
    const m3Joint* joint = jointAt(dynamics, slot);
    review(dynamics, slot);
    if (!joint->loose && !joint->collideConnected) {
        refreshPairs(dynamics, coupleOf(dynamics, joint));
    }
}

int32_t m3AddJoint(m3Dynamics* dynamics, const m3Joint* stored) {
    int32_t slot = m3Slots_Take(&dynamics->joints.slots);
    *jointAt(dynamics, slot) = *stored;
    attach(dynamics, slot);
    connect(dynamics, slot);
    return slot;
}

static void detachEnd(m3Dynamics* dynamics, int32_t end) {
    m3Joint* joint = jointAt(dynamics, end >> 1);
    bool keptApart = !joint->loose && !joint->collideConnected;
    Couple couple = keptApart ? coupleOf(dynamics, joint) : (Couple){0};
    disengage(dynamics, end >> 1);
    unlinkEnd(dynamics, end);
    joint->bodies[end & 1] = M3_NONE;
    joint->loose |= (uint8_t)(1 << (end & 1));
    if (keptApart) {
        refreshPairs(dynamics, couple);
    }
}

void m3RemoveJoint(m3Dynamics* dynamics, int32_t slot) {
    for (int32_t side = 0; side < 2; ++side) {
        if (jointAt(dynamics, slot)->bodies[side] != M3_NONE) {
            detachEnd(dynamics, 2 * slot + side);
        }
        m3Bitset_Remove(&dynamics->joints.pinnedEnds, 2 * slot + side);
    }
    m3Slots_Give(&dynamics->joints.slots, slot);
}

void m3RemoveJointsOf(m3Dynamics* dynamics, int32_t body) {
    while (dynamics->bodies[body].firstJointEnd != M3_NONE) {
        m3RemoveJoint(dynamics, dynamics->bodies[body].firstJointEnd >> 1);
    }
}

void m3ChangeJoint(m3Dynamics* dynamics, int32_t slot, const m3Joint* changed) {
    m3Joint* joint = jointAt(dynamics, slot);
    const m3JointLayout before = joint->layout;
    const bool collided = joint->collideConnected;
    *joint = *changed;
    joint->layout = m3LayoutOf(joint);
    if (memcmp(&before, &joint->layout, sizeof before) != 0) {
        dynamics->joints.hasChanged = true;
        memset(joint->forces, 0, sizeof joint->forces);
        review(dynamics, slot);
    }
    wakeBodies(dynamics, joint);
    if (!joint->loose && collided != joint->collideConnected) {
        refreshPairs(dynamics, coupleOf(dynamics, joint));
    }
}

void m3LoosenEnd(m3Dynamics* dynamics, int32_t end) {
    m3Joint* joint = jointAt(dynamics, end >> 1);
    m3Quat* frame = &joint->frames[end & 1];
    *frame = m3NormalizeQuat(m3MulQuat(bodyAt(dynamics, end)->rotation, *frame));
    joint->anchors[end & 1] = M3_ZERO_VEC3;
    detachEnd(dynamics, end);
    dynamics->joints.mayBeLoose = true;
}

bool m3FastenEnd(m3Dynamics* dynamics, int32_t end, int32_t body, m3Pos3 anchor, bool isPinned) {
    const int32_t side = end & 1;
    const m3Pose pose = m3PoseOf(&dynamics->bodies[body]);
    m3Joint joint = *jointAt(dynamics, end >> 1);
    joint.bodies[side] = body;
    joint.bodyIds[side] = m3BodyIdOf(dynamics, body);
    joint.anchors[side] = m3LocalPoint(pose, anchor);
    joint.frames[side] = m3NormalizeQuat(m3InvMulQuat(pose.rotation, joint.frames[side]));
    joint.loose &= (uint8_t) ~(1 << side);
    joint.pinned &= (uint8_t) ~(!isPinned << side);
    if (joint.bodies[0] == joint.bodies[1] ||
        m3MaxComponent(m3AbsEach(joint.anchors[side])) > M3_OFFSET_LIMIT ||
        m3JointLeverRatio(dynamics, &joint) > M3_JOINT_LEVER_LIMIT) {
        return false;
    }
    *jointAt(dynamics, end >> 1) = joint;
    if (!isPinned) {
        m3Bitset_Remove(&dynamics->joints.pinnedEnds, end);
    }
    linkEnd(dynamics, end);
    connect(dynamics, end >> 1);
    return true;
}

static void forJointsOf(m3Dynamics* dynamics, int32_t body, void (*visit)(m3Dynamics*, int32_t)) {
    int32_t end = dynamics->bodies[body].firstJointEnd;
    for (; end != M3_NONE; end = m3NextEnd(&dynamics->joints, end)) {
        visit(dynamics, end >> 1);
    }
}

void m3ReviewJointsOf(m3Dynamics* dynamics, int32_t body) {
    forJointsOf(dynamics, body, review);
}

void m3UpdateJointActivity(m3Dynamics* dynamics, int32_t body) {
    forJointsOf(dynamics, body, updateActivity);
}

static void wakeIfEngaged(m3Dynamics* dynamics, int32_t slot) {
    if (jointAt(dynamics, slot)->colour != M3_NO_COLOUR) {
        wakeBodies(dynamics, jointAt(dynamics, slot));
    }
}

void m3WakeJointedTo(m3Dynamics* dynamics, int32_t body) {
    forJointsOf(dynamics, body, wakeIfEngaged);
}

static void forgetForcesAt(m3Dynamics* dynamics, int32_t slot) {
    forgetForces(jointAt(dynamics, slot));
}

void m3ForgetJointForces(m3Dynamics* dynamics, int32_t body) {
    forJointsOf(dynamics, body, forgetForcesAt);
}

bool m3IsMotorDriven(const m3Dynamics* dynamics, const m3Body* body) {
    const m3Joints* joints = &dynamics->joints;
    for (int32_t end = body->firstJointEnd; end != M3_NONE; end = m3NextEnd(joints, end)) {
        const m3Joint* joint = peekJoint(dynamics, end >> 1);
        float effort = joint->forces[m3_motorForce * M3_AXIS_COUNT + joint->motorAxis];
        if (joint->layout.motored && joint->colour != M3_NO_COLOUR && joint->motorSpeed != 0.0f &&
            m3Abs(effort) < 0.999f * joint->maxMotorEffort) {
            return true;
        }
    }
    return false;
}

bool m3AreKeptApart(const m3Dynamics* dynamics, int32_t body1, int32_t body2) {
    bool fromFirst = dynamics->bodies[body1].jointCount <= dynamics->bodies[body2].jointCount;
    int32_t end = dynamics->bodies[fromFirst ? body1 : body2].firstJointEnd;
    for (; end != M3_NONE; end = m3NextEnd(&dynamics->joints, end)) {
        if (m3FarBody(&dynamics->joints, end) == (fromFirst ? body2 : body1) &&
            !peekJoint(dynamics, end >> 1)->collideConnected) {
            return true;
        }
    }
    return false;
}

static void breakJoint(m3Dynamics* dynamics, int32_t slot, m3BreakCause cause) {
    m3Joints* joints = &dynamics->joints;
    const m3Joint* joint = jointAt(dynamics, slot);
    joints->events[joints->eventCount++] = (m3JointEvent){.joint = m3JointIdOf(joints, slot),
                                                          .bodyA = joint->bodyIds[0],
                                                          .bodyB = joint->bodyIds[1],
                                                          .cause = cause,
                                                          .force = joint->force,
                                                          .torque = joint->torque};
    m3RemoveJoint(dynamics, slot);
}

void m3BeginJointStep(m3Dynamics* dynamics) {
    m3Joints* joints = &dynamics->joints;
    joints->eventCount = 0;
    for (int32_t end = 0; joints->mayBeLoose && m3Bitset_Next(&joints->pinnedEnds, &end); ++end) {
        if (jointAt(dynamics, end >> 1)->loose) {
            breakJoint(dynamics, end >> 1, m3_lostCellBreak);
        }
    }
    joints->mayBeLoose = false;

    for (int32_t slot = 0; joints->hasChanged && m3Bitset_Next(&joints->active, &slot); ++slot) {
        for (int32_t end = 2 * slot; end < 2 * slot + 2; ++end) {
            if (bodyAt(dynamics, end)->isAsleep) {
                m3WakeBody(dynamics, jointAt(dynamics, slot)->bodies[end & 1]);
            }
        }
    }
}

void m3RemoveBrokenJoints(m3Dynamics* dynamics) {
    for (int32_t slot = 0; m3Bitset_Next(&dynamics->joints.active, &slot); ++slot) {
        if (peekJoint(dynamics, slot)->isBroken) {
            breakJoint(dynamics, slot, m3_overloadBreak);
        }
    }
}

const char* m3RestoreJoint(m3Dynamics* dynamics, int32_t slot) {
    m3Joint* joint = jointAt(dynamics, slot);
    for (int32_t side = 0; side < 2; ++side) {
        m3BodyId id = joint->bodyIds[side];
        bool isLoose = joint->loose >> side & 1;
        joint->bodies[side] = isLoose ? M3_NONE : m3FindBody(dynamics, id);
        if (isLoose ? !(joint->pinned >> side & 1) : joint->bodies[side] == M3_NONE) {
            return "a joint is on a body that does not exist";
        }
    }
    if (!joint->loose && joint->bodies[0] == joint->bodies[1]) {
        return "a joint has one body at both ends";
    }
    attach(dynamics, slot);
    dynamics->joints.mayBeLoose |= joint->loose != 0;
    return NULL;
}

const char* m3RestoreJointColour(m3Dynamics* dynamics, int32_t slot, int32_t colour) {
    const m3Joint* joint = jointAt(dynamics, slot);
    if (!hasWork(dynamics, joint)) {
        return colour == M3_NONE || colour == M3_NO_COLOUR ? NULL : "an idle joint has a colour";
    }
    Couple couple = coupleOf(dynamics, joint);
    if (couple.first->type == m3_dynamicBody && couple.first->isAsleep != couple.second->isAsleep) {
        return "a joint links a sleeping body to one that is awake";
    }
    colour = colour == M3_NONE ? firstFreeColour(couple) : colour;
    if (colour != M3_SHARED_COLOUR &&
        (colour >= M3_COLOUR_COUNT ||
         !(m3FreeColours(couple.first, couple.second) >> colour & 1))) {
        return "a joint has a colour that is not free";
    }
    takeColour(dynamics, slot, colour);
    return NULL;
}
