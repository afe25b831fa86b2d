-- Random destruction in the demolition game's town, with builders who keep up with it.
local mortar = require "mortar"
local town = require "town"
local truck = require "truck"

local vec3, random = mortar.vec3, math.random

local MEAN_STEPS_BETWEEN_ACTS = 90
local RUIN = 0.3 -- the damage at which a building is replaced
local ROUND_STEPS = 600 -- between the builders' rounds

---@class soak.Mayhem
---@field world mortar.World
---@field plots demolition.Plot[]
---@field truck mortar.Vehicle
---@field walker mortar.Character
---@field goal mortar.Vec3 where the two are heading
---@field tally table<string, integer> how often each thing has been done
local Mayhem = {}
Mayhem.__index = Mayhem

---@return mortar.Vec3
local function level_direction()
  return mortar.quat.axis_angle({ 0, 1, 0 }, random() * 2 * math.pi) * vec3(0, 0, 1)
end

-- Each is given a point on a building, and the direction from which that was seen.
---@type table<string, fun(world: mortar.World, point: mortar.Vec3, outwards: mortar.Vec3)>
local acts = {}

function acts.blasts(world, point, outwards)
  world:blast { position = point - outwards * 0.2, voxel_carve = 1 + 2.5 * random(), ragged = 0.5,
    shatter = 0.7, impulse_per_area = 600, radius = 2, falloff = 3, dust = true,
    seed = random(1000) }
end

function acts.cuts(world, point, outwards)
  local along = outwards:cross { 0, 6, 0 }
  world:carve { position = point - along, to = point + along, radius = 0.4 + random(),
    filter = { mask_bits = town.SCENERY | town.TARGET } }
end

function acts.balls(world, point, outwards)
  local ball = world:add_body { type = "dynamic", position = point + outwards * 1.5,
    linear_velocity = outwards * -random(8, 25), angular_damping = 2 }
  ball:add_sphere { radius = 0.6, mass = 4000, rolling_resistance = 0.3 }
  ball:set_debris(true)
end

function acts.fires(world, point)
  world:ignite { position = point, radius = 1.5 }
end

local ACTS = { "blasts", "blasts", "blasts", "cuts", "cuts", "balls", "balls", "fires" }

---@return soak.Mayhem
function Mayhem.new()
  local world = mortar.world {
    recipe = mortar.recipes.voxels { min_cells = 6 },
    debris = { max_bodies = 150, lifetime = 20 }, -- no kill_y, which would hide a lost body
    fire_capacity = 128, smoke_capacity = 512,
  }
  return setmetatable({
    world = world, plots = town.generate(world, random), truck = truck.add(world, 0, 30),
    walker = world:add_character { position = { 6, 1, 6 } }, goal = vec3(), tally = {},
  }, Mayhem)
end

---@param name string
function Mayhem:count(name)
  self.tally[name] = (self.tally[name] or 0) + 1
end

function Mayhem:act()
  local plot, outwards = self.plots[random(#self.plots)], level_direction()
  local eye = plot.position + outwards * 6 + vec3(0, 0.7 + 2.5 * random(), 0)
  local hit = self.world:cast_sphere(eye, 0.6, outwards * -9, { only = { plot.shape } })
  if hit then
    local name = ACTS[random(#ACTS)]
    acts[name](self.world, hit.point, outwards)
    self:count(name)
  end
end

---Clears a plot and builds on it, unless the truck or the walker is in the way.
---@param plot demolition.Plot
function Mayhem:rebuild(plot)
  local world, rubble = self.world, {}
  local lower, upper = plot.position - vec3(4, 0, 4), plot.position + vec3(4, 16, 4)
  for _, shape in ipairs(world:overlap_aabb(lower, upper)) do
    local body = shape:body()
    if body == self.truck:chassis() or body == self.walker:body() then
      return
    end
    rubble[#rubble + 1] = body:is_debris() and body or nil
  end
  for _, body in ipairs(rubble) do
    if body:is_valid() then -- one of several shapes is listed for each
      body:destroy()
    end
  end
  plot.shape:body():destroy()
  town.build(world, plot, random)
  self:count "buildings"
end

function Mayhem:make_round()
  for _, plot in ipairs(self.plots) do
    if town.damage(plot) > RUIN then
      self:rebuild(plot)
    end
  end
  self.goal = self.plots[random(#self.plots)].position
  self.is_driving = random(6) == 1
  if self.is_driving and not self.world:overlap_aabb({ -2, 0.1, 37 }, { 2, 3, 43 })[1] then
    self.truck:chassis():destroy()
    self.truck = truck.add(self.world, 0, 40)
    self:count "drives"
  elseif not self.is_driving then
    self.truck:set_commands { brake = 1 }
  end
end

function Mayhem:step()
  local step = self.world:step_count()
  if step % ROUND_STEPS == 0 then
    self:make_round()
  end
  if random(MEAN_STEPS_BETWEEN_ACTS) == 1 then
    self:act()
  end
  if self.is_driving and step % 10 == 0 then
    local aim = self.truck:chassis():local_point(self.goal):normalized()
    self.truck:set_commands { throttle = self.truck:speed() < 12 and 1 or 0, steer = aim.x }
  end
  local way = (self.goal - self.walker:position()) * vec3(1, 0, 1)
  self.walker:walk(way:length() > 6 and way:normalized() * 3 or vec3())
  assert(self.world:step())
end

return Mayhem
