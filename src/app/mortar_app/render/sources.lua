-- What `mortar render` can draw, behind one interface: a scene, a replay, a .vox file, or a plain
-- script, which is run and recorded first.
local mortar = require "mortar"
local render = require "mortar.render"
local console = require "mortar_app.console"
local scene_options = require "mortar_app.scene_options"

local status = console.status
local sources = {}

---@class mortar_app.Source
---@field steps integer where it ends by itself
---@field first? integer the first step with anything to see, if not 0
---@field limit? integer the last step that it has
---@field dt number
---@field is_still? boolean nothing happens in it
---@field has_camera? boolean
---@field seek fun(step: integer): mortar.World?, string? it is valid until the next call
---@field options fun(aspect: number): mortar.render.Options what it asks of its present picture

local function no_options()
  return {}
end

local function open_scene(options)
  local settings = scene_options.read(options)
  settings.watchdog = scene_options.watchdog(options.file)
  local live, message, failure = scene_options.call(mortar.open, options.file, settings)
  return live and {
    steps = live.description.steps,
    dt = live.description.dt,
    has_camera = next(live:camera()) ~= nil,
    seek = function(step)
      local is_there, problem = live:seek(step)
      return is_there and live.world, problem
    end,
    options = function(aspect) return render.scene_options(live, aspect) end,
  }, message, failure
end

local function open_replay(options, path)
  local replay, message = mortar.replay.open(path or options.file)
  if not replay then
    return nil, message, status.unusable
  end
  local world, problem = replay:seek(0, { workers = options.workers, simd = options.simd })
  if not world then
    return nil, problem, status.failed
  elseif problem then
    io.stderr:write(("mortar: %s: %s\n"):format(options.file, problem))
  end
  -- What is built after a recording begins shows only from its first step on.
  local is_built_later = world:counters().shape_count == 0 and replay.op_count > replay.steps
  if is_built_later and replay.steps == 0 then
    return nil, options.file .. " takes no step, so there is nothing to see: call world:step()",
      status.unusable
  end
  return {
    first = is_built_later and 1 or nil,
    steps = replay.steps,
    limit = replay.steps,
    dt = replay.steps > 0 and replay.duration / replay.steps or 1 / 60,
    seek = function(step)
      local is_there, refusal = replay:advance(world, step)
      return is_there and world, refusal
    end,
    options = no_options,
  }
end

local function open_model(options)
  local model, message = mortar.vox.load(options.file)
  if not model then
    return nil, message, status.unusable
  end
  local world = assert(mortar.world { brick_capacity = 1 << 20 })
  local shapes, refusal = world:add_vox(model)
  if not shapes then
    return nil, refusal, status.failed
  end
  local floor = shapes[1] and math.huge or 0
  for _, shape in ipairs(shapes) do
    floor = math.min(floor, shape:bounds().y)
  end
  assert(world:add_body { position = { 0, floor, 0 } }):add_plane {}
  return {
    steps = 0, dt = 1 / 60, is_still = true, options = no_options,
    seek = function() return world end,
  }
end

local function open_script(options)
  local path = os.tmpname()
  local words = { options.program, "run", "--record", path }
  if options.seed then
    words[#words + 1] = "--seed=" .. options.seed
  end
  table.move({ "--", options.file }, 1, 2, #words + 1, words)
  local has_run, _, exit_status = os.execute(console.command_line(words) .. " >&2")
  if not has_run then
    os.remove(path)
    return nil, options.file .. " did not run, so nothing was drawn",
      exit_status == status.unusable and status.unusable or status.failed
  end
  local source, message, failure = open_replay(options, path)
  os.remove(path)
  return source, message, failure
end

---@param options table the command's
---@return mortar_app.Source?
---@return string? message
---@return mortar_app.Status?
function sources.open(options)
  local extension = options.file:lower():match("%.(%w+)$")
  local open = ({ vox = open_model, mreplay = open_replay })[extension]
    or options.script and open_script or open_scene
  if open ~= open_scene and (options.preset or options.input or #options.set > 0) then
    return nil, "--set, --preset and --input are for scenes, not for " .. options.file,
      status.unusable
  end
  return open(options)
end

return sources
