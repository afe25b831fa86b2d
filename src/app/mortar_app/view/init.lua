-- `mortar view`: a window on a scene, a replay or a .vox file. SDL is loaded only once it is run.
local render = require "mortar.render"
local console = require "mortar_app.console"
local scene_options = require "mortar_app.scene_options"
local system = require "mortar_app.system"
local files = require "mortar_app.view.files"
local Picture = require "mortar_app.view.picture"
local Session = require "mortar_app.view.session"

local status = console.status
local command = {}

local DEFAULT_SIZE, SMALLEST_SIDE = { 1280, 760 }, 200
local INSTEAD = "\nWith no window, 'mortar render FILE -o OUT.png' draws a picture or a video, and "
  .. "'mortar run FILE --watch' reruns a scene on each save."
local LACKS = {
  display = "there is no display to open a window on (%s); set DISPLAY, or use ssh -X",
  opengl = "the display has no OpenGL 3.3 (%s); on Debian, install libgl1, libglx-mesa0 and "
    .. "libgl1-mesa-dri, which need no graphics card",
}

---@param parser table
function command.declare(parser)
  local own = parser:command("view", "Open a window: play, scrub, tune and blast.")
  own:argument("file", "A scene, a script, a replay or a .vox file."):argname("FILE")
  own:option("--step", "Open at this step, paused."):argname("N")
    :convert(console.whole_number("--step", 0, 1 << 31))
  own:option("--size", "Of the window: 1280x760 by default."):argname("WxH")
    :convert(console.size(SMALLEST_SIDE, render.max_side))
  own:option("--quality", "low, medium or high; low with no graphics card."):argname("NAME")
    :choices(render.qualities)
  own:option("--resolution", "Of the picture; 50 with no graphics card."):argname("PERCENT")
    :convert(console.whole_number("--resolution", 10, 100))
  own:option("--view", "Show one buffer, or the engine's state."):argname("NAME")
    :choices(render.views)
  own:option("-o --output", "The folder for presets, replays and screenshots."):argname("DIR")
  own:flag("--json", "Print the viewer's state as a line of JSON whenever it changes.")
  own:flag("--script", "Run the file as a plain script, with no sandbox.")
  scene_options.declare(own)
  console.add_world_options(own)
end

---@return table? window
---@return string? message
local function open_window(options)
  local is_loaded, window = pcall(require, "mortar_app.window")
  if not is_loaded then
    local library = tostring(window):match("(lib[^%s:/]+): cannot open")
    return nil, library and ("the viewer needs %s; on Debian, install libsdl2-2.0-0 and libstb0")
      :format(library)
      or not tostring(window):find("module 'mortar_app.window' not found", 1, true) and window
      or "this Mortar was built without its viewer; install g++, libsdl2-dev and libimgui-dev "
      .. "(scripts/setup does), and build it again with -DMORTAR_BUILD_VIEWER=ON"
  end
  local size = options.size or DEFAULT_SIZE
  local is_open, message, lack = window.open(options.file .. " - Mortar", size[1], size[2])
  return is_open and window, lack and LACKS[lack]:format(message)
end

local function closing(action)
  return setmetatable({}, { __close = function() return action and action() end })
end

local function show(options, session, picture)
  local viewer = require("mortar_app.view.viewer").new(session, picture, options.output)
  if options.step then
    session.is_playing, session.goal = false, options.step
  end
  local last_state, last_problem
  repeat
    viewer:frame()
    local problem = viewer:problem()
    if problem and problem ~= last_problem then
      console.fail(status.failed, "%s", problem)
    end
    local state = options.json and console.encode_json(viewer:state())
    if state and state ~= last_state then
      io.stdout:write(state, "\n"):flush()
    end
    last_state, last_problem = state, problem
  until viewer.wants_to_quit
end

---@param options table
---@param clock fun(): number
---@return mortar_app.Status
function command.execute(options, clock)
  local file, message = files.choose(options)
  if not file then
    return console.fail(status.unusable, "%s", message)
  end
  local _ <close> = closing(file.close)
  local window, lack = open_window(options)
  if not window then
    return console.fail(status.unusable, "%s%s", lack, INSTEAD)
  end
  local _ <close> = closing(window.close)
  local picture <close>, no_picture = Picture.new(options)
  if not picture then
    return console.fail(status.unusable, "%s", no_picture)
  end
  local session <close>, problem, failure = Session.open(file, clock)
  if not session then
    return console.fail(failure or status.failed, "%s", problem)
  elseif options.output and not system.file_stamp(options.output) then
    local is_made, refusal = system.make_folder(options.output)
    if not is_made then
      return console.fail(status.unusable, "cannot make the folder %s", refusal)
    end
  end
  show(options, session, picture)
  return status.ok
end

return command
