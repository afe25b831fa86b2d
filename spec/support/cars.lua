-- A plain car, and its parts, for the specs of vehicles.
local scenery = require "support.scenery"

local MASS = 1200

-- From the ground to a mount: the radius, and two thirds of a suspension as long as that.
local MOUNT_HEIGHT = 0.35 + 0.35 * 2 / 3

local function with(base, extra)
  for key, value in pairs(extra or {}) do
    base[key] = value
  end
  return base
end

-- Front left, front right, rear left, rear right.
local function four_wheels(each, front, rear)
  local wheels = {}
  for i, corner in ipairs { { -1, -1 }, { 1, -1 }, { -1, 1 }, { 1, 1 } } do
    local wheel = with({ position = { 0.8 * corner[1], -0.25, 1.4 * corner[2] } }, each)
    wheels[i] = with(wheel, i <= 2 and front or i > 2 and rear or nil)
  end
  return wheels
end

local function add(world, size, mass, fields, body_fields)
  local chassis =
    scenery.box(world, size, { 0, MOUNT_HEIGHT + 0.25, 0 }, body_fields, { mass = mass })
  return assert(world:add_vehicle(with({ chassis = chassis, wheels = four_wheels() }, fields))),
    chassis
end

local function add_car(world, fields, body_fields)
  return add(world, { 1.8, 0.5, 4 }, MASS, fields, body_fields)
end

local function on_road(fields, body_fields, road_fields)
  local world = scenery.floored({}, road_fields)
  return world, add_car(world, fields, body_fields)
end

local function drive(world, vehicle, commands, steps)
  vehicle:set_commands(commands)
  world:run(steps)
end

local function uprightness(chassis)
  return chassis:world_vector { 0, 1, 0 }.y
end

local function rolling_at(speed)
  return { linear_velocity = { 0, 0, -speed } }
end

return {
  MASS = MASS, MOUNT_HEIGHT = MOUNT_HEIGHT, with = with, four_wheels = four_wheels, add = add,
  add_car = add_car, on_road = on_road, drive = drive, uprightness = uprightness,
  rolling_at = rolling_at,
}
