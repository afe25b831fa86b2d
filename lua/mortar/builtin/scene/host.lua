-- The commands behind mortar/scene.h. Each gives a result, or nil and why the scripts failed; it
-- raises if the host is at fault.
return function(mortar, options)
  local commands, live = {}, {}

  local function required(text, name)
    return text or error(name .. " is null", 0)
  end

  function commands.open(_, path)
    local opened, message, code = mortar.open(required(path, "path"), options)
    live = opened or code ~= "state" and error(message, 0) or live
    return opened, message
  end

  function commands.seek(step)
    return live:seek(step)
  end

  function commands.set(_, name, text)
    return live:set(required(name, "name"), required(text, "value"))
  end

  function commands.input(_, name, text)
    return live:input { [required(name, "name")] = required(text, "value") }
  end

  function commands.refresh()
    if live:is_stale() then
      return live:reload()
    end
  end

  function commands.measure(_, name)
    local measures, message = live:measures()
    if measures and type(measures[required(name, "name")]) ~= "number" then
      error(("the scene measures no number named '%s'"):format(name), 0)
    end
    return measures and measures[name], message
  end

  return function(command, ...)
    local result, message = commands[command](...)
    return message, result, live.world, live.step, live.is_finished
  end
end
