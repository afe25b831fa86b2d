// Fire and smoke in snapshots.
#include "world/stored.h"

#define BURN(member, ...) M3_STORED(m3Burn, member, __VA_ARGS__)
#define MOTE(member, ...) M3_STORED(m3Mote, member, __VA_ARGS__)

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

static const m3Schema burnTable = M3_TABLE("flame", m3Burn, burnFields);
static const m3Schema moteTable = M3_TABLE("smoke particle", m3Mote, moteFields);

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
