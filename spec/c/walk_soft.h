// The numbers that make the walk's soft bodies small and sound.
#pragma once

#include "world/world.h"
#include "worlds.h"

// Below zero for a field that needs no help.
static inline double softNumber(Random* random, const m3Op* op, const m3Field* field) {
    static const struct {
        const char *op, *name;
        int32_t low, high;
    } ranges[] = {{"SoftBody", "particleCount", 6, 6}, {"SoftBody", "linkCount", 0, 1},
                  {"SoftBody", "triangleCount", 0, 1}, {"SoftBody", "tetrahedronCount", 0, 1},
                  {"SoftBody", "particle", 0, 3},      {"SoftBody", "pressure", 0, 0},
                  {"Rope", "segments", 1, 4},          {"Cloth", "rows", 2, 3},
                  {"Cloth", "columns", 2, 2},          {"Jelly", "resolution", 2, 2}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; ++i) {
        if (strcmp(field->name, ranges[i].name) == 0 && strstr(op->arguments.name, ranges[i].op)) {
            return randomInt(random, ranges[i].low, ranges[i].high);
        }
    }
    return -1.0;
}

// Whether a def's field must be filled in: its default would be refused, or slow the walk down.
static inline bool isSoftEssential(const m3Field* field) {
    static const char* const names[] = {"particles", "segments", "rows", "columns", "resolution"};
    bool isEssential = false;
    for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
        isEssential |= strcmp(field->name, names[i]) == 0;
    }
    return isEssential;
}
