#include "systems/ground.h"

#include "collision/cells/view.h"
#include "collision/mesh/mesh_collider.h"
#include "dynamics/manifold.h"
#include "geometry/double3.h"
#include "systems/reactions.h"

// A short ray back through the point finds its cell or triangle.
static uint8_t materialAt(const m3Shape* shape, m3Vec3 point, m3Vec3 normal) {
    const m3Collider* collider = &shape->collider;
    m3Vec3 origin = m3MulAdd(point, M3_LINEAR_SLOP, normal);
    m3Vec3 translation = m3Scale(-2.0f * M3_LINEAR_SLOP, normal);
    m3Crossing crossing;
    m3LocalHit ray;
    if (collider->type == m3_meshCollider) {
        bool crosses = m3Mesh_FindCrossing(collider->mesh.mesh, origin, translation, true, 0.0, 1.0,
                                           &crossing);
        return crosses ? collider->mesh.materials[crossing.triangle] : 0;
    }
    const m3CellView* view = collider->cells;
    return m3Collider_CastRay(collider, origin, translation, 1.0f, &ray)
               ? (uint8_t)m3CellSet_Value(view->set, view->pool, m3CellFromArray(ray.cell))
               : 0;
}

m3Surface m3SurfaceAt(const m3Dynamics* dynamics, const m3ProbeHit* hit) {
    const m3Shape* shape = dynamics->shapes + hit->shape;
    m3Pose pose = m3ShapePose(dynamics, shape);
    uint8_t material = shape->cellSurfaces ? materialAt(shape, m3LocalPoint(pose, hit->point),
                                                        m3InvRotate(pose.rotation, hit->normal))
                                           : 0;
    m3Surface surface = m3SurfaceOf(shape, material);
    surface.velocity = m3Across(m3Rotate(pose.rotation, surface.velocity), hit->normal);
    return surface;
}

m3Vec3 m3ComingVelocity(const m3Body* body, m3Pos3 point, float dt) {
    if (!body->hasTarget) {
        return m3VelocityAt(body, point);
    }
    m3Pos3 target = m3WorldPoint(body->target, m3LocalPoint(m3PoseOf(body), point));
    return m3Scale(1.0f / dt, m3SubPos(target, point));
}

float m3MobilityAt(const m3Body* body, m3Pos3 point, m3Vec3 direction) {
    m3Vec3 turn = m3Cross(m3SubPos(point, body->center), direction);
    return m3Dot(direction, m3MulEach(m3InverseMassOf(body), direction)) +
           m3Dot(turn, m3MulMV(m3InverseInertiaOf(body), turn));
}

void m3PressBody(m3Body* body, m3Vec3 force, m3Vec3 arm, m3Vec3 torque) {
    if (m3IsAwakeDynamic(body) && m3IsFinite(force) && m3IsFinite(torque)) {
        m3Double3 turn = m3AddD(m3Widen(torque), m3CrossD(m3Widen(arm), m3Widen(force)));
        m3AddLoad(body, (double[3]){force.x, force.y, force.z},
                  (double[3]){turn.x, turn.y, turn.z});
    }
}
