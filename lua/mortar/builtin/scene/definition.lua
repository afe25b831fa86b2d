-- mortar.scene: checks a scene's table where it is written, and describes it to a host.

local fields = {
  "world", "steps", "params", "input", "setup", "tick", "measure",
  "dt", "substeps", "title", "camera", "view",
}
local scene_metatable = { __name = "scene", __metatable = "mortar.scene" }

return function(_, core)
  local schema = core.import "scene/schema"
  local definition = {}

  local function check_type(def, name, kind)
    if def[name] ~= nil and type(def[name]) ~= kind then
      core.misuse(nil, ("%s must be a %s, not %s"):format(name, kind, core.describe(def[name])))
    end
    return def[name]
  end

  ---Raises unless the table is a sound scene.
  ---@param def table
  ---@return mortar.SceneDescription
  function definition.describe(def)
    core.check_options(nil, def or false, fields)
    for _, name in ipairs { "setup", "tick", "measure" } do
      check_type(def, name, "function")
    end
    check_type(def, "world", type(def.world) == "function" and "function" or "table")
    return {
      title = check_type(def, "title", "string"),
      steps = schema.check_number(def.steps or 600, "steps", 0, 1 << 31, "integer"),
      dt = schema.check_number(def.dt or (1 / 60), "dt", 1e-4, 10),
      substeps = schema.check_number(def.substeps or 4, "substeps", 1, 256, "integer"),
      params = schema.read_specs(def.params, "params"),
      input = schema.read_specs(def.input, "input"),
      camera = schema.check_camera(def.camera),
      view = check_type(def, "view", "table") or {},
    }
  end

  ---@param def table
  ---@return table
  function definition.scene(def)
    definition.describe(def)
    return setmetatable(core.copy(def), scene_metatable)
  end

  ---@param value any
  ---@return boolean
  function definition.is_scene(value)
    return type(value) == "table" and getmetatable(value) == scene_metatable.__metatable
  end

  return definition
end
