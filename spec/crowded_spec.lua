-- What only a crowd reaches: tables whose entries collide, and one change among many sleepers.
local mortar = require "mortar"
local scenery = require "spec.support.scenery"

local function solid(x, y, z)
  return mortar.grid(x, y, z):fill_box({ 0, 0, 0 }, { x - 1, y - 1, z - 1 }, 1)
end

describe("shapes that share a table", function()
  it("keep their own hulls and palettes as their neighbours come and go", function()
    local count = 48
    local world = mortar.world { shape_capacity = 2 * count, volume_capacity = count }
    local body, hulls, volumes = world:add_body {}, {}, {}
    local function add(i)
      hulls[i] = assert(body:add_hull {
        points = { { 0, 0, 0 }, { i, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } })
      volumes[i] = assert(body:add_volume {
        grid = solid(1, 1, 1), palette = { { material = "wood", density = 100 + i } } })
    end
    for i = 1, count do
      add(i)
    end
    for turn = 1, 3 * count do
      local i = turn * 7 % count + 1
      hulls[i]:destroy()
      volumes[i]:destroy()
      add(i)
    end
    for i = 1, count do
      assert.near(i, select(2, hulls[i]:bounds()).x, 1e-3)
      assert.equal(100 + i, volumes[i]:material(0, 0, 0).density)
    end
  end)

  it("keep the planes that were not destroyed", function()
    local world = mortar.world {}
    local body, planes = world:add_body {}, {}
    for i = 1, 3 do
      planes[i] = body:add_plane { offset = i }
    end
    planes[3]:destroy()
    local ball = scenery.ball(world, 0.5, { 0, 4, 0 })
    scenery.settle(world)
    assert.near(2.5, ball:position().y, 0.01)
  end)
end)

describe("a checkpoint", function()
  it("has the second manifold of one moving box among many that sleep", function()
    local world = mortar.world { gravity = { -5, -10, 0 } }
    local corner = solid(8, 8, 200):clear_box({ 1, 1, 0 }, { 7, 7, 199 })
    world:add_body {}:add_volume { grid = corner, support = "fixed" }
    local box
    for i = 1, 20 do
      box = scenery.box(world, 0.4, { 0.3, 0.3, 0.9 * i })
    end
    scenery.settle(world)
    local checkpoints, snapshots = {}, {}
    for i = 1, 10 do
      box:set_linear_velocity { 0, 0, 1 }
      world:step()
      checkpoints[i], snapshots[i] = world:checkpoint(), world:snapshot()
    end
    assert.equal(1, world:counters().awake_body_count)
    for i = 9, 1, -2 do
      assert(world:restore(checkpoints[i]))
      assert.is_true(snapshots[i] == world:snapshot())
    end
  end)
end)
