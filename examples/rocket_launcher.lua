-- Two weapons: a rocket that bores through what is weak and goes off in what is not, and a charge
-- that sticks to a cell and rides along when that cell falls.
--
--   mortar run examples/rocket_launcher.lua
local mortar = require "mortar"

local vec3 = mortar.vec3

local world = mortar.world { recipe = mortar.recipes.voxels { min_cells = 2 } }
world:add_body {}:add_plane {}

---A wall 4 m wide and 3 m high that faces +z.
---@param material mortar.MaterialKind
---@param z number
---@param thickness integer in cells
---@return mortar.Shape
local function add_wall(material, z, thickness)
  local grid = mortar.grid(40, 30, thickness):fill_box({ 0, 0, 0 }, { 39, 29, thickness - 1 }, 1)
  return world:add_body { name = material, position = { -2, 0, z } }
    :add_volume { grid = grid, palette = { material } }
end

---Bores along a line until `power` is spent, a metre costing its material's toughness. Then it
---explodes.
---@param muzzle mortar.Vec3
---@param direction mortar.Vec3 of length 1
---@param power number
---@return string[] pierced the names of what it went through
---@return string? stopper
local function fire_rocket(muzzle, direction, power)
  local pierced = {}
  for _, span in ipairs(world:trace(muzzle, direction * 100)) do
    local name = span.shape:body():name()
    local reach = span.material and power / span.material.toughness or 0
    local stop = math.min(span.exit, span.enter + reach)
    local tip = muzzle + direction * stop
    world:carve { position = muzzle + direction * span.enter, to = tip, radius = 0.15 }
    if stop < span.exit then
      world:blast {
        position = tip, voxel_carve = 1.2, ragged = 0.4, shatter = 0.3, impulse_per_area = 1500,
      }
      return pierced, name
    end
    power = power - (span.exit - span.enter) * span.material.toughness
    pierced[#pierced + 1] = name
  end
  return pierced, nil
end

---@param from mortar.Vec3
---@param direction mortar.Vec3
---@return mortar.Pin
local function throw_charge(from, direction)
  local hit = assert(world:cast_ray(from, direction * 20), "the charge hit nothing")
  return hit.shape:pin(hit.point)
end

add_wall("plaster", -3, 1)
add_wall("wood", -5, 2)
add_wall("concrete", -8, 15)

local pierced, stopper = fire_rocket(vec3(0, 1.5, 0), vec3(0, 0, -1), 1.2)
print(("The rocket went through %s, and burst in %s."):format(
  table.concat(pierced, " and "), stopper))
world:run(60)

local post = world:add_body { position = { 6, 0, -4 } }:add_volume {
  grid = mortar.grid(4, 50, 4):fill_box({ 0, 0, 0 }, { 3, 49, 3 }, 1), palette = { "wood" },
}
local charge = throw_charge(vec3(6.2, 4.5, 0), vec3(0, 0, -1))
local stuck_at = charge:position()

post:clear_box({ 0, 0, 0 }, { 3, 9, 3 })
local log = world:spawn_fragments()[1]
log:apply_linear_impulse_at_point({ 2 * log:mass(), 0, 0 }, stuck_at)
world:run(180)
local went_off_at = charge:position()
print(("The charge stuck %.1f m up, and fell with the post to %.1f m."):format(
  stuck_at.y, went_off_at.y))

world:blast { position = went_off_at, voxel_carve = 0.8, shatter = 0.2, impulse_per_area = 500 }
print(("It left %d bodies in the world."):format(#world:bodies()))

return pierced, stopper, stuck_at, went_off_at, world:carve_events()
