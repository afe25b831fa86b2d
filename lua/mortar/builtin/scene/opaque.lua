-- Objects written in Lua whose holder sees their methods, and none of the state behind them.
return function(_, core)
  local opaque = {}

  ---@param name string for `tostring` and for errors
  ---@param methods table<string, function> each takes the state first; `__` starts a metamethod
  ---@return fun(state: table): table wrap
  function opaque.define(name, methods)
    local states = setmetatable({}, { __mode = "k" })
    local metatable = { __name = name, __metatable = name, __index = {} }
    for key, method in pairs(methods) do
      local home = key:sub(1, 2) == "__" and metatable or metatable.__index
      home[key] = core.public(name .. ":" .. key, function(self, ...)
        if not states[self] then
          core.misuse(nil, ("self must be a %s object (call methods with ':')"):format(name))
        end
        return method(states[self], ...)
      end)
    end

    return function(state)
      local object = setmetatable({}, metatable)
      states[object] = state
      return object
    end
  end

  return opaque
end
