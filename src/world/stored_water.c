// Water in snapshots, and the reactions that it shares with soft bodies.
#include "world/stored.h"

#define WATER(member, ...) M3_STORED(m3Water, member, __VA_ARGS__)
#define REACTION(member) M3_STORED(m3Reaction, member, .limit = 2.0f * M3_REACTION_LIMIT)

static const m3Field waterFields[] = {
    WATER(bounds.lower, .limit = M3_POSITION_LIMIT),
    WATER(bounds.upper, .limit = M3_POSITION_LIMIT),
    WATER(flow, .limit = M3_SPEED_LIMIT),
    WATER(density, M3_FROM(0), .limit = M3_DENSITY_LIMIT),
    WATER(drag, M3_FROM(0), .limit = M3_RATIO_LIMIT),
    WATER(formDrag, M3_FROM(0), .limit = M3_RATIO_LIMIT),
    WATER(waveDrag, M3_FROM(0), .limit = M3_RATIO_LIMIT),
};

static const m3Field reactionFields[] = {
    M3_STORED(m3Reaction, generation, M3_ANY),
    REACTION(hold.linear),
    REACTION(hold.angular),
    REACTION(pull.linear),
    REACTION(pull.angular),
};

static const m3Schema waterTable = M3_TABLE("water", m3Water, waterFields);
static const m3Schema reactionTable = M3_TABLE("reaction", m3Reaction, reactionFields);

void m3WriteWaters(m3Writer* writer, const m3State* state) {
    const m3Waters* waters = &state->systems.waters;
    m3Table table;
    m3WriteSlots(writer, &waters->slots);
    m3WriteTable(writer, &waterTable, &table);
    for (int32_t slot = 0; slot < waters->slots.end; ++slot) {
        if (m3Slots_IsLive(&waters->slots, slot)) {
            m3WriteRow(writer, &table, waters->waters + slot);
        }
    }
}

void m3ReadWaters(m3Reader* reader, m3State* state) {
    m3Waters* waters = &state->systems.waters;
    m3Table table;
    m3ReadSlots(reader, &waters->slots, "waterCapacity");
    m3ReadTable(reader, &waterTable, &table);
    for (int32_t slot = 0; slot < waters->slots.end && !m3Reader_Failed(reader); ++slot) {
        if (m3Slots_IsLive(&waters->slots, slot) &&
            m3ReadRow(reader, &table, waters->waters + slot) &&
            !m3HasVolume(waters->waters[slot].bounds)) {
            m3Reader_Fail(reader, m3_errorFormat, "a box of water has no volume");
        }
    }
}

// Each row follows its body's slot plus one, and a zero ends them.
void m3WriteReactions(m3Writer* writer, const m3State* state) {
    const m3Reactions* reactions = &state->systems.reactions;
    m3Table table;
    m3WriteTable(writer, &reactionTable, &table);
    for (int32_t slot = 0; m3Bitset_Next(&reactions->known, &slot); ++slot) {
        m3WriteCount(writer, (uint64_t)slot + 1);
        m3WriteRow(writer, &table, reactions->reactions + slot);
    }
    m3WriteCount(writer, 0);
}

void m3ReadReactions(m3Reader* reader, m3State* state) {
    m3Table table;
    m3ReadTable(reader, &reactionTable, &table);
    for (int32_t last = 0;;) {
        int32_t index1 = (int32_t)m3ReadCount(reader, (uint64_t)state->dynamics.bodySlots.end);
        if (index1 == 0) {
            return;
        }
        if (index1 <= last) {
            m3Reader_Fail(reader, m3_errorFormat, "the bodies are out of order");
            return;
        }
        m3ReadRow(reader, &table, m3Reactions_Add(&state->systems.reactions, index1 - 1));
        last = index1;
    }
}
