// The durable state of fire, smoke and the debris budget.
#include "world/stored.h"

#define BURN(member, ...) M3_STORED(m3Burn, member, __VA_ARGS__)
#define MOTE(member, ...) M3_STORED(m3Mote, member, __VA_ARGS__)
#define DEBRIS(member, ...) M3_STORED(m3Debris, member, __VA_ARGS__)
#define SCRAP(member, ...) M3_STORED(m3Scrap, member, __VA_ARGS__)

static const m3Field burnFields[] = {
    BURN(progress, M3_RANGE(0, 1)),
    BURN(rate, M3_RANGE(0, 1)),
    BURN(seed, M3_ANY),
};

static const m3Field moteFields[] = {
    MOTE(position, .limit = M3_POSITION_LIMIT),
    MOTE(velocity, .limit = M3_SPEED_LIMIT),
    MOTE(clearTime, M3_RANGE(0, M3_MAX_TIME_STEP)),
    MOTE(radius, M3_RANGE(0, M3_OFFSET_LIMIT)),
    MOTE(age, M3_FROM(0)),
    MOTE(lifetime, M3_RANGE(0, M3_MAX_SMOKE_LIFETIME)),
    MOTE(color, M3_RANGE(0, 0xffffff)),
    MOTE(seed, M3_ANY),
    MOTE(kind, M3_RANGE(m3_smoke, m3_dust)),
};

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

static const m3Schema burnTable = M3_TABLE("flame", m3Burn, burnFields);
static const m3Schema moteTable = M3_TABLE("smoke particle", m3Mote, moteFields);
static const m3Schema debrisTable = M3_TABLE("debris budget", m3Debris, debrisFields);
static const m3Schema scrapTable = M3_TABLE("piece of debris", m3Scrap, scrapFields);

void m3WriteFire(m3Writer* writer, const m3State* state) {
    const m3Fire* fire = &state->systems.fire;
    M3_WRITE(writer, fire->dice.count);
    m3WriteCount(writer, (uint64_t)fire->count);
    if (fire->count == 0) {
        return;
    }
    m3Table burns, pins;
    M3_WRITE(writer, fire->clock);
    m3WriteTable(writer, &burnTable, &burns);
    m3WriteTable(writer, &m3_pinTable, &pins);
    for (int32_t i = 0; i < fire->count; ++i) {
        m3WriteRow(writer, &burns, fire->burns + i);
        m3WriteRow(writer, &pins, m3Fire_Pins(fire) + i);
    }
}

// Zero once the reader has failed.
static int32_t readCount(m3Reader* reader, int32_t capacity, const char* capacityName) {
    int32_t count = (int32_t)m3ReadCount(reader, M3_MAX_CAPACITY);
    if (count > capacity) {
        m3Reader_Fail(reader, m3_errorCapacity, "it needs a %s of %d", capacityName, count);
    }
    return m3Reader_Failed(reader) ? 0 : count;
}

void m3ReadFire(m3Reader* reader, m3State* state) {
    m3Fire* fire = &state->systems.fire;
    M3_READ(reader, fire->dice.count);
    int32_t count = readCount(reader, fire->capacity, "fireCapacity");
    if (count == 0) {
        return;
    }
    if (M3_READ(reader, fire->clock) && !(fire->clock >= 0.0f && fire->clock < M3_FIRE_TICK)) {
        m3Reader_Fail(reader, m3_errorFormat, "the fire's clock is out of range");
    }
    m3Table burns, pins;
    m3ReadTable(reader, &burnTable, &burns);
    m3ReadTable(reader, &m3_pinTable, &pins);
    m3Burn burn;
    m3Pin pin;
    while (fire->count < count && m3ReadRow(reader, &burns, &burn) &&
           m3ReadRow(reader, &pins, &pin)) {
        if (!m3IsPinSound(&state->destruction, &pin)) {
            m3Reader_Fail(reader, m3_errorFormat, "a flame is on a cell that is not there");
        }
        m3Fire_Add(fire, &pin, burn);
    }
}

void m3WriteSmoke(m3Writer* writer, const m3State* state) {
    const m3Smoke* smoke = &state->systems.smoke;
    M3_WRITE(writer, smoke->dice.count);
    m3WriteCount(writer, (uint64_t)smoke->count);
    m3Table table;
    m3WriteTable(writer, &moteTable, &table);
    for (int32_t i = 0; i < smoke->count; ++i) {
        m3WriteRow(writer, &table, smoke->motes + i);
    }
}

void m3ReadSmoke(m3Reader* reader, m3State* state) {
    m3Smoke* smoke = &state->systems.smoke;
    M3_READ(reader, smoke->dice.count);
    int32_t count = readCount(reader, smoke->capacity, "smokeCapacity");
    m3Table table;
    m3ReadTable(reader, &moteTable, &table);
    for (m3Mote mote; smoke->count < count && m3ReadRow(reader, &table, &mote);) {
        if (!(mote.age < mote.lifetime)) {
            m3Reader_Fail(reader, m3_errorFormat, "a smoke particle is past its lifetime");
        }
        smoke->motes[smoke->count++] = mote;
    }
}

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
