-- `mortar view` on an X server of its own, worked with xdotool. A spec learns what happened from
-- the viewer's --json, and so waits for states and never for a time.
local json = require "dkjson"
local shell = require "support.shell"

local PATIENCE = 150 -- seconds, after which a program is ended and whoever awaits it fails

--- Starts a program whose output can be read. It gives its process id first.
local function start(line)
  local pipe = assert(io.popen("echo $$; " .. line))
  return pipe, pipe:read("l")
end

local function stop(pipe, process)
  os.execute("kill " .. process .. " 2>/dev/null")
  pipe:read("a")
  return select(3, pipe:close())
end

local Desktop, Window = {}, {}
Desktop.__index, Window.__index = Desktop, Window

--- The server chooses a display that is free, and names it once it is ready.
function Desktop.start()
  local pipe, process = start(("exec timeout %d Xvfb -displayfd 1 -screen 0 640x600x24 -noreset "
    .. "-nolisten tcp 2>/dev/null"):format(4 * PATIENCE))
  local display = ":" .. assert(pipe:read("l"), "Xvfb did not start")
  return setmetatable({ pipe = pipe, process = process, display = display }, Desktop)
end

function Desktop:close()
  stop(self.pipe, self.process)
end
Desktop.__close = Desktop.close

--- The start of a shell line that runs the command on this display. Xlib unloads the OpenGL driver
--- at the end, so what that has kept looks like a leak from no module, which cannot be suppressed.
function Desktop:variables()
  return "env SDL_VIDEODRIVER=x11 LSAN_OPTIONS=detect_leaks=0 DISPLAY=" .. self.display
end

--- Opens a file of the folder, in a window that fills the screen.
function Desktop:view(folder, ...)
  local words = { shell.mortar, "view", "--json", "--size=640x600", "--resolution=10", ... }
  for i, word in ipairs(words) do
    words[i] = shell.quote(word)
  end
  local pipe, process = start(("cd %s && exec %s timeout -k 30 %d %s 2>.errors"):format(
    shell.quote(folder.path), self:variables(), PATIENCE, table.concat(words, " ")))
  local window =
    setmetatable({ pipe = pipe, process = process, folder = folder, desktop = self }, Window)
  window:await(function(state) return not state.is_seeking end)
  return window
end

--- Reads states until one passes the test, and gives it.
function Window:await(test)
  while not (self.state and test(self.state)) do
    local line = self.pipe:read("l")
    if not line then
      error(("the viewer ended first, in the state\n%s\n%s"):format(
        json.encode(self.state), self.folder:read(".errors")), 2)
    end
    self.state = assert(json.decode(line))
  end
  return self.state
end

function Window:send(...)
  assert(os.execute(("DISPLAY=%s xdotool %s"):format(
    self.desktop.display, table.concat({ ... }, " "))))
end

--- The words that move the pointer to a place in a widget, as shares of its width and height.
function Window:to(widget, across, down)
  local x, y, width, height = table.unpack((assert(self.state.widgets[widget], widget)))
  return ("mousemove %.0f %.0f"):format(x + width * (across or 0.5), y + height * (down or 0.5))
end

function Window:click(widget, across, down)
  self:send(self:to(widget, across, down), "click 1")
end

--- Clicks a button of the Save section, and gives the new file's path.
function Window:save(button)
  local count = #self.state.saved
  self:click(button)
  local saved = self:await(function(state) return #state.saved > count end).saved
  return self.folder.path .. "/" .. saved[#saved]
end

--- Quits as a user does, and fails unless that goes well.
function Window:quit()
  self:send("key ctrl+q")
  self.pipe:read("a")
  local status = select(3, self.pipe:close())
  shell.succeeds(status, "", self.folder:read(".errors"))
end

function Window:__close()
  if io.type(self.pipe) == "file" then
    stop(self.pipe, self.process)
  end
end

return Desktop
