-- A tower block is dropped into its footprint. The charges cut the middle columns first, so the
-- floors sag inwards and take the walls with them; stress and impacts do the rest.
local mortar = require "mortar"

local CELL = 0.25
local BAY, STOREY = 12, 12 -- in cells
local BAYS_X, BAYS_Z, STOREYS, BALCONY = 5, 4, 12, 4
local WIDTH, DEPTH, HEIGHT = BAYS_X * BAY + 2, BAYS_Z * BAY + 2, STOREYS * STOREY

local FRAME, FLOOR, BRICK, GLASS, LIT, TEAL, OCHRE, ROOF, TANK = 1, 2, 3, 4, 5, 6, 7, 8, 9
local palette = {
  [FRAME] = { material = "concrete", color = "#e4dccb", strength = 18e6 },
  [FLOOR] = { material = "concrete", color = "#aaa59b" },
  [BRICK] = { material = "brick", color = "#b4573c" },
  -- A pane is far thinner than a cell, so it is lighter and weaker than a cell of glass.
  [GLASS] = { material = "plaster", color = "#35566e", density = 300, strength = 5e5 },
  [LIT] = { material = "plaster", color = "#7fa9bf", density = 300, strength = 5e5 },
  [TEAL] = { material = "plaster", color = "#2f8c8a", strength = 3e6 },
  [OCHRE] = { material = "plaster", color = "#e0a030", strength = 3e6 },
  [ROOF] = { material = "concrete", color = "#5d5f63" },
  [TANK] = { material = "wood", color = "#7a5236" },
}

-- Paints boxes along one of the four fronts: `along` runs with it, and `out` away from it.
local function front_of(grid, side)
  local function cell(along, y, out)
    local across = side % 2 == 0 and -out or (side < 2 and DEPTH or WIDTH) - 1 + out
    return side < 2 and { along, y, BALCONY + across } or { across, y, BALCONY + along }
  end
  return function(from, to, bottom, top, inner, outer, value)
    local a, b = cell(from, bottom, inner), cell(to, top, outer)
    local lower = { math.min(a[1], b[1]), bottom, math.min(a[3], b[3]) }
    local upper = { math.max(a[1], b[1]), top, math.max(a[3], b[3]) }
    if value then
      grid:fill_box(lower, upper, value)
    else
      grid:clear_box(lower, upper)
    end
  end
end

local function add_bay(paint, left, y, has_balcony, pane)
  local right = left + BAY - 3
  local sill = has_balcony and y or y + 3
  paint(left, right, y, y + STOREY - 2, 0, 0, BRICK)
  paint(left + 1, right - 1, sill, y + 8, 0, 0, nil)
  paint(left, right, math.max(y, sill - 1), y + 9, -1, -1, pane)
  paint(left + 4, left + 5, sill, y + 8, -1, -1, FRAME)
  if has_balcony then
    local colour = y // STOREY % 3 == 0 and OCHRE or TEAL
    paint(left, right, y - 1, y - 1, 0, BALCONY, FRAME)
    paint(left, right, y, y + 2, 1, BALCONY, colour)
    paint(left + 1, right - 1, y, y + 2, 1, BALCONY - 1, nil)
  end
end

local function add_roof(grid)
  local back = BALCONY + DEPTH - 1
  grid:fill_box({ 0, HEIGHT - 1, BALCONY }, { WIDTH - 1, HEIGHT + 2, back }, FRAME)
  grid:clear_box({ 1, HEIGHT, BALCONY + 1 }, { WIDTH - 2, HEIGHT + 2, back - 1 })
  grid:fill_box({ 1, HEIGHT - 1, BALCONY + 1 }, { WIDTH - 2, HEIGHT - 1, back - 1 }, ROOF)
  grid:fill_box({ 12, HEIGHT, 16 }, { 25, HEIGHT + 9, 29 }, BRICK)
  grid:clear_box({ 13, HEIGHT, 17 }, { 24, HEIGHT + 9, 28 })
  grid:fill_box({ 11, HEIGHT + 10, 15 }, { 26, HEIGHT + 10, 30 }, FRAME)
  for _, foot in ipairs { { 40, 32 }, { 46, 32 }, { 40, 38 }, { 46, 38 } } do
    grid:fill_box({ foot[1], HEIGHT, foot[2] }, { foot[1], HEIGHT + 5, foot[2] }, ROOF)
  end
  grid:fill_box({ 39, HEIGHT + 5, 32 }, { 47, HEIGHT + 11, 38 }, TANK)
  grid:fill_box({ 40, HEIGHT + 5, 31 }, { 46, HEIGHT + 11, 39 }, TANK)
  grid:fill_box({ 41, HEIGHT + 12, 33 }, { 45, HEIGHT + 12, 37 }, ROOF)
end

local function tower_block(random)
  local grid = mortar.grid(WIDTH, HEIGHT + 13, DEPTH + 2 * BALCONY)
  for y = STOREY - 1, HEIGHT, STOREY do
    grid:fill_box({ 0, y, BALCONY }, { WIDTH - 1, y, BALCONY + DEPTH - 1 }, FRAME)
    grid:fill_box({ 1, y, BALCONY + 1 }, { WIDTH - 2, y, BALCONY + DEPTH - 2 }, FLOOR)
  end
  -- The ground floor has been stripped to its columns.
  for side = 0, 3 do
    local paint = front_of(grid, side)
    for y = STOREY, HEIGHT - 1, STOREY do
      for bay = 0, (side < 2 and BAYS_X or BAYS_Z) - 1 do
        local pane = random:float() < 0.25 and LIT or GLASS
        add_bay(paint, bay * BAY + 2, y, side < 2 and bay % 2 == 1, pane)
      end
    end
  end
  for x = 0, WIDTH - 1, BAY do
    for z = BALCONY, BALCONY + DEPTH - 1, BAY do
      grid:fill_box({ x, 0, z }, { x + 1, HEIGHT - 1, z + 1 }, FRAME)
    end
  end
  add_roof(grid)
  return grid
end

-- Fires the charges on the columns that are `ring` bays in from the walls.
local function fire(scene, storey, ring)
  for i = 0, BAYS_X do
    for k = 0, BAYS_Z do
      if math.min(i, k, BAYS_X - i, BAYS_Z - k) == ring then
        local x, z = (i - BAYS_X / 2) * BAY * CELL, (k - BAYS_Z / 2) * BAY * CELL
        scene.world:blast {
          position = { x, (storey + 0.45) * STOREY * CELL, z }, voxel_carve = 2.6, ragged = 0.4,
          impulse_per_area = 300, seed = i + 8 * k + 64 * storey, dust = true,
        }
      end
    end
  end
end

local function measure_heap(world)
  local top, inside, total = 0, 0, 0
  for _, body in ipairs(world:bodies()) do
    if body:type() == "dynamic" then
      local center, mass = body:world_center(), body:mass()
      local beyond = math.max(math.abs(center.x) - WIDTH * CELL / 2,
        math.abs(center.z) - DEPTH * CELL / 2)
      top = math.max(top, select(2, body:bounds()).y)
      inside, total = inside + (beyond < BAY * CELL and mass or 0), total + mass
    end
  end
  return { heap_height = top, share_in_footprint = total > 0 and inside / total or 0 }
end

return mortar.scene {
  title = "Tower block",
  world = { recipe = mortar.recipes.voxels { min_cells = 4 }, debris = { max_bodies = 1200 } },
  steps = 600,
  camera = { position = { -38, 13, 50 }, target = { 0, 18, 0 } },
  params = {
    start = { default = 1, min = 0, max = 60, unit = "s", doc = "When the first charges go." },
    delay = { default = 0.25, min = 0, max = 2, unit = "s", doc = "From one ring to the next." },
  },

  setup = function(scene)
    local world = scene.world
    world:add_body {}:add_plane {}
    world:add_body { position = { -WIDTH * CELL / 2, 0, -(DEPTH / 2 + BALCONY) * CELL } }
      :add_volume {
        grid = tower_block(scene.random), cell_size = CELL, palette = palette,
        stress = true, impact_damage = true,
      }

    scene:start(function()
      scene:wait(scene.params.start)
      for ring = 2, 0, -1 do
        for _, storey in ipairs { 0, 1, 2, 5, 8 } do
          fire(scene, storey, ring)
        end
        scene:wait(scene.params.delay)
      end
    end)
  end,

  measure = function(scene)
    return measure_heap(scene.world)
  end,
}
