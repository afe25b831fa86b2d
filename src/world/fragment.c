// The public calls of fragments.
#include "world/shape_def.h"
#include "world/voxel.h"

m3FragmentEvents m3World_GetFragmentEventsQuery(const m3World* world) {
    const m3Fragments* fragments = &world->state->destruction.fragments;
    return (m3FragmentEvents){.events = fragments->events,
                              .count = fragments->tally.count,
                              .parts = fragments->parts,
                              .partCount = fragments->tally.partCount,
                              .recipe = fragments->recipe,
                              .payloads = fragments->payloads,
                              .fills = fragments->fills,
                              .recipeCount = fragments->tally.recipeCount,
                              .fragmentsDropped = fragments->tally.dropped};
}

// An id of this step is good even without an event, since a restore forgets those of chunks.
static m3Result findFragment(const m3World* world, uint64_t id, m3FragmentEvent** event) {
    const m3Fragments* fragments = &world->state->destruction.fragments;
    *event = m3FindFragment(fragments, id);
    if (id < fragments->firstId || id >= fragments->tally.nextId) {
        return m3Misuse(world, m3_errorStale, "fragment",
                        "is stale: a fragment lasts until the next step");
    }
    return m3_success;
}

int64_t m3World_GetFragmentCellsQuery(const m3World* world, uint64_t fragment, int32_t part,
                                      m3PlacedVoxel* voxels, int32_t capacity) {
    const m3Destruction* destruction = &world->state->destruction;
    m3FragmentEvent* event;
    if (findFragment(world, fragment, &event) || !event || !event->hasCells) {
        return 0;
    }
    if (part >= event->partCount) {
        m3Misuse(world, m3_errorInvalid, "part", "is %d, but the fragment has %d", part,
                 event->partCount);
        return 0;
    }
    m3ListFragmentCells(destruction, event, part, voxels, capacity);
    return destruction->fragments.parts[event->firstPart + part].cellCount;
}

static m3Result checkReach(const m3World* world, int32_t body, int32_t part) {
    const m3Destruction* destruction = &world->state->destruction;
    m3Vec3 offset = m3AbsEach(m3AdoptedShape(destruction, part, body).local.position);
    float extent = m3ExtentOfCells(&destruction->fragments.pieces[part].matter.cells,
                                   destruction->fragments.parts[part].cellSize);
    bool isStatic = world->state->dynamics.bodies[body].type == m3_staticBody;
    const float limit = M3_OFFSET_LIMIT;
    if (offset.x <= limit && offset.y <= limit && offset.z <= limit &&
        (isStatic || extent <= limit)) {
        return m3_success;
    }
    return m3Refuse(world, m3_errorLimit, "the fragment would reach over %g m from the body",
                    (double)limit);
}

m3Result m3Body_AdoptFragmentOp(m3World* world, int32_t body, uint64_t fragment) {
    m3FragmentEvent* event;
    m3Result result = findFragment(world, fragment, &event);
    if (result) {
        return result;
    }
    if (!event || !event->canAdopt) {
        return m3Refuse(world, m3_errorState,
                        "the fragment has no bricks: it is a chunk's, or has been adopted");
    }
    result = m3CheckVolumeRoom(world, event->partCount);
    for (int32_t i = 0; !result && i < event->partCount; ++i) {
        result = checkReach(world, body, event->firstPart + i);
    }
    if (!result) {
        m3AdoptFragment(&world->state->destruction, event, body);
        m3Debris_Enrol(&world->state->systems.debris, body, event->cellCount);
    }
    return result;
}

m3Result m3World_MarkFragmentSpawnedOp(m3World* world, uint64_t fragment, m3BodyId body,
                                       int64_t cellCount) {
    m3FragmentEvent* event;
    int32_t slot = m3FindBody(&world->state->dynamics, body);
    if (slot == M3_NONE && body.index1 != 0) {
        return m3Misuse(world, m3_errorStale, "body", "is stale");
    }
    m3Result result = findFragment(world, fragment, &event);
    if (event) {
        event->isSpawned = true;
    }
    if (!result && slot != M3_NONE) {
        m3MovePinsToBody(&world->state->destruction, fragment, slot);
        m3Debris_Enrol(&world->state->systems.debris, slot, cellCount);
    }
    return result;
}
