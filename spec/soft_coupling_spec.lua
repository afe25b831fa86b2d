-- Soft bodies among shapes: what they rest on, what they hold, and what holds them.
local mortar = require "mortar"
local scenery = require "spec.support.scenery"
local softs = require "spec.support.softs"
require "mortar.spec"

local quat, pi = mortar.quat, math.pi

describe("a soft body", function()
  local world, ground
  before_each(function()
    world = softs.world()
    ground = world:add_body {}
  end)
  after_each(function() world:destroy() end)

  local function crate(size, position, mass)
    return (scenery.box(world, size, position, nil, { mass = mass }))
  end

  local function hammock()
    local cloth = world:add_cloth { rows = 9, columns = 9 }
    for _, corner in ipairs { 1, 9, 73, 81 } do
      cloth:pin(corner)
    end
    return cloth
  end

  local slab = mortar.grid(16, 2, 16):fill_box({ 0, 0, 0 }, { 15, 1, 15 }, 1)
  local corner = { -2, -0.5, -2 }
  for kind, def in pairs { -- each has its top at y = 0
    plane = {},
    sphere = { radius = 50, center = { 0, -50, 0 } },
    capsule = { radius = 50, center1 = { -1, -50, 0 }, center2 = { 1, -50, 0 } },
    box = { half_extents = { 2, 0.05, 2 }, local_position = { 0, -0.05, 0 } },
    cylinder = { radius = 2, half_height = 1, local_position = { 0, -1, 0 } },
    hull = { points = { { -3, 0, -2 }, { 3, 0, -2 }, { 0, 0, 3 }, { 0, -1, 0 } } },
    mesh = { vertices = { { -3, 0, -2 }, { 0, 0, 3 }, { 3, 0, -2 } }, triangles = { { 1, 2, 3 } } },
    height_field = { heights = { { 0.5, 0.5 }, { 0.5, 0.5 } }, cell_size = 4,
      local_position = corner },
    chunk = { grid = slab, cell_size = 0.25, local_position = corner },
    volume = { grid = slab, cell_size = 0.25, local_position = corner },
  } do
    it("is thrown at a " .. kind .. ", and comes to rest on it", function()
      ground["add_" .. kind](ground, def)
      local down = { 0, -60, 0 }
      local cloth = world:add_cloth { position = { 0, 0.7, 0 }, width = 0.6, length = 0.6,
        rows = 4, columns = 4, linear_velocity = down }
      local rope = world:add_rope { from = { -0.4, 1, 0 }, to = { 0.4, 1, 0 }, segments = 6,
        linear_velocity = down }
      softs.settle(world)
      for _, soft in ipairs { cloth, rope } do
        for _, point in ipairs(soft:particles()) do
          assert.near(0.02, point.y, 0.004)
        end
      end
    end)
  end

  it("passes through sensors and what its filter leaves out", function()
    ground:add_plane { category_bits = 2 }
    ground:add_box { half_extents = { 9, 1, 9 }, is_sensor = true }
    local rope = world:add_rope { from = { 0, 1.5, 0 }, to = { 1, 1.5, 0 }, mask_bits = 1,
      air_drag = 0 }
    world:run(60)
    assert.near(-3.5, rope:particle(1).y, 0.01)
  end)

  it("holds on a slope below the angle of friction, and slides down one above it", function()
    ground:add_plane { friction = 0.5 }
    for _, slope in ipairs { 0.45, 0.7 } do
      world:set_gravity { 10 * slope, -10, 0 }
      local rope = world:add_rope { from = { 0, 0.02, 0 }, to = { 0, 0.02, 1 }, friction = 0.5,
        air_drag = 0, segments = 4 }
      world:run(60)
      assert.near(math.max(slope - 0.5, 0) * 10 / 2, rope:particle(3).x, 0.01)
    end
  end)

  it("rides a conveyor, and a platform that rises", function()
    ground:add_plane { surface_velocity = { 1, 0, 0 } }
    local lift = scenery.box(world, { 2, 1, 2 }, { 0, 1, 9 }, { type = "kinematic" })
    local low = world:add_rope { from = { 0, 0.02, 0 }, to = { 1, 0.02, 0 } }
    local high = world:add_rope { from = { 0, 1.52, 9 }, to = { 0.9, 1.52, 9 } }
    world:run(60)
    assert.near_vec({ 1, 0, 0 }, low:velocities()[9], 0.01)
    assert.is_false(high:is_awake())
    lift:set_linear_velocity { 0, 2, 0 }
    world:run(60)
    assert.near(3.52, high:particle(9).y, 0.005)
  end)

  it("wakes and falls when the cells under it are carved away", function()
    local floor = ground:add_volume { grid = slab, cell_size = 0.25, local_position = corner }
    local rope = world:add_rope { from = { -0.4, 0.1, 0 }, to = { 0.4, 0.1, 0 } }
    softs.settle(world)
    floor:clear_box({ 4, 0, 4 }, { 11, 1, 11 })
    world:run(30)
    assert.is_true(rope:particle(17).y < -1)
  end)

  it("hangs over a bar that is thinner than its links are long", function()
    ground:add_capsule { radius = 0.01, center1 = { 0, -0.2, -1 }, center2 = { 0, -0.2, 1 } }
    local rope = world:add_rope { from = { -1.5, 0, 0 }, to = { 1.5, 0, 0 }, segments = 9 }
    world:run(240)
    assert.near(-0.17, (rope:particle(5).y + rope:particle(6).y) / 2, 0.01)
  end)

  it("catches a ball that is smaller than its mesh, and a piece of a volume", function()
    local cloth = hammock()
    local ball = scenery.ball(world, 0.03, { 0.1, 2, 0.05 }, nil, { density = 8000 })
    local chip = world:add_body { type = "dynamic", position = { -0.4, 1, 0.3 } }
    chip:add_volume { grid = mortar.grid(1, 1, 1):set_voxel(0, 0, 0, 1) }
    world:run(240)
    assert.is_true(ball:position().y > cloth:bounds().y)
    assert.is_true(chip:world_center().y > cloth:bounds().y)
  end)

  for _, mass in ipairs { 0.1, 500 } do
    it(("bears a crate of %g kg as a hammock and as a rug, and drops it when gone"):format(mass),
      function()
        ground:add_plane { offset = -4 }
        local cloth, held = hammock(), crate(0.5, { 0, 0.3, 0 }, mass)
        held:set_linear_damping(2)
        held:set_angular_damping(2)
        world:add_cloth { position = { 5, -3.98, 0 }, rows = 9, columns = 9 }
        local lying = crate(0.6, { 5, -3, 0 }, mass)
        softs.settle(world, 900)
        assert.near(cloth:bounds().y + 0.29, held:position().y, 0.1)
        assert.near(-4 + 0.04 + 0.3, lying:position().y, 0.004)
        cloth:destroy()
        softs.settle(world)
        assert.near(-3.75, held:position().y, 0.005)
      end)
  end

  it("is not crushed flat as a jelly by twice its modulus, and recovers", function()
    ground:add_plane {}
    local jelly = world:add_jelly { position = { 0, 0.52, 0 }, resolution = 4 }
    local press = crate({ 3, 0.2, 3 }, { 0, 1.15, 0 }, 2e4)
    press:set_motion_locks { linear_x = true, linear_z = true, angular_x = true, angular_z = true }
    press:set_linear_damping(10)
    world:run(180)
    assert.is_true(jelly:volume() > 1 / (1 + 2e5 / (1e5 / 0.6))) -- p = K (V0 - V) / V, on 1 m^2
    press:destroy()
    world:run(300)
    assert.near(1, jelly:volume(), 0.03)
  end)

  it("wakes as a curtain, and is carried ahead of a character that walks through", function()
    ground:add_plane {}
    local curtain = world:add_cloth { position = { 1, 1.2, 0 }, rows = 9, columns = 9,
      rotation = quat.euler(0, 0, pi / 2) }
    for row = 1, 9 do
      curtain:pin(9 * row)
    end
    softs.settle(world)
    local walker = world:add_character { position = { 0, 0.91, 0 } }
    world:run(40, { each = function() walker:walk { 2, 0, 0 } end })
    assert.near(4 / 3, walker:position().x, 1e-3)
    assert.is_true(curtain:particle(39).x > walker:position().x + 0.35)
  end)

  it("shares its momentum with a body that it hits, and wakes it", function()
    world:set_gravity { 0, 0, 0 }
    local box = crate(1.5, { 4, 0, 0 }, 300)
    scenery.settle(world)
    local jelly = world:add_jelly { resolution = 2, mass = 200, linear_velocity = { 5, 0, 0 },
      air_drag = 0 }
    world:run(60)
    local momentum = 300 * box:linear_velocity().x
    for _, velocity in ipairs(jelly:velocities()) do
      momentum = momentum + 200 / 8 * velocity.x
    end
    assert.near(1000, momentum, 2)
    assert.is_true(box:linear_velocity().x >= 2 and box:linear_velocity().x <= 4)
  end)

  describe("that is attached", function()
    local function hang(body, length, fields)
      fields = fields or {}
      fields.to = { 0, -length, 0 }
      local rope = world:add_rope(fields)
      rope:pin(1)
      rope:attach(33, body)
      return rope
    end

    for _, mass in ipairs { 0.01, 100, 2000 } do
      it(("stretches under %g kg by Hooke's law"):format(mass), function()
        local load = crate(1, { 0, -3.5, 0 }, mass)
        local rope = hang(load, 3)
        softs.settle(world)
        local stretch = 3 * 10 * (mass + rope:mass() / 2) / 1e6
        assert.near(stretch, -3.5 - load:position().y, 0.0005 + 0.04 * stretch)
        assert.near_vec(load:world_point { 0, 0.5, 0 }, rope:particle(33), 1e-6)
        assert.equal(load, rope:attached_body(33))
      end)
    end

    it("swings a body by its centre as a pendulum", function()
      local bob = scenery.ball(world, 0.3, { 0, -2.5, 0 }, { linear_velocity = { 0.4, 0, 0 } },
        { mass = 400 })
      hang(bob, 2.5, { mass = 1 })
      local period = require("spec.support.rigs").period(world, 600, function()
        return bob:position().x
      end)
      assert.near(pi, period, 0.01 * pi)
    end)

    it("runs over a smooth bar as in Atwood's machine", function()
      local bar = ground:add_capsule { radius = 0.3, center1 = { 0, 0, -1 }, center2 = { 0, 0, 1 } }
      bar:set_friction(0)
      local points, links = {}, {}
      for i = -40, 40 do
        local turn = math.max(math.min(i / 10, 1), -1) * pi / 2
        local drop = math.max(math.abs(i) - 10, 0) * 0.1
        points[#points + 1] = { 0.32 * math.sin(turn), 0.32 * math.cos(turn) - drop, 0 }
        links[#points - 1] = i > -40 and { #points - 1, #points } or nil
      end
      local rope = world:add_soft_body { particles = points, links = links, stiffness = 1e7,
        mass = 1, damping = 0 }
      local light, heavy = crate(0.3, { -0.32, -3.15, 0 }, 60), crate(0.3, { 0.32, -3.15, 0 }, 90)
      rope:attach(1, light)
      rope:attach(81, heavy)
      world:run(45)
      assert.near(-10 * 30 / 151 * 0.75, heavy:linear_velocity().y, 0.15)
      assert.near(10 * 30 / 151 * 0.75, light:linear_velocity().y, 0.15)
    end)

    it("is not pulled through a bar of 1 cm by a tonne on each end", function()
      ground:add_capsule { radius = 0.01, center1 = { 0, -0.05, -9 }, center2 = { 0, -0.05, 9 } }
      local rope, loads = world:add_rope { from = { -2, 0, 0 }, to = { 2, 0, 0 } }, {}
      for i, x in ipairs { -2, 2 } do
        loads[i] = scenery.ball(world, 0.2, { x, 0, 0 }, { linear_damping = 2 },
          { mass = 1000, mask_bits = 0 })
        rope:attach(32 * i - 31, loads[i])
      end
      world:run(240)
      assert.near(-2, (loads[1]:position().y + loads[2]:position().y) / 2, 0.1)
    end)

    it("holds a bridge of planks with its twin, and a character that crosses it", function()
      local ropes, planks = {}, {}
      for side = 1, 2 do
        ropes[side] = world:add_rope { from = { 0, 0, side - 1.5 }, to = { 8, 0, side - 1.5 },
          length = 8.1 }
        ropes[side]:pin(1)
        ropes[side]:pin(33)
      end
      for i = 1, 16 do
        local tie = ropes[1]:particle(2 * i)
        planks[i] = crate({ 0.4, 0.06, 1.2 }, { tie.x, tie.y, 0 }, 8)
        planks[i]:set_motion_locks { angular_z = true }
        ropes[1]:attach(2 * i, planks[i])
        ropes[2]:attach(2 * i, planks[i])
      end
      softs.settle(world, 900)
      local walker = world:add_character { position = planks[3]:world_point { 0, 1, 0 } }
      world:run(180, { each = function()
        walker:walk { 1.5, 0, 0 }
        assert.is_true(walker:is_grounded() and planks[8]:linear_velocity():length() < 3)
      end })
      assert.is_true(walker:position().x > 5)
    end)

    it("tows a crate over the ground, but not through a wall", function()
      ground:add_plane {}
      scenery.box(world, { 1, 0.4, 4 }, { 4, 0.2, 0 }, { type = "static" })
      local load = crate({ 1, 0.5, 1 }, { 0, 0.25, 0 }, 200)
      local tractor = world:add_body { type = "kinematic", linear_velocity = { 1, 0, 0 } }
      local rope = world:add_rope { from = { 0.5, 0.1, 0 }, to = { 8, 0.1, 0 }, mask_bits = 0,
        gravity_scale = 0 }
      rope:attach(1, load)
      rope:attach(33, tractor)
      world:run(120)
      assert.near_vec({ 1, 0, 0 }, load:linear_velocity(), 0.02)
      world:run(70)
      assert.near(3, load:position().x, 0.03)
    end)

    it("moors a buoy under water with the whole of its lift", function()
      world:add_water { lower = { -9, -9, -9 }, upper = { 9, 9, 9 } }
      local buoy = scenery.ball(world, 0.5, { 0, 3.5, 0 }, nil, { density = 100 })
      hang(buoy, -3, { stiffness = 1e5 })
      softs.settle(world)
      assert.near(3 * 900 * 10 * pi / 6 / 1e5, buoy:position().y - 3.5, 0.006)
    end)

    it("lets go of a body that is destroyed, and drops one that is released", function()
      local hook, load = world:add_body {}, crate(1, { 0, -3.5, 0 }, 50)
      local rope = hang(load, 3)
      rope:attach(1, hook)
      softs.settle(world)
      rope:release(33)
      world:run(30)
      assert.near(-5, load:linear_velocity().y, 0.05)
      assert.near_vec({ 0, 0, 0 }, rope:particle(1))
      hook:destroy()
      assert.is_nil(rope:attached_body(1))
      world:run(30)
      assert.is_true(rope:particle(1).y < -1)
    end)

    it("goes with a body that is moved by hand", function()
      local hook, rope = world:add_body {}, world:add_rope { to = { 0, -2, 0 }, damping = 6 }
      rope:attach(1, hook)
      softs.settle(world)
      hook:set_transform({ 0.5, 0, 0 }, quat())
      softs.settle(world)
      assert.near_vec({ 0.5, -2, 0 }, rope:particle(33), 0.03)
    end)

    describe("to a cell", function()
      local arm, rope
      before_each(function()
        local grid = mortar.grid(12, 12, 1):fill_box({ 0, 0, 0 }, { 0, 11, 0 }, 1)
        arm = ground:add_volume { grid = grid:fill_box({ 0, 11, 0 }, { 11, 11, 0 }, 1),
          cell_size = 0.25 }
        rope = world:add_rope { from = { 2.875, 2.75, 0.125 }, to = { 2.875, 1, 0.125 } }
        rope:attach(1, ground)
        softs.settle(world)
      end)

      it("follows it into a fragment's body, across a snapshot", function()
        arm:clear_voxel(5, 11, 0)
        local twin = mortar.world { snapshot = world:snapshot() }
        local piece = world:spawn_fragments(mortar.recipes.voxels {})[1]
        twin:spawn_fragments(mortar.recipes.voxels {})
        local tie = piece:local_point(rope:particle(1))
        world:run(30)
        twin:run(30)
        assert.equal(piece, rope:attached_body(1))
        assert.near_vec(piece:world_point(tie), rope:particle(1), 1e-5)
        assert.is_true(rope:particle(1).y < 1.7)
        assert.same_world(world, twin)
      end)

      it("lets go when it is emptied, or its fragment gets no body", function()
        local start = world:checkpoint()
        for _, x in ipairs { 11, 5 } do
          world:restore(start)
          assert.equal(ground, rope:attached_body(1))
          arm:clear_voxel(x, 11, 0)
          world:run(30)
          assert.is_nil(rope:attached_body(1))
          assert.near(2.75 - 1.25, rope:particle(1).y, 0.02)
        end
      end)
    end)
  end)
end)
