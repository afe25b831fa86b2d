// A model of an opened .vox file. Its cells stay in the file's bytes until a grid is asked for.
#pragma once

#include "formats/vox_chunk.h"

typedef struct m3VoxModel {
    int32_t size[3];     // along the file's axes; may be zero
    m3VoxChunk cells;    // at XYZI's first record, or at TDCZ's zlib stream
    int64_t storedCount; // records, or bytes once inflated
    int64_t solidCount;
    int64_t brickCount;    // what a grid of it costs: the bricks listed, or all those compressed
    uint64_t orientations; // a bit for each one that has been charged for
} m3VoxModel;
