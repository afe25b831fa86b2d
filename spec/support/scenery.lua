-- The props that specs of rigid bodies share. Sizes are full sizes, in metres.
local mortar = require "mortar"

local scenery = {}

local function merged(base, extra)
  for key, value in pairs(extra or {}) do
    base[key] = value
  end
  return base
end

--- A world with a floor at y = 0. Returns it and the floor's shape.
function scenery.floored(world_fields, floor_fields)
  local world = mortar.world(merged({}, world_fields))
  return world, world:add_body{}:add_plane(merged({}, floor_fields))
end

function scenery.weightless(world_fields)
  return mortar.world(merged({ gravity = { 0, 0, 0 } }, world_fields))
end

--- A box, dynamic unless the body's fields say otherwise. Returns its body and its shape.
function scenery.box(world, size, position, body_fields, shape_fields)
  size = type(size) == "number" and mortar.vec3(size, size, size) or mortar.vec3(size)
  local body = world:add_body(merged({ type = "dynamic", position = position }, body_fields))
  return body, body:add_box(merged({ half_extents = size / 2 }, shape_fields))
end

function scenery.ball(world, radius, position, body_fields, shape_fields)
  local body = world:add_body(merged({ type = "dynamic", position = position }, body_fields))
  return body, body:add_sphere(merged({ radius = radius }, shape_fields))
end

--- Steps until nothing is awake, and fails if that takes more than `steps`.
function scenery.settle(world, steps)
  for _ = 1, steps or 300 do
    world:step()
    if world:counters().awake_body_count == 0 then
      return
    end
  end
  error(("%d bodies are still awake"):format(world:counters().awake_body_count), 2)
end

--- How far a body falls from rest in `steps` steps of four substeps, at a gravity of 10.
function scenery.fall(steps)
  local n = 4 * steps
  return 10 / 240 ^ 2 * n * (n + 1) / 2
end

return scenery
