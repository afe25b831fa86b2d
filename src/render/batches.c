#include "render/batches.h"

#include "render/vector.h"
#include "render/voxelize.h"

enum {
    cubeCorners = 36,
    firstInstanceAttribute = 2,
    attributeCount = 10,
    attributeSize = 4 * sizeof(float)
};

void m3Batches_Start(m3Batches* batches) {
    static const int32_t quad[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    float cube[cubeCorners][2][3] = {0};
    for (int32_t i = 0; i < cubeCorners; ++i) {
        int32_t axis = i / 12, isUpper = i / 6 % 2;
        cube[i][0][axis] = (float)isUpper;
        cube[i][0][(axis + 1) % 3] = (float)quad[i % 6][!isUpper];
        cube[i][0][(axis + 2) % 3] = (float)quad[i % 6][isUpper];
        cube[i][1][axis] = isUpper ? 1.0f : -1.0f;
    }
    glGenVertexArrays(1, &batches->vertexArray);
    glGenBuffers(m3_batchCount, batches->buffers);
    glGenBuffers(1, &batches->cubeBuffer);
    glBindBuffer(GL_ARRAY_BUFFER, batches->cubeBuffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof cube, cube, GL_STATIC_DRAW);
}

void m3Batches_Free(m3Batches* batches) {
    glDeleteVertexArrays(1, &batches->vertexArray);
    glDeleteBuffers(m3_batchCount, batches->buffers);
    glDeleteBuffers(1, &batches->cubeBuffer);
    for (int i = 0; i < m3_instanceBatchCount; ++i) {
        free(batches->instances[i].items);
    }
    free((void*)batches->meshes.items);
    free(batches->puffs.items);
    free(batches->strokes.items);
    free(batches->planes.items);
    free(batches->lamps.items);
}

void m3Batches_Begin(m3Batches* batches, m3Pos3 eye) {
    batches->eye = eye;
    for (int i = 0; i < m3_instanceBatchCount; ++i) {
        batches->instances[i].count = 0;
    }
    batches->meshes.count = batches->puffs.count = batches->strokes.count = 0;
    batches->planes.count = batches->lamps.count = 0;
}

static void addTiles(m3Batches* batches, const m3Actor* actor, m3Instance shape) {
    shape.scale = actor->figure.size.x;
    shape.palette = (float)actor->tiling.palette;
    for (int32_t i = 0; i < actor->tiling.tiles.count; ++i) {
        const m3Tile* tile = actor->tiling.tiles.items + i;
        m3Instance instance = shape;
        instance.corner = fromCells(tile->corner);
        m3Vec3 arm = rotate(shape.rotation, times(shape.scale, instance.corner));
        instance.position = plus(shape.position, arm);
        instance.velocity = plus(shape.velocity, cross(shape.spin, arm));
        instance.lower = fromCells(tile->lower);
        instance.upper = fromCells(tile->upper);
        instance.node = (float)tile->node;
        *M3_PUSH(batches->instances[m3_tileBatch]) = instance;
        if (tile->hasGlass) {
            *M3_PUSH(batches->instances[m3_glassBatch]) = instance;
        }
    }
}

static void addActor(m3Batches* batches, const m3Actor* actor, const m3Occupancy* volume) {
    const m3Figure* figure = &actor->figure;
    m3Instance instance = {.position = between(batches->eye, figure->pose.position),
                           .scale = 1.0f,
                           .rotation = figure->pose.rotation,
                           .lower = times(-1.0f, figure->size),
                           .upper = figure->size,
                           .velocity = actor->velocity,
                           .spin = actor->spin,
                           .color = actor->color,
                           .tint = actor->tint,
                           .roughness = actor->roughness,
                           .metal = actor->metal,
                           .clearance = m3ClearanceOf(volume, actor)};
    if (figure->kind == m3_cellFigure) {
        addTiles(batches, actor, instance);
    } else if (figure->kind == m3_planeFigure) {
        m3Vec3 normal = rotate(instance.rotation, (m3Vec3){0.0f, 1.0f, 0.0f});
        *M3_PUSH(batches->planes) = (m3PaintedPlane){
            .face = {normal, dot(normal, instance.position)}, .color = actor->color};
    } else if (m3HasTriangles(figure->kind)) {
        instance.lower = splat(0.0f);
        instance.upper = splat(1.0f);
        *M3_PUSH(batches->instances[m3_meshBatch]) = instance;
        *M3_PUSH(batches->meshes) = actor;
    } else if (figure->kind != m3_noFigure) {
        m3Batch batch = figure->kind == m3_boxFigure ? m3_boxBatch : m3_capsuleBatch;
        *M3_PUSH(batches->instances[batch]) = instance;
    }
}

void m3Batches_AddStage(m3Batches* batches, const m3Stage* stage, const m3Occupancy* volume) {
    for (int32_t i = 0; i < m3Stage_ActorCount(stage); ++i) {
        addActor(batches, m3Stage_Actor(stage, i), volume);
    }
}

void m3Batches_AddStroke(m3Batches* batches, m3Stroke stroke) {
    m3PlacedStroke* placed = M3_PUSH(batches->strokes);
    placed->from = between(batches->eye, stroke.from);
    placed->to = between(batches->eye, stroke.to);
    placed->width = stroke.width;
    for (int i = 0; i < 3; ++i) {
        placed->color[i] = (float)(stroke.color >> (16 - 8 * i) & 0xff) / 255.0f;
    }
}

static int compare(float a, float b) {
    return (a > b) - (a < b);
}

static float distanceTo(const m3Instance* box) {
    m3Vec3 center = times(0.5f * box->scale, plus(box->lower, box->upper));
    return length(plus(box->position, rotate(box->rotation, center)));
}

static int nearestFirst(const void* a, const void* b) {
    return compare(distanceTo(a), distanceTo(b));
}

static int farthestFirst(const void* a, const void* b) {
    return nearestFirst(b, a);
}

static int farthestPuffFirst(const void* a, const void* b) {
    return compare(length(((const m3Puff*)b)->position), length(((const m3Puff*)a)->position));
}

int32_t m3Batches_Count(const m3Batches* batches, m3Batch batch) {
    return batch == m3_puffBatch     ? batches->puffs.count
           : batch == m3_strokeBatch ? batches->strokes.count
                                     : batches->instances[batch].count;
}

static GLsizei strideOf(m3Batch batch) {
    _Static_assert(sizeof(m3Puff) == sizeof(m3PlacedStroke), "both take three attributes");
    return batch < m3_instanceBatchCount ? sizeof(m3Instance) : sizeof(m3Puff);
}

static void send(const m3Batches* batches, m3Batch batch, const void* items) {
    glBindBuffer(GL_ARRAY_BUFFER, batches->buffers[batch]);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)m3Batches_Count(batches, batch) * strideOf(batch),
                 items, GL_STREAM_DRAW);
}

void m3Batches_End(m3Batches* batches) {
    M3_SORT(batches->instances[m3_tileBatch], nearestFirst);
    M3_SORT(batches->instances[m3_glassBatch], farthestFirst);
    M3_SORT(batches->instances[m3_waterBatch], farthestFirst);
    M3_SORT(batches->puffs, farthestPuffFirst);
    for (m3Batch batch = 0; batch < m3_instanceBatchCount; ++batch) {
        send(batches, batch, batches->instances[batch].items);
    }
    send(batches, m3_puffBatch, batches->puffs.items);
    send(batches, m3_strokeBatch, batches->strokes.items);
}

static void enableAttribute(GLuint index, GLint size, GLsizei stride, size_t offset) {
    glEnableVertexAttribArray(index);
    glVertexAttribDivisor(index, index >= firstInstanceAttribute);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer.
    glVertexAttribPointer(index, size, GL_FLOAT, GL_FALSE, stride, (const void*)offset);
}

static void useCorners(GLuint buffer) {
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    enableAttribute(0, 3, sizeof(m3Corner), offsetof(m3Corner, point));
    enableAttribute(1, 3, sizeof(m3Corner), offsetof(m3Corner, normal));
}

static void useInstances(const m3Batches* batches, m3Batch batch, int32_t first) {
    GLsizei stride = strideOf(batch);
    glBindBuffer(GL_ARRAY_BUFFER, batches->buffers[batch]);
    for (GLuint i = 0; i < (GLuint)stride / attributeSize; ++i) {
        enableAttribute(firstInstanceAttribute + i, 4, stride,
                        (size_t)first * (size_t)stride + i * attributeSize);
    }
}

static void useNoAttributes(const m3Batches* batches) {
    glBindVertexArray(batches->vertexArray);
    for (GLuint i = 0; i < attributeCount; ++i) {
        glDisableVertexAttribArray(i);
    }
}

void m3Batches_Draw(const m3Batches* batches, m3Batch batch, int32_t first, int32_t count) {
    useNoAttributes(batches);
    useInstances(batches, batch, first);
    if (batch >= m3_instanceBatchCount) {
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, count);
    } else if (batch == m3_meshBatch) {
        for (int32_t i = first; i < first + count; ++i) {
            useInstances(batches, batch, i);
            useCorners(batches->meshes.items[i]->cornerBuffer);
            glDrawArraysInstanced(GL_TRIANGLES, 0, batches->meshes.items[i]->corners.count, 1);
        }
    } else {
        // A box that only bounds what its shader finds is drawn by its back, which shows from
        // inside.
        glEnable(GL_CULL_FACE);
        glCullFace(batch == m3_boxBatch ? GL_BACK : GL_FRONT);
        useCorners(batches->cubeBuffer);
        glDrawArraysInstanced(GL_TRIANGLES, 0, cubeCorners, count);
        glDisable(GL_CULL_FACE);
    }
}

void m3Batches_Cover(const m3Batches* batches) {
    useNoAttributes(batches);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}
