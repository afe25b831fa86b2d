-- The same ground out of every kind of shape, for the specs of what walks and drives on it.
local mortar = require "mortar"
local terrain = require "support.terrain"

local course = { kinds = { "box", "mesh", "chunk", "volume" } }

local function cells(size, cell_size)
  local x, y, z = (size / cell_size):unpack()
  x, y, z = math.floor(x + 0.5), math.floor(y + 0.5), math.floor(z + 0.5)
  return mortar.grid(x, y, z):fill_box({ 0, 0, 0 }, { x - 1, y - 1, z - 1 }, 1)
end

--- Adds a block between two corners of a body's frame. Its sides are multiples of `cell_size`.
function course.block(body, kind, lower, upper, cell_size)
  lower, upper, cell_size = mortar.vec3(lower), mortar.vec3(upper), cell_size or 0.1
  local size, middle = upper - lower, (lower + upper) / 2
  if kind == "box" then
    return body:add_box { half_extents = size / 2, local_position = middle }
  elseif kind == "mesh" then
    local mesh = terrain.box((size / 2):unpack())
    mesh.local_position = middle
    return body:add_mesh(mesh)
  elseif kind == "volume" then
    return body:add_volume { grid = cells(size, cell_size), cell_size = cell_size,
      local_position = lower, support = "fixed", friction = 0.6 }
  end
  local side = 16 * cell_size
  for x = 0, size.x - cell_size / 2, side do
    for y = 0, size.y - cell_size / 2, side do
      for z = 0, size.z - cell_size / 2, side do
        local part = mortar.vec3(math.min(side, size.x - x), math.min(side, size.y - y),
          math.min(side, size.z - z))
        body:add_chunk { grid = cells(part, cell_size), cell_size = cell_size,
          local_position = lower + mortar.vec3(x, y, z) }
      end
    end
  end
end

--- Adds a slab whose top rises along x from the origin, at an angle.
function course.ramp(world, kind, angle, length, width)
  local body = world:add_body { rotation = mortar.quat.axis_angle({ 0, 0, 1 }, angle) }
  return course.block(body, kind, { 0, -0.5, -width / 2 }, { length, 0, width / 2 }, 0.5)
end

return course
