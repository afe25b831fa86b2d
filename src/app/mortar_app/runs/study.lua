-- What `sweep` and `tune` share: their options, and a scene made ready to be run many times.
local mortar = require "mortar"
local measures = require "mortar.measures"
local console = require "mortar_app.console"
local failure = require "mortar_app.failure"
local scene_options = require "mortar_app.scene_options"
local worker = require "mortar_app.worker"

local study = { most_runs = 100000 }

---@class mortar_app.Study
---@field live mortar.Live at step 0, with the parameters that do not vary
---@field context mortar_app.Context
---@field seeds string[]

-- parallel would fill in whatever is between braces.
local function check_program(path)
  if path:find("[{}]") then
    return nil, "--remote-mortar takes a path with no braces in it"
  end
  return path
end

---@param command table an argparse command
function study.declare(command)
  local function add_count(option, low, high, description)
    command:option(option, description):argname("N")
      :convert(console.whole_number(option, low, high))
  end
  command:argument("file", "The scene."):argname("FILE")
  add_count("--seeds", 1, study.most_runs, "Run each point with so many seeds, from --seed on.")
  add_count("--steps", 0, 1 << 31, "Run the scene for this many steps.")
  add_count("--jobs", 1, 1024, "Runs at a time on each machine; one for each core by default.")
  command:option("--hosts", "Spread the runs over machines, written as for GNU parallel's "
    .. "--sshlogin: 'one,4/user@two,:'. The colon is this machine."):argname("LIST")
  command:option("--remote-mortar", "The mortar command on those hosts, if not on their PATH.")
    :argname("PATH"):convert(check_program)
  scene_options.declare(command)
  console.add_world_options(command)
end

---Loads the scene and sets it up once, so that a mistake shows before any run starts.
---@param options table
---@return mortar_app.Study
function study.open(options)
  local uv = require("mortar_app.runs.processes").uv
  local settings = scene_options.read(options)
  settings.print, settings.watchdog = function() end, scene_options.watchdog(options.file)
  local live, message, cause = scene_options.call(mortar.open, options.file, settings)
  live = failure.need(cause or console.status.failed, live, message)

  local params, seeds, budget = {}, {}, {}
  for name, value in pairs(live.params) do
    params[name] = measures.to_text(value)
  end
  for name, value in pairs(settings.budget) do
    budget[name] = tostring(value)
  end
  for i = 1, options.seeds or 1 do
    seeds[i] = tostring(live.seed + i - 1)
  end
  return {
    live = live, seeds = seeds,
    context = {
      release = worker.release, scene = options.file,
      folder = uv.fs_realpath(options.file):match("^(.*)/"),
      settings = {
        params = params, steps = options.steps, input = options.input, budget = budget,
        workers = options.workers, simd = options.simd,
      },
    },
  }
end

---@param context mortar_app.Context
---@param options table
---@return mortar_app.Runner
function study.runner(context, options)
  return require("mortar_app.runs.runner").new(context, options) -- which needs luv
end

---A number for a person to read.
---@param text string|number
---@return string
function study.show(text)
  local number = tonumber(text)
  return math.type(number) == "float" and ("%.6g"):format(number) or tostring(text)
end

---@param axes mortar_app.Axis[]
---@param params table<string, string>
---@return string
function study.describe(axes, params)
  local words = {}
  for i, axis in ipairs(axes) do
    words[i] = ("%s=%s"):format(axis.name, axis.is_numeric and study.show(params[axis.name])
      or params[axis.name])
  end
  return table.concat(words, " ")
end

return study
