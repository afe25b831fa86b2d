-- The forms of --vary: NAME=FROM:TO:COUNT, with :log after it; NAME=A,B,C; and NAME alone.
local measures = require "mortar.measures"
local console = require "mortar_app.console"
local failure = require "mortar_app.failure"
local study = require "mortar_app.runs.study"

local refuse = failure.refuse
local axes = {}

local DEFAULT_COUNT = 5

---@class mortar_app.Axis
---@field name string
---@field spec mortar.ValueSpec
---@field is_numeric boolean
---@field is_log? boolean
---@field from? any the ends of a range: numbers or vectors
---@field to? any
---@field step? number that the values of a declared range keep to
---@field values? string[] nil for a range with no count

local function split(text, separator)
  local parts = {}
  for part in (text .. separator):gmatch(("%%s*(.-)%%s*%s"):format(separator)) do
    parts[#parts + 1] = part
  end
  return parts
end

---@param live mortar.Live
local function parse(live, name, value)
  local parsed, message = live:parse(name, value)
  return message and refuse("%s", message) or parsed
end

---The value at a fraction of the way along an axis.
---@param axis mortar_app.Axis
---@param t number from 0 to 1
---@param digits? integer significant ones; by default, enough to drop only the rounding error
---@return string
function axes.value_at(axis, t, digits)
  local from, to = axis.from, axis.to
  if not from then
    return axis.values[math.min(math.floor(t * #axis.values) + 1, #axis.values)]
  elseif t <= 0 or t >= 1 then
    return measures.to_text(t <= 0 and from or to)
  end
  local function between(a, b)
    local value = axis.is_log and a * (b / a) ^ t or a * (1 - t) + b * t
    value = axis.step and a + math.floor((value - a) / axis.step + 0.5) * axis.step or value
    if axis.spec.type == "integer" then
      return ("%d"):format(math.floor(value + 0.5))
    end
    -- Of the range's size, so that a value which should be 0 is.
    local size = axis.is_log and math.abs(value) or math.abs(b - a)
    local decimals = size > 0 and (digits or 12) - 1 - math.floor(math.log(size, 10)) or 99
    local form = ("%%.%df"):format(math.max(decimals, 0))
    value = decimals < 99 and tonumber(form:format(value)) or value
    return measures.to_text(math.max(math.min(a, b), math.min(math.max(a, b), value)) + 0.0)
  end
  if axis.spec.type == "vector" then
    return ("%s, %s, %s"):format(
      between(from.x, to.x), between(from.y, to.y), between(from.z, to.z))
  end
  return between(from, to)
end

---@param axis mortar_app.Axis
---@param live mortar.Live
---@param values any[] of which repeats are dropped
local function set_values(axis, live, values)
  local seen = {}
  axis.values = {}
  for _, value in ipairs(values) do
    local text = measures.to_text(parse(live, axis.name, value))
    axis.values[#axis.values + 1], seen[text] = not seen[text] and text or nil, true
  end
end

---Gives a range its values, unless it has them.
---@param axis mortar_app.Axis
---@param live mortar.Live
---@param count? integer
function axes.fill(axis, live, count)
  if not axis.values then
    local values = {}
    count = count or DEFAULT_COUNT
    for i = 1, count do
      values[i] = axes.value_at(axis, (i - 1) / math.max(count - 1, 1))
    end
    set_values(axis, live, values)
  end
end

local function read_range(axis, live, text)
  local parts = split(text, ":")
  axis.is_log = parts[#parts] == "log" and table.remove(parts) ~= nil
  local count = math.tointeger(tonumber(parts[3] or ""))
  if #parts < 2 or #parts > 3 or parts[3] and not (count and count >= 1) then
    refuse("--vary takes NAME=FROM:TO:COUNT, with a COUNT of 1 or more, not '%s=%s'",
      axis.name, text)
  elseif count and count > study.most_runs then
    refuse("--vary takes a COUNT of at most %d", study.most_runs)
  end
  axis.from, axis.to = parse(live, axis.name, parts[1]), parse(live, axis.name, parts[2])
  if axis.is_log and not (axis.is_numeric and axis.from > 0 and axis.to > 0) then
    refuse("a log range of %s needs two numbers above 0", axis.name)
  elseif count then
    axes.fill(axis, live, count)
  end
end

local function read_declared(axis, live)
  local spec = axis.spec
  if spec.type == "boolean" or spec.type == "choice" then
    set_values(axis, live, spec.choices or { false, true })
  elseif axis.is_numeric and spec.min and spec.max then
    local is_whole = spec.type == "integer"
    axis.from = parse(live, axis.name, is_whole and math.ceil(spec.min) or spec.min)
    axis.to = parse(live, axis.name, is_whole and math.floor(spec.max) or spec.max)
    axis.step = (spec.step or 0) > 0 and spec.step or nil
  else
    refuse("the scene gives %s no range; write --vary %s=FROM:TO:COUNT", axis.name, axis.name)
  end
end

---@param live mortar.Live
---@return mortar_app.Axis
local function read_one(live, text)
  local name, rest = text:match("^%s*([^=]-)%s*=(.*)$")
  local axis = { name = name or text }
  for _, spec in ipairs(live.description.params) do
    axis.spec = spec.name == axis.name and spec or axis.spec
  end
  local kind = (axis.spec or parse(live, axis.name, 0)).type -- which suggests a spelling
  axis.is_numeric = kind == "number" or kind == "integer"
  if not rest then
    read_declared(axis, live)
  elseif (axis.is_numeric or kind == "vector") and rest:find(":") then
    read_range(axis, live, rest)
  else
    set_values(axis, live, split(rest, kind == "vector" and ";" or ","))
  end
  return axis
end

---@param live mortar.Live
---@param texts string[] what followed each --vary
---@param settings string[][] the name and value of each --set
---@return mortar_app.Axis[]
function axes.read(live, texts, settings)
  local list, taken = {}, {}
  for _, setting in ipairs(settings) do
    taken[setting[1]] = "is both set and varied"
  end
  for i, text in ipairs(texts) do
    list[i] = read_one(live, text)
    local name = list[i].name
    failure.need(console.status.unusable, not taken[name], ("%s %s"):format(name, taken[name]))
    taken[name] = "is varied twice"
  end
  return list
end

return axes
