// The public calls of fire and smoke.
#include "world/filter.h"
#include "world/world.h"

m3Result m3World_IgniteOp(m3World* world, const m3IgniteDef* def, int32_t* lit) {
    m3Filtering filtering = {m3DynamicsOf(world), &def->filter};
    *lit = m3Fire_Ignite(&world->state->systems.fire, def->position, def->radius,
                         (m3Admission){m3Filtering_Admits, &filtering});
    return m3_success;
}

m3Result m3World_ExtinguishOp(m3World* world, const m3ExtinguishDef* def, int32_t* putOut) {
    *putOut = m3Fire_Extinguish(&world->state->systems.fire, def->position, def->radius);
    return m3_success;
}

int32_t m3World_GetFiresQuery(const m3World* world, m3Flame* flames, int32_t capacity) {
    const m3Fire* fire = &world->state->systems.fire;
    int32_t count = 0;
    for (int32_t i = 0; i < fire->count; ++i) {
        if (m3Fire_Pins(fire)[i].shape == M3_NONE) {
            continue;
        }
        if (count < capacity) {
            flames[count] = m3Fire_Describe(fire, i);
        }
        count += 1;
    }
    return count;
}

m3Result m3World_EmitSmokeOp(m3World* world, const m3SmokeDef* def) {
    m3Smoke_Emit(&world->state->systems.smoke, def);
    return m3_success;
}

int32_t m3World_GetSmokeQuery(const m3World* world, m3SmokeParticle* particles, int32_t capacity) {
    const m3Smoke* smoke = &world->state->systems.smoke;
    for (int32_t i = 0; i < m3MinInt(smoke->count, capacity); ++i) {
        particles[i] = m3Mote_Describe(smoke->motes + i);
    }
    return smoke->count;
}
