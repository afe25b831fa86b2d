-- A pipe that bends at its joints, and stays bent. Each joint is a hinge whose motor holds it still
-- up to a torque, which is how metal yields.
--
--   mortar run examples/pipe.lua
local mortar = require "mortar"

local sections, length, height, yield_torque = 6, 0.5, 3, 600

local world = mortar.world {}
local wall = world:add_body {}
wall:add_plane {}

local joints, last = {}, wall
for i = 1, sections do
  local section = world:add_body { type = "dynamic", position = { (i - 0.5) * length, height, 0 } }
  section:add_capsule {
    radius = 0.08, center1 = { -length / 2, 0, 0 }, center2 = { length / 2, 0, 0 }, mass = 5,
  }
  joints[i] = assert(world:add_joint {
    type = "revolute", body_a = last, body_b = section,
    anchor = { (i - 1) * length, height, 0 }, axis = { 0, 0, 1 },
    enable_motor = true, max_motor_effort = yield_torque,
    enable_limit = true, lower_angle = -0.25, upper_angle = 0.25,
  })
  last = section
end

---@param label string
---@return number drop of the last section, once the pipe has settled
local function settle(label)
  world:run(240, { substeps = 8 })
  local angles = {}
  for i, joint in ipairs(joints) do
    angles[i] = ("%5.2f"):format(joint:angle())
  end
  print(("%-22s %s"):format(label, table.concat(angles, " ")))
  return height - last:position().y
end

local bare = settle "Under its own weight:"

local weight = world:add_body { type = "dynamic", position = last:position() - { 0, 0.4, 0 } }
weight:add_sphere { radius = 0.15, mass = 40 }
assert(world:add_joint { type = "rope", body_a = last, body_b = weight })
local loaded = settle "With 40 kg on its end:"

weight:destroy()
return bare, loaded, settle "With that taken off:"
