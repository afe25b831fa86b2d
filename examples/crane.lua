-- A crane winches up a wrecking ball, and slews it through a brick wall.
--
--   mortar run examples/crane.lua
local mortar = require "mortar"

local world = mortar.world { recipe = mortar.recipes.voxels { min_cells = 4 } }
local ground = world:add_body {}
ground:add_plane {}

local wall = world:add_body { position = { -0.2, 0, -14 } }:add_volume {
  grid = mortar.grid(2, 25, 30):fill_box({ 0, 0, 0 }, { 1, 24, 29 }, 1),
  cell_size = 0.2, palette = { "brick" },
}
local bricks = wall:voxel_count()

local jib = world:add_body { type = "dynamic", position = { 3, 10, 0 } }
jib:add_box { half_extents = { 5, 0.3, 0.3 }, mass = 4000 }
local slew = assert(world:add_joint {
  type = "revolute", body_a = ground, body_b = jib, anchor = { 0, 10, 0 }, axis = { 0, 1, 0 },
  enable_motor = true, max_motor_effort = 3e5, enable_limit = true, upper_angle = 2,
})

local ball = world:add_body { type = "dynamic", position = { 8, 0.7, 0 }, linear_damping = 0.2 }
ball:add_sphere { radius = 0.7, mass = 3000, enable_hit_events = true }
local cable = assert(world:add_joint {
  type = "rope", body_a = jib, body_b = ball, anchor_a = { 8, 10, 0 }, anchor_b = { 8, 1.4, 0 },
})

for _ = 1, 90 do
  cable:set_length(cable:length() - 1 / 60)
  world:step()
end
world:run(30)
local height, load = ball:position().y, cable:reaction_force().y
print(("The ball hangs %.1f m up, and pulls %.0f kN."):format(height, load / 1000))

slew:set_motor_speed(0.5)
for _ = 1, 420 do
  world:step()
  for _, hit in ipairs(world:hit_events()) do
    if hit.shape_a == wall or hit.shape_b == wall then
      world:blast { position = hit.point, voxel_carve = 1 + hit.speed / 3, shatter = 0.6 }
    end
  end
end
local lost = bricks - wall:voxel_count()
print(("The jib has slewed %.1f rad, and the wall lost %d of %d cells.")
  :format(slew:angle(), lost, bricks))

return height, load, slew:angle(), lost
