-- world:blast: an explosion in two halves, with the spawning of its fragments between them.

-- The default reach of the push, in carve radii: full strength, then fading. What comes loose lies
-- outside the carve, so the push must reach well past it.
local radius_per_carve, falloff_per_carve = 2, 2

---@param handles? (mortar.Body|mortar.Shape)[]
---@param additions mortar.Body[]
---@return (mortar.Body|mortar.Shape)[]? survivors those that the carve left, and the additions
local function refreshed(handles, additions)
  if not handles then
    return nil
  end
  local survivors = {}
  for _, list in ipairs { handles, additions } do
    for _, handle in ipairs(list) do
      survivors[#survivors + 1] = handle:is_valid() and handle or nil
    end
  end
  return survivors
end

return function(_, core)
  local fields = core.copy(core.explosion_fields)
  table.insert(fields, "recipe")

  core.method("blast", function(world, options)
    local def = core.copy(core.check_options(world, options, fields))
    local recipe, carve = def.recipe, def.voxel_carve
    core.check_function(world, recipe, "recipe")
    def.recipe = nil
    if type(carve) == "number" and carve > 0 and carve < 1e17 then
      def.radius = def.radius == nil and radius_per_carve * carve or def.radius
      def.falloff = def.falloff == nil and falloff_per_carve * carve or def.falloff
    end

    -- A blast that touches nothing, so that a bad push is refused before the carve.
    world:explode {
      impulse_per_area = def.impulse_per_area, soft_push = def.soft_push,
      radius = 0, falloff = 0, filter = { only = {} },
    }
    local carved, message, code =
      world:explode(core.copy(def, { impulse_per_area = 0, soft_push = 0 }))
    if not carved then
      return nil, message, code
    end

    local bodies, refused = core.spawn_fragments(world, recipe)

    def.voxel_carve = 0
    def.filter = def.filter and core.copy(def.filter, {
      ignore = refreshed(def.filter.ignore, {}),
      only = refreshed(def.filter.only, bodies),
    })
    world:explode(def)
    return bodies, refused
  end)
end
