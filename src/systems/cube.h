// A cube as five tetrahedra. Bit k of a corner's number is set on the upper side of axis k.
#pragma once

#include <stdint.h>

static const uint8_t m3_cubeTetrahedra[5][4] = {
    {1, 2, 4, 7}, {0, 1, 2, 4}, {3, 2, 1, 7}, {5, 1, 4, 7}, {6, 4, 2, 7}};
