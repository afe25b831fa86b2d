-- mortar.recipes. Each makes a body at the fragment's centre, turned as its first part is, and has
-- a builder give it shapes. If the builder fails, the body is destroyed again.

---What a builder works with.
---@class mortar.Job
---@field fragment mortar.Fragment
---@field body mortar.Body
---@field shape_fields table the recipe's own

-- The fragment decides these.
local placement = { "position", "rotation", "local_position", "local_rotation" }

-- What can be set on a volume that a body has adopted: these one by one, and the filter.
local settable = {
  "density", "friction", "restitution", "rolling_resistance", "surface_velocity",
  "enable_hit_events", "enable_pre_solve", "impact_damage", "stress",
}
local volume_flags = { "impact_damage", "stress" } -- which no shape def has
local filter_fields = { "category_bits", "mask_bits", "group_index" }

return function(mortar, core)
  local vec3 = mortar.vec3

  ---Starts a shape's table from the part that it stands for.
  ---@param job mortar.Job
  ---@param part mortar.FragmentPart
  ---@param origin mortar.Vector where the shape's origin goes, in the part's cells
  ---@return table
  local function shape_table(job, part, origin)
    local frame = job.body:transform():inverse() * part.transform
    return core.copy({
      friction = part.friction, restitution = part.restitution,
      rolling_resistance = part.rolling_resistance,
      category_bits = part.category_bits, mask_bits = part.mask_bits,
      group_index = part.group_index,
      local_position = frame * (vec3(origin) * part.cell_size),
      local_rotation = part ~= job.fragment.parts[1] and frame.rotation or nil,
    }, job.shape_fields)
  end

  ---The same for a convex shape, which is given its mass since its volume is not the cells'.
  ---@param job mortar.Job
  ---@param part mortar.FragmentPart
  ---@param origin mortar.Vector
  ---@param share number of the part's mass
  ---@return table
  local function convex_table(job, part, origin, share)
    local fragment, def = job.fragment, shape_table(job, part, origin)
    local total = def.mass or def.density and def.density * fragment.unit_mass or fragment.mass
    local part_share = fragment.mass > 0 and part.mass / fragment.mass
      or part.count / fragment.count
    def.mass, def.density = total * part_share * share, nil
    return def
  end

  ---@param job mortar.Job
  ---@param part mortar.FragmentPart
  ---@param lower mortar.Vector
  ---@param sides mortar.Vector
  ---@param share number
  local function add_box(job, part, lower, sides, share)
    local half = vec3(sides) / 2
    local def = convex_table(job, part, half + lower, share)
    def.half_extents = half * part.cell_size
    return job.body:add_box(def)
  end

  ---@param part mortar.FragmentPart
  ---@return mortar.Vec3
  local function sides_of(part)
    return part.upper - part.lower + { 1, 1, 1 }
  end

  -- A builder gives a body one part's shapes, and returns as `add_box` does.
  ---@type table<string, fun(job: mortar.Job, part: mortar.FragmentPart): any, string?, string?>
  local builders = {}

  function builders.box(job, part)
    return add_box(job, part, part.lower, sides_of(part), 1)
  end

  function builders.hull(job, part)
    local sides = sides_of(part)
    if part.count == sides.x * sides.y * sides.z then
      return builders.box(job, part)
    end
    local middle = part.lower + sides / 2
    local def = convex_table(job, part, middle, 1)
    def.points = {}
    for i, corner in ipairs(core.hull_points(part)) do
      def.points[i] = (corner - middle) * part.cell_size
    end
    return job.body:add_hull(def)
  end

  function builders.boxes(job, part)
    local boxes, weight = core.tile(part)
    for _, box in ipairs(boxes) do
      local shape, message, code = add_box(job, part, box.lower, box.sides, box.weight / weight)
      if not shape then
        return nil, message, code
      end
    end
    return true
  end

  -- For a chunk's cells. A payload that is no palette index becomes 1.
  function builders.voxels(job, part)
    local grid = mortar.grid(sides_of(part):unpack())
    local left, bottom, back = part.lower:unpack()
    for x, y, z, payload, fill in part:cells() do
      grid:set_voxel(x - left, y - bottom, z - back, payload <= 255 and math.max(payload, 1) or 1)
      if fill < 255 then
        grid:set_fill(x - left, y - bottom, z - back, fill)
      end
    end
    local def = shape_table(job, part, part.lower)
    def.grid, def.cell_size, def.density = grid, part.cell_size, def.density or part.density
    return job.body:add_volume(def)
  end

  ---@param job mortar.Job
  local function adopt(job)
    local adopted, message, code = core.adopt_fragment(job.body, job.fragment.id)
    local own = job.shape_fields
    for _, shape in ipairs(adopted and next(own) and job.body:shapes() or {}) do
      for _, name in ipairs(settable) do
        if own[name] ~= nil then
          (shape["set_" .. name] or shape["enable_" .. name] or shape[name])(shape, own[name])
        end
      end
      if own.category_bits or own.mask_bits or own.group_index then
        shape:set_filter(own.category_bits or shape:category_bits(),
          own.mask_bits or shape:mask_bits(), own.group_index or shape:group_index())
      end
    end
    return adopted, message, code
  end

  ---@param kind string
  ---@param job mortar.Job
  local function build(kind, job)
    if kind == "voxels" and job.fragment.can_adopt then
      return adopt(job)
    end
    for _, part in ipairs(job.fragment.parts) do
      local built, message, code = builders[job.fragment.has_cells and kind or "box"](job, part)
      if not built then
        return nil, message, code
      end
    end
    return true
  end

  ---@param kind string
  ---@param fragment mortar.Fragment
  ---@param world mortar.World
  ---@param body_fields table
  ---@param shape_fields table
  local function spawn(kind, fragment, world, body_fields, shape_fields)
    local def = core.copy({
      type = "dynamic", position = fragment.center, rotation = fragment.parts[1].transform.rotation,
      tags = fragment.tags,
    }, body_fields)
    if body_fields.tags then
      def.tags = core.copy(fragment.tags)
      for _, tag in ipairs(body_fields.tags) do
        def.tags[#def.tags + 1] = not core.contains(def.tags, tag) and tag or nil
      end
    end
    local linear = def.linear_velocity or fragment.linear_velocity
    local angular = def.angular_velocity or fragment.angular_velocity
    def.linear_velocity, def.angular_velocity = nil, nil

    local body, message, code = world:add_body(def)
    if not body then
      return nil, message, code
    end
    local finished, built
    finished, built, message, code =
      pcall(build, kind, { fragment = fragment, body = body, shape_fields = shape_fields })
    if not (finished and built) then
      body:destroy()
      if not finished then
        error(built, 0)
      end
      return nil, message, code
    end

    -- Set last, since each new shape moves the centre of mass.
    if def.type ~= "static" and (vec3(linear) ~= vec3() or vec3(angular) ~= vec3()) then
      body:set_linear_velocity(linear)
      body:set_angular_velocity(angular)
    end
    return body
  end

  ---@param names string[]
  ---@param known string[] gets those that a recipe may set
  local function allow(names, known)
    for _, name in ipairs(names) do
      known[#known + 1] = not core.contains(placement, name) and name or nil
    end
  end

  core.is_built_in_recipe = setmetatable({}, { __mode = "k" })
  mortar.recipes = {}
  for kind in pairs(builders) do
    local name, known = "mortar.recipes." .. kind, { "min_cells" }
    allow(core.body_fields, known)
    allow(kind == "voxels" and settable or core.shape_fields, known)
    allow(kind == "voxels" and filter_fields or {}, known)

    mortar.recipes[kind] = core.public(name, function(options)
      if core.is_fragment(options) then
        core.misuse(nil, ("this makes a recipe, so pass %s{} and not %s"):format(name, name))
      end
      options = core.check_options(nil, options, known)
      local min_cells = options.min_cells == nil and 1 or options.min_cells
      core.check_count(nil, min_cells, "min_cells")
      local body_fields, shape_fields = {}, {}
      for key, value in pairs(options) do
        (core.contains(core.body_fields, key) and body_fields or shape_fields)[key] = value
      end
      shape_fields.min_cells = nil
      for _, flag in ipairs(volume_flags) do
        if options[flag] ~= nil and type(options[flag]) ~= "boolean" then
          core.misuse(nil, flag .. " must be a boolean, not " .. core.describe(options[flag]))
        end
        shape_fields[flag] = nil
      end
      if next(body_fields) or next(shape_fields) then
        core.check_defs(body_fields, shape_fields)
      end
      for _, flag in ipairs(volume_flags) do
        shape_fields[flag] = options[flag]
      end
      if type(body_fields.tags) == "string" then
        body_fields.tags = { body_fields.tags }
      end

      local recipe = core.public(name, function(fragment, world)
        if not core.is_fragment(fragment) or core.kind_of(world) ~= "world" then
          core.misuse(nil, "a recipe takes a fragment and its world")
        end
        if fragment.count < min_cells then
          return nil
        end
        return spawn(kind, fragment, world, body_fields, shape_fields)
      end)
      core.is_built_in_recipe[recipe] = true
      return recipe
    end)
  end
end
