-- assert.deterministic: a scene is exact across worker counts, rewinds and its own replay.
local mortar = require "mortar"
local measures = require "mortar.measures"
local report = require "mortar.spec.report"

local need = report.need

---Steps a live scene to the end, and then through each stretch again.
---@param live mortar.Live
---@return string hash at the end of the first pass
---@return integer? first of a stretch that came out otherwise, where `live` is left
local function run_and_rewind(live, steps, every)
  local hashes = { [0] = live.world:hash() }
  for step = 1, steps do
    need(live:advance())
    hashes[step] = live.world:hash()
  end
  -- Backwards, so that each stretch starts from a checkpoint that is long past.
  for first = (steps - 1) // every * every, 0, -every do
    for step = first, math.min(first + every, steps) do
      need(live:seek(step))
      if live.world:hash() ~= hashes[step] then
        return hashes[steps], first
      end
    end
  end
  return hashes[steps]
end

---The first, by name, of the measures that differ.
---@return string? fault
local function compare_measures(cold, again)
  local expected, actual, first = measures.flatten(cold), measures.flatten(again), nil
  for _, side in ipairs { expected, actual } do
    for name in pairs(side) do
      first = expected[name] ~= actual[name] and (not first or name < first) and name or first
    end
  end
  return first and ("run again, its measure '%s' is %s, not %s"):format(
    first, actual[first] or "missing", expected[first] or "missing")
end

---@return string? fault
local function check_again(path, options, cold, workers)
  local function run_to(steps)
    return need(mortar.run(path, report.settings(options,
      { input = cold.input, workers = workers, steps = steps, record = true })))
  end
  local every = options.every or math.max(1, cold.steps // 5)
  local settings = report.settings(options,
    { input = cold.input, workers = workers, checkpoint_interval = every })
  settings.steps = nil
  local live <close> = need(mortar.open(path, settings))
  local hash, first = run_and_rewind(live, cold.steps, every)
  if hash ~= cold.hash then
    local difference = cold.replay:diff(run_to(cold.steps).replay)
    return ("run again on %d workers, it leaves its first run %s"):format(workers, difference
      and ("at step %d: %s"):format(difference.step, report.describe(difference))
      or ("by step %d: the hash is %s, not %s"):format(cold.steps, hash, cold.hash))
  elseif first then
    return ("rewound to step %d, it leaves its first run at step %d: %s"):format(
      first, live.step, report.describe_worlds(run_to(live.step).world, live.world))
  end
  need(live:seek(cold.steps))
  return compare_measures(cold.measures, need(live:measures()))
end

---@param path string
---@param given? table
---@return boolean holds
---@return string account
---@return table run the first, as mortar.run gives it
return function(path, given)
  local options = report.check_options(given, { "workers", "every" })
  local cold = need(mortar.run(path, report.settings(options, { record = true, workers = 1 })))
  local _, message = cold.replay:verify()
  local fault = message and "its replay does not verify: " .. message
  local counts = type(options.workers) == "table" and options.workers or { options.workers or 3 }
  for _, workers in ipairs(counts) do
    fault = fault or check_again(path, options, cold, workers)
  end
  return not fault, ("%s: %s"):format(path, fault or "every run is the same"), cold
end
