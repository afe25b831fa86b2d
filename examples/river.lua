-- A raft of cells drifts down a river with a stone on its deck, past a wheel that the current
-- turns. A charge breaks it up: the timber floats on, and the stone sinks.
local mortar = require "mortar"

local CELL, DEPTH = 0.1, 3

local function add_banks(world)
  world:add_body {}:add_plane { offset = -DEPTH }
  for _, z in ipairs { -6, 6 } do
    world:add_body { position = { 0, 0.2 - DEPTH / 2, z }, tags = { "#7d8f57" } }
      :add_box { half_extents = { 20, DEPTH / 2 + 0.2, 2 } }
  end
end

local function add_raft(world)
  local grid = mortar.grid(30, 4, 20)
  for log = 0, 4 do
    grid:fill_box({ 0, 0, 4 * log }, { 29, 2, 4 * log + 2 }, 1)
  end
  for _, x in ipairs { 3, 14, 25 } do
    grid:fill_box({ x, 3, 0 }, { x + 1, 3, 18 }, 2)
  end
  local raft = world:add_body { type = "dynamic", position = { -9, -0.1, 0 } }
  raft:add_volume { grid = grid, cell_size = CELL, palette = {
    { material = "wood", color = "#a9773f", density = 450 },
    { material = "wood", color = "#6f4a28", density = 450 },
  } }
  return raft
end

local function add_wheel(world)
  local hub = mortar.vec3(0, 1, -3)
  local wheel = world:add_body { type = "dynamic", position = hub, tags = { "#8a5a33" } }
  for i = 0, 3 do
    wheel:add_box {
      half_extents = { 1.7, 0.04, 0.5 }, density = 600,
      local_rotation = mortar.quat.axis_angle({ 0, 0, 1 }, i * math.pi / 4),
    }
  end
  world:add_joint {
    type = "revolute", body_a = world:add_body {}, body_b = wheel, anchor = hub, axis = { 0, 0, 1 },
  }
  return wheel
end

return mortar.scene {
  title = "River",
  steps = 600,
  camera = { position = { 3, 6, 11 }, target = { -2, 0, 0 } },
  params = {
    current = { default = 1.5, min = 0, max = 5, unit = "m/s" },
    fuse = { default = 5, min = 0, max = 60, unit = "s" },
  },

  setup = function(scene)
    local world, data = scene.world, scene.data
    add_banks(world)
    world:add_water {
      lower = { -20, -DEPTH, -4 }, upper = { 20, 0, 4 }, flow = { scene.params.current, 0, 0 },
    }
    data.raft, data.wheel = add_raft(world), add_wheel(world)
    data.stone = world:add_body {
      type = "dynamic", position = { -7.5, 0.55, 0.95 }, tags = { "#8c8c88" },
    }
    data.stone:add_box { half_extents = { 0.22, 0.22, 0.22 }, density = 2600 }

    scene:start(function()
      scene:wait(scene.params.fuse)
      data.laden = 1000 * data.raft:submerged_volume() / (data.raft:mass() + data.stone:mass())
      local position = data.raft:world_center()
      world:blast { position = position, voxel_carve = 1.5, impulse_per_area = 800 }
    end)
  end,

  measure = function(scene)
    local data, afloat = scene.data, 0
    for _, body in ipairs(scene.world:bodies()) do
      local floats = body:type() == "dynamic" and math.abs(body:world_center().y) < 0.2
      afloat = afloat + (floats and 1 or 0)
    end
    return {
      displaced_over_mass = data.laden or 0,
      pieces_afloat = afloat,
      stone_height = data.stone:position().y,
      wheel_spin = data.wheel:angular_velocity().z,
    }
  end,
}
