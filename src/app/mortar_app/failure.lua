-- Ending a command from deep inside it, with a complaint and an exit status.
local console = require "mortar_app.console"

local failure = {}

local Failure = {}

---Passes a result on, or ends the command with the message that came in its place.
---@generic T
---@param status mortar_app.Status
---@param result T?
---@param message? string
---@return T
function failure.need(status, result, message)
  return result or error(setmetatable({ status = status, message = message }, Failure))
end

---Ends the command because of its command line.
---@param format string
function failure.refuse(format, ...)
  failure.need(console.status.unusable, nil, format:format(...))
end

---Makes a command's `execute` of a function that may use the calls above.
---@param run fun(options: table, wall_seconds: fun(): number): mortar_app.Status?
---@return fun(options: table, wall_seconds: fun(): number): mortar_app.Status
function failure.catching(run)
  return function(...)
    local is_done, result = pcall(run, ...)
    if is_done then
      return result or console.status.ok
    elseif getmetatable(result) ~= Failure then
      error(result, 0)
    end
    local ending = result --[[@as table]]
    return console.fail(ending.status, "%s", ending.message)
  end
end

return failure
