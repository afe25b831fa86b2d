-- What the benchmark scenes share: fixed boxes, repeatable random numbers and measures of a pile.
local console = require "mortar_app.console"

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

---@param world mortar.World
---@param clock fun(): number
---@param steps integer
---@return number seconds the mean of that many steps
function common.time_step(world, clock, steps)
  local start = clock()
  for _ = 1, steps do
    world:step(1 / 60, 4)
  end
  return (clock() - start) / steps
end

local function read_numbers(line)
  local numbers = {}
  for word in line:gmatch("%S+") do
    local number = tonumber(word)
    if not number or math.abs(number) > 1e6 then
      error(("'%s' is not a number of at most a million"):format(word:sub(1, 20)), 0)
    end
    numbers[#numbers + 1] = number
  end
  return numbers
end

---Gives the numbers of each line that is not blank to `take`, which raises an error to refuse them.
---@param path string
---@param take fun(numbers: number[])
---@return true?
---@return string? message with the line at fault
function common.read_number_lines(path, take)
  local text, message = console.read_text(path)
  if not text then
    return nil, message
  end
  local line_number = 0
  local read, fault = pcall(function()
    for line in text:gsub("\r\n?", "\n"):gmatch("[^\n]*") do
      line_number = line_number + 1
      local numbers = read_numbers(line)
      if #numbers > 0 then
        take(numbers)
      end
    end
  end)
  if not read then
    return nil, ("%s:%d: %s"):format(path, line_number, fault)
  end
  return true
end

return common
