#include "destruction/fragments.h"

#include <string.h>

#include "destruction/edit.h"
#include "voxel/grid.h"

// A building that falls whole has a part for each of its shapes.
static size_t volumePartCapacity(const m3Destruction* destruction) {
    return (size_t)destruction->capacities.fragments + (size_t)destruction->capacities.volumes;
}

void m3Fragments_Reserve(m3Destruction* destruction, m3Memory* memory) {
    m3Fragments* fragments = &destruction->fragments;
    size_t capacity = (size_t)destruction->capacities.fragments;
    *fragments = (m3Fragments){.tally = {.nextId = 1}, .firstId = 1};
    const m3FragmentTally* tally = &fragments->tally;
    size_t parts = capacity + volumePartCapacity(destruction);
    int32_t cells = destruction->capacities.recipeCells;
    M3_RESERVE_STATE(memory, fragments->events, 2 * capacity, &tally->count);
    M3_RESERVE_STATE(memory, fragments->parts, parts, &tally->partCount);
    M3_RESERVE_STATE(memory, fragments->pieces, parts, &tally->partCount);
    M3_RESERVE_STATE(memory, fragments->recipe, cells, &tally->recipeCount);
    M3_RESERVE_STATE(memory, fragments->payloads, cells, &tally->recipeCount);
    M3_RESERVE_STATE(memory, fragments->fills, cells, &tally->recipeCount);
    M3_RESERVE_STATE(memory, fragments->carves, capacity, &fragments->carveCount);
}

bool m3HasRoomForFragment(const m3Destruction* destruction, int32_t partCount) {
    const m3FragmentTally* tally = &destruction->fragments.tally;
    size_t parts = (size_t)(tally->partCount - tally->chunkCount) + (size_t)partCount;
    return tally->count - tally->chunkCount < destruction->capacities.fragments &&
           parts <= volumePartCapacity(destruction);
}

m3FragmentEvent* m3OpenFragment(m3Destruction* destruction, bool isChunk, int32_t partCount) {
    m3FragmentTally* tally = &destruction->fragments.tally;
    uint64_t id = tally->nextId++;
    if (isChunk ? tally->chunkCount == destruction->capacities.fragments
                : !m3HasRoomForFragment(destruction, partCount)) {
        tally->dropped += tally->dropped < INT32_MAX;
        return NULL;
    }
    tally->chunkCount += isChunk;
    m3FragmentEvent* event = destruction->fragments.events + tally->count++;
    *event = (m3FragmentEvent){.id = id,
                               .cause = destruction->edit->cause,
                               .recipeStart = -1,
                               .firstPart = tally->partCount,
                               .hasCells = !isChunk,
                               .canAdopt = !isChunk};
    return event;
}

void m3NameFirstPart(m3FragmentEvent* event, const m3FragmentPart* part) {
    event->shape = part->shape;
    memcpy(event->lower, part->lower, sizeof event->lower);
    memcpy(event->upper, part->upper, sizeof event->upper);
}

// A far point of a fast spin can outrun the limit that every stored velocity keeps.
static m3Vec3 velocityAt(const m3Body* body, m3Pos3 point) {
    m3Vec3 velocity = m3VelocityAt(body, point);
    return m3MaxEach(m3MinEach(velocity, m3Splat(M3_SPEED_LIMIT)), m3Splat(-M3_SPEED_LIMIT));
}

// That of the material which most of a volume's cells have.
static m3Surface commonestSurface(const m3BrickPool* pool, const m3Matter* matter) {
    int64_t counts[M3_PALETTE_SIZE] = {0};
    uint32_t commonest = 0;
    m3BrickCursor at;
    m3BrickCursor_Start(&at, &matter->cells, pool, matter->cells.bounds);
    while (m3BrickCursor_Next(&at)) {
        m3BrickData data;
        m3BrickPool_Load(pool, at.ref, &data);
        data.varying &= M3_INDEX_MASK;
        for (m3Brick left = *at.solid, same; !m3Brick_IsEmpty(&left);) {
            uint32_t index = m3BrickData_TakeValue(&data, &left, &same) & M3_INDEX_MASK;
            counts[index] += m3Brick_Count(&same);
            commonest = counts[index] > counts[commonest] ? index : commonest;
        }
    }
    return matter->palette->surfaces[commonest];
}

void m3AddFragmentPart(m3Destruction* destruction, m3FragmentEvent* event, int32_t shape,
                       m3CellBox bounds, const m3Piece* piece) {
    const m3Dynamics* dynamics = destruction->dynamics;
    const m3Shape* source = dynamics->shapes + shape;
    const m3Body* body = dynamics->bodies + source->body;
    m3Fragments* fragments = &destruction->fragments;
    float cellSize = destruction->shapes[shape].view.cellSize;
    m3Surface surface = piece->matter.palette ? commonestSurface(&destruction->pool, &piece->matter)
                                              : source->surface;

    int32_t index = fragments->tally.partCount++;
    m3FragmentPart* part = fragments->parts + index;
    fragments->pieces[index] = *piece;
    *part = (m3FragmentPart){.shape = m3ShapeIdOf(dynamics, shape),
                             .body = m3BodyIdOf(dynamics, source->body),
                             .cellCount = piece->matter.cells.cellCount,
                             .pose = m3ShapePose(dynamics, source),
                             .cellSize = cellSize,
                             .mass = m3Matter_Mass(&piece->matter, cellSize, source->density).mass,
                             .density = source->density,
                             .friction = surface.friction,
                             .restitution = surface.restitution,
                             .groupIndex = source->groupIndex,
                             .categoryBits = source->categoryBits,
                             .maskBits = source->maskBits,
                             .rollingResistance = source->surface.rollingResistance,
                             .impactDamage = destruction->shapes[shape].isFragile,
                             .stress = m3HasStress(&destruction->stress, shape)};
    m3CellToArray(bounds.lower, part->lower);
    m3CellToArray(bounds.upper, part->upper);

    double size = (double)cellSize;
    m3Double3 inCells =
        m3AddD(m3Moments_Center(&piece->matter.moments), m3PointOfCell(piece->origin));
    m3Vec3 center = m3Narrow(m3ScaleD(size, inCells));
    m3Pose frame = fragments->parts[event->firstPart].pose;
    event->cellCount += part->cellCount;
    event->unitMass += (float)((double)piece->matter.moments.fills / 255.0 * size * size * size);
    event->mass += part->mass;
    if (event->partCount++ == 0) {
        const m3BodyLabel* label = dynamics->labels + source->body;
        _Static_assert(sizeof event->tags == sizeof label->tags, "a fragment holds a body's tags");
        memcpy(event->tags, label->tags, sizeof event->tags);
        m3NameFirstPart(event, part);
        event->localCenter = center;
    } else if (event->mass > 0.0f) {
        center = m3LocalPoint(frame, m3WorldPoint(part->pose, center));
        event->localCenter = m3Lerp(event->localCenter, center, part->mass / event->mass);
    }
    event->center = m3WorldPoint(frame, event->localCenter);
    event->linearVelocity = velocityAt(body, event->center);
    event->angularVelocity = body->angularVelocity;
}

void m3RewindFragments(m3Destruction* destruction, m3FragmentTally tally) {
    m3Fragments* fragments = &destruction->fragments;
    for (int32_t i = tally.partCount; i < fragments->tally.partCount; ++i) {
        if (fragments->pieces[i].matter.palette) {
            m3ReleaseMatter(destruction, &fragments->pieces[i].matter);
        }
    }
    fragments->tally = tally;
}

void m3ForgetFragmentEvents(m3Fragments* fragments) {
    m3FragmentTally kept = {.nextId = fragments->tally.nextId};
    for (int32_t i = 0; i < fragments->tally.count; ++i) {
        m3FragmentEvent event = fragments->events[i];
        if (fragments->pieces[event.firstPart].isOfChunk) {
            continue;
        }
        for (int32_t part = 0; part < event.partCount; ++part) {
            fragments->parts[kept.partCount + part] = fragments->parts[event.firstPart + part];
            fragments->pieces[kept.partCount + part] = fragments->pieces[event.firstPart + part];
        }
        event.firstPart = kept.partCount;
        kept.partCount += event.partCount;
        fragments->events[kept.count++] = event;
    }
    fragments->tally = kept;
    fragments->carveCount = fragments->carvesDropped = 0;
}

m3FragmentEvent* m3FindFragment(const m3Fragments* fragments, uint64_t id) {
    int32_t low = 0, high = fragments->tally.count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (fragments->events[middle].id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool isFound = low < fragments->tally.count && fragments->events[low].id == id;
    return isFound ? fragments->events + low : NULL;
}

void m3ListFragmentCells(const m3Destruction* destruction, const m3FragmentEvent* event,
                         int32_t part, m3PlacedVoxel* voxels, int32_t capacity) {
    const m3Fragments* fragments = &destruction->fragments;
    if (event->canAdopt) {
        const m3Piece* piece = fragments->pieces + event->firstPart + part;
        m3CellSet_List(&piece->matter.cells, &destruction->pool, piece->origin, voxels, capacity);
        return;
    }
    for (int32_t i = 0; i < capacity && i < event->cellCount; ++i) {
        int32_t at = event->recipeStart + i;
        int32_t index = fragments->recipe[at];
        voxels[i] = (m3PlacedVoxel){index & 15, index >> 4 & 15, index >> 8,
                                    fragments->payloads[at], fragments->fills[at]};
    }
}

m3Shape m3AdoptedShape(const m3Destruction* destruction, int32_t part, int32_t body) {
    const m3FragmentPart* source = destruction->fragments.parts + part;
    const m3Piece* piece = destruction->fragments.pieces + part;
    m3Surface unlisted = piece->matter.palette->surfaces[0];
    m3Double3 corner = m3PointOfCell(piece->origin);
    m3Pose pose = source->pose;
    pose.position = m3WorldPoint(pose, m3Narrow(m3ScaleD((double)source->cellSize, corner)));
    m3Transform local = m3RelativePose(m3PoseOf(destruction->dynamics->bodies + body), pose);
    return (m3Shape){.body = body,
                     .type = m3_volumeShape,
                     .groupIndex = source->groupIndex,
                     .categoryBits = source->categoryBits,
                     .maskBits = source->maskBits,
                     .local = {local.position, m3NormalizeQuat(local.rotation)},
                     .surface = {.friction = unlisted.friction,
                                 .restitution = unlisted.restitution,
                                 .rollingResistance = source->rollingResistance},
                     .density = source->density};
}

// Rubble is too short to snap, and there is too much of it to look at.
static bool keepsStress(const m3FragmentEvent* event, const m3FragmentPart* part) {
    const int32_t longestRubble = 16;
    m3Cell sides = m3SubCells(m3CellFromArray(part->upper), m3CellFromArray(part->lower));
    return part->stress &&
           (event->partCount > 1 || m3MaxInt(m3MaxInt(sides.x, sides.y), sides.z) >= longestRubble);
}

void m3AdoptFragment(m3Destruction* destruction, m3FragmentEvent* event, int32_t body) {
    m3Fragments* fragments = &destruction->fragments;
    for (int32_t i = event->firstPart; i < event->firstPart + event->partCount; ++i) {
        m3Shape shape = m3AdoptedShape(destruction, i, body);
        int32_t slot = m3AddVoxelShape(destruction, &shape, fragments->pieces[i].matter,
                                       fragments->parts[i].cellSize, m3_touchSupport);
        m3SetFragile(destruction, slot, fragments->parts[i].impactDamage);
        m3SetStress(&destruction->stress, slot, keepsStress(event, fragments->parts + i));
        fragments->pieces[i] = (m3Piece){0};
    }
    event->hasCells = event->canAdopt = false;
    event->isSpawned = true;
    m3MovePinsToBody(destruction, event->id, body);
}
