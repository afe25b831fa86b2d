#include "destruction/stress/readings.h"

#include <string.h>

#include "core/hash.h"
#include "destruction/stress/stress.h"

void m3DropReadings(m3Stress* stress, int32_t shape) {
    m3StressedVolume* volume = stress->volumes + shape;
    m3Readings* readings = &stress->readings;
    readings->liveCount -= volume->readingCount;
    if (volume->firstReading + volume->readingCount == readings->end) {
        readings->end = volume->firstReading;
    }
    volume->firstReading = volume->readingCount = 0;
    volume->digest = volume->peak = 0;
}

static void closeGaps(m3Stress* stress) {
    m3Readings* readings = &stress->readings;
    int32_t end = 0;
    for (int32_t at = 0; at < readings->end; ++at) {
        m3StressedVolume* volume = stress->volumes + readings->items[at].shape;
        if (volume->readingCount > 0 && volume->firstReading == at) {
            memmove(readings->items + end, readings->items + at,
                    (size_t)volume->readingCount * sizeof(m3Reading));
            volume->firstReading = end;
            end += volume->readingCount;
            at += volume->readingCount - 1;
        }
    }
    readings->end = end;
}

m3Reading* m3OpenReadings(m3Stress* stress, int32_t shape, int32_t count) {
    m3Readings* readings = &stress->readings;
    if (count > readings->capacity - readings->liveCount) {
        return NULL;
    }
    if (count > readings->capacity - readings->end || readings->end > 2 * readings->liveCount) {
        closeGaps(stress);
    }
    stress->volumes[shape].firstReading = readings->end;
    stress->volumes[shape].readingCount = count;
    readings->end += count;
    readings->liveCount += count;
    return readings->items + readings->end - count;
}

void m3SealReadings(m3Stress* stress, int32_t shape) {
    _Static_assert(sizeof(m3Reading) == 68, "a reading has no padding to hash");
    m3StressedVolume* volume = stress->volumes + shape;
    m3Reading* first = stress->readings.items + volume->firstReading;
    for (m3Reading* reading = first; reading < first + volume->readingCount; ++reading) {
        reading->shape = shape;
        volume->peak = reading->peak > volume->peak ? reading->peak : volume->peak;
    }
    size_t size = (size_t)volume->readingCount * sizeof *first;
    volume->digest = size ? (uint32_t)m3HashBytes(0, first, size) : 0;
}

bool m3PublishReadings(m3Stress* stress, const m3Member* member) {
    int32_t shape = member->shape.index1 - 1;
    int32_t added = member->nodeCount - stress->volumes[shape].readingCount;
    if (added > stress->readings.capacity - stress->readings.liveCount) {
        return false;
    }
    m3DropReadings(stress, shape);
    m3Reading* readings = m3OpenReadings(stress, shape, member->nodeCount);
    for (int32_t i = 0; i < member->nodeCount; ++i) {
        const m3Node* node = stress->structure.nodes + member->firstNode + i;
        const m3Verdict* verdict = &stress->analysis->nodes[member->firstNode + i].verdict;
        m3CellBox box = m3Brick_Bounds(&node->cells);
        readings[i] =
            (m3Reading){.order = node->order,
                        .allowance = node->allowance,
                        .lower = {(uint8_t)box.lower.x, (uint8_t)box.lower.y, (uint8_t)box.lower.z},
                        .upper = {(uint8_t)box.upper.x, (uint8_t)box.upper.y, (uint8_t)box.upper.z},
                        .peak = m3PackRatio(verdict->peak)};
        memcpy(readings[i].layers, verdict->layers, sizeof verdict->layers);
    }
    m3SealReadings(stress, shape);
    return true;
}

// Finds the readings of a brick, and returns their number.
static int32_t readingsAt(const m3Stress* stress, int32_t shape, m3Cell place,
                          const m3Reading** found) {
    const m3StressedVolume* volume = stress->volumes + shape;
    if (!m3HasStress(stress, shape) || volume->readingCount == 0) {
        return 0;
    }
    const m3Reading* all = stress->readings.items + volume->firstReading;
    uint32_t order = m3OrderOfPlace(place);
    int32_t first = m3FindOrder(&all->order, sizeof *all, volume->readingCount, order), end = first;
    while (end < volume->readingCount && all[end].order == order) {
        ++end;
    }
    *found = all + first;
    return end - first;
}

float m3AllowanceAt(const m3Stress* stress, int32_t shape, m3Cell place) {
    const m3Reading* readings = NULL;
    float allowance = 1.0f;
    for (int32_t i = readingsAt(stress, shape, place, &readings) - 1; i >= 0; --i) {
        allowance = m3Max(allowance, readings[i].allowance);
    }
    return allowance;
}

float m3StressAt(const m3Stress* stress, int32_t shape, m3Cell cell) {
    const m3Reading* readings = NULL;
    const int32_t within[3] = {cell.x & 7, cell.y & 7, cell.z & 7};
    int32_t greatest = 0;
    for (int32_t i = readingsAt(stress, shape, m3BrickOfCell(cell), &readings) - 1; i >= 0; --i) {
        bool holds = true;
        int32_t ratio = 0;
        for (int32_t axis = 0; axis < 3; ++axis) {
            holds &=
                readings[i].lower[axis] <= within[axis] && within[axis] <= readings[i].upper[axis];
            ratio = m3MaxInt(ratio, readings[i].layers[8 * axis + within[axis]]);
        }
        greatest = holds ? m3MaxInt(greatest, ratio) : greatest;
    }
    return m3UnpackRatio((m3Ratio)greatest);
}
