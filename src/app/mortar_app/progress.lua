-- A progress bar on standard error. Where that is not a terminal, it is a line for each quarter.
local progress = {}

local WIDTH = 30

---@class mortar_app.Progress
---@field package label string
---@field package total integer
---@field package clock fun(): number
---@field package start number
---@field package is_terminal boolean
---@field package quarters integer that have been reported
local Bar = {}
Bar.__index = Bar

---@param label string what is counted, such as "frames"
---@param total integer
---@param clock fun(): number seconds
---@return mortar_app.Progress
function progress.new(label, total, clock)
  local is_terminal = os.execute("test -t 2") == true
  return setmetatable({
    label = label, total = total, clock = clock, start = clock(), is_terminal = is_terminal,
    quarters = 0,
  }, Bar)
end

---@param done integer
function Bar:update(done)
  local filled, quarters = WIDTH * done // self.total, 4 * done // self.total
  local left = math.ceil((self.clock() - self.start) * (self.total - done) / math.max(done, 1))
  local line = ("[%s%s] %d/%d %s%s"):format(("#"):rep(filled), ("."):rep(WIDTH - filled), done,
    self.total, self.label, left > 0 and (", %d:%02d left"):format(left // 60, left % 60) or "")
  if self.is_terminal then
    io.stderr:write("\r", line, "\27[K")
  elseif quarters > self.quarters then
    io.stderr:write(line, "\n")
  end
  self.quarters = quarters
end

function Bar:__close()
  if self.is_terminal then
    io.stderr:write("\r\27[K")
  end
end

return progress
