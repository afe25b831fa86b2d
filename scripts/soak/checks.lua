-- What a long run must keep to. Each check returns nil, or what is wrong.
local checks = {}

local FARTHEST = 1000 -- m from the origin; the lightest chips fly about 200
local DEEPEST = -0.1 -- m; the ground is at 0

-- Each of these counts something that the engine had to leave out.
local LOSSES = {
  "misuse_count", "pairs_dropped", "manifolds_dropped", "fragments_dropped", "fragments_unspawned",
  "voxel_edits_refused", "voxel_carves_dropped", "structures_skipped",
}

---@param body mortar.Body
---@return string?
local function check_body(body)
  local center = body:world_center()
  local sum = center:length() + body:linear_velocity():length() + body:angular_velocity():length()
    + body:rotation():dot(body:rotation()) + body:mass()
  if sum ~= sum or sum == math.huge then
    return ("%s has a number that is not finite"):format(body)
  elseif body:type() ~= "static" and (center.y < DEEPEST or center:length() > FARTHEST) then
    return ("%s is lost at %s"):format(body, center)
  end
end

---Every body is finite and above the ground, and is either debris or one that the host keeps.
---@param world mortar.World
---@param kept_count integer
---@return string?
function checks.world(world, kept_count)
  local bodies, debris_count = world:bodies(), 0
  for _, body in ipairs(bodies) do
    local problem = check_body(body)
    if problem then
      return problem
    end
    debris_count = debris_count + (body:is_debris() and 1 or 0)
  end
  if #bodies - debris_count ~= kept_count then
    return ("%d bodies are not debris, and %d should be"):format(#bodies - debris_count, kept_count)
  elseif debris_count > world:debris_budget().max_bodies then
    return ("%d pieces of debris are past the budget"):format(debris_count)
  end
  local counters = world:counters()
  for _, name in ipairs(LOSSES) do
    if counters[name] > 0 then
      return ("%s is %d"):format(name, counters[name])
    end
  end
end

---@param values number[]
---@param first integer
---@param last integer
local function median(values, first, last)
  local sorted = table.move(values, first, last, 1, {})
  table.sort(sorted)
  return (sorted[(#sorted + 1) // 2] + sorted[#sorted // 2 + 1]) / 2
end

---Compares the last third of a series with the first, in which the pools warm up.
---@param name string
---@param values number[] at least three
---@param factor number the most that the median may grow by
---@return string?
function checks.growth(name, values, factor)
  local third = #values // 3
  local early, late = median(values, 1, third), median(values, #values - third + 1, #values)
  if late > early * factor then
    return ("%s grew from %.4g to %.4g"):format(name, early, late)
  end
end

return checks
