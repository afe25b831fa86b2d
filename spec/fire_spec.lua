local mortar = require "mortar"
local scenery = require "support.scenery"

local palette = { { material = "wood" }, { material = "concrete" } }

local function solid(x, y, z, value)
  return mortar.grid(x, y, z):fill_box({ 0, 0, 0 }, { x - 1, y - 1, z - 1 }, value or 1)
end

local function add(world, grid, position, body_type, cell_size)
  return world:add_body { position = position, type = body_type }
    :add_volume { grid = grid, palette = palette, cell_size = cell_size }
end

-- Returns the most flames that there were at once.
local function burn_out(world, seconds)
  local most = 0
  for _ = 1, 4 * seconds do
    most = math.max(most, #world:fires())
    world:run(15)
  end
  assert.equal(0, #world:fires())
  return most
end

describe("fire", function()
  it("runs along a beam and burns it all away, whatever its cell size", function()
    for _, cell_size in ipairs { 0.05, 0.1, 0.25, 0.5 } do
      local world = mortar.world {}
      local beam = add(world, solid(math.floor(5 / cell_size + 0.5), 2, 2), nil, nil, cell_size)
      assert.is_true(world:ignite { position = { 0, 0.05, 0.05 }, radius = 0.1 } > 0)
      local whole = beam:voxel_count()
      world:run(60)
      assert.equal(whole, beam:voxel_count())
      burn_out(world, 40)
      assert.equal(0, beam:voxel_count())
    end
  end)

  it("lights only flammable cells that the ball touches and the filter admits, once", function()
    local world = mortar.world {}
    local block = add(world, solid(4, 4, 4))
    add(world, solid(4, 4, 4, 2), { 5, 0, 0 })
    assert.equal(0, world:ignite { position = { 5.2, 0.2, 0.2 }, radius = 1 })
    assert.equal(0, world:ignite { position = { -0.52, 0.2, 0.2 }, radius = 0.5 })
    assert.equal(0, world:ignite { radius = 1, filter = { ignore = { block } } })
    assert.equal(1, world:ignite { position = { 0, 0.2, 0.2 }, radius = 0 })
    assert.equal(0, world:ignite { radius = 1 })
    local flame = world:fires()[1]
    assert.equal(block, flame.shape)
    assert.near(0, flame.position:distance { 0.2, 0.2, 0.2 }, 1e-6)
    assert.error_matches(function() world:ignite { radius = -1 } end, "radius")
  end)

  it("stops at a single layer of concrete, and at a wide gap", function()
    local world = mortar.world {}
    local beam = add(world, solid(30, 3, 3):fill_box({ 13, 0, 0 }, { 13, 2, 2 }, 2))
    local far = add(world, solid(10, 3, 3), { 0, 0, 1.5 })
    world:ignite { radius = 0.1 }
    burn_out(world, 20)
    assert.equal(17 * 9, beam:voxel_count())
    assert.equal(90, far:voxel_count())
  end)

  it("crosses to shapes that touch, and leaps to one just above", function()
    local world = mortar.world {}
    add(world, solid(12, 4, 4))
    local next_to = add(world, solid(12, 4, 4), { 1.2, 0, 0 })
    local above = add(world, solid(12, 2, 4), { 0, 0.8, 0 })
    world:ignite { position = { 0, 0, 0.2 }, radius = 0.1 }
    burn_out(world, 30)
    assert.equal(0, next_to:voxel_count() + above:voxel_count())
  end)

  it("climbs faster than it descends, and runs faster with the wind", function()
    local function reach(sides, axis, wind)
      local world = mortar.world { wind = wind }
      world:add_body { position = mortar.vec3(sides) * -0.05 }:add_volume {
        grid = solid(sides[1], sides[2], sides[3]), palette = palette, support = "fixed" }
      world:ignite { radius = 0.1 }
      world:run(600)
      local lowest, highest = 0, 0
      for _, flame in ipairs(world:fires()) do
        lowest = math.min(lowest, flame.position[axis])
        highest = math.max(highest, flame.position[axis])
      end
      return highest / -lowest
    end
    assert.is_true(reach({ 4, 200, 4 }, 2) > 1.4)
    assert.is_true(reach({ 200, 4, 4 }, 1, { 10, 0, 0 }) > 1.4)
  end)

  it("brings down what it held, as fragments of its own cause", function()
    local world = scenery.floored { recipe = mortar.recipes.voxels {} }
    add(world, solid(12, 24, 12, 2):clear_box({ 0, 0, 0 }, { 11, 19, 11 })
      :fill_box({ 4, 0, 4 }, { 7, 19, 7 }, 1))
    world:ignite { position = { 0.6, 0.2, 0.6 }, radius = 0.3 }
    repeat world:step() until #world:fragments() > 0 or world:step_count() > 600
    assert.equal("fire", world:fragments()[1].cause)
    assert.equal("fire", world:carve_events()[1].cause)
    burn_out(world, 30)
    local slab = world:bodies()[3]
    assert.equal(12 * 4 * 12, slab:shapes()[1]:voxel_count())
    assert.is_true(slab:world_center().y < 0.7)
  end)

  it("follows its cells into a fragment, and goes out if that gets no body", function()
    for recipe, flames in pairs { [mortar.recipes.voxels {}] = 1, [mortar.recipes.hull {}] = 1,
      [function() end] = 0 } do
      local world = mortar.world { recipe = recipe }
      local post = add(world, solid(4, 12, 4))
      world:ignite { position = { 0.2, 1.1, 0.2 }, radius = 0 }
      post:clear_box({ 0, 0, 0 }, { 3, 7, 3 })
      world = mortar.world { snapshot = world:snapshot(), recipe = recipe }
      world:run(60)
      assert.equal(flames, #world:fires())
      assert.is_true(flames == 0 or world:fires()[1].position.y < -3)
      burn_out(world, 10)
    end
  end)

  it("is put out by the ball that lit it, by water, and with its shape", function()
    local world = mortar.world {}
    local wall = add(world, solid(60, 20, 2))
    local ball = { position = { 1, 1, 0 }, radius = 0.6 }
    local lit = world:ignite(ball)
    local elsewhere = world:ignite { position = { 5, 1, 0 } }
    assert.equal(lit, world:extinguish(ball))
    assert.equal(elsewhere, #world:fires())

    local water = world:add_water { lower = { -1, -1, -1 }, upper = { 9, 3, 1 } }
    world:run(16)
    assert.equal(0, #world:fires())
    assert.equal(0, world:ignite(ball))
    water:destroy()
    world:run(600)
    assert.equal(2400, wall:voxel_count())

    world:ignite(ball)
    wall:destroy()
    assert.same({}, world:fires())
  end)

  it("keeps to its cap, counts what it could not light, and still burns on", function()
    local world = mortar.world { fire_capacity = 3 }
    local beam = add(world, solid(40, 2, 2))
    assert.equal(3, world:ignite { radius = 100 })
    assert.is_true(world:counters().fires_dropped > 0)
    assert.equal(3, burn_out(world, 70))
    assert.equal(0, beam:voxel_count())
  end)

  it("moves its only flame on to the next patch, when there is no room for a second", function()
    local world = mortar.world { fire_capacity = 1 }
    local beam = add(world, solid(16, 2, 2))
    assert.equal(1, world:ignite { radius = 0.1 })
    assert.equal(1, burn_out(world, 70))
    assert.equal(0, beam:voxel_count())
  end)

  it("is in snapshots, and one with too many flames is refused", function()
    local world = scenery.floored { recipe = mortar.recipes.voxels {} }
    add(world, solid(24, 24, 2))
    world:ignite { position = { 1, 0, 0 }, radius = 1 }
    for _ = 1, 12 do
      local copy =
        mortar.world { snapshot = world:snapshot(), workers = 2, recipe = world:recipe() }
      world:run(37)
      copy:run(37)
      assert.equal(world:hash(), copy:hash())
      copy:destroy()
    end
    local _, message, code = mortar.world { fire_capacity = 1 }:restore(world:snapshot())
    assert.equal("capacity", code)
    assert.matches("fire_?[cC]apacity", message)
  end)
end)
