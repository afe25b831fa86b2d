-- Brings down a brick wall of 32 welded chunks with a fuse of small charges, on two workers, and
-- saves the run. A recipe of its own breaks each fragment into the bricks that it was built from.
--
--   mortar run examples/wall.lua
--   mortar replay verify wall.mreplay
local mortar = require "mortar"

local vec3 = mortar.vec3
local replay_path = ... or "wall.mreplay"
local columns, rows, cell_size = 8, 4, 0.125
local chunk_width = 16 * cell_size

---One chunk of running bond, two cells thick. A cell's payload is the number of its brick.
---@return mortar.Grid
local function brickwork()
  local grid = mortar.grid(16, 16, 2)
  for course = 0, 7 do
    for left = course % 2 * -2, 15, 4 do
      grid:fill_box({ math.max(left, 0), 2 * course, 0 },
        { math.min(left + 3, 15), 2 * course + 1, 1 }, 100 * course + left + 2)
    end
  end
  return grid
end

---The bounds and the number of cells of what is left of each brick in a fragment.
---@param fragment mortar.Fragment
---@return { lower: mortar.Vec3, upper: mortar.Vec3, count: integer }[]
local function bricks_of(fragment)
  local bricks, by_number = {}, {}
  for x, y, z, number in fragment:cells() do
    local cell = vec3(x, y, z)
    local brick = by_number[number] or { lower = cell, upper = cell, count = 0 }
    if brick.count == 0 then
      by_number[number], bricks[#bricks + 1] = brick, brick
    end
    brick.lower, brick.upper = brick.lower:min(cell), brick.upper:max(cell)
    brick.count = brick.count + 1
  end
  return bricks
end

---A recipe may make any number of bodies. It returns the one that stands for the fragment.
---@type mortar.Recipe
local function into_bricks(fragment, world)
  local pose, body = fragment.parts[1].transform, nil
  for _, brick in ipairs(bricks_of(fragment)) do
    local half_extents = (brick.upper - brick.lower + { 1, 1, 1 }) * cell_size / 2
    body = assert(world:add_body {
      type = "dynamic", tags = { "brick" }, rotation = pose.rotation,
      position = pose * (brick.lower * cell_size + half_extents),
    })
    assert(body:add_box {
      half_extents = half_extents, mass = fragment.mass * brick.count / fragment.count,
    })
  end
  return body
end

local world = mortar.world { workers = 2, recipe = into_bricks }
world:add_body {}:add_plane {}

-- Chunks weld when they sit exactly one chunk's width apart, unturned.
local grid = brickwork()
for row = 0, rows - 1 do
  for column = 0, columns - 1 do
    world:add_body { position = vec3(column, row, 0) * chunk_width }
      :add_chunk { grid = grid, cell_size = cell_size, density = 1800 }
  end
end

local recording = world:record()

-- Each chunk stands on its own bottom layer, so the fuse runs along the foot of every row.
for charge = 0, 4 * columns - 1 do
  for row = 0, rows - 1 do
    world:blast {
      position = { (charge + 0.5) * chunk_width / 4, row * chunk_width + cell_size / 2, 0.1 },
      voxel_carve = 0.26, radius = 1, falloff = 1, impulse_per_area = 400,
    }
  end
  world:run(2)
end
world:run(180)
assert(recording:save(replay_path))

print(("%d chunks became %d bricks, on the %s back end."):format(
  columns * rows, #world:tagged "brick", world:simd()))
print(("Saved %d steps to %s; the last hash is %s."):format(
  world:step_count(), replay_path, world:hash()))

return world
