-- A tall stack of like hulls that falls into a pile: the narrow phase's cost for hulls, with pairs
-- coming and going all the time. The places are those of Box3D's scene of the same name.
local mortar = require "mortar"
local common = require "mortar_app.scenes.common"

local SIDE, LAYERS, RADIUS, POINT_COUNT, MAX_POINTS = 8, 80, 2, 32, 256

local function points_on_sphere()
  local random, points = common.random(2027), {}
  while #points < POINT_COUNT do
    local x, y, z = random(-1, 1), random(-1, 1), random(-1, 1)
    if x * x + y * y + z * z <= 1 then
      points[#points + 1] = mortar.vec3(x, y, z):normalized() * RADIUS
    end
  end
  return points
end

---@param path? string a file with a point on each line
---@return table? points
---@return string? message
local function choose_points(path)
  if not path then
    return points_on_sphere()
  end
  local points = {}
  local read, message = common.read_number_lines(path, function(numbers)
    if #numbers ~= 3 then
      error(("expected 'x y z', found %d numbers"):format(#numbers), 0)
    elseif #points == MAX_POINTS then
      error(("a hull takes at most %d points"):format(MAX_POINTS), 0)
    end
    points[#points + 1] = numbers
  end)
  return read and points or nil, message
end

---@param world mortar.World
---@param points table
---@return mortar.Body[]
local function stack(world, points)
  local hulls = {}
  for i = 0, SIDE * SIDE * LAYERS - 1 do
    local column, row, layer = i % SIDE, i // SIDE % SIDE, i // (SIDE * SIDE)
    local place = mortar.vec3(column - SIDE / 2, layer + 0.5, row - SIDE / 2)
    hulls[i + 1] = assert(world:add_body{ type = "dynamic", position = place * (2 * RADIUS) })
    assert(hulls[i + 1]:add_hull{ points = points, density = 1000, friction = 0.6 })
  end
  return hulls
end

---@type table<string, mortar_app.Scene>
return {
  pile = {
    name = "convex_pile",
    summary = "5,120 hulls of 32 points that fall into a pile.",
    steps = 500,
    skips_first_step = true,
    reads_file = true,
    world = { pair_capacity = 131072 },
    build = function(world, setting)
      local points, message = choose_points(setting.file)
      if not points then
        return nil, message
      end
      common.add_fixed_box(world, { 0, -1, 0 }, { 250, 1, 250 })
      local built, hulls = pcall(stack, world, points)
      if not built then
        return nil, ("%s: %s"):format(setting.file, (tostring(hulls):gsub("^.-:%d+: ", "")))
      end
      return {
        judge = function()
          local mean, lowest = common.heights(hulls)
          return { mean_height = mean, lowest_height = lowest },
            common.off_target("the mean height", mean, 7.4, 1.2)
        end,
      }
    end,
  },
}
