-- `mortar bench`: builds a scene, times its steps alone, and judges whether the run was sound.
-- One worker is timed by CPU time, which a busy machine disturbs less; several, by the wall clock.
local mortar = require "mortar"
local collapse = require "mortar_app.scenes.collapse"
local console = require "mortar_app.console"
local history = require "mortar_app.scenes.history"
local hulls = require "mortar_app.scenes.hulls"
local joints = require "mortar_app.scenes.joints"
local pyramids = require "mortar_app.scenes.pyramids"
local retune = require "mortar_app.scenes.retune"
local rubble = require "mortar_app.scenes.rubble"
local scenery = require "mortar_app.scenes.scenery"
local script = require "mortar_app.scenes.script"
local town = require "mortar_app.scenes.town"

---@class mortar_app.Scene
---@field name string
---@field summary string
---@field steps integer
---@field skips_first_step? boolean as Box3D's benchmark does: that step finds every pair
---@field reads_file? boolean
---@field world table fields of the world's def
---@field build fun(world: mortar.World, setting: mortar_app.Setting): mortar_app.Run?, string?
---@field measure? function in place of `world` and `build`, for what is not a loop of steps

---@class mortar_app.Setting
---@field clock fun(): number seconds
---@field file? string

---@class mortar_app.Run
---@field before_step? fun(step: integer) outside the steps' time
---@field judge fun(): table<string, number>, string? the figures, and why they are not sound

local status = console.status
local bench = {}

---@type mortar_app.Scene[]
local SCENES = {
  pyramids.large, pyramids.many, joints.grid, hulls.pile,
  rubble.pit, rubble.tenfold, rubble.slab, town.whole, town.tenth, scenery.none, scenery.million,
  collapse, history, script, retune,
}

---@param parser table
function bench.declare(parser)
  local names, lines = {}, { "Scenes:" }
  for i, scene in ipairs(SCENES) do
    names[i] = scene.name
    lines[i + 1] = ("   %-22s%s"):format(scene.name, scene.summary)
  end
  local command = parser:command("bench", "Time the engine on a standard scene.")
    :epilog(table.concat(lines, "\n"))
  command:argument("name", "The scene; all of them by default.")
    :args("?"):argname("NAME"):choices(names)
  console.add_world_options(command)
  command:option("--steps", "Run this many steps. Only a run of the scene's own length is judged.")
    :argname("N"):convert(console.whole_number("--steps", 2, 1000000))
  command:option("--scene", "Read rubble's pieces, or convex_pile's points, from a file.")
    :argname("FILE")
  command:flag("--json", "Print the results as JSON.")
end

local function make_world(scene, options)
  local def = { workers = options.workers, simd = options.simd }
  for field, value in pairs(scene.world) do
    def[field] = value
  end
  local made, world, message = pcall(mortar.world, def)
  if not made then
    return nil, console.without_place(world)
  end
  return world, message
end

local function time_steps(world, run, first, last, clock)
  local total, worst, profile = 0, 0, {}
  for step = 1, last do
    if run.before_step then
      run.before_step(step)
    end
    local start = clock()
    assert(world:step(1 / 60, 4))
    local seconds = clock() - start
    if step >= first then
      total, worst = total + seconds, math.max(worst, seconds)
      for phase, milliseconds in pairs(world:profile()) do
        profile[phase] = (profile[phase] or 0) + milliseconds
      end
    end
  end
  return total, worst, profile
end

---@param scene mortar_app.Scene
---@return table? result
---@return string? fault or, with no result, why there is none
local function measure_steps(scene, options, clock)
  local world <close>, refusal = make_world(scene, options)
  if not world then
    return nil, refusal
  end
  local run, message = scene.build(world, { clock = clock, file = options.scene })
  if not run then
    return nil, message
  end
  collectgarbage()

  local first = scene.skips_first_step and 2 or 1
  local total, worst, profile = time_steps(world, run, first, options.steps or scene.steps, clock)
  local hash, counters = world:hash(), world:counters()
  local figures, fault = run.judge()
  if counters.pairs_dropped > 0 then
    fault = ("%d pairs were dropped"):format(counters.pairs_dropped)
  end
  return {
    simd = world:simd(), hash = hash, bodies = counters.body_count,
    seconds = total, worst_ms = 1000 * worst, profile_ms = profile, figures = figures,
  }, fault
end

---@param scene mortar_app.Scene
local function measure(scene, options, wall_seconds)
  local workers, steps = options.workers or 1, options.steps or scene.steps
  local clock = workers == 1 and os.clock or wall_seconds
  local result, fault = (scene.measure or measure_steps)(scene, options, clock)
  if not result then
    return nil, fault
  end
  result.name, result.steps, result.workers = scene.name, steps, workers
  result.clock = workers == 1 and "cpu" or "wall"
  if steps == scene.steps then
    result.sound, result.fault = not fault, fault
  end
  return result
end

local function print_numbers(title, numbers)
  print("  " .. title)
  for _, name in ipairs(console.sorted_keys(numbers)) do
    local number = numbers[name]
    print(("    %-28s%s"):format(name, math.tointeger(number) or ("%.5g"):format(number)))
  end
end

local function print_result(result)
  local verdict = result.sound and "sound" or result.fault and "NOT SOUND: " .. result.fault
  print(("%s: %.3f s of %s time, worst step %.2f ms, %s"):format(
    result.name, result.seconds, result.clock, result.worst_ms, verdict or "not judged"))
  print(("  %d steps, %d bodies, workers %d, %s, hash %s"):format(
    result.steps, result.bodies, result.workers, result.simd, result.hash))
  print_numbers("figures", result.figures)
  print_numbers("phases, in milliseconds of wall time", result.profile_ms)
  io.stdout:flush()
end

---@param options table
---@param wall_seconds fun(): number
---@return mortar_app.Status
function bench.execute(options, wall_seconds)
  local results, outcome = {}, status.ok
  for _, scene in ipairs(SCENES) do
    if (options.name or scene.name) == scene.name then
      if options.scene and not scene.reads_file then
        return console.fail(status.unusable, "--scene goes with rubble or convex_pile alone")
      end
      local result, message = measure(scene, options, wall_seconds)
      if not result then
        return console.fail(status.unusable, "%s", message)
      end
      results[#results + 1] = result
      outcome = result.fault and status.failed or outcome
      if not options.json then
        print_result(result)
      end
    end
  end
  if options.json then
    console.print_json(options.name and results[1] or results)
  end
  return outcome
end

return bench
