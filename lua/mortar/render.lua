-- Pictures of worlds: see docs/rendering.md. OpenGL is loaded only when a renderer is made.
local cameras = require "mortar.render.camera"
local options = require "mortar.render.options"

local render = {
  views = options.VIEWS,
  qualities = options.QUALITIES,
  passes = options.PASSES,
  max_side = options.MAX_SIDE,
  frame = cameras.frame,
  subjects = cameras.subjects,
  turn = cameras.turn,
  orbit = cameras.orbit,
  axes = cameras.axes,
  ray = cameras.ray,
  project = cameras.project,
}

---@return table? gl
---@return string? message
local function load_gl()
  local is_loaded, gl = pcall(require, "mortar.gl")
  if is_loaded then
    return gl
  end
  local library = tostring(gl):match("(lib[^%s:/]+): cannot open")
  if library then
    return nil, ("drawing needs %s; on Debian, install libepoxy0, libpng16-16 and libfontconfig1")
      :format(library)
  elseif _VERSION ~= "Lua 5.4" then
    return nil, "drawing needs Lua 5.4; record a replay, and give it to 'mortar render'"
  elseif not tostring(gl):find("module 'mortar.gl' not found", 1, true) then
    return nil, tostring(gl)
  end
  return nil, "this Mortar was built without its renderer; install libepoxy-dev, libpng-dev and "
    .. "libfontconfig-dev (scripts/setup does), and build it again with -DMORTAR_BUILD_RENDERER=ON"
end

local function merged(base, changes)
  if changes ~= nil and type(changes) ~= "table" then
    return changes -- which is refused with the other mistakes
  end
  local result = {}
  for _, source in ipairs { base, changes } do
    for key, value in pairs(source) do
      result[key] = value
    end
  end
  return result
end

-- Blames the script that called the caller.
local function read_options(given, world)
  local is_read, shot = pcall(options.read, given, world)
  return is_read and shot or error(shot, 3)
end

---@class mortar.render.Renderer
---@field name string of the OpenGL device
---@field is_software boolean it has no graphics card behind it
---@field width? integer of the last picture
---@field height? integer
local Renderer = {}
local metatable = { __name = "renderer", __index = Renderer }

---@type table<any, { gl: table, device: table, defaults: table }> by what the script holds
local states = setmetatable({}, { __mode = "k" })

-- Blames the script that called the caller.
local function state_of(renderer)
  return states[renderer] or error("self must be a renderer (call methods with ':')", 3)
end

---@return mortar.render.Renderer?
---@return string? message
---@return string? code
local function open(defaults, uses_current_context)
  local gl, message = load_gl()
  if not gl then
    return nil, message, "state"
  end
  local device, name = gl.open(uses_current_context)
  if not device then
    return nil, name, "state"
  end
  local is_software = (name:find("llvmpipe") or name:find("softpipe")) ~= nil
  local renderer = setmetatable({ name = name, is_software = is_software }, metatable)
  states[renderer] = { gl = gl, device = device, defaults = merged({}, defaults) }
  return renderer
end

---A renderer that needs no display. If there is no OpenGL, the message says what to install.
---@param defaults? mortar.render.Options for each of its pictures
---@return mortar.render.Renderer?
---@return string? message
---@return string? code
function render.new(defaults)
  read_options(defaults)
  return open(defaults, false)
end

---A renderer in the host's OpenGL 3.3 context, which must be current until it is closed.
---@param defaults? mortar.render.Options
---@return mortar.render.Renderer?
---@return string? message
---@return string? code
function render.attach(defaults)
  read_options(defaults)
  return open(defaults, true)
end

---Draws a world, and changes nothing in it. While the world and the options stay the same, each
---call refines the picture. A scene too large for OpenGL is refused, and closes the renderer.
---@param world mortar.World
---@param changes? mortar.render.Options
---@return true?
---@return string? message
---@return string? code
function Renderer:draw(world, changes)
  local state = state_of(self)
  if not state.gl.is_world(world) then
    error("draw needs a world, not " .. tostring(world), 2)
  end
  local shot = read_options(merged(state.defaults, changes), world)
  if shot.ghost and not state.gl.is_world(shot.ghost) then
    error("ghost must be a world, not " .. tostring(shot.ghost), 2)
  end
  local is_drawn, message = state.device:draw(world, shot.ghost, shot)
  if not is_drawn then
    return nil, message, "capacity"
  end
  self.width, self.height = shot.width, shot.height
  return true
end

---The last picture: three bytes a pixel, row by row from the top.
---@return string
function Renderer:pixels()
  return state_of(self).device:pixels()
end

---The last picture, as the bytes of a PNG file.
---@return string
function Renderer:png()
  return state_of(self).device:png()
end

---Writes the last picture as a PNG. A failure leaves what was at the path.
---@param path string
---@return true?
---@return string? message
---@return string? code
function Renderer:save(path)
  local bytes, draft = self:png(), path .. ".part"
  local file, message = io.open(draft, "wb")
  if file then
    local _, write_error = file:write(bytes)
    local _, close_error = file:close()
    message = write_error or close_error or select(2, os.rename(draft, path))
  end
  if message then
    os.remove(draft)
    return nil, ("cannot write %s: %s"):format(path, (message:gsub("^.*: ", ""))), "io"
  end
  return true
end

---What the G-buffer holds at a pixel, counted from 0 at the top left, or nil for the sky.
---@param x integer
---@param y integer
---@return number? depth along the camera's axis
---@return number[]? normal
function Renderer:surface(x, y)
  local depth, normal_x, normal_y, normal_z = state_of(self).device:surface(x, y)
  if depth == math.huge then
    return nil, nil
  end
  return depth, { normal_x, normal_y, normal_z }
end

---Copies the last picture to a rectangle of the attached context's window, from its bottom left.
---@param x? integer
---@param y? integer
---@param width? integer
---@param height? integer
function Renderer:present(x, y, width, height)
  state_of(self).device:present(x, y, width, height)
end

---@class mortar.render.Stats
---@field samples integer in the picture
---@field tiles integer
---@field bricks integer in the world's shapes
---@field stored_bricks integer those that differ
---@field brick_uploads integer over the renderer's life
---@field pages integer of the shadow volume
---@field volume_cell_size number
---@field texture_bytes integer of the scene, without the buffers that follow the picture's size
---@field milliseconds table<string, number> by pass, if the last picture was `timed`

---@return mortar.render.Stats
function Renderer:stats()
  local stats = state_of(self).device:stats()
  for i, milliseconds in ipairs(stats.milliseconds) do
    stats.milliseconds[options.PASSES[i]], stats.milliseconds[i] = milliseconds, nil
  end
  return stats
end

function Renderer:close()
  state_of(self).device:close()
end
metatable.__close = Renderer.close

---Draws one finished picture of a world into a PNG file.
---@param world mortar.World
---@param path string
---@param given? mortar.render.Options
---@return true?
---@return string? message
---@return string? code
function render.picture(world, path, given)
  local preset = options.PRESETS[options.QUALITIES[read_options(given).quality]]
  local renderer, message, code = open(merged({ samples = preset.samples }, given), false)
  if not renderer then
    return nil, message, code
  end
  local is_done
  is_done, message, code = renderer:draw(world)
  if is_done then
    is_done, message, code = renderer:save(path)
  end
  renderer:close()
  return is_done, message, code
end

local SCENE_VIEW = { exposure = true, lamps = true, shutter = true, sky = true, sun = true }

---What a scene asks of its picture: its `view` table, its camera if it has one, and what it has
---drawn. A camera with no position or no target takes it from one that frames the world.
---@param scene table from mortar.open, or what mortar.run returned
---@param aspect? number
---@return mortar.render.Options
function render.scene_options(scene, aspect)
  local function read(name)
    return type(scene[name]) == "function" and scene[name](scene) or scene[name] or {}
  end
  local result, camera = { lines = {}, points = {}, labels = {} }, read "camera"
  for name, value in pairs(scene.description.view or {}) do
    if not SCENE_VIEW[name] then
      error(("the scene's view has the unknown field '%s'; there are exposure, lamps, shutter, "
        .. "sky and sun"):format(tostring(name)), 2)
    end
    result[name] = value
  end
  local first = scene.description.camera or {}
  if first.position and first.target then
    result.sun = merged({ direction = cameras.side_light(first) }, result.sun)
  end
  if camera.position or camera.target or camera.fov then
    local is_whole = camera.position and camera.target
    local framing = { aspect = aspect, fov = camera.fov }
    result.camera = merged(is_whole and {} or cameras.frame(scene.world, framing), camera)
  end
  for _, drawing in ipairs(read "drawings") do
    local color, width = drawing.color, drawing.size and math.max(math.min(drawing.size, 256), 0)
    if drawing.type == "line" then
      table.insert(result.lines, {
        from = drawing.from, to = drawing.to, color = color, width = width,
      })
    elseif drawing.type == "point" then
      table.insert(result.points, { point = drawing.position, color = color, width = width })
    else
      table.insert(result.labels, {
        text = drawing.text, position = drawing.position, color = color,
        size = width and math.max(width, 1),
      })
    end
  end
  return result
end

return render
