-- What the town is made of, as grids of cells. A model's front faces +z.
local mortar = require "mortar"

local models = { CELL = 0.2 }

local WALL, STONE, ROOF, TIMBER, PANE, PAINT, LEAVES, DIAL, IRON = 1, 2, 3, 4, 5, 6, 7, 8, 9
local WALL_COLORS = { "#b4573c", "#e6d5ae", "#d9a066", "#a9c0c9", "#c98f84", "#8f4a36" }
local ROOF_COLORS = { "#8c3f2b", "#4a4f5a", "#6b4a38" }
local PAINT_COLORS = { "#2f6f5a", "#28508c", "#a32c2c", "#f0ead8" }

---@alias demolition.Random mortar.Random|function a scene's stream, or `math.random`

---@class demolition.Model
---@field grid mortar.Grid
---@field palette table<integer, mortar.MaterialOptions>

---@param wall? string
---@param roof? string
---@param paint? string
local function palette(wall, roof, paint)
  return {
    [WALL] = { material = "brick", color = wall },
    [STONE] = { material = "brick", color = "#cfc6b2" },
    [ROOF] = { material = "wood", color = roof },
    [TIMBER] = { material = "wood", color = "#7a5236" },
    -- A pane or a board is far thinner than a cell, so its cells are light and weak.
    [PANE] = { material = "plaster", color = "#35566e", density = 300 },
    [PAINT] = { material = "wood", color = paint, density = 150, strength = 1e6 },
    [LEAVES] = { material = "foliage", color = "#4f7d35" },
    [DIAL] = { material = "plaster", color = "#fff6dc" },
    [IRON] = { material = "plaster", color = "#22252a" },
  }
end

---Paints a box on all four walls of a building that stands one cell in from its grid's sides.
---`from` and `to` run along the wall, and `depth` is 0 in the wall and 1 just outside it.
---@param grid mortar.Grid
---@param value? integer nil to clear
local function paint_walls(grid, from, to, bottom, top, depth, value)
  local width, _, length = grid:size()
  local near, far_x, far_z = 1 - depth, width - 2 + depth, length - 2 + depth
  for _, box in ipairs {
    { from, near, to, near }, { from, far_z, to, far_z },
    { near, from, near, to }, { far_x, from, far_x, to },
  } do
    local lower, upper = { box[1], bottom, box[2] }, { box[3], top, box[4] }
    if value then
      grid:fill_box(lower, upper, value)
    else
      grid:clear_box(lower, upper)
    end
  end
end

---@param grid mortar.Grid
---@param eaves integer
local function add_gabled_roof(grid, eaves)
  local width, _, length = grid:size()
  for rise = 0, length // 2 - 1 do
    local y, back, front = eaves + rise * 2 // 3, rise, length - 1 - rise
    for _, x in ipairs { 1, width - 2 } do
      grid:fill_box({ x, y, back }, { x, y, front }, WALL)
    end
    for _, z in ipairs { back, front } do
      grid:fill_box({ 0, y, z }, { width - 1, y + 1, z }, ROOF)
    end
  end
end

---A cottage of one storey or two.
---@param random demolition.Random
---@return demolition.Model
function models.house(random)
  local storeys = random(2)
  local size, eaves = 30, 13 * storeys
  local grid = mortar.grid(size, eaves + 14, size)
  paint_walls(grid, 1, size - 2, 0, eaves - 1, 0, WALL)
  paint_walls(grid, 1, size - 2, 0, 1, 0, STONE)
  for floor = 0, eaves - 1, 13 do
    grid:fill_box({ 2, floor + 12, 2 }, { size - 3, floor + 12, size - 3 }, TIMBER)
    for _, left in ipairs { 5, 21 } do
      paint_walls(grid, left - 1, left + 4, floor + 5, floor + 9, 0, PAINT)
      paint_walls(grid, left, left + 3, floor + 5, floor + 9, 0, PANE)
      paint_walls(grid, left - 1, left + 4, floor + 4, floor + 4, 0, STONE)
    end
  end
  grid:fill_box({ 13, 0, size - 2 }, { 16, 9, size - 2 }, PAINT)
  add_gabled_roof(grid, eaves)
  local chimney = random(2) == 1 and 1 or size - 4
  grid:fill_box({ chimney, 0, 13 }, { chimney + 2, eaves + 13, 16 }, WALL)

  local wall = WALL_COLORS[random(#WALL_COLORS)]
  local roof = ROOF_COLORS[random(#ROOF_COLORS)]
  return { grid = grid, palette = palette(wall, roof, PAINT_COLORS[random(#PAINT_COLORS)]) }
end

---@param grid mortar.Grid
---@param y integer the dial's centre
local function add_clock(grid, y)
  for row, half in ipairs { 2, 3, 4, 4, 4, 4, 3, 2 } do
    paint_walls(grid, 10 - half, 9 + half, y + row - 5, y + row - 5, 1, DIAL)
  end
  paint_walls(grid, 9, 9, y, y + 2, 1, IRON)
  paint_walls(grid, 9, 11, y - 1, y - 1, 1, IRON)
end

---A clock tower 15 m tall, on four piers that are 3 m apart.
---@return demolition.Model
function models.tower()
  local size, arch, top = 20, 14, 60
  local grid = mortar.grid(size, top + 15, size)
  for _, x in ipairs { 1, size - 4 } do
    for _, z in ipairs { 1, size - 4 } do
      grid:fill_box({ x, 0, z }, { x + 2, arch + 1, z + 2 }, STONE)
    end
  end
  paint_walls(grid, 1, size - 2, arch, top, 0, WALL)
  for _, y in ipairs { arch, 32, 48, top } do
    paint_walls(grid, 0, size - 1, y, y, 1, STONE)
    grid:fill_box({ 2, y, 2 }, { size - 3, y, size - 3 }, TIMBER)
  end
  paint_walls(grid, 9, 10, 20, 27, 0, PANE)
  add_clock(grid, 41)
  for _, left in ipairs { 5, 11 } do
    paint_walls(grid, left, left + 3, 51, 57, 0, nil)
  end
  for rise = 0, 13 do
    local inset = 1 + rise * 2 // 3
    grid:fill_box({ inset, top + 1 + rise, inset },
      { size - 1 - inset, top + 1 + rise, size - 1 - inset }, ROOF)
  end
  return { grid = grid, palette = palette("#a8503a", "#4f9a86") }
end

---@param random demolition.Random
---@return demolition.Model
function models.tree(random)
  local trunk = random(10, 15)
  local grid = mortar.grid(16, trunk + 12, 16):fill_sphere({ 7, trunk + 4, 7 }, 6.3, LEAVES)
  for _ = 1, 3 do
    grid:fill_sphere({ random(4, 11), trunk + random(0, 5), random(4, 11) }, 4, LEAVES)
  end
  return { grid = grid:fill_box({ 7, 0, 7 }, { 8, trunk + 4, 8 }, TIMBER), palette = palette() }
end

---The boards that close the street.
---@return demolition.Model
function models.hoarding()
  local grid = mortar.grid(40, 9, 1):fill_box({ 0, 0, 0 }, { 39, 8, 0 }, PAINT)
  for x = 0, 36, 4 do
    grid:fill_box({ x, 6, 0 }, { x + 1, 7, 0 }, IRON)
  end
  return { grid = grid, palette = palette(nil, nil, "#f2b81c") }
end

return models
