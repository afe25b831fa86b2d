-- A scene's measures as flat text, for the tools that keep or compare them.
local mortar = require "mortar"

local measures = {}

---Text that reads back as the same number, vector, boolean or string.
---@param value any
---@return string
function measures.to_text(value)
  if type(value) == "userdata" and pcall(mortar.vec3, value) then
    return ("%s, %s, %s"):format(
      measures.to_text(value.x), measures.to_text(value.y), measures.to_text(value.z))
  elseif value ~= value then
    return "nan" -- whatever its sign
  end
  local is_inexact = type(value) == "number" and tonumber(tostring(value)) ~= value
  return is_inexact and ("%.17g"):format(value) or tostring(value)
end

local function flatten(value, path, flat, parents)
  if type(value) == "userdata" and pcall(mortar.vec3, value) then
    value = { x = value.x, y = value.y, z = value.z }
  end
  if type(value) ~= "table" then
    flat[path] = measures.to_text(value)
  elseif not parents[value] then
    parents[value] = true
    for key, item in pairs(value) do
      flatten(item, (path == "" and "" or path .. ".") .. tostring(key), flat, parents)
    end
    parents[value] = nil
  end
  return flat
end

---Each measure's text by its path, such as `wall.height`. A vector gives `.x`, `.y` and `.z`.
---@param nested table
---@return table<string, string>
function measures.flatten(nested)
  return flatten(nested, "", {}, {})
end

---@param text? string
---@return number? finite with `true` as 1 and `false` as 0
function measures.to_number(text)
  local number = text == "true" and 1 or text == "false" and 0 or tonumber(text or "")
  return number and math.abs(number) < math.huge and number or nil
end

return measures
