#include "render/tints.h"

#include "render/vector.h"

enum {
    neutralColor = 0xa0a0a0,
    kinematicColor = 0x58b368,
    awakeColor = 0xf08a24,
    asleepColor = 0x3f62b8,
    loadedColor = 0xff3020, // a contact that pushes
    idleColor = 0xffd840
};

static int32_t islandOf(m3Tints* tints, int32_t body) {
    int32_t* links = tints->islands.items;
    while (links[body] != body) {
        links[body] = links[links[body]];
        body = links[body];
    }
    return body;
}

static bool isDynamic(const m3World* world, m3BodyId body) {
    return m3Body_IsValid(world, body) && m3Body_GetType(world, body) == m3_dynamicBody;
}

static void join(m3Tints* tints, const m3World* world, m3BodyId a, m3BodyId b) {
    if (isDynamic(world, a) && isDynamic(world, b)) {
        int32_t first = islandOf(tints, a.index1), second = islandOf(tints, b.index1);
        tints->islands.items[larger(first, second)] = smaller(first, second);
    }
}

// The engine keeps no islands, so they are found again from its contacts and joints.
static void findIslands(m3Tints* tints, const m3World* world) {
    M3_FETCH(tints->bodies, m3World_GetBodies, world);
    int32_t count = tints->bodies.count;
    M3_RESIZE(tints->islands, count > 0 ? tints->bodies.items[count - 1].index1 + 1 : 0);
    for (int32_t i = 0; i < tints->islands.count; ++i) {
        tints->islands.items[i] = i;
    }
    for (int32_t i = 0; i < count; ++i) {
        M3_FETCH(tints->contacts, m3Body_GetContacts, world, tints->bodies.items[i]);
        for (int32_t k = 0; k < tints->contacts.count; ++k) {
            join(tints, world, tints->bodies.items[i], tints->contacts.items[k].otherBody);
        }
    }
    M3_FETCH(tints->joints, m3World_GetJoints, world);
    for (int32_t i = 0; i < tints->joints.count; ++i) {
        m3JointId joint = tints->joints.items[i];
        join(tints, world, m3Joint_GetBodyA(world, joint), m3Joint_GetBodyB(world, joint));
    }
}

// Hues a golden angle apart.
static m3Vec3 hueOf(int32_t index) {
    float angle = 2.39996f * (float)(index % 4096);
    m3Vec3 wave = along(splat(0.5f), 0.42f,
                        (m3Vec3){cosf(angle), cosf(angle + 2.094f), cosf(angle + 4.189f)});
    return (m3Vec3){wave.x * wave.x, wave.y * wave.y, wave.z * wave.z};
}

static m3Vec3 colorOf(m3Tints* tints, const m3World* world, m3BodyId body, m3View view) {
    if (view == m3_islandsView && isDynamic(world, body)) {
        return hueOf(islandOf(tints, body.index1));
    }
    if (view != m3_sleepView || m3Body_GetType(world, body) == m3_staticBody) {
        return linearColor(neutralColor);
    }
    return linearColor(!isDynamic(world, body)       ? kinematicColor
                       : m3Body_IsAwake(world, body) ? awakeColor
                                                     : asleepColor);
}

// Each brick takes the greatest of its readings. With none, the heat is taken off again.
static void heatBricks(const m3Tints* tints, m3Actor* actor, m3TileStore* store) {
    size_t size = (size_t)tints->readings.count * sizeof(m3StressReading);
    uint64_t key = size > 0 ? m3KeyOf(tints->readings.items, size) : 0;
    if (key == actor->heatKey) {
        return;
    }
    actor->heatKey = key;
    for (int32_t i = 0; i < actor->tiling.bricks.count; ++i) {
        actor->tiling.bricks.items[i].heat = 0;
    }
    for (int32_t i = 0; i < tints->readings.count; ++i) {
        const m3StressReading* reading = tints->readings.items + i;
        m3PlacedBrick* brick = m3Tiling_BrickAt(&actor->tiling, reading->lower);
        if (brick) {
            brick->heat = (uint8_t)fmaxf(brick->heat, 1.0f + 254.0f * fminf(reading->stress, 1.0f));
        }
    }
    m3Tiling_Link(&actor->tiling, store);
}

void m3Tints_Apply(m3Tints* tints, m3Stage* stage, const m3World* world, m3View view) {
    if (view == m3_islandsView) {
        findIslands(tints, world);
    }
    for (int32_t i = 0; i < stage->shapes.count; ++i) {
        m3Actor* actor = stage->shapes.items + i;
        if (actor->figure.kind != m3_noFigure && view >= m3_contactsView) {
            actor->color = colorOf(tints, world, actor->body, view);
            actor->tint = 1.0f;
        }
        tints->readings.count = 0;
        if (view == m3_stressView && actor->figure.paletteHash != 0) {
            M3_FETCH(tints->readings, m3VoxelShape_GetStressReadings, world, actor->shape);
        }
        heatBricks(tints, actor, stage->store);
    }
}

void m3Tints_MarkContacts(m3Tints* tints, m3Batches* batches, const m3World* world) {
    M3_FETCH(tints->bodies, m3World_GetBodies, world);
    for (int32_t i = 0; i < tints->bodies.count; ++i) {
        M3_FETCH(tints->contacts, m3Body_GetContacts, world, tints->bodies.items[i]);
        for (int32_t k = 0; k < tints->contacts.count; ++k) {
            const m3ContactPoint* contact = tints->contacts.items + k;
            // Both bodies list a contact.
            if (contact->shape.index1 > contact->otherShape.index1) {
                uint32_t color = contact->impulse > 0.0f ? loadedColor : idleColor;
                m3Pos3 tip = moved(contact->point, times(0.2f, contact->normal));
                m3Batches_AddStroke(batches, (m3Stroke){contact->point, tip, color, 1.2f});
                m3Batches_AddStroke(batches,
                                    (m3Stroke){contact->point, contact->point, color, 4.0f});
            }
        }
    }
}

void m3Tints_Free(m3Tints* tints) {
    free(tints->bodies.items);
    free(tints->joints.items);
    free(tints->contacts.items);
    free(tints->readings.items);
    free(tints->islands.items);
}
