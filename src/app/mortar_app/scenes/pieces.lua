-- Pieces of rubble, made from random numbers or read from a scene file (see docs/performance.md).
local mortar = require "mortar"
local common = require "mortar_app.scenes.common"

---@class mortar_app.Piece
---@field position mortar.Vec3|number[] of the grid's corner
---@field rotation mortar.Quat|number[]
---@field grid mortar.Grid

---@class mortar_app.Pile
---@field cell_size number
---@field half_width number of the pit
---@field pieces mortar_app.Piece[]

local pieces = {}

local MAX_PIECES, MAX_SIDE = 32000, 64

local function random_rotation(random)
  local x, y, z, w, length
  repeat
    x, y, z, w = random(-1, 1), random(-1, 1), random(-1, 1), random(-1, 1)
    length = math.sqrt(x * x + y * y + z * z + w * w)
  until length > 0.1 and length <= 1
  return mortar.quat(x / length, y / length, z / length, w / length)
end

---A concave lump of about a hundred cells: three balls that all hold the middle cell, so that it
---is one piece. It fits in a ball of 6.5 cells' radius about `center`.
---@param random fun(low: number, high: number): number
---@param center number[]
---@param cell_size number
---@return mortar_app.Piece
function pieces.make(random, center, cell_size)
  local grid = mortar.grid(11, 11, 11)
  for _ = 1, 3 do
    local radius = random(1.75, 2.65)
    local offset = random_rotation(random) * mortar.vec3(radius * random(0.7, 1), 0, 0)
    grid:fill_sphere(mortar.vec3(5, 5, 5) + offset, radius, 1)
  end
  local rotation = random_rotation(random)
  local middle = mortar.vec3(5.5, 5.5, 5.5) * cell_size
  local corner = mortar.vec3(table.unpack(center)) - rotation * middle
  return { position = corner, rotation = rotation, grid = grid }
end

---@param world mortar.World
---@param piece mortar_app.Piece
---@param cell_size number
---@return mortar.Body
function pieces.add(world, piece, cell_size)
  local body = assert(world:add_body{
    type = "dynamic", position = piece.position, rotation = piece.rotation,
  })
  assert(body:add_volume{
    grid = piece.grid, cell_size = cell_size, density = 2000, friction = 0.6,
  })
  return body
end

local function check(condition, format, ...)
  if not condition then
    error(format:format(...), 0)
  end
end

local function is_whole(number, low, high)
  return math.tointeger(number) and number >= low and number <= high
end

local function read_header(n)
  check(#n == 3, "expected 'count cell halfWidth', found %d numbers", #n)
  check(is_whole(n[1], 1, MAX_PIECES), "the count must be from 1 to %d", MAX_PIECES)
  check(n[2] >= 0.001 and n[2] <= 10, "the cell size must be from 0.001 to 10")
  check(n[3] > 0 and n[3] <= 1000, "the half width must be above 0 and at most 1000")
  return { count = n[1], cell_size = n[2], half_width = n[3], pieces = {} }
end

local function read_piece(n)
  check(#n > 11 and #n == 11 + 6 * n[11],
    "expected a pose, a size, a count and that many boxes of six numbers, found %d numbers", #n)
  local length = math.sqrt(n[4] * n[4] + n[5] * n[5] + n[6] * n[6] + n[7] * n[7])
  check(math.abs(length - 1) < 0.01, "the rotation is not a unit quaternion")
  for i = 8, 10 do
    check(is_whole(n[i], 1, MAX_SIDE), "a side must be from 1 to %d cells", MAX_SIDE)
  end
  local grid = mortar.grid(n[8], n[9], n[10])
  for at = 12, #n, 6 do
    for axis = 0, 2 do
      local low, high, last = n[at + axis], n[at + axis + 3], n[8 + axis] - 1
      check(is_whole(low, 0, last) and is_whole(high, low, last),
        "box %d is not inside the piece", at // 6 - 1)
    end
    grid:fill_box({ table.unpack(n, at, at + 2) }, { table.unpack(n, at + 3, at + 5) }, 1)
  end
  local rotation = { n[4] / length, n[5] / length, n[6] / length, n[7] / length }
  return { position = { n[1], n[2], n[3] }, rotation = rotation, grid = grid }
end

---@param path string
---@return mortar_app.Pile?
---@return string? message
function pieces.read(path)
  local pile
  local read, message = common.read_number_lines(path, function(numbers)
    if pile then
      check(#pile.pieces < pile.count, "more than the %d pieces of the first line", pile.count)
      table.insert(pile.pieces, read_piece(numbers))
    else
      pile = read_header(numbers)
    end
  end)
  if not read then
    return nil, message
  elseif not pile then
    return nil, path .. " is empty"
  elseif #pile.pieces < pile.count then
    return nil, ("%s ends after %d of its %d pieces"):format(path, #pile.pieces, pile.count)
  end
  return pile
end

return pieces
