-- mortar.open: a scene that can be stepped, rewound, retuned and reloaded.
--
-- Whatever is done to it, its state is that of a cold run to `step` with its present files,
-- parameters, seed and input. A change that makes the scene fail is taken back.

local option_names = {
  "params", "preset", "seed", "input", "workers", "simd", "budget", "print", "checkpoint_interval",
  "progress", "watchdog",
}

---@class mortar.LiveState
---@field shown table what the script holds: the public fields, and nothing else
---@field error? mortar.SceneError
---@field settings mortar.TakeSettings
---@field take mortar.Take
---@field timeline mortar.Timeline
---@field interval integer steps between checkpoints
---@field progress fun(step: integer, goal: integer) hears of each step that a change runs again
---@field goal integer the step last asked for, which a failure or `finish` may have cut short
---@field chosen table<string, mortar.Value> the parameters that have been set
---@field frames table<integer, mortar.InputFrame>
---@field amended_step? integer the earliest past step whose input has changed
---@field obstacle? mortar.SceneError what stepping on would meet again
---@field stamps table<string, string> of the files, as the last attempt to load them found them

return function(_, core)
  local takes, timelines = core.import "scene/take", core.import "scene/timeline"
  local options, presets = core.import "scene/options", core.import "scene/presets"
  local schema = core.import "scene/schema"
  local Live = {}

  local function check_step(step, name)
    return schema.check_number(step, name, 0, nil, "integer")
  end

  ---Brings the public fields up to date, and gives a method's results.
  ---@param self mortar.LiveState
  ---@param problem? mortar.SceneError
  local function report(self, problem)
    local take, shown = self.take, self.shown
    self.error = problem or self.error
    shown.world, shown.description = take.world, take.description
    shown.step, shown.time = take.step, take.step * take.description.dt
    shown.params, shown.is_finished = core.copy(take.params), take.is_finished
    shown.error = self.error
    if problem then
      return nil, problem.message, "state"
    end
    return true
  end

  ---@param mark? integer a step that gets a checkpoint of its own
  ---@param progress? function
  ---@return mortar.SceneError?
  local function run_to(self, take, timeline, goal, mark, progress)
    while take.step < goal and not take.is_finished do
      local problem = take:advance(self.frames[take.step])
      if problem then
        return problem
      elseif take.step % self.interval == 0 or take.step == mark then
        timeline:add(take)
      end
      if progress then
        progress(take.step, goal)
      end
    end
  end

  ---Goes to a step by the nearest checkpoint. What the scripts printed before is not printed again.
  local function return_to(self, step)
    local take = self.take
    take:restore((self.timeline:before(step)))
    take.is_quiet = true
    local problem = run_to(self, take, self.timeline, step)
    take.is_quiet = false
    return problem
  end

  ---Runs a new take to the goal, and keeps it if it gets there.
  local function start_again(self, chosen)
    local take, problem = takes.load(self.settings)
    problem = problem or take:set_up(options.with_defaults(take.description, chosen))
    local timeline = not problem and timelines.new(take)
    problem = problem or run_to(self, take, timeline, self.goal, nil, self.progress)
    self.stamps = core.copy(take.stamps)
    if problem then
      for path in pairs(self.take.stamps) do -- so that the next attempt waits for another save
        self.stamps[path] = self.stamps[path] or core.file_stamp(path)
      end
      take:close()
      return report(self, problem)
    end
    self.take:close()
    self.take, self.timeline, self.chosen = take, timeline, chosen
    self.error, self.obstacle, self.amended_step = nil, nil, nil
    return report(self)
  end

  function Live:seek(step)
    self.goal = check_step(step, "step")
    local take, problem = self.take, nil
    local sound = math.min(self.goal, self.amended_step or take.step)
    if self.amended_step or sound < take.step then
      self.obstacle, self.amended_step = nil, nil
      problem = return_to(self, sound)
    elseif self.obstacle and self.goal > take.step then
      return report(self, self.obstacle)
    end
    if not problem and self.timeline:before(self.goal).step > take.step then
      take:restore((self.timeline:before(self.goal)))
    end
    problem = problem or run_to(self, take, self.timeline, self.goal)
    if problem then
      self.obstacle = problem
      return_to(self, take.step) -- the failed step is half done
    end
    return report(self, problem)
  end

  function Live:advance(steps)
    return Live.seek(self, self.take.step + check_step(steps or 1, "steps"))
  end

  ---The earliest step at which a change of these values matters; -1 for the set-up.
  local function first_reader(self, params)
    local take = self.take
    local first_reads = take:call("read", "first_reads")
    local step = first_reads and math.min(self.amended_step or take.step, take.step) or -1
    for name, value in pairs(params) do
      if value ~= take.params[name] then
        step = math.min(step, first_reads and first_reads[name] or step)
      end
    end
    return step
  end

  ---@param chosen table<string, mortar.Value> the parameters that are not to be their defaults
  local function retune(self, chosen)
    local take = self.take
    local params = options.with_defaults(take.description, chosen)
    local step = first_reader(self, params)
    if step < 0 then
      return start_again(self, chosen)
    end

    local present, old_params = take:checkpoint(), take.params
    local timeline = self.timeline:up_to(step)
    take.params = params
    take:restore(step == take.step and present or timeline:before(step))
    local problem = run_to(self, take, timeline, self.goal, step, self.progress)
    if problem then
      take.params = old_params
      take:restore(present)
    else
      self.timeline, self.chosen = timeline, chosen
      self.error, self.obstacle, self.amended_step = nil, nil, nil
    end
    present.world:destroy()
    return report(self, problem)
  end

  function Live:set(name, value)
    if type(name) == "string" and value == nil then
      core.misuse(nil, ("the value of %s is missing"):format(core.describe(name)))
    end
    local given = type(name) == "string" and { [name] = value } or name
    return retune(self, core.copy(self.chosen, options.params(self.take.description, given)))
  end

  function Live:parse(name, value)
    return schema.accept_named(self.take.description.params, "parameter", name, value)
  end

  function Live:reload()
    return start_again(self, self.chosen)
  end

  function Live:is_stale()
    return takes.are_stale(core.copy(self.take.stamps, self.stamps))
  end

  local function amend(self, step)
    self.timeline, self.obstacle = self.timeline:up_to(step), nil
    if step < self.take.step then
      self.amended_step = math.min(step, self.amended_step or step)
    end
  end

  function Live:input(frame, step)
    step = check_step(step or self.take.step, "step")
    self.frames[step] = options.frame(self.take.description, frame, self.frames[step])
    amend(self, step)
    return true
  end

  function Live:act(action, step)
    return Live.input(self, { action or false }, step)
  end

  function Live:forget_input(from)
    from = check_step(from or self.take.step, "step")
    for step in pairs(self.frames) do
      if step >= from then
        self.frames[step] = nil
        amend(self, step)
      end
    end
    return true
  end

  function Live:recorded_input()
    return options.frames(self.take.description, self.frames)
  end

  function Live:measures()
    local measures, problem = self.take:measure()
    if problem then
      return report(self, problem)
    end
    return measures
  end

  for _, name in ipairs { "tracks", "drawings", "camera" } do
    Live[name] = function(self) return self.take:call("read", name) or {} end
  end

  function Live:save_preset(path)
    return core.write_file(path, presets.encode(self.take.description, self.take.params))
  end

  function Live:load_preset(path, overrides)
    local values, message, code = presets.read(self.take.description, path)
    if not values then
      return nil, message, code
    end
    return retune(self, core.copy(values, options.params(self.take.description, overrides or {})))
  end

  -- A recording cannot be rewound, so it is made by a cold run.
  function Live:save_replay(path)
    if type(path) ~= "string" then
      core.misuse(nil, "path must be a string, not " .. core.describe(path))
    elseif self.amended_step then
      Live.seek(self, self.take.step)
    end
    local take, problem = takes.load(self.settings, true)
    problem = problem or take:set_up(options.with_defaults(take.description, self.chosen), true)
    while not problem and take.step < self.take.step do
      problem = take:advance(self.frames[take.step])
      self.progress(take.step, self.take.step)
    end
    local saved, message, code = nil, "the scene's files have changed: reload it first", "state"
    if not problem and take.world:hash() == self.take.world:hash() then
      saved, message, code = core.import("scene/batch").end_recording(take, self.frames, path)
    end
    take:close()
    return saved and true, message, code
  end

  function Live:close()
    self.take:close()
    return true
  end

  Live.__close = Live.close
  local wrap = core.import("scene/opaque").define("live", Live)

  local function open(path, given)
    given = core.check_options(nil, given, option_names)
    local interval =
      schema.check_number(given.checkpoint_interval or 20, "checkpoint_interval", 1, nil, "integer")
    core.check_function(nil, given.progress, "progress")
    if type(given.input) == "function" then
      core.misuse(nil, "input must be a table or a path; feed a live scene with live:input")
    end
    local start, message, code = core.import("scene/batch").start(path, given)
    if not start then
      return nil, message, code
    elseif start.problem then
      start.take:close()
      start.problem.is_stale = function() return takes.are_stale(start.take.stamps) end
      return nil, start.problem.message, "state", start.problem
    end
    local self = {
      settings = start.take.settings, take = start.take, timeline = timelines.new(start.take),
      interval = interval, goal = 0, chosen = start.chosen, frames = start.frames, stamps = {},
      progress = given.progress or function() end,
    }
    self.shown = wrap(self)
    self.shown.path, self.shown.seed = path, self.settings.seed
    report(self)
    return self.shown
  end

  return { open = open }
end
