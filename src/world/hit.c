#include "world/hit.h"

#include "collision/cells/view.h"
#include "dynamics/manifold.h"
#include "world/ranking.h"

void m3SetHitCell(m3RayHit* hit, const m3Collider* collider, const int32_t cell[3]) {
    if (collider->type == m3_cellCollider) {
        const m3CellView* view = collider->cells;
        uint32_t value = m3CellSet_Value(view->set, view->pool, m3CellFromArray(cell));
        hit->hasCell = true;
        hit->material = (int32_t)(value & M3_PAYLOAD_MASK);
        memcpy(hit->cell, cell, sizeof hit->cell);
    }
}

void m3SetHitCellAt(m3RayHit* hit, const m3Collider* collider, m3Vec3 point) {
    if (collider->type != m3_cellCollider) {
        return;
    }
    // The cell that holds the point, and then those that it may have been rounded out of.
    const m3CellView* view = collider->cells;
    for (int32_t corner = -1; corner < 8; ++corner) {
        int32_t cell[3];
        for (int32_t axis = 0; axis < 3; ++axis) {
            float nudge = corner < 0 ? 0.0f : corner >> axis & 1 ? 0.01f : -0.01f;
            float at = m3Component(point, axis) / view->cellSize + nudge;
            cell[axis] =
                m3FloorToInt(m3Clamp(at, (float)view->lower[axis], (float)(view->upper[axis] - 1)));
        }
        if (m3CellSet_Has(view->set, view->pool, m3CellFromArray(cell))) {
            m3SetHitCell(hit, collider, cell);
            return;
        }
    }
}

static void visitPointsOf(const m3Dynamics* dynamics, int32_t edge, m3ContactPointFn* visit,
                          void* context) {
    int32_t slot = edge >> 1, side = edge & 1;
    const m3Contact* contact = &dynamics->contacts[slot];
    m3ContactPoint point = {
        .shape = m3ShapeIdOf(dynamics, contact->shapes[side]),
        .otherShape = m3ShapeIdOf(dynamics, contact->shapes[1 - side]),
        .otherBody = m3BodyIdOf(dynamics, side ? contact->bodyA : contact->bodyB),
    };
    for (int32_t i = 0; i < contact->manifoldCount; ++i) {
        m3WorldManifold placed = m3PlaceManifold(dynamics, slot, i);
        point.normal = side ? placed.normal : m3Neg(placed.normal);

        // The points share the step's impulse as they did its last substep's.
        const float* last = m3ForcesOf(dynamics, slot, i)->normal;
        float sum = last[0] + last[1] + last[2] + last[3];
        for (int32_t k = 0; k < placed.pointCount; ++k, ++point.index) {
            point.point = placed.points[k];
            point.separation = placed.separations[k];
            point.impulse =
                placed.impulse * (sum > 0.0f ? last[k] / sum : 1.0f / (float)placed.pointCount);
            visit(&point, context);
        }
    }
}

void m3VisitContactPoints(const m3Dynamics* dynamics, int32_t shape, m3ContactPointFn* visit,
                          void* context) {
    for (int32_t edge = dynamics->shapes[shape].firstEdge; edge != M3_NONE;
         edge = m3NextEdge(dynamics->contacts, edge)) {
        visitPointsOf(dynamics, edge, visit, context);
    }
}

static bool comesFirst(const void* first, const void* second) {
    const m3ContactPoint *a = first, *b = second;
    if (a->shape.index1 != b->shape.index1) {
        return a->shape.index1 < b->shape.index1;
    }
    int32_t order = a->otherShape.index1 - b->otherShape.index1;
    return order != 0 ? order < 0 : a->index < b->index;
}

static void rank(const m3ContactPoint* point, void* ranking) {
    m3Ranking_Add(ranking, point);
}

int32_t m3Body_GetContactsQuery(const m3World* world, int32_t body, m3ContactPoint* points,
                                int32_t capacity) {
    m3Ranking ranking = {points, sizeof *points, capacity, comesFirst, 0};
    for (int32_t shape = m3BodyAt(world, body)->firstShape; shape != M3_NONE;
         shape = m3ShapeAt(world, shape)->next) {
        m3VisitContactPoints(m3DynamicsOf(world), shape, rank, &ranking);
    }
    return m3Ranking_Finish(&ranking);
}
