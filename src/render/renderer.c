#include "render/renderer.h"

#include "render/effects.h"
#include "render/failure.h"
#include "render/passes.h"
#include "render/props.h"
#include "render/smoke_shade.h"
#include "render/tints.h"
#include "render/vector.h"

#include <string.h>

enum {
    stepsPerSecond = 60,
    maxStepsBetween = 12, // a longer jump is a cut
    maxMovingSamples = 4, // of the history that a picture in motion keeps
    maxStillSamples = 1024
};

struct m3Renderer {
    bool isStarted;
    m3TileStore store;
    m3Stage stage, ghostStage;
    m3Occupancy volume;
    m3Pipeline pipeline;
    m3Props props;
    m3Effects effects;
    m3SmokeShade smokeShade;
    m3Tints tints;

    // Of the last sample.
    m3FrameBlock frame;
    m3Pos3 eye;
    uint64_t step, settingKey;
    int32_t samples; // that the history counts as
};

m3Renderer* m3CreateRenderer(void) {
    m3Renderer* renderer = calloc(1, sizeof *renderer);
    if (renderer) {
        renderer->stage.store = renderer->ghostStage.store = &renderer->store;
    }
    return renderer;
}

void m3DestroyRenderer(m3Renderer* renderer) {
    m3Stage_Free(&renderer->stage);
    m3Stage_Free(&renderer->ghostStage);
    m3TileStore_Free(&renderer->store);
    m3Occupancy_Free(&renderer->volume);
    m3Pipeline_Free(&renderer->pipeline);
    m3Props_Free(&renderer->props);
    m3Effects_Free(&renderer->effects);
    m3SmokeShade_Free(&renderer->smokeShade);
    m3Tints_Free(&renderer->tints);
    free(renderer);
}

static void prepare(m3Renderer* renderer, int32_t width, int32_t height) {
    m3SelectUnit(m3_sourceUnit);
    if (!renderer->isStarted) {
        renderer->isStarted = true;
        m3TileStore_Start(&renderer->store);
        m3Occupancy_Start(&renderer->volume);
        m3Pipeline_Start(&renderer->pipeline);
    }
    const m3Target* output = renderer->pipeline.targets + m3_outputTarget;
    if (output->width != width || output->height != height) {
        m3ResizeTargets(renderer->pipeline.targets, width, height);
        renderer->samples = 0;
    }
}

static void readStage(m3Renderer* renderer, m3Stage* stage, const m3World* world) {
    m3Stage_Begin(stage, world);
    m3Props_Add(&renderer->props, stage, world);
    m3Stage_End(stage);
}

static void upload(m3Atlas* atlas, m3Unit unit) {
    m3SelectUnit(unit);
    m3Atlas_Upload(atlas);
}

static void readWorlds(m3Renderer* renderer, const m3Shot* shot) {
    readStage(renderer, &renderer->stage, shot->world);
    m3Tints_Apply(&renderer->tints, &renderer->stage, shot->world, shot->view);
    if (shot->ghost) {
        readStage(renderer, &renderer->ghostStage, shot->ghost);
    } else {
        m3Stage_Free(&renderer->ghostStage);
    }
    upload(&renderer->store.bricks, m3_brickUnit);
    upload(&renderer->store.nodes, m3_nodeUnit);
    upload(&renderer->store.palettes, m3_paletteUnit);
}

static void fillBatches(m3Renderer* renderer, const m3Shot* shot) {
    m3Batches *batches = &renderer->pipeline.batches, *ghost = &renderer->pipeline.ghostBatches;
    m3Batches_Begin(batches, shot->camera.position);
    m3Batches_AddStage(batches, &renderer->stage, &renderer->volume);
    for (int32_t i = 0; i < shot->lampCount; ++i) {
        *M3_PUSH(batches->lamps) = shot->lamps[i];
    }
    if (shot->view < m3_contactsView) {
        m3Effects_Add(&renderer->effects, batches, shot->world);
    } else if (shot->view == m3_contactsView) {
        m3Tints_MarkContacts(&renderer->tints, batches, shot->world);
    }
    for (int32_t i = 0; i < shot->strokeCount; ++i) {
        m3Batches_AddStroke(batches, shot->strokes[i]);
    }
    if (shot->ghost) {
        m3Batches_Begin(ghost, shot->camera.position);
        m3Batches_AddStage(ghost, &renderer->ghostStage, &renderer->volume);
        m3Batches_End(ghost);
    }
}

static void aim(m3FrameBlock* frame, const m3Camera* camera, int32_t width, int32_t height) {
    m3Vec3 sight = between(camera->position, camera->target);
    frame->focus = length(sight);
    frame->forward = unit(sight);
    m3Vec3 right = {-frame->forward.z, 0.0f, frame->forward.x};
    frame->right = length(right) > 1e-6f ? unit(right) : (m3Vec3){1.0f, 0.0f, 0.0f};
    frame->up = cross(frame->right, frame->forward);
    frame->screen[0] = (float)width;
    frame->screen[1] = (float)height;
    frame->lens[1] = tanf(0.5f * camera->fieldOfView);
    frame->lens[0] = frame->lens[1] * frame->screen[0] / frame->screen[1];
    m3Pos3 eye = camera->position;
    frame->patternEye = (m3Vec3){(float)fmod(eye.x, 1024.0), (float)fmod(eye.y, 1024.0),
                                 (float)fmod(eye.z, 1024.0)};
}

static void describeLight(m3FrameBlock* frame, const m3Shot* shot, const m3Batches* batches) {
    frame->sunDirection = unit(shot->sunDirection);
    frame->sunColor = shot->sunLight;
    frame->sunSpread = shot->sunSpread;
    frame->skyStrength = shot->skyStrength;
    frame->skyRays = shot->quality.skyRays;
    frame->traceSteps = shot->quality.traceSteps;
    frame->lampCount = smaller(batches->lamps.count, m3_maxLamps);
    for (int32_t i = 0; i < frame->lampCount; ++i) {
        const m3Lamp* lamp = batches->lamps.items + i;
        frame->lampPlaces[i] = (m3Sphere){between(batches->eye, lamp->position), lamp->radius};
        frame->lampColors[i].light = lamp->light;
    }
}

static void describeSolids(m3FrameBlock* frame, const m3Occupancy* volume,
                           const m3Batches* batches) {
    frame->volumeCell = volume->cellSize;
    frame->volumeEye = times(1.0f / volume->cellSize, between(volume->origin, batches->eye));
    if (volume->used.upper[0] >= 0) {
        frame->volumeLower = fromCells(volume->used.lower);
        frame->volumeUpper = plus(fromCells(volume->used.upper), splat(1.0f));
    }
    frame->planeCount = smaller(batches->planes.count, m3_maxPlanes);
    for (int32_t i = 0; i < frame->planeCount; ++i) {
        frame->planes[i] = batches->planes.items[i];
    }
}

// Samples spread over a pixel by the R2 sequence, from its centre on.
static void drawSample(m3Renderer* renderer, m3FrameBlock frame, m3Pos3 eye, bool hasMoved) {
    const m3FrameBlock* last = renderer->samples > 0 ? &renderer->frame : &frame;
    frame.lastRight = last->right;
    frame.lastUp = last->up;
    frame.lastForward = last->forward;
    memmove(frame.lastLens, last->lens, sizeof frame.lastLens);
    frame.lastEye = between(eye, renderer->eye);
    frame.sampleIndex = renderer->samples > 0 ? (last->sampleIndex + 1) % maxStillSamples : 0;
    frame.jitter[0] = (float)(fmod(0.5 + 0.7548776662 * frame.sampleIndex, 1.0) - 0.5);
    frame.jitter[1] = (float)(fmod(0.5 + 0.5698402910 * frame.sampleIndex, 1.0) - 0.5);
    if (frame.view >= m3_albedoView && frame.view < m3_bloomView) {
        frame.jitter[0] = frame.jitter[1] = 0.0f;
    }
    frame.historyWeight = (float)renderer->samples / (float)(renderer->samples + 1);
    m3Pipeline_Sample(&renderer->pipeline, &frame, hasMoved && renderer->samples > 0);
    renderer->frame = frame;
    renderer->eye = eye;
    renderer->samples = smaller(renderer->samples + 1, maxStillSamples);
}

// Decides how much of the history is still good, and says whether anything has moved.
static bool ageHistory(m3Renderer* renderer, const m3Shot* shot, m3FrameBlock* frame) {
    uint64_t step = m3World_GetStepCount(shot->world), steps = step - renderer->step;
    uint64_t settingKey = m3KeyOf(frame, sizeof *frame) + (shot->ghost != NULL);
    bool hasMoved = steps != 0 || settingKey != renderer->settingKey ||
                    renderer->stage.changes.count > 0 ||
                    (shot->ghost && renderer->ghostStage.changes.count > 0);
    if (shot->isCut || steps > maxStepsBetween || (int32_t)shot->view != renderer->frame.view) {
        renderer->samples = 0;
    } else if (hasMoved) {
        renderer->samples = smaller(renderer->samples, maxMovingSamples);
        frame->elapsed = (float)steps / stepsPerSecond;
    }
    frame->time = (float)(step % (3600ull * stepsPerSecond)) / stepsPerSecond;
    renderer->step = step;
    renderer->settingKey = settingKey;
    return hasMoved;
}

void m3Renderer_Draw(m3Renderer* renderer, const m3Shot* shot, int32_t width, int32_t height) {
    m3Pipeline* pipeline = &renderer->pipeline;
    m3FrameBlock frame = {.view = (int32_t)shot->view};
    aim(&frame, &shot->camera, width, height);
    m3Pipeline_Begin(pipeline, shot);
    prepare(renderer, width, height);
    readWorlds(renderer, shot);
    m3Pipeline_Lap(pipeline, m3_readPass);

    if (m3World_GetStepCount(shot->world) - renderer->step > maxStepsBetween) {
        renderer->volume.cellSize = 0.0f; // it may be another world, of another size
    }
    m3SelectUnit(m3_directoryUnit);
    m3Occupancy_Update(&renderer->volume, &renderer->stage, shot->camera.target, frame.focus,
                       shot->quality.volumeDetail);
    upload(&renderer->volume.pages, m3_pageUnit);
    m3Pipeline_Lap(pipeline, m3_volumePass);

    fillBatches(renderer, shot);
    describeLight(&frame, shot, &pipeline->batches);
    describeSolids(&frame, &renderer->volume, &pipeline->batches);
    m3SelectUnit(m3_shadeUnit);
    m3SmokeShade_Update(&renderer->smokeShade, &pipeline->batches, &frame);
    m3Batches_End(&pipeline->batches);
    bool hasMoved = ageHistory(renderer, shot, &frame);
    frame.exposure = shot->exposure;
    frame.shutter = shot->shutter;
    m3Pipeline_Lap(pipeline, m3_readPass);

    for (int32_t i = 0; i < shot->samples; ++i) {
        drawSample(renderer, frame, shot->camera.position, hasMoved && i == 0);
    }
    m3Pipeline_Finish(pipeline);
    GLenum error = glGetError();
    if (error != GL_NO_ERROR) {
        m3GiveUp(error == GL_OUT_OF_MEMORY ? "OpenGL is out of memory (error %#x)"
                                           : "OpenGL gave error %#x",
                 error);
    }
}

void m3Renderer_ReadColors(const m3Renderer* renderer, uint8_t* rgb) {
    const m3Target* output = renderer->pipeline.targets + m3_outputTarget;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, output->framebuffer);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, output->width, output->height, GL_RGB, GL_UNSIGNED_BYTE, rgb);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
}

void m3Renderer_ReadSurface(const m3Renderer* renderer, int32_t x, int32_t y, float surface[4]) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER,
                      renderer->pipeline.targets[m3_geometryTarget].framebuffer);
    glReadBuffer(GL_COLOR_ATTACHMENT1);
    glReadPixels(x, y, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, surface);
    glReadPixels(x, y, 1, 1, GL_RGB, GL_FLOAT, surface + 1);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    surface[0] = surface[0] < 1.0f ? surface[0] * M3_FAR : INFINITY;
}

void m3Renderer_Present(const m3Renderer* renderer, const int32_t rectangle[4]) {
    const m3Target* output = renderer->pipeline.targets + m3_outputTarget;
    int32_t x = rectangle[0], y = rectangle[1];
    glDisable(GL_SCISSOR_TEST);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, output->framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, output->width, output->height, x, y, x + rectangle[2], y + rectangle[3],
                      GL_COLOR_BUFFER_BIT, GL_LINEAR);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
}

m3RenderStats m3Renderer_GetStats(const m3Renderer* renderer) {
    const m3TileStore* store = &renderer->store;
    const m3Occupancy* volume = &renderer->volume;
    m3RenderStats stats = {.samples = renderer->samples,
                           .tiles = m3Batches_Count(&renderer->pipeline.batches, m3_tileBatch),
                           .storedBricks = store->bricks.liveCount,
                           .brickUploads = store->bricks.uploadCount,
                           .pages = volume->pages.liveCount,
                           .volumeCellSize = volume->cellSize,
                           .textureBytes = m3Atlas_TextureSize(&store->bricks) +
                                           m3Atlas_TextureSize(&store->nodes) +
                                           m3Atlas_TextureSize(&store->palettes) +
                                           m3Atlas_TextureSize(&volume->pages) +
                                           (size_t)volume->directory.count * sizeof(int32_t)};
    for (int32_t i = 0; i < renderer->stage.shapes.count; ++i) {
        stats.bricks += renderer->stage.shapes.items[i].tiling.bricks.count;
    }
    memcpy(stats.milliseconds, renderer->pipeline.milliseconds, sizeof stats.milliseconds);
    return stats;
}
