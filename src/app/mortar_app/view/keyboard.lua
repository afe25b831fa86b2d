-- The keys that a scene binds to its input. The first of them to be pressed takes over: the input
-- that was recorded for later steps is dropped, and the keyboard's is recorded in its place.

local ALIASES = {
  enter = "return", esc = "escape", shift = "left shift", ctrl = "left ctrl", alt = "left alt",
}

---@class mortar_app.Keyboard
---@field session mortar_app.Session
---@field held table<string, true> by SDL's name, in lower case
---@field tapped table<string, true> since the last step
---@field sent? table<string, mortar.Value> the values in force, once it has taken over
local Keyboard = {}
Keyboard.__index = Keyboard

---@param session mortar_app.Session
---@return mortar_app.Keyboard
function Keyboard.new(session)
  local self = setmetatable({ session = session, held = {}, tapped = {} }, Keyboard)
  table.insert(session.hands, self)
  return self
end

---@param spec mortar.ValueSpec
---@return string[] keys none, one, or the key for less and the key for more
function Keyboard.keys_of(spec)
  local keys = {}
  if spec.type == "boolean" or spec.type == "number" or spec.type == "integer" then
    for i, name in ipairs(spec.keys and { spec.keys[1], spec.keys[2] } or { spec.key }) do
      keys[i] = ALIASES[name:lower()] or name:lower()
    end
  end
  return keys
end

local function bound_specs(self)
  local specs = {}
  for _, spec in ipairs(self.session.live and self.session.live.description.input or {}) do
    specs[#specs + 1] = Keyboard.keys_of(spec)[1] and spec or nil
  end
  return specs
end

---@param key? string by default, any
---@return boolean
function Keyboard:binds(key)
  for _, spec in ipairs(bound_specs(self)) do
    local keys = Keyboard.keys_of(spec)
    if not key or keys[1] == key or keys[2] == key then
      return true
    end
  end
  return false
end

---@param key string
function Keyboard:press(key)
  self.held[key], self.tapped[key] = true, true
  self.session:extend()
end

---@param key string
function Keyboard:release(key)
  self.held[key] = nil
end

local function value_for(spec, direction)
  if direction == 0 then
    return spec.default
  elseif spec.type == "boolean" then
    return direction > 0 and (spec.keys ~= nil or not spec.default)
  end
  local value = direction > 0 and (spec.max or math.max(spec.default + 1, 1))
    or spec.min or math.min(spec.default - 1, -1)
  return spec.type == "integer" and (direction > 0 and math.floor or math.ceil)(value) or value
end

-- A tap that fell between two steps still counts for one.
local function read(self, spec)
  local function weight(key)
    return (self.tapped[key] or not spec.pulse and self.held[key]) and 1 or 0
  end
  local keys = Keyboard.keys_of(spec)
  return value_for(spec, keys[2] and weight(keys[2]) - weight(keys[1]) or weight(keys[1]))
end

function Keyboard:before_step()
  local session = self.session
  if not self.sent and (next(self.held) or next(self.tapped)) then
    session:take_over()
    self.sent = {}
  end
  local frame = {}
  for _, spec in ipairs(self.sent and bound_specs(self) or {}) do
    local value = read(self, spec)
    if value ~= self.sent[spec.name] then
      frame[spec.name] = value
    end
    self.sent[spec.name] = value
    if spec.pulse then
      self.sent[spec.name] = spec.default
    end
  end
  self.tapped = {}
  if next(frame) then
    session:input(frame)
  elseif self.sent then -- a player who only watches is still playing
    session:extend()
  end
end

function Keyboard:let_go()
  local frame = {}
  for _, spec in ipairs(self.sent and bound_specs(self) or {}) do
    if self.sent[spec.name] ~= spec.default then
      frame[spec.name] = spec.default
    end
  end
  if next(frame) then
    self.session:input(frame)
  end
  self.sent, self.tapped = nil, {}
end

return Keyboard
