// The public calls of the debris budget.
#include "world/world.h"

m3Result m3World_SetDebrisBudgetOp(m3World* world, const m3DebrisBudget* def) {
    world->state->systems.debris.budget = *def;
    return m3_success;
}

m3DebrisBudget m3World_GetDebrisBudgetQuery(const m3World* world) {
    return world->state->systems.debris.budget;
}

m3Result m3World_TrimDebrisOp(m3World* world) {
    m3Debris_Trim(&world->state->systems.debris);
    return m3_success;
}

m3Result m3Body_SetDebrisOp(m3World* world, int32_t body, bool isDebris) {
    m3Debris_Set(&world->state->systems.debris, body, isDebris);
    return m3_success;
}

bool m3Body_IsDebrisQuery(const m3World* world, int32_t body) {
    return m3Debris_Has(&world->state->systems.debris, body);
}
