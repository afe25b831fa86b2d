-- The calls that a host makes into a scene's sandbox, in the order in which it makes them. Each
-- returns one plain value. Those after `step` leave no trace that a script could notice.

local deepest_measure = 32

return function(mortar, core, native)
  core.native = native
  local environment = core.import "sandbox/environment"
  local definitions, tasks = core.import "scene/definition", core.import "sandbox/tasks"
  local tools, stage = core.import "sandbox/tools", core.import "sandbox/scene"
  local scene, state = stage.scene, stage.state
  local entries = {}
  local definition, description, world, recipe, pre_solve

  -- The engine holds the callback outside its state, so after a rewind it is set again.
  local set_pre_solve = core.world_methods.set_pre_solve
  core.method("set_pre_solve", function(self, callback)
    local result = set_pre_solve(self, callback)
    pre_solve = callback
    return result
  end)

  local counters, undone = core.world_methods.counters, {}
  core.method("counters", function(self)
    local counts = counters(self)
    for name, count in pairs(undone) do
      counts[name] = counts[name] - count
    end
    return counts
  end)

  ---@return mortar.SceneDescription
  function entries.load(file, seed)
    math.randomseed(seed)
    definition = environment.dofile(file)
    if not definitions.is_scene(definition) then
      error(file .. " must end with `return mortar.scene{ ... }`", 0)
    end
    description = definitions.describe(definition)
    stage.prepare(description, seed)
    return description
  end

  function entries.set_params(values)
    for name, value in pairs(values) do
      state.params[name] = value
    end
  end

  ---Follows a rewind.
  function entries.resume(params, undone_counts)
    entries.set_params(params)
    set_pre_solve(world, pre_solve)
    undone = undone_counts
  end

  ---@return table def for the host to make the world from
  function entries.world_def()
    local def = definition.world or {}
    def = type(def) == "function" and def(scene.params) or def
    if type(def) ~= "table" then
      error("the scene's `world` function must return a table", 0)
    end
    def = core.copy(def)
    recipe, def.recipe = def.recipe == nil and mortar.recipes.voxels {} or def.recipe or nil, nil
    return def
  end

  ---@return boolean is_finished
  function entries.setup()
    world = native.borrow_world()
    getmetatable(world).__close = world.destroy
    world:set_recipe(recipe)
    scene.world = world
    if definition.setup then
      definition.setup(scene)
    end
    state.is_setting_up = false
    return state.is_finished
  end

  local function drop_old_drawings()
    local kept = {}
    for _, drawing in ipairs(state.drawings) do
      kept[#kept + 1] = drawing.last_step >= state.step and drawing or nil
    end
    state.drawings = kept
  end

  ---@param frame mortar.InputFrame
  local function take_input(frame)
    for _, spec in ipairs(description.input) do
      if spec.pulse then
        state.input[spec.name] = spec.default
      end
    end
    for key, value in pairs(frame) do
      if type(key) == "string" then
        state.input[key] = value
      else
        tools.use(world, value)
      end
    end
    tools.hold(world, state.dt)
  end

  local no_input = {}

  ---@return boolean is_finished
  function entries.step(frame)
    drop_old_drawings()
    take_input(frame or no_input)
    tasks.run_due(state.step)
    if definition.tick then
      definition.tick(scene, state.dt)
    end
    assert(world:step(state.dt, description.substeps))
    state.step = state.step + 1
    scene.step, scene.time = state.step, state.step * state.dt
    return state.is_finished
  end

  ---A copy in which no table is in two places. The budget pays for its size as text, so that a
  ---host can walk and print it.
  local function as_tree(value, path, depth)
    native.charge(#path + (type(value) == "string" and #value or 0))
    if type(value) ~= "table" then
      return core.kind_of(value) and tostring(value) or value
    elseif depth > deepest_measure then
      error(("the measure '%s' holds itself, or is nested too deep"):format(path:match "[^.]*"), 0)
    end
    local tree = {}
    for key, item in pairs(value) do
      local name = math.type(key) == "integer" and key or tostring(key)
      tree[name] = as_tree(item, depth == 0 and tostring(name) or path .. "." .. name, depth + 1)
    end
    return tree
  end

  -- It runs the script's code, so a host that will go on rewinds it.
  function entries.measure()
    local measures = definition.measure and definition.measure(scene) or {}
    if type(measures) ~= "table" then
      error("the scene's `measure` must return a table, not " .. core.describe(measures), 0)
    end
    return as_tree(measures, "", 0)
  end

  function entries.read(name)
    return state[name]
  end

  return entries
end
