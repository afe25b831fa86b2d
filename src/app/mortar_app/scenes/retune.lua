-- How long a designer waits for a late change: a retune of demolition.lua against a cold run.
local mortar = require "mortar"

local path = assert(package.searchpath("mortar_app.scenes.demolition", package.path))
local length = 600

---@return number seconds
---@return any result
local function timed(clock, action, ...)
  local start = clock()
  local result = assert(action(...))
  return clock() - start, result
end

local function measure(_, options, clock)
  local steps = options.steps or length
  local settings = { workers = options.workers, simd = options.simd }
  local live <close>, refusal = mortar.open(path, settings)
  if not live then
    return nil, refusal
  end
  local live_seconds, worst = 0, 0
  for _ = 1, steps do
    local seconds = timed(clock, live.advance, live)
    live_seconds, worst = live_seconds + seconds, math.max(worst, seconds)
  end
  local old_hash = live.world:hash()
  settings.steps, settings.params = steps, { last_power = 9000 }
  local seconds = timed(clock, live.set, live, settings.params)
  local cold_seconds, cold = timed(clock, mortar.run, path, settings)
  local world <close> = cold.world
  return {
    simd = world:simd(), hash = cold.hash, bodies = world:counters().body_count,
    seconds = seconds, worst_ms = 1000 * worst, profile_ms = {},
    figures = {
      cold_ms = 1000 * cold_seconds, live_ms = 1000 * live_seconds, retune_ms = 1000 * seconds,
      share_of_cold = seconds / cold_seconds,
    },
  }, live.world:hash() ~= cold.hash and "the retuned run differs from the cold one"
    or old_hash == cold.hash and "the change had no effect" or nil
end

return {
  name = "retune",
  summary = "A value first read at step 540 of 600 is changed, against a cold run.",
  steps = length,
  measure = measure,
}
