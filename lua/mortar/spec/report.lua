-- What the assertions on scenes share: their options, and the words for a difference.
local report = {}

local run_options = { "params", "preset", "seed", "input", "steps", "budget", "print", "simd" }

---Raises unless `given` is nil, or a table with only these fields.
---@param what string
---@param given any
---@param known string[]
---@return table
function report.check_fields(what, given, known)
  if given ~= nil and type(given) ~= "table" then
    error(("%s must be a table, not %s"):format(what, tostring(given)), 0)
  end
  local is_known = {}
  for _, name in ipairs(known) do
    is_known[name] = true
  end
  for name in pairs(given or {}) do
    if not is_known[name] then
      error(("%s: unknown field '%s'; there are %s"):format(
        what, tostring(name), table.concat(known, ", ")), 0)
    end
  end
  return given or {}
end

---Checks an assertion's options: those of mortar.run, and its own.
---@param given any
---@param own string[]
---@return table
function report.check_options(given, own)
  local options = report.check_fields("options", given,
    table.move(run_options, 1, #run_options, #own + 1, table.move(own, 1, #own, 1, {})))
  if options.every ~= nil and not (math.type(options.every) == "integer" and options.every > 0) then
    error("every must be a whole number of 1 or more, not " .. tostring(options.every), 0)
  end
  return options
end

---The table for mortar.run. What the scene prints is dropped, unless the options take it.
---@param options table
---@param changes table
---@return table
function report.settings(options, changes)
  local settings = { print = function() end }
  for _, name in ipairs(run_options) do
    settings[name] = options[name] or settings[name]
  end
  for name, value in pairs(changes) do
    settings[name] = value
  end
  return settings
end

---Passes a result on, or raises the message that came in its place.
---@generic T
---@param result T?
---@param message? string
---@return T
function report.need(result, message)
  return result or error(message, 0)
end

---@param difference mortar.Difference with what was expected as `a`
---@return string
function report.describe(difference)
  if difference.field == "steps" then
    return ("it has %d steps, not %d"):format(difference.b, difference.a)
  elseif not difference.body then
    return ("the world differs in its %s"):format(difference.field)
  end
  local body = ("body %d%s"):format(
    difference.body, difference.name ~= "" and (" '%s'"):format(difference.name) or "")
  if difference.field == "exists" then
    return body .. " is in only one of the two"
  elseif difference.a == nil then
    return ("%s differs in its %s"):format(body, difference.field)
  end
  return ("%s has the %s %s, not %s"):format(body, difference.field, difference.b, difference.a)
end

---@param expected mortar.World
---@param actual mortar.World
---@return string
function report.describe_worlds(expected, actual)
  local farthest = expected:compare(actual)[1]
  return farthest and report.describe(farthest)
    or ("the hash is %s, not %s"):format(actual:hash(), expected:hash())
end

return report
