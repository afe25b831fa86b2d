-- world:step with the world's recipe around it, and world:run.
return function(_, core)
  ---@param world mortar.World
  ---@param dt? number
  ---@param substeps? integer
  local function step(world, dt, substeps)
    local recipe = world:recipe()
    -- A step that will be refused must not spawn first.
    if not recipe or not core.is_step_valid(world, dt, substeps) then
      return core.step(world, dt, substeps)
    end
    core.spawn_fragments(world, recipe)
    local stepped, message, code = core.step(world, dt, substeps)
    if not stepped then
      return nil, message, code
    end
    local bodies = core.spawn_fragments(world, recipe)
    if bodies[1] and bodies[1]:is_valid() and bodies[1]:is_debris() then
      world:trim_debris() -- so that the budget holds between steps
    end
    return true
  end

  core.method("step", step)

  core.method("run", function(world, steps, options)
    core.check_count(world, steps, "steps")
    options = core.check_options(world, options, { "dt", "substeps", "each" })
    core.check_function(world, options.each, "each")
    for count = 1, steps do
      local stepped, message, code = step(world, options.dt, options.substeps)
      if not stepped then
        return nil, message, code
      end
      if options.each then
        options.each(world, count)
      end
    end
    return true
  end)
end
