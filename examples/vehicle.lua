-- A voxel car, tank or motorbike takes a bend, crosses ice and a voxel ramp, and goes through a
-- wall. Then a mine goes off at a wheel. It drives by itself until a key is pressed.
--
--   mortar view examples/vehicle.lua --set kind=tank
local mortar = require "mortar"

local vec3 = mortar.vec3
local PAINT, TRIM, GLASS = 1, 2, 3

-- Solid cells stand for panels with air behind them, so they are given a low density.
local function palette(color)
  return {
    [PAINT] = { material = "metal", color = color, density = 330 },
    [TRIM] = { material = "metal", color = "#2b2d30", density = 330 },
    [GLASS] = { material = "glass", color = "#9fc4d6", density = 100 },
  }
end

-- Each gives a grid of 10 cm cells and a vehicle's fields. The origin is amid its underside.
local models = {}

function models.car()
  local grid = mortar.grid(16, 11, 40):fill_box({ 0, 0, 0 }, { 15, 4, 39 }, PAINT)
    :fill_box({ 0, 0, 0 }, { 15, 1, 1 }, TRIM):fill_box({ 0, 0, 38 }, { 15, 1, 39 }, TRIM)
    :fill_box({ 1, 5, 14 }, { 14, 9, 31 }, GLASS):fill_box({ 1, 10, 14 }, { 14, 10, 31 }, PAINT)
  local wheels = {}
  for i = 0, 3 do
    wheels[i + 1] = { position = { i % 2 * 1.7 - 0.85, 0.25, i // 2 * 2.6 - 1.3 } }
  end
  return grid, "#c23b22", { wheels = wheels }
end

function models.tank()
  local grid = mortar.grid(22, 13, 56):fill_box({ 0, 0, 6 }, { 21, 7, 49 }, PAINT)
    :fill_box({ 4, 8, 20 }, { 17, 12, 39 }, PAINT):fill_box({ 10, 10, 0 }, { 11, 11, 19 }, TRIM)
  local wheels = {}
  for i = 0, 9 do
    wheels[i + 1] = { position = { i % 2 * 2.6 - 1.3, 0.25, i // 2 * 0.9 - 1.8 }, radius = 0.4 }
  end
  return grid, "#5a6b3a", { type = "tank", wheels = wheels }
end

function models.bike()
  local grid = mortar.grid(8, 9, 18):fill_box({ 2, 0, 5 }, { 5, 4, 12 }, TRIM)
    :fill_box({ 2, 5, 2 }, { 5, 6, 17 }, PAINT):fill_box({ 3, 7, 3 }, { 4, 7, 3 }, TRIM)
    :fill_box({ 0, 8, 3 }, { 7, 8, 3 }, TRIM)
  return grid, "#e0a31c", {
    wheels = { { position = { 0, 0.25, -0.8 } }, { position = { 0, 0.25, 0.8 }, drive = true } },
  }
end

local function add_vehicle(world, kind)
  local grid, color, fields = models[kind]()
  local width, _, length = grid:size()
  fields.chassis = world:add_body { type = "dynamic", position = { -8, 0.35, 24 } }
  fields.chassis:add_volume { grid = grid, palette = palette(color), impact_damage = true,
    local_position = { -width / 20, 0, -length / 20 } }
  return world:add_vehicle(fields)
end

local function add_course(world)
  local ground = world:add_body {}
  ground:add_plane {}
  local ice = mortar.grid(80, 1, 60):fill_box({ 0, 0, 0 }, { 79, 0, 59 }, 1)
  ground:add_volume { grid = ice, palette = { "ice" }, local_position = { -4, -0.08, -10 } }
  local ramp = mortar.grid(60, 6, 60)
  for y = 0, 5 do
    ramp:fill_box({ 0, y, 0 }, { 59, y, 59 - 10 * y }, 1)
  end
  ground:add_volume { grid = ramp, palette = { "concrete" }, local_position = { -3, 0, -22 } }
  local wall = mortar.grid(70, 22, 1):fill_box({ 0, 0, 0 }, { 69, 21, 0 }, 1)
  ground:add_volume { grid = wall, palette = { "plaster" }, local_position = { -3.5, 0, -40 },
    impact_damage = true }
end

-- Steers for a point on the course's centre line, 10 m on.
local function autopilot(scene, vehicle)
  local chassis = vehicle:chassis()
  local z = chassis:position().z
  local aim = chassis:local_point { 0, 0, z - 10 }
  scene.data.is_through = scene.data.is_through or z < -46
  if scene.data.is_through then
    return { brake = 1 }
  end
  local steer = math.min(math.max(aim.x / 3, -1), 1)
  return { throttle = vehicle:speed() < 14 and 1 or 0, steer = steer }
end

-- The engine makes no body for a wheel that comes off.
local function spawn_wheel(world, lost)
  local upright = mortar.quat.axis_angle({ 0, 0, 1 }, math.pi / 2)
  world:add_body { type = "dynamic", position = lost.position, rotation = lost.rotation,
    linear_velocity = lost.linear_velocity, angular_velocity = lost.angular_velocity,
    tags = { "wheel", "#222222" } }
    :add_cylinder { radius = lost.radius, half_height = lost.width / 2, local_rotation = upright,
      mass = 15, rolling_resistance = 0.05 }
end

return mortar.scene {
  title = "Test drive",
  steps = 720,
  world = { recipe = mortar.recipes.voxels { min_cells = 4 }, debris = { max_bodies = 150 } },
  params = { kind = { default = "car", choices = { "car", "tank", "bike" } } },
  input = {
    throttle = { default = 0, min = -1, max = 1, keys = { "s", "w" } },
    steer = { default = 0, min = -1, max = 1, keys = { "a", "d" } },
    brake = { default = false, key = "space" },
  },

  setup = function(scene)
    local world, data = scene.world, scene.data
    add_course(world)
    data.vehicle, data.top_speed = add_vehicle(world, scene.params.kind), 0
    data.chassis = data.vehicle:chassis()
    scene:start(function()
      scene:wait_until(function() return data.is_through end)
      scene:wait(0.5)
      if data.vehicle:is_valid() then
        world:blast { position = data.vehicle:wheels()[1].position + vec3(0, 0.2, 0),
          voxel_carve = 0.35 * mortar.materials.metal.toughness, impulse_per_area = 300,
          radius = 1, falloff = 1 }
      end
    end)
  end,

  tick = function(scene)
    local data, input, vehicle = scene.data, scene.input, scene.data.vehicle
    for _, lost in ipairs(scene.world:wheel_events()) do
      spawn_wheel(scene.world, lost)
    end
    if not vehicle:is_valid() then
      return
    end
    data.is_played = data.is_played or input.throttle ~= 0 or input.steer ~= 0 or input.brake
    vehicle:set_commands(data.is_played
      and { throttle = input.throttle, steer = input.steer, brake = input.brake and 1 or 0 }
      or autopilot(scene, vehicle))

    data.top_speed = math.max(data.top_speed, vehicle:speed())
    data.position = data.chassis:position()
    scene:track("speed", vehicle:speed())
    local behind = data.chassis:world_vector { 0.35, 0, 1 }
    scene:set_camera { position = data.position + vec3(behind.x, 0.4, behind.z) * 8,
      target = data.position }
  end,

  measure = function(scene)
    local data = scene.data
    return { x = data.position.x, z = data.position.z, top_speed = data.top_speed,
      lost_wheels = #scene.world:tagged "wheel" }
  end,
}
