-- An hour of random destruction in the demolition game's town. It fails on a NaN, a lost body,
-- growth in memory or step time, or a replay that does not verify.
--
--   build/bin/mortar run scripts/soak.lua -- --help
local argparse = require "argparse"
local mortar = require "mortar"

local here = arg[0]:match "^.*/" or "./"
package.path = ("%s?.lua;%s../examples/demolition/?.lua;%s"):format(here, here, package.path)
local checks = require "soak.checks"
local Mayhem = require "soak.mayhem"

local PERIODS = 12
local STEPS_BETWEEN_CHECKS = 20
local FEWEST_STEPS_FOR_GROWTH = 108000 -- in less, one collapse is much of a period
local STEPS_BETWEEN_KEYFRAMES = 18000

-- The columns of the report, and the factor by which each may grow.
local COLUMNS = {
  { key = "step_ms", title = "ms a step", format = "%.3f", growth = 1.5 },
  { key = "worst_ms", title = "worst ms", format = "%.1f" },
  { key = "awake", title = "awake bodies", format = "%.1f" },
  { key = "resident", title = "resident MiB", format = "%.1f", growth = 1.1 },
  { key = "engine", title = "reserved MiB", format = "%.1f", growth = 1.001 },
  { key = "heap", title = "Lua heap KiB", format = "%.0f", growth = 1.1 },
}

local parser = argparse("soak.lua", "Break and rebuild a town for a long time, and check it.")
parser:option("--steps", "Steps of 1/60 s.", "216000"):convert(math.tointeger)
parser:option("--seed", "For the town and what befalls it.", "1"):convert(math.tointeger)
parser:option("--replay", "Keep the replay in this file. One that fails is always kept.")
local options = parser:parse()
if options.steps < PERIODS then
  parser:error(("--steps must be at least %d"):format(PERIODS))
end
local replay_path = options.replay or os.tmpname()

---@param problem? string
local function fail_on(problem)
  if problem then
    io.stderr:write(("soak.lua: %s\nThe replay is %s\n"):format(problem, replay_path))
    os.exit(1, true)
  end
end

---@return number mebibytes 0 where the system does not say
local function resident_size()
  local file <close> = io.open "/proc/self/status"
  return file and tonumber(file:read("a"):match "VmRSS:%s*(%d+)") / 1024 or 0
end

---Runs up to a step. A step's time is all that it costs the host: acts, recipes and recording.
---@param mayhem soak.Mayhem
---@param kept_count integer the bodies that are not debris
---@param last integer
---@return table<string, number> row
local function run_period(mayhem, kept_count, last)
  local world, total, worst, awake = mayhem.world, 0, 0, 0
  local first = world:step_count() + 1
  for step = first, last do
    local start = os.clock()
    mayhem:step()
    local time = os.clock() - start
    total, worst = total + time, math.max(worst, time)
    awake = awake + world:counters().awake_body_count
    local problem = (step % STEPS_BETWEEN_CHECKS == 0 or step == last)
      and checks.world(world, kept_count)
    fail_on(problem and ("step %d: %s"):format(step, problem) or nil)
  end
  collectgarbage()
  local count = last - first + 1
  return {
    step_ms = 1000 * total / count, worst_ms = 1000 * worst, awake = awake / count,
    resident = resident_size(), engine = world:memory_usage().persistent_bytes / 2 ^ 20,
    heap = collectgarbage "count",
  }
end

---@param first string|integer
---@param cell_of fun(column: table): string
local function print_row(first, cell_of)
  local cells = { ("%8s"):format(first) }
  for i, column in ipairs(COLUMNS) do
    cells[i + 1] = ("%14s"):format(cell_of(column))
  end
  print(table.concat(cells))
  io.stdout:flush()
end

---@param tally table<string, integer>
local function print_tally(tally)
  local parts = {}
  for name, count in pairs(tally) do
    parts[#parts + 1] = ("%s %d"):format(name, count)
  end
  table.sort(parts)
  print("done: " .. table.concat(parts, ", "))
end

---@param rows table<string, number>[]
local function check_growth(rows)
  if options.steps < FEWEST_STEPS_FOR_GROWTH then
    return print(("growth is not judged in under %d steps"):format(FEWEST_STEPS_FOR_GROWTH))
  end
  for _, column in ipairs(COLUMNS) do
    local values = {}
    for i, row in ipairs(rows) do
      values[i] = row[column.key]
    end
    fail_on(column.growth and checks.growth(column.title, values, column.growth))
  end
  print "nothing grew"
end

---@param hash string
local function check_replay(hash)
  local start = os.clock()
  local replay, message = mortar.replay.open(replay_path)
  fail_on(message)
  ---@cast replay -?
  fail_on((select(2, replay:verify())))
  if replay.steps ~= options.steps or replay.final_hash ~= hash then
    fail_on "the replay is not of the whole run"
  end
  print(("the replay of %d steps verifies: %.1f MiB, %.1f s, hash %s")
    :format(replay.steps, replay.size / 2 ^ 20, os.clock() - start, hash))
end

math.randomseed(options.seed)
local mayhem, rows = Mayhem.new(), {}
local world = mayhem.world
local kept_count = world:counters().body_count
do
  local _ <close> =
    assert(world:record { path = replay_path, keyframe_interval = STEPS_BETWEEN_KEYFRAMES })
  print_row("step", function(column) return column.title end)
  for period = 1, PERIODS do
    local row = run_period(mayhem, kept_count, options.steps * period // PERIODS)
    print_row(world:step_count(), function(column) return column.format:format(row[column.key]) end)
    rows[period] = row
  end
end
print_tally(mayhem.tally)
check_replay(world:hash())
check_growth(rows)
if not options.replay then
  os.remove(replay_path)
end
