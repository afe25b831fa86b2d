local api = require "generator.dsl"

local grid, source = { "m3Grid* grid", host = true }, { "const m3Grid* grid" }
local x, y, z = { "int32_t x" }, { "int32_t y" }, { "int32_t z" }
local lower, upper = { "const int32_t lower[3]" }, { "const int32_t upper[3]" }
local value = { "int32_t value", "0 to 65535." }

return api.topic {
  "Grids: sparse blocks of cells outside any world. Cells count from 0, and boxes are inclusive.",

  api.constant { "M3_MAX_GRID_SIDE", "The most cells along a side of a grid or volume.",
    value = "8192" },
  api.constant { "M3_MAX_GRID_BRICKS", "The most bricks, of 8 cells a side, that a grid fills.",
    value = "(1 << 23)" },

  api.opaque { "m3Grid", "A block of cells. Empty space costs nothing.", codec = "m3GridCodec" },
  api.struct { "m3Voxel", "What a cell holds. All zeros for an empty one.",
    { "bool isSolid" },
    { "int32_t value", "A chunk's payload or a volume's palette index." },
    { "int32_t fill", "1 to 255. The cell weighs fill / 255 of a whole one." },
  },
  api.struct { "m3PlacedVoxel", "A solid cell and what it holds.",
    x, y, z, { "int32_t value" }, { "int32_t fill" },
  },
  api.struct { "m3GridSize", "How many cells there are along each axis.", x, y, z },

  api.call { "m3CreateGrid", "Makes an empty grid, or sets it to null.", returns = "m3Result",
    { "int32_t sizeX", "1 to M3_MAX_GRID_SIDE." }, { "int32_t sizeY" }, { "int32_t sizeZ" },
    { "const m3Allocator* allocator", "Null for malloc.", host = true }, { "m3Grid** grid" },
  },
  api.call { "m3DestroyGrid", "Frees a grid. Null is ignored.", returns = "void", grid },
  api.call { "m3Grid_GetLastError", "The latest refusal. The pointer lasts as long as the grid.",
    returns = "const m3Error*", source,
  },

  api.call { "m3Grid_SetVoxel", "Fills a cell. One that was solid keeps its fill.",
    returns = "m3Result", grid, x, y, z, value,
  },
  api.call { "m3Grid_ClearVoxel", "Empties a cell.", returns = "m3Result", grid, x, y, z },
  api.call { "m3Grid_SetFill", "Sets a solid cell's fill.", returns = "m3Result",
    grid, x, y, z, { "int32_t fill", "1 to 255." },
  },
  api.call { "m3Grid_FillBox", "Fills every cell of a box.", returns = "m3Result",
    grid, lower, upper, value,
  },
  api.call { "m3Grid_FillSphere", "Fills the cells whose coordinates are within a radius.",
    returns = "m3Result", grid, { "m3Vec3 center", "In cells." }, { "float radius" }, value,
  },
  api.call { "m3Grid_ClearBox", "Empties every cell of a box.", returns = "m3Result",
    grid, lower, upper,
  },
  api.call { "m3Grid_WriteBox", "Fills the cells of a box whose bytes are not zero.",
    returns = "m3Result", grid, lower, upper,
    { "const uint8_t* values", "One for each cell, along x, then y, then z.", host = true },
  },

  api.call { "m3Grid_GetVoxel", "What a cell holds. Outside the grid, cells are empty.",
    returns = "m3Voxel", source, x, y, z,
  },
  api.call { "m3Grid_GetVoxelCount", "How many cells are solid.", returns = "int64_t", source },
  api.call { "m3Grid_GetSize", "The size that it was made with.", returns = "m3GridSize", source },
  api.call { "m3Grid_GetVoxels", "Lists the solid cells, brick by brick. Returns the total.",
    returns = "int64_t",
    source, { "m3PlacedVoxel* voxels", count = "capacity" }, { "int32_t capacity" },
  },
  api.call { "m3Grid_GetMemoryUsage", "The bytes that it has asked of its allocator.",
    returns = "size_t", source,
  },
}
