-- A push swings a door on its two hinges, and a charge then blows it off them.
--
--   mortar run examples/door.lua
local mortar = require "mortar"

local world = mortar.world {}
world:add_body {}:add_plane {}

local frame = world:add_body { position = { -0.1, 1.1, 0 } }
frame:add_box { half_extents = { 0.1, 1.1, 0.1 } }
local door = world:add_body { type = "dynamic", position = { 0.45, 1.05, 0 } }
door:add_box { half_extents = { 0.45, 1, 0.025 }, mass = 25 }

local hinges = {}
for i, name in ipairs { "lower", "upper" } do
  hinges[i] = assert(world:add_joint {
    type = "revolute", body_a = frame, body_b = door,
    anchor = { 0, 1.5 * i - 1.2, 0 }, axis = { 0, 1, 0 },
    enable_limit = true, upper_angle = 1.6,
    enable_spring = true, hertz = 0.4, damping_ratio = 0.5,
    break_force = 8000,
  })
  hinges[i].data.name = name
end

door:apply_linear_impulse_at_point({ 0, 0, -30 }, { 0.8, 1, 0 })
local widest = 0
world:run(300, { each = function()
  widest = math.max(widest, hinges[1]:angle())
end })
local closed = hinges[1]:angle()
print(("The door swings open to %.2f rad, and its closer shuts it."):format(widest))

world:explode { position = { 0.45, 1, 0.6 }, radius = 2, impulse_per_area = 200 }
local broken = 0
world:run(180, { each = function()
  for _, event in ipairs(world:joint_events()) do
    broken = broken + 1
    print(("The %s hinge gives way to %.0f kN.")
      :format(event.joint.data.name, event.force:length() / 1000))
  end
end })
local flight = -door:position().z
print(("The door lands %.1f m away."):format(flight))

return widest, closed, broken, flight
