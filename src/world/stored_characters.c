// Characters in snapshots. Their bodies and capsules are among the others.
#include "world/stored.h"

#define CHARACTER(member, ...) M3_STORED(m3Character, member, __VA_ARGS__)
#define LENGTH M3_FROM(0), .limit = M3_OFFSET_LIMIT
#define EFFORT M3_FROM(0), .limit = M3_FORCE_LIMIT

static const m3Field characterFields[] = {
    CHARACTER(shape.index1, M3_ANY),
    CHARACTER(shape.generation, M3_ANY),
    CHARACTER(standHalfHeight, LENGTH),
    CHARACTER(crouchHalfHeight, LENGTH),
    CHARACTER(mass, M3_FROM(M3_MIN_MASS), .limit = M3_MASS_LIMIT),
    CHARACTER(pushForce, EFFORT),
    CHARACTER(stepHeight, LENGTH),
    CHARACTER(snapDistance, LENGTH),
    CHARACTER(slopeCosine, M3_RANGE(0.07, 1)),
    CHARACTER(lastDt, M3_RANGE(M3_MIN_TIME_STEP, M3_MAX_TIME_STEP)),
    CHARACTER(isCrouched, M3_ANY),
    CHARACTER(isNew, M3_ANY),
    CHARACTER(hasRidden, M3_ANY),
    CHARACTER(wasPushing, M3_ANY),
    CHARACTER(ground.index1, M3_ANY),
    CHARACTER(ground.generation, M3_ANY),
    CHARACTER(groundPoint, .limit = M3_CAST_LIMIT),
    CHARACTER(groundNormal, .limit = 2),
    CHARACTER(groundVelocity, .limit = M3_SPEED_LIMIT),
    CHARACTER(load, EFFORT),
    CHARACTER(airVelocity, .limit = M3_SPEED_LIMIT),
    CHARACTER(stride, .limit = 2 * M3_OFFSET_LIMIT),
};

static const m3Schema characterTable = M3_TABLE("character", m3Character, characterFields);

void m3WriteCharacters(m3Writer* writer, const m3State* state) {
    const m3Characters* characters = &state->systems.characters;
    m3Table table;
    m3WriteSlots(writer, &characters->slots);
    m3WriteTable(writer, &characterTable, &table);
    for (int32_t slot = 0; slot < characters->slots.end; ++slot) {
        if (m3Slots_IsLive(&characters->slots, slot)) {
            m3WriteRow(writer, &table, characters->characters + slot);
        }
    }
}

static const char* faultOf(const m3Dynamics* dynamics, const m3Character* character) {
    int32_t shape = m3FindShape(dynamics, character->shape);
    if (shape == M3_NONE || !m3IsRoundShape(dynamics->shapes + shape)) {
        return "a character has no capsule";
    }
    if (character->ground.index1 != 0 && m3FindShape(dynamics, character->ground) == M3_NONE) {
        return "a character stands on a shape that is not there";
    }
    return character->crouchHalfHeight > character->standHalfHeight
               ? "a character crouches taller than it stands"
               : NULL;
}

void m3ReadCharacters(m3Reader* reader, m3State* state) {
    m3Characters* characters = &state->systems.characters;
    m3Table table;
    m3ReadSlots(reader, &characters->slots, "characterCapacity");
    m3ReadTable(reader, &characterTable, &table);
    for (int32_t slot = 0; slot < characters->slots.end && !m3Reader_Failed(reader); ++slot) {
        m3Character* character = characters->characters + slot;
        if (!m3Slots_IsLive(&characters->slots, slot) || !m3ReadRow(reader, &table, character)) {
            continue;
        }
        const char* fault = faultOf(&state->dynamics, character);
        if (fault) {
            m3Reader_Fail(reader, m3_errorFormat, "%s", fault);
        }
    }
}
