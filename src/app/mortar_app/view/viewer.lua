-- The viewer: its parts, what each key and button of the mouse does, and the order of a frame.
local mortar = require "mortar"
local render = require "mortar.render"
local console = require "mortar_app.console"
local system = require "mortar_app.system"
local Camera = require "mortar_app.view.camera"
local Keyboard = require "mortar_app.view.keyboard"
local Tools = require "mortar_app.view.tools"
local Tuner = require "mortar_app.view.tuner"
local panels = require "mortar_app.view.panels"
local widgets = require "mortar_app.view.widgets"
local window = require "mortar_app.window"

local vec3 = mortar.vec3
local NOTICE_SECONDS = 5
local CHASE_DISTANCE = 10
local LONGEST_FRAME = 0.25 -- a longer one does not make the next try to catch up
local IDLE_PATIENCE, BUSY_PATIENCE = 0.2, 0.002 -- seconds that a frame waits for input
local SETTLING_FRAMES = 2 -- widgets answer an event over so many more
local EXTENSIONS = { screenshot = "png", preset = "preset", replay = "mreplay" }
local FLIGHT = {
  w = vec3(0, 0, 1), s = vec3(0, 0, -1), d = vec3(1, 0, 0), a = vec3(-1, 0, 0),
  e = vec3(0, 1, 0), q = vec3(0, -1, 0),
}

---What `window.begin_frame` gives. Places are in the window's units, from its top left.
---@class mortar_app.Input
---@field width number
---@field height number
---@field pixel_ratio number the framebuffer's pixels in a unit
---@field x number
---@field y number
---@field dx number
---@field dy number
---@field wheel number
---@field held table<"left"|"right"|"middle", boolean>
---@field clicked table<"left"|"right"|"middle", boolean>
---@field keys { name: string, is_down: boolean, is_repeat: boolean, has_control: boolean }[]
---@field has_shift boolean
---@field is_on_panel boolean
---@field is_typing boolean
---@field has_events? boolean
---@field wants_to_quit? boolean

---@class mortar_app.Viewer
---@field session mortar_app.Session
---@field picture mortar_app.Picture
---@field camera mortar_app.Camera
---@field keyboard mortar_app.Keyboard
---@field tools mortar_app.Tools
---@field tuner mortar_app.Tuner
---@field folder string for what is saved, with its slash
---@field area mortar_app.Area of the picture, in the window's units
---@field pixel_area mortar_app.Area in the framebuffer, from its bottom left
---@field flight table<string, true> the keys that are flying the camera
---@field follows_selection? boolean
---@field is_framed? boolean
---@field was_empty? boolean when it was framed, as a replay is before its first step
---@field shows_sidebar boolean
---@field notice? { text: string, expiry: number }
---@field saved string[] paths
---@field cache table<string, table> the sidebar's
---@field last_time number
---@field frame_seconds number
---@field unsettled integer frames to go before it may idle
---@field seen_loads integer
---@field wants_to_quit? boolean
local Viewer = { speeds = { 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4 } }
Viewer.__index = Viewer

---@param session mortar_app.Session
---@param picture mortar_app.Picture
---@param folder? string
---@return mortar_app.Viewer
function Viewer.new(session, picture, folder)
  return setmetatable({
    session = session, picture = picture, camera = Camera.new(), keyboard = Keyboard.new(session),
    tools = Tools.new(session), tuner = Tuner.new(session), flight = {}, saved = {}, cache = {},
    folder = folder and folder:gsub("/*$", "/", 1) or "", shows_sidebar = true, seen_loads = 0,
    last_time = session.clock(), frame_seconds = 0, unsettled = SETTLING_FRAMES,
  }, Viewer)
end

---@param text string
function Viewer:tell(text)
  self.notice = { text = text, expiry = self.session.clock() + NOTICE_SECONDS }
  io.stderr:write(text, "\n")
end

---@return string?
function Viewer:current_notice()
  if self.session.chore then
    return ("Running it again: %.0f%%"):format(100 * self.session.chore.share)
  end
  return self.notice and self.session.clock() < self.notice.expiry and self.notice.text or nil
end

---@return string?
function Viewer:problem()
  return self.session:problem() or self.tuner.problem or self.picture.problem
end

---Calls something that may refuse what the user typed.
---@param action function
function Viewer:attempt(action, ...)
  local returned, problem = pcall(action, ...)
  if not returned then
    self:tell(console.without_place(problem))
  end
end

-- Under the first name that is free, so that nothing is ever overwritten.
local function save(self, kind)
  local session, number = self.session, 0
  local path
  local live, stem = assert(session.live), session.file.path:match("[^/]*$"):gsub("%.%w+$", "")
  repeat
    number = number + 1
    path = ("%s%s-%d.%s"):format(self.folder, stem, number, EXTENSIONS[kind])
  until not system.file_stamp(path)

  local is_saved, message
  if kind == "screenshot" then
    is_saved, message = self.picture:save(session, self.camera:view(), self.pixel_area, path)
  elseif session:takes_input() then
    is_saved, message = live["save_" .. kind](live, path)
  else
    message = ("only a scene or a model has a %s to save"):format(kind)
  end
  self.saved[#self.saved + 1] = is_saved and path or nil
  self:tell(is_saved and "Saved " .. path or "Not saved: " .. message)
end

---@param kind string screenshot, preset or replay
function Viewer:save(kind)
  self.session:begin_chore(function() save(self, kind) end, true)
end

-- ---- The camera ----

local function frame_world(self)
  local camera, world = self.camera, self.session.live.world
  camera:place(render.frame(world, {
    aspect = self.area.width / self.area.height, fov = camera.fov,
    yaw = self.is_framed and camera.yaw or nil, pitch = self.is_framed and camera.pitch or nil,
  }))
  self.is_framed, self.was_empty = true, world:counters().shape_count == 0
end

---What a following camera goes with: the body that was asked for, the scene's own camera, or else
---the first character or vehicle of a scene that has keys.
---@return mortar.SceneCamera lead
---@return number? distance to start from
local function find_lead(self)
  local live = assert(self.session.live)
  local wanted = live:camera()
  if self.follows_selection then
    local body = self.tools:selected_body()
    return { target = body and body:world_center() }
  elseif wanted.position or wanted.target or not self.keyboard:binds() then
    return wanted
  end
  local character, vehicle = live.world:characters()[1], live.world:vehicles()[1]
  local body = character and character:body() or vehicle and vehicle:chassis()
  return { target = body and body:position(), fov = wanted.fov }, CHASE_DISTANCE
end

---@param mode "follow"|"orbit"|"fly"
function Viewer:set_camera_mode(mode)
  self.follows_selection = nil
  self.camera:set_mode(mode)
end

function Viewer:follow_selection()
  self.follows_selection = true
  self.camera:set_mode "follow"
end

local function move_camera(self, input, elapsed)
  local camera = self.camera
  local has_filled = self.was_empty and self.session.live.world:counters().shape_count > 0
  if not self.is_framed or has_filled then
    frame_world(self)
    camera:set_mode(camera.mode) -- so that a scene's own camera comes first
  end
  if camera.mode == "follow" then
    camera:follow(find_lead(self))
  end
  local speed = math.max(camera.distance, 4) * (input.has_shift and 2 or 0.5)
  for key in pairs(self.flight) do
    camera:shift(FLIGHT[key] * (speed * elapsed))
  end
end

-- ---- Keys and the mouse ----

local function neighbour(list, value, offset, wraps)
  for i, item in ipairs(list) do
    if item == value then
      return list[wraps and (i + offset - 1) % #list + 1 or i + offset] or value
    end
  end
end

---@type table<string, fun(self: mortar_app.Viewer, session: mortar_app.Session)>
local COMMANDS = {
  p = function(_, session) session:play(not session:is_moving()) end,
  ["."] = function(_, session)
    session:play(false)
    session:step()
  end,
  [","] = function(_, session)
    session:play(false)
    session:seek(session.goal - 1)
  end,
  home = function(_, session) session:seek(0) end,
  ["end"] = function(_, session) session:seek(session:length()) end,
  ["["] = function(self, session) session.speed = neighbour(self.speeds, session.speed, -1) end,
  ["]"] = function(self, session) session.speed = neighbour(self.speeds, session.speed, 1) end,
  f = frame_world,
  c = function(self)
    self:set_camera_mode(neighbour(Camera.modes, self.camera.mode, 1, true))
    self:tell("Camera: " .. self.camera.mode)
  end,
  v = function(self)
    self.picture.view = neighbour(render.views, self.picture.view, 1, true)
    self:tell("View: " .. self.picture.view)
  end,
  tab = function(self) self.shows_sidebar = not self.shows_sidebar end,
  escape = function(self) self.tools.selection = nil end,
  f5 = function(_, session) session:reload() end,
  f12 = function(self) self:save "screenshot" end,
  ["ctrl+s"] = function(self) self:save "preset" end,
  ["ctrl+r"] = function(self) self:save "replay" end,
}
COMMANDS.space = COMMANDS.p
for place in ipairs(Tools.kit) do
  COMMANDS[tostring(place)] = function(self) self.tools:choose(place) end
end

---@param key string
function Viewer:command(key)
  if key == "ctrl+q" then
    self.wants_to_quit = true
  elseif COMMANDS[key] and self.session.live then
    COMMANDS[key](self, self.session)
  end
end

-- A scene's keys come before the viewer's, except while the right button is held to fly.
local function take_key(self, event, input)
  local key = event.name:lower()
  local is_bound = self.keyboard:binds(key)
  if not event.is_down then
    self.flight[key] = nil
    self.keyboard:release(key)
  elseif input.is_typing or event.is_repeat and (is_bound or key ~= "." and key ~= ",") then
    return
  elseif event.has_control and not (is_bound and self.keyboard:binds "left ctrl") then
    self:command("ctrl+" .. key)
  elseif FLIGHT[key] and (input.held.right or self.camera.mode == "fly" and not is_bound) then
    self.flight[key] = true
  elseif is_bound then
    self.keyboard:press(key)
  else
    self:command(key)
  end
end

local function take_pointer(self, input)
  local camera, tools, area = self.camera, self.tools, self.area
  if not input.held.left then
    tools:let_go()
  end
  if input.is_on_panel or input.x < -1e6 then
    return
  end
  local has_moved = input.dx ~= 0 or input.dy ~= 0
  local turns = input.held.right or input.held.left and tools.chosen.name == "inspect"
  if input.held.middle or turns and input.has_shift then
    camera:pan(input.dx, input.dy, area.height)
  elseif turns and has_moved then
    camera:turn(input.dx, input.dy)
  end
  camera:zoom(input.wheel)

  local view = camera:view()
  local ray = {
    origin = vec3(view.position),
    direction = render.ray(view, area.width, area.height, input.x - area.x + 0.5, input.y + 0.5),
  }
  if input.clicked.left then
    tools:press(ray)
  elseif input.held.left and has_moved then
    tools:drag(ray)
  end
end

-- ---- A frame ----

local function is_busy(self)
  return self.unsettled > 0 or next(self.flight) or self.tuner.wish or self.picture:is_refining()
    or self.session:is_moving() or self.session:is_catching_up()
end

local function lay_out(self, input)
  local area = panels.picture_area(self, input)
  local function pixels(length)
    return math.floor(length * input.pixel_ratio + 0.5)
  end
  self.area, self.pixel_area = area, {
    x = pixels(area.x), y = pixels(input.height - area.height), width = pixels(area.width),
    height = pixels(area.height),
  }
end

function Viewer:frame()
  local session = self.session
  local was_busy = is_busy(self)
  ---@type mortar_app.Input
  local input = window.begin_frame(was_busy and BUSY_PATIENCE or IDLE_PATIENCE)
  local now = session.clock()
  self.frame_seconds = was_busy and now - self.last_time or self.frame_seconds
  local elapsed = was_busy and math.min(self.frame_seconds, LONGEST_FRAME) or 0
  self.last_time, self.wants_to_quit = now, input.wants_to_quit
  self.unsettled = input.has_events and SETTLING_FRAMES or math.max(self.unsettled - 1, 0)

  lay_out(self, input)
  for _, event in ipairs(input.keys) do
    take_key(self, event, input)
  end
  if session.live then
    take_pointer(self, input) -- first, for a click means the picture that was on the screen
    self.tuner:update(input.held.left or input.is_typing)
  end
  session:update(elapsed)
  if session.loads ~= self.seen_loads and not session.load_problem then
    self.seen_loads, self.tuner.problem = session.loads, nil
    self:tell "Reloaded"
  end
  if session.live then
    move_camera(self, input, elapsed)
    self.picture:show(session, self.camera:view(), self.pixel_area, self.tools:selected_body())
  end
  panels.draw(self, input)
  window.end_frame()
end

---What `--json` prints.
---@return table
function Viewer:state()
  local session, view = self.session, self.camera:view()
  local live, ghost = session.live, session:ghost_world()
  local function plain(values)
    local copy = {}
    for name, value in pairs(values or {}) do
      copy[name] = type(value) == "userdata" and { (value --[[@as any]]):unpack() } or value
    end
    return console.json_object(copy)
  end
  local inspected = console.json_object {}
  for _, row in ipairs(self.tools:describe()) do
    inspected[row[1]] = row[2]
  end
  return {
    step = live and live.step, steps = live and session:length(), hash = live and live.world:hash(),
    params = plain(live and live.params), ghost_hash = ghost and ghost:hash(),
    is_playing = session:is_moving(), is_seeking = session:is_catching_up(), speed = session.speed,
    input_steps = #console.sorted_keys(session.marks), tool = self.tools.chosen.name,
    inspected = inspected, view = self.picture.view, error = self:problem(), saved = self.saved,
    reloads = session.loads, widgets = widgets.places,
    camera = plain { mode = self.camera.mode, position = view.position, target = view.target },
  }
end

return Viewer
