-- The `scene` that a script's functions are given, and the state behind it.

---A read-only view of named values. It makes each vector as it is read, so that when a value was
---set has no bearing on the order in which objects are made.
local function view_of(mortar, core, what, values, names, on_read)
  local function read(_, name)
    if values[name] == nil and names then
      core.misuse(nil, ("the scene declares no %s %s%s"):format(
        what, core.describe(name), type(name) == "string" and core.suggest(name, names) or ""))
    end
    on_read(name)
    return type(values[name]) == "userdata" and mortar.vec3(values[name]:unpack()) or values[name]
  end
  return setmetatable({}, {
    __metatable = what,
    __index = core.public("scene", read),
    __newindex = core.public("scene", function(_, name)
      core.misuse(nil, ("cannot set the %s %s: keep your own values in scene.data"):format(
        what, core.describe(name)))
    end),
    __pairs = function()
      local all = {}
      for name in pairs(values) do
        all[name] = read(nil, name)
      end
      return pairs(all)
    end,
  })
end

---@param specs mortar.ValueSpec[]
local function names_of(specs)
  local names = {}
  for i, spec in ipairs(specs) do
    names[i] = spec.name
  end
  return names
end

return function(mortar, core)
  local tasks, schema = core.import "sandbox/tasks", core.import "scene/schema"

  -- A script can write to its `scene`, so what the host relies on is kept here.
  local state = {
    step = 0, dt = 0, is_finished = false, is_setting_up = true,
    params = {}, input = {}, tracks = {}, drawings = {}, camera = {},
    first_reads = {}, -- for each parameter, the step that first read it; -1 for the set-up
  }
  local scene = { data = {}, step = 0, time = 0.0 }
  local methods = {}

  local function check_seconds(seconds, name)
    if type(seconds) ~= "number" or seconds < 0 or seconds ~= seconds then
      core.misuse(nil,
        ("%s must be 0 or more seconds, not %s"):format(name, core.describe(seconds)))
    end
    return math.max(1, math.ceil(seconds / state.dt - 1e-6))
  end

  local function check_function(value, name)
    core.check_function(nil, value or false, name)
  end

  function methods.start(body, ...)
    check_function(body, "the task")
    return tasks.start(state.step, body, ...)
  end

  function methods.wait(seconds)
    local steps = check_seconds(seconds or 0, "the wait")
    tasks.check_inside()
    tasks.sleep_until(state.step + steps)
  end

  function methods.wait_until(condition, timeout)
    check_function(condition, "the condition")
    local last = state.step + check_seconds(timeout or math.huge, "timeout")
    tasks.check_inside()
    local result = condition()
    while not result and state.step < last do
      tasks.sleep_until(state.step + 1)
      result = condition()
    end
    return result or false
  end

  function methods.finish()
    state.is_finished = true
  end

  function methods.track(name, value)
    if type(name) ~= "string" or type(value) ~= "number" then
      core.misuse(nil, ("a track takes a name and a number, not %s and %s"):format(
        core.describe(name), core.describe(value)))
    end
    local track = state.tracks[name] or { steps = {}, values = {} }
    local place = #track.steps + (track.steps[#track.steps] == state.step and 0 or 1)
    state.tracks[name], track.steps[place], track.values[place] = track, state.step, value
  end

  function methods.set_camera(camera)
    state.camera = core.copy(state.camera, schema.check_camera(camera))
  end

  ---@param drawing table a mortar.Drawing, less its style
  ---@param style? string|table a colour, or a table of `color`, `size` and `duration`
  local function draw(drawing, style)
    if type(style) ~= "table" or style[1] then
      style = { color = style }
    end
    core.check_options(nil, style, { "color", "size", "duration" })
    drawing.color = ("#%06x"):format(schema.check_color(style.color or "#ffffff"))
    drawing.size = style.size and schema.check_number(style.size, "size")
    local duration = style.duration or state.is_setting_up and math.huge or 0
    drawing.last_step = state.step + check_seconds(duration, "duration") - 1
    state.drawings[#state.drawings + 1] = drawing
  end

  function methods.draw_line(from, to, style)
    from, to = core.check_vector(nil, from, "from"), core.check_vector(nil, to, "to")
    draw({ type = "line", from = from, to = to }, style)
  end

  function methods.draw_point(position, style)
    draw({ type = "point", position = core.check_vector(nil, position, "position") }, style)
  end

  function methods.draw_text(position, text, style)
    if type(position) == "string" then -- with no position, it goes on the screen
      position, text, style = nil, position, text
    end
    position = position and core.check_vector(nil, position, "position")
    draw({ type = "text", position = position, text = tostring(text) }, style)
  end

  for name, method in pairs(methods) do
    scene[name] = core.public("scene:" .. name, function(self, ...)
      if self ~= scene then
        core.misuse(nil, "self must be the scene (call methods with ':')")
      end
      return method(...)
    end)
  end

  ---@param description mortar.SceneDescription
  ---@param seed integer
  local function prepare(description, seed)
    state.dt, state.camera = description.dt, description.camera
    scene.dt, scene.seed = description.dt, seed
    scene.random = core.import("sandbox/random").new(seed)
    scene.params = view_of(mortar, core, "parameter", state.params, names_of(description.params),
      function(name)
        state.first_reads[name] = state.first_reads[name] or state.is_setting_up and -1
          or state.step
      end)
    scene.input = view_of(mortar, core, "input", state.input,
      #description.input > 0 and names_of(description.input) or nil, function() end)
    for _, spec in ipairs(description.input) do
      state.input[spec.name] = spec.default
    end
  end

  return { scene = scene, state = state, prepare = prepare }
end
