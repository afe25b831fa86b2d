-- Stands in for a person at the keyboard.

---@class duel.Move
---@field aim number
---@field fire boolean

---@param player 1|2
---@param step integer
---@return duel.Move
return function(player, step)
  local beat = step + 17 * player
  return { aim = (beat // 25 * (2 + player)) % 7 - 3.0, fire = beat % 40 == 0 }
end
