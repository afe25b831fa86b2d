#include "render/props.h"

#include "render/vector.h"

enum {
    cableColor = 0x3a3632,
    pinColor = 0xb8bcc0,
    slackSegments = 12
};

// In metres.
#define CABLE_RADIUS 0.02f
#define PIN_RADIUS 0.045f

static m3Actor* addProp(m3Stage* stage, m3Figure figure, uint32_t color, bool* isNew) {
    m3Actor* actor = m3Stage_AddProp(stage, figure, isNew);
    actor->color = linearColor(color);
    actor->roughness = 0.6f;
    actor->velocity = actor->spin = splat(0.0f);
    return actor;
}

static m3Actor* addCapsule(m3Stage* stage, m3Pos3 from, m3Pos3 to, float radius, uint32_t color) {
    bool isNew = false;
    return addProp(stage, m3CapsuleFigure(from, to, radius), color, &isNew);
}

// A slack cable hangs in a parabola. One that sags by s over a span d is about sqrt(d^2 + 16 s^2 /
// 3) long.
static void addCable(m3Stage* stage, m3Pos3 from, m3Pos3 to, float reach) {
    m3Vec3 span = between(from, to);
    float slack = fmaxf(reach * reach - dot(span, span), 0.0f);
    float sag = fminf(sqrtf(3.0f / 16.0f * slack), 2.0f * length(span));
    int32_t count = sag > CABLE_RADIUS ? slackSegments : 1;
    m3Pos3 last = from;
    for (int32_t i = 1; i <= count; ++i) {
        float t = (float)i / (float)count;
        m3Pos3 next =
            moved(from, along((m3Vec3){0.0f, -4.0f * sag * t * (1.0f - t), 0.0f}, t, span));
        addCapsule(stage, last, next, CABLE_RADIUS, cableColor);
        last = next;
    }
}

static void addJoint(m3Stage* stage, const m3JointView* joint) {
    switch (joint->type) {
    case m3_distanceJoint:
        addCable(stage, joint->anchorA, joint->anchorB, joint->slackLength);
        break;
    case m3_pulleyJoint:
        addCable(stage, joint->anchorA, joint->groundA, 0.0f);
        addCable(stage, joint->groundA, joint->groundB, 0.0f);
        addCable(stage, joint->groundB, joint->anchorB, 0.0f);
        break;
    case m3_sphericalJoint:
    case m3_revoluteJoint:
    case m3_prismaticJoint:
    case m3_genericJoint:
    case m3_wheelJoint:
        addCapsule(stage, joint->anchorA, joint->anchorB, PIN_RADIUS, pinColor);
        break;
    default: // the rest have no part that would show
        break;
    }
}

void m3Props_Add(m3Props* props, m3Stage* stage, const m3World* world) {
    M3_FETCH(props->joints, m3World_GetJointViews, world);
    for (int32_t i = 0; i < props->joints.count; ++i) {
        addJoint(stage, props->joints.items + i);
    }
}

void m3Props_Free(m3Props* props) {
    free(props->joints.items);
}
