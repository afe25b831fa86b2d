-- `mortar render`: a picture of one step, or a video of many, with no display.
local render = require "mortar.render"
local presets = require("mortar.render.options").PRESETS
local console = require "mortar_app.console"
local failure = require "mortar_app.failure"
local progress = require "mortar_app.progress"
local scene_options = require "mortar_app.scene_options"
local sources = require "mortar_app.render.sources"
local video = require "mortar_app.render.video"

local status, need = console.status, failure.need
local command = {}

local TURNTABLE_STEPS = 240 -- of a video in which only the camera moves
local MAX_FRAMES = 1000000

---An argparse converter for as many numbers, within bounds, as `form` has parts.
local function numbers(option, form, low, high)
  local _, commas = form:gsub(",", "")
  return function(text)
    local values, is_sound = {}, true
    for part in (text .. ","):gmatch("([^,]*),") do
      local value = tonumber(part)
      is_sound = is_sound and value ~= nil and value >= low and value <= high
      values[#values + 1] = value
    end
    if is_sound and #values == commas + 1 then
      return commas == 0 and values[1] or values
    end
    return nil, ("%s takes %s, from %g to %g, not '%s'"):format(option, form, low, high, text)
  end
end

---@param parser table
function command.declare(parser)
  local own = parser:command("render", "Draw a picture or a video, with no display.")
    :epilog("Views: " .. table.concat(render.views, ", ") .. ".")
  local function add_numbers(option, form, low, high, description)
    own:option(option, description):argname(form):convert(numbers(option, form, low, high))
  end
  local function add_count(option, low, high, description)
    own:option(option, description):argname("N"):convert(console.whole_number(option, low, high))
  end
  own:argument("file", "A scene, a script, a replay or a .vox file."):argname("FILE")
  own:option("-o --output", "A .png; with ffmpeg, a .jpg, .gif, .webp, .mp4, .webm, .mkv or .mov.")
    :argname("OUT"):count(1)
  add_count("--step", 0, 1 << 31, "The step to draw, or that a video ends on; the last by default.")
  add_count("--from", 0, 1 << 31, "The step that a video starts on.")
  own:option("--size", "In pixels: 960x540 by default."):argname("WxH")
    :convert(console.size(1, render.max_side))
  own:option("--quality", "low, medium (the default) or high."):argname("NAME")
    :choices(render.qualities)
  add_count("--samples", 1, 1024, "For each picture, in place of the quality's own number.")
  own:option("--view", "Show one buffer, or the engine's state."):argname("NAME")
    :choices(render.views)
  add_numbers("--camera", "X,Y,Z", -1e15, 1e15, "Where the camera is.")
  add_numbers("--target", "X,Y,Z", -1e15, 1e15, "What it looks at.")
  add_numbers("--angle", "YAW,PITCH", -360, 360, "Frame the world from this side, in degrees.")
  add_numbers("--fov", "DEGREES", 1, 170, "The field of view, from bottom to top.")
  add_numbers("--orbit", "DEGREES", -3600, 3600, "Turn the camera so far during a video.")
  add_numbers("--fps", "N", 1, 240, "A video's frames a second: 30, or 20 for a GIF.")
  add_numbers("--speed", "N", 0.01, 1000, "Simulated seconds for each second of video.")
  own:flag("--timings", "Print the time of each pass, for the last picture.")
  own:flag("--script", "Run the file as a plain script, with no sandbox.")
  scene_options.declare(own)
  console.add_world_options(own)
end

---@class mortar_app.Job
---@field options table the command's
---@field source mortar_app.Source
---@field renderer mortar.render.Renderer
---@field aspect number
---@field clock fun(): number

---A camera that holds all that is worth seeing at these steps, if one is needed.
---@param job mortar_app.Job
local function frame(job, steps)
  local options, subjects = job.options, {}
  local is_aimed = options.camera and options.target or job.source.has_camera and not options.angle
  steps = is_aimed and {} or steps
  for i, step in ipairs(steps) do
    subjects[i] = render.subjects(need(status.failed, job.source.seek(step)))
  end
  return render.frame(subjects, {
    aspect = job.aspect, fov = options.fov and math.rad(options.fov),
    yaw = options.angle and math.rad(options.angle[1]),
    pitch = options.angle and math.rad(options.angle[2]),
    all_round = options.orbit ~= nil,
  })
end

---Draws the present step. The flags come before a scene's camera, and that before `framed`.
---@param job mortar_app.Job
---@param turn number about the target, in radians
local function draw(job, world, framed, turn, changes)
  local options = job.options
  local is_read, settings = pcall(job.source.options, job.aspect)
  need(status.failed, is_read, not is_read and console.without_place(settings) or nil)
  local base = not options.angle and settings.camera or framed
  settings.camera = render.turn({
    position = options.camera or base.position, target = options.target or base.target,
    fov = options.fov and math.rad(options.fov) or base.fov,
  }, turn)
  for name, value in pairs(changes) do
    settings[name] = value
  end
  local returned, is_drawn, message = pcall(job.renderer.draw, job.renderer, world, settings)
  need(status.unusable, returned, not returned and console.without_place(is_drawn) or nil)
  need(status.failed, is_drawn, message)
end

local function open_video(options, extension, rate)
  local width, height = table.unpack(options.size)
  return need(status.unusable, video.open(options.output, extension, width, height, rate))
end

---@param job mortar_app.Job
local function make_picture(job, step, extension)
  local options = job.options
  local file <close> = extension == "jpg" and open_video(options, extension, 1)
  local framed = frame(job, { step })
  local world = need(status.failed, job.source.seek(step))
  local samples = options.samples or presets[options.quality].samples
  local bar <close> = progress.new("samples", samples, job.clock)
  for done = 1, samples do
    draw(job, world, framed, 0, {})
    job.renderer:surface(0, 0) -- which waits for the drawing, so that the bar is true
    bar:update(done)
  end
  if file then
    file:add(job.renderer:pixels())
    need(status.unusable, file:finish())
  else
    need(status.unusable, job.renderer:save(options.output))
  end
  return ("step %d"):format(step)
end

---@param job mortar_app.Job
local function make_video(job, last, extension)
  local options, source = job.options, job.source
  local first = options.from or math.min(last, 1)
  local rate = options.fps or extension == "gif" and 20 or 30
  need(status.unusable, first <= last, ("--from is past the last step, %d"):format(last))
  local stride = (options.speed or 1) / (rate * source.dt)
  local count = math.floor((last - first) / stride + 1e-3) + 1
  need(status.unusable, count <= MAX_FRAMES, ("a video has at most %d frames"):format(MAX_FRAMES))

  -- A GIF stores only the pixels that change, so each of its frames takes the same samples afresh.
  local preset, is_gif = presets[options.quality], extension == "gif"
  local changes = { cut = is_gif, shutter = math.min(stride * source.dt / 4, 1 / 120) }
  local file <close> = open_video(options, extension, rate)
  local framed = frame(job, { last, first })
  local bar <close> = progress.new("frames", count, job.clock)
  for i = 0, count - 1 do
    local step = math.min(first + math.floor(i * stride + 0.5), last)
    local world = need(status.failed, source.seek(step))
    changes.samples = options.samples
      or (is_gif or i == 0) and preset.samples // 2 or preset.frame_samples
    draw(job, world, framed, math.rad(options.orbit or 0) * i / count, changes)
    file:add(job.renderer:pixels())
    bar:update(i + 1)
  end
  need(status.unusable, file:finish())
  return ("%d frames of steps %d to %d"):format(count, first, last)
end

local function print_timings(renderer)
  local milliseconds = renderer:stats().milliseconds
  print("Milliseconds, on " .. renderer.name)
  for _, pass in ipairs(render.passes) do
    print(("  %-12s%9.2f"):format(pass, milliseconds[pass]))
  end
end

-- Before the drawing, which may take minutes.
local function check_writable(path)
  local draft, message = io.open(path .. ".part", "wb")
  local cause = tostring(message):gsub("^.*: ", "")
  need(status.unusable, draft, ("cannot write %s: %s"):format(path, cause)):close()
  os.remove(path .. ".part")
end

local function run(options, clock)
  local extension = options.output:lower():match("%.(%w+)$")
  need(status.unusable, extension == "png" or video.FORMATS[extension],
    ("cannot write %s: the kinds are .png, .%s"):format(options.output,
      table.concat(console.sorted_keys(video.FORMATS), ", .")))
  check_writable(options.output)

  options.size, options.quality = options.size or { 960, 540 }, options.quality or "medium"
  local renderer <close> = need(status.unusable, render.new {
    width = options.size[1], height = options.size[2], quality = options.quality,
    view = options.view, timed = options.timings,
  })
  local source, message, cause = sources.open(options)
  source = need(cause or status.unusable, source, message)
  local is_picture = extension == "png" or extension == "jpg"
  local is_turntable = source.is_still and not is_picture
  local step = options.step or is_turntable and TURNTABLE_STEPS or source.steps
  step = math.max(step, source.first or 0)
  options.orbit = options.orbit or is_turntable and 360 or nil
  need(status.unusable, step <= (source.limit or step),
    ("%s has only %d steps"):format(options.file, source.steps))

  local job = {
    options = options, source = source, renderer = renderer, clock = clock,
    aspect = options.size[1] / options.size[2],
  }
  local summary = (is_picture and make_picture or make_video)(job, step, extension)
  print(("%s: %s, %dx%d"):format(options.output, summary, options.size[1], options.size[2]))
  if options.timings then
    print_timings(renderer)
  end
end

command.execute = failure.catching(run)

return command
