local mortar = require "mortar"
require "mortar.spec"

local vec3 = mortar.vec3

local function block(x, y, z, value)
  return mortar.grid(x, y, z):fill_box({ 0, 0, 0 }, { x - 1, y - 1, z - 1 }, value or 1)
end

local function add_chunk(world, grid, cell_size, position, rotation)
  return world:add_body { position = position, rotation = rotation }
    :add_chunk { grid = grid, cell_size = cell_size or 0.5 }
end

-- Columns of these heights, at x = 0, 2, 4 and so on.
local function columns(...)
  local grid = mortar.grid(16, 16, 1)
  for i, height in ipairs { ... } do
    grid:fill_box({ 2 * i - 2, 0, 0 }, { 2 * i - 2, height - 1, 0 }, 1)
  end
  return grid
end

local function each(list, name)
  local values = {}
  for i, item in ipairs(list) do
    values[i] = item[name]
  end
  return values
end

local function add_cube(world, position)
  local body = world:add_body { type = "dynamic", position = position }
  body:add_box { half_extents = { 0.2, 0.2, 0.2 } }
  return body
end

local function assert_misuse(world, pattern, call)
  local hash, misuses = world:hash(), world:counters().misuse_count
  assert.error_matches(call, pattern)
  assert.same({ hash, misuses + 1 }, { world:hash(), world:counters().misuse_count })
end

describe("a chunk", function()
  it("starts at its shape's origin and runs along +x, +y and +z", function()
    local world <close> = mortar.world {}
    local chunk = add_chunk(world, block(16, 16, 16), 0.5, { 1, 2, 3 })
    local hit = world:cast_ray({ 8.9, 20, 3.1 }, { 0, -20, 0 })
    assert.near_vec({ 8.9, 10, 3.1 }, hit.point, 1e-5)
    assert.equal(vec3(15, 15, 0), hit.cell)
    assert.near_vec({ 1.25, 2.75, 4.25 }, chunk:cell_center(0, 1, 2), 1e-9)
    assert.same({ 16, 16, 16 }, { add_chunk(world, block(1, 2, 3)):size() })
  end)

  it("needs a static body, a solid cell and no sensor", function()
    local world <close> = mortar.world {}
    local static, moving = world:add_body {}, world:add_body { type = "kinematic" }
    assert_misuse(world, "static", function()
      moving:add_chunk { grid = block(1, 1, 1), cell_size = 1 }
    end)
    assert_misuse(world, "no solid cell", function()
      static:add_chunk { grid = mortar.grid(2, 2, 2), cell_size = 1 }
    end)
    assert_misuse(world, "sensor", function()
      static:add_chunk { grid = block(1, 1, 1), cell_size = 1, is_sensor = true }
    end)
    assert_misuse(world, "16 cells", function()
      static:add_chunk { grid = block(17, 1, 1), cell_size = 1 }
    end)
  end)

  it("counts against voxel_capacity until it is destroyed", function()
    local world <close> = mortar.world { voxel_capacity = 1 }
    local first = add_chunk(world, block(1, 1, 1))
    assert.equal("capacity", select(3, add_chunk(world, block(1, 1, 1))))
    assert.equal(0, world:counters().misuse_count)
    first:destroy()
    assert.truthy(add_chunk(world, block(1, 1, 1)))
  end)

  it("has a payload and a fill in each cell, and an emptied cell loses its fill", function()
    local world <close> = mortar.world {}
    local chunk = add_chunk(world, block(2, 1, 1, 0))
    assert.same({ 0, 255 }, { chunk:voxel(1, 0, 0) })
    chunk:set_fill(1, 0, 0, 9)
    chunk:set_voxel(1, 0, 0, 65535)
    assert.same({ 65535, 9 }, { chunk:voxel(1, 0, 0) })
    chunk:clear_voxel(1, 0, 0)
    assert.is_nil(chunk:voxel(1, 0, 0))
    assert.equal("state", select(3, chunk:set_fill(1, 0, 0, 9)))
    chunk:set_voxel(1, 0, 0, 3)
    assert.same({ 3, 255 }, { chunk:voxel(1, 0, 0) })
  end)

  it("refuses a cell out of range, an upside-down box and a fill of 0", function()
    local world <close> = mortar.world {}
    local chunk = add_chunk(world, block(4, 4, 4))
    assert_misuse(world, "x is 16", function() chunk:set_voxel(16, 0, 0, 1) end)
    assert_misuse(world, "z is %-1", function() chunk:clear_voxel(0, 0, -1) end)
    assert_misuse(world, "upper.y", function() chunk:clear_box({ 0, 2, 0 }, { 3, 1, 3 }) end)
    assert_misuse(world, "fill", function() chunk:set_fill(0, 0, 0, 0) end)
  end)

  it("collides as full cells whatever their fill", function()
    local world <close> = mortar.world {}
    add_chunk(world, block(1, 1, 1), 1):set_fill(0, 0, 0, 1)
    local cube = add_cube(world, { 0.5, 1.3, 0.5 })
    world:run(60)
    assert.near(1.2, cube:position().y, 0.006)
  end)

  it("takes any edit, a checkerboard of payloads too, in a world with no brick pool", function()
    local world <close> = mortar.world { brick_capacity = 0, voxel_capacity = 1 }
    local chunk = add_chunk(world, block(1, 1, 1))
    for i = 0, 4095 do
      local x, y, z = i % 16, i // 16 % 16, i // 256
      if (x + y + z) % 2 == 0 then
        assert(chunk:set_voxel(x, y, z, i * 7919 % 65536))
        assert(chunk:set_fill(x, y, z, 1 + i % 255))
      end
    end
    assert.equal(1, chunk:clear_box({ 0, 0, 0 }, { 0, 0, 0 }))
    assert.same({ 127, 1920 }, { chunk:voxel_count(), #world:fragments() })
    assert.equal(0, world:counters().voxel_edits_refused)
  end)

  it("stays a shape when edited to nothing, restores, and can be filled again", function()
    local world <close> = mortar.world {}
    local chunk = add_chunk(world, block(4, 1, 4))
    assert.equal(16, chunk:clear_box({ 0, 0, 0 }, { 15, 15, 15 }))
    assert(world:restore(world:snapshot()))
    local cube = add_cube(world, { 0, 0.3, 0 })
    world:run(30)
    assert.near(0.3 - 1.2604, cube:position().y, 1e-3)
    assert.is_nil(world:cast_ray({ 1, 5, 1 }, { 0, -10, 0 }))
    chunk:set_voxel(2, 0, 2, 1)
    assert.equal(chunk, world:cast_ray({ 1.2, 5, 1.2 }, { 0, -10, 0 }).shape)
  end)

  it("has its cells in the hash, which keeps no trace of one set and cleared", function()
    local world <close> = mortar.world {}
    local chunk = add_chunk(world, block(2, 2, 2))
    local seen = { [world:hash()] = "start" }
    for _, edit in ipairs { { "set_voxel", 5 }, { "set_voxel", 6 }, { "set_fill", 7 } } do
      chunk[edit[1]](chunk, 12, 0, 12, edit[2])
      assert.is_nil(seen[world:hash()])
      seen[world:hash()] = "edited"
    end
    chunk:clear_voxel(12, 0, 12)
    assert.equal("start", seen[world:hash()])
  end)

  it("is missed by a ray that starts inside it", function()
    local world <close> = mortar.world {}
    add_chunk(world, block(4, 4, 4))
    assert.is_nil(world:cast_ray({ 1, 1, 1 }, { 5, 0, 0 }))
  end)

  it("wakes the bodies that touch an edit, and no others", function()
    local world <close> = mortar.world {}
    local floor = add_chunk(world, block(16, 2, 16))
    local near, far = add_cube(world, { 0.5, 1.2, 0.5 }), add_cube(world, { 6, 1.2, 6 })
    for _, edit in ipairs { "set_fill", "set_voxel", "clear_voxel" } do
      world:run(90)
      assert.is_false(near:is_awake())
      floor[edit](floor, 0, 1, 0, edit ~= "clear_voxel" and 7 or nil)
      assert.same({ true, false }, { near:is_awake(), far:is_awake() })
    end
  end)
end)

describe("a chunk's fragments", function()
  it("are what a cut leaves with no path to the bottom layer", function()
    local world <close> = mortar.world {}
    local tower = add_chunk(world, block(4, 8, 4), 0.5, { 10, 0, 0 })
    assert.equal(16, tower:clear_box({ 0, 2, 0 }, { 3, 2, 3 }))
    local fragments = world:fragments()
    assert.same({ 1, 32, 1 }, { #fragments, tower:voxel_count(), world:counters().body_count })
    local top = fragments[1]
    assert.same(
      { tower, 80, 10, vec3(1, 2.75, 1), vec3(11, 2.75, 1), vec3(0, 3, 0), vec3(3, 7, 3) },
      { top.shape, top.count, top.unit_mass, top.local_center, top.center, top.lower, top.upper })
  end)

  it("count a cell at fill / 255, and list payloads and fills by cell index", function()
    local world <close> = mortar.world {}
    local grid = mortar.grid(9, 2, 9):set_voxel(8, 0, 7, 1):set_voxel(8, 1, 7, 300)
      :set_voxel(7, 1, 7, 4):set_voxel(7, 1, 8, 5):set_fill(7, 1, 8, 51)
    add_chunk(world, grid, 1):clear_voxel(8, 0, 7)
    local fragment, cells = world:fragments()[1], {}
    for x, y, z, value, fill in fragment:cells() do
      cells[#cells + 1] = { x, y, z, value, fill }
    end
    assert.same({ { 7, 1, 7, 4, 255 }, { 8, 1, 7, 300, 255 }, { 7, 1, 8, 5, 51 } }, cells)
    assert.near(2.2, fragment.unit_mass, 1e-6)
    assert.near_vec({ 7.5 + 1 / 2.2, 1.5, 7.5 + 0.2 / 2.2 }, fragment.local_center, 1e-6)
  end)

  it("link face to face only", function()
    local world <close> = mortar.world {}
    local chunk = add_chunk(world, columns(1, 1):set_voxel(1, 1, 0, 1))
    chunk:clear_voxel(2, 0, 0)
    assert.same({ vec3(1, 1, 0) }, each(world:fragments(), "lower"))
  end)

  it("include what never stood, at the first edit that empties a cell anywhere", function()
    local world <close> = mortar.world {}
    local chunk = add_chunk(world, columns(1, 1):set_voxel(15, 15, 0, 1), 0.5, { 0, 50, 0 })
    chunk:set_voxel(9, 0, 9, 1)
    chunk:clear_voxel(5, 5, 5)
    assert.equal(0, chunk:clear_box({ 5, 5, 5 }, { 8, 8, 8 }))
    assert.same({}, world:fragments())
    chunk:clear_voxel(0, 0, 0)
    assert.same({ vec3(15, 15, 0) }, each(world:fragments(), "lower"))
    assert.equal(2, chunk:voxel_count())
  end)

  it("come by chunk and then by lowest cell, and add up until a step or a restore", function()
    local world <close> = mortar.world {}
    local first = add_chunk(world, columns(2, 3, 9), 1, { 0, 0, 1 })
    local second = add_chunk(world, columns(4), 1)
    world:carve { position = { 0, 0.5, 1 }, to = { 3, 0.5, 1 }, radius = 0.6 }
    assert.same({ first, first, second }, each(world:fragments(), "shape"))
    first:clear_voxel(4, 0, 0)
    assert.same({ 1, 2, 3, 8 }, each(world:fragments(), "count"))
    local hash = world:hash()
    assert(world:restore(world:snapshot()))
    assert.same({ hash, {} }, { world:hash(), world:fragments() })
  end)

  it("are removed but only counted past fragment_capacity", function()
    local world <close> = mortar.world { fragment_capacity = 2 }
    local chunk = add_chunk(world, columns(2, 3, 4, 5, 6))
    chunk:clear_box({ 0, 0, 0 }, { 15, 0, 0 })
    assert.same({ 1, 2 }, each(world:fragments(), "count"))
    assert.same({ 0, 3 }, { chunk:voxel_count(), world:counters().fragments_dropped })
  end)

  it("have their cells whole or not at all past recipe_capacity", function()
    local world <close> = mortar.world { recipe_capacity = 5 }
    add_chunk(world, columns(4, 5, 3)):clear_box({ 0, 0, 0 }, { 15, 0, 0 })
    assert.same({ true, false, true }, each(world:fragments(), "has_cells"))
    assert.same({ 3, 4, 2 }, each(world:fragments(), "count"))
    assert.equal(vec3(2, 4, 0), world:fragments()[2].upper)
  end)

  it("replay from a snapshot that was taken before they were spawned", function()
    local world <close> = mortar.world {}
    add_chunk(world, block(2, 6, 2)):clear_box({ 0, 2, 0 }, { 1, 2, 1 })
    local twin <close> = mortar.world { snapshot = world:snapshot() }
    world:start_journal()
    world:spawn_fragments(mortar.recipes.box {})
    world:run(20)
    assert(twin:replay_journal(world:stop_journal()))
    assert.same_world(world, twin)
  end)
end)

describe("two chunks", function()
  -- From inside the first, a ray meets the second's face only if the two are not welded.
  local function are_welded(world, cell_size, y)
    local middle = 8 * cell_size
    return not world:cast_ray({ middle, y or middle, middle }, { 16 * cell_size, 0, 0 })
  end

  local function pair(world, cell_size, position, rotation, other_size)
    return add_chunk(world, block(16, 16, 16), cell_size),
      add_chunk(world, block(16, 16, 16), other_size or cell_size, position, rotation)
  end

  it("weld only upright, with one cell size, exactly a width apart along one axis", function()
    for _, case in ipairs {
      { true, 0.5, { 8, 0, 0 } },
      { true, 0.1, { 1.6, 0, 0 } },
      { false, 0.5, { 8.0001, 0, 0 } },
      { false, 0.5, { 8, 0.5, 0 } },
      { false, 0.5, { 8, 0, 0 }, mortar.quat.axis_angle({ 1, 0, 0 }, 1e-4) },
      { false, 0.5, { 8, 0, 0 }, nil, 0.4 },
    } do
      local world <close> = mortar.world {}
      pair(world, table.unpack(case, 2, 5))
      assert.equal(case[1], are_welded(world, case[2]))
    end
  end)

  it("weld by their shapes' frames, on one body too", function()
    local world <close> = mortar.world {}
    local body = world:add_body { position = { -3, 0, 0 } }
    for _, x in ipairs { 3, 11 } do
      body:add_chunk { grid = block(16, 16, 16), cell_size = 0.5, local_position = { x, 0, 0 } }
    end
    assert.is_true(are_welded(world, 0.5))
  end)

  it("weld cell by cell, as the cells now are", function()
    local world <close> = mortar.world {}
    pair(world, 0.5, { 8, 0, 0 }):clear_box({ 15, 8, 0 }, { 15, 8, 15 })
    assert.same({ false, true }, { are_welded(world, 0.5, 4.25), are_welded(world, 0.5, 3.75) })
  end)

  it("weld and part as their bodies move, and weld again after a restore", function()
    local world <close> = mortar.world {}
    local _, second = pair(world, 0.5, { 8, 0, 0 })
    local snapshot = world:snapshot()
    second:body():set_transform({ 8, 1, 0 }, mortar.quat(0, 0, 0, 1))
    assert.is_false(are_welded(world, 0.5))
    assert(world:restore(snapshot))
    assert.is_true(are_welded(world, 0.5))
    second:body():destroy()
    add_chunk(world, block(16, 16, 16), 0.5, { 8, 1, 0 })
    assert.is_false(are_welded(world, 0.5))
  end)

  it("give each other no support through a weld", function()
    local world <close> = mortar.world {}
    local first = pair(world, 0.5, { 8, 0, 0 })
    first:clear_box({ 0, 0, 0 }, { 15, 0, 15 })
    assert.same({ 15 * 256 }, each(world:fragments(), "count"))
  end)
end)

for _, kind in ipairs { "chunk", "volume" } do
  describe("a column asleep on a " .. kind, function()
    for name, layer in pairs { ["the cells under it are cleared"] = 7, ["those fall away"] = 1 } do
      it("falls freely once " .. name, function()
        local world <close> = mortar.world {}
        local body = world:add_body {}
        local tower = body["add_" .. kind](body, { grid = block(4, 8, 4), cell_size = 0.5 })
        local cubes = { add_cube(world, { 1, 4.2, 1 }), add_cube(world, { 1, 4.6, 1 }) }
        world:run(120)
        assert.equal(0, world:counters().awake_body_count)
        local heights = { cubes[1]:position().y, cubes[2]:position().y }
        tower:clear_box({ 0, layer == 7 and 4 or 1, 0 }, { 3, layer, 3 })
        world:run(30)
        for i, cube in ipairs(cubes) do
          assert.near(1.26, heights[i] - cube:position().y, 0.02)
        end
      end)
    end
  end)
end
