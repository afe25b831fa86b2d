-- Convex stand-ins for a fragment's cells: the points of their hull, and boxes that tile them.
-- All is in whole cells, and no result depends on the order of a Lua table.

local most_hull_points = 256

-- Coordinates, corners included, are below this, so three of them pack into an exact number.
local span = 16384
local strides = { 1, span, span * span }
local corner_offsets = { 0, 1, span, span + 1 }
for i = 1, 4 do
  corner_offsets[i + 4] = corner_offsets[i] + strides[3]
end

---@param key integer
---@return integer x
---@return integer y
---@return integer z
local function unpacked(key)
  return key % span, math.floor(key / span) % span, math.floor(key / strides[3])
end

---Of the points on each line along an axis, keeps the two ends.
---@param keys integer[]
---@param stride integer the axis
---@return integer[]
local function line_ends(keys, stride)
  local places, ends, count = {}, {}, 0 -- a line's ends are at its place and the next
  for i = 1, #keys do
    local key = keys[i]
    local line = key - key % (stride * span) + key % stride
    local place = places[line]
    if not place then
      places[line], ends[count + 1], ends[count + 2], count = count + 1, key, key, count + 2
    elseif key < ends[place] then
      ends[place] = key
    elseif key > ends[place + 1] then
      ends[place + 1] = key
    end
  end
  local distinct = {}
  for i = 1, count do
    if ends[i] ~= ends[i - 1] then
      distinct[#distinct + 1] = ends[i]
    end
  end
  return distinct
end

---Drops the points that lie between two others along an axis, which no hull has as a vertex.
---@param keys integer[]
---@return integer[]
local function outermost(keys)
  return line_ends(line_ends(line_ends(keys, strides[1]), strides[2]), strides[3])
end

---The farthest point along each of 124 directions, scaled to the points' bounds.
---@param points integer[][]
---@param sides integer[]
---@return integer[][]
local function extremes(points, sides)
  local kept, is_kept = {}, {}
  for code = 0, 124 do
    local dx, dy = (code % 5 - 2) / sides[1], (math.floor(code / 5) % 5 - 2) / sides[2]
    local dz = (math.floor(code / 25) - 2) / sides[3]
    local best, farthest = points[1], -math.huge
    for _, point in ipairs(points) do
      local reach = dx * point[1] + dy * point[2] + dz * point[3]
      if reach > farthest then
        best, farthest = point, reach
      end
    end
    if not is_kept[best] then
      kept[#kept + 1], is_kept[best] = best, true
    end
  end
  return kept
end

---@param part mortar.FragmentPart
---@return integer[] keys of its cells, in the engine's order
---@return table<integer, integer> fills by key
local function cells_of(part)
  local keys, fills = {}, {}
  for x, y, z, _, fill in part:cells() do
    local key = x + span * (y + span * z)
    keys[#keys + 1], fills[key] = key, fill
  end
  return keys, fills
end

---At most 256 corners of a part's cells: all the vertices of their hull, if there are so few.
---@param part mortar.FragmentPart
---@return integer[][]
local function hull_points(part)
  local corners = {}
  for _, cell in ipairs(outermost((cells_of(part)))) do
    for corner = 1, 8 do
      corners[#corners + 1] = cell + corner_offsets[corner]
    end
  end
  local points = {}
  for i, key in ipairs(outermost(corners)) do
    points[i] = { unpacked(key) }
  end
  if #points <= most_hull_points then
    return points
  end
  return extremes(points, { (part.upper - part.lower + { 1, 1, 1 }):unpack() })
end

---Whether all the cells of a box are left.
---@param fills table<integer, integer>
---@param first integer the key of its lowest cell
---@param sides integer[]
---@return boolean
local function is_whole(fills, first, sides)
  for z = 0, sides[3] - 1 do
    for y = 0, sides[2] - 1 do
      local row = first + span * (y + span * z)
      for key = row, row + sides[1] - 1 do
        if not fills[key] then
          return false
        end
      end
    end
  end
  return true
end

---Removes the cells of a box.
---@param fills table<integer, integer>
---@param first integer
---@param sides integer[]
---@return integer weight the sum of their fills
local function take(fills, first, sides)
  local weight = 0
  for z = 0, sides[3] - 1 do
    for y = 0, sides[2] - 1 do
      local row = first + span * (y + span * z)
      for key = row, row + sides[1] - 1 do
        weight, fills[key] = weight + fills[key], nil
      end
    end
  end
  return weight
end

---Tiles a part: from the lowest cell that is left, grows a box along x, then y, then z.
---@param part mortar.FragmentPart
---@return { lower: integer[], sides: integer[], weight: integer }[] boxes
---@return integer weight the sum of theirs
local function tile(part)
  local keys, fills = cells_of(part)
  table.sort(keys)
  local boxes, total = {}, 0
  for _, first in ipairs(keys) do
    if fills[first] then
      local sides = { 1, 1, 1 }
      for axis, stride in ipairs(strides) do
        local length = 1
        while is_whole(fills, first + length * stride, sides) do
          length = length + 1
        end
        sides[axis] = length
      end
      local weight = take(fills, first, sides)
      boxes[#boxes + 1] = { lower = { unpacked(first) }, sides = sides, weight = weight }
      total = total + weight
    end
  end
  return boxes, total
end

return function(_, core)
  core.hull_points, core.tile = hull_points, tile
end
