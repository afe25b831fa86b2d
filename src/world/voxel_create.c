// Making chunks and volumes, and changing what a volume is made of.
#include "voxel/grid.h"
#include "world/shape_def.h"
#include "world/voxel.h"

static const m3Cell chunkSize = {M3_CHUNK_SIDE, M3_CHUNK_SIDE, M3_CHUNK_SIDE};

static m3Result checkSolid(const m3World* world, const m3ShapeDef* def, const char* field,
                           bool hasCells) {
    if (def->isSensor) {
        return m3Misuse(world, m3_errorInvalid, "def.isSensor",
                        "is set, but a chunk or a volume cannot be a sensor");
    }
    return hasCells ? m3_success : m3Misuse(world, m3_errorInvalid, field, "has no solid cell");
}

static m3Result checkChunk(const m3World* world, int32_t body, const m3ShapeDef* def,
                           const char* field, bool hasCells) {
    if (world->state->dynamics.bodies[body].type != m3_staticBody) {
        return m3Misuse(world, m3_errorInvalid, "body",
                        "is not static, as a chunk's must be; a volume can move");
    }
    m3Result result = checkSolid(world, def, field, hasCells);
    if (!result && world->state->destruction.chunkCount >= world->def.voxelCapacity) {
        return m3Refuse(world, m3_errorCapacity, "the world is full: its voxelCapacity is %d",
                        world->def.voxelCapacity);
    }
    return result ? result : m3CheckShapeRoom(world, 1);
}

// Takes over the cells.
static m3Result addChunk(m3World* world, int32_t body, const m3ShapeDef* def, m3CellSet cells,
                         float cellSize, m3ShapeId* id) {
    m3Destruction* destruction = &world->state->destruction;
    m3Matter matter = m3MakeMatter(destruction, cells, NULL);
    m3Shape shape = m3ShapeFromDef(body, m3_voxelChunkShape, def);
    float unitMass = m3Matter_Mass(&matter, cellSize, 1.0f).mass;
    m3Result result = m3DensityFor(world, def, unitMass, &shape.density);
    if (result) {
        m3ReleaseMatter(destruction, &matter);
        return result;
    }
    int32_t slot = m3AddVoxelShape(destruction, &shape, matter, cellSize, m3_bottomSupport);
    *id = m3ShapeIdOf(destruction->dynamics, slot);
    return m3_success;
}

static m3BrickRef storeBrick(m3BrickPool* pool, m3Cell place, const uint8_t* voxels,
                             const uint16_t* payloads) {
    m3BrickData data = {.varying = M3_PAYLOAD_MASK};
    m3CellBox box = m3BoxOfBrick(place);
    m3Cell cell = box.lower;
    do {
        int32_t index = cell.x + M3_CHUNK_SIDE * (cell.y + M3_CHUNK_SIDE * cell.z);
        if (voxels[index]) {
            m3Brick_Add(&data.solid, cell);
            for (uint32_t bits = payloads ? payloads[index] : 0; bits; bits &= bits - 1) {
                m3Brick_Add(data.planes + m3LowestBit(bits), cell);
            }
        }
    } while (m3CellBox_Advance(box, &cell));
    m3BrickData_Settle(&data);
    return m3BrickPool_Store(pool, &data);
}

m3Result m3CreateVoxelChunkShapeOp(m3World* world, int32_t body, const m3ShapeDef* def,
                                   const uint8_t* voxels, const uint16_t* payloads, float cellSize,
                                   m3ShapeId* id) {
    uint8_t any = 0;
    for (int32_t i = 0; i < M3_CHUNK_CELLS; ++i) {
        any |= voxels[i];
    }
    m3Result result = checkChunk(world, body, def, "voxels", any != 0);
    if (result) {
        return result;
    }
    m3BrickPool* pool = &world->state->destruction.pool;
    m3CellSet cells = m3MakeCellSet(chunkSize);
    m3CellBox bricks = m3BricksOfBox(m3CellSet_Range(&cells));
    m3Cell place = bricks.lower;
    do {
        m3CellSet_Put(&cells, pool, place, storeBrick(pool, place, voxels, payloads));
    } while (m3CellBox_Advance(bricks, &place));
    return addChunk(world, body, def, cells, cellSize, id);
}

m3Result m3CreateVoxelChunkShapeFromGridOp(m3World* world, int32_t body, const m3ShapeDef* def,
                                           const m3Grid* grid, float cellSize, m3ShapeId* id) {
    m3Cell size = grid->cells.size;
    if (!m3SameCell(m3MaxCells(size, chunkSize), chunkSize)) {
        return m3Misuse(world, m3_errorInvalid, "grid",
                        "is %d by %d by %d, but a chunk has at most 16 cells a side; a volume can "
                        "have more",
                        size.x, size.y, size.z);
    }
    m3Result result = checkChunk(world, body, def, "grid", grid->cells.cellCount > 0);
    if (result) {
        return result;
    }
    m3CellSet cells = m3CellSet_Import(&world->state->destruction.pool, &grid->cells, &grid->pool);
    cells.size = chunkSize; // one node holds either size
    return addChunk(world, body, def, cells, cellSize, id);
}

static m3Result refusePalette(const m3World* world) {
    return m3Refuse(world, m3_errorCapacity, "the allocator refused the memory for a palette");
}

static float massOfGrid(const m3Grid* grid, const m3Palette* palette, float cellSize) {
    m3Moments moments = m3MomentsOf(&grid->cells, &grid->pool, palette->weights);
    return m3Moments_Mass(&moments, cellSize, palette->densityPerWeight).mass;
}

static void scaleDensity(m3Material* material, float scale) {
    material->density = m3Clamp(material->density * scale, FLT_MIN, M3_DENSITY_LIMIT);
}

// Swaps a palette for one whose densities are in the same ratios, and give the grid a mass.
static m3Result fitToMass(m3World* world, const m3Grid* grid, float cellSize, float mass,
                          m3Palette** palette) {
    m3Palettes* palettes = &world->state->destruction.palettes;
    float scale = mass / massOfGrid(grid, *palette, cellSize);
    m3PaletteEntry entries[M3_PALETTE_SIZE];
    int32_t count = m3Palette_List(*palette, entries);
    m3Material plain = (*palette)->materials[0];
    scaleDensity(&plain, scale);
    for (int32_t i = 0; i < count; ++i) {
        scaleDensity(&entries[i].material, scale);
    }
    m3Palettes_Release(palettes, *palette);
    *palette = m3Palettes_Acquire(palettes, plain, entries, count);
    if (!*palette) {
        return refusePalette(world);
    }
    if (m3Abs(massOfGrid(grid, *palette, cellSize) - mass) > 1e-3f * mass) {
        m3Palettes_Release(palettes, *palette);
        return m3Misuse(world, m3_errorLimit, "def.mass", "needs a density past the limit of %g",
                        (double)M3_DENSITY_LIMIT);
    }
    return m3_success;
}

static m3Result acquirePalette(m3World* world, const m3ShapeDef* def, const m3VolumeDef* volume,
                               const m3Grid* grid, m3Palette** palette) {
    m3Material own = m3GetMaterial(m3_concreteMaterial);
    if (volume->useShapeMaterial) {
        bool needsDensity = def->density == 0.0f && def->mass > 0.0f;
        own.density = needsDensity ? own.density : def->density;
        own.friction = def->friction;
        own.restitution = def->restitution;
    }
    m3Material plain = m3PlainMaterial(
        own.density, (m3Surface){.friction = own.friction, .restitution = own.restitution});
    *palette = m3Palettes_Acquire(&world->state->destruction.palettes, plain, volume->palette,
                                  volume->paletteCount);
    if (!*palette) {
        return refusePalette(world);
    }
    return def->mass > 0.0f ? fitToMass(world, grid, volume->cellSize, def->mass, palette)
                            : m3_success;
}

static m3Result checkVolume(const m3World* world, int32_t body, const m3VolumeDef* volume,
                            const m3Grid* grid) {
    if (!m3CellSet_HasOnlyIndices(&grid->cells, &grid->pool)) {
        return m3Misuse(world, m3_errorInvalid, "grid",
                        "has a value outside 1 to 255, the palette indices of a volume");
    }
    bool isStatic = world->state->dynamics.bodies[body].type == m3_staticBody;
    float limit = isStatic ? M3_STATIC_EXTENT_LIMIT : M3_OFFSET_LIMIT;
    float extent = m3ExtentOfCells(&grid->cells, volume->cellSize);
    if (extent > limit) {
        return m3Misuse(world, m3_errorLimit, "volume.cellSize",
                        "makes the volume %g m long, which is past the limit of %g", (double)extent,
                        (double)limit);
    }
    m3CellUsage usage = grid->cells.usage;
    if (!m3HasRoomFor(&world->state->destruction, usage)) {
        return m3Refuse(world, m3_errorCapacity,
                        "the brick pool has no room for a volume of %d mixed and %d uniform "
                        "bricks: the world's brickCapacity is %d, of which %d are in use",
                        usage.bricks, grid->cells.brickCount - usage.bricks,
                        world->def.brickCapacity, world->state->destruction.usage.bricks);
    }
    m3Result result = volume->stress ? m3CheckStressRoom(world, &grid->cells) : m3_success;
    return result ? result : m3CheckVolumeRoom(world, 1);
}

m3Result m3CreateVolumeShapeOp(m3World* world, int32_t body, const m3ShapeDef* def,
                               const m3VolumeDef* volume, const m3Grid* grid, m3ShapeId* id) {
    m3Destruction* destruction = &world->state->destruction;
    m3Palette* palette = NULL;
    m3Result result = checkSolid(world, def, "grid", grid->cells.cellCount > 0);
    result = result ? result : checkVolume(world, body, volume, grid);
    result = result ? result : acquirePalette(world, def, volume, grid, &palette);
    if (result || !palette) {
        return result;
    }
    m3Shape shape = m3ShapeFromDef(body, m3_volumeShape, def);
    shape.density = palette->materials[0].density;
    shape.surface.friction = palette->surfaces[0].friction;
    shape.surface.restitution = palette->surfaces[0].restitution;
    m3CellSet cells = m3CellSet_Import(&destruction->pool, &grid->cells, &grid->pool);
    m3Matter matter = m3MakeMatter(destruction, cells, palette);
    int32_t slot = m3AddVoxelShape(destruction, &shape, matter, volume->cellSize, volume->support);
    m3SetFragile(destruction, slot, volume->impactDamage);
    m3SetStress(&destruction->stress, slot, volume->stress);
    *id = m3ShapeIdOf(destruction->dynamics, slot);
    return m3_success;
}

m3Result m3SetVolumeMaterial(m3World* world, int32_t shape, float density, m3Surface surface) {
    m3Destruction* destruction = &world->state->destruction;
    m3Matter* matter = &destruction->shapes[shape].matter;
    m3PaletteEntry entries[M3_PALETTE_SIZE];
    int32_t count = m3Palette_List(matter->palette, entries);
    m3Palette* palette = m3Palettes_Acquire(&destruction->palettes,
                                            m3PlainMaterial(density, surface), entries, count);
    if (!palette) {
        return refusePalette(world);
    }
    m3Palettes_Release(&destruction->palettes, matter->palette);
    matter->palette = palette;
    matter->moments = m3MomentsOf(&matter->cells, &destruction->pool, palette->weights);
    destruction->dynamics->shapes[shape].density = density;
    destruction->dynamics->shapes[shape].surface = surface;
    m3RefreshVoxelShape(destruction, shape);
    m3NoticeShape(destruction, shape);
    return m3_success;
}

m3Result m3VoxelShape_EnableImpactDamageOp(m3World* world, int32_t shape, bool enable) {
    if (m3ShapeAt(world, shape)->type != m3_volumeShape) {
        return m3Misuse(world, m3_errorInvalid, "shape", "is not a volume");
    }
    m3SetFragile(&world->state->destruction, shape, enable);
    return m3_success;
}

bool m3VoxelShape_IsImpactDamageEnabledQuery(const m3World* world, int32_t shape) {
    return m3IsFragile(&world->state->destruction, shape);
}

m3Result m3CheckCellsCanMove(const m3World* world, int32_t shape) {
    const m3VoxelShape* record = world->state->destruction.shapes + shape;
    if (!record->matter.palette) {
        return m3Refuse(world, m3_errorState, "a body with a chunk stays static");
    }
    if (m3ExtentOfCells(&record->matter.cells, record->view.cellSize) > M3_OFFSET_LIMIT) {
        return m3Refuse(world, m3_errorLimit, "a volume that is over %g m long cannot move",
                        (double)M3_OFFSET_LIMIT);
    }
    return m3_success;
}
