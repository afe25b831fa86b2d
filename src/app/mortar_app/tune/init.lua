-- `mortar tune`: searches a scene's parameters for values that give wanted measures.
local measures = require "mortar.measures"
local axes = require "mortar_app.runs.axes"
local console = require "mortar_app.console"
local failure = require "mortar_app.failure"
local progress = require "mortar_app.progress"
local search = require "mortar_app.tune.search"
local study = require "mortar_app.runs.study"

local status, need = console.status, failure.need
local tune = {}

local DEFAULT_TRIES, DEFAULT_SHARE, TOLERANCE_OF_ZERO = 160, 0.02, 0.01
local DIGITS = 6 -- of a range, in a value that is tried
local MOST_REPEATS = 2000 -- guesses at tried points, after which the space counts as searched

---@class mortar_app.Target
---@field name string
---@field text string as it was given
---@field low number
---@field high number
---@field unit number that its residual is counted in

---@class mortar_app.Tuning
---@field study mortar_app.Study
---@field axes mortar_app.Axis[]
---@field targets mortar_app.Target[]
---@field trials table[] each a mortar_app.Trial with its `params` and `records`
---@field tried table<string, true>

local function read_tolerance(text)
  local number = measures.to_number((text:gsub("%%$", "")))
  if number and number >= 0 then
    return text:find("%%$") and { share = number / 100 } or { amount = number }
  end
  return nil, ("--tolerance takes an amount, or a share such as 5%%, not '%s'"):format(text)
end

---@param parser table
function tune.declare(parser)
  local command = parser:command("tune", "Search a scene's parameters for a wanted measure.")
    :epilog("Exit status: 0 if every target is met; 1 if not, and the nearest values are shown.")
  study.declare(command)
  command:option("--target", "A measure and its wanted value: NAME=VALUE, or NAME=LOW:HIGH, of "
    .. "which either end may be left out."):argname("NAME=VALUE"):count("+")
  command:option("--vary", "A parameter to search: NAME, NAME=FROM:TO or NAME=A,B,C. By default, "
    .. "each number with a min and a max."):argname("NAME"):count("*")
  command:option("--tolerance", "How near a VALUE is near enough: an amount, or a share; 2% by "
    .. "default."):argname("N"):convert(read_tolerance)
  command:option("--tries", ("The most points to try; %d by default."):format(DEFAULT_TRIES))
    :argname("N"):convert(console.whole_number("--tries", 1, 10000))
  command:option("-o --output", "Save the values as a preset."):argname("FILE")
    :convert(console.output_file)
  command:flag("--json", "Print the result as JSON.")
end

---@return mortar_app.Target
local function read_target(text, tolerance)
  local name, wanted = text:match("^%s*(.*%S)%s*=%s*(.-)%s*$")
  local from, to = (wanted or ""):match("^(.*):(.*)$")
  local low = from == "" and to ~= "" and -math.huge or measures.to_number(from or wanted)
  local high = to == "" and math.huge or measures.to_number(to or wanted)
  if not (low and high and low <= high) then
    failure.refuse("--target takes NAME=VALUE or NAME=LOW:HIGH, not '%s'", text)
  end
  ---@cast low number
  ---@cast high number
  local size = math.abs(low > -math.huge and low or high)
  local usual = size > 0 and size * DEFAULT_SHARE or TOLERANCE_OF_ZERO
  local slack = from and 0 or not tolerance and usual or tolerance.amount or size * tolerance.share
  low, high = low - slack, high + slack
  local is_bounded = low < high and high - low < math.huge
  return {
    name = name, text = text, low = low, high = high,
    unit = is_bounded and (high - low) / 2 or usual,
  }
end

---@param live mortar.Live
local function choose_axes(live, options)
  local names, is_set = options.vary, {}
  for _, setting in ipairs(options.set) do
    is_set[setting[1]] = true
  end
  for _, spec in ipairs(#names == 0 and live.description.params or {}) do
    local is_number = spec.type == "number" or spec.type == "integer"
    names[#names + 1] = is_number and spec.min and spec.max and not is_set[spec.name] and spec.name
      or nil
  end
  need(status.unusable, #names > 0,
    "there is nothing to search: give a parameter a min and a max, or use --vary NAME=FROM:TO")
  local list = axes.read(live, names, options.set)
  for _, axis in ipairs(list) do
    axis.from = not axis.values and axis.from or nil -- with a count, only those values are tried
  end
  return list
end

---Where the scene's own value lies on an axis.
local function place_of(axis, value)
  for i, text in ipairs(axis.values or {}) do
    if text == measures.to_text(value) then
      return (i - 0.5) / #axis.values
    end
  end
  local warp = axis.is_log and math.log or tonumber
  local t = axis.is_numeric and axis.from
    and (warp(value) - warp(axis.from)) / (warp(axis.to) - warp(axis.from))
  return t and t >= 0 and t <= 1 and t or 0.5
end

---@param self mortar_app.Tuning
---@return table[] trials that have not been run
local function next_batch(self, size)
  local start, batch, repeats = {}, {}, 0
  for i, axis in ipairs(self.axes) do
    start[i] = place_of(axis, self.study.live.params[axis.name])
  end
  local guess = search.guesses(self.trials, start)
  while #batch < size and repeats < MOST_REPEATS do
    local point, params, values = guess(), {}, {}
    for i, axis in ipairs(self.axes) do
      values[i] = measures.to_text(
        (self.study.live:parse(axis.name, axes.value_at(axis, point[i], DIGITS))))
      params[axis.name] = values[i]
    end
    local key = table.concat(values, "\0")
    if self.tried[key] then
      repeats = repeats + 1
    else
      batch[#batch + 1], self.tried[key] = { point = point, params = params, records = {} }, true
    end
  end
  return batch
end

---@return number? mean over the seeds, unless one of them failed or gave no number
local function mean_of(trial, name)
  local sum = 0.0
  for _, record in ipairs(trial.records) do
    local number = measures.to_number(record.measures and record.measures[name])
    if not number then
      return nil
    end
    sum = sum + number
  end
  return sum / #trial.records
end

---@param targets mortar_app.Target[]
local function judge(trial, targets)
  local residuals, cost = {}, 0
  for i, target in ipairs(targets) do
    local mean = mean_of(trial, target.name)
    if not mean then
      return
    end
    local middle = target.low == -math.huge and target.high - target.unit
      or target.high == math.huge and target.low + target.unit or (target.low + target.high) / 2
    residuals[i] = (mean - middle) / target.unit
    local is_met = mean >= target.low and mean <= target.high
    cost = cost + (is_met and 0 or 1 + residuals[i] ^ 2)
  end
  trial.residuals, trial.cost = residuals, cost
end

---Ends the command if the first batch shows that no search can succeed.
---@param self mortar_app.Tuning
local function check_measurable(self)
  local known, problem = {}, nil
  for _, trial in ipairs(self.trials) do
    for _, record in ipairs(trial.records) do
      problem = problem or record.error
      for name, text in pairs(record.measures or {}) do
        known[name] = known[name] or measures.to_number(text)
      end
    end
  end
  need(status.failed, next(known) or not problem, problem)
  local names = table.concat(console.sorted_keys(known), ", ")
  for _, target in ipairs(self.targets) do
    need(status.unusable, known[target.name], ("the scene measures no number '%s'; it has %s")
      :format(target.name, names ~= "" and names or "none"))
  end
end

---@param self mortar_app.Tuning
---@param runner mortar_app.Runner
---@return boolean is_whole
local function try(self, runner, batch)
  local runs, slots = {}, {}
  for _, trial in ipairs(batch) do
    for i, seed in ipairs(self.study.seeds) do
      runs[#runs + 1] = { params = trial.params, seed = seed, detail = 0 }
      slots[runs[#runs]] = { records = trial.records, index = i }
    end
  end
  local is_whole = runner:run(runs, function(run, record)
    slots[run].records[slots[run].index] = record
  end)
  for _, trial in ipairs(is_whole and batch or {}) do
    judge(trial, self.targets)
    table.insert(self.trials, trial)
  end
  return is_whole
end

---@param self mortar_app.Tuning
---@return boolean is_interrupted
local function explore(self, options, clock)
  local tries = options.tries or DEFAULT_TRIES
  local runner <close> = study.runner(self.study.context, options)
  local bar <close> = progress.new("tries at most", tries, clock)
  bar:update(0)
  repeat
    local batch = next_batch(self, math.min(search.batch_size, tries - #self.trials))
    if not try(self, runner, batch) then
      return true
    end
    check_measurable(self)
    bar:update(#self.trials)
    local best = search.best(self.trials)
  until #batch == 0 or best and best.cost == 0
  return false
end

---@param self mortar_app.Tuning
local function show(self, best, options)
  local means, params = {}, {}
  for name, text in pairs(best.records[1].measures) do
    means[name] = mean_of(best, name) or text
  end
  if options.json then
    for name, text in pairs(best.params) do
      params[name] = self.study.live:parse(name, text)
    end
    return console.print_json {
      met = best.cost == 0, tries = #self.trials, params = console.json_values(params),
      measures = console.json_values(means),
    }
  end
  print(("%s after %d tries:"):format(best.cost == 0 and "Met" or "The nearest", #self.trials))
  for _, name in ipairs(console.sorted_keys(means)) do
    print(("  %-24s %s"):format(name, study.show(means[name])))
  end
  for _, axis in ipairs(self.axes) do
    local setting = ("%s=%s"):format(axis.name, best.params[axis.name])
    params[#params + 1] =
      "--set " .. (setting:find("^[%w_=.+-]*$") and setting or console.command_line { setting })
  end
  print("with " .. table.concat(params, " "))
end

tune.execute = failure.catching(function(options, clock)
  local targets = {}
  for i, text in ipairs(options.target) do
    targets[i] = read_target(text, options.tolerance)
  end
  local opened = study.open(options)
  local self = {
    study = opened, axes = choose_axes(opened.live, options), targets = targets, trials = {},
    tried = {},
  }
  local is_interrupted = explore(self, options, clock)
  local best = need(is_interrupted and status.interrupted or status.failed,
    search.best(self.trials), is_interrupted and "interrupted" or "no try gave every measure")
  ---@cast best table
  show(self, best, options)
  if best.cost > 0 then
    return console.fail(is_interrupted and status.interrupted or status.failed, "%s%s",
      is_interrupted and "interrupted" or "no try met " .. table.concat(options.target, " and "),
      options.output and (", so %s is not written"):format(options.output) or "")
  elseif options.output then
    need(status.failed, opened.live:set(best.params))
    need(status.unusable, opened.live:save_preset(options.output))
  end
end)

return tune
