-- The attempt that is played when nobody else is playing. It has a player's controls and no more.
local mortar = require "mortar"
local Player = require "player"

local vec3, press = mortar.vec3, coroutine.yield -- each yield is one step's controls

---@param player demolition.Player
---@return number angle to the right of its heading
---@return number distance
local function bearing(player, x, z)
  local way = player:rotation():inverse() * (vec3(x, player:position().y, z) - player:position())
  return math.atan(way.x, -way.z), way:length()
end

---@param angle number
---@return number turn what closes as much of the angle as one step can
local function turn_by(angle)
  return math.min(math.max(angle * 60 / Player.TURN_RATE, -1), 1)
end

---@param player demolition.Player
local function face(player, x, z)
  repeat
    local angle = bearing(player, x, z)
    press { turn = turn_by(angle) }
  until math.abs(angle) < 0.01
end

---@param player demolition.Player
local function walk_to(player, x, z)
  repeat
    local angle, distance = bearing(player, x, z)
    press { turn = turn_by(angle), forward = math.abs(angle) < 0.5 and 1 or 0 }
  until distance < 0.3
end

---@param player demolition.Player
local function ram_the_hoarding(player)
  walk_to(player, -2, 34)
  press { enter = true }
  while player:position().z > 13 do
    press { forward = player.truck:speed() < 10 and 1 or 0, turn = bearing(player, 3, 8) }
  end
  while player.truck:speed() > 0.2 do
    press { jump = true, turn = 1 }
  end
  press { enter = true }
end

-- One pier goes to the hammer and one to a charge. The other two cannot bear the tower alone.
---@param player demolition.Player
local function fell_the_tower(player)
  walk_to(player, -3, 2.2)
  face(player, -1.5, 1.5)
  for _ = 1, 48 do
    press { hammer = true }
  end
  walk_to(player, -3, -0.8)
  face(player, -1.5, -1.5)
  press { plant = true }
  walk_to(player, -6, 11)
  face(player, -3, 0)
  press { detonate = true }
end

---@param player demolition.Player
---@return fun(): demolition.Controls next_controls
return function(player)
  return coroutine.wrap(function()
    ram_the_hoarding(player)
    fell_the_tower(player)
    while true do
      press {}
    end
  end)
end
