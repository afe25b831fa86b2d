-- What the benchmark scenes share: fixed boxes, repeatable random numbers and measures of a pile.
local common = {}

---@param world mortar.World
---@param position number[]
---@param half_extents number[]
function common.add_fixed_box(world, position, half_extents)
  local body = assert(world:add_body{ position = position })
  assert(body:add_box{ half_extents = half_extents, friction = 0.6 })
end

---The Lehmer generator of Park and Miller, so that a scene is the same in every Lua.
---@param seed integer from 1 to 2^31 - 2
---@return fun(low: number, high: number): number
function common.random(seed)
  return function(low, high)
    seed = seed * 48271 % 2147483647
    return low + (high - low) * seed / 2147483647
  end
end

---@param bodies mortar.Body[]
---@return number mean the mean height of the centres of mass
---@return number lowest
function common.heights(bodies)
  local sum, lowest = 0, math.huge
  for _, body in ipairs(bodies) do
    local height = body:world_center().y
    sum, lowest = sum + height, math.min(lowest, height)
  end
  return sum / #bodies, lowest
end

---@param what string
---@param actual number
---@param expected number
---@param tolerance number
---@return string? fault
function common.off_target(what, actual, expected, tolerance)
  if math.abs(actual - expected) <= tolerance then
    return nil
  end
  return ("%s is %.4f, not %g +- %g"):format(what, actual, expected, tolerance)
end

---Steps until every body sleeps.
---@param world mortar.World
---@param last_step integer the step count at which to give up
---@return boolean asleep
function common.settle(world, last_step)
  while world:counters().awake_body_count > 0 do
    if world:step_count() >= last_step then
      return false
    end
    assert(world:step(1 / 60, 4))
  end
  return true
end

return common
