// Joints from C, and the snapshots of joints that no call could have made.
#include "dynamics/colours.h"
#include "world/world.h"
#include "worlds.h"

// A ball that hangs 2 m under the origin by a hinge, with a second on a rod below it.
typedef struct Rig {
    m3World* world;
    m3BodyId ground, ball;
    m3JointId hinge;
} Rig;

static m3BodyId addBall(m3World* world, double y) {
    m3BodyId body = makeBody(world, m3_dynamicBody, (m3Pos3){0.0, y, 0.0});
    m3ShapeDef def = m3DefaultShapeDef();
    m3ShapeId shape;
    def.mass = 3.0f;
    assert_ok(m3CreateSphereShape(world, body, &def, &(m3Sphere){.radius = 0.5f}, &shape));
    return body;
}

static Rig makeRig(void) {
    Rig rig = {.world = makeWorld(smallWorldDef())};
    rig.ground = makeBody(rig.world, m3_staticBody, (m3Pos3){0.0, 0.0, 0.0});
    rig.ball = addBall(rig.world, -2.0);

    m3RevoluteJointDef hinge = m3DefaultRevoluteJointDef();
    hinge.bodyIdA = rig.ground;
    hinge.bodyIdB = rig.ball;
    hinge.localAnchorB = (m3Vec3){0.0f, 2.0f, 0.0f};
    assert_ok(m3CreateRevoluteJoint(rig.world, &hinge, &rig.hinge));

    m3DistanceJointDef rod = m3DefaultDistanceJointDef();
    m3JointId id;
    rod.bodyIdA = rig.ball;
    rod.bodyIdB = addBall(rig.world, -4.0);
    assert_ok(m3CreateDistanceJoint(rig.world, &rod, &id));
    stepWorld(rig.world, 10);
    return rig;
}

TEST(aHingeBearsWhatHangsFromItAndGoesWithItsBody) {
    Rig rig = makeRig();
    m3Vec3 force = m3Joint_GetReactionForce(rig.world, rig.hinge);
    assert_true(m3Length(m3Sub(force, (m3Vec3){0.0f, 60.0f, 0.0f})) < 0.1f);

    m3JointId first;
    assert_int_equal(2, m3Body_GetJoints(rig.world, rig.ball, &first, 1));
    assert_int_equal(rig.hinge.index1, first.index1);
    assert_ok(m3DestroyBody(rig.world, rig.ball));
    assert_int_equal(0, m3World_GetCounters(rig.world).jointCount);
    assert_result(m3_errorStale, m3DestroyJoint(rig.world, rig.hinge));
    m3DestroyWorld(rig.world);
}

// Spoils the rig in one way, and returns what the refusal should mention; null when there are no
// more ways.
static const char* spoil(m3Dynamics* dynamics, int32_t way, m3Result* result) {
    m3Joint *hinge = &dynamics->joints.joints[0], *rod = &dynamics->joints.joints[1];
    *result = way < 5 ? m3_errorLimit : m3_errorFormat;
    switch (way) {
    case 0:
        dynamics->shapes[0].geometry.size = 1e-5f;
        return "a joint's lever ratio";
    case 1:
        dynamics->shapes[1].body = dynamics->shapes[0].body;
        dynamics->shapes[1].density = 0.0f;
        dynamics->shapes[1].local.position.x = 400.0f;
        dynamics->shapes[1].fatBounds =
            m3BoundsAt((m3Pos3){0}, (m3Aabb){m3Splat(-1e3f), m3Splat(1e3f)});
        return "a body's lever ratio";
    case 2:
        hinge->maxMotorEffort = 2.0f * M3_FORCE_LIMIT;
        return "maxMotorEffort";
    case 3:
        hinge->anchors[0].x = 2.0f * M3_OFFSET_LIMIT;
        return "anchors";
    case 4:
        rod->targets[m3_ownAxis] = 2.0f * M3_OFFSET_LIMIT;
        return "target";
    case 5:
        hinge->lowers[m3_angularXAxis] = 1.0f;
        return "lowerAngle";
    case 6:
        rod->enableMotor = true;
        return "no such part";
    case 7:
        hinge->bodyIds[0].generation += 1;
        return "does not exist";
    case 8:
        hinge->bodyIds[0] = hinge->bodyIds[1];
        return "both ends";
    case 9:
        hinge->colour = rod->colour;
        return "colour";
    case 10:
        rod->colour = M3_NO_COLOUR;
        return "colour";
    case 11:
        m3SetVelocities(dynamics, rod->bodies[1], M3_ZERO_VEC3, M3_ZERO_VEC3);
        dynamics->bodies[rod->bodies[1]].isAsleep = true;
        return "sleeping";
    default:
        return NULL;
    }
}

TEST(aRestoreRefusesWhatNoCallWouldAllow) {
    Rig target = makeRig();
    Bytes before = snapshotOf(target.world);
    const char* words = "";
    for (int32_t way = 0; words; ++way) {
        Rig rig = makeRig();
        m3Result expected;
        words = spoil(m3DynamicsOf(rig.world), way, &expected);
        Bytes bytes = snapshotOf(rig.world);
        m3Result result = m3World_Restore(target.world, bytes.data, bytes.size);
        assert_result(words ? expected : m3_success, result);
        if (words) {
            assert_mentions(lastMessage(target.world), words);
        }
        assertSnapshotIs(before, target.world);
        free(bytes.data);
        m3DestroyWorld(rig.world);
    }
    assert_int_equal(0, misusesOf(target.world));
    free(before.data);
    m3DestroyWorld(target.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aHingeBearsWhatHangsFromItAndGoesWithItsBody),
        cmocka_unit_test(aRestoreRefusesWhatNoCallWouldAllow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
