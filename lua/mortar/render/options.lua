-- Checks the options of a picture, and turns them into the flat table that mortar.gl reads.
local mortar = require "mortar"
local cameras = require "mortar.render.camera"

local options = {}

-- In the order of m3View and m3Pass, in src/render/renderer.h.
options.VIEWS = {
  "lit", "albedo", "normal", "rounded", "depth", "material", "velocity", "volume", "noisy",
  "diffuse", "shadow", "specular", "bloom", "contacts", "sleep", "islands", "stress",
}
options.PASSES = {
  "read", "volume", "geometry", "round", "light", "denoise", "compose", "transparent", "resolve",
  "blur", "bloom", "finish",
}
options.QUALITIES = { "low", "medium", "high" }
options.MAX_SIDE = 8192
local MAX_LAMPS = 16

-- `samples` is what a finished picture takes, and `frame_samples` a frame of a video.
options.PRESETS = {
  low = {
    sky_rays = 1, trace_steps = 64, denoise_rounds = 2, volume_detail = 150,
    samples = 4, frame_samples = 1,
  },
  medium = {
    sky_rays = 1, trace_steps = 128, denoise_rounds = 3, volume_detail = 300,
    bounce = true, rounding = true, blur = true, samples = 12, frame_samples = 2,
  },
  high = {
    sky_rays = 2, trace_steps = 256, denoise_rounds = 3, volume_detail = 600,
    bounce = true, rounding = true, blur = true, samples = 32, frame_samples = 6,
  },
}

---@class mortar.render.Options
---@field width? integer
---@field height? integer
---@field camera? mortar.render.Camera by default, one that frames the world
---@field quality? "low"|"medium"|"high"
---@field view? string one of `render.views`
---@field samples? integer to add to the picture
---@field cut? boolean keeps nothing of the last picture
---@field timed? boolean times each pass, for `stats`
---@field sun? { direction: mortar.Vector?, color: string?, strength: number?, spread: number? }
---@field sky? number how bright it is; 1 by default
---@field exposure? number
---@field shutter? number in seconds, for motion blur
---@field lamps? { position: mortar.Vector, color: string?, strength: number?, radius: number? }[]
---@field lines? { from: mortar.Vector, to: mortar.Vector, color: string?, width: number? }[]
---@field points? { point: mortar.Vector, color: string?, width: number? }[]
---@field labels? { text: string, position: mortar.Vector?, color: string?, size: number? }[]
---@field ghost? mortar.World drawn as a pale film where it differs

local function refuse(name, wanted, value)
  local shown = type(value) == "string" and ("'%s'"):format(value) or tostring(value)
  error(("%s must be %s, not %s"):format(name, wanted, shown), 0)
end

-- Each reader takes a value and its name, and returns the value to use.

local function number(default, low, high, is_whole)
  return function(value, name)
    value = value == nil and default or value
    if type(value) ~= "number" or not (low <= value and value <= high)
      or is_whole and value % 1 ~= 0 then
      refuse(name, ("a %snumber from %g to %g"):format(is_whole and "whole " or "", low, high),
        value)
    end
    return value
  end
end

local function boolean(value, name)
  return value ~= nil and type(value) ~= "boolean" and refuse(name, "true or false", value) or value
end

local function choice(default, names)
  return function(value, name)
    for index, known in ipairs(names) do
      if known == (value == nil and default or value) then
        return index
      end
    end
    refuse(name, "one of " .. table.concat(names, ", "), value)
  end
end

local function vector(default)
  return function(value, name)
    value = value == nil and default or value
    local is_vector, result = pcall(mortar.vec3, value)
    local is_sound = value and is_vector and result:length() <= 2e15
    return is_sound and result or refuse(name, "a vector within the world", value)
  end
end

local function color(default)
  return function(value, name)
    value = value == nil and default or value
    if type(value) == "number" then
      return number(nil, 0, 0xffffff, true)(value, name)
    end
    local digits = type(value) == "string" and value:match("^#(%x%x%x%x%x%x)$")
    return digits and tonumber(digits, 16) or refuse(name, "like '#b0553a'", value)
  end
end

local function text(value, name)
  return type(value) == "string" and value or refuse(name, "a string", value)
end

local function optional(read)
  return function(value, name) return value ~= nil and read(value, name) or nil end
end

local function anything(value)
  return value
end

local function record(readers)
  return function(value, name)
    value = value == nil and {} or value
    if type(value) ~= "table" then
      refuse(name or "the options", "a table", value)
    end
    local prefix, result = name and name .. "." or "", {}
    for key in pairs(value) do
      if not readers[key] then
        local known = {}
        for field in pairs(readers) do
          known[#known + 1] = field
        end
        table.sort(known)
        error(("unknown option '%s%s'; there are %s"):format(prefix, tostring(key),
          table.concat(known, ", ")), 0)
      end
    end
    for key, read in pairs(readers) do
      result[key] = read(value[key], prefix .. key)
    end
    return result
  end
end

local function list(read, limit)
  return function(value, name)
    value = value == nil and {} or value
    if type(value) ~= "table" then
      refuse(name, "a list", value)
    elseif #value > limit then
      error(("there are %d %s, and at most %d can be drawn"):format(#value, name, limit), 0)
    end
    local result = {}
    for i, item in ipairs(value) do
      result[i] = read(item, ("%s[%d]"):format(name, i))
    end
    return result
  end
end

local read_camera = record {
  position = vector(), target = vector(), fov = number(cameras.FOV, 0.01, 3.1),
}

local read_options = record {
  width = number(960, 1, options.MAX_SIDE, true),
  height = number(540, 1, options.MAX_SIDE, true),
  camera = optional(read_camera),
  quality = choice("medium", options.QUALITIES),
  view = choice("lit", options.VIEWS),
  samples = number(1, 1, 1024, true),
  cut = boolean,
  timed = boolean,
  sun = record {
    direction = vector(cameras.side_light()), color = color "#ffedca",
    strength = number(3.3, 0, 1000), spread = number(0.025, 0, 0.5),
  },
  sky = number(1, 0, 1000),
  exposure = number(1, 0, 1e6),
  shutter = number(1 / 240, 0, 1),
  lamps = list(record {
    position = vector(), color = color "#ffd9a8", strength = number(5, 0, 1e6),
    radius = number(0.15, 0.001, 1000),
  }, MAX_LAMPS),
  lines = list(record {
    from = vector(), to = vector(), color = color "#ffffff", width = number(1.5, 0, 256),
  }, 1e6),
  points = list(record { point = vector(), color = color "#ffffff", width = number(5, 0, 256) },
    1e6),
  labels = list(record {
    text = text, position = optional(vector()), color = color "#ffffff", size = number(14, 1, 256),
  }, 1e6),
  ghost = anything,
}

local function light_of(lamp)
  local light = {}
  for i = 1, 3 do
    light[i] = lamp.strength * (math.floor(lamp.color / 256 ^ (3 - i)) % 256 / 255) ^ 2.2
  end
  return light
end

---Those that are not behind the camera, each with its pixel.
local function place_labels(shot, camera)
  local placed = {}
  for _, label in ipairs(shot.labels) do
    if label.position then
      label.x, label.y = cameras.project(camera, shot.width, shot.height, label.position)
    end
    label.is_caption = not label.position
    placed[#placed + 1] = (label.x or label.is_caption) and label or nil
  end
  return placed
end

---Raises an error, with no place in it, for an option that is wrong.
---@param given mortar.render.Options?
---@param world mortar.World? for the default camera
---@return table shot
function options.read(given, world)
  local shot = read_options(given)
  local samples = shot.samples
  for name, value in pairs(options.PRESETS[options.QUALITIES[shot.quality]]) do
    shot[name] = value
  end
  shot.samples = samples

  local camera = shot.camera or cameras.frame(world or {}, { aspect = shot.width / shot.height })
  shot.position, shot.target, shot.fov = camera.position, camera.target, camera.fov
  if shot.position:distance(shot.target) < 1e-4 then
    error("camera.position and camera.target are in one place", 0)
  elseif shot.sun.direction:length() == 0 then
    error("sun.direction has no length", 0)
  end
  shot.sun_direction, shot.sun_light = shot.sun.direction:normalized(), light_of(shot.sun)
  shot.sun_spread = shot.sun.spread
  for _, lamp in ipairs(shot.lamps) do
    lamp.light = light_of(lamp)
  end
  shot.labels, shot.strokes = place_labels(shot, camera), shot.lines
  for _, mark in ipairs(shot.points) do
    mark.from, mark.to = mark.point, mark.point
    shot.strokes[#shot.strokes + 1] = mark
  end
  return shot
end

return options
