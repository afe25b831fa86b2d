-- A tipper truck with a ram. It is made of cells too, and a charge can take a wheel off.
local mortar = require "mortar"
local town = require "town"

local truck = {}

local CAB, BED, STEEL, WINDOW, LAMP = 1, 2, 3, 4, 5
local palette = { -- solid cells stand for panels with air behind them, so they are light
  [CAB] = { material = "metal", color = "#e2621b", density = 300 },
  [BED] = { material = "metal", color = "#c9ccd1", density = 300 },
  [STEEL] = { material = "metal", color = "#2b2d30", density = 900 },
  [WINDOW] = { material = "glass", color = "#9fc4d6", density = 100 },
  [LAMP] = { material = "metal", color = "#ffb020", density = 300, emission = 4 },
}

-- The ram nearly scrapes the road. Wheels break nothing, so a stump would throw the truck over.
local function bodywork()
  return mortar.grid(22, 22, 48)
    :fill_box({ 3, 4, 0 }, { 18, 6, 47 }, STEEL):fill_box({ 0, 0, 0 }, { 21, 9, 1 }, STEEL)
    :fill_box({ 1, 7, 2 }, { 20, 13, 17 }, CAB):fill_box({ 1, 14, 6 }, { 20, 19, 17 }, CAB)
    :fill_box({ 2, 14, 6 }, { 19, 18, 6 }, WINDOW):fill_box({ 1, 14, 8 }, { 20, 18, 14 }, WINDOW)
    :fill_box({ 9, 20, 11 }, { 12, 21, 12 }, LAMP)
    :fill_box({ 1, 7, 19 }, { 20, 14, 47 }, BED):clear_box({ 2, 8, 20 }, { 19, 14, 46 })
end

---Parks one facing north.
---@param world mortar.World
---@param x number
---@param z number
---@return mortar.Vehicle
function truck.add(world, x, z)
  local chassis = world:add_body { type = "dynamic", name = "truck", position = { x, 0.45, z } }
  chassis:add_volume { grid = bodywork(), palette = palette, local_position = { -1.1, -0.3, -2.4 },
    category_bits = town.PLAYER }
  local wheels = {}
  for i = 0, 3 do
    wheels[i + 1] = { position = { i % 2 * 1.9 - 0.95, 0.3, i // 2 * 3 - 1.5 }, radius = 0.45 }
  end
  local vehicle = world:add_vehicle { chassis = chassis, wheels = wheels }
  vehicle:set_commands { brake = 1 }
  return vehicle
end

return truck
