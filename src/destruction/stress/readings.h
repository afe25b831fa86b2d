// What the last analysis of each volume found, for each of its nodes.
//
// A volume's readings are consecutive, and sorted by `order`. Where they lie decides nothing.
#pragma once

#include "destruction/stress/analysis.h"

typedef struct m3Stress m3Stress;

typedef struct m3Reading {
    int32_t shape;
    uint32_t order;
    float allowance;
    uint8_t lower[3], upper[3]; // the node's cells, within the brick
    m3Ratio peak;
    m3Ratio layers[3 * 8];
} m3Reading;

typedef struct m3Readings {
    m3Reading* items;
    int32_t end, liveCount, capacity;
} m3Readings;

void m3DropReadings(m3Stress* stress, int32_t shape);

// Makes room for a volume that has none to have this many, which the caller fills in and then
// seals. Null if they do not fit.
m3Reading* m3OpenReadings(m3Stress* stress, int32_t shape, int32_t count);
void m3SealReadings(m3Stress* stress, int32_t shape);

// Replaces a member's readings with those of the analysis. False, with the old ones kept, if they
// do not fit.
bool m3PublishReadings(m3Stress* stress, const m3Member* member);

float m3AllowanceAt(const m3Stress* stress, int32_t shape, m3Cell place);

// The greatest of the three layers through a cell, or zero if it has no reading.
float m3StressAt(const m3Stress* stress, int32_t shape, m3Cell cell);
