// The public calls of explosions and carves.
#include "destruction/blast.h"
#include "world/filter.h"
#include "world/voxel.h"

m3Result m3World_ExplodeOp(m3World* world, const m3ExplosionDef* def) {
    m3Filtering filtering = {&world->state->dynamics, &def->filter};
    m3Systems_Explode(&world->state->systems, def, (m3Admission){m3Filtering_Admits, &filtering});
    return m3_success;
}

m3Result m3World_CarveOp(m3World* world, const m3CarveDef* def, int64_t* cleared) {
    m3Filtering filtering = {&world->state->dynamics, &def->filter};
    return m3Carve(&world->state->destruction, def, (m3Admission){m3Filtering_Admits, &filtering},
                   cleared)
               ? m3_success
               : m3RefuseEdit(world);
}

m3CarveEvents m3World_GetCarveEventsQuery(const m3World* world) {
    const m3Fragments* fragments = &world->state->destruction.fragments;
    return (m3CarveEvents){fragments->carves, fragments->carveCount, fragments->carvesDropped};
}
