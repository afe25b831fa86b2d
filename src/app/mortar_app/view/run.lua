-- One run of a file, and how it gets to a step without holding up the window.

---@class mortar_app.Run
---@field live mortar.Live
---@field known integer the furthest step that a seek reaches from a checkpoint
local Run = {}
Run.__index = Run

---@param live mortar.Live
---@return mortar_app.Run
function Run.new(live)
  return setmetatable({ live = live, known = live.act and 0 or math.maxinteger }, Run)
end

---Goes to a step, or as near as it gets while `has_time` holds. It always makes some headway.
---@param goal integer
---@param has_time fun(): boolean
---@return string? problem
function Run:approach(goal, has_time)
  local live = self.live
  repeat
    local step = math.min(goal, math.max(self.known, live.step + 1))
    local _, problem = live:seek(step)
    self.known = math.max(self.known, live.step)
    if problem then
      return problem
    end
  until live.step == goal or live.is_finished or not has_time()
end

---Follows a change to what comes after a step.
---@param step integer
function Run:diverge(step)
  self.known = self.live.act and math.min(self.known, step) or self.known
end

return Run
