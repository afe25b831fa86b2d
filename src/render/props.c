#include "render/props.h"

#include "render/vector.h"

enum {
    cableColor = 0x3a3632,
    pinColor = 0xb8bcc0,
    tyreColor = 0x232326,
    slackSegments = 12,
    tyreSides = 20,
    hubSides = 5 // few enough to show it turn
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
        addCable(stage, joint->anchorA, joint->groundAnchorA, 0.0f);
        addCable(stage, joint->groundAnchorA, joint->groundAnchorB, 0.0f);
        addCable(stage, joint->groundAnchorB, joint->anchorB, 0.0f);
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

// A prism about x. Its sides are shaded as if it were round.
static void listPrism(m3Actor* actor, float radius, float halfWidth, int32_t sides) {
    for (int32_t i = 0; i < sides; ++i) {
        m3Corner rims[2][2]; // by side of the wheel, and then by edge of this face
        for (int32_t k = 0; k < 4; ++k) {
            float angle = 6.2831853f * (float)(i + k % 2) / (float)sides;
            m3Vec3 out = {0.0f, cosf(angle), sinf(angle)};
            m3Vec3 center = {k < 2 ? -halfWidth : halfWidth, 0.0f, 0.0f};
            rims[k / 2][k % 2] = (m3Corner){along(center, radius, out), out};
        }
        const m3Corner tread[6] = {rims[0][0], rims[0][1], rims[1][1],
                                   rims[0][0], rims[1][1], rims[1][0]};
        for (int32_t k = 0; k < 6; ++k) {
            *M3_PUSH(actor->corners) = tread[k];
        }
        for (int32_t side = 0; side < 2; ++side) {
            m3Vec3 out = {side ? 1.0f : -1.0f, 0.0f, 0.0f};
            *M3_PUSH(actor->corners) = (m3Corner){times(halfWidth, out), out};
            *M3_PUSH(actor->corners) = (m3Corner){rims[side][!side].point, out};
            *M3_PUSH(actor->corners) = (m3Corner){rims[side][side].point, out};
        }
    }
}

static m3Actor* addPrism(m3Stage* stage, m3Pose pose, float radius, float halfWidth, int32_t sides,
                         uint32_t color) {
    const float form[] = {radius, halfWidth, (float)sides};
    m3Figure figure = {
        .pose = pose, .kind = m3_hullFigure, .contentHash = m3KeyOf(form, sizeof form)};
    bool isNew = false;
    m3Actor* actor = addProp(stage, figure, color, &isNew);
    if (isNew) {
        listPrism(actor, radius, halfWidth, sides);
        m3Stage_Seal(stage, actor);
    }
    return actor;
}

static void addWheels(m3Props* props, m3Stage* stage, const m3World* world, m3VehicleId vehicle) {
    m3BodyId chassis = m3Vehicle_GetChassis(world, vehicle);
    m3Vec3 velocity = m3Body_GetLinearVelocity(world, chassis);
    M3_FETCH(props->wheels, m3Vehicle_GetWheels, world, vehicle);
    for (int32_t i = 0; i < props->wheels.count && m3Body_IsEnabled(world, chassis); ++i) {
        const m3WheelState* wheel = props->wheels.items + i;
        m3Pose pose = {wheel->position, wheel->rotation};
        if (wheel->isAttached) {
            float radius = wheel->radius, half = 0.5f * wheel->width;
            addPrism(stage, pose, radius, half, tyreSides, tyreColor)->velocity = velocity;
            addPrism(stage, pose, 0.55f * radius, 1.1f * half, hubSides, pinColor)->velocity =
                velocity;
        }
    }
}

// The skin runs through the particles, and a closed one a particle's radius outside them.
static void listSkin(m3Props* props, m3Actor* actor, float thickness) {
    props->skin.count = 0;
    M3_RESIZE(props->skin, props->particles.count);
    m3Corner* skin = props->skin.items;
    for (int32_t i = 0; i < props->particles.count; ++i) {
        skin[i].point = between(actor->figure.pose.position, props->particles.items[i]);
    }
    for (int32_t i = 0; i < props->triangles.count; ++i) {
        const uint16_t* at = props->triangles.items[i].vertices;
        m3Vec3 normal = normalOf(skin[at[0]].point, skin[at[1]].point, skin[at[2]].point);
        for (int k = 0; k < 3; ++k) {
            skin[at[k]].normal = plus(skin[at[k]].normal, normal);
        }
    }
    for (int32_t i = 0; i < 3 * props->triangles.count; ++i) {
        m3Corner corner = skin[props->triangles.items[i / 3].vertices[i % 3]];
        m3Vec3 normal = unit(corner.normal);
        *M3_PUSH(actor->corners) = (m3Corner){along(corner.point, thickness, normal), normal};
    }
}

static void addSoftBody(m3Props* props, m3Stage* stage, const m3World* world, m3SoftBodyId body) {
    M3_FETCH(props->particles, m3SoftBody_GetParticles, world, body);
    M3_FETCH(props->triangles, m3SoftBody_GetTriangles, world, body);
    const m3Pos3* particles = props->particles.items;
    uint32_t color = m3SoftBody_GetColor(world, body);
    float radius = m3SoftBody_GetRadius(world, body);
    if (props->triangles.count == 0) {
        M3_FETCH(props->links, m3SoftBody_GetLinks, world, body);
        for (int32_t i = 0; i < props->links.count; ++i) {
            const uint16_t* ends = props->links.items[i].particles;
            addCapsule(stage, particles[ends[0]], particles[ends[1]], radius, color);
        }
        return;
    }
    m3Figure figure = {.pose = {particles[0], M3_NO_TURN},
                       .kind = m3_sheetFigure,
                       .contentHash =
                           m3KeyOf(particles, (size_t)props->particles.count * sizeof *particles) +
                           (uint64_t)props->triangles.count};
    bool isNew = false;
    m3Actor* actor = addProp(stage, figure, color, &isNew);
    if (isNew) {
        listSkin(props, actor, m3SoftBody_GetVolume(world, body) > 0.0f ? radius : 0.0f);
        m3Stage_Seal(stage, actor);
    }
}

void m3Props_Add(m3Props* props, m3Stage* stage, const m3World* world) {
    M3_FETCH(props->joints, m3World_GetJointViews, world);
    for (int32_t i = 0; i < props->joints.count; ++i) {
        addJoint(stage, props->joints.items + i);
    }
    M3_FETCH(props->vehicles, m3World_GetVehicles, world);
    for (int32_t i = 0; i < props->vehicles.count; ++i) {
        addWheels(props, stage, world, props->vehicles.items[i]);
    }
    M3_FETCH(props->softBodies, m3World_GetSoftBodies, world);
    for (int32_t i = 0; i < props->softBodies.count; ++i) {
        addSoftBody(props, stage, world, props->softBodies.items[i]);
    }
}

void m3Props_Free(m3Props* props) {
    free(props->joints.items);
    free(props->softBodies.items);
    free(props->particles.items);
    free(props->links.items);
    free(props->triangles.items);
    free(props->skin.items);
    free(props->vehicles.items);
    free(props->wheels.items);
}
