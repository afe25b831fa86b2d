// MagicaVoxel's .vox files. Link mortar_formats and zlib for these; libmortar does not hold them.
//
// All is turned to Y up: the file's point (x, y, z) is (x, z, -y) here.
#pragma once

#include <mortar/mortar.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The most cells along a side of a model.
#define M3_VOX_MAX_SIDE 4096
/// The most models in a file, and the most visible instances.
#define M3_VOX_MAX_INSTANCES 65536
/// The most cells that a file's models list or compress, and the most that its instances hold.
#define M3_VOX_MAX_CELLS (1 << 28)
/// The most bricks, of 8 cells a side, in the grids of a file's models, and of its instances.
#define M3_VOX_MAX_BRICKS (1 << 21)
/// The deepest that scene nodes nest.
#define M3_VOX_MAX_DEPTH 256
/// The farthest that a node is from the file's origin along an axis, in cells.
#define M3_VOX_MAX_OFFSET (1 << 24)

/// One of the 48 ways to turn or mirror a block of cells. Axis i of the result runs along the
/// source's `axis[i]`, backwards if `flip[i]`.
typedef struct m3VoxOrientation {
    uint8_t axis[3];
    bool flip[3];
} m3VoxOrientation;

/// A model as it was drawn, turned to Y up.
#define M3_VOX_Y_UP ((m3VoxOrientation){{0, 2, 1}, {false, false, true}})

/// A visible placement of a model.
typedef struct m3VoxInstance {
    const char* name; ///< Of the nearest named node above it; not terminated, and may be null.
    size_t nameLength;
    int32_t model;
    m3VoxOrientation orientation; ///< From the file's axes.
    int32_t offset[3];            ///< Of its grid's corner from the file's origin, in cells.
} m3VoxInstance;

/// A palette entry. What the file does not say of its surface is zero.
typedef struct m3VoxLook {
    uint8_t rgba[4];
    uint8_t slot;  ///< Where the artist saw this index in the editor's palette.
    char type[16]; ///< "diffuse", "metal", "glass", "emit", ...
    float metal, rough, spec, ior, trans, emit, flux;
} m3VoxLook;

/// An opened file. It borrows the bytes until it is closed.
typedef struct m3Vox {
    int32_t version;
    int32_t modelCount;
    int32_t instanceCount;
    m3VoxInstance* instances;
    struct m3VoxModel* models; ///< Private.
    m3VoxLook palette[256];    ///< By a cell's value; 0 is air.
    /// For the grids made from it. It starts null, which is malloc.
    const m3Allocator* gridAllocator;
} m3Vox;

/// Checks a whole file and reads its scene. A damaged one is m3_errorFormat, one past a limit above
/// is m3_errorLimit, and `error`, if given, names the chunk. A refused file needs no closing.
M3_API m3Result m3OpenVox(const void* data, size_t size, m3Vox* vox, m3Error* error);

/// Frees what m3OpenVox made. Grids made from the file live on.
M3_API void m3CloseVox(m3Vox* vox);

/// Makes a grid of a model's cells, which is the caller's to destroy. Give an instance's
/// orientation, or M3_VOX_Y_UP.
M3_API m3Result m3Vox_CreateGrid(const m3Vox* vox, int32_t model, m3VoxOrientation orientation,
                                 m3Grid** grid);

#ifdef __cplusplus
}
#endif
