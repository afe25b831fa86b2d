-- Buoyancy, drag and flow, against closed forms. The default pool has its surface at y = 0.
local mortar = require "mortar"
local scenery = require "spec.support.scenery"
require "mortar.spec"

local vec3, quat, pi = mortar.vec3, mortar.quat, math.pi

describe("water", function()
  local world, pool
  before_each(function()
    world = mortar.world { body_capacity = 64, shape_capacity = 64, brick_capacity = 256 }
    pool = world:add_water {}
  end)
  after_each(function() world:destroy() end)

  local function dynamic(position, rotation)
    return world:add_body { type = "dynamic", position = position, rotation = rotation }
  end

  local function block(size, position, density, rotation)
    return (scenery.box(world, size, position, { rotation = rotation }, { density = density }))
  end

  local function tilt_of(body)
    return math.acos(math.min(body:world_vector { 0, 1, 0 }.y, 1))
  end

  describe("is displaced", function()
    it("by a ball's cap", function()
      local ball = scenery.ball(world, 2, { 0, 1.5, 0 })
      assert.near(pi * 0.5 ^ 2 * (2 - 0.5 / 3), ball:submerged_volume(), 1e-6)
    end)

    it("by the quarter of a ball that is over the pool's edge", function()
      local ball = scenery.ball(world, 1, { 50, 0, 0 })
      assert.near(pi / 3, ball:submerged_volume(), 1e-5)
    end)

    it("by a capsule, sunk, upright or lying", function()
      local function volume(y, axis)
        local body = dynamic { 0, y, 0 }
        body:add_capsule { radius = 0.5, center1 = -axis, center2 = axis }
        return body:submerged_volume()
      end
      local ends, disc = 4 / 3 * pi / 8, pi / 4
      assert.near(ends + 2 * disc, volume(-5, vec3(0.6, 0.8, 0)), 1e-5)
      assert.near(ends / 2 + 0.7 * disc, volume(0.3, vec3(0, 1, 0)), 1e-5)
      local segment, cap = (pi / 3 - math.sqrt(3) / 4) / 4, pi * 0.25 ^ 2 * (0.5 - 0.25 / 3)
      assert.near(2 * segment + cap, volume(0.25, vec3(1, 0, 0)), 0.004)
    end)

    it("by the wedge of a tilted box, and the tip of a hull", function()
      local box = block(2, { 0, math.sqrt(2) - 0.5, 0 }, 1, quat.axis_angle({ 0, 0, 1 }, pi / 4))
      assert.near(0.5 ^ 2 * 2, box:submerged_volume(), 1e-5)
      local pyramid = dynamic { 9, -0.5, 0 }
      pyramid:add_hull {
        points = { { 0, 0, 0 }, { 1, 1, 1 }, { -1, 1, 1 }, { 1, 1, -1 }, { -1, 1, -1 } },
      }
      assert.near(0.5 / 3, pyramid:submerged_volume(), 1e-6)
    end)

    it("by just the cells that are solid, however they lie", function()
      local grid, turn = mortar.grid(12, 9, 5), quat.euler(0.4, 1, -0.7)
      local body, expected = dynamic({ 0, 0.1, 0 }, turn), 0
      local cube = block(0.25, { 0, 0, 0 }, 1)
      for i = 0, 12 * 9 * 5 - 1 do
        local x, y, z = i % 12, math.floor(i / 12) % 9, math.floor(i / 108)
        if (x * x + 3 * y + 5 * z) % 7 < 5 then
          grid:set_voxel(x, y, z, 1)
          cube:set_transform(body:world_point(vec3(x + 0.5, y + 0.5, z + 0.5) / 4), turn)
          expected = expected + cube:submerged_volume()
        end
      end
      body:add_volume { grid = grid, cell_size = 0.25 }
      assert.is_true(expected > 1 and expected < grid:voxel_count() / 64 - 1)
      assert.near(expected, body:submerged_volume(), 1e-4)
    end)

    it("once where two boxes overlap, and not by a sensor", function()
      world:add_water { lower = { 49, -10, -1 }, upper = { 60, 0.5, 1 } }
      local box = block({ 4, 2, 4 }, { 50, 0, 0 }, 1)
      box:add_sphere { radius = 3, is_sensor = true }
      assert.near(2 * 1 * 4 + 3 * 1.5 * 2 - 1 * 1 * 2, box:submerged_volume(), 1e-5)
    end)
  end)

  for _, density in ipairs { 1, 30, 250, 600, 900 } do
    it(("floats a slab of density %d at its draught, asleep"):format(density), function()
      local slab = block({ 2, 0.5, 2 }, { 0, 1.5, 0 }, density, quat.euler(0.2, 0, 0.1))
      scenery.settle(world, 600)
      assert.near(0.5 * density / 1000, 0.25 - slab:position().y, 0.004)
      assert.near(0, tilt_of(slab), 0.004)
      end)
  end

  it("floats every kind of shape where it displaces its own mass", function()
    local shapes = {
      add_sphere = { radius = 0.5 },
      add_capsule = { radius = 0.3, center1 = { -1, 0, 0 }, center2 = { 1, 0.4, 0 } },
      add_cylinder = { radius = 0.8, half_height = 0.2 },
      add_volume = { grid = mortar.grid(20, 4, 12):fill_box({ 0, 0, 0 }, { 19, 3, 11 }, 1) },
    }
    for i, kind in ipairs { "add_sphere", "add_capsule", "add_cylinder", "add_volume" } do
      local body = dynamic { 8 * i, -2, 0 }
      shapes[kind].density = 400
      body[kind](body, shapes[kind])
    end
    scenery.settle(world, 900)
    for _, body in ipairs(world:bodies()) do
      assert.near(1, 1000 * body:submerged_volume() / body:mass(), 0.03)
    end
  end)

  it("brings a sunken body of the default density up without throwing it out", function()
    local box, highest = block(0.5, { 0, -4, 0 }, 1), -4
    world:run(300, { each = function() highest = math.max(highest, box:position().y) end })
    assert.is_true(highest < 0.6)
    assert.is_false(box:is_awake())
    assert.near(0.25, box:position().y, 0.004)
  end)

  it("rights a raft, and turns a ballasted one back over", function()
    local raft = block({ 3, 0.3, 2 }, { 0, 0, 0 }, 500, quat.axis_angle({ 1, 0, 0 }, 1.2))
    local keeled = block({ 1, 0.6, 3 }, { 9, 0, 0 }, 200, quat.axis_angle({ 0, 0, 1 }, 2.8))
    keeled:add_sphere { center = { 0, -1.2, 0 }, radius = 0.2, density = 8000 }
    scenery.settle(world, 1200)
    assert.near(0, tilt_of(raft), 0.01)
    assert.near(0, raft:position().y, 0.004)
    assert.near(0, tilt_of(keeled), 0.03)
  end)

  it("heels a square log of half its density onto a corner", function()
    local log = block({ 1, 1, 4 }, { 0, 0, 0 }, 500, quat.axis_angle({ 0, 0, 1 }, 0.1))
    world:enable_sleep(false)
    world:run(1500)
    assert.near(pi / 4, tilt_of(log), 0.01)
  end)

  for _, density in ipairs { 1, 300 } do
    it(("sinks a raft of density %d by the weight of its cargo"):format(density), function()
      local raft = block({ 3, 0.5, 3 }, { 0, 0.25, 0 }, density)
      local crate = block(1, { 0, 1.05, 0 }, 900)
      scenery.settle(world, 900)
      assert.near((raft:mass() + 900) / 9000, 0.25 - raft:position().y, 0.005)
      crate:destroy()
      scenery.settle(world, 900)
      assert.near(raft:mass() / 9000, 0.25 - raft:position().y, 0.005)
    end)
  end

  it("sinks a raft by the weight of a character or a vehicle on it", function()
    for mass, board in pairs {
      [200] = function() world:add_character { position = { 0, 1.31, 0 }, mass = 200 } end,
      [900] = function()
        world:add_vehicle { chassis = block(1, { 0, 1.5, 0 }, 900), wheels = {
          { position = { -1, -0.5, -1 } }, { position = { 1, -0.5, -1 } },
          { position = { -1, -0.5, 1 } }, { position = { 1, -0.5, 1 } },
        } }:set_commands { brake = 1 }
      end,
    } do
      local raft = block({ 3, 0.5, 3 }, { 0, 0.15, 0 }, 200)
      raft:set_sleep_threshold(0.001)
      board()
      world:run(300)
      assert.near((900 + mass) / 9000, 0.25 - raft:position().y, 0.001)
      for _, body in ipairs(world:bodies()) do
        body:destroy()
      end
    end
  end)

  it("pulls a mooring with the whole of a buoy's lift", function()
    local buoy = scenery.ball(world, 0.5, { 0, -3, 0 }, { enable_sleep = false }, { density = 50 })
    local line = world:add_joint {
      type = "rope", body_a = world:add_body { position = { 0, -8, 0 } }, body_b = buoy,
    }
    world:run(240)
    assert.near(950 * 10 * pi / 6, line:reaction_force():length(), 10)
  end)

  it("lets a dense cube sink at the speed at which drag takes its weight", function()
    pool:set_bounds({ -9, -500, -9 }, { 9, 0, 9 })
    local cube = block(1, { 0, -1, 0 }, 2200)
    world:run(480)
    assert.near_vec({ 0, -4, 0 }, cube:linear_velocity(), 0.01) -- v + v^2 / 2 = 1.2 g
  end)

  it("slows a body and its spin at the rate of its drag", function()
    world:add_water { lower = { 100, -9, -9 }, upper = { 200, 9, 9 }, drag = 0.5, form_drag = 0 }
    local cube = block(1, { 110, 0, 0 }, 1000)
    cube:set_linear_velocity { 2, 0, 0 }
    cube:set_angular_velocity { 0, 3, 0 }
    world:run(120)
    assert.near(2 / math.exp(1), cube:linear_velocity().x, 0.005)
    assert.near(3 / math.exp(1), cube:angular_velocity().y, 0.008)
  end)

  it("carries what floats at the speed of its flow, and turns a wheel that dips in it", function()
    local log = block({ 1, 0.4, 2 }, { -40, 0, 9 }, 500)
    scenery.settle(world)
    local wheel = dynamic({ 0, 1.6, 0 }, quat.axis_angle({ 1, 0, 0 }, pi / 2))
    wheel:add_cylinder { radius = 2, half_height = 0.5, segments = 32, density = 100 }
    world:add_joint { type = "revolute", body_a = world:add_body {}, body_b = wheel,
      anchor = wheel:position(), axis = { 0, 0, 1 } }
    pool:set_flow { 2, 0, 0 }
    world:run(480)
    assert.near_vec({ 2, 0, 0 }, log:linear_velocity(), 0.01)
    local spin = wheel:angular_velocity().z
    assert.is_true(spin > 0.4 and spin < 2 / 1.6, spin)
  end)

  it("wakes what it floats when it rises, thickens or goes", function()
    local slab = block({ 2, 0.5, 2 }, { 0, 0, 0 }, 500)
    scenery.settle(world)
    pool:set_bounds({ -50, -10, -50 }, { 50, 2, 50 })
    scenery.settle(world, 600)
    assert.near(2, slab:position().y, 0.005)
    pool:set_density(2000)
    scenery.settle(world, 600)
    assert.near(2.125, slab:position().y, 0.005)
    pool:destroy()
    world:run(30)
    assert.near(-5, slab:linear_velocity().y, 1e-3)
  end)

  it("holds up a sleeper in the very step in which a touch wakes it", function()
    local slab = block({ 2, 0.5, 2 }, { 0, 0, 0 }, 500)
    scenery.settle(world)
    scenery.ball(world, 0.1, { 0, 0.6, 0 })
    for _ = 1, 60 do
      world:run(slab:is_awake() and 0 or 1)
    end
    assert.is_true(slab:is_awake())
    assert.near(0, slab:linear_velocity().y, 0.001)
  end)

  it("floats a hull of cells higher once its ballast is carved away", function()
    local grid = mortar.grid(20, 5, 20):fill_box({ 0, 0, 0 }, { 19, 3, 19 }, 1)
    grid:fill_box({ 7, 4, 7 }, { 12, 4, 12 }, 2)
    local hull = dynamic { 0, 0, 0 }
    local shape = hull:add_volume { grid = grid,
      palette = { { material = "wood", density = 500 }, { material = "metal", density = 8000 } } }
    scenery.settle(world, 600)
    assert.near(-(800 + 288) / 4000, hull:position().y, 0.005)
    shape:clear_box({ 0, 4, 0 }, { 19, 4, 19 })
    scenery.settle(world, 600)
    assert.near(-0.2, hull:position().y, 0.005)
  end)

  it("has its surface on the side that gravity points away from, however far out", function()
    world:set_gravity { 0, 0, -10 }
    world:add_water { lower = { 1e9 - 9, -9, -9 }, upper = { 1e9 + 9, 9, 3 } }
    local slab = block({ 2, 2, 0.5 }, { 1e9, 0, 3.5 }, 250)
    scenery.settle(world, 600)
    assert.near(3.125, slab:position().z, 0.005)
  end)

  it("is found by point and in the world's list", function()
    local pond = world:add_water { lower = { 40, -1, 0 }, upper = { 60, 1, 1 }, flow = { 1, 0, 0 } }
    assert.same({ pool, pond }, world:waters())
    assert.equal(pool, world:water_at { 45, -0.5, 0.5 })
    assert.equal(pond, world:water_at { 45, 0.5, 0.5 })
    assert.is_nil(world:water_at { 0, 0.5, 0 })
    assert.same({ vec3(40, -1, 0), vec3(60, 1, 1) }, { pond:bounds() })
    assert.same({ vec3(1, 0, 0), 1000 }, { pond:flow(), pond:density() })
  end)

  it("refuses a box with no volume, a bad field and a full pool, and changes nothing", function()
    local hash = world:hash()
    assert.error_matches(function() world:add_water { lower = { 0, 0, 0 } } end,
      "upper must be above lower")
    assert.error_matches(function() pool:set_bounds({ 1, 0, 0 }, { 0, 1, 1 }) end,
      "upper must be above lower")
    assert.error_matches(function() world:add_water { density = -1 } end, "density")
    assert.equal(hash, world:hash())
    local _, message, code = mortar.world { water_capacity = 0 }:add_water {}
    assert.equal("capacity", code)
    assert.matches("water_?[cC]apacity", message)
  end)

  it("goes on from a snapshot as it would have", function()
    block({ 3, 0.5, 3 }, { 0, 0.25, 0 }, 200)
    block(1, { 0.4, 1.5, 0 }, 900)
    world:run(45)
    local twin = mortar.world { snapshot = world:snapshot() }
    world:run(60)
    twin:run(60)
    assert.same_world(world, twin)
    twin:waters()[1]:set_flow { 0, 0, 1e-3 }
    assert.are_not.equal(world:hash(), twin:hash())
  end)
end)
