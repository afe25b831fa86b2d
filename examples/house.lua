-- A house of two volumes. The walls stand on the ground, and the roof only on what it touches, so
-- it stays up as long as any wall does.
--
--   mortar run examples/house.lua
local mortar = require "mortar"

local brick, glass, wood = 1, 2, 3
local palette = {
  [brick] = { material = "brick", color = "#b0553a" },
  [glass] = { material = "glass" },
  [wood] = { material = "wood", color = "#6b4226" },
}

-- In cells of 10 cm.
local width, height, depth = 60, 26, 40

---@return mortar.Grid
local function walls()
  return mortar.grid(width, height, depth)
    :fill_box({ 0, 0, 0 }, { width - 1, height - 1, depth - 1 }, brick)
    :clear_box({ 2, 0, 2 }, { width - 3, height - 1, depth - 3 })
    :clear_box({ 10, 0, 0 }, { 19, 19, 1 }) -- the door
    :fill_box({ 34, 9, 0 }, { 49, 19, 1 }, glass)
end

local middle, rise = math.floor(depth / 2), math.floor(depth / 4)

---Two slopes that meet over the middle, each step overlapping the one below.
---@return mortar.Grid
local function roof()
  local grid = mortar.grid(width, rise, depth)
  for y = 0, rise - 1 do
    grid:fill_box({ 0, y, 2 * y }, { width - 1, y, math.min(2 * y + 3, middle) }, wood)
    grid:fill_box({ 0, y, math.max(depth - 2 * y - 4, middle) },
      { width - 1, y, depth - 2 * y - 1 }, wood)
  end
  return grid
end

local world = mortar.world { recipe = mortar.recipes.voxels { min_cells = 4 } }
world:add_body {}:add_plane {}
world:add_body { tags = { "wall" } }:add_volume { grid = walls(), palette = palette }
local roof_shape = world:add_body { position = { 0, 0.1 * height, 0 }, tags = { "roof" } }
  :add_volume { grid = roof(), palette = palette, support = "touch" }

-- A pin follows its cell into whichever piece takes it.
local ridge = roof_shape:pin(roof_shape:cell_center(math.floor(width / 2), rise - 1, middle))
local heights = { ridge:position().y }

local corners = { { 0, 1, 0 }, { 6, 1, 0 }, { 6, 1, 4 }, { 0, 1, 4 }, { 0, 1, 0 } }
for side = 1, 4 do
  local from, to = mortar.vec3(corners[side]), corners[side + 1]
  for charge = 0, 5 do
    world:blast {
      position = from:lerp(to, charge / 5), impulse_per_area = 300,
      voxel_carve = 0.9 * mortar.materials.brick.toughness, -- which takes 0.9 m of brick
      filter = { ignore = world:tagged "roof" },
    }
  end
  world:run(120)
  heights[side + 1] = ridge:position().y
  print(("With %d of 4 walls gone, the ridge is %.2f m up."):format(side, heights[side + 1]))
end

return heights
