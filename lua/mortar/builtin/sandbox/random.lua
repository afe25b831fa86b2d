-- scene.random: a stream of its own (SplitMix64), so a library that calls math.random moves no
-- value of the scene's.
return function(mortar, core)
  local Random = {}
  local new ---@type fun(seed: integer): table

  local function bits(self)
    self.state = self.state + 0x9e3779b97f4a7c15
    local z = (self.state ~ self.state >> 30) * 0xbf58476d1ce4e5b9
    z = (z ~ z >> 27) * 0x94d049bb133111eb
    return z ~ z >> 31
  end

  ---From `low` up to, but not including, `high`; 0 and 1 by default.
  function Random:float(low, high)
    low, high = high and low or 0, high or low or 1
    return low + (high - low) * ((bits(self) >> 11) * 0x1p-53)
  end

  ---From `low` to `high`, both included; with one argument, from 1 to that.
  function Random:integer(low, high)
    local first, last = math.tointeger(high and low or 1), math.tointeger(high or low)
    if not (first and last and first <= last and last - first + 1 > 0) then
      core.misuse(nil, ("there is no range of integers from %s to %s"):format(
        core.describe(high and low or 1), core.describe(high or low)))
    end
    return first + (bits(self) >> 1) % (last - first + 1)
  end

  function Random:choice(list)
    return list[#list > 0 and Random.integer(self, #list) or 1]
  end

  function Random:shuffle(list)
    for i = #list, 2, -1 do
      local j = Random.integer(self, i)
      list[i], list[j] = list[j], list[i]
    end
    return list
  end

  ---A unit vector, each as likely as any other.
  function Random:direction()
    local y, angle = Random.float(self, -1, 1), Random.float(self, 2 * math.pi)
    local radius = math.sqrt(1 - y * y)
    return mortar.vec3(radius * math.cos(angle), y, radius * math.sin(angle))
  end

  ---A new stream, whose use does not move this one.
  function Random:fork()
    return new(bits(self))
  end

  ---As math.random, by `scene.random(...)` or `scene:random(...)`.
  function Random:__call(low, high, third)
    if type(low) == "table" then
      low, high = high, third
    end
    return low and Random.integer(self, low, high) or Random.float(self)
  end

  local wrap = core.import("scene/opaque").define("random", Random)
  function new(seed)
    return wrap { state = seed }
  end

  return { new = new }
end
