-- mortar.vox.load and world:add_vox.

-- A factor on toughness and strength that no blast overcomes.
local unbreakable = 1e9

-- By palette slot: first, last, material, and how many times tougher than that it is.
local teardown_materials = {
  { 1, 8, "glass" }, { 9, 24, "grass" }, { 25, 40, "dirt" }, { 41, 56, "rock", unbreakable },
  { 57, 72, "wood" }, { 73, 88, "concrete" }, { 89, 104, "brick" }, { 105, 120, "plaster" },
  { 121, 136, "metal" }, { 137, 152, "metal", unbreakable }, { 153, 168, "plastic" },
  { 169, 176, "metal", 2 }, { 177, 184, "concrete", 2 }, { 185, 192, "ice" },
}
local first_ghost_slot, last_ghost_slot = 225, 240

return function(mortar, core)
  ---@param file mortar.Vox
  ---@return table[] palette
  local function teardown_palette(file)
    local palette = core.copy(file.palette)
    for index, look in ipairs(file.looks) do
      for _, range in ipairs(teardown_materials) do
        local name, factor = range[3], range[4]
        if look.slot >= range[1] and look.slot <= range[2] then
          palette[index] = core.copy(palette[index], {
            material = name,
            toughness = factor and factor * mortar.materials[name].toughness,
            strength = factor and factor * mortar.materials[name].strength,
          })
        end
      end
    end
    return palette
  end

  ---@param file mortar.Vox
  ---@return table<integer, true> indices that collide with nothing in Teardown
  local function ghosts_of(file)
    local ghosts = {}
    for index, look in ipairs(file.looks) do
      ghosts[index] = look.slot >= first_ghost_slot and look.slot <= last_ghost_slot or nil
    end
    return ghosts
  end

  ---@param world? mortar.World
  ---@param materials any
  local function check_materials(world, materials)
    if materials ~= nil and materials ~= "teardown" then
      core.misuse(world, "materials must be 'teardown' or nil, not " .. core.describe(materials))
    end
  end

  local function load(path, options)
    if type(path) ~= "string" then
      core.misuse(nil, "path must be a string, not " .. core.describe(path))
    end
    local materials = core.check_options(nil, options, { "materials" }).materials
    check_materials(nil, materials)
    local file, message, code = core.read_vox(path)
    if not file then
      return nil, message, code
    elseif materials then
      file.palette, file.materials = teardown_palette(file), materials
    end
    return file
  end
  mortar.vox = { load = core.public("mortar.vox.load", load) }

  ---The instances that have cells. Those that reach lowest stand on the ground, and since that
  ---support holds a volume by its layer 0, they lose the empty layers under their cells.
  ---@param file mortar.Vox
  ---@param omitted table<integer, true>
  ---@return { name: string?, grid: mortar.Grid, offset: mortar.Vec3, support: string }[]
  local function stand(file, omitted)
    local parts, ground, trimmed = {}, math.huge, {}
    for _, instance in ipairs(file.instances) do
      local known = trimmed[instance.grid] or { core.trim_grid(instance.grid, omitted) }
      trimmed[instance.grid] = known
      if known[1] then
        local offset = mortar.vec3(instance.offset)
        ground = math.min(ground, offset.y + known[2])
        parts[#parts + 1] = { name = instance.name, offset = offset, trimmed = known }
      end
    end
    for _, part in ipairs(parts) do
      local known = part.trimmed
      part.grid, part.support = known[1], "touch"
      if part.offset.y + known[2] == ground then
        known.dropped = known.dropped or known[2] > 0 and core.trim_grid(known[1], {}, true)
        part.grid, part.support = known.dropped or known[1], "bottom"
        part.offset = part.offset + { 0, known[2], 0 }
      end
    end
    return parts
  end

  local function add_volumes(body, parts, fields)
    local shapes = {}
    for i, part in ipairs(parts) do
      local shape, message, code = body:add_volume(core.copy(fields, {
        grid = part.grid,
        support = fields.support or part.support,
        local_position = part.offset * fields.cell_size,
      }))
      if not shape then
        return nil, message, code
      end
      shape.data.name = part.name
      shapes[i] = shape
    end
    return shapes
  end

  ---One call serves every volume of a structure, and leaves them with readings.
  ---@param shapes mortar.Shape[]
  local function calibrate(shapes)
    for _, shape in ipairs(shapes) do
      if shape:stress_summary().reading_count == 0 then
        local fits, message, code = shape:calibrate_stress()
        if not fits then
          return nil, message or "the model needs a larger stress_capacity", code or "capacity"
        end
      end
    end
    return shapes
  end

  local function add_model(world, body_fields, parts, fields, is_calibrated)
    local body, message, code = world:add_body(body_fields)
    if not body then
      return nil, message, code
    end
    local shapes
    shapes, message, code = add_volumes(body, parts, fields)
    if not shapes then
      return nil, message, code
    end
    -- Set again, since each new volume moves the centre of mass.
    local linear, angular = body_fields.linear_velocity, body_fields.angular_velocity
    if body:type() ~= "static" and (linear or angular) then
      body:set_linear_velocity(linear or { 0, 0, 0 })
      body:set_angular_velocity(angular or { 0, 0, 0 })
    end
    if is_calibrated then
      return calibrate(shapes)
    end
    return shapes
  end

  local take_checkpoint = core.world_methods.checkpoint -- which a sandbox replaces

  ---Undoes a change that raises or is refused. Destroying what it made would leave other ids to
  ---come, and so another hash.
  ---@param world mortar.World
  ---@param change function
  local function all_or_nothing(world, change, ...)
    local before, message, code = take_checkpoint(world)
    if not before then
      return nil, message, code
    end
    local hash = world:hash()
    local finished, result
    finished, result, message, code = pcall(change, world, ...)
    if not (finished and result) and world:hash() ~= hash then
      world:restore(before, { keep_events = true })
    end
    before:destroy()
    if not finished then
      error(result, 0)
    elseif not result then
      return nil, message, code
    end
    return result
  end

  -- The file decides each volume's place, and one mass would not say how to share it among them.
  local known_options = {
    "materials", "cell_size", "palette", "support", "stress", "calibrate", "impact_damage",
  }
  for _, names in ipairs { core.body_fields, core.shape_fields } do
    for _, name in ipairs(names) do
      local is_fixed = core.contains({ "local_position", "local_rotation", "mass" }, name)
      known_options[#known_options + 1] = not is_fixed and name or nil
    end
  end

  ---@return table body_fields
  ---@return table volume_fields
  local function split_options(world, options)
    local body_fields, volume_fields = {}, { cell_size = 0.1, palette = {} }
    for key, value in pairs(core.check_options(world, options, known_options)) do
      (core.contains(core.body_fields, key) and body_fields or volume_fields)[key] = value
    end
    check_materials(world, volume_fields.materials)
    for name, kind in pairs { cell_size = "number", palette = "table" } do
      if type(volume_fields[name]) ~= kind then
        core.misuse(world,
          ("%s must be a %s, not %s"):format(name, kind, core.describe(volume_fields[name])))
      end
    end
    if volume_fields.calibrate ~= nil and type(volume_fields.calibrate) ~= "boolean" then
      core.misuse(world,
        "calibrate must be a boolean, not " .. core.describe(volume_fields.calibrate))
    elseif volume_fields.calibrate and not volume_fields.stress then
      core.misuse(world, "calibrate needs stress = true")
    end
    return body_fields, volume_fields
  end

  core.method("add_vox", function(world, source, options)
    local body_fields, fields = split_options(world, options)
    local file = source
    if type(source) == "string" then
      local loaded, message, code = load(source)
      if not loaded then
        return nil, message, code
      end
      file = loaded
    elseif type(file) ~= "table" or not (file.instances and file.palette and file.looks) then
      core.misuse(world, "the first argument must be a path or what mortar.vox.load returned, not "
        .. core.describe(source))
    end

    local is_teardown = fields.materials or file.materials
    local palette = is_teardown ~= file.materials and teardown_palette(file) or file.palette
    fields.palette, fields.materials = core.copy(palette, fields.palette), nil
    local parts = stand(file, is_teardown and ghosts_of(file) or {})
    if #parts == 0 then
      return {}
    end
    local is_calibrated = fields.calibrate
    fields.calibrate = nil
    return all_or_nothing(world, add_model, body_fields, parts, fields, is_calibrated)
  end)
end
