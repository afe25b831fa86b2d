-- `mortar run` on a scene: once, or with --watch again after every save.
local mortar = require "mortar"
local console = require "mortar_app.console"
local scene_options = require "mortar_app.scene_options"
local watch = require "mortar_app.watch"

local status = console.status
local run_scene = {}

---@param command table an argparse command
function run_scene.declare(command)
  command:option("--steps", "Run a scene for this many steps.")
    :argname("N"):convert(console.whole_number("--steps", 0, 1 << 31))
  command:flag("--watch", "Run a scene again whenever its files or its preset are saved, and "
    .. "print how the measures moved.")
  command:flag("--sandbox", "Take the file for a scene, whatever it looks like. Use it for files "
    .. "that you do not trust: a plain script can do all that you can.")
end

---Decided before any of the file runs outside a sandbox.
---@param options table
---@return boolean
function run_scene.is_wanted(options)
  return not not (options.sandbox or options.watch or options.steps or options.preset
    or options.input or options.time_budget or options.memory_budget or #options.set > 0
    or mortar.is_scene(options.file))
end

---Measures by their paths, such as `wall.height`.
local function flatten(nested, prefix, flat)
  for key, value in pairs(nested) do
    if type(value) == "table" then
      flatten(value, prefix .. key .. ".", flat)
    else
      flat[prefix .. key] = value
    end
  end
  return flat
end

local function show(value)
  return math.type(value) == "float" and ("%.6g"):format(value) or tostring(value)
end

local function describe_change(old, new)
  if old == nil or show(old) == show(new) then
    return show(new)
  end
  local difference = type(old) == "number" and type(new) == "number" and new - old
  return ("%s -> %s%s"):format(show(old), show(new),
    difference and (" (%s%s)"):format(difference > 0 and "+" or "", show(difference)) or "")
end

---@param earlier? table the result before this one
local function print_result(options, result, earlier)
  if options.json then
    console.print_json{
      steps = result.steps, hash = result.hash, measures = console.json_values(result.measures),
    }
  else
    local new = flatten(result.measures, "", {})
    local old = flatten(earlier and earlier.measures or {}, "", {})
    print(("%s: %d steps, hash %s%s"):format(options.file, result.steps, result.hash,
      earlier and earlier.hash == result.hash and " (unchanged)" or ""))
    for _, name in ipairs(console.sorted_keys(new)) do
      print(("  %-24s %s"):format(name, describe_change(old[name], new[name])))
    end
  end
  io.stdout:flush()
end

---@param options table
---@return mortar_app.Status
function run_scene.execute(options)
  if #options.arguments > 0 then
    return console.fail(status.unusable, "a scene takes no arguments; use --set NAME=VALUE")
  end
  local settings = scene_options.read(options)
  settings.print = options.json and function(line) io.stderr:write(line, "\n") end or nil
  if options.watch then
    return watch(options, settings, function(...) print_result(options, ...) end)
  end
  settings.steps, settings.record = options.steps, options.record
  settings.watchdog = scene_options.watchdog(options.file)
  local result, message, failure = scene_options.call(mortar.run, options.file, settings)
  if not result then
    return console.fail(failure or status.failed, "%s", message)
  end
  print_result(options, result)
  return status.ok
end

return run_scene
