-- From one attempt to the next. Every attempt starts from one checkpoint of the world, so a replay
-- is only that checkpoint and the same controls again.
local Attempt = require "attempt"
local Player = require "player"
local demo = require "demo"
local town = require "town"

---@class demolition.Result
---@field is_won boolean
---@field score integer
---@field seconds number
---@field hash string of the world, when it was decided
---@field log demolition.Controls[]
---@field is_replay_exact? boolean once it has been replayed to its end

---@class demolition.Game
---@field world mortar.World
---@field job demolition.Job
---@field plots demolition.Plot[]
---@field kit demolition.Kit
---@field start mortar.Checkpoint
---@field mode "demo"|"play"|"replay"
---@field attempt demolition.Attempt
---@field next_demo_controls fun(): demolition.Controls
---@field result? demolition.Result
local Game = {}
Game.__index = Game

---@param world mortar.World
---@param random demolition.Random
---@param job demolition.Job
---@return demolition.Game
function Game.new(world, random, job)
  local plots, kit = town.generate(world, random), Player.add_kit(world)
  local attempt = Attempt.new(job, plots, kit)
  return setmetatable({
    world = world, job = job, plots = plots, kit = kit, start = world:checkpoint(),
    mode = "demo", attempt = attempt, next_demo_controls = demo(attempt.player),
  }, Game)
end

---The restore also revives the handles in `plots` and `kit`.
---@param mode "play"|"replay"
function Game:restart(mode)
  assert(self.world:restore(self.start))
  self.mode, self.attempt = mode, Attempt.new(self.job, self.plots, self.kit)
  self.result = mode == "replay" and self.result or nil
end

function Game:conclude()
  local attempt, hash = self.attempt, self.world:hash()
  if self.mode == "replay" then
    self.result.is_replay_exact = hash == self.result.hash
    return
  end
  self.result = {
    is_won = attempt.outcome == "won", score = attempt:score(), seconds = attempt.time,
    hash = hash, log = attempt.log,
  }
end

---@param keys demolition.Controls
---@param dt number
function Game:update(keys, dt)
  local attempt = self.attempt
  if attempt.outcome then
    return attempt.player:update({ jump = attempt.player.is_driving }, dt)
  elseif self.mode == "replay" then
    attempt:update(self.result.log[#attempt.log + 1], dt)
  else
    attempt:update(self.mode == "demo" and self.next_demo_controls() or keys, dt)
  end
  if attempt.outcome then
    self:conclude()
  end
end

return Game
