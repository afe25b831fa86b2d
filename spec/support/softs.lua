-- What the specs of soft bodies share.
local mortar = require "mortar"

local softs = {}

function softs.world(fields)
  fields = fields or {}
  fields.body_capacity, fields.shape_capacity, fields.brick_capacity = 64, 64, 256
  return mortar.world(fields)
end

--- Steps until no body and no soft body is awake, and fails if that takes more than `steps`.
function softs.settle(world, steps)
  for _ = 1, steps or 600 do
    world:step()
    local is_awake = world:counters().awake_body_count > 0
    for _, soft in ipairs(world:soft_bodies()) do
      is_awake = is_awake or soft:is_awake()
    end
    if not is_awake then
      return
    end
  end
  error("something is still awake", 2)
end

function softs.length(rope)
  local points, sum = rope:particles(), 0
  for i = 2, #points do
    sum = sum + points[i]:distance(points[i - 1])
  end
  return sum
end

--- Adds to a def the closed skin whose corners are 1 m along each axis.
function softs.octahedron(def)
  def.particles = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 },
    { -1, 0, 0 }, { 0, -1, 0 }, { 0, 0, -1 } }
  def.triangles = { { 1, 2, 3 }, { 4, 3, 2 }, { 1, 3, 5 }, { 4, 5, 3 },
    { 1, 6, 2 }, { 4, 2, 6 }, { 1, 5, 6 }, { 4, 6, 5 } }
  return def
end

return softs
