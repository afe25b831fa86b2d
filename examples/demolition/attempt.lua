-- One attempt at the job, and its rules: get all of the tower under the line, and spare the houses.
local Player = require "player"
local town = require "town"

local STEPS_BETWEEN_SURVEYS = 10
local HOLD = 3 -- the seconds for which the tower must stay down
local SKY = 60 -- m

---@class demolition.Job
---@field line number the height to get under, in m
---@field charges integer
---@field time_limit number in s

---@class demolition.Attempt
---@field job demolition.Job
---@field plots demolition.Plot[]
---@field player demolition.Player
---@field log demolition.Controls[] one for each step; with the first state, that is a replay
---@field time number
---@field height number
---@field down_since? number
---@field outcome? "won"|"lost"
local Attempt = {}
Attempt.__index = Attempt

---Lowers a lid over the whole town until it meets a cell of the tower, standing or fallen.
---@param world mortar.World
---@return number
local function target_height(world)
  local hit = world:cast_box({ 0, SKY + 1, 0 }, { 0, 0, 0, 1 }, { 100, 1, 100 }, { 0, -SKY, 0 },
    { mask_bits = town.TARGET })
  return hit and SKY - hit.distance or 0
end

---@param job demolition.Job
---@param plots demolition.Plot[]
---@param kit demolition.Kit
---@return demolition.Attempt
function Attempt.new(job, plots, kit)
  local player = Player.new(kit, job.charges)
  return setmetatable({ job = job, plots = plots, player = player, log = {}, time = 0,
    height = target_height(player.world) }, Attempt)
end

function Attempt:survey()
  self.height = target_height(self.player.world)
  self.down_since = self.height < self.job.line and (self.down_since or self.time) or nil
  if self.down_since and self.time - self.down_since >= HOLD then
    self.outcome = "won"
  elseif not self.down_since and self.time >= self.job.time_limit then
    self.outcome = "lost"
  end
end

---@param controls demolition.Controls
---@param dt number
function Attempt:update(controls, dt)
  table.insert(self.log, controls)
  self.time = #self.log * dt
  self.player:update(controls, dt)
  if #self.log % STEPS_BETWEEN_SURVEYS == 0 then
    self:survey()
  end
end

---@return number houses 1 is as much as a whole house
function Attempt:damage()
  local total = 0
  for _, plot in ipairs(self.plots) do
    total = total + (plot.kind == "house" and town.damage(plot) or 0)
  end
  return total
end

---@return integer
function Attempt:score()
  if self.outcome ~= "won" then
    return 0
  end
  local seconds_left = math.max(self.job.time_limit - self.down_since, 0)
  local points = 1000 + 10 * seconds_left + 250 * self.player.charges_left - 2000 * self:damage()
  return math.max(math.floor(points + 0.5), 0)
end

return Attempt
