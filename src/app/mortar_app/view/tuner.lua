-- Takes a slider's values to the session. A scene that retunes quickly follows the slider in every
-- frame. A slow one waits until the slider rests, so that the slider itself stays smooth.

local QUICK = 0.1 -- seconds that a retune may take
local REST = 0.25

---@class mortar_app.Tuner
---@field session mortar_app.Session
---@field wish? { values: table<string, mortar.Value>, time: number, is_tried: boolean? }
---@field is_in_gesture? boolean the ghost has been made for it
---@field cost number of the last retune, in seconds
---@field problem? string why that was refused
local Tuner = {}
Tuner.__index = Tuner

---@param session mortar_app.Session
---@return mortar_app.Tuner
function Tuner.new(session)
  return setmetatable({ session = session, cost = 0 }, Tuner)
end

---What a parameter's widget should show.
---@param name string
---@return mortar.Value
function Tuner:value(name)
  if self.wish and self.wish.values[name] ~= nil then
    return self.wish.values[name]
  end
  return self.session.live.params[name]
end

---@param name string
---@param value mortar.Value
function Tuner:ask(name, value)
  local values = {} -- a copy, since a chore may yet read the last wish's
  for other, wanted in pairs(self.wish and self.wish.values or {}) do
    values[other] = wanted
  end
  values[name] = value
  self.wish = { values = values, time = self.session.clock() }
end

---@param method "set"|"load_preset"
function Tuner:apply(method, argument)
  local session, is_first = self.session, not self.is_in_gesture
  self.is_in_gesture = true
  session:begin_chore(function()
    if is_first then
      session:keep_as_ghost()
    end
    local start = session.clock()
    self.problem = session:retune(method, argument)
    self.cost = session.clock() - start
  end)
end

function Tuner:reset()
  local defaults = {}
  for _, spec in ipairs(self.session.live.description.params) do
    defaults[spec.name] = spec.default
  end
  self:apply("set", defaults)
end

---@param is_held boolean the pointer is still down, or a number is being typed
function Tuner:update(is_held)
  local wish = self.wish
  if wish and not wish.is_tried and not self.session.chore
    and (not is_held or self.cost < QUICK or self.session.clock() - wish.time > REST) then
    wish.is_tried = true
    self:apply("set", wish.values)
  end
  if not (is_held or self.session.chore) then
    self.wish, self.is_in_gesture = nil, nil
  end
end

return Tuner
