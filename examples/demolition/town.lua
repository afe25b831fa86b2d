-- The town: a street that runs north, along -z, to a square with the clock tower at the origin.
-- It needs only a world, so plain scripts can build it too.
local mortar = require "mortar"
local models = require "models"

-- Collision categories. Fragments keep theirs, so a query can ask for "whatever was the tower".
local town = { GROUND = 1, SCENERY = 2, TARGET = 4, PLAYER = 8 }

local PAVING = 0.02 -- its height over the grass
local EAST, SOUTH, WEST = math.pi / 2, 0, -math.pi / 2

---@class demolition.Plot
---@field kind "tower"|"house"|"tree"|"hoarding"
---@field position mortar.Vec3
---@field facing number
---@field shape mortar.Shape what stands there
---@field cell_count integer when it was new

---@type [string, number, number, number][]
local LAYOUT = { -- kind, x, z, facing
  { "tower", 0, 0, SOUTH }, { "hoarding", 0, 14, SOUTH },
  { "house", -8, 18, EAST }, { "house", -8, 26, EAST },
  { "house", 8, 18, WEST }, { "house", 8, 26, WEST },
  { "house", -21, -4, EAST }, { "house", -21, 4, EAST },
  { "house", 21, -4, WEST }, { "house", 21, 4, WEST },
  { "house", -8, -21, SOUTH }, { "house", 0, -21, SOUTH }, { "house", 8, -21, SOUTH },
  { "tree", -15, 14, SOUTH }, { "tree", 15, 14, SOUTH },
  { "tree", -16, -15, SOUTH }, { "tree", 16, -15, SOUTH },
  { "tree", -7, 33, SOUTH }, { "tree", 7, 33, SOUTH },
}

---@param world mortar.World
local function add_ground(world)
  world:add_body { name = "grass", tags = { "#6f8f4a" } }:add_plane {}
  world:add_body { name = "square", tags = { "#a59e90" } }
    :add_box { half_extents = { 17, 0.5, 13 }, local_position = { 0, PAVING - 0.5, 0 } }
  world:add_body { name = "street", tags = { "#55575c" } }
    :add_box { half_extents = { 4, 0.5, 17 }, local_position = { 0, PAVING - 0.5, 30 } }
end

---Puts a new building on a plot, which must be clear.
---@param world mortar.World
---@param plot demolition.Plot
---@param random demolition.Random
function town.build(world, plot, random)
  local model = models[plot.kind](random)
  local width, _, length = model.grid:size()
  local body = world:add_body { position = plot.position, tags = { plot.kind },
    rotation = mortar.quat.axis_angle({ 0, 1, 0 }, plot.facing) }
  plot.shape = body:add_volume {
    grid = model.grid, palette = model.palette, cell_size = models.CELL,
    local_position = mortar.vec3(width, 0, length) * (-models.CELL / 2),
    category_bits = plot.kind == "tower" and town.TARGET or town.SCENERY,
    stress = plot.kind == "tower" or plot.kind == "house", impact_damage = true,
  }
  plot.cell_count = plot.shape:voxel_count()
end

---@param world mortar.World
---@param random demolition.Random
---@return demolition.Plot[] plots the tower's is the first
function town.generate(world, random)
  add_ground(world)
  local plots = {}
  for i, entry in ipairs(LAYOUT) do
    local kind, x, z, facing = entry[1], entry[2], entry[3], entry[4]
    local position = mortar.vec3(x, x == 0 and z >= 0 and PAVING or 0, z)
    plots[i] = { kind = kind, position = position, facing = facing }
    town.build(world, plots[i], random)
  end
  return plots
end

---The share of a plot's building that has gone, from 0 to 1.
---@param plot demolition.Plot
---@return number
function town.damage(plot)
  return 1 - plot.shape:voxel_count() / plot.cell_count
end

return town
