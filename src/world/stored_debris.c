// The debris budget in snapshots.
#include "world/stored.h"

#define DEBRIS(member, ...) M3_STORED(m3Debris, member, __VA_ARGS__)
#define SCRAP(member, ...) M3_STORED(m3Scrap, member, __VA_ARGS__)

static const m3Field debrisFields[] = {
    DEBRIS(budget.maxBodies, M3_FROM(0)),
    DEBRIS(budget.lifetime, M3_FROM(0), .limit = M3_FORCE_LIMIT),
    DEBRIS(budget.minCells, M3_FROM(0)),
    DEBRIS(budget.killY, .limit = M3_POSITION_LIMIT),
    DEBRIS(clock, M3_RANGE(0, 1e30)),
};

static const m3Field scrapFields[] = {
    SCRAP(birth, M3_FROM(0)),
    SCRAP(cellCount, M3_FROM(0)),
};

static const m3Schema debrisTable = M3_TABLE("debris budget", m3Debris, debrisFields);
static const m3Schema scrapTable = M3_TABLE("piece of debris", m3Scrap, scrapFields);

// Each piece follows its body's slot plus one, and a zero ends them.
void m3WriteDebris(m3Writer* writer, const m3State* state) {
    const m3Debris* debris = &state->systems.debris;
    m3Table table;
    m3WriteTable(writer, &debrisTable, &table);
    m3WriteRow(writer, &table, debris);
    m3WriteTable(writer, &scrapTable, &table);
    for (int32_t slot = 0; m3Bitset_Next(&debris->enrolled, &slot); ++slot) {
        if (m3Debris_Has(debris, slot)) {
            m3WriteCount(writer, (uint64_t)slot + 1);
            m3WriteRow(writer, &table, debris->scraps + slot);
        }
    }
    m3WriteCount(writer, 0);
}

void m3ReadDebris(m3Reader* reader, m3State* state) {
    m3Debris *debris = &state->systems.debris, row;
    m3Table table;
    if (!m3ReadTable(reader, &debrisTable, &table) || !m3ReadRow(reader, &table, &row)) {
        return;
    }
    debris->budget = row.budget;
    debris->clock = row.clock;
    m3ReadTable(reader, &scrapTable, &table);
    for (m3Scrap scrap;;) {
        int32_t slot = (int32_t)m3ReadCount(reader, M3_MAX_CAPACITY) - 1;
        if (slot == M3_NONE || !m3ReadRow(reader, &table, &scrap)) {
            return;
        }
        if (slot < debris->scrapEnd || !m3Slots_IsLive(&state->dynamics.bodySlots, slot) ||
            scrap.birth > debris->clock) {
            m3Reader_Fail(reader, m3_errorFormat,
                          "a piece of debris has no body, or is not born yet");
            return;
        }
        m3Debris_Put(debris, slot, scrap);
    }
}
