-- The viewer's model, which knows of no window: a run that plays, is scrubbed, retuned, fed input
-- and reloaded, and the ghost that keeps it company.
--
-- The ghost is a second run with the same input, and the parameters from before the last change.
-- Whatever runs the scene again is a chore: a coroutine that gets a slice of each frame. Until it
-- ends the runs may be read, but anything that changes them must first `settle` it.
local console = require "mortar_app.console"
local Run = require "mortar_app.view.run"

local SECONDS_OF_WORK = 0.05 -- for each run in a frame; what is left over is slow motion
local SECONDS_BETWEEN_LOOKS = 0.2 -- at the files
local AFTERMATH = 5 -- simulated seconds that the timeline keeps after an input
local LINES_KEPT = 200

---@class mortar_app.Session
---@field file mortar_app.ViewedFile
---@field clock fun(): number
---@field run? mortar_app.Run nil until the file first loads
---@field live? mortar.Live the run's
---@field ghost? mortar_app.Run
---@field wants_ghost boolean
---@field goal integer the step being made for
---@field extent integer the furthest step that input has asked for
---@field is_playing boolean
---@field loops boolean
---@field speed number simulated seconds for each real one
---@field owed number steps that are due
---@field load_problem? string why the files, as they are now, are not what is shown
---@field run_problem? string why it cannot step on
---@field failure? mortar.SceneError of the first load
---@field revision integer counts changes to what is shown
---@field jumps integer counts those that were no mere step
---@field loads integer
---@field next_look number
---@field marks table<integer, true> the steps that have input
---@field profiles table<integer, mortar.Profile> by the step that they led to
---@field printed string[]
---@field chore? { thread: thread, has_time: function, share: number, is_owed: boolean? }
---@field hands { before_step: fun(self), let_go: fun(self) }[] whatever the user may be holding
local Session = {}
Session.__index = Session

local function note_change(self, is_jump)
  self.revision, self.jumps = self.revision + 1, self.jumps + (is_jump and 1 or 0)
end

local function aftermath_of(self, step)
  return step + math.ceil(AFTERMATH / self.live.description.dt)
end

local function time_limit(self)
  local deadline = self.clock() + SECONDS_OF_WORK
  return function() return self.clock() < deadline end
end

local function is_in_chore(self)
  return self.chore and self.chore.thread == coroutine.running()
end

---The `progress` of a run.
local function pacer(self)
  return function(step, goal)
    if is_in_chore(self) and not self.chore.has_time() then
      self.chore.share = step / goal
      coroutine.yield()
    end
  end
end

local function work_on_chore(self, has_time)
  local chore = self.chore
  chore.has_time = has_time
  local is_sound, problem = coroutine.resume(chore.thread)
  if coroutine.status(chore.thread) == "dead" then
    self.chore = nil
    note_change(self)
  end
  if not is_sound then
    error(debug.traceback(chore.thread, problem), 0)
  end
end

---Finishes the chore, if there is one.
function Session:settle()
  if self.chore and not is_in_chore(self) then
    work_on_chore(self, function() return true end)
  end
end

---A quick one is over by the time that this returns.
---@param action function
---@param is_owed? boolean it is finished even if the session closes first
function Session:begin_chore(action, is_owed)
  self:settle()
  self.chore = { thread = coroutine.create(action), share = 0, is_owed = is_owed }
  work_on_chore(self, time_limit(self))
end

---@return string? message
---@return mortar_app.Status?
local function load(self)
  local live, message, status, failure = self.file.open {
    progress = pacer(self),
    print = function(line)
      io.stderr:write(line, "\n")
      table.insert(self.printed, line)
      if #self.printed > LINES_KEPT then
        table.remove(self.printed, 1)
      end
    end,
  }
  self.load_problem, self.failure = message, failure or self.failure
  if live then
    self.live, self.run = live, Run.new(live)
    for step in pairs(live.act and live:recorded_input() or {}) do
      self.marks[step], self.extent = true, math.max(self.extent, aftermath_of(self, step))
    end
  end
  return message, status
end

---A scene that fails to load still gives a session, which waits for a save.
---@param file mortar_app.ViewedFile
---@param clock fun(): number
---@return mortar_app.Session?
---@return string? message
---@return mortar_app.Status?
function Session.open(file, clock)
  local self = setmetatable({
    file = file, clock = clock, goal = 0, extent = 0, is_playing = not file.is_still,
    loops = false, speed = 1, owed = 0, wants_ghost = true, revision = 0, jumps = 0, loads = 0,
    next_look = 0, marks = {}, profiles = {}, printed = {}, hands = {},
  }, Session)
  local message, status = load(self)
  if not self.live and not self.failure then
    return nil, message, status
  end
  return self
end

---@return boolean
function Session:takes_input()
  return self.live ~= nil and self.live.act ~= nil
end

---The last step of the timeline.
---@return integer
function Session:length()
  local live = assert(self.live)
  return live.is_finished and live.step or math.max(live.description.steps, self.extent, live.step)
end

---@return string?
function Session:problem()
  return self.load_problem or self.run_problem
end

---Whether it has somewhere to get to, whatever the clock says.
---@return boolean
function Session:is_catching_up()
  local live, ghost = self.live --[[@as mortar.Live]], self.ghost and self.ghost.live
  if ghost and (ghost.step > live.step or ghost.step < live.step and not ghost.is_finished) then
    return true
  end
  return self.chore ~= nil or live ~= nil and live.step ~= self.goal
end

---@return boolean
function Session:is_moving()
  return self.live ~= nil and self.is_playing and not self.run_problem
    and (self.loops or self.live.step < self:length())
end

---@return mortar.World?
function Session:ghost_world()
  local ghost = self.ghost and self.ghost.live
  return ghost and ghost.step == self.live.step and ghost.world or nil
end

function Session:drop_ghost()
  self:settle()
  if self.ghost then
    self.ghost.live:close()
    self.ghost = nil
    note_change(self)
  end
end

---@return table<integer, mortar.InputFrame>? frames nil if an edit of the scene has made one wrong
function Session:recorded_input()
  local is_sound, frames = pcall(self.live.recorded_input, self.live)
  return is_sound and frames or nil
end

---Makes the run as it is now the ghost. Call it before a change of parameters begins.
function Session:keep_as_ghost()
  local live = assert(self.live)
  if self.ghost and self.ghost.live:set(live.params) then
    self.ghost:diverge(self.ghost.live.step)
  elseif self.wants_ghost then
    self:drop_ghost()
    local input = self:recorded_input()
    local ghost = input and not self.load_problem and self.file.open {
      params = live.params, input = input, preset = false, print = function() end,
      progress = pacer(self),
    }
    self.ghost = ghost and Run.new(ghost) or nil
  end
end

---Ends whatever is being held, so that the input that is left behind is complete.
function Session:let_go()
  for _, hand in ipairs(self.hands) do
    hand:let_go()
  end
end

---@param step integer
function Session:seek(step)
  self:let_go()
  self.goal, self.owed = math.max(step, 0), 0
end

---@param is_playing boolean at the end, playing starts again
function Session:play(is_playing)
  if is_playing and self.goal >= self:length() then
    self:seek(0)
  end
  self.is_playing = is_playing
end

local function after_rerun(self)
  self.run:diverge(self.live.step)
  self.run_problem, self.profiles = nil, {}
  note_change(self, true)
end

---Shows the present step as it would have been with these values. A failure changes nothing.
---@param method "set"|"load_preset"
---@return string? problem
function Session:retune(method, ...)
  local live = assert(self.live)
  local returned, is_done, message = pcall(live[method], live, ...)
  if not returned then
    return console.without_place(is_done)
  elseif is_done then
    after_rerun(self)
  end
  return message
end

---Keeps the timeline open for a while after the present.
function Session:extend()
  self.extent = math.max(self.extent, aftermath_of(self, self.live.step))
end

---Adds to the input of the next step.
---@param frame mortar.InputFrame
function Session:input(frame)
  self:settle()
  local step = self.live.step
  for _, run in ipairs { self.run, self.ghost } do
    run.live:input(frame, step)
    run:diverge(step)
  end
  self:extend()
  self.marks[step], self.run_problem = true, nil
  note_change(self)
end

---@return boolean was_any
local function forget_input(self, from)
  self:settle()
  for _, run in ipairs { self.run, self.ghost } do
    run.live:forget_input(from)
    run:diverge(from)
  end
  local was_any = false
  for step in pairs(self.marks) do
    self.marks[step], was_any = step < from or nil, was_any or step >= from
  end
  return was_any
end

---Drops the input of later steps, for the user to play them afresh.
function Session:take_over()
  if forget_input(self, self.live.step + 1) then
    local frame = { { tool = "release" } } -- the ends of what was being held have gone too
    for _, spec in ipairs(self.live.description.input) do
      if spec.key or spec.keys then
        frame[spec.name] = spec.default
      end
    end
    self:input(frame)
  end
end

function Session:clear_input()
  self:let_go()
  self:drop_ghost()
  forget_input(self, 0)
  self.extent, self.run_problem = 0, select(2, self.live:seek(self.live.step))
  note_change(self, true)
end

local function reload(self)
  if self.live then
    local _, message = self.live:reload()
    self.load_problem = message
    if not message then
      self:drop_ghost() -- it could not be kept to the old files
      after_rerun(self)
    end
  else
    load(self)
  end
  self.loads = self.loads + 1
  note_change(self, true)
end

function Session:reload()
  self:begin_chore(function() reload(self) end)
end

local function look_at_files(self)
  if self.clock() >= self.next_look then
    if self.file.refresh then
      self.file.refresh()
    end
    if self.live and self.live:is_stale() or not self.live and self.failure.is_stale() then
      self:reload()
    end
    self.next_look = self.clock() + SECONDS_BETWEEN_LOOKS
  end
end

local function approach(self, has_time)
  local live = assert(self.live)
  local from = live.step
  self.run_problem = self.run:approach(self.goal, has_time)
  if self.run_problem or live.is_finished then
    self.goal = live.step
  end
  if live.step == from + 1 then
    self.profiles[live.step] = live.world:profile()
  end
  note_change(self, live.step ~= from + 1)
end

---Takes one step with what the user is holding, beyond the timeline's end if need be.
function Session:step()
  self:settle()
  if self.live.step == self.goal and not self.live.is_finished then
    for _, hand in ipairs(self.hands) do
      hand:before_step()
    end
    self.goal = self.goal + 1
    approach(self, function() return false end)
  end
end

local function play_on(self, elapsed, has_time)
  self.owed = self.owed + elapsed * self.speed / self.live.description.dt
  while self.owed >= 1 and self:is_moving() and has_time() do
    if self.live.step >= self:length() then
      return self:seek(0)
    end
    self.owed = self.owed - 1
    self:step()
  end
  self.owed = self.owed % 1
end

---A frame's worth of work.
---@param elapsed number real seconds since the last
function Session:update(elapsed)
  if self.chore then
    return work_on_chore(self, time_limit(self))
  end
  look_at_files(self)
  if self.chore or not self.live then
    return
  elseif self.live.step ~= self.goal then
    approach(self, time_limit(self))
  elseif self:is_moving() then
    play_on(self, elapsed, time_limit(self))
  end
  if self.ghost and self:is_catching_up() then
    if self.ghost:approach(self.live.step, time_limit(self)) then
      self:drop_ghost()
    end
    note_change(self)
  end
end

function Session:close()
  self.chore = self.chore and self.chore.is_owed and self.chore or nil
  self:settle()
  self:drop_ghost()
  if self.live then
    self.live:close()
  end
end
Session.__close = Session.close

return Session
