-- A wrecking ball goes through three walls of a house, and fells the chimney stack beyond it.
local mortar = require "mortar"

local BRICK, PLASTER, GLASS = 1, 2, 3
local palette = {
  [BRICK] = { material = "brick" },
  [PLASTER] = { material = "plaster" },
  [GLASS] = { material = "glass" },
}

-- Two rooms, 6 m by 4 m, that have lost their roof and their front.
local function house()
  local grid = mortar.grid(60, 27, 40):fill_box({ 0, 0, 0 }, { 59, 26, 39 }, BRICK)
  grid:clear_box({ 2, 0, 2 }, { 57, 26, 39 }):fill_box({ 30, 0, 2 }, { 30, 24, 39 }, PLASTER)
  for x = 10, 40, 30 do
    grid:clear_box({ x, 9, 0 }, { x + 11, 21, 1 }):fill_box({ x, 9, 0 }, { x + 11, 21, 0 }, GLASS)
  end
  return grid
end

local function stack()
  return mortar.grid(10, 80, 10):fill_box({ 0, 0, 0 }, { 9, 79, 9 }, BRICK)
    :clear_box({ 3, 0, 3 }, { 6, 79, 6 })
end

return mortar.scene {
  title = "Wrecking ball",
  world = { debris = { max_bodies = 400, min_cells = 4 } },
  steps = 480,
  camera = { position = { -5, 6, 16 }, target = { 1, 3, 0 } },
  params = {
    mass = { default = 8000, min = 10, max = 20000, unit = "kg" },
    drop = { default = 9, min = 0, max = 14, unit = "m", doc = "From its release to its lowest." },
  },

  setup = function(scene)
    local world, length = scene.world, 14
    local ground = world:add_body {}
    ground:add_plane {}
    scene.data.house = world:add_body { position = { -3, 0, -2 } }
      :add_volume { grid = house(), palette = palette, impact_damage = true }
    scene.data.stack_top = world:add_body { position = { 4.2, 0, -0.3 } }
      :add_volume { grid = stack(), palette = palette, impact_damage = true }:pin { 4.3, 7.9, -0.2 }

    local pivot, sag = mortar.vec3(0, length + 1.3, 0.2), length - scene.params.drop
    local start = pivot + { -math.sqrt(length ^ 2 - sag ^ 2), -sag, 0 }
    local ball = world:add_body { type = "dynamic", position = start, tags = { "#33363b" } }
    ball:add_sphere { radius = 0.7, mass = scene.params.mass }
    world:add_joint { type = "rope", length = length,
      body_a = ground, anchor_a = pivot, body_b = ball, anchor_b = start }
    scene.data.ball, scene.data.pivot = ball, pivot
    scene.data.cells = scene.data.house:voxel_count()
  end,

  tick = function(scene)
    local data = scene.data
    data.reach = math.max(data.reach or -math.huge, data.ball:position().x)
    scene:track("speed", data.ball:linear_velocity():length())
    scene:draw_line(data.pivot, data.ball:position(), "#222222")
  end,

  measure = function(scene)
    local data = scene.data
    return {
      cells_lost = data.cells - data.house:voxel_count(),
      reach = data.reach,
      stack_height = data.stack_top:position().y,
      bodies = scene.world:counters().body_count,
    }
  end,
}
