// Shapes and bodies that are removed, moved or changed as a whole, and what that brings down.
#include "destruction/search.h"
#include "destruction/weld.h"

void m3Disturb(m3Destruction* destruction, m3Bounds bounds) {
    m3Disturbance* noted = &destruction->disturbance;
    *noted = (m3Disturbance){true, noted->isPending ? m3JoinBounds(noted->bounds, bounds) : bounds};
}

void m3DisturbShape(m3Destruction* destruction, int32_t shape) {
    const m3Dynamics* dynamics = destruction->dynamics;
    m3Disturb(destruction, m3ShapeBounds(dynamics, dynamics->shapes + shape));
    m3NoticeShape(destruction, shape);
}

static void disturbBody(m3Destruction* destruction, int32_t slot) {
    const m3Dynamics* dynamics = destruction->dynamics;
    const m3Body* body = dynamics->bodies + slot;
    m3Disturb(destruction, (m3Bounds){body->position, body->position});
    for (int32_t shape = body->firstShape; shape != M3_NONE; shape = dynamics->shapes[shape].next) {
        m3DisturbShape(destruction, shape);
    }
}

// Nothing here can be refused, so what has no room to fall stays standing.
static void settle(m3Destruction* destruction) {
    if (destruction->search->table.count > 0 && !m3CommitEdit(destruction, m3_keepNothing)) {
        destruction->counters->voxelEditsRefused += 1;
    }
}

static void forgetProofs(m3Destruction* destruction, int32_t body) {
    const m3Shape* shapes = destruction->dynamics->shapes;
    for (int32_t shape = destruction->dynamics->bodies[body].firstShape; shape != M3_NONE;
         shape = shapes[shape].next) {
        if (m3HasCells(shapes + shape)) {
            m3ChangeVoxelShape(destruction, shape)->isProven = false;
            destruction->shapes[shape].searchDebt = 0;
        }
    }
}

// Takes a body out of the static scenery, if it is in it, and says whether it was.
static bool lift(m3Destruction* destruction, int32_t body) {
    const m3Shape* shapes = destruction->dynamics->shapes;
    if (m3SearchOf(destruction, body) != M3_NONE) {
        return false;
    }
    m3BeginEdit(destruction, m3_editCause);
    for (int32_t shape = destruction->dynamics->bodies[body].firstShape; shape != M3_NONE;
         shape = shapes[shape].next) {
        m3SeedAround(destruction, shape, body);
        if (shapes[shape].type == m3_voxelChunkShape) {
            m3Unweld(destruction, shape, body);
        }
    }
    return true;
}

// Puts it back, as it now is.
static void setDown(m3Destruction* destruction, int32_t body, bool wasLifted) {
    const m3Shape* shapes = destruction->dynamics->shapes;
    forgetProofs(destruction, body);
    m3NoticeBody(destruction, body);
    for (int32_t shape = destruction->dynamics->bodies[body].firstShape; shape != M3_NONE;
         shape = shapes[shape].next) {
        if (shapes[shape].type == m3_voxelChunkShape) {
            m3Weld(destruction, shape);
        }
    }
    if (wasLifted) {
        settle(destruction);
    }
}

static void release(m3Destruction* destruction, int32_t shape) {
    m3Matter* matter = &m3ChangeVoxelShape(destruction, shape)->matter;
    *(matter->palette ? &destruction->volumeCount : &destruction->chunkCount) -= 1;
    m3SetFragile(destruction, shape, false);
    m3SetStress(&destruction->stress, shape, false);
    m3ReleaseMatter(destruction, matter);
    int32_t list = m3ListSlotOf(destruction, shape);
    destruction->listSlots.generations[list] = 0; // no id names it, so it need never retire
    m3Slots_Give(&destruction->listSlots, list);
}

void m3Destruction_RemoveShape(m3Destruction* destruction, int32_t shape) {
    m3Dynamics* dynamics = destruction->dynamics;
    int32_t body = dynamics->shapes[shape].body;
    bool hasCells = m3HasCells(dynamics->shapes + shape);
    m3BeginEdit(destruction, m3_editCause);
    m3BeginSearch(destruction, m3SearchOf(destruction, body));
    if (dynamics->bodies[body].type != m3_dynamicBody) {
        m3SeedAround(destruction, shape, M3_NONE);
    } else if (hasCells) {
        forgetProofs(destruction, body);
    }
    if (dynamics->shapes[shape].type == m3_voxelChunkShape) {
        m3Unweld(destruction, shape, M3_NONE);
    }
    m3DisturbShape(destruction, shape);
    m3DropPins(destruction, shape);
    m3RemoveShape(dynamics, shape);
    if (hasCells) {
        release(destruction, shape);
    }
    settle(destruction);
}

void m3Destruction_Reshape(m3Destruction* destruction, int32_t shape, m3ShapeType type,
                           m3Geometry geometry) {
    m3Dynamics* dynamics = destruction->dynamics;
    int32_t body = dynamics->shapes[shape].body;
    m3BeginEdit(destruction, m3_editCause);
    m3BeginSearch(destruction, m3SearchOf(destruction, body));
    if (dynamics->bodies[body].type != m3_dynamicBody) {
        m3SeedAround(destruction, shape, M3_NONE);
    }
    m3DisturbShape(destruction, shape);
    m3Reshape(dynamics, shape, type, geometry);
    m3NoticeShape(destruction, shape);
    settle(destruction);
}

void m3Destruction_RemoveBody(m3Destruction* destruction, int32_t body) {
    m3Dynamics* dynamics = destruction->dynamics;
    disturbBody(destruction, body);
    m3NoticeBody(destruction, body);
    m3RemoveJointsOf(dynamics, body);
    bool wasLifted = lift(destruction, body);

    // Dynamics still looks at the cells while it removes their shapes.
    m3Keyed* emptied = destruction->edit->shapes;
    int32_t count = 0;
    for (int32_t shape = dynamics->bodies[body].firstShape; shape != M3_NONE;
         shape = dynamics->shapes[shape].next) {
        m3DropPins(destruction, shape);
        if (m3HasCells(dynamics->shapes + shape)) {
            emptied[count++].value = shape;
        }
    }
    m3RemoveShapesOf(dynamics, body);
    m3RemoveBody(dynamics, body);
    for (int32_t i = 0; i < count; ++i) {
        release(destruction, emptied[i].value);
    }
    if (wasLifted) {
        settle(destruction);
    }
}

void m3Destruction_TeleportBody(m3Destruction* destruction, int32_t body, m3Pose pose) {
    bool wasLifted = lift(destruction, body);
    disturbBody(destruction, body);
    m3TeleportBody(destruction->dynamics, body, pose);
    setDown(destruction, body, wasLifted);
}

void m3Destruction_SetBodyType(m3Destruction* destruction, int32_t body, m3BodyType type) {
    bool wasLifted = type != m3_staticBody && lift(destruction, body);
    m3NoticeBody(destruction, body);
    m3SetBodyType(destruction->dynamics, body, type);
    m3NoticeBody(destruction, body);
    forgetProofs(destruction, body);
    if (wasLifted) {
        settle(destruction);
    }
}

void m3Destruction_EnableBody(m3Destruction* destruction, int32_t body, bool enable) {
    if (enable != destruction->dynamics->bodies[body].isEnabled) {
        bool wasLifted = lift(destruction, body);
        disturbBody(destruction, body);
        m3EnableBody(destruction->dynamics, body, enable);
        setDown(destruction, body, wasLifted);
    }
}
