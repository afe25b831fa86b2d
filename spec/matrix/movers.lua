-- A scene for scripts/matrix: characters, and a vehicle of each type, on hills and on voxels.
local mortar = require "mortar"

local world = mortar.world{ recipe = mortar.recipes.voxels{} }
local heights = {}
for z = 1, 16 do
  heights[z] = {}
  for x = 1, 16 do
    heights[z][x] = (x * 7 + z * z) % 5 * 0.1
  end
end
world:add_body{ position = { -22, -0.4, -35 } }:add_height_field{ heights = heights, cell_size = 3 }
local stairs = mortar.grid(20, 12, 30)
for step = 0, 5 do
  stairs:fill_box({ 0, 2 * step, 0 }, { 19, 2 * step + 1, 29 - 3 * step }, 1)
end
world:add_body{ position = { 9, -0.2, -5 } }:add_volume{ grid = stairs }

local vehicles = {}
for i, type in ipairs{ "car", "tank", "bike" } do
  local chassis = world:add_body{ type = "dynamic", position = { 6 * i - 16, 0.8, 0 } }
  chassis:add_volume{ grid = mortar.grid(8, 3, 24):fill_box({ 0, 0, 0 }, { 7, 2, 23 }, 1),
    palette = { "wood" }, local_position = { -0.4, 0, -1.2 } }
  local wheels = {}
  for _, x in ipairs(type == "bike" and { 0 } or { -0.7, 0.7 }) do
    wheels[#wheels + 1] = { position = { x, 0, -1 } }
    wheels[#wheels + 1] = { position = { x, 0, 1 } }
  end
  vehicles[i] = world:add_vehicle{
    chassis = chassis, wheels = wheels, type = type, differential = "limited",
  }
end

local climber = world:add_character{ position = { 10, 1, 0 } }
local rider = world:add_character{ position = { -4, 2.01, 0 } }
world:add_body{ type = "dynamic", position = { 10, 1.3, -4.3 } }
  :add_box{ half_extents = { 0.25, 0.25, 0.25 }, mass = 5 }

for step = 1, 180 do
  for _, vehicle in ipairs(vehicles) do
    vehicle:set_commands{ throttle = 0.7, steer = step / 200, brake = step > 150 and 1 or 0 }
  end
  if step == 100 then
    world:carve{ position = vehicles[1]:chassis():world_point{ 0.4, 0, 1 }, radius = 0.25 }
  end
  climber:walk({ 0, 0, -2 }, step == 160 and 3 or 0)
  rider:walk{ 0, 0, 0 }
  world:step()
end
assert(not vehicles[1]:wheels()[4].is_attached, "the carve took no wheel off")
assert(climber:position().z < -4, "the character did not climb the stairs")
