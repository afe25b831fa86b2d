-- The player: on foot with a hammer and charges, or at the wheel of the truck.
local mortar = require "mortar"
local town = require "town"
local truck = require "truck"

local vec3, quat = mortar.vec3, mortar.quat

local SPEED, JUMP_SPEED, TURN_RATE = 4.5, 4.5, 2.5
local REACH, DOOR_REACH = 1.8, 4
local SWING_STEPS, STRIKE_STEP = 24, 6
local UP, AHEAD = vec3(0, 1, 0), vec3(0, 0, -1)
local SEAT = vec3(0, 0.8, -1.2) -- in the truck's frame
local BUILDINGS = { mask_bits = town.SCENERY | town.TARGET }

---@class demolition.Controls
---@field forward? number from -1 to 1
---@field turn? number above 0 is to the right
---@field jump? boolean or, in the truck, brake
---@field hammer? boolean
---@field plant? boolean
---@field detonate? boolean
---@field enter? boolean get into the truck, or out of it

---The things in the world that are the player's.
---@class demolition.Kit
---@field character mortar.Character
---@field hammer mortar.Body
---@field truck mortar.Vehicle

---@class demolition.Player: demolition.Kit
---@field world mortar.World
---@field heading number radians to the left of north
---@field swing integer the steps since the swing began, or 0
---@field charges_left integer
---@field planted mortar.Pin[]
---@field is_driving boolean
local Player = { TURN_RATE = TURN_RATE }
Player.__index = Player

-- It is only for show: it collides with nothing, and `strike` does the damage.
---@param world mortar.World
local function add_hammer(world)
  local hammer = world:add_body { type = "kinematic", name = "hammer", tags = { "#3a3530" } }
  hammer:add_box { half_extents = { 0.03, 0.5, 0.03 }, local_position = { 0, 0.4, 0 },
    mask_bits = 0 }
  hammer:add_box { half_extents = { 0.09, 0.09, 0.18 }, local_position = { 0, 0.95, 0 },
    mask_bits = 0 }
  return hammer
end

---@param world mortar.World
---@return demolition.Kit
function Player.add_kit(world)
  local character = world:add_character { position = { -2.8, 0.93, 37 },
    category_bits = town.PLAYER }
  character:body():set_name "player"
  character:body():set_tags { "#2f6fd0" }
  return { character = character, hammer = add_hammer(world), truck = truck.add(world, 0, 32) }
end

---@param kit demolition.Kit
---@param charge_count integer
---@return demolition.Player
function Player.new(kit, charge_count)
  return setmetatable({
    world = kit.character:world(), character = kit.character, hammer = kit.hammer,
    truck = kit.truck, heading = 0, swing = 0, charges_left = charge_count, planted = {},
    is_driving = false,
  }, Player)
end

---@return mortar.Vec3
function Player:position()
  return self.character:position()
end

---@return mortar.Quat
function Player:rotation()
  return quat.axis_angle(UP, self.heading)
end

---@return mortar.RayHit? hit the building that is within reach, straight ahead
function Player:aim()
  return self.world:cast_sphere(self:position(), 0.25, self:rotation() * AHEAD * REACH, BUILDINGS)
end

function Player:strike()
  local hit = self:aim()
  if hit then
    self.world:blast { position = hit.point, voxel_carve = 0.75, ragged = 0.4, shatter = 0.4,
      impulse_per_area = 400, radius = 0.6, falloff = 0.4, filter = BUILDINGS, dust = true,
      seed = self.world:step_count() }
  end
end

---@param is_wanted? boolean
function Player:swing_hammer(is_wanted)
  if self.swing > 0 or is_wanted then
    self.swing = (self.swing + 1) % SWING_STEPS
  end
  if self.swing == STRIKE_STEP then
    self:strike()
  end
  local lowered = math.min(self.swing / STRIKE_STEP,
    (SWING_STEPS - self.swing) / (SWING_STEPS - STRIKE_STEP))
  local rotation = self:rotation()
  self.hammer:set_transform(self:position() + rotation * vec3(0.45, 0, -0.3),
    rotation * quat.axis_angle({ 1, 0, 0 }, -0.2 - 1.4 * lowered))
end

-- A pin follows its cell, so a charge stays on a piece that falls.
function Player:plant()
  local hit = self.charges_left > 0 and self:aim()
  if hit then
    table.insert(self.planted, hit.shape:pin(hit.point))
    self.charges_left = self.charges_left - 1
  end
end

function Player:detonate()
  for i, charge in ipairs(self.planted) do
    self.world:blast { position = charge:position(), voxel_carve = 2.4, ragged = 0.4,
      shatter = 0.5, impulse_per_area = 1500, radius = 2, falloff = 3, dust = true, seed = i }
    charge:destroy()
  end
  self.planted = {}
end

---@return mortar.Vec3? place beside the cab or above it, where there is room to stand
function Player:find_way_out()
  local chassis = self.truck:chassis()
  local cab = chassis:world_point(SEAT)
  for _, way in ipairs { chassis:world_vector { -1.8, 0, 0 }, chassis:world_vector { 1.8, 0, 0 },
    UP * 2.5 } do
    local is_blocked = self.world:cast_capsule(cab - UP * 0.5, cab + UP * 0.5, 0.4, way,
      { ignore = { chassis, self.hammer } })
    if not is_blocked then
      return cab + way
    end
  end
end

---@param is_driving boolean
function Player:set_driving(is_driving)
  self.is_driving = is_driving
  self.character:body():enable(not is_driving)
  self.hammer:enable(not is_driving)
end

function Player:use_door()
  if self.is_driving then
    local place = self:find_way_out()
    if place then
      self:set_driving(false)
      self.character:set_position(place)
      self.truck:set_commands { brake = 1 }
    end
  elseif self:position():distance(self.truck:chassis():world_center()) < DOOR_REACH then
    self:set_driving(true)
  end
end

---@param controls demolition.Controls
function Player:drive(controls)
  self.truck:set_commands { throttle = controls.forward, steer = controls.turn,
    brake = controls.jump and 1 or 0 }
  local chassis = self.truck:chassis()
  local ahead = chassis:world_vector(AHEAD)
  self.heading = math.atan(-ahead.x, -ahead.z)
  self.character:body():set_transform(chassis:world_point(SEAT))
end

---@param controls demolition.Controls
---@param dt number
function Player:walk(controls, dt)
  self.heading = self.heading - (controls.turn or 0) * TURN_RATE * dt
  local velocity = self:rotation() * AHEAD * (controls.forward or 0) * SPEED
  self.character:walk(velocity, controls.jump and JUMP_SPEED or 0, dt)
  self:swing_hammer(controls.hammer)
  if controls.plant then
    self:plant()
  end
end

---@param controls demolition.Controls
---@param dt number
function Player:update(controls, dt)
  if not self.truck:is_valid() then -- its last cell has gone
    if self.is_driving then
      self:set_driving(false)
    end
  elseif controls.enter then
    self:use_door()
  end
  if self.is_driving then
    self:drive(controls)
  else
    self:walk(controls, dt)
  end
  if controls.detonate then
    self:detonate()
  end
end

return Player
