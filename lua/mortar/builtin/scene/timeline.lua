-- The checkpoints of a take, by rising step. When there are too many, they thin out with their
-- distance from the newest, so a short rewind stays short however long the run.

local most_checkpoints = 48
local most_bytes = 512 * 1024 * 1024

---@class mortar.Timeline
---@field [integer] mortar.TakeCheckpoint
local Timeline = {}
Timeline.__index = Timeline

---@param step integer
---@return mortar.TakeCheckpoint checkpoint the last at or before the step
---@return integer place
function Timeline:before(step)
  local place = #self
  while place > 1 and self[place].step > step do
    place = place - 1
  end
  return self[place], place
end

---@param step integer
---@return mortar.Timeline timeline a new one, without the checkpoints after the step
function Timeline:up_to(step)
  return setmetatable(table.move(self, 1, select(2, self:before(step)), 1, {}), Timeline)
end

local function is_overfull(self)
  local bytes = 0
  for _, checkpoint in ipairs(self) do
    bytes = bytes + checkpoint.bytes
  end
  return #self > most_checkpoints or #self > 3 and bytes > most_bytes
end

---The place whose loss leaves the smallest gap for its distance from a step. Never an end.
local function least_missed(self, step)
  local choice, least = 2, math.huge
  for place = 2, #self - 1 do
    local cost = (self[place + 1].step - self[place - 1].step) / math.abs(step - self[place].step)
    if cost < least then
      choice, least = place, cost
    end
  end
  return choice
end

---Adds the take's present, unless that is there already.
---@param take mortar.Take
function Timeline:add(take)
  local last, place = self:before(take.step)
  if last.step ~= take.step then
    table.insert(self, place + 1, take:checkpoint())
    while is_overfull(self) do
      table.remove(self, least_missed(self, take.step))
    end
  end
end

return function()
  return {
    ---@param take mortar.Take at its first step
    ---@return mortar.Timeline
    new = function(take) return setmetatable({ take:checkpoint() }, Timeline) end,
  }
end
