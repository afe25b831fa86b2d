-- A 200 m deck on five piers. Support has no range limit: the deck stays up while one pier stands,
-- and falls as one piece when the last is cut.
--
--   mortar run examples/bridge.lua
local mortar = require "mortar"

local cell_size, length, clearance = 0.25, 200, 8

local world = mortar.world {}
world:add_body {}:add_plane {}

local deck_grid = mortar.grid(800, 6, 24)
  :fill_box({ 0, 0, 0 }, { 799, 1, 23 }, 1)
  :fill_box({ 0, 2, 0 }, { 799, 5, 0 }, 2)
  :fill_box({ 0, 2, 23 }, { 799, 5, 23 }, 2)
local deck = world:add_body { position = { 0, clearance, 0 } }:add_volume {
  grid = deck_grid, cell_size = cell_size, support = "touch", palette = { "concrete", "metal" },
}

local pier_grid = mortar.grid(8, 32, 24):fill_box({ 0, 0, 0 }, { 7, 31, 23 }, 1)
local piers = {}
for i = 1, 5 do
  piers[i] = world:add_body { position = { (i - 1) * (length - 2) / 4, 0, 0 } }
    :add_volume { grid = pier_grid, cell_size = cell_size, palette = { "concrete" } }
end

local standing, pieces = {}, {}
for i, pier in ipairs(piers) do
  pier:clear_box({ 0, 0, 0 }, { 7, 23, 23 })
  pieces = world:spawn_fragments(mortar.recipes.voxels {})
  standing[i] = deck:voxel_count() > 0
  print(("Pier %d is cut: the deck %s."):format(i, standing[i] and "stands" or "falls"))
end

local span = pieces[1]
local before = span:world_center().y
world:run(180)
local drop = before - span:world_center().y
print(("%d piece of %.0f t dropped %.2f m."):format(#pieces, span:mass() / 1000, drop))

return standing, #pieces, drop
