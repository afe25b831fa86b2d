#include "systems/fire/smoke.h"

#include "systems/probe.h"

// In seconds.
#define LOOK_AHEAD 0.2f

// A particle turns this far from a surface, in m, and leaves it at this speed, in m/s.
#define CLEARANCE 0.05f
#define LIFT_OFF 0.05f

// The share of its speed into a surface with which it spreads along it.
#define SPREAD_SHARE 0.8f

// With this many particles about, a carve raises half its dust. More would cost and not show.
#define THICK_AIR 512.0f

enum {
    MOST_TURNS = 3, // enough for a corner
    MOST_DUST = 48  // for one carve
};

typedef struct Manner {
    float firstRise, lastRise; // in m/s, in still air
    float drag;                // in 1/s
    float eddy;                // in m/s
} Manner;

static const Manner manners[] = {
    [m3_smoke] = {2.2f, 0.8f, 1.8f, 1.0f},
    [m3_dust] = {0.7f, -0.3f, 2.0f, 0.6f},
};

void m3Smoke_Reserve(m3Smoke* smoke, m3Memory* memory, m3Destruction* destruction,
                     int32_t capacity) {
    *smoke = (m3Smoke){.destruction = destruction, .capacity = capacity};
    M3_RESERVE_STATE(memory, smoke->motes, capacity, &smoke->count);
}

static m3Vec3 heldInSpeed(m3Vec3 velocity) {
    return m3ClampLength(velocity, 0.5f * M3_SPEED_LIMIT);
}

void m3Smoke_Emit(m3Smoke* smoke, const m3SmokeDef* def) {
    int32_t count = m3MinInt(def->count, smoke->capacity - smoke->count);
    smoke->destruction->counters->smokeDropped += (uint64_t)(def->count - count);
    for (int32_t i = 0; i < count; ++i) {
        uint32_t seed = m3Dice_Bits(&smoke->dice);
        float speed = def->spread * sqrtf(m3Dice_Share(&smoke->dice));
        float lifetime = def->lifetime * (1.0f - 0.3f * m3Dice_Share(&smoke->dice));
        smoke->motes[smoke->count++] = (m3Mote){
            .position = m3HoldPosition(def->position),
            .velocity = heldInSpeed(m3MulAdd(def->velocity, speed, m3DirectionOfBits(seed))),
            .radius = def->radius,
            .lifetime = lifetime,
            .color = def->color,
            .seed = seed,
            .kind = (int32_t)def->type};
    }
}

static void raiseCloud(m3Smoke* smoke, const m3Spoil* spoil) {
    float scale = sqrtf(sqrtf(spoil->volume)); // 1 for a cubic metre
    float wanted = m3Min(1.0f + 16.0f * scale * scale, MOST_DUST);
    wanted /= 1.0f + (float)smoke->count / THICK_AIR;
    int32_t count = (int32_t)(wanted + m3Dice_Share(&smoke->dice));
    m3Smoke_Emit(smoke, &(m3SmokeDef){.position = spoil->center,
                                      .type = m3_dust,
                                      .count = count,
                                      .spread = m3Min(5.0f * scale, 20.0f),
                                      .radius = m3Clamp(0.4f * scale, 0.05f, 2.0f),
                                      .lifetime = 4.0f,
                                      .color = (spoil->color >> 1 & 0x7f7f7f) + 0x605c58}); // paler
}

void m3Smoke_RaiseDust(m3Smoke* smoke) {
    m3Destruction* destruction = smoke->destruction;
    for (int32_t i = 0; i < destruction->spoilCount; ++i) {
        raiseCloud(smoke, destruction->spoils + i);
    }
    destruction->spoilCount = 0;
}

// What the air would carry a particle at. Its eddy changes twice a second.
static m3Vec3 airVelocity(const m3Dynamics* dynamics, const m3Mote* mote) {
    const Manner* manner = manners + mote->kind;
    float rise =
        manner->firstRise + (manner->lastRise - manner->firstRise) * mote->age / mote->lifetime;
    uint64_t eddy = m3Scramble((uint64_t)mote->seed << 32 | (uint32_t)(2.0f * mote->age));
    m3Vec3 velocity = m3MulAdd(dynamics->settings.wind, rise, m3UpOf(dynamics));
    return m3MulAdd(velocity, manner->eddy, m3DirectionOfBits((uint32_t)eddy));
}

// Met head on, a surface leaves no way to prefer, so each particle has a heading of its own.
static m3Vec3 slideAlong(const m3Mote* mote, m3Vec3 velocity, m3Vec3 normal) {
    float into = m3Max(-m3Dot(velocity, normal), 0.0f);
    m3Vec3 along = m3MulAdd(velocity, into, normal);
    m3Vec3 heading = m3Add(along, m3Cross(normal, m3DirectionOfBits(mote->seed)));
    along = m3MulAdd(along, SPREAD_SHARE * into, m3Normalize(heading));
    return m3MulAdd(m3ClampLength(along, m3Length(velocity)), LIFT_OFF, normal);
}

static void steer(const m3Dynamics* dynamics, m3Mote* mote, float time) {
    float pull = manners[mote->kind].drag * time;
    m3Vec3 velocity = m3Lerp(mote->velocity, airVelocity(dynamics, mote), pull / (1.0f + pull));
    mote->clearTime = time;
    mote->velocity = M3_ZERO_VEC3;
    for (int32_t turn = 0; turn <= MOST_TURNS; ++turn) {
        velocity = heldInSpeed(velocity);
        m3Vec3 ray = m3MulAdd(m3Scale(time, velocity), CLEARANCE, m3Normalize(velocity));
        m3ProbeHit hit;
        if (!m3Probe_Cast(&M3_AIR_PROBE(dynamics), NULL, (m3Pose){mote->position, M3_IDENTITY_QUAT},
                          ray, &hit)) {
            mote->velocity = velocity;
            return;
        }
        velocity = slideAlong(mote, velocity, hit.normal);
    }
}

void m3Smoke_Step(m3Smoke* smoke, float dt) {
    int32_t kept = 0;
    for (int32_t i = 0; i < smoke->count; ++i) {
        m3Mote mote = smoke->motes[i];
        mote.age += dt;
        if (mote.age >= mote.lifetime) {
            continue;
        }
        if (mote.clearTime < dt) {
            // Unequal times keep the particles of one puff from all looking in the same step.
            float time = LOOK_AHEAD * (0.75f + (float)(mote.seed & 255) * 0x1p-9f);
            steer(smoke->destruction->dynamics, &mote, m3Max(time, dt));
        }
        mote.clearTime -= dt;
        mote.position = m3HoldPosition(m3Offset(mote.position, m3Scale(dt, mote.velocity)));
        smoke->motes[kept++] = mote;
    }
    smoke->count = kept;
}

m3SmokeParticle m3Mote_Describe(const m3Mote* mote) {
    float life = mote->age / mote->lifetime;
    return (m3SmokeParticle){.position = mote->position,
                             .velocity = mote->velocity,
                             .radius = mote->radius * (1.0f + 2.0f * sqrtf(life)),
                             .opacity =
                                 m3Min(0.25f + 10.0f * life, 1.0f) * (1.0f - life) * (1.0f - life),
                             .age = mote->age,
                             .color = mote->color,
                             .type = (m3SmokeType)mote->kind,
                             .seed = mote->seed};
}
