-- Helpers for the other files of this folder. The build compiles them all into the module, which
-- runs them in order of name. Each returns a function of `mortar` and of `core`, a table that
-- scripts never see (its C half is src/lua/core.c).
return function(_, core)
  ---Adds a method to worlds, or replaces one.
  ---@param name string
  ---@param method function
  function core.method(name, method)
    core.world_methods[name] = core.public("world:" .. name, function(world, ...)
      core.check_world(world)
      return method(world, ...)
    end)
  end

  ---@param source table
  ---@param changes? table
  ---@return table
  function core.copy(source, changes)
    local result = {}
    for key, value in pairs(source) do
      result[key] = value
    end
    for key, value in pairs(changes or {}) do
      result[key] = value
    end
    return result
  end

  ---@param names string[]
  ---@param name any
  ---@return boolean
  function core.contains(names, name)
    for _, known in ipairs(names) do
      if known == name then
        return true
      end
    end
    return false
  end

  ---Raises unless `options` is nil or a table whose keys are all among `names`.
  ---@param world? mortar.World counts the misuse
  ---@param options any
  ---@param names string[]
  ---@return table options
  function core.check_options(world, options, names)
    if options ~= nil and type(options) ~= "table" then
      core.misuse(world, "the argument must be a table, not " .. core.describe(options))
    end
    for key in pairs(options or {}) do
      if not core.contains(names, key) then
        core.misuse(world, ("the argument has the unknown field %s%s"):format(
          core.describe(key), type(key) == "string" and core.suggest(key, names) or ""))
      end
    end
    return options or {}
  end

  ---@param world? mortar.World
  ---@param value any
  ---@param name string
  function core.check_count(world, value, name)
    if type(value) ~= "number" or value < 0 or value % 1 ~= 0 then
      core.misuse(world,
        ("%s must be a whole number, 0 or more, not %s"):format(name, core.describe(value)))
    end
  end

  ---@param world? mortar.World
  ---@param value any nil passes
  ---@param name string
  function core.check_function(world, value, name)
    if value ~= nil and type(value) ~= "function" then
      core.misuse(world, ("%s must be a function, not %s"):format(name, core.describe(value)))
    end
  end
end
