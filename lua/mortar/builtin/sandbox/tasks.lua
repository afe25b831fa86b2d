-- A scene's tasks: coroutines that wait on simulation time. Those due in a step run in the order in
-- which they were started.
return function(_, core)
  local tasks = {}
  local queue = {}
  local current ---@type table? the task that is running

  local function is_done(task)
    return task.is_cancelled or coroutine.status(task.thread) == "dead"
  end

  local wrap = core.import("scene/opaque").define("task", {
    is_done = is_done,
    -- It never runs again. A task that cancels itself stops at its next wait.
    cancel = function(task) task.is_cancelled = true end,
  })

  -- A task's failure is the scene's, with the task's own traceback, even under `pcall`.
  local function resume(task, ...)
    local outer = current
    current, task.wake_step = task, nil
    local resumed, problem = coroutine.resume(task.thread, ...)
    current = outer
    if not resumed then
      core.native.blame(task.thread, tostring(problem))
      error(problem, 0)
    end
  end

  ---Runs a function until its first wait.
  function tasks.start(step, body, ...)
    local task = { thread = coroutine.create(body) }
    queue[#queue + 1] = task
    resume(task, ...)
    task.wake_step = task.wake_step or step + 1
    return wrap(task)
  end

  function tasks.check_inside()
    if not current or current.thread ~= coroutine.running() then
      core.misuse(nil, "only a task can wait: start one with scene:start(function() ... end)")
    end
  end

  ---Suspends the running task until a step.
  function tasks.sleep_until(step)
    current.wake_step = step
    coroutine.yield()
  end

  function tasks.run_due(step)
    for i = 1, #queue do
      local task = queue[i]
      if (task.wake_step or step) <= step and not is_done(task) then
        resume(task)
      end
    end
    local kept = 0
    for i = 1, #queue do
      local task = queue[i]
      queue[i] = nil
      if not is_done(task) then
        kept = kept + 1
        queue[kept] = task
      end
    end
  end

  return tasks
end
