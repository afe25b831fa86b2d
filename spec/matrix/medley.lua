-- A scene for scripts/matrix, with each kind of shape, edit and recipe.
local mortar = require "mortar"

local world = mortar.world{ recipe = mortar.recipes.voxels{} }
local ground = world:add_body{}
ground:add_plane{}
local wall = mortar.grid(16, 16, 4):fill_box({ 0, 0, 0 }, { 15, 15, 3 }, 1)
for i = 0, 1 do
  world:add_body{ position = { 1.6 * i, 0, 0 } }:add_chunk{ grid = wall, cell_size = 0.1 }
  world:add_body{ position = { 0, 1.6 * i, 2 } }:add_volume{
    grid = wall, support = i == 0 and "bottom" or "touch", palette = { { material = "brick" } },
  }
end

local corners = { { 0, 0, 0 }, { 0.5, 0, 0 }, { 0, 0.4, 0 }, { 0, 0, 0.3 }, { 0.3, 0.3, 0.3 } }
for i = 0, 23 do
  local body = world:add_body{
    type = "dynamic", position = { i % 3 * 0.6, 1 + i // 3 * 0.7, 1 },
    angular_velocity = { i % 5, 1, -2 }, linear_velocity = { 0, 0, i == 0 and 80 or 0 },
  }
  if i % 4 == 0 then
    body:add_sphere{ radius = 0.2, restitution = 0.5 }
  elseif i % 4 == 1 then
    body:add_box{ half_extents = { 0.25, 0.1, 0.2 } }
  elseif i % 4 == 2 then
    body:add_capsule{ radius = 0.1, center1 = { -0.15, 0, 0 }, center2 = { 0.15, 0, 0 } }
  else
    body:add_hull{ points = corners }
  end
end

local blasts = {
  [20] = { position = { 0.8, 0.6, 2.2 }, voxel_carve = 1.4, shatter = 0.3, ragged = 0.5, seed = 1 },
  [40] = { position = { 0.8, 0.4, 0.2 }, voxel_carve = 0.95, recipe = mortar.recipes.hull{} },
  [60] = { position = { 2.4, 0.4, 0.2 }, voxel_carve = 0.95, recipe = mortar.recipes.boxes{} },
}
for step = 1, 180 do
  if blasts[step] then
    blasts[step].impulse_per_area = 1000
    assert(#world:blast(blasts[step]) > 0, "the blast broke nothing off")
  end
  world:step()
end
