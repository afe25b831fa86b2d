#include "render/effects.h"

#include "render/vector.h"

enum {
    waterColor = 0x1c5866,
    dustColor = 0xcdbfa8
};

// Flames nearer than this to a fire's lamp, in metres, feed it rather than start another.
#define FIRE_LAMP_SPACING 2.0f

static void addWater(m3Batches* batches, const m3World* world, m3WaterId water) {
    // Clipped to what can be seen, so that an ocean keeps its precision near the eye.
    m3Bounds bounds = m3Water_GetBounds(world, water);
    m3Vec3 lower = highest(between(batches->eye, bounds.lower), splat(-0.5f * M3_FAR));
    m3Vec3 upper = lowest(between(batches->eye, bounds.upper), splat(0.5f * M3_FAR));
    *M3_PUSH(batches->instances[m3_waterBatch]) =
        (m3Instance){.scale = 1.0f,
                     .rotation = M3_NO_TURN,
                     .lower = lower,
                     .upper = upper,
                     .velocity = m3Water_GetFlow(world, water),
                     .color = linearColor(waterColor)};
}

static float fractionOf(uint32_t seed) {
    return (float)(seed * 2654435761u >> 16) / 65536.0f;
}

// Each of a fire's lamps is the mean of the flames that feed it, weighted by their light.
static void lightFlame(m3Batches* batches, int32_t firstLamp, m3Pos3 position, float strength) {
    m3Lamp* nearest = NULL;
    float distance = INFINITY;
    for (int32_t i = firstLamp; i < batches->lamps.count; ++i) {
        float gap = length(between(position, batches->lamps.items[i].position));
        nearest = gap < distance ? batches->lamps.items + i : nearest;
        distance = fminf(gap, distance);
    }
    m3Vec3 light = times(strength, (m3Vec3){1.0f, 0.36f, 0.08f});
    if (distance > FIRE_LAMP_SPACING && batches->lamps.count < m3_maxLamps) {
        *M3_PUSH(batches->lamps) = (m3Lamp){position, light, 0.7f};
    } else if (nearest && distance < 3.0f * FIRE_LAMP_SPACING) {
        nearest->light = plus(nearest->light, light);
        m3Vec3 shift = times(light.x / nearest->light.x, between(nearest->position, position));
        nearest->position = moved(nearest->position, shift);
    }
}

static void addFlames(m3Effects* effects, m3Batches* batches, const m3World* world) {
    M3_FETCH(effects->flames, m3World_GetFires, world);
    int32_t firstLamp = batches->lamps.count;
    float step = (float)(m3World_GetStepCount(world) % 65536);
    for (int32_t i = 0; i < effects->flames.count; ++i) {
        const m3Flame* flame = effects->flames.items + i;
        float seed = fractionOf(flame->seed),
              flicker = 1.0f + 0.15f * sinf(0.23f * step + 40.0f * seed);
        float radius = flame->radius * (0.9f + 1.3f * flame->intensity) * flicker;
        m3Pos3 center = moved(flame->position, (m3Vec3){0.0f, 0.7f * radius, 0.0f});
        *M3_PUSH(batches->puffs) = (m3Puff){.position = between(batches->eye, center),
                                            .radius = radius,
                                            .opacity = 0.6f,
                                            .heat = 0.55f + 0.45f * flame->intensity,
                                            .seed = seed};
        lightFlame(batches, firstLamp, center, 1.3f * radius * radius * flame->intensity + 1e-4f);
    }
}

void m3Effects_Add(m3Effects* effects, m3Batches* batches, const m3World* world) {
    M3_FETCH(effects->waters, m3World_GetWaters, world);
    for (int32_t i = 0; i < effects->waters.count; ++i) {
        addWater(batches, world, effects->waters.items[i]);
    }
    addFlames(effects, batches, world);
    M3_FETCH(effects->smoke, m3World_GetSmoke, world);
    for (int32_t i = 0; i < effects->smoke.count; ++i) {
        const m3SmokeParticle* particle = effects->smoke.items + i;
        // Whatever is ground that fine loses most of its colour.
        m3Vec3 color = linearColor(particle->color);
        color = along(color, particle->type == m3_dust ? 0.7f : 0.0f,
                      minus(linearColor(dustColor), color));
        // Its ragged rim takes the outer third.
        *M3_PUSH(batches->puffs) = (m3Puff){.position = between(batches->eye, particle->position),
                                            .radius = 1.4f * particle->radius,
                                            .color = color,
                                            .opacity = particle->opacity,
                                            .seed = fractionOf(particle->seed)};
    }
}

void m3Effects_Free(m3Effects* effects) {
    free(effects->waters.items);
    free(effects->flames.items);
    free(effects->smoke.items);
}
