-- A scene for scripts/matrix in which every system has work to do, and is checked to have done it.
local mortar = require "mortar"

local world = mortar.world {
  recipe = mortar.recipes.voxels {}, wind = { 2, 0, 1 }, debris = { max_bodies = 30, lifetime = 1 },
}
world:add_body {}:add_plane {}

local function block(position, size, material, def, body_type)
  def.grid = mortar.grid(size[1], size[2], size[3])
    :fill_box({ 0, 0, 0 }, { size[1] - 1, size[2] - 1, size[3] - 1 }, 1)
  def.palette = { { material = material } }
  return world:add_body { position = position, type = body_type }:add_volume(def)
end

local gallows = block({ 0, 0, 0 }, { 40, 12, 2 }, "brick", { stress = true })
local pane = block({ 0, 0, 4 }, { 12, 12, 1 }, "glass", { impact_damage = true })
block({ 0, 0, 8 }, { 10, 6, 3 }, "wood", {})
world:add_body { type = "dynamic", position = { 0.6, 0.7, 3 }, linear_velocity = { 0, 1, 15 } }
  :add_sphere { radius = 0.15, density = 7000 }

world:add_water { lower = { 8, 0, -2 }, upper = { 12, 2, 2 }, flow = { 0.3, 0, 0 } }
local raft = block({ 9, 0.6, 0 }, { 7, 3, 5 }, "wood", {}, "dynamic"):body()

local chassis = world:add_body { type = "dynamic", position = { -6, 0.9, 6 } }
chassis:add_box { half_extents = { 0.9, 0.25, 2 }, mass = 1200 }
local wheels = {}
for i, corner in ipairs { { -1, -1 }, { 1, -1 }, { -1, 1 }, { 1, 1 } } do
  wheels[i] = { position = { 0.8 * corner[1], -0.25, 1.4 * corner[2] } }
end
local car = world:add_vehicle { chassis = chassis, wheels = wheels }
block({ -8, 0, 3 }, { 40, 1, 4 }, "rock", {})

local walker = world:add_character { position = { 14, 1, 8 } }
block({ 15, 0, 7 }, { 8, 2, 20 }, "concrete", {})

local weight = block({ 2, 2.8, 14 }, { 2, 2, 2 }, "wood", {}, "dynamic"):body()
local rope = world:add_rope { from = { 0, 3, 14 }, to = { 2, 3, 14 }, segments = 8 }
rope:pin(1)
rope:attach(9, weight)
block({ 5.7, 0, 13.7 }, { 6, 6, 6 }, "concrete", {})
world:add_cloth { position = { 6, 1, 14 }, columns = 7, rows = 7 }
world:add_jelly { position = { 10, 1, 14 }, resolution = 3 }

local pane_cells = pane:voxel_count()
assert(world:ignite { position = { 0.2, 0.2, 8 }, radius = 0.3 } > 0)
gallows:clear_box({ 2, 0, 0 }, { 39, 9, 1 })
car:set_commands { throttle = 1, steer = 0.2 }

local snapped = false
for _ = 1, 120 do
  walker:move { 0.03, -0.05, 0 }
  world:step()
  snapped = snapped or #world:stress_events() > 0
end

assert(snapped, "stress broke nothing")
assert(pane:voxel_count() < pane_cells, "the impact broke nothing")
assert(#world:fires() > 0 and #world:smoke() > 0, "the fire is out")
assert(raft:position().y > 1, "the raft sank")
assert(chassis:linear_velocity():length() > 2, "the car stands still")
assert(walker:position().x > 16, "the character is stuck")
assert(weight:position().y > 0.5, "the rope holds nothing")
