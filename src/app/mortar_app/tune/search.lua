-- Looks in the unit cube for a point whose residuals are all within 1. Destruction makes them rough
-- and stepped, so each batch mixes guesses that trust a local slope with guesses that do not. The
-- guesses depend only on the results so far, and not on how many machines found them.
local search = { batch_size = 8 }

---@class mortar_app.Trial
---@field point number[]
---@field residuals? number[] signed, in tolerances from the middle of each target; nil on failure
---@field cost number 0 if every target is met

local function dot(a, b)
  local sum = 0
  for i = 1, #a do
    sum = sum + a[i] * b[i]
  end
  return sum
end

local function add_scaled(a, scale, b)
  local sum = {}
  for i = 1, #a do
    sum[i] = a[i] + scale * b[i]
  end
  return sum
end

local function clamped(point)
  for i, t in ipairs(point) do
    point[i] = t >= 1 and 1 or t > 0 and t or 0
  end
  return point
end

---The nth of Roberts's sequence, which fills a cube of any dimension evenly.
local function spread(n, dimensions)
  local ratio, point = 2, {}
  for _ = 1, 20 do
    ratio = (1 + ratio) ^ (1 / (dimensions + 1))
  end
  for i = 1, dimensions do
    point[i] = (0.5 + n / ratio ^ i) % 1
  end
  return point
end

---@return { offset: number[], change: number[], length: number }[] others nearest first
local function neighbours(trials, best)
  local list = {}
  for order, trial in ipairs(trials) do
    local offset = add_scaled(trial.point, -1, best.point)
    if trial.residuals and dot(offset, offset) > 0 then
      list[#list + 1] = {
        offset = offset, length = math.sqrt(dot(offset, offset)), order = order,
        change = add_scaled(trial.residuals, -1, best.residuals),
        is_across = dot(trial.residuals, best.residuals) < 0,
      }
    end
  end
  table.sort(list, function(a, b)
    return a.length < b.length or a.length == b.length and a.order < b.order
  end)
  return list
end

---A Newton step. Its slopes come from Broyden updates over the nearest trials, and it is solved by
---projecting onto each residual's plane in turn, which keeps it short and inside the cube.
local function newton(best, near)
  local slopes, point = {}, best.point
  for r = 1, #best.residuals do
    slopes[r] = add_scaled(point, -1, point)
    for _ = 1, 8 do
      for i = math.min(#near, 2 * #point), 1, -1 do
        local error = near[i].change[r] - dot(slopes[r], near[i].offset)
        slopes[r] = add_scaled(slopes[r], error / near[i].length ^ 2, near[i].offset)
      end
    end
  end
  for _ = 1, 100 do
    for r, slope in ipairs(slopes) do
      local left = best.residuals[r] + dot(slope, add_scaled(point, -1, best.point))
      point = dot(slope, slope) > 0 and clamped(add_scaled(point, -left / dot(slope, slope), slope))
        or point
    end
  end
  return point
end

---Guesses between the best trial and the nearest on the far side of the target.
local function bracketed(best, near)
  for _, other in ipairs(near) do
    if other.is_across then
      local secant = -dot(best.residuals, other.change) / dot(other.change, other.change)
      return add_scaled(best.point, secant, other.offset), add_scaled(best.point, 0.5, other.offset)
    end
  end
end

---@param trials mortar_app.Trial[]
---@return mortar_app.Trial? best the earliest of equals
function search.best(trials)
  local best
  for _, trial in ipairs(trials) do
    best = trial.residuals and (not best or trial.cost < best.cost) and trial or best
  end
  return best
end

---The places to try next, the most promising first. It never runs out: a caller skips those that it
---has tried, and stops when its batch is full.
---@param trials mortar_app.Trial[]
---@param start number[] the scene's own values
---@return fun(): number[]
function search.guesses(trials, start)
  local best, dimensions = search.best(trials), #start
  return coroutine.wrap(function()
    local near = best and neighbours(trials, best) or {}
    if #trials == 0 then
      local zero = add_scaled(start, -1, start)
      coroutine.yield(start)
      coroutine.yield(zero)
      coroutine.yield(clamped(add_scaled(zero, 1e9, spread(0, dimensions))))
    elseif best and #near > 0 then
      for _, point in ipairs { newton(best, near), bracketed(best, near) } do
        coroutine.yield(clamped(point))
      end
    end
    -- Around the best, as far out as its neighbours are; and one in three anywhere.
    local reach = #near > 0 and near[math.min(#near, 2 * dimensions)].length
    for n = 1, math.maxinteger do
      local point = spread(#trials + n, dimensions)
      if best and reach and n % 3 ~= 0 then
        local offset = add_scaled(point, -1, spread(0, dimensions))
        point = clamped(add_scaled(best.point, reach * (n % 3 == 1 and 1 or 4), offset))
      end
      coroutine.yield(point)
    end
  end)
end

return search
