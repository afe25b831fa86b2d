-- Seeded numbers that are the same on every Lua: Lehmer's generator, whose products stay within a
-- double's integers. Each call returns a function that throws. The multiplier is 16807 by default.
local dice = {}

local MODULUS = 2147483647

local function stream(state, multiplier)
  return function()
    state = state * (multiplier or 16807) % MODULUS
    return state
  end
end

--- Throws a number between `low` and `high`.
function dice.numbers(seed, multiplier)
  local advance = stream(seed, multiplier)
  return function(low, high)
    return low + (high - low) * advance() / MODULUS
  end
end

--- Throws an integer from `low` to `high`, both included.
function dice.integers(seed, multiplier)
  local advance = stream(seed, multiplier)
  return function(low, high)
    return low + advance() % (high - low + 1)
  end
end

--- Throws one item of a list.
function dice.items(seed, multiplier)
  local advance = stream(seed, multiplier)
  advance() -- The first number is only a multiple of a small seed.
  return function(list)
    return list[math.floor(advance() / 1024) % #list + 1]
  end
end

return dice
