#include "dynamics/stored.h"

#include "dynamics/colours.h"

int32_t m3ListContacts(const m3Dynamics* dynamics) {
    int32_t count = 0;
    for (int32_t slot = 0; slot < dynamics->contactSlots.end; ++slot) {
        if (m3Slots_IsLive(&dynamics->contactSlots, slot)) {
            dynamics->scratch.keyed[count++] =
                (m3Keyed){m3ContactKey(&dynamics->contacts[slot]), slot};
        }
    }
    m3SortKeyed(dynamics->scratch.keyed, count);
    return count;
}

m3StoredContact m3StoreContact(const m3Contact* contact) {
    m3StoredContact stored = {.reference = contact->reference,
                              .shapeA = contact->shapes[0],
                              .shapeB = contact->shapes[1],
                              .slack = contact->slack,
                              .hint = contact->hint,
                              .isTouching = contact->isTouching,
                              .manifoldCount = contact->manifoldCount};
    for (int32_t i = 0; i < contact->manifoldCount; ++i) {
        stored.buckets[i] = contact->buckets[i];
    }
    return stored;
}

static const char* checkBody(const m3Body* body) {
    bool moves = !m3IsZero(body->linearVelocity) || !m3IsZero(body->angularVelocity);
    if (body->type != m3_dynamicBody && (body->isAsleep || body->restTime != 0.0f)) {
        return "a body that is not dynamic is asleep";
    }
    if (body->type != m3_dynamicBody && body->slickTime != 0.0f) {
        return "a body that is not dynamic is slick";
    }
    if (moves && (body->type == m3_staticBody || body->isAsleep)) {
        return "a static or sleeping body has a velocity";
    }
    if (body->hasTarget && body->type != m3_kinematicBody) {
        return "a body that is not kinematic has a target";
    }
    return NULL;
}

static const char* restoreShape(m3Dynamics* dynamics, int32_t slot, m3CellInfoFn* cellInfo,
                                void* context) {
    const m3Shape* shape = &dynamics->shapes[slot];
    if (!m3Slots_IsLive(&dynamics->bodySlots, shape->body)) {
        return "a shape is on a body that does not exist";
    }
    bool staysStatic =
        shape->type == m3_planeShape || shape->type == m3_voxelChunkShape || m3HasMesh(shape);
    if (staysStatic && dynamics->bodies[shape->body].type != m3_staticBody) {
        return "a plane, a mesh or a chunk is on a body that is not static";
    }
    m3CellInfo cells;
    bool hasCells = shape->type == m3_voxelChunkShape || shape->type == m3_volumeShape;
    if (hasCells && !cellInfo(slot, &cells, context)) {
        return "a chunk or a volume has no cells";
    }
    m3AttachShape(dynamics, slot, hasCells ? &cells : NULL);
    return NULL;
}

static const char* restoreProxy(m3Dynamics* dynamics, int32_t slot, bool hasCache) {
    m3Shape* shape = &dynamics->shapes[slot];
    const m3Body* body = &dynamics->bodies[shape->body];
    if (!body->isEnabled || !hasCache) {
        shape->fatBounds = (m3Bounds){0};
        if (body->isEnabled) {
            m3AddProxy(dynamics, slot);
        }
        return NULL;
    }
    m3Bounds tight = m3ShapeBounds(dynamics, shape);
    if (shape->type != m3_planeShape && !m3BoundsContain(&shape->fatBounds, &tight)) {
        return "a shape is outside its bounds";
    }
    m3InsertProxy(dynamics, slot);

    // Every pair has a side that moves, so searching from those finds whatever was about to change.
    if (body->type != m3_staticBody) {
        m3Bitset_Add(&dynamics->broadPhase.moved, slot);
    }
    return NULL;
}

const char* m3RestoreObjects(m3Dynamics* dynamics, bool hasCache, m3CellInfoFn* cellInfo,
                             void* context) {
    const m3Slots* bodies = &dynamics->bodySlots;
    const m3Slots* shapes = &dynamics->shapeSlots;
    const char* fault = NULL;
    for (int32_t slot = 0; slot < bodies->end && !fault; ++slot) {
        if (m3Slots_IsLive(bodies, slot)) {
            fault = checkBody(&dynamics->bodies[slot]);
            m3AttachBody(dynamics, slot);
        }
    }
    for (int32_t slot = 0; slot < shapes->end && !fault; ++slot) {
        if (m3Slots_IsLive(shapes, slot)) {
            fault = restoreShape(dynamics, slot, cellInfo, context);
        }
    }
    for (int32_t slot = 0; slot < bodies->end && !fault; ++slot) {
        if (m3Slots_IsLive(bodies, slot)) {
            m3DeriveMass(dynamics, &dynamics->bodies[slot]);
            m3UpdateActivity(dynamics, slot);
        }
    }
    for (int32_t slot = 0; slot < shapes->end && !fault; ++slot) {
        if (m3Slots_IsLive(shapes, slot)) {
            fault = restoreProxy(dynamics, slot, hasCache);
        }
    }
    return fault;
}

static const char* checkPair(const m3Dynamics* dynamics, int32_t shapeA, int32_t shapeB) {
    if (!m3Slots_IsLive(&dynamics->shapeSlots, shapeA) ||
        !m3Slots_IsLive(&dynamics->shapeSlots, shapeB)) {
        return "a contact names a shape that does not exist";
    }
    const m3Shape* a = &dynamics->shapes[shapeA];
    const m3Shape* b = &dynamics->shapes[shapeB];
    if (!m3CanPair(dynamics, a, b) ||
        dynamics->bodies[a->body].type > dynamics->bodies[b->body].type ||
        !dynamics->bodies[a->body].isEnabled || !dynamics->bodies[b->body].isEnabled) {
        return "a contact is between shapes that cannot collide";
    }
    // Restored contacts take slots in turn, so the one before is the last.
    int32_t count = dynamics->contactSlots.end;
    if (count > 0 && m3ContactKey(&dynamics->contacts[count - 1]) >= m3PairKey(shapeA, shapeB)) {
        return "the contacts are out of order";
    }
    return NULL;
}

const char* m3RestoreContact(m3Dynamics* dynamics, const m3StoredContact* stored,
                             const m3Manifold* manifolds, const m3Forces* forces) {
    const char* fault = checkPair(dynamics, stored->shapeA, stored->shapeB);
    if (fault) {
        return fault;
    }
    int32_t slot = m3AddContact(dynamics, stored->shapeA, stored->shapeB);
    m3Contact* contact = &dynamics->contacts[slot];
    if (contact->hasSensor ? stored->manifoldCount > 0
                           : stored->isTouching && stored->manifoldCount == 0) {
        return "a sensor's contact and a solid one are mixed up";
    }
    contact->isTouching = stored->isTouching;
    contact->reference = stored->reference;
    contact->slack = stored->slack;
    contact->hint = stored->hint;
    contact->manifoldCount = contact->colouredCount = stored->manifoldCount;
    dynamics->touchingCount += stored->isTouching && !contact->hasSensor;

    m3Body* a = &dynamics->bodies[contact->bodyA];
    m3Body* b = &dynamics->bodies[contact->bodyB];
    for (int32_t i = 0; i < stored->manifoldCount; ++i) {
        int32_t colour = m3BucketColour(stored->buckets[i]);
        if (colour != M3_SHARED_COLOUR && !(m3FreeColours(a, b) >> colour & 1)) {
            return "a manifold has a colour that is not free";
        }
        m3FlipColour(a, b, colour);
        m3Bitset_Add(&dynamics->contactsWithManifolds, slot);
        contact->buckets[i] = stored->buckets[i];
        if (i > 0) {
            contact->spares[i - 1] = dynamics->spares.end++;
        }
        *m3ManifoldOf(dynamics, slot, i) = manifolds[i];
        *m3ForcesOf(dynamics, slot, i) = forces[i];
    }
    return NULL;
}

void m3FinishRestore(m3Dynamics* dynamics) {
    m3Tree_Rebuild(&dynamics->broadPhase.staticTree);
    m3Tree_Rebuild(&dynamics->broadPhase.movingTree);
}
