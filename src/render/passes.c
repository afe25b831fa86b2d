#define _POSIX_C_SOURCE 200809L

#include "render/passes.h"

#include "render/noise.h"
#include "render/vector.h"

#include <string.h>
#include <time.h>

// Light brighter than this blooms.
#define BLOOM_THRESHOLD 1.3f
#define BLOOM_STRENGTH 0.12f

void m3Pipeline_Start(m3Pipeline* pipeline) {
    glGenBuffers(1, &pipeline->frameBuffer);
    pipeline->blueNoise = m3MakeBlueNoise();
    m3Batches_Start(&pipeline->batches);
    m3Batches_Start(&pipeline->ghostBatches);
}

void m3Pipeline_Free(m3Pipeline* pipeline) {
    m3Programs_Free(&pipeline->programs);
    m3FreeTargets(pipeline->targets);
    glDeleteBuffers(1, &pipeline->frameBuffer);
    glDeleteTextures(1, &pipeline->blueNoise);
    m3Batches_Free(&pipeline->batches);
    m3Batches_Free(&pipeline->ghostBatches);
    m3Lettering_Free(&pipeline->lettering);
}

void m3Pipeline_Lap(m3Pipeline* pipeline, m3Pass pass) {
    if (pipeline->shot->isTimed) {
        glFinish();
        struct timespec clock;
        clock_gettime(CLOCK_MONOTONIC, &clock);
        double now = 1e3 * (double)clock.tv_sec + 1e-6 * (double)clock.tv_nsec;
        pipeline->milliseconds[pass] += now - pipeline->lapStart;
        pipeline->lapStart = now;
    }
}

void m3Pipeline_Begin(m3Pipeline* pipeline, const m3Shot* shot) {
    pipeline->shot = shot;
    glDisable(GL_SCISSOR_TEST);
    glDisable(GL_BLEND);
    glDisable(GL_CULL_FACE);
    glDisable(GL_DEPTH_TEST);
    glDepthMask(GL_TRUE);
    glDepthFunc(GL_LESS);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    m3Pipeline_Lap(pipeline, m3_readPass);
    memset(pipeline->milliseconds, 0, sizeof pipeline->milliseconds);
}

static void cover(m3Pipeline* pipeline, m3TargetName target, m3Program program, float amount) {
    m3Target_Bind(pipeline->targets + target);
    m3Programs_Use(&pipeline->programs, program, amount);
    m3Batches_Cover(&pipeline->batches);
}

static void drawAll(m3Pipeline* pipeline, const m3Batches* batches, m3Batch batch,
                    m3Program program) {
    if (m3Batches_Count(batches, batch) > 0) {
        m3Programs_Use(&pipeline->programs, program, 0.0f);
        m3Batches_Draw(batches, batch, 0, m3Batches_Count(batches, batch));
    }
}

static void readFrom(m3Pipeline* pipeline, m3Unit unit, m3TargetName target, int attachment) {
    m3BindUnit(unit, pipeline->targets[target].colors[attachment]);
}

static void swap(m3Pipeline* pipeline, m3TargetName a, m3TargetName b) {
    m3Target first = pipeline->targets[a];
    pipeline->targets[a] = pipeline->targets[b];
    pipeline->targets[b] = first;
}

// A shader that writes its own depth runs even where it is hidden. So the tiles go in rounds, each
// four times the last, and stop their rays at a copy of the depths so far.
static void drawTiles(m3Pipeline* pipeline, const m3Batches* batches, const m3Target* target) {
    const m3Target* nearer = pipeline->targets + m3_nearerTarget;
    int32_t total = m3Batches_Count(batches, m3_tileBatch);
    for (int32_t first = 0, count = larger(total / 20, 24); first < total;
         first += count, count *= 4) {
        m3Target_CopyDepth(target, nearer);
        m3Target_Bind(target);
        m3BindUnit(m3_sourceUnit, nearer->depth);
        m3Programs_Use(&pipeline->programs, m3_cellsProgram, 0.0f);
        m3Batches_Draw(batches, m3_tileBatch, first, smaller(count, total - first));
    }
}

static void drawGeometry(m3Pipeline* pipeline, const m3Batches* batches, m3TargetName target) {
    m3Target_Clear(pipeline->targets + target);
    glEnable(GL_DEPTH_TEST);
    drawAll(pipeline, batches, m3_boxBatch, m3_meshProgram);
    drawAll(pipeline, batches, m3_meshBatch, m3_meshProgram);
    drawAll(pipeline, batches, m3_capsuleBatch, m3_capsuleProgram);
    drawTiles(pipeline, batches, pipeline->targets + target);
    if (target == m3_geometryTarget && batches->planes.count > 0) {
        cover(pipeline, target, m3_planesProgram, 0.0f);
    }
    glDisable(GL_DEPTH_TEST);
}

static void fillGeometryBuffer(m3Pipeline* pipeline) {
    drawGeometry(pipeline, &pipeline->batches, m3_geometryTarget);
    m3BindUnit(m3_depthUnit, pipeline->targets[m3_geometryTarget].depth);
    for (int i = 0; i < m3_maxAttachments; ++i) {
        readFrom(pipeline, (m3Unit)(m3_albedoUnit + i), m3_geometryTarget, i);
    }
    m3Pipeline_Lap(pipeline, m3_geometryPass);

    readFrom(pipeline, m3_roundedUnit, m3_geometryTarget, 1);
    if (pipeline->shot->quality.hasRounding) {
        cover(pipeline, m3_roundedTarget, m3_roundProgram, 0.0f);
        readFrom(pipeline, m3_roundedUnit, m3_roundedTarget, 0);
    }
    m3Pipeline_Lap(pipeline, m3_roundPass);
}

static void readLight(m3Pipeline* pipeline) {
    readFrom(pipeline, m3_diffuseUnit, m3_lightTarget, 0);
    readFrom(pipeline, m3_specularUnit, m3_lightTarget, 1);
}

static void gatherLight(m3Pipeline* pipeline) {
    static const m3Program programs[2][2] = {{m3_lightProgram, m3_lampLightProgram},
                                             {m3_bounceLightProgram, m3_fullLightProgram}};
    bool hasLamps = pipeline->batches.lamps.count > 0;
    cover(pipeline, m3_lightTarget, programs[pipeline->shot->quality.hasBounce][hasLamps], 0.0f);
    readLight(pipeline);
    m3Pipeline_Lap(pipeline, m3_lightPass);

    int32_t rounds =
        pipeline->shot->view == m3_noisyView ? 0 : pipeline->shot->quality.denoiseRounds;
    for (int32_t i = 0; i < rounds; ++i) {
        cover(pipeline, m3_otherLightTarget, m3_denoiseProgram, (float)(1 << i));
        swap(pipeline, m3_lightTarget, m3_otherLightTarget);
        readLight(pipeline);
    }
    m3Pipeline_Lap(pipeline, m3_denoisePass);
}

// Colours come multiplied by their opacity, so that a flame can add light and hide nothing.
static void beginBlending(void) {
    glEnable(GL_BLEND);
    glBlendEquation(GL_FUNC_ADD);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
}

static void drawTransparent(m3Pipeline* pipeline) {
    if (pipeline->shot->ghost) {
        drawGeometry(pipeline, &pipeline->ghostBatches, m3_ghostTarget);
    }
    m3Target_Bind(pipeline->targets + m3_colorTarget);
    beginBlending();
    drawAll(pipeline, &pipeline->batches, m3_waterBatch, m3_waterProgram);
    drawAll(pipeline, &pipeline->batches, m3_glassBatch, m3_glassProgram);
    drawAll(pipeline, &pipeline->batches, m3_puffBatch, m3_puffProgram);
    if (pipeline->shot->ghost) {
        m3BindUnit(m3_sourceUnit, pipeline->targets[m3_ghostTarget].depth);
        readFrom(pipeline, m3_bloomUnit, m3_ghostTarget, 1);
        cover(pipeline, m3_colorTarget, m3_ghostProgram, 0.0f);
    }
    glDisable(GL_BLEND);
    m3Pipeline_Lap(pipeline, m3_transparentPass);
}

void m3Pipeline_Sample(m3Pipeline* pipeline, const m3FrameBlock* frame, bool hasMoved) {
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, pipeline->frameBuffer);
    glBufferData(GL_UNIFORM_BUFFER, sizeof *frame, frame, GL_STREAM_DRAW);
    m3BindUnit(m3_noiseUnit, pipeline->blueNoise);
    readFrom(pipeline, m3_historyUnit, m3_historyTarget, 0);

    fillGeometryBuffer(pipeline);
    gatherLight(pipeline);
    cover(pipeline, m3_colorTarget, m3_composeProgram, 0.0f);
    m3Pipeline_Lap(pipeline, m3_composePass);
    drawTransparent(pipeline);

    readFrom(pipeline, m3_sourceUnit, m3_colorTarget, 0);
    cover(pipeline, m3_otherHistoryTarget, hasMoved ? m3_reprojectProgram : m3_accumulateProgram,
          0.0f);
    swap(pipeline, m3_historyTarget, m3_otherHistoryTarget);
    m3Pipeline_Lap(pipeline, m3_resolvePass);
}

// Down a pyramid of halved sizes, and up again, adding each level to the one before.
static void spreadBloom(m3Pipeline* pipeline, m3TargetName picture) {
    for (m3TargetName level = m3_bloomTarget; level < m3_targetCount; ++level) {
        readFrom(pipeline, m3_sourceUnit, level == m3_bloomTarget ? picture : level - 1, 0);
        cover(pipeline, level, m3_bloomProgram, level == m3_bloomTarget ? BLOOM_THRESHOLD : 0.0f);
    }
    beginBlending();
    for (m3TargetName level = m3_targetCount - 1; level > m3_bloomTarget; --level) {
        readFrom(pipeline, m3_sourceUnit, level, 0);
        cover(pipeline, level - 1, m3_bloomProgram, 0.0f);
    }
    glDisable(GL_BLEND);
    readFrom(pipeline, m3_bloomUnit, m3_bloomTarget, 0);
    m3Pipeline_Lap(pipeline, m3_bloomPass);
}

void m3Pipeline_Finish(m3Pipeline* pipeline) {
    const m3Shot* shot = pipeline->shot;
    m3TargetName picture = m3_historyTarget;
    if (shot->quality.hasBlur && shot->shutter > 0.0f) {
        readFrom(pipeline, m3_sourceUnit, picture, 0);
        picture = m3_colorTarget;
        cover(pipeline, picture, m3_blurProgram, 0.0f);
    }
    m3Pipeline_Lap(pipeline, m3_blurPass);
    spreadBloom(pipeline, picture);

    bool isBuffer = shot->view >= m3_albedoView && shot->view <= m3_bloomView;
    readFrom(pipeline, m3_sourceUnit, picture, 0);
    cover(pipeline, m3_outputTarget, isBuffer ? m3_buffersProgram : m3_finishProgram,
          BLOOM_STRENGTH);
    beginBlending();
    drawAll(pipeline, &pipeline->batches, m3_strokeBatch, m3_strokeProgram);
    if (shot->labelCount > 0) {
        const m3Target* output = pipeline->targets + m3_outputTarget;
        m3SelectUnit(m3_sourceUnit);
        m3Lettering_Paint(&pipeline->lettering, shot, output->width, output->height);
        cover(pipeline, m3_outputTarget, m3_labelsProgram, 0.0f);
    }
    glDisable(GL_BLEND);
    m3Pipeline_Lap(pipeline, m3_finishPass);

    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glBindVertexArray(0);
    glUseProgram(0);
    m3SelectUnit(0);
}
