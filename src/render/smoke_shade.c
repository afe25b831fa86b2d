#include "render/smoke_shade.h"

#include "render/targets.h"
#include "render/vector.h"

#include <string.h>

// Light gets through smoke by scattering, so a puff shades less than it hides.
#define SHADING 0.45f

static int highestFirst(const void* a, const void* b) {
    float first = ((const m3Puff*)a)->sunHeight, second = ((const m3Puff*)b)->sunHeight;
    return (first < second) - (first > second);
}

// Takes the puffs to between 0.05 and 0.95, so that the map's rim stays clear.
static m3Plane fitAxis(const m3Batches* batches, m3Vec3 axis) {
    float low = INFINITY, high = -INFINITY;
    for (int32_t i = 0; i < batches->puffs.count; ++i) {
        const m3Puff* puff = batches->puffs.items + i;
        low = fminf(low, dot(axis, puff->position) - puff->radius);
        high = fmaxf(high, dot(axis, puff->position) + puff->radius);
    }
    float scale = 0.9f / fmaxf(high - low, 0.01f);
    return (m3Plane){times(scale, axis), scale * low - 0.05f};
}

static void addPuff(m3SmokeShade* shade, m3Puff* puff, const m3Plane axes[2]) {
    float center[2], radius[2];
    int32_t first[2], last[2];
    for (int i = 0; i < 2; ++i) {
        float place = m3_shadeSide * (dot(axes[i].normal, puff->position) - axes[i].offset);
        center[i] = fminf(fmaxf(place, 0.0f), m3_shadeSide - 1.0f);
        radius[i] = fmaxf(m3_shadeSide * puff->radius * length(axes[i].normal), 1e-3f);
        first[i] = (int32_t)fmaxf(center[i] - radius[i], 0.0f);
        last[i] = (int32_t)fminf(center[i] + radius[i], m3_shadeSide - 1.0f);
    }
    puff->shade = shade->texels[(int32_t)center[1]][(int32_t)center[0]][0];
    for (int32_t y = first[1]; y <= last[1] && puff->heat == 0.0f; ++y) {
        for (int32_t x = first[0]; x <= last[0]; ++x) {
            float u = ((float)x + 0.5f - center[0]) / radius[0],
                  v = ((float)y + 0.5f - center[1]) / radius[1];
            float* texel = shade->texels[y][x];
            float stopped =
                (1.0f - texel[0]) * SHADING * puff->opacity * fmaxf(1.0f - u * u - v * v, 0.0f);
            texel[0] += stopped;
            texel[1] += stopped * puff->sunHeight;
        }
    }
}

void m3SmokeShade_Update(m3SmokeShade* shade, m3Batches* batches, m3FrameBlock* frame) {
    memset(shade->texels, 0, sizeof shade->texels);
    if (batches->puffs.count > 0) {
        m3Quat toSun = turnFromUp(frame->sunDirection);
        frame->shadeAxes[0] = fitAxis(batches, rotate(toSun, (m3Vec3){1.0f, 0.0f, 0.0f}));
        frame->shadeAxes[1] = fitAxis(batches, rotate(toSun, (m3Vec3){0.0f, 0.0f, 1.0f}));
    }
    for (int32_t i = 0; i < batches->puffs.count; ++i) {
        batches->puffs.items[i].sunHeight =
            dot(frame->sunDirection, batches->puffs.items[i].position);
    }
    M3_SORT(batches->puffs, highestFirst);
    for (int32_t i = 0; i < batches->puffs.count; ++i) {
        addPuff(shade, batches->puffs.items + i, frame->shadeAxes);
    }
    glDeleteTextures(1, &shade->texture);
    shade->texture = m3MakeTexture(GL_RG32F, m3_shadeSide, m3_shadeSide, &shade->texels[0][0][0]);
}

void m3SmokeShade_Free(m3SmokeShade* shade) {
    glDeleteTextures(1, &shade->texture);
}
