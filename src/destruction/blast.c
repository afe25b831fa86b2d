#include "destruction/blast.h"

#include "core/trig.h"

// Nearer than this, in m, a blast counts as inside a shape: the direction to it would be noise.
#define INSIDE_DISTANCE 1e-5f

// No chip reaches further from its centre of mass than this many chip sizes.
#define CHIP_REACH 2.0f

// A chip that gains this speed, in m/s, is slick for the longest time.
#define SLICK_SPEED 0.5f

typedef struct Selection {
    m3Destruction* destruction;
    m3Admission admission;
    bool wantsCells; // else the shapes that can be pushed
    int32_t count;
} Selection;

static bool consider(int32_t slot, void* context) {
    Selection* selection = context;
    const m3Dynamics* dynamics = selection->destruction->dynamics;
    const m3Shape* shape = dynamics->shapes + slot;
    bool canBePushed = !shape->isSensor && dynamics->bodies[shape->body].type == m3_dynamicBody;
    if ((selection->wantsCells ? m3HasCells(shape) : canBePushed) &&
        selection->admission.admits(slot, selection->admission.context)) {
        uint64_t key = selection->wantsCells ? 0 : (uint64_t)shape->body;
        selection->destruction->edit->shapes[selection->count++] = (m3Keyed){key, slot};
    }
    return true;
}

// Lists shapes near a capsule in edit->shapes, in slot order; those to push, by body first.
static int32_t selectShapes(Selection selection, m3Pos3 start, m3Vec3 travel, float radius) {
    m3Aabb path = {m3MinEach(travel, M3_ZERO_VEC3), m3MaxEach(travel, M3_ZERO_VEC3)};
    m3Bounds bounds = m3GrowBounds(m3BoundsAt(start, path), radius);
    m3VisitShapes(selection.destruction->dynamics, &bounds,
                  selection.wantsCells ? m3_allShapes : m3_movingShapes, consider, &selection);
    m3SortKeyed(selection.destruction->edit->shapes, selection.count);
    return selection.count;
}

int32_t m3ListVoxelShapesNear(m3Destruction* destruction, m3Pos3 center, float radius,
                              m3Admission admission) {
    return selectShapes((Selection){destruction, admission, true, 0}, center, M3_ZERO_VEC3, radius);
}

static void draftShapes(m3Destruction* destruction, const m3CarveDef* cut, m3Admission admission) {
    Selection selection = {destruction, admission, true, 0};
    int32_t count = selectShapes(selection, cut->position, cut->translation, cut->radius);
    for (int32_t i = 0; i < count; ++i) {
        m3DraftOf(destruction, destruction->edit->shapes[i].value);
    }
}

// Returns the number of cells that it emptied.
static int64_t carveDrafts(m3Destruction* destruction, const m3CarveDef* cut,
                           const m3Blast* blast) {
    int64_t cleared = 0;
    for (int32_t i = 0; i < destruction->edit->draftCount; ++i) {
        m3CarveDraft(destruction, destruction->edit->drafts + i, cut, blast);
        cleared += destruction->edit->drafts[i].carve.cellCount;
    }
    return cleared;
}

bool m3Carve(m3Destruction* destruction, const m3CarveDef* def, m3Admission admission,
             int64_t* cleared) {
    m3BeginEdit(destruction, m3_editCause);
    draftShapes(destruction, def, admission);
    int64_t count = carveDrafts(destruction, def, NULL);
    bool hasRoom = m3CommitEdit(destruction, m3_keepNothing);
    *cleared = hasRoom ? count : 0;
    return hasRoom;
}

// What a blast does to one body, about its centre of mass.
typedef struct Push {
    m3Vec3 linear, angular;
    bool isReached;
} Push;

static void addPush(const m3Destruction* destruction, const m3Blast* blast, int32_t slot,
                    Push* push) {
    const m3ExplosionDef* def = blast->def;
    const m3Shape* shape = destruction->dynamics->shapes + slot;
    const m3Body* body = destruction->dynamics->bodies + shape->body;
    m3Pose pose = m3ShapePose(destruction->dynamics, shape);
    m3Vec3 local = m3LocalPoint(pose, def->position);
    m3Vec3 nearest;
    if (!m3Collider_ClosestPoint(&shape->collider, local, &nearest)) {
        return;
    }
    m3Vec3 away = m3Rotate(pose.rotation, m3Sub(nearest, local));
    float distance = m3Length(away);
    bool isInside = distance < INSIDE_DISTANCE;
    m3Pos3 point = m3WorldPoint(pose, nearest);
    if (!(distance <= def->radius + def->falloff) ||
        (!isInside && !m3IsInCone(blast, blast->axis, m3Widen(away))) ||
        (def->occlusion && m3IsShielded(destruction, def, point))) {
        return;
    }
    push->isReached = true;
    m3Vec3 direction = m3Normalize(isInside ? m3SubPos(body->center, def->position) : away);
    if (def->impulsePerArea == 0.0f || m3IsZero(direction)) {
        return;
    }
    float strength = m3BlastStrength(def, distance);
    float area = m3Collider_ShadowArea(&shape->collider, m3InvRotate(pose.rotation, direction));
    m3Vec3 impulse = m3Scale(def->impulsePerArea * area * strength, direction);
    push->linear = m3Add(push->linear, impulse);
    if (!isInside) {
        push->angular = m3Add(push->angular, m3Cross(m3SubPos(point, body->center), impulse));
    }
}

// Chips are known by their size, and by having met nothing yet.
static bool isFreshChip(const m3Destruction* destruction, const m3Body* body, float chipSize) {
    const m3Shape* shape = destruction->dynamics->shapes + body->firstShape;
    float cellSize = m3HasCells(shape) ? destruction->shapes[body->firstShape].view.cellSize : 0.0f;
    return chipSize > 0.0f && shape->contactCount == 0 &&
           body->reach <= CHIP_REACH * m3Max(chipSize, cellSize);
}

static void pushBody(m3Destruction* destruction, const m3Blast* blast, int32_t slot, Push push) {
    m3Dynamics* dynamics = destruction->dynamics;
    m3Body* body = dynamics->bodies + slot;
    m3Motion motion = m3MotionAfterImpulse(body, push.linear, M3_ZERO_VEC3, push.angular);
    m3SetMotion(dynamics, slot, &motion);

    // Chips fit their hole exactly, so friction would lock them in it however hard they were hit.
    if (isFreshChip(destruction, body, blast->def->shatter)) {
        float share = m3Min(m3Length(push.linear) / (SLICK_SPEED * body->mass), 1.0f);
        body->slickTime = m3Max(body->slickTime, share * M3_MAX_SLICK_TIME);
    }
}

static void pushBodies(m3Destruction* destruction, const m3Blast* blast, m3Admission admission) {
    m3Dynamics* dynamics = destruction->dynamics;
    const m3ExplosionDef* def = blast->def;
    const m3Keyed* shapes = destruction->edit->shapes;
    int32_t count = selectShapes((Selection){destruction, admission, false, 0}, def->position,
                                 M3_ZERO_VEC3, def->radius + def->falloff);
    for (int32_t i = 0; i < count;) {
        int32_t body = (int32_t)shapes[i].key;
        Push push = {0};
        for (; i < count && shapes[i].key == (uint64_t)body; ++i) {
            addPush(destruction, blast, shapes[i].value, &push);
        }
        if (push.isReached) {
            m3WakeBody(dynamics, body);
        }
        if (!m3IsZero(push.linear) || !m3IsZero(push.angular)) {
            pushBody(destruction, blast, body, push);
        }
    }
}

m3Blast m3MakeBlast(const m3ExplosionDef* def) {
    // The slack keeps a cell that is exactly on the cone inside it.
    return (m3Blast){.def = def,
                     .axis = m3Narrow(m3NormalizeD(m3Widen(def->direction))),
                     .cosine = m3SinCosOf(def->cone).cosine - 1e-6};
}

static void carveByBlast(m3Destruction* destruction, const m3CarveDef* cut, m3Blast blast) {
    m3Rim rim;
    m3Horizon horizon;
    if (blast.def->ragged > 0.0f) {
        m3Rim_Seed(&rim, blast.def->seed);
        blast.rim = &rim;
    }
    if (blast.def->occlusion) {
        m3FindHorizon(destruction, blast.def, &horizon);
        blast.horizon = &horizon;
    }
    carveDrafts(destruction, cut, &blast);
}

void m3Explode(m3Destruction* destruction, const m3ExplosionDef* def, m3Admission admission) {
    m3Blast blast = m3MakeBlast(def);
    m3CarveDef cut = {.position = def->position, .radius = def->voxelCarve};
    m3BeginEdit(destruction, m3_blastCause);
    destruction->edit->chipSize = def->shatter;
    destruction->edit->seed = def->seed;
    destruction->edit->raisesDust = def->dust;
    if (def->voxelCarve > 0.0f) {
        draftShapes(destruction, &cut, admission);
    }

    // The drafts say what will not outlast the blast. Bodies are pushed while they are whole, so
    // that their pieces share the push.
    pushBodies(destruction, &blast, admission);
    if (destruction->edit->draftCount > 0) {
        carveByBlast(destruction, &cut, blast);
    }
    destruction->counters->voxelCarvesDropped += !m3CommitEdit(destruction, m3_keepChunks);
}
