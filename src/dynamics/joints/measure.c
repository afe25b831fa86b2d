#include "dynamics/joints/measure.h"

#define M3_LANE_COUNT 1
#include "dynamics/dynamics.h"
#include "dynamics/joints/turn.h"

m3Pose m3JointFrame(const m3Dynamics* dynamics, const m3Joint* joint, int32_t side) {
    return m3MulPose(m3PoseOf(&dynamics->bodies[joint->bodies[side]]),
                     (m3Transform){joint->anchors[side], joint->frames[side]});
}

static m3Transform relativePose(const m3Dynamics* dynamics, const m3Joint* joint) {
    return m3RelativePose(m3JointFrame(dynamics, joint, 0), m3JointFrame(dynamics, joint, 1));
}

m3JointAngles m3JointAnglesOf(const m3Dynamics* dynamics, const m3Joint* joint) {
    m3Quat q = relativePose(dynamics, joint).rotation;
    m3LaneVec3 axis = m3LaneCycle((m3LaneVec3){q.x, q.y, q.z}, joint->layout.twistAxis);
    m3LaneTurn turn = m3SplitTurn((m3LaneQuad){axis, q.w});
    return (m3JointAngles){turn.twist, turn.swing, turn.swing * turn.pivot.y};
}

m3Vec3 m3JointOffset(const m3Dynamics* dynamics, const m3Joint* joint) {
    return relativePose(dynamics, joint).position;
}

float m3PulleyLength(const m3Dynamics* dynamics, const m3Joint* joint, int32_t side) {
    return m3Length(m3SubPos(m3JointFrame(dynamics, joint, side).position, joint->grounds[side]));
}
