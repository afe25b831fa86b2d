// The one way in for a change: check, apply, record. And what becomes of a refusal.
#include "world/calls.h"
#include "world/recording.h"

m3Result m3Report(const m3World* world, const m3Error* error) {
    // A query's world is const, but its refusals are no part of what it holds.
    m3Refusals* refusals = (m3Refusals*)&world->refusals;
    if (error->isMisuse) {
        atomic_fetch_add(&refusals->misuseCount, 1);
    }
    while (atomic_exchange(&refusals->isLocked, true)) {
    }
    uint64_t serial = refusals->last.serial + 1;
    refusals->last = *error;
    refusals->last.serial = serial;
    atomic_store(&refusals->isLocked, false);
    return error->result;
}

m3Result m3Refuse(const m3World* world, m3Result result, const char* format, ...) {
    m3Error error;
    va_list arguments;
    va_start(arguments, format);
    m3FailList(&error, result, format, arguments);
    va_end(arguments);
    return m3Report(world, &error);
}

m3Result m3Misuse(const m3World* world, m3Result result, const char* field, const char* format,
                  ...) {
    m3Error error;
    va_list arguments;
    va_start(arguments, format);
    m3FailList(&error, result, format, arguments);
    va_end(arguments);
    if (field && field[0] != '\0') {
        m3Error_Within(&error, "%s", field);
    }
    error.isMisuse = true;
    return m3Report(world, &error);
}

const m3Error* m3World_GetLastError(const m3World* world) {
    static const m3Error noWorld = {m3_errorInvalid, true, 0, "world", "world is null"};
    return world ? &world->refusals.last : &noWorld;
}

void m3World_ReportMisuse(const m3World* world, const char* message) {
    if (world) {
        m3Misuse(world, m3_errorInvalid, NULL, "%s", message ? message : "a misuse");
    }
}

static void zeroResults(const m3Schema* schema, const void* arguments) {
    for (int32_t i = 0; i < schema->fieldCount; ++i) {
        const m3Field* field = &schema->fields[i];
        void* result = field->form == m3_outForm ? m3FieldElements(field, arguments) : NULL;
        if (result) {
            memset(result, 0, field->size);
        }
    }
}

m3Result m3Admit(const m3World* world, const m3Schema* schema, const void* arguments) {
    zeroResults(schema, arguments);
    if (!world) {
        return m3_errorInvalid;
    }
    m3Error error;
    if (m3CheckRecord(world, schema, arguments, &error) == m3_success) {
        return m3_success;
    }
    error.isMisuse = true;
    return m3Report(world, &error);
}

m3Result m3RefuseNull(const m3World* world, const char* field) {
    return world ? m3Misuse(world, m3_errorInvalid, field, "is null") : m3_errorInvalid;
}

m3Result m3BeginChange(m3World* world, m3FloatMode* hostMode) {
    if (!world) {
        return m3_errorInvalid;
    }
    if (atomic_exchange(&world->isChanging, true)) {
        m3Misuse(world, m3_errorState, NULL, "the world is in a step or another change");
        return m3_errorState;
    }
    *hostMode = m3EnterFloatMode();
    return m3_success;
}

void m3EndChange(m3World* world, m3FloatMode hostMode) {
    m3LeaveFloatMode(hostMode);
    atomic_store_explicit(&world->isChanging, false, memory_order_release);
}

// An op may write to whatever it names, and to the body and the cells of a shape that it names.
static void touchNamed(const m3World* world, const m3Schema* schema, const void* arguments) {
    for (int32_t i = 0; i < schema->fieldCount; ++i) {
        const m3Field* field = &schema->fields[i];
        if (field->type != m3_idField || field->form != m3_inlineForm) {
            continue;
        }
        m3BodyId id; // every kind has this layout
        memcpy(&id, m3FieldElements(field, arguments), sizeof id);
        const m3Slots* slots = m3SlotsOf(world, (m3IdKind)field->idKind);
        int32_t slot = m3Slots_Find(slots, id.index1, id.generation);
        if (slot == M3_NONE) {
            continue;
        }
        m3Slots_Touch(slots, slot);
        if (field->idKind == m3_shapeIdKind) {
            m3ChangeBody(m3DynamicsOf(world), m3ShapeAt(world, slot)->body);
            m3ChangeVoxelShape(&world->state->destruction, slot);
        }
    }
}

void m3RecordOp(m3World* world, const m3Op* op, const void* arguments) {
    m3WriteCall(&world->journal, op, arguments);
    m3RecordCall(world, op, arguments);
}

m3Result m3RunOp(m3World* world, const m3Op* op, const void* arguments) {
    m3FloatMode hostMode;
    m3Result result = m3BeginChange(world, &hostMode);
    if (result != m3_success) {
        zeroResults(&op->arguments, arguments);
        return result;
    }
    result = m3Admit(world, &op->arguments, arguments);
    if (result == m3_success) {
        touchNamed(world, &op->arguments, arguments);
        result = op->apply(world, arguments);
        world->state->areMarksBehind = true;
        m3Systems_Settle(&world->state->systems);
    }
    if (op == &m3World_StepEntry && world->answeredStep.shapeCount > 0) {
        op = &m3World_StepWithVetoesEntry;
        arguments = &world->answeredStep;
    }
    if (result == m3_success) {
        m3RecordOp(world, op, arguments);
    }
    m3EndChange(world, hostMode);
    return result;
}
