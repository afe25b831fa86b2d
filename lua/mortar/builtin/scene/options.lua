-- What a host passes to a scene, checked: its options, parameters and input.

local default_budget = { instructions = 500000000, seconds = 5, memory = 256 * 1024 * 1024 }
local tool_names = {
  "blast", "carve", "ignite", "extinguish", "throw", "push", "grab", "drag", "release",
}
local deepest_action = 4

return function(_, core)
  local schema = core.import "scene/schema"
  local options = {}

  local function read_budget(given)
    local budget = core.copy(default_budget,
      core.check_options(nil, given, { "instructions", "seconds", "memory" }))
    local check = schema.check_number
    return {
      instructions = check(budget.instructions, "budget.instructions", 1, 1 << 62, "integer"),
      seconds = check(budget.seconds, "budget.seconds", 0),
      memory = check(budget.memory, "budget.memory", 2 << 20, 16 << 30, "integer"),
    }
  end

  ---@param path any
  ---@param given table whose field names have been checked
  ---@return mortar.TakeSettings?
  ---@return string? message
  ---@return mortar.Code?
  function options.settings(path, given)
    if type(path) ~= "string" then
      core.misuse(nil, "path must be a string, not " .. core.describe(path))
    end
    core.check_function(nil, given.print, "print")
    core.check_function(nil, given.watchdog, "watchdog")
    local settings = {
      seed = schema.check_number(given.seed or 0, "seed", nil, nil, "integer"),
      workers = given.workers and schema.check_number(given.workers, "workers", 1, 64, "integer"),
      simd = given.simd, budget = read_budget(given.budget), print = given.print or print,
      watchdog = given.watchdog or function() end,
    }
    local readable, message, code = core.read_file(path)
    if not readable then
      return nil, message, code
    end
    settings.folder, settings.file = core.real_path(path):match("^(.*/)(.*)$")
    settings.folder = settings.folder:gsub("(.)/$", "%1")
    local shown_folder, shown_file = path:match("^(.-)([^/\\]*)$")
    settings.shown_folder = shown_file == settings.file and shown_folder or settings.folder .. "/"
    return settings
  end

  local function check_table(value, name)
    if type(value) ~= "table" then
      core.misuse(nil, ("%s must be a table, not %s"):format(name, core.describe(value)))
    end
    return value
  end

  ---@param description mortar.SceneDescription
  ---@param given any
  ---@return table<string, mortar.Value>
  function options.params(description, given)
    local values = {}
    for name, value in pairs(check_table(given, "params")) do
      local accepted, problem = schema.accept_named(description.params, "parameter", name, value)
      values[name] = problem and core.misuse(nil, problem) or accepted
    end
    return values
  end

  ---Every parameter's value. A choice that an edit of the scene has made wrong gives way.
  ---@param description mortar.SceneDescription
  ---@param chosen table<string, mortar.Value>
  ---@return table<string, mortar.Value>
  function options.with_defaults(description, chosen)
    local values = {}
    for _, spec in ipairs(description.params) do
      values[spec.name] = schema.accept(spec, chosen[spec.name])
      if values[spec.name] == nil then
        values[spec.name] = spec.default
      end
    end
    return values
  end

  ---A copy that the caller cannot change later, with each vector as a list.
  local function plain_copy(value, depth)
    if type(value) == "table" and depth <= deepest_action then
      local copy = {}
      for key, item in pairs(value) do
        copy[plain_copy(key, math.huge)] = plain_copy(item, depth + 1)
      end
      return copy
    elseif type(value) == "userdata" and depth <= deepest_action and not core.kind_of(value) then
      return { core.check_vector(nil, value, "a field of an action"):unpack() }
    elseif not core.contains({ "number", "string", "boolean" }, type(value)) then
      core.misuse(nil, "an action holds only plain data, not " .. core.describe(value))
    end
    return value
  end

  local function check_action(action)
    if not core.contains(tool_names, check_table(action, "an action").tool) then
      core.misuse(nil, ("there is no tool %s%s"):format(
        core.describe(action.tool), core.suggest(tostring(action.tool), tool_names)))
    end
    return plain_copy(action, 1)
  end

  -- A scene that declares no input takes any.
  local function check_input(specs, name, value)
    if #specs == 0 and type(name) == "string" then
      local kind = math.type(value) == "integer" and "integer" or schema.type_of(value)
      kind = (kind == "function" or kind == "thread") and "number" or kind
      specs = { { name = name, type = kind } }
    end
    local accepted, problem = schema.accept_named(specs, "input", name, value)
    return problem and core.misuse(nil, problem) or accepted
  end

  ---@param description mortar.SceneDescription
  ---@param given any values by name, and actions in its list part
  ---@param earlier? mortar.InputFrame what the step has already
  ---@return mortar.InputFrame
  function options.frame(description, given, earlier)
    local frame = core.copy(earlier or {})
    for _, action in ipairs(check_table(given, "the input")) do
      frame[#frame + 1] = check_action(action)
    end
    for name, value in pairs(given) do
      if math.type(name) ~= "integer" or name < 1 or name > #given then
        frame[name] = check_input(description.input, name, value)
      end
    end
    return frame
  end

  ---@param description mortar.SceneDescription
  ---@param given any frames by step, a list of frames that each have a `step`, or one frame
  ---@return table<integer, mortar.InputFrame>
  function options.frames(description, given)
    if type(next(check_table(given, "input"))) == "string" then
      given = { [0] = given }
    end
    local keys, frames = {}, {}
    for key in pairs(given) do
      keys[#keys + 1] = schema.check_number(key, "a step of the input", 0, nil, "integer")
    end
    table.sort(keys)
    for _, key in ipairs(keys) do
      local frame = core.copy(check_table(given[key], "each step of the input"))
      local step = schema.check_number(frame.step or key, "step", 0, nil, "integer")
      frame.step = nil
      frames[step] = options.frame(description, frame, frames[step])
    end
    return frames
  end

  return options
end
