-- The options of every command that takes a scene, and how its failures become exit statuses.
local console = require "mortar_app.console"
local system = require "mortar_app.system"

local status = console.status
local scene_options = {}

---@param text string
---@return string[]? setting its name and value
---@return string? message
local function split_setting(text)
  local name, value = text:match("^%s*([^=%s]+)%s*=(.*)$")
  if not name then
    return nil, ("--set takes NAME=VALUE, not '%s'"):format(text)
  end
  return { name, value }
end

---Adds --set, --preset, --input, --seed, --time-budget and --memory-budget.
---@param command table an argparse command
function scene_options.declare(command)
  command:option("--set", "Set one of the scene's parameters. A vector is X,Y,Z.")
    :argname("NAME=VALUE"):count("*"):convert(split_setting)
  command:option("--preset", "Read parameters from a file. --set overrides them."):argname("FILE")
  command:option("--input", "Feed the scene the input that a replay of it holds."):argname("REPLAY")
  command:option("--seed", "The seed of math.random and scene.random.")
    :argname("N"):convert(console.whole_number("--seed", math.mininteger, math.maxinteger))
  command:option("--time-budget", "The seconds that a scene's set-up, or one step, may take.")
    :argname("N"):convert(console.whole_number("--time-budget", 1, 86400))
  command:option("--memory-budget", "The MiB that a scene's scripts may hold.")
    :argname("N"):convert(console.whole_number("--memory-budget", 2, 16384))
end

---The table for mortar.run or mortar.open.
---@param options table what argparse parsed
---@return table
function scene_options.read(options)
  local params = {}
  for _, setting in ipairs(options.set) do
    params[setting[1]] = setting[2]
  end
  return {
    params = params, preset = options.preset, input = options.input, seed = options.seed,
    workers = options.workers, simd = options.simd,
    budget = {
      seconds = options.time_budget,
      instructions = options.time_budget and math.maxinteger // 2,
      memory = options.memory_budget and options.memory_budget << 20,
    },
  }
end

---For a command that has no last good run to keep. The sandbox cannot stop a scene in the middle of
---an engine call, so this ends the process.
---@param path string
---@return fun(seconds?: number, step?: integer)
function scene_options.watchdog(path)
  return function(seconds, step)
    system.set_deadline(seconds and math.ceil(2 * seconds), seconds and
      ("%s: one engine call ran far past the time budget of %g s\nat step %d"):format(
        path, seconds, step))
  end
end

---Calls mortar.run or mortar.open. A failure of the scene is status 1, and of the command line, 2.
---@param start function
---@param path string
---@param settings table
---@return any result nil on failure
---@return string? message
---@return mortar_app.Status?
---@return mortar.SceneError? problem of mortar.open
function scene_options.call(start, path, settings)
  local returned, result, message, code, problem = pcall(start, path, settings)
  if returned then
    return result, message, code == "state" and status.failed or status.unusable, problem
  end
  local misuse = tostring(result):match("^[^\n]-%.lua:%d+: mortar%.%a+: ([^\n]*)$")
  return nil, misuse or tostring(result), misuse and status.unusable or status.failed
end

return scene_options
