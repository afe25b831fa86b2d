-- Child processes that speak in lines. libuv's callbacks only queue events, so that all the work,
-- and any error in it, happens in the caller's own loop.
local failure = require "mortar_app.failure"

local is_loaded, uv = pcall(require, "luv")
if not is_loaded then
  failure.refuse("this command needs the Lua module 'luv' (Debian: lua-luv)")
end

---@class mortar_app.Child
---@field process any
---@field input any
---@field errors string the end of its standard error
---@field ending? string how it ended
---@field run? mortar_app.Run that it is doing

---@class mortar_app.Processes
---@field package events { child: mortar_app.Child, line: string? }[]
---@field package children table<mortar_app.Child, true> that are running
---@field package signals any[]
---@field is_interrupted boolean
local Processes = {}
Processes.__index = Processes

local KEPT_ERROR_BYTES = 4000

---@param self mortar_app.Processes
---@param child mortar_app.Child
local function listen(self, child, output, errors, on_end)
  local pieces = {}
  output:read_start(function(_, data)
    for text, newline in (data or ""):gmatch("([^\n]*)(\n?)") do
      pieces[#pieces + 1] = text
      if newline ~= "" then
        table.insert(self.events, { child = child, line = table.concat(pieces) })
        pieces = {}
      end
    end
    return data or on_end(output)
  end)
  errors:read_start(function(_, data)
    child.errors = (child.errors .. (data or "")):sub(-KEPT_ERROR_BYTES)
    return data or on_end(errors)
  end)
end

---@param program string
---@param arguments string[] which no shell sees
---@return mortar_app.Child?
---@return string? message
function Processes:start(program, arguments)
  local input, output, errors = uv.new_pipe(), uv.new_pipe(), uv.new_pipe()
  local child, open_ends = { input = input, errors = "" }, 3
  local function on_end(handle)
    handle:close()
    open_ends = open_ends - 1
    self.events[#self.events + 1] = open_ends == 0 and { child = child } or nil
  end
  local how = { args = arguments, stdio = { input, output, errors } }
  local process, message = uv.spawn(program, how, function(code, signal)
    child.ending = signal ~= 0 and "signal " .. signal or "status " .. code
    self.children[child] = nil
    input:close()
    on_end(child.process)
  end)
  if not process then
    return nil, message
  end
  child.process, self.children[child] = process, true
  listen(self, child, output, errors, on_end)
  return child
end

---Waits for a child to write a line or to end.
---@return mortar_app.Child? child nil if the user has interrupted
---@return string? line nil if it has ended
function Processes:next()
  repeat
    uv.run(#self.events > 0 and "nowait" or "once")
  until self.is_interrupted or #self.events > 0
  local event = not self.is_interrupted and table.remove(self.events, 1) or {}
  return event.child, event.line
end

function Processes:__close()
  for child in pairs(self.children) do
    child.process:kill("sigterm")
  end
  uv.walk(function(handle) return handle:is_closing() or handle:close() end)
  uv.run()
end

local processes = { uv = uv }

---While it is open, Ctrl-C ends the wait and not the command. Closing it stops the children.
---@return mortar_app.Processes
function processes.new()
  local self =
    setmetatable({ events = {}, children = {}, signals = {}, is_interrupted = false }, Processes)
  for i, name in ipairs { "sigint", "sigterm", "sigpipe" } do
    self.signals[i] = uv.new_signal()
    self.signals[i]:start(name, function()
      self.is_interrupted = self.is_interrupted or name ~= "sigpipe" -- which a dead child causes
    end)
  end
  return self
end

return processes
