local api = require "generator.dsl"

local body, shape, pin = { "m3BodyId body" }, { "m3ShapeId shape" }, { "m3PinId pin" }
local def, id = { "const m3ShapeDef* def" }, { "m3ShapeId* id" }
local grid = { "const m3Grid* grid" }
local x, y, z = { "int32_t x" }, { "int32_t y" }, { "int32_t z" }
local lower, upper = { "const int32_t lower[3]" }, { "const int32_t upper[3]" }
local value = { "int32_t value", "A chunk's payload, or a volume's palette index from 1 to 255.",
  min = 0, max = 65535 }
local fill = { "int32_t fill", min = 1, max = 255 }
local cleared = { "int32_t* cleared", "How many cells the box itself emptied." }

---@param default? number
---@return table
local function cell_size(default)
  return { "float cellSize", "A cell's edge, in m.",
    default = default, min = "M3_MIN_CELL_SIZE", limit = "M3_CELL_SIZE_LIMIT" }
end

---@type (string|string[])[]
local kinds = { "m3MaterialKind", "A built-in material." }
for name in ([[concrete wood brick plaster glass metal rock dirt plastic foliage ice grass
  asphalt rubber]]):gmatch "%a+" do
  kinds[#kinds + 1] = { "m3_" .. name .. "Material", name }
end

return api.topic {
  "Chunks and volumes: shapes made of cells. An edit happens at once, inside the call.",

  api.constant { "M3_CHUNK_SIDE", "The cells along a chunk's side.", value = "16" },
  api.constant { "M3_CHUNK_CELLS", "The cells of a chunk, at x + 16 * (y + 16 * z).",
    value = "4096" },
  api.constant { "M3_MAX_VOXEL_SURFACE_BOXES",
    "The most boxes that cover a chunk. No arrangement of cells needs more.", value = "2048" },
  api.constant { "M3_MIN_CELL_SIZE", "The least edge of a cell, in m.", value = "1e-4f" },

  api.enum(kinds),
  api.def { "m3Material", "What a volume's cell is made of. The default is concrete.",
    cookie = false,
    { "m3MaterialKind kind", "The built-in material that it started from." },
    { "float density", "In kg/m^3.", default = 2400, above = 0, limit = "M3_DENSITY_LIMIT" },
    { "float friction", default = 0.6, min = 0, limit = "M3_RATIO_LIMIT" },
    { "float restitution", min = 0, limit = "M3_RATIO_LIMIT" },
    { "float toughness", "A blast's carve radius is divided by it.",
      default = 2, min = 1, limit = "M3_FORCE_LIMIT" },
    { "float strength", "The stress that it bears, in Pa.",
      default = 10e6, min = 0, limit = "M3_FORCE_LIMIT" },
    { "float flammability", "From 0 to 1.", min = 0, max = 1 },
    { "uint32_t color", "0xRRGGBB.", default = 0x9a9a96, max = 0xffffff },
    { "float emission", "How brightly it glows when drawn; 1 is about a sunlit wall.",
      min = 0, limit = "M3_RATIO_LIMIT" },
  },
  api.struct { "m3PaletteEntry", "The material of the cells that have one value.",
    { "int32_t index", min = 1, max = 255 }, { "m3Material material" },
  },
  api.enum { "m3Support", "What holds up a volume whose body is not dynamic.",
    { "m3_bottomSupport", "bottom", "Its y = 0 layer, and the supported shapes that it touches." },
    { "m3_touchSupport", "touch", "Only the supported shapes that it touches." },
    { "m3_fixedSupport", "fixed", "Nothing comes loose, on any body." },
  },
  api.def { "m3VolumeDef", "What a volume is made from, beside its cells.",
    cell_size(0.1),
    { "m3Support support" },
    { "const m3PaletteEntry* palette", "An index that it lacks is concrete of toughness 1.",
      count = "paletteCount" },
    { "int32_t paletteCount", min = 0, max = 255 },
    { "bool useShapeMaterial",
      "That concrete has the shape def's density, friction and restitution, not its own." },
    { "bool impactDamage", "Hard hits break its cells." },
    { "bool stress", "Weight and resting loads break the sections that they overload." },
  },
  api.call { "m3GetMaterial", "A built-in material, or zeros for an unknown kind.",
    returns = "m3Material", { "m3MaterialKind kind" },
  },

  api.op { "m3CreateVoxelChunkShape", "Adds a chunk to a static body.", code = 120,
    body, def,
    { "const uint8_t* voxels", "Not zero where a cell is solid.", count = 4096 },
    { "const uint16_t* payloads", "Null for zeros.", count = 4096, optional = true },
    cell_size(), id,
  },
  api.op { "m3CreateVoxelChunkShapeFromGrid", "The same, from a grid of up to 16 cells a side.",
    code = 121, body, def, grid, cell_size(0.1), id,
  },
  api.op { "m3CreateVolumeShape", "Adds a copy of a grid, whose values are 1 to 255, to a body.",
    code = 122, body, def, { "const m3VolumeDef* volume" }, grid, id,
  },

  api.op { "m3VoxelChunkShape_SetVoxel", "Fills a chunk's cell and sets its payload.", code = 123,
    shape, x, y, z, { "uint16_t payload" },
  },
  api.op { "m3VoxelChunkShape_ClearVoxel", "Empties a chunk's cell.", code = 124, shape, x, y, z },
  api.op { "m3VoxelChunkShape_ClearBox", "Empties a box of a chunk's cells.", code = 125,
    shape, lower, upper, cleared,
  },
  api.op { "m3VoxelChunkShape_SetFill", "Sets the fill of a chunk's solid cell.", code = 126,
    shape, x, y, z, fill,
  },

  api.op { "m3VoxelShape_SetVoxel", "Fills a cell of a chunk or volume.", code = 127,
    shape, x, y, z, value,
  },
  api.op { "m3VoxelShape_ClearVoxel", "Empties a cell.", code = 128, shape, x, y, z },
  api.op { "m3VoxelShape_SetFill", "Sets a solid cell's fill.", code = 129, shape, x, y, z, fill },
  api.op { "m3VoxelShape_FillBox", "Fills every cell of a box.", code = 130,
    shape, lower, upper, value,
  },
  api.op { "m3VoxelShape_FillSphere", "Fills the cells whose coordinates are within a radius.",
    code = 131, shape,
    { "m3Vec3 center", "In cells.", limit = "M3_STATIC_EXTENT_LIMIT" },
    { "float radius", min = 0, limit = "M3_STATIC_EXTENT_LIMIT" }, value,
  },
  api.op { "m3VoxelShape_ClearBox", "Empties every cell of a box.", code = 132,
    shape, lower, upper, { "int64_t* cleared", cleared[2] },
  },

  api.query { "m3VoxelShape_GetVoxel", "What a cell holds. Outside the shape, cells are empty.",
    returns = "m3Voxel", shape, x, y, z,
  },
  api.query { "m3VoxelShape_GetVoxelCount", "How many cells are solid.", returns = "int64_t",
    shape,
  },
  api.query { "m3VoxelShape_GetSize", "The range of its cells.", returns = "m3GridSize", shape },
  api.query { "m3VoxelShape_GetCellSize", "A cell's edge, in m.", returns = "float", shape },
  api.query { "m3VoxelShape_GetCellCenter", "The centre of a cell, in the world.",
    returns = "m3Pos3", shape, x, y, z,
  },
  api.query { "m3VoxelShape_GetCellAt", "Finds the cell at a point. False outside its range.",
    returns = "bool", shape, { "m3Pos3 point", limit = "M3_POSITION_LIMIT" },
    { "m3PlacedVoxel* cell", "Its fill is 0 if it is empty." },
  },
  api.query { "m3VoxelShape_GetMaterial",
    "The material of the cells that have a value. A chunk's is concrete with the shape's fields.",
    returns = "m3Material", shape, value,
  },
  api.query { "m3VoxelShape_GetSupport", "What holds it up.", returns = "m3Support", shape },
  api.op { "m3VoxelShape_EnableImpactDamage", "Sets whether hard hits break a volume's cells.",
    code = 260, shape, { "bool enable" },
  },
  api.query { "m3VoxelShape_IsImpactDamageEnabled", "Whether hard hits break its cells.",
    returns = "bool", shape,
  },
  api.query { "m3VoxelShape_CopyCells", "Replaces a grid's size and cells with the shape's.",
    returns = "m3Result", shape, { "m3Grid* grid", host = true },
  },

  api.id { "m3PinId", "Names a pin: a mark that follows its cell through every split." },
  api.op { "m3CreatePin", "Pins a point to the solid cell that holds it or is next to it.",
    code = 140, shape, { "m3Pos3 point", limit = "M3_POSITION_LIMIT" }, { "m3PinId* id" },
  },
  api.op { "m3DestroyPin", "Removes a pin.", code = 141, pin },
  api.query { "m3Pin_IsValid", "Whether an id names a pin. Never a misuse.", returns = "bool",
    { "m3PinId pin", unchecked = true },
  },
  api.query { "m3Pin_IsAttached", "Whether a shape carries it.", returns = "bool", pin },
  api.query { "m3Pin_GetPosition", "Where it is, or was last carried.", returns = "m3Pos3", pin },
  api.query { "m3Pin_GetShape", "What carries it, or the null id.", returns = "m3ShapeId", pin },
  api.query { "m3Pin_GetBody", "That shape's body, or the null id.", returns = "m3BodyId", pin },
}
