-- Piles of concave voxel pieces: poured into a pit, and carried by a falling slab.
local mortar = require "mortar"
local common = require "mortar_app.scenes.common"
local pieces = require "mortar_app.scenes.pieces"

local CELL_SIZE = 0.1
local SPACING = 1.3 -- metres between pieces at the start, so that none overlap
local LEAST_HEIGHT = 0.4 -- cells: a piece whose centre is nearer than this to its floor has sunk
local SLEEP_DEADLINE = 15 * 60 -- steps
local STANDARD_COUNT, STANDARD_HALF_WIDTH = 2000, 6.5
local ROOMY = { pair_capacity = 1 << 20 } -- for the largest scene file

---Pieces on a lattice that is `side` pieces square, filled layer by layer from `floor` up.
local function make_lattice(count, side, floor)
  local random, made = common.random(2000), {}
  for i = 0, count - 1 do
    local column, row, layer = i % side, i // side % side, i // (side * side)
    local x, z = (column + 0.5 - side / 2) * SPACING, (row + 0.5 - side / 2) * SPACING
    made[i + 1] = pieces.make(random, { x, floor + (layer + 0.5) * SPACING, z }, CELL_SIZE)
  end
  return made
end

local function add_all(world, list, cell_size)
  local bodies = {}
  for i, piece in ipairs(list) do
    bodies[i] = pieces.add(world, piece, cell_size)
  end
  return bodies
end

local function add_pit(world, half_width)
  local reach = half_width + 2
  common.add_fixed_box(world, { 0, -1, 0 }, { reach, 1, reach })
  for side = -1, 1, 2 do
    common.add_fixed_box(world, { side * (half_width + 1), 15, 0 }, { 1, 15, reach })
    common.add_fixed_box(world, { 0, 15, side * (half_width + 1) }, { reach, 15, 1 })
  end
end

local function sunk(lowest, cell_size)
  if lowest >= LEAST_HEIGHT * cell_size then
    return nil
  end
  return ("a piece's centre is only %.4f above its floor"):format(lowest)
end

---@param pile mortar_app.Pile
---@return mortar_app.Run
local function pour(world, pile)
  add_pit(world, pile.half_width)
  local bodies, asleep_at = add_all(world, pile.pieces, pile.cell_size), nil
  -- Only a pile with the standard number of pieces to the square metre has a known height.
  local depth = #bodies / STANDARD_COUNT * (STANDARD_HALF_WIDTH / pile.half_width) ^ 2
  local is_standard = #bodies >= STANDARD_COUNT and math.abs(depth - 1) < 0.03
  return {
    before_step = function(step)
      asleep_at = world:counters().awake_body_count == 0 and (asleep_at or step - 1) or nil
    end,
    judge = function()
      local mean, lowest = common.heights(bodies)
      local awake = world:counters().awake_body_count
      local fault = is_standard and common.off_target("the mean height", mean, 1.66, 0.1)
        or sunk(lowest, pile.cell_size)
      if not fault and common.settle(world, SLEEP_DEADLINE) then
        asleep_at = asleep_at or world:step_count()
      elseif not fault then
        fault = ("%d pieces are awake after 15 s"):format(world:counters().awake_body_count)
      end
      return { mean_height = mean, lowest = lowest, awake = awake, asleep_at = asleep_at }, fault
    end,
  }
end

---@return mortar_app.Run
local function drop_slab(world)
  local side, thickness, drop = 320, 4, 2
  local half, top = 0.5 * side * CELL_SIZE, thickness * CELL_SIZE
  common.add_fixed_box(world, { 0, -1, 0 }, { 2 * half, 1, 2 * half })
  local grid = mortar.grid(side, thickness, side)
    :fill_box({ 0, 0, 0 }, { side - 1, thickness - 1, side - 1 }, 1)
  local slab = pieces.add(world, {
    position = { -half, drop, -half }, rotation = { 0, 0, 0, 1 }, grid = grid,
  }, CELL_SIZE)
  local load = add_all(world, make_lattice(500, 23, drop + top), CELL_SIZE)
  return {
    judge = function()
      -- A piece near the rim may tumble off it, and has not then sunk.
      local carried = {}
      for _, body in ipairs(load) do
        local center = body:world_center()
        if math.max(math.abs(center.x), math.abs(center.z)) < half then
          carried[#carried + 1] = body
        end
      end
      local mean, lowest = common.heights(carried)
      local slab_height = slab:world_center().y
      return { mean_height = mean, lowest = lowest, slab_height = slab_height },
        #carried < 0.98 * #load and ("only %d pieces are on the slab"):format(#carried)
          or common.off_target("the slab's height", slab_height, top / 2, 0.02)
          or sunk(lowest - top, CELL_SIZE)
    end,
  }
end

---@type table<string, mortar_app.Scene>
return {
  pit = {
    name = "rubble",
    summary = "2,000 concave voxel pieces poured into a pit.",
    steps = 600,
    reads_file = true,
    world = ROOMY,
    build = function(world, setting)
      if not setting.file then
        return pour(world, {
          pieces = make_lattice(STANDARD_COUNT, 10, 0.3),
          cell_size = CELL_SIZE,
          half_width = STANDARD_HALF_WIDTH,
        })
      end
      local pile, message = pieces.read(setting.file)
      return pile and pour(world, pile), message
    end,
  },
  tenfold = {
    name = "rubble_tenfold",
    summary = "20,000 such pieces, as deep, in a pit of ten times the area.",
    steps = 600,
    world = ROOMY,
    build = function(world)
      return pour(world, {
        pieces = make_lattice(10 * STANDARD_COUNT, 32, 0.3),
        cell_size = CELL_SIZE,
        half_width = 16 * SPACING,
      })
    end,
  },
  slab = {
    name = "loaded_slab",
    summary = "A slab that falls and lands with 500 pieces on it.",
    steps = 300,
    world = {},
    build = drop_slab,
  },
}
