// The numbers that make the walk's soft bodies small and sound.
#pragma once

#include "world/world.h"
#include "worlds.h"

// Below zero for a field that needs no help.
static inline double softNumber(Random* random, const m3Op* op, const m3Field* field) {
    static const struct {
        const char* name;
        int32_t low, high;
    } ranges[] = {{"particleCount", 6, 6},    {"linkCount", 0, 1}, {"triangleCount", 0, 1},
                  {"tetrahedronCount", 0, 1}, {"particle", 0, 4},  {"pressure", 0, 0}};
    for (size_t i = 0; strstr(op->arguments.name, "SoftBody") && i < sizeof ranges / sizeof *ranges;
         ++i) {
        if (strcmp(field->name, ranges[i].name) == 0) {
            return randomInt(random, ranges[i].low, ranges[i].high);
        }
    }
    return -1.0;
}

// Whether a def's field must be filled in for the call to succeed.
static inline bool isSoftEssential(const m3Field* field) {
    return strcmp(field->name, "particles") == 0;
}
