#include "destruction/weld.h"

#include "destruction/destruction.h"

// A visit to every chunk that could weld to one.
typedef struct Survey {
    m3Destruction* destruction;
    int32_t slot;
    int32_t leavingShape, leavingBody; // to be passed over, or M3_NONE
    void (*meet)(const struct Survey* survey, int32_t other, int32_t face);
} Survey;

static bool isUpright(m3Quat q) {
    return q.x == 0.0f && q.y == 0.0f && q.z == 0.0f;
}

static bool visitChunk(int32_t other, void* context) {
    const Survey* survey = context;
    const m3Dynamics* dynamics = survey->destruction->dynamics;
    const m3VoxelShape* records = survey->destruction->shapes;
    const m3Shape* shape = dynamics->shapes + other;
    float cellSize = records[survey->slot].view.cellSize;
    if (shape->type != m3_voxelChunkShape || records[other].view.cellSize != cellSize ||
        other == survey->leavingShape || shape->body == survey->leavingBody) {
        return true;
    }
    m3Pose own = m3ShapePose(dynamics, dynamics->shapes + survey->slot);
    m3Pose pose = m3ShapePose(dynamics, shape);
    m3Vec3 offset = m3SubPos(pose.position, own.position);
    for (int32_t face = 0; face < 6 && isUpright(own.rotation) && isUpright(pose.rotation);
         ++face) {
        float width = (face & 1 ? 1.0f : -1.0f) * M3_CHUNK_SIDE * cellSize;
        if (m3IsZero(m3Sub(offset, m3AlongAxis(face >> 1, width)))) {
            survey->meet(survey, other, face);
        }
    }
    return true;
}

// A neighbour's cells may be anywhere in its cube, so this looks at the whole of all six.
static void run(Survey survey) {
    const m3Dynamics* dynamics = survey.destruction->dynamics;
    if (dynamics->bodies[dynamics->shapes[survey.slot].body].isEnabled) {
        m3CellBox cube = m3CellSet_Range(&survey.destruction->shapes[survey.slot].matter.cells);
        m3Bounds bounds = m3CellBounds(survey.destruction, survey.slot, cube, M3_CHUNK_SIDE + 1);
        m3VisitShapes(dynamics, &bounds, m3_staticShapes, visitChunk, &survey);
    }
}

static void join(m3Destruction* destruction, int32_t slot, int32_t face, int32_t other) {
    m3VoxelShape* chunk = m3ChangeVoxelShape(destruction, slot);
    if (other == M3_NONE || chunk->welds[face] == M3_NONE || other < chunk->welds[face]) {
        chunk->welds[face] = other;
        chunk->view.welds[face] = other == M3_NONE ? NULL : &destruction->shapes[other].view;
    }
}

static void joinOneWay(const Survey* survey, int32_t other, int32_t face) {
    join(survey->destruction, survey->slot, face, other);
}

static void joinBothWays(const Survey* survey, int32_t other, int32_t face) {
    join(survey->destruction, survey->slot, face, other);
    join(survey->destruction, other, face ^ 1, survey->slot);
    m3ExpireManifolds(survey->destruction->dynamics, other);
}

// The neighbour may have a second chunk in the same place to weld to.
static void part(const Survey* survey, int32_t other, int32_t face) {
    m3Destruction* destruction = survey->destruction;
    join(destruction, other, face ^ 1, M3_NONE);
    run((Survey){destruction, other, survey->leavingShape, survey->leavingBody, joinOneWay});
    m3ExpireManifolds(destruction->dynamics, other);
}

void m3FindWelds(m3Destruction* destruction, int32_t slot) {
    run((Survey){destruction, slot, M3_NONE, M3_NONE, joinOneWay});
}

void m3Weld(m3Destruction* destruction, int32_t slot) {
    run((Survey){destruction, slot, M3_NONE, M3_NONE, joinBothWays});
}

void m3Unweld(m3Destruction* destruction, int32_t slot, int32_t leavingBody) {
    run((Survey){destruction, slot, slot, leavingBody, part});
    for (int32_t face = 0; face < 6; ++face) {
        join(destruction, slot, face, M3_NONE);
    }
}

void m3ExpireWeldedManifolds(m3Destruction* destruction, int32_t slot) {
    for (int32_t face = 0; face < 6; ++face) {
        if (destruction->shapes[slot].welds[face] != M3_NONE) {
            m3ExpireManifolds(destruction->dynamics, destruction->shapes[slot].welds[face]);
        }
    }
}
