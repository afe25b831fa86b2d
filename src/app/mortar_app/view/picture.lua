-- The picture of a session: when to draw it again, how large, and with what on top.
local mortar = require "mortar"
local render = require "mortar.render"
local presets = require("mortar.render.options").PRESETS
local console = require "mortar_app.console"

local SELECTION_COLOR = 0xffd24a

---@class mortar_app.Area
---@field x number
---@field y number
---@field width number
---@field height number

---@class mortar_app.Picture
---@field renderer mortar.render.Renderer
---@field quality "low"|"medium"|"high"
---@field view string
---@field scale number its pixels for each of the window's, along a side
---@field subject? string all that the last draw depended on
---@field jumps? integer of the session, at that draw
---@field samples integer of this subject
---@field problem? string
---@field is_closed? boolean by a scene that was too large
local Picture = {}
Picture.__index = Picture

---@param options table the command's
---@return mortar_app.Picture?
---@return string? message
function Picture.new(options)
  local renderer, message = render.attach()
  return renderer and setmetatable({
    renderer = renderer, view = options.view or "lit", samples = 0,
    quality = options.quality or renderer.is_software and "low" or "medium",
    scale = options.resolution and options.resolution / 100 or renderer.is_software and 0.5 or 1,
  }, Picture), message
end

local function add_outline(lines, body)
  local lower, upper = body:bounds()
  if not lower or (upper - lower):length() > 1e6 then
    return
  end
  local function corner(bits)
    return mortar.vec3((bits & 1 > 0 and upper or lower).x, (bits & 2 > 0 and upper or lower).y,
      (bits & 4 > 0 and upper or lower).z)
  end
  for bits = 0, 7 do
    for _, axis in ipairs { 1, 2, 4 } do
      lines[#lines + 1] = bits & axis == 0
        and { from = corner(bits), to = corner(bits | axis), color = SELECTION_COLOR } or nil
    end
  end
end

local function draw(self, session, changes, selected)
  local options = render.scene_options(session.live, changes.width / changes.height)
  options.quality, options.view, options.ghost = self.quality, self.view, session:ghost_world()
  for name, value in pairs(changes) do
    options[name] = value
  end
  if selected then
    add_outline(options.lines, selected)
  end
  if self.is_closed then
    self.renderer = assert(render.attach())
  end
  local is_drawn, message = self.renderer:draw(session.live.world, options)
  self.is_closed = not is_drawn
  return message
end

local function try_to_draw(...)
  local returned, problem = pcall(draw, ...)
  return returned and problem or not returned and console.without_place(problem) or nil
end

local function pixels(length, scale)
  return math.min(math.max(math.floor(length * scale + 0.5), 1), render.max_side)
end

---Whether another frame would make it better.
---@return boolean
function Picture:is_refining()
  return not self.problem and self.subject ~= nil
    and self.samples < 2 * presets[self.quality].samples
end

---@param session mortar_app.Session
---@param camera mortar.render.Camera
---@param area mortar_app.Area in the framebuffer's pixels, from its bottom left
---@param selected? mortar.Body
function Picture:show(session, camera, area, selected)
  local width, height = pixels(area.width, self.scale), pixels(area.height, self.scale)
  local subject = table.concat({
    session.revision, self.quality, self.view, width, height, selected and selected:id() or "",
    tostring(camera.position), tostring(camera.target), camera.fov,
  }, " ")
  if not session.chore and (subject ~= self.subject or self:is_refining()) then
    self.problem = try_to_draw(self, session, {
      width = width, height = height, camera = camera, cut = session.jumps ~= self.jumps,
      labels = {}, -- the window draws them, at its full resolution
    }, selected)
    self.samples = subject == self.subject and self.samples + 1 or 1
    self.subject, self.jumps = subject, session.jumps
  end
  if self.renderer.width and not self.is_closed then
    self.renderer:present(area.x, area.y, area.width, area.height)
  end
end

---Writes a finished picture, at the area's full size.
---@param session mortar_app.Session
---@param camera mortar.render.Camera
---@param area mortar_app.Area
---@param path string
---@return true?
---@return string? message
function Picture:save(session, camera, area, path)
  self.subject = nil
  local problem = try_to_draw(self, session, {
    width = pixels(area.width, 1), height = pixels(area.height, 1), camera = camera, cut = true,
    samples = presets[self.quality].samples,
  })
  if problem then
    return nil, problem
  end
  local is_saved, message = self.renderer:save(path)
  return is_saved, message
end

function Picture:close()
  self.renderer:close()
end
Picture.__close = Picture.close

return Picture
