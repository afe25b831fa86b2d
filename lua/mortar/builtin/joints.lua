-- world:add_joint: one call for every type of joint, with anchors and axes that may be given in the
-- world's frame.

local type_names = {
  "spherical", "revolute", "prismatic", "weld", "distance", "rope", "generic", "wheel", "filter",
  "parallel", "motor", "gear", "pulley",
}

return function(mortar, core)
  ---@param world mortar.World
  ---@param name any
  local function check_type(world, name)
    if not core.contains(type_names, name) then
      core.misuse(world, ("type must be one of %s, not %s%s"):format(table.concat(type_names, ", "),
        core.describe(name), type(name) == "string" and core.suggest(name, type_names) or ""))
    end
  end

  ---@param world mortar.World
  ---@param def table
  ---@param key string
  ---@return mortar.Body
  local function check_body(world, def, key)
    local body = def[key]
    if core.kind_of(body) ~= "body" then
      core.misuse(world, ("%s must be a body, not %s"):format(key, core.describe(body)))
    elseif not body:is_valid() then
      core.misuse(world, key .. " is stale: it has been destroyed")
    end
    return body
  end

  ---@param world mortar.World
  ---@param def table
  ---@param key string that stands for `field`, if it is given
  ---@param field string
  ---@return mortar.Vec3?
  local function stand_in(world, def, key, field)
    if def[key] ~= nil and def[field] ~= nil then
      core.misuse(world, ("%s stands for %s, so give only one of them"):format(key, field))
    end
    return def[key] ~= nil and core.check_vector(world, def[key], key) or nil
  end

  ---Fills in one side's local anchor and axis from those in the world.
  ---@param world mortar.World
  ---@param def table
  ---@param side string
  local function localize(world, def, side)
    local body = check_body(world, def, "body" .. side)
    local anchor, axis = "local_anchor" .. side, "local_axis" .. side
    stand_in(world, def, "anchor", "anchor" .. side)
    local point = stand_in(world, def, "anchor", anchor)
      or stand_in(world, def, "anchor" .. side, anchor)
    def[anchor] = point and body:local_point(point) or def[anchor]

    local key = def.type == "wheel" and side == "_b" and "axle" or "axis"
    local direction = stand_in(world, def, key, axis)
    if direction == mortar.vec3() then
      core.misuse(world, key .. " is zero")
    end
    def[axis] = direction and body:local_vector(direction) or def[axis]
  end

  ---An axis that is given for one body only is the other's too, as they now stand.
  ---@param world mortar.World
  ---@param def table
  ---@param from string
  ---@param to string
  local function share_axis(world, def, from, to)
    local given = def["local_axis" .. from]
    if given ~= nil and def["local_axis" .. to] == nil and def.type ~= "wheel" then
      local axis = core.check_vector(world, given, "local_axis" .. from)
      axis = def["body" .. from]:world_vector(axis)
      def["local_axis" .. to] = def["body" .. to]:local_vector(axis)
    end
  end

  ---@param world mortar.World
  ---@param def table
  ---@return mortar.Vec3 offset of B's anchor from A's, in the world
  local function span_of(world, def)
    local function anchor(side)
      local name = "local_anchor" .. side
      local point = def[name] == nil and mortar.vec3() or core.check_vector(world, def[name], name)
      return def["body" .. side]:world_point(point)
    end
    return anchor "_b" - anchor "_a"
  end

  -- What a type takes from the bodies' present poses, unless it is told otherwise.
  ---@type table<string, fun(world: mortar.World, def: table)>
  local finishers = {}

  function finishers.rope(world, def)
    if def.max_length == nil then
      local is_given = type(def.length) == "number" and def.length > 0 and def.length <= 1e4
      def.max_length = is_given and def.length or math.max(span_of(world, def):length(), 1e-6)
    end
  end

  function finishers.motor(world, def)
    if def.target_position == nil then
      def.target_position = def.body_a:local_vector(span_of(world, def))
    end
    if def.target_rotation == nil then
      def.target_rotation = def.body_a:rotation():inverse() * def.body_b:rotation()
    end
  end

  core.method("add_joint", function(world, options)
    if type(options) ~= "table" then
      core.misuse(world, "the argument must be a table, not " .. core.describe(options))
    end
    local def = core.copy(options)
    check_type(world, def.type)
    localize(world, def, "_a")
    localize(world, def, "_b")
    share_axis(world, def, "_a", "_b")
    share_axis(world, def, "_b", "_a")
    if finishers[def.type] then
      finishers[def.type](world, def)
    end
    return core[("add_%s_joint"):format(def.type == "rope" and "distance" or def.type)](world, def)
  end)
end
