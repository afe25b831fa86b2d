// Random calls, made from the ops' own schemas, so that a new op is walked as soon as it exists.
#pragma once

#include <float.h>
#include <math.h>

#include "walk_soft.h"
#include "world/world.h"
#include "worlds.h"

typedef struct Walk {
    Random random;
    int32_t extremeIn, badIn; // one value in so many is at a limit, or wrong; zero for never
    const m3World* world;     // that the ids come from
    const m3Op* op;
    m3Memory memory; // of the present call
    m3Grid* grid;
    Bytes snapshot;
} Walk;

static inline uint64_t seedCount(uint64_t usual) {
    const char* text = getenv("MORTAR_WALKS");
    return text ? strtoull(text, NULL, 10) : usual;
}

// Vetoes about one contact in three, by nothing but its arguments.
static inline bool vetoSome(m3ShapeId a, m3ShapeId b, m3Pos3 point, m3Vec3 normal,
                            void* vetoCount) {
    (void)normal;
    bool keeps =
        m3HashBytes((uint64_t)a.index1 + (uint64_t)b.index1, &point, sizeof point) % 3 != 0;
    *(int32_t*)vetoCount += !keeps;
    return keeps;
}

static inline bool oneIn(Walk* walk, int32_t odds) {
    return odds > 0 && randomInt(&walk->random, 1, odds) == 1;
}

static inline bool isNamed(const m3Field* field, const char* name) {
    return strcmp(field->name, name) == 0;
}

static inline bool opMentions(const m3Op* op, const char* part) {
    return strstr(op->arguments.name, part) != NULL;
}

// Every mesh and height field has six points and four triangles, so that any paint fits it.
static inline double meshNumber(Walk* walk, const m3Field* field) {
    static const struct {
        const char* name;
        int32_t low, high;
    } ranges[] = {{"vertexCount", 6, 6},   {"heightCount", 6, 6},   {"columnCount", 2, 3},
                  {"triangleCount", 4, 4}, {"materialCount", 2, 3}, {"triangleMaterials", 0, 1}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; ++i) {
        if (isNamed(field, ranges[i].name)) {
            return randomInt(&walk->random, ranges[i].low, ranges[i].high);
        }
    }
    return -1.0;
}

static inline double tameNumber(Walk* walk, const m3Field* field) {
    double suited = softNumber(&walk->random, walk->op, field);
    suited = suited >= 0.0 ? suited : meshNumber(walk, field);
    if (suited >= 0.0) {
        return suited;
    }
    bool isReal = field->type == m3_floatField || field->type == m3_doubleField;
    double low = field->hasMin ? field->min : isReal ? -1.5 : isNamed(field, "upper") ? 2.0 : 0.0;
    double span = field->hasMin && isReal ? 1.0 : isNamed(field, "lower") || isReal ? 3.0 : 5.0;
    double value = low + span * (double)randomFloat(&walk->random, 0.02f, 1.0f);
    if (isNamed(field, "dt")) {
        return 1.0 / 60.0;
    }
    if (field->type == m3_boolField) {
        return oneIn(walk, 2);
    }
    return field->hasMax && value > field->max ? field->max : value;
}

static inline double pickNumber(Walk* walk, const m3Field* field) {
    bool isReal = field->type == m3_floatField || field->type == m3_doubleField;
    double most = field->hasMax ? field->max : field->limit > 0.0 ? field->limit : INT32_MAX;
    double least = field->hasMin ? field->min : -most;
    if (field->type != m3_boolField && oneIn(walk, walk->badIn)) {
        double bad[] = {2.0 * most + 1.0, 2.0 * least - 1.0, NAN, INFINITY, -INFINITY};
        return bad[randomInt(&walk->random, 0, isReal ? 4 : 1)];
    }
    if (field->type != m3_boolField && oneIn(walk, walk->extremeIn)) {
        double extreme[] = {most, least, 0.0, FLT_TRUE_MIN, 1e-20, 1e-5, 0.01 * most};
        return extreme[randomInt(&walk->random, 0, 6)];
    }
    return tameNumber(walk, field);
}

static inline void storeNumber(m3FieldType type, double value, void* to) {
    if (type == m3_floatField) {
        *(float*)to = (float)value;
    } else if (type == m3_doubleField) {
        *(double*)to = value;
    } else {
        int64_t whole = (int64_t)value;
        memcpy(to, &whole, m3ScalarSize(type));
    }
}

// Whether a joint has the part that the op changes.
static inline bool suitsJointOp(const m3Op* op, const m3Joint* joint) {
    static const struct {
        const char* part;
        m3JointType type;
    } owners[] = {{"Length", m3_distanceJoint},   {"Cone", m3_sphericalJoint},
                  {"Steering", m3_wheelJoint},    {"SetTarget", m3_motorJoint},
                  {"Budgets", m3_motorJoint},     {"Ratio", m3_gearJoint},
                  {"AxisRange", m3_genericJoint}, {"SpringTarget", m3_revoluteJoint}};
    for (size_t i = 0; i < sizeof owners / sizeof *owners; ++i) {
        if (opMentions(op, owners[i].part)) {
            return joint->type == owners[i].type;
        }
    }
    return !opMentions(op, "Motor") || m3KindOf(joint)->motor;
}

static inline bool suitsOp(const Walk* walk, m3IdKind kind, int32_t slot) {
    if (opMentions(walk->op, "Mesh") || opMentions(walk->op, "HeightField")) {
        return kind == m3_shapeIdKind ? m3HasMesh(m3ShapeAt(walk->world, slot))
                                      : m3BodyAt(walk->world, slot)->type == m3_staticBody;
    }
    if (kind == m3_jointIdKind) {
        return suitsJointOp(walk->op, &walk->world->state->dynamics.joints.joints[slot]);
    }
    if (kind != m3_shapeIdKind || !(opMentions(walk->op, "Voxel") || opMentions(walk->op, "Pin"))) {
        return true;
    }
    m3ShapeType type = walk->world->state->dynamics.shapes[slot].type;
    return type == m3_voxelChunkShape || type == m3_volumeShape;
}

// A live id that suits the op, if a few tries find one; otherwise a stale or null one.
static inline m3BodyId pickId(Walk* walk, m3IdKind kind) {
    const m3Slots* slots = m3SlotsOf(walk->world, kind);
    m3BodyId id = {0};
    for (int32_t tries = 0; tries < 12 && slots->end > 0; ++tries) {
        int32_t slot = randomInt(&walk->random, 0, slots->end - 1);
        id = (m3BodyId){slot + 1, slots->generations[slot]};
        if (m3Slots_IsLive(slots, slot) && suitsOp(walk, kind, slot)) {
            break;
        }
    }
    if (oneIn(walk, walk->badIn)) {
        id = oneIn(walk, 2) ? (m3BodyId){id.index1, id.generation + 1}
                            : (m3BodyId){(int32_t)randomBits(&walk->random), 0};
    }
    return id;
}

static inline uint64_t pickFragment(Walk* walk) {
    m3FragmentEvents fragments = m3World_GetFragmentEvents(walk->world);
    return fragments.count > 0
               ? fragments.events[randomInt(&walk->random, 0, fragments.count - 1)].id
               : randomBits(&walk->random);
}

// Scattered boxes, so that an edit soon cuts something loose.
static inline m3Grid* pickGrid(Walk* walk) {
    int32_t side = oneIn(walk, 4) ? 14 : 7;
    m3DestroyGrid(walk->grid);
    assert_ok(m3CreateGrid(side, side, side, NULL, &walk->grid));
    for (int32_t box = 0; box < 5; ++box) {
        int32_t lower[3], upper[3];
        for (int32_t axis = 0; axis < 3; ++axis) {
            lower[axis] = randomInt(&walk->random, 0, 3);
            upper[axis] = randomInt(&walk->random, lower[axis], side - 1);
        }
        assert_ok(m3Grid_FillBox(walk->grid, lower, upper, randomInt(&walk->random, 1, 3)));
    }
    return walk->grid;
}

static inline void fillRecord(Walk* walk, const m3Schema* schema, void* record, bool isDef);

static inline void fillElement(Walk* walk, const m3Field* field, char* element) {
    if (field->type == m3_recordField) {
        fillRecord(walk, field->record, element, field->record->defaults != NULL);
    } else if (field->type == m3_idField) {
        *(m3BodyId*)element = pickId(walk, (m3IdKind)field->idKind);
    } else if (field->type == m3_rotationField) {
        m3Quat rotation = oneIn(walk, 3) ? M3_IDENTITY_QUAT : randomRotation(&walk->random);
        rotation.w += oneIn(walk, walk->badIn) ? (oneIn(walk, 2) ? NAN : 3.0f) : 0.0f;
        *(m3Quat*)element = rotation;
    } else if (isNamed(field, "fragment")) {
        *(uint64_t*)element = pickFragment(walk);
    } else {
        for (size_t at = 0; at < field->size; at += m3ScalarSize(field->type)) {
            storeNumber(field->type, pickNumber(walk, field), element + at);
        }
    }
}

static inline const void* pickPointee(Walk* walk, const m3Field* field, void* record) {
    if (oneIn(walk, walk->badIn)) {
        return NULL;
    }
    if (field->type == m3_textField) {
        return oneIn(walk, walk->badIn) ? "\xff" : oneIn(walk, 2) ? "crate" : "br\xc3\xb8 wood";
    }
    if (field->type == m3_opaqueField) {
        return pickGrid(walk);
    }
    if (walk->op == &m3World_RestoreEntry) {
        size_t cut = oneIn(walk, walk->badIn / 8) ? 1 : 0;
        *(size_t*)m3FieldElements(field->countField, record) = walk->snapshot.size - cut;
        return walk->snapshot.data;
    }
    if (field->countField) {
        double count = tameNumber(walk, field->countField);
        storeNumber(field->countField->type, count, m3FieldElements(field->countField, record));
    }
    size_t count = m3FieldCount(field, record);
    char* elements = m3Reserve(&walk->memory, count, field->size);
    for (size_t i = 0; i < count; ++i) {
        if (count == M3_CHUNK_CELLS) {
            bool isSolid = i % 16 < 5 && i / 16 % 16 < 6 && i / 256 < 5 && !oneIn(walk, 3);
            storeNumber(field->type, isSolid, elements + i * field->size);
        } else {
            fillElement(walk, field, elements + i * field->size);
        }
    }
    return elements;
}

// A def mostly keeps its defaults, or few bodies would be enabled and few shapes collide.
static inline void fillRecord(Walk* walk, const m3Schema* schema, void* record, bool isDef) {
    m3ResetRecord(schema, record);
    for (int32_t i = 0; i < schema->fieldCount; ++i) {
        const m3Field* field = &schema->fields[i];
        bool matters = isNamed(field, "type") || isNamed(field, "position") ||
                       isNamed(field, "index") || isNamed(field, "heights") ||
                       isNamed(field, "columnCount") || isNamed(field, "voxelCarve") ||
                       isNamed(field, "enablePreSolve") || isNamed(field, "stress") ||
                       isSoftEssential(field) || field->type == m3_idField;
        if (field->isCount || (isDef && !matters && !oneIn(walk, 5))) {
            continue;
        }
        if (field->form == m3_inlineForm) {
            for (size_t k = 0; k < field->count; ++k) {
                fillElement(walk, field, (char*)record + field->offset + k * field->size);
            }
        } else {
            const void* pointee = field->form == m3_pointerForm
                                      ? pickPointee(walk, field, record)
                                      : m3Reserve(&walk->memory, 1, field->size);
            memcpy((char*)record + field->offset, &pointee, sizeof pointee);
        }
    }
}

static inline const m3Op* pickOp(Walk* walk) {
    if (oneIn(walk, 8)) {
        return &m3World_StepEntry;
    }
    if (m3World_GetFragmentEvents(walk->world).count > 0 && oneIn(walk, 4)) {
        return oneIn(walk, 2) ? &m3Body_AdoptFragmentEntry : &m3World_MarkFragmentSpawnedEntry;
    }
    for (;;) {
        const m3Op* op = m3_ops[randomInt(&walk->random, 0, M3_OP_CODE_END - 1)];
        if (op && (op != &m3World_RestoreEntry || oneIn(walk, 4))) {
            return op;
        }
    }
}

// Picks walk->op, and returns arguments for it that last until the next call.
static inline const void* nextCall(Walk* walk) {
    m3ReleaseAll(&walk->memory);
    if (!walk->snapshot.data || oneIn(walk, 40)) {
        free(walk->snapshot.data);
        walk->snapshot = snapshotOf(walk->world);
    }
    walk->op = pickOp(walk);
    void* arguments = m3Reserve(&walk->memory, 1, walk->op->arguments.size + 1);
    fillRecord(walk, &walk->op->arguments, arguments, false);
    return arguments;
}

static inline const m3Op* firstMissing(const bool succeeded[M3_OP_CODE_END]) {
    for (int32_t code = 0; code < M3_OP_CODE_END; ++code) {
        if (m3_ops[code] && !succeeded[code]) {
            return m3_ops[code];
        }
    }
    return NULL;
}

static inline void endWalk(Walk* walk) {
    m3ReleaseAll(&walk->memory);
    m3DestroyGrid(walk->grid);
    free(walk->snapshot.data);
}
