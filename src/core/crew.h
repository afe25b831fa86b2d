// The workers of one step, and the loop that they share.
//
// A step enqueues its tasks once. Whichever thread arrives first leads: it runs the step, and the
// others wait for the loops that it hands out. The leader takes every block that nobody else has,
// so a step finishes even if the host runs its tasks one after another.
#pragma once

#include <mortar/base.h>

typedef struct m3TaskSystem {
    int32_t workerCount; // the calling thread included
    m3EnqueueTaskFn* enqueueTask;
    m3FinishTaskFn* finishTask;
    void* userContext;
} m3TaskSystem;

typedef struct m3Crew m3Crew;

typedef void m3LeadFn(m3Crew* crew, void* context);
typedef void m3RangeFn(int32_t begin, int32_t end, void* context);

// Calls `lead` once, on some thread, and returns when it and every task have finished. Gives
// the milliseconds spent in loops of more than one grain, which is the time that workers shorten.
float m3Crew_Run(const m3TaskSystem* tasks, m3LeadFn* lead, void* context);

// Calls `work` on ranges that cover 0 to count, each a multiple of `grain` long but for the last,
// and returns when all are done. How the ranges are cut must not change a result.
void m3Crew_For(m3Crew* crew, int32_t count, int32_t grain, m3RangeFn* work, void* context);
