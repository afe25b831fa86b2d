-- An office block of 3 million cells loses most of its ground floor, and stress brings it down.
local mortar = require "mortar"
local common = require "mortar_app.scenes.common"

local BAY, STOREY, COLUMN, SLAB, WALL = 48, 32, 7, 3, 3 -- in cells of 10 cm
local BAYS, STOREYS = 5, 12
local SIDE, HEIGHT = BAYS * BAY + COLUMN, STOREYS * STOREY
local SLEEPING_STEPS = 2000
local CONCRETE, BRICK = 1, 2

local function add_walls(grid, y)
  for _, at in ipairs { 0, SIDE - WALL } do
    for left = COLUMN, SIDE - BAY, BAY do
      local right, top = left + BAY - COLUMN - 1, y + STOREY - SLAB - 1
      grid:fill_box({ left, y, at }, { right, top, at + WALL - 1 }, BRICK)
      grid:clear_box({ left + 8, y + 9, at }, { right - 8, y + 23, at + WALL - 1 })
      grid:fill_box({ at, y, left }, { at + WALL - 1, top, right }, BRICK)
      grid:clear_box({ at, y + 9, left + 8 }, { at + WALL - 1, y + 23, right - 8 })
    end
  end
end

local function make_block()
  local grid = mortar.grid(SIDE, HEIGHT, SIDE)
  for y = STOREY, HEIGHT, STOREY do
    grid:fill_box({ 0, y - SLAB, 0 }, { SIDE - 1, y - 1, SIDE - 1 }, CONCRETE)
    if y < HEIGHT then
      add_walls(grid, y)
    end
  end
  for x = 0, SIDE - 1, BAY do
    for z = 0, SIDE - 1, BAY do
      grid:fill_box({ x, 0, z }, { x + COLUMN - 1, HEIGHT - 1, z + COLUMN - 1 }, CONCRETE)
    end
  end
  return grid
end

local function highest_center(world)
  local highest = 0
  for _, body in ipairs(world:bodies()) do
    highest = body:type() == "dynamic" and math.max(highest, body:world_center().y) or highest
  end
  return highest
end

---@param setting mortar_app.Setting
---@return mortar_app.Run
local function build(world, setting)
  assert(world:add_body{}:add_plane{})
  local block = assert(world:add_body{}:add_volume{
    grid = make_block(), palette = { { material = "concrete", strength = 25e6 }, "brick" },
    stress = true, impact_damage = true,
  })
  repeat
    assert(world:step(1 / 60, 4))
  until block:stress_summary().is_current
  local figures = {
    cells = block:voxel_count(), first_reading_steps = world:step_count(),
    standing_stress = block:stress_summary().peak,
  }
  figures.sleeping_step_us = 1e6 * common.time_step(world, setting.clock, SLEEPING_STEPS)

  local stress, whole, worst = 0, 0, 0
  local function tally()
    local profile = world:profile()
    stress, whole = stress + profile.stress, whole + profile.step
    worst = math.max(worst, profile.stress)
  end

  return {
    before_step = function(step)
      if step == 1 then
        -- The corner columns are left, so nothing has come loose yet.
        assert(block:clear_box({ COLUMN, 0, 0 }, { SIDE - COLUMN - 1, 24, SIDE - 1 }))
        assert(block:clear_box({ 0, 0, COLUMN }, { SIDE - 1, 24, SIDE - COLUMN - 1 }))
      else
        tally()
      end
    end,
    judge = function()
      tally()
      figures.stress_share, figures.worst_stress_ms = stress / whole, worst
      figures.cells_standing, figures.highest = block:voxel_count(), highest_center(world)
      return figures, figures.standing_stress > 1 and "it could not stand whole"
        or figures.cells_standing > figures.cells / 20 and "it is still standing"
        or figures.highest > HEIGHT * 0.1 / 2 and "it has not come down"
        or nil
    end,
  }
end

---@type mortar_app.Scene
return {
  name = "collapse",
  summary = "Stress and impacts bring down a building of 3 million cells.",
  steps = 900,
  world = {
    recipe = mortar.recipes.voxels{ min_cells = 8 }, debris = { max_bodies = 3000 },
  },
  build = build,
}
