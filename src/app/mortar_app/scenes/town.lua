-- A level of Teardown's size under fire. It is made of districts of 200 volumes and about 10
-- million solid cells. Every blast falls in the first district, which is the same at every size, so
-- a cost that differs between the sizes is a cost that follows the level and not the damage.
local mortar = require "mortar"
local common = require "mortar_app.scenes.common"

local CELL_SIZE = 0.1 -- the default
local HOUSES, CRATES = 59, 22 -- in a district; a house is three volumes, and the hall is one
local PLOT, DISTRICT = 14, 150 -- metres
local STOREY = 30 -- cells
local BLAST_INTERVAL, SLEEPING_STEPS = 10, 2000

local BRICK, WOOD, GLASS, CONCRETE = 1, 2, 3, 4
local PALETTE = {
  { material = "brick" }, { material = "wood" }, { material = "glass" }, { material = "concrete" },
}

local function make_room(width, height, depth, wall, floor, wall_value, floor_value)
  return mortar.grid(width, height, depth)
    :fill_box({ 0, 0, 0 }, { width - 1, height - 1, depth - 1 }, wall_value)
    :clear_box({ wall, 0, wall }, { width - 1 - wall, height - 1, depth - 1 - wall })
    :fill_box({ wall, 0, wall }, { width - 1 - wall, floor - 1, depth - 1 - wall }, floor_value)
end

local function make_storey(width, depth)
  local grid = make_room(width, STOREY, depth, 3, 2, BRICK, WOOD)
  for x = 12, width - 24, 26 do
    for _, z in ipairs{ 0, depth - 3 } do
      grid:clear_box({ x, 10, z }, { x + 11, 22, z + 2 })
      grid:fill_box({ x, 10, z + 1 }, { x + 11, 22, z + 1 }, GLASS)
    end
  end
  return grid
end

local function make_roof(width, depth)
  local courses = width // 4
  local grid = mortar.grid(width, courses, depth)
  for y = 0, courses - 1 do
    local inset = math.min(2 * y + 7, width - 1)
    grid:fill_box({ 2 * y, y, 0 }, { inset, y, depth - 1 }, WOOD)
    grid:fill_box({ width - 1 - inset, y, 0 }, { width - 1 - 2 * y, y, depth - 1 }, WOOD)
  end
  return grid
end

local function add_volume(world, position, grid, body_type, support)
  local body = assert(world:add_body{ type = body_type, position = position })
  assert(body:add_volume{ grid = grid, palette = PALETTE, support = support })
end

---Adds a house on plot number `plot`, and returns a point in its front wall.
local function add_house(world, origin, plot, random)
  local x, z = origin + plot % 8 * PLOT, plot // 8 * PLOT
  local width, depth = math.floor(random(79, 102)), math.floor(random(79, 102))
  local storey, height = make_storey(width, depth), STOREY * CELL_SIZE
  add_volume(world, { x, 0, z }, storey, "static", "bottom")
  add_volume(world, { x, height, z }, storey, "static", "touch")
  add_volume(world, { x, 2 * height, z }, make_roof(width, depth), "static", "touch")
  return { x + random(0, width) * CELL_SIZE, random(1, 2 * height), z }
end

---Returns the points to blast: one in the hall, and one in each house.
local function add_district(world, index)
  local origin, random = index * DISTRICT, common.random(1000 + index)
  add_volume(world, { origin, 0, -50 }, make_room(400, 160, 400, 8, 7, CONCRETE, CONCRETE),
    "static", "bottom")
  local targets = { { origin + 20, 2, -50 } }
  for plot = 0, HOUSES - 1 do
    targets[#targets + 1] = add_house(world, origin, plot, random)
  end
  local crate = make_room(10, 10, 10, 1, 1, WOOD, WOOD)
  for i = 0, CRATES - 1 do
    add_volume(world, { origin + 5 * i, 0, -5 }, crate, "dynamic")
  end
  collectgarbage()
  return targets
end

---Nil where the system has no /proc.
local function resident_bytes()
  local file <close> = io.open("/proc/self/status")
  local kibibytes = file and file:read("a"):match("VmRSS:%s*(%d+)")
  return kibibytes and 1024 * tonumber(kibibytes)
end

local function count_cells(world, ground)
  local cells, volumes, largest, lowest = 0, 0, 0, math.huge
  for _, body in ipairs(world:bodies()) do
    for _, shape in ipairs(body ~= ground and body:shapes() or {}) do
      local count = shape:voxel_count()
      cells, volumes, largest = cells + count, volumes + 1, math.max(largest, count)
    end
    if body:type() == "dynamic" then
      lowest = math.min(lowest, body:world_center().y)
    end
  end
  return cells, volumes, largest, lowest
end

local function time_sleeping_step(world, clock)
  assert(common.settle(world, 600), "the level did not go to sleep")
  return common.time_step(world, clock, SLEEPING_STEPS)
end

---@param setting mortar_app.Setting
---@return mortar_app.Run
local function build(world, setting, districts)
  collectgarbage()
  local resident_before = resident_bytes()
  local ground = assert(world:add_body{})
  assert(ground:add_plane{})
  local targets = add_district(world, 0)
  for index = 1, districts - 1 do
    add_district(world, index)
  end

  local figures = { sleeping_step_us = 1e6 * time_sleeping_step(world, setting.clock) }
  figures.cells, figures.volumes, figures.largest_volume = count_cells(world, ground)
  figures.resident_bytes_per_cell = resident_before
    and (resident_bytes() - resident_before) / figures.cells

  local blasts, total, worst = 0, 0, 0
  local function blast()
    blasts = blasts + 1
    local start = setting.clock()
    assert(world:blast{
      position = targets[(blasts - 1) % #targets + 1], voxel_carve = 1.5, shatter = 0.4,
      ragged = 0.3, impulse_per_area = 2000, seed = blasts,
    })
    local seconds = setting.clock() - start
    total, worst = total + seconds, math.max(worst, seconds)
  end

  return {
    before_step = function(step)
      if step % BLAST_INTERVAL == 1 then
        blast()
      end
    end,
    -- A shattering blast deletes nothing, so every cell must still be somewhere above the ground.
    judge = function()
      local cells, volumes, _, lowest = count_cells(world, ground)
      figures.blast_ms, figures.worst_blast_ms = 1000 * total / blasts, 1000 * worst
      figures.pieces, figures.lowest = volumes - figures.volumes, lowest
      local lost = figures.cells - cells
      return figures, lost ~= 0 and ("%d cells were lost"):format(lost)
        or figures.pieces < blasts and "the blasts broke next to nothing"
        or lowest < 0 and "a piece sank through the ground"
        or nil
    end,
  }
end

---@return mortar_app.Scene
local function town(name, summary, districts)
  return {
    name = name,
    summary = summary,
    steps = 600,
    world = { brick_capacity = 1000000, pair_capacity = 262144 },
    build = function(world, setting) return build(world, setting, districts) end,
  }
end

return {
  whole = town("town", "2,000 volumes of 100 million cells, with a blast every 10 steps.", 10),
  tenth = town("town_tenth", "The same blasts in a level of a tenth of the size.", 1),
}
