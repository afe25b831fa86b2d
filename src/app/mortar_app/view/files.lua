-- What `mortar view` can open. A scene is live. So is a .vox file, in a scene that is written for
-- it. A replay, or a plain script once it is recorded, has the part of mortar.Live that reads.
local mortar = require "mortar"
local console = require "mortar_app.console"
local scene_options = require "mortar_app.scene_options"
local sources = require "mortar_app.render.sources"
local system = require "mortar_app.system"

local status = console.status
local files = {}

---@class mortar_app.ViewedFile
---@field path string
---@field open fun(changes?: table): mortar.Live?, string?, mortar_app.Status?, mortar.SceneError?
---@field refresh? fun() called before a scene is asked whether it is stale
---@field close? fun()
---@field is_still? boolean nothing happens in it until a tool is used

local MODEL_SCENE = [[
local mortar = require "mortar"
return mortar.scene {
  world = { brick_capacity = 1 << 20 },
  params = {
    cell_size = { default = 0.1, min = 0.02, max = 0.5, step = 0.01, unit = "m" },
    stress = { default = false, doc = "It falls where it cannot bear its own weight." },
    impact_damage = { default = false, doc = "Hard blows break it." },
  },
  setup = function(scene)
    local params = scene.params
    local shapes = assert(scene.world:add_vox("model.vox", {
      cell_size = params.cell_size, stress = params.stress, impact_damage = params.impact_damage,
    }))
    local floor = shapes[1] and math.huge or 0
    for _, shape in ipairs(shapes) do
      floor = math.min(floor, shape:bounds().y)
    end
    scene.world:add_body { position = { 0, floor, 0 } }:add_plane {}
  end,
}
]]

local function scene_file(options, path)
  return {
    path = options.file,
    open = function(changes)
      local settings = scene_options.read(options)
      for name, value in pairs(changes or {}) do
        settings[name] = value
      end
      return scene_options.call(mortar.open, path, settings)
    end,
  }
end

local function write_file(path, bytes)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(bytes))
  assert(file:flush())
end

-- A scene reads only its own folder, so the model is copied there after every save.
local function model_file(options)
  local model, message = mortar.vox.load(options.file)
  if not model then
    return nil, message
  end
  local folder, stamp = os.tmpname(), nil
  os.remove(folder)
  assert(system.make_folder(folder))
  local scene_path, model_path = folder .. "/model.lua", folder .. "/model.vox"
  write_file(scene_path, MODEL_SCENE)

  local file = scene_file(options, scene_path)
  function file.refresh()
    local present = system.file_stamp(options.file)
    local bytes = present ~= stamp and console.read_file(options.file)
    if bytes then
      stamp = present
      write_file(model_path, bytes)
    end
  end
  function file.close()
    for _, path in ipairs { scene_path, model_path, folder } do
      os.remove(path)
    end
  end
  file.is_still = true
  file.refresh()
  return file
end

---@class mortar_app.Playback
---@field options table
---@field source mortar_app.Source
---@field stamp? string
---@field world mortar.World
---@field step integer
---@field description table
---@field is_finished boolean
local Playback = {}
Playback.__index = Playback

function Playback:seek(step)
  step = math.min(step, self.source.steps)
  local world, message = self.source.seek(step)
  if world then
    self.world, self.step, self.is_finished = world, step, step == self.source.steps
  end
  return world and true, message
end

function Playback:reload()
  self.stamp = system.file_stamp(self.options.file)
  local source, message, failure = sources.open(self.options)
  local step = source and math.min(self.step, source.steps) or 0
  local world
  if source then
    world, message = source.seek(step)
  end
  if not (source and world) then
    return nil, message, failure or status.failed
  end
  self:close()
  self.source, self.world, self.step, self.is_finished = source, world, step, step == source.steps
  self.description = { steps = source.steps, dt = source.dt, params = {}, input = {} }
  return true
end

function Playback:is_stale()
  return system.file_stamp(self.options.file) ~= self.stamp
end

function Playback:close()
  return self.world and self.world:destroy()
end

local function nothing()
  return {}
end
Playback.tracks, Playback.drawings, Playback.camera = nothing, nothing, nothing

local function recorded_file(options)
  return {
    path = options.file,
    open = function()
      local playback = setmetatable({ options = options, step = 0, params = {} }, Playback)
      local is_open, message, failure = playback:reload()
      return is_open and playback, message, failure
    end,
  }
end

---@param options table the command's
---@return mortar_app.ViewedFile?
---@return string? message
function files.choose(options)
  local extension = options.file:lower():match("%.(%w+)$")
  local is_readable, message = console.read_file(options.file)
  if not is_readable then
    return nil, message
  elseif extension == "vox" then
    return model_file(options)
  end
  local is_scene = extension ~= "mreplay" and not options.script
  return is_scene and scene_file(options, options.file) or recorded_file(options)
end

return files
