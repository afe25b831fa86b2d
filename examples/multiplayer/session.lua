-- One player's end of a rollback session. It knows nothing of sockets or of the time.
--
-- A player's own move takes effect at once. The other is taken to keep their aim and not to fire.
-- A move that proves that wrong is given to the live scene as input for a past step, and the scene
-- rewinds. Each packet repeats all the moves not yet acknowledged, so a loss costs little.

local MOST_AHEAD = 30 -- steps played on guesses, after which a player waits
local MOVES_IN_PACKET = 120
local HEADER, MOVE = "<I4I4I4", "<dB" -- joined_at, an acknowledgement, the first move's step

---@class duel.Session
---@field live mortar.Live
---@field player 1|2
---@field joined_at? integer the second player's first step, which the first one picks
---@field moves duel.Move[][] by player, then by step from 0
---@field counts integer[] by player, the steps whose moves are known
---@field acknowledged integer the steps for which the other has this player's moves
---@field rollbacks integer
local Session = {}
Session.__index = Session

local IDLE = { aim = 0.0, fire = false }

---@param live mortar.Live
---@param player 1|2
---@return duel.Session
function Session.new(live, player)
  return setmetatable({
    live = live, player = player, moves = { {}, {} }, counts = { 0, 0 }, acknowledged = 0,
    rollbacks = 0,
  }, Session)
end

---@param player integer
---@param move duel.Move for that player's next step
function Session:take(player, move)
  local step = self.counts[player]
  if move.fire or move.aim ~= (self.moves[player][step - 1] or IDLE).aim then
    self.live:input({ ["aim" .. player] = move.aim, ["fire" .. player] = move.fire }, step)
    self.rollbacks = self.rollbacks + (step < self.live.step and 1 or 0)
  end
  self.moves[player][step], self.counts[player] = move, step + 1
end

---@param step integer
function Session:join(step)
  self.joined_at, self.counts[2] = step, step
  self.acknowledged = self.player == 2 and step or 0
end

---Plays one more step, unless it is too far ahead. A late player first catches up.
---@param choose fun(player: integer, step: integer): duel.Move
function Session:play(choose)
  local limit = self.live.description.steps
  if self.joined_at then
    limit = math.min(limit, self.counts[3 - self.player] + MOST_AHEAD)
  elseif self.player == 2 then
    limit = 0
  end
  if self.counts[self.player] < limit then
    self:take(self.player, choose(self.player, self.counts[self.player]))
  end
  assert(self.live:seek(math.min(self.counts[self.player], limit)))
end

---@return string? bytes nothing until the second player has joined
function Session:write()
  if not self.joined_at then
    return nil
  end
  local first = self.acknowledged
  local parts = { HEADER:pack(self.joined_at, self.counts[3 - self.player], first) }
  for step = first, math.min(self.counts[self.player], first + MOVES_IN_PACKET) - 1 do
    local move = self.moves[self.player][step]
    parts[#parts + 1] = MOVE:pack(move.aim, move.fire and 1 or 0)
  end
  return table.concat(parts)
end

---Raises an error at a packet that no honest player would send.
---@param bytes string
function Session:read(bytes)
  local joined_at, acknowledged, step, at = HEADER:unpack(bytes)
  local steps, other = self.live.description.steps, 3 - self.player
  assert(joined_at <= steps and step + (#bytes - at + 1) / MOVE:packsize() <= steps,
    "a packet has steps past the scene's end")
  if not self.joined_at then
    self:join(joined_at)
  end
  self.acknowledged = math.max(self.acknowledged, acknowledged)
  while at <= #bytes do
    local aim, fire
    aim, fire, at = MOVE:unpack(bytes, at)
    if step == self.counts[other] then
      self:take(other, { aim = aim, fire = fire == 1 })
    end
    step = step + 1
  end
end

---@return string? hash once the last step has been played with every move known
function Session:final_hash()
  local steps = self.live.description.steps
  if math.min(self.counts[1], self.counts[2]) < steps then
    return nil
  end
  assert(self.live:seek(steps))
  return self.live.world:hash()
end

return Session
