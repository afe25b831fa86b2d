-- A take: one sandbox and its world, from a scene's first line onwards. A call that fails gives
-- nil and a mortar.SceneError.

local mebibyte = 1024 * 1024
local reserved_per_budgeted = 32 -- a world reserves far more than it touches
local most_files_watched = 4096

---@class mortar.Take
---@field settings mortar.TakeSettings
---@field sandbox table
---@field description mortar.SceneDescription
---@field params table<string, mortar.Value>
---@field world mortar.World
---@field recording? mortar.Recording
---@field step integer
---@field is_finished boolean
---@field undone table<string, integer> see `counters`
---@field stamps table<string, string> of each file that it has asked for
---@field stamp_count integer
---@field is_quiet? boolean drops what the scripts print
---@field is_set_up? boolean
local Take = {}
Take.__index = Take

---@class mortar.TakeSettings
---@field folder string the real one
---@field shown_folder string as the user wrote it
---@field file string
---@field seed integer
---@field workers? integer
---@field simd? string
---@field budget mortar.Budget
---@field print fun(line: string)
---@field watchdog fun(seconds?: number, step?: integer)

---Completes a fault of the sandbox with its step, and with the text that a person reads.
---@param fault table
---@return mortar.SceneError
function Take:explain(fault)
  local folder = self.settings.shown_folder
  local reason = fault.reason:gsub("^%[mortar%] [%w/_]+%.lua:%d+: ", "")
  reason = reason:gsub("near '<\\[12]%d%d>'$", "%0, which is not ASCII: a no-break space, perhaps")
  local file, line, rest = reason:match("^([^\n]-%.lua):(%d+): (.*)$")
  fault.file = folder .. (file or fault.file or self.settings.file)
  fault.line, fault.reason, fault.step = tonumber(line) or fault.line, rest or reason, self.step
  fault.traceback = (fault.traceback or ""):gsub("\t", function() return "\t" .. folder end)
  fault.message = ("%s%s: %s\n%s step %d%s"):format(
    fault.file, fault.line and ":" .. fault.line or "", fault.reason,
    self.is_set_up and "at" or "in the set-up, at", self.step,
    fault.traceback ~= "" and "\nstack traceback:\n" .. fault.traceback:sub(1, -2) or "")
  return fault
end

---@param entry string of sandbox/runtime.lua
---@return any result
---@return mortar.SceneError?
function Take:call(entry, ...)
  local watchdog = self.settings.watchdog
  watchdog(self.settings.budget.seconds, self.step)
  local succeeded, result = self.sandbox:call(entry, ...)
  watchdog()
  local printed, opened = self.sandbox:drain()
  for path, stamp in opened:gmatch("([^\0]*)\0([^\0]*)\0") do
    if not self.stamps[path] and self.stamp_count < most_files_watched then
      self.stamps[path], self.stamp_count = stamp, self.stamp_count + 1
    end
  end
  for line in (self.is_quiet and "" or printed):gmatch("([^\n]*)\n") do
    self.settings.print(line)
  end
  if not succeeded then
    return nil, self:explain(result)
  end
  return result
end

---@param frame? mortar.InputFrame
---@return mortar.SceneError?
function Take:advance(frame)
  local is_finished, problem = self:call("step", frame)
  if not problem then
    self.step, self.is_finished = self.step + 1, is_finished
  end
  return problem
end

---A world's totals go on through a restore, so a take takes off what its undone steps added.
---@param expected? table<string, integer> the counters of a cold run, which set that amount
---@return table<string, integer>
function Take:counters(expected)
  local counters = self.world:counters() --[[@as table<string, integer>]]
  for name, count in pairs(counters) do
    self.undone[name] = expected and count - expected[name] or self.undone[name] or 0
    counters[name] = count - self.undone[name]
  end
  return counters
end

---@class mortar.TakeCheckpoint
---@field step integer
---@field bytes integer of the scripts' image, and of what the world's shares with no other
---@field world mortar.Checkpoint

---@return mortar.TakeCheckpoint
function Take:checkpoint()
  local image, bytes = self.sandbox:save()
  local before = self.world:checkpoint_bytes()
  local world = assert(self.world:checkpoint())
  return {
    step = self.step, is_finished = self.is_finished, image = image, world = world,
    bytes = bytes + math.max(0, self.world:checkpoint_bytes() - before), counters = self:counters(),
  }
end

---Goes to a checkpoint, but keeps the present parameters.
---@param checkpoint table
function Take:restore(checkpoint)
  assert(self.world:restore(checkpoint.world, { keep_events = true }))
  self:counters(checkpoint.counters)
  self.sandbox:restore(checkpoint.image)
  self.step, self.is_finished = checkpoint.step, checkpoint.is_finished
  local _, problem = self:call("resume", self.params, self.undone)
  assert(not problem, problem and problem.message)
end

---Calls the scene's `measure`, and undoes whatever that changes.
---@return table? measures
---@return mortar.SceneError?
function Take:measure()
  local present = self:checkpoint()
  local measures, problem = self:call("measure")
  self:restore(present)
  present.world:destroy()
  return measures, problem
end

function Take:close()
  self.sandbox:close()
  if self.world then
    self.world:destroy()
  end
end

return function(mortar, core)
  local make_world = mortar.world

  ---@return mortar.SceneError?
  local function furnish_world(self, def)
    local settings = self.settings
    def.workers, def.simd = settings.workers or def.workers, settings.simd or def.simd
    local made, world, message = pcall(make_world, def)
    if not (made and world) then
      local reason = made and message or tostring(world):gsub("^.-mortar[%w.:_]*: ", "")
      return self:explain { kind = "script", reason = "world: " .. reason }
    end
    self.world = world
    local reserved = world:memory_usage().persistent_bytes
    if reserved > reserved_per_budgeted * math.max(settings.budget.memory, 256 * mebibyte) then
      local reason = "world: its capacities reserve %d MiB, too much for the memory budget"
      return self:explain { kind = "memory", reason = reason:format(reserved // mebibyte) }
    end
    self.sandbox:lend(world)
  end

  ---Makes the world, and runs the scene's `setup`. A recording starts from what that has built.
  ---@param params table<string, mortar.Value> all of them, checked
  ---@param records? boolean|string a path is written as the run goes, so that a crash keeps it
  ---@return mortar.SceneError?
  function Take:set_up(params, records)
    self.params = params
    self:call("set_params", params)
    local def, problem = self:call("world_def")
    problem = problem or furnish_world(self, def)
    if not problem then
      self.is_finished, problem = self:call("setup")
      self.is_set_up = not problem
      -- A path that cannot be written is reported at the end, by the save.
      self.recording = type(records) == "string" and self.world:record { path = records }
        or records and assert(self.world:record()) or nil
    end
    return problem
  end

  ---Runs a scene's file. The take is returned even if that fails, for its stamps.
  ---@param settings mortar.TakeSettings
  ---@param is_quiet? boolean drops what the scripts print
  ---@return mortar.Take
  ---@return mortar.SceneError?
  local function load(settings, is_quiet)
    local budget = settings.budget
    local self = setmetatable({
      settings = settings, step = 0, is_finished = false, is_quiet = is_quiet,
      stamps = {}, stamp_count = 0, undone = {},
      sandbox = assert(
        core.sandbox(settings.folder, budget.instructions, budget.seconds, budget.memory)),
    }, Take)
    local problem
    self.description, problem = self:call("load", settings.file, settings.seed)
    return self, problem
  end

  ---@param stamps table<string, string>
  ---@return boolean
  local function are_stale(stamps)
    for path, stamp in pairs(stamps) do
      if core.file_stamp(path) ~= stamp then
        return true
      end
    end
    return false
  end

  return { load = load, are_stale = are_stale }
end
