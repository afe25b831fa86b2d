// Structural stress: which volumes have it, which are due for another look, and the look under way.
//
// A change marks the volumes near it. In rounds, each marked volume's structure is surveyed and
// analysed, one at a time and with a fixed effort in each step. Its readings are then published,
// and what they find overloaded cracks. Nothing is done for a volume that is not marked.
#pragma once

#include "core/bitset.h"
#include "destruction/stress/readings.h"

typedef struct m3Destruction m3Destruction;

enum {
    M3_STRESS_EVENT_CAPACITY = 64,
    M3_STRESS_ROUND_STEPS = 6,     // at least, which is also how long an overload must last
    M3_MAX_STRESS_EFFORT = 8000000 // in one step
};

// What rests on a volume, in brief.
typedef struct m3LoadSummary {
    float total;   // in N
    m3Vec3 center; // in cells: the mean of a point on the line of each force
} m3LoadSummary;

// A force on a shape from what makes no contact with it: a wheel or a foot.
typedef struct m3Footprint {
    int32_t shape;
    m3Pos3 point;
    m3Vec3 normal, force;
} m3Footprint;

// All zeros for a shape without stress.
typedef struct m3StressedVolume {
    int32_t firstReading, readingCount;
    uint32_t digest; // of its readings
    m3Ratio peak;
    bool hasStress;
    bool isStale;        // its cells or its supports have changed since its readings were taken
    m3LoadSummary loads; // when they were
} m3StressedVolume;

typedef enum m3StressPhase {
    m3_stressIdle,
    m3_stressSurveying,
    m3_stressAnalysing,
    m3_stressFailing, // the readings are out, and it cracks in the next step
} m3StressPhase;

typedef struct m3Stress {
    m3StressedVolume* volumes; // by shape slot, and set below volumeEnd
    int32_t volumeEnd, count;
    m3Readings readings;

    m3Bitset marked, due; // for the next round, and for this one
    int32_t pause;        // steps until a round may start
    int32_t debt;         // effort that earlier steps overspent
    m3Vec3 gravity;       // that the marks are up to date with

    m3StressPhase phase;
    m3Structure structure;
    int32_t age;     // of the look under way, in steps
    int64_t effort;  // that its analysis has been given
    uint64_t digest; // of the structure, once it is surveyed
    m3Analysis* analysis;

    // Those on volumes with stress, for the length of a step. The systems reserve and leave them.
    m3Footprint* footprints;
    int32_t footprintCount;

    m3StressEvent* events;
    int32_t eventCount;
} m3Stress;

void m3Stress_Reserve(m3Stress* stress, m3Memory* memory, int32_t shapes, int32_t capacity);

// Of any shape.
static inline bool m3HasStress(const m3Stress* stress, int32_t shape) {
    return shape < stress->volumeEnd && stress->volumes[shape].hasStress;
}

// For a volume. Turning it off forgets its readings and its calibration.
void m3SetStress(m3Stress* stress, int32_t shape, bool hasStress);

// Marks a volume as changed, if it has stress.
void m3MarkStale(m3Stress* stress, int32_t shape);

// Marks what a change may bear on: one to a shape within some bounds, or one to all of it.
void m3NoticeChange(m3Destruction* destruction, int32_t shape, m3Bounds bounds);
void m3NoticeShape(m3Destruction* destruction, int32_t shape);
void m3NoticeBody(m3Destruction* destruction, int32_t body);
void m3NoticeJoint(m3Destruction* destruction, int32_t joint);

bool m3IsStressCurrent(const m3Stress* stress, int32_t shape);

// Marks the volumes whose loads the step that has just ended may have changed.
void m3NoticeLoads(m3Destruction* destruction);

static inline void m3LeaveFootprint(m3Stress* stress, m3Footprint footprint) {
    if (m3HasStress(stress, footprint.shape)) {
        stress->footprints[stress->footprintCount++] = footprint;
    }
}

// After m3Stress_AfterStep, so that each volume gets a look that comes later than its last load.
static inline void m3ClearFootprints(m3Stress* stress) {
    for (; stress->footprintCount > 0; --stress->footprintCount) {
        int32_t shape = stress->footprints[stress->footprintCount - 1].shape;
        if (m3HasStress(stress, shape)) {
            m3Bitset_Add(&stress->marked, shape);
        }
    }
}

void m3Stress_AfterStep(m3Destruction* destruction);

// Strengthens each brick of a volume's structure that is past `ceiling` until it is just at it.
// False, with no reading changed, if the structure is too large or its analysis does not converge.
bool m3Calibrate(m3Destruction* destruction, int32_t shape, float ceiling);
