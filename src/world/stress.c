// Turning stress on, calibrating it and reading it.
#include "destruction/search.h"
#include "world/voxel.h"

static m3Stress* stressOf(const m3World* world) {
    return &world->state->destruction.stress;
}

m3Result m3CheckStressRoom(const m3World* world, const m3CellSet* cells) {
    if (cells->usage.parts <= world->def.stressCapacity) {
        return m3_success;
    }
    return m3Refuse(world, m3_errorCapacity,
                    "the volume needs a stressCapacity of %d, and the world's is %d",
                    cells->usage.parts, world->def.stressCapacity);
}

m3Result m3VoxelShape_EnableStressOp(m3World* world, int32_t shape, bool enable) {
    m3Destruction* destruction = &world->state->destruction;
    if (m3ShapeAt(world, shape)->type != m3_volumeShape) {
        return m3Misuse(world, m3_errorInvalid, "shape", "is not a volume");
    }
    m3Result result =
        enable ? m3CheckStressRoom(world, &destruction->shapes[shape].matter.cells) : m3_success;
    if (result == m3_success && enable != m3HasStress(&destruction->stress, shape)) {
        m3SetStress(&destruction->stress, shape, enable);
        m3NoticeShape(destruction, shape);
    }
    return result;
}

m3Result m3VoxelShape_CalibrateStressOp(m3World* world, int32_t shape, float ceiling,
                                        bool* isCalibrated) {
    m3Destruction* destruction = &world->state->destruction;
    if (!m3HasStress(&destruction->stress, shape)) {
        return m3Misuse(world, m3_errorInvalid, "shape", "is not a volume with stress");
    }
    if (!m3BodyAt(world, m3ShapeAt(world, shape)->body)->isEnabled) {
        return m3Refuse(world, m3_errorState, "the volume's body is disabled");
    }
    *isCalibrated = destruction->shapes[shape].matter.cells.cellCount == 0 ||
                    !m3CanComeLoose(destruction, shape) || m3Calibrate(destruction, shape, ceiling);
    return m3_success;
}

// Null for a shape without stress, which is a misuse if it has no cells either.
static const m3StressedVolume* volumeOf(const m3World* world, int32_t shape) {
    bool hasStress = !m3CheckHasCells(world, shape) && m3HasStress(stressOf(world), shape);
    return hasStress ? stressOf(world)->volumes + shape : NULL;
}

bool m3VoxelShape_IsStressEnabledQuery(const m3World* world, int32_t shape) {
    return volumeOf(world, shape) != NULL;
}

float m3VoxelShape_GetStressQuery(const m3World* world, int32_t shape, int32_t x, int32_t y,
                                  int32_t z) {
    const m3Destruction* destruction = &world->state->destruction;
    m3Cell cell = {x, y, z};
    bool isSolid = volumeOf(world, shape) && m3CellSet_Has(&destruction->shapes[shape].matter.cells,
                                                           &destruction->pool, cell);
    return isSolid ? m3StressAt(&destruction->stress, shape, cell) : 0.0f;
}

m3StressSummary m3VoxelShape_GetStressSummaryQuery(const m3World* world, int32_t shape) {
    const m3StressedVolume* volume = volumeOf(world, shape);
    if (!volume) {
        return (m3StressSummary){.isCurrent = true};
    }
    return (m3StressSummary){m3UnpackRatio(volume->peak), volume->readingCount, volume->digest,
                             m3IsStressCurrent(stressOf(world), shape)};
}

int32_t m3VoxelShape_GetStressReadingsQuery(const m3World* world, int32_t shape,
                                            m3StressReading* readings, int32_t capacity) {
    const m3StressedVolume* volume = volumeOf(world, shape);
    int32_t count = volume ? volume->readingCount : 0;
    for (int32_t i = 0; i < count && i < capacity; ++i) {
        const m3Reading* reading = stressOf(world)->readings.items + volume->firstReading + i;
        int32_t corner[3];
        m3CellToArray(m3BrickOrigin(m3PlaceOfOrder(reading->order)), corner);
        for (int32_t axis = 0; axis < 3; ++axis) {
            readings[i].lower[axis] = corner[axis] + reading->lower[axis];
            readings[i].upper[axis] = corner[axis] + reading->upper[axis];
        }
        readings[i].stress = m3UnpackRatio(reading->peak);
    }
    return count;
}

m3StressEvents m3World_GetStressEventsQuery(const m3World* world) {
    return (m3StressEvents){stressOf(world)->events, stressOf(world)->eventCount};
}
