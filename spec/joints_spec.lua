-- What each type of joint holds, against closed forms.
local mortar = require "mortar"
local rigs = require "spec.support.rigs"
require "mortar.spec"

local vec3, quat, pi = mortar.vec3, mortar.quat, math.pi
local ball, block, join, gap = rigs.ball, rigs.block, rigs.join, rigs.gap
local x_axis, y_axis, z_axis = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)

describe("a joint", function()
  local world, ground
  before_each(function()
    world = mortar.world { enable_sleep = false }
    ground = world:add_body {}
  end)
  after_each(function() world:destroy() end)

  local function weightless()
    world:set_gravity { 0, 0, 0 }
  end

  for _, kind in ipairs { "spherical", "revolute" } do
    it(kind .. " swings a pendulum at its period, and keeps its swing", function()
      local bob = ball(world, { 2 * math.sin(0.1), -2 * math.cos(0.1), 0 }, 3, 0.5)
      join(kind, ground, bob, { anchor = { 0, 0, 0 } })
      local widest = 0
      local period = rigs.period(world, 1200, function()
        widest = world:step_count() > 1000 and math.max(widest, bob:position().x) or 0
        return bob:position().x
      end)
      assert.near(2 * pi * math.sqrt((4 + 0.4 * 0.25) / 20) * (1 + 0.01 / 16), period, 2e-3)
      assert.near(2 * math.sin(0.1), widest, 2e-3)
    end)
  end

  describe("spherical", function()
    it("keeps its axes within the cone, on every heading", function()
      weightless()
      for heading = 0, 5 do
        local arm = ball(world, { 3 * heading, -1, 0 }, 1, 0.3)
        local joint = join("spherical", ground, arm,
          { anchor = { 3 * heading, 0, 0 }, axis = y_axis, enable_cone = true, cone_angle = 0.5 })
        world:run(90, { each = function()
          arm:apply_force { 5 * math.cos(heading), 0, 5 * math.sin(heading) }
        end })
        assert.near(0.5, joint:swing_angle(), 2e-3)
        assert.near(-math.cos(0.5), arm:position().y, 2e-3)
        arm:destroy()
      end
    end)

    it("has a cone that can be set, and turned on and off", function()
      weightless()
      local arm = ball(world, { 0, -1, 0 }, 1, 0.3)
      local joint = join("spherical", ground, arm, { anchor = { 0, 0, 0 }, axis = y_axis })
      local function swing(steps)
        world:run(steps, { each = function() arm:apply_force { 5, 0, 0 } end })
        return joint:swing_angle()
      end
      joint:set_cone_angle(0.3)
      joint:enable_cone(true)
      assert.near(0.3, swing(90), 2e-3)
      joint:enable_cone(false)
      assert.is_true(swing(30) > 0.6)
    end)

    it("stops a twist at both limits, however it is swung", function()
      weightless()
      local arm = ball(world, { 0, 0, 0 }, 1, 0.5)
      local joint = join("spherical", ground, arm,
        { axis = x_axis, enable_limit = true, lower_angle = -0.3, upper_angle = 0.8 })
      arm:set_transform({ 0, 0, 0 }, quat.axis_angle(z_axis, 1))
      for torque, stop in pairs { [0.5] = 0.8, [-0.5] = -0.3 } do
        arm:set_angular_damping(3)
        world:run(120, { each = function()
          arm:apply_torque(arm:world_vector { torque, 0, 0 })
        end })
        assert.near(stop, joint:angle(), 2e-3)
      end
    end)

    it("springs back to its first pose", function()
      weightless()
      local arm = block(world, { 1, 0, 0 }, { 1, 0.2, 0.1 })
      join("spherical", ground, arm,
        { anchor = { 0, 0, 0 }, enable_spring = true, hertz = 2, damping_ratio = 1 })
      arm:apply_angular_impulse { 0.1, 5, -4 }
      world:run(5)
      assert.is_true(arm:position():distance { 1, 0, 0 } > 0.1)
      world:run(240)
      assert.near_quat(quat(), arm:rotation(), 1e-3)
    end)
  end)

  describe("revolute", function()
    -- 12 kg, and 1 m from its hinge to its far edge.
    local moment = 12 * (1 + 0.01) / 12 + 12 * 0.25
    local function hang_door(def)
      local door = block(world, { 0.5, 0, 0 }, { 0.5, 1, 0.05 }, 12)
      def.anchor, def.axis = { 0, 0, 0 }, y_axis
      return join("revolute", ground, door, def), door
    end

    it("speeds up by its motor's torque over the moment about the hinge", function()
      local joint, door = hang_door { enable_motor = true, motor_speed = 3, max_motor_effort = 8 }
      world:run(60)
      assert.near(8 / moment, door:angular_velocity().y, 5e-3)
      assert.near(4 / moment, joint:angle(), 1e-2)
      assert.near(8, joint:motor_effort(), 1e-4)
      world:run(60)
      assert.near(3, door:angular_velocity().y, 1e-3)
      joint:set_motor_speed(-1)
      joint:set_max_motor_effort(1000)
      world:run(5)
      assert.near(-1, door:angular_velocity().y, 1e-3)
    end)

    it("reports the force and the torque that hold the door up", function()
      local joint = hang_door {}
      world:run(30)
      assert.near_vec({ 0, 120, 0 }, joint:reaction_force(), 0.05)
      assert.near_vec({ 0, 0, 60 }, joint:reaction_torque(), 0.05)
    end)

    for _, range in ipairs { { -0.4, 1.2 }, { 0, 0 }, { -3, pi } } do
      it(("stops at %g and at %g"):format(range[1], range[2]), function()
        local joint = hang_door { enable_limit = true, lower_angle = range[1],
          upper_angle = range[2], enable_motor = true, max_motor_effort = 200 }
        for side, speed in ipairs { -10, 10 } do
          joint:set_motor_speed(speed)
          world:run(90)
          assert.near(0, math.sin((joint:angle() - range[side]) / 2), 1e-3)
        end
      end)
    end

    it("rings at its spring's frequency, about its target", function()
      local joint = hang_door { enable_spring = true, hertz = 1.5, target_angle = 0.3 }
      assert.near(1 / 1.5, rigs.period(world, 300, function() return joint:angle() - 0.3 end), 2e-3)
    end)

    it("reads every angle", function()
      local joint, door = hang_door {}
      for angle = -3.1, 3.1, 0.1 do
        door:set_transform({ 0, 0, 0 }, quat.axis_angle(y_axis, angle))
        assert.near(angle, joint:angle(), 2e-6)
      end
    end)

    it("works between bodies that are locked to a plane", function()
      local locks = { linear_z = true, angular_x = true, angular_y = true }
      local upper, lower = ball(world, { 1, 0, 0 }), ball(world, { 2, 0, 0 })
      upper:set_motion_locks(locks)
      lower:set_motion_locks(locks)
      join("revolute", ground, upper, { anchor = { 0, 0, 0 } })
      local knee = join("revolute", upper, lower, { anchor = { 1, 0, 0 } })
      world:run(40)
      assert.is_true(lower:position().y < -1.2)
      assert.is_true(gap(knee) < 2e-3)
    end)
  end)

  describe("prismatic", function()
    local slope = vec3(3, -4, 0) / 5

    it("slides at the share of gravity along its axis, and does not turn", function()
      local car = block(world, { 0, 1, 0 }, { 0.2, 0.2, 0.2 }, 5)
      local joint = join("prismatic", ground, car, { anchor = { 0, 0, 0 }, axis = slope })
      world:run(60)
      assert.near_vec(slope * 8, car:linear_velocity(), 5e-3)
      assert.near(4, joint:translation(), 0.03)
      assert.near_quat(quat(), car:rotation(), 1e-3)
    end)

    it("lifts with a strong motor, gives way with a weak one, and stops at both limits", function()
      local car = ball(world, { 0, 0, 0 }, 5)
      local joint = join("prismatic", ground, car, { axis = y_axis, enable_motor = true,
        motor_speed = 1, max_motor_effort = 60, enable_limit = true,
        lower_translation = -0.5, upper_translation = 2 })
      world:run(60)
      assert.near(1, car:linear_velocity().y, 1e-3)
      assert.near(50, joint:motor_effort(), 0.01)
      world:run(120)
      assert.near(2, joint:translation(), 1e-3)
      joint:set_max_motor_effort(40)
      world:run(30)
      assert.near(-1, car:linear_velocity().y, 1e-2)
      world:run(120)
      assert.near(-0.5, joint:translation(), 1e-3)
    end)

    it("keeps an undamped spring ringing, and sags by g over omega squared", function()
      local joint = join("prismatic", ground, ball(world, { 0, 0, 0 }, 7),
        { axis = y_axis, enable_spring = true, hertz = 2 })
      local sag, lowest = 10 / (4 * pi) ^ 2, 0
      local period = rigs.period(world, 600, function() return joint:translation() + sag end)
      assert.near(0.5, period, 1e-3)
      world:run(60, { each = function() lowest = math.min(lowest, joint:translation()) end })
      assert.near(-2 * sag, lowest, 0.03 * sag)
      joint:set_spring(2, 1)
      world:run(120)
      assert.near(-sag, joint:translation(), 1e-4)
    end)
  end)

  it("weld holds the pose that it is made in, wherever its anchors are", function()
    local beam = block(world, { 2, 1, 0 }, { 1, 0.1, 0.1 }, 4)
    local turn = quat.euler(0.3, 1, -2)
    beam:set_transform({ 2, 1, 0 }, turn)
    local joint = join("weld", ground, beam)
    world:run(120)
    assert.near_vec({ 2, 1, 0 }, beam:position(), 1e-3)
    assert.near_quat(turn, beam:rotation(), 1e-3)
    assert.near_vec({ 0, 40, 0 }, joint:reaction_force(), 0.01)
  end)

  describe("distance", function()
    it("is a rod of its present length, which pushes as well as pulls", function()
      local bob = ball(world, { 0, 3, 0 })
      local joint = join("distance", ground, bob)
      world:run(60)
      assert.near(3, joint:length(), 1e-6)
      assert.near(3, bob:position().y, 1e-3)
    end)

    it("is free within a range, and stops at both its ends", function()
      local bob = ball(world, { 0, -2, 0 })
      local joint = join("distance", ground, bob, { min_length = 1, max_length = 3 })
      world:run(60)
      assert.near(3, joint:translation(), 1e-3)
      world:set_gravity { 0, 10, 0 }
      world:run(60)
      assert.near(1, joint:translation(), 1e-3)
    end)

    it("rings at its spring's frequency between two free bodies", function()
      weightless()
      local joint = join("distance", ball(world, { 0, 0, 0 }, 1), ball(world, { 2.2, 0, 0 }, 5),
        { length = 2, enable_spring = true, hertz = 3 })
      local period = rigs.period(world, 200, function() return joint:translation() - 2 end)
      assert.near(1 / 3, period, 1e-3)
    end)

    it("as a rope goes slack, holds a heavy ball steady, and winches it", function()
      local bob = ball(world, { 0, -1, 0 }, 5000, 0.5)
      local rope = join("rope", ground, bob, { length = 5 })
      world:run(30)
      assert.near(-5, bob:linear_velocity().y, 1e-3)
      assert.equal(0, rope:reaction_force():length())
      world:run(90)
      assert.near_vec({ 0, -5, 0 }, bob:position(), 1e-3)
      assert.near_vec({ 0, 50000, 0 }, rope:reaction_force(), 5)
      world:run(180, { each = function(_, step) rope:set_length(5 - step / 60) end })
      world:run(30)
      assert.near(-2, bob:position().y, 1e-3)
      rope:set_length(1)
      world:run(60, { each = function() assert.is_true(bob:position().y < -0.99) end })
      assert.near(-1, bob:position().y, 1e-3)
    end)
  end)

  describe("generic", function()
    local names = { "linear_x", "linear_y", "linear_z", "angular_x", "angular_y", "angular_z" }
    for i, name in ipairs(names) do
      local axis = ({ x_axis, y_axis, z_axis })[(i - 1) % 3 + 1]

      it("drives and limits " .. name .. ", and locks the rest", function()
        local body = ball(world, { 0, 0, 0 }, 1, 0.5)
        local joint = join("generic", ground, body, {
          [name] = { mode = "limited", lower = -0.5, upper = 1 },
          enable_motor = true, motor_axis = name, max_motor_effort = 50,
        })
        for speed, stop in pairs { [2] = 1, [-2] = -0.5 } do
          joint:set_motor_speed(speed)
          world:run(90)
          assert.near_vec(axis * (i <= 3 and stop or 0), body:position(), 2e-3)
          assert.near_quat(quat.axis_angle(axis, i <= 3 and 0 or stop), body:rotation(), 5e-3)
        end
        joint:set_axis_range(name, { mode = "free" })
        joint:set_motor_speed(2)
        world:run(300)
        local velocity = i <= 3 and body:linear_velocity() or body:angular_velocity()
        assert.near_vec(axis * 2, velocity, 1e-3)
      end)
    end
  end)

  describe("wheel", function()
    it("rides its suspension, spins on its axle, and steers", function()
      local wheel = ball(world, { 0, 0, 0 }, 10, 0.4)
      local joint = join("wheel", ground, wheel, { hertz = 2, enable_motor = true,
        motor_speed = 20, max_motor_effort = 100 })
      world:run(180)
      assert.near(-10 / (4 * pi) ^ 2, joint:translation(), 1e-4)
      assert.near_vec({ 0, 0, 20 }, wheel:angular_velocity(), 1e-2)
      joint:set_steering(0.5, 200)
      joint:set_limits(-0.02, 0.1)
      joint:enable_limit(true)
      world:run(60)
      assert.near(0.5, joint:steering_angle(), 2e-3)
      assert.near_vec(quat.axis_angle(y_axis, 0.5) * z_axis * 20, wheel:angular_velocity(), 0.1)
      assert.near(-0.02, joint:translation(), 1e-3)
    end)

    it("drives a car at its wheels' rim speed", function()
      ground:add_plane { friction = 1 }
      local car = block(world, { 0, 0.7, 0 }, { 1.5, 0.2, 0.7 }, 400)
      for i = 0, 3 do
        local hub = vec3(i % 2 * 2 - 1, 0.4, i // 2 * 2 - 1)
        join("wheel", car, ball(world, hub, 20, 0.4), { anchor = hub, axis = y_axis, axle = z_axis,
          hertz = 5, enable_motor = true, motor_speed = -10, max_motor_effort = 150 })
      end
      world:run(300)
      assert.near_vec({ 4, 0, 0 }, car:linear_velocity(), 0.03)
    end)
  end)

  it("filter holds nothing, and parallel only the axes", function()
    local free, level = ball(world, { 0, 0, 0 }), ball(world, { 5, 0, 0 })
    join("filter", ground, free)
    join("parallel", ground, level, { axis = y_axis })
    level:set_angular_velocity { 1, 2, 3 }
    world:run(60)
    assert.near(-10, free:linear_velocity().y, 1e-3)
    assert.near(-10, level:linear_velocity().y, 1e-3)
    assert.near_vec({ 0, 2, 0 }, level:angular_velocity(), 1e-2)
  end)

  describe("motor", function()
    it("holds its first pose, and then reaches a target", function()
      local hand = block(world, { 1, 2, 3 }, { 0.3, 0.2, 0.1 }, 2)
      local joint = join("motor", ground, hand, { max_force = 100, max_torque = 10 })
      world:run(30)
      assert.near_vec({ 1, 2, 3 }, hand:position(), 1e-3)
      local turn = quat.euler(1, -2, 0.5)
      joint:set_target({ -2, 4, 0 }, turn)
      world:run(150)
      assert.near_vec({ -2, 4, 0 }, hand:position(), 1e-3)
      assert.near_quat(turn, hand:rotation(), 1e-3)
    end)

    it("exerts no more than its budgets, on any heading", function()
      weightless()
      local hand = ball(world, { 0, 0, 0 }, 2)
      local joint = join("motor", ground, hand, { target_position = { 50, 50, 50 }, max_force = 6 })
      world:run(60)
      assert.near_vec(vec3(1, 1, 1):normalized() * 3, hand:linear_velocity(), 1e-2)
      assert.near(6, joint:reaction_force():length(), 1e-3)
    end)

    it("sags by its spring", function()
      local hand = ball(world, { 0, 0, 0 }, 2)
      join("motor", ground, hand,
        { max_force = 1e3, enable_spring = true, hertz = 2, damping_ratio = 1 })
      world:run(180)
      assert.near(-10 / (4 * pi) ^ 2, hand:position().y, 1e-4)
    end)
  end)

  it("gear keeps its ratio under load, and does not drift in a minute", function()
    local small, large = ball(world, { 0, 0, 0 }, 1, 0.3), ball(world, { 2, 0, 0 }, 20, 0.9)
    local drive = join("revolute", ground, small,
      { enable_motor = true, motor_speed = 9, max_motor_effort = 50 })
    local brake = join("revolute", ground, large,
      { anchor = { 2, 0, 0 }, enable_motor = true, max_motor_effort = 6 })
    join("gear", small, large, { ratio = 3 })
    world:run(3600)
    assert.near(-3, large:angular_velocity().z, 1e-3)
    assert.near(2, drive:motor_effort(), 1e-2)
    assert.near(0, math.sin((drive:angle() + 3 * brake:angle()) / 2), 1e-3)
  end)

  it("pulley is Atwood's machine, and keeps its length while its loads swing", function()
    local a, b = ball(world, { -1, -5, 0 }, 3), ball(world, { 1, -5, 0 }, 4)
    local tops = { vec3(-1, 0, 0), vec3(1, 0, 0) }
    join("pulley", a, b, { ground_anchor_a = tops[1], ground_anchor_b = tops[2], ratio = 2 })
    world:run(60)
    -- With tension T on A and 2 T on B: (10 - T / 3) + 2 (10 - 2 T / 4) = 0, so T = 22.5.
    assert.near(-2.5, a:linear_velocity().y, 5e-3)
    assert.near(1.25, b:linear_velocity().y, 5e-3)

    a:shapes()[1]:set_density(b:shapes()[1]:density() / 2)
    a:set_linear_velocity { 0, 0, 1.2 }
    b:set_linear_velocity { 0, 0, -1 }
    world:run(1800, { each = function()
      assert.near(15, a:position():distance(tops[1]) + 2 * b:position():distance(tops[2]), 1e-3)
    end })
  end)

  describe("among many", function()
    for _, kind in ipairs{ "revolute", "weld" } do
      it("holds a crooked chain of thin rods, as a " .. kind, function()
        local chains = {}
        for chain = 1, 8 do
          local last, tip = ground, vec3(20 * chain, 0, 0)
          for link = 1, 8 do
            local turn = quat.euler(chain * link, 2 * chain + link, 3 * link)
            local half = turn * vec3(0.3, 0, 0)
            local rod = world:add_body{ type = "dynamic", position = tip + half, rotation = turn }
            rod:add_box{ half_extents = { 0.3, 0.01, 0.01 }, density = 1000, group_index = -1 }
            assert(world:add_joint{ type = kind, body_a = last, body_b = rod, anchor = tip,
              axis = kind == "revolute" and quat.euler(link, chain, 0) * x_axis or nil })
            last, tip = rod, tip + 2 * half
          end
          chains[chain] = last
        end
        world:run(400, { each = function()
          for chain, last in ipairs(chains) do
            assert.is_true(last:position():distance(vec3(20 * chain, 0, 0)) < 8 * 0.6)
          end
        end })
      end)
    end

    -- Links of 1 kg and 0.5 m, laid out along a direction from the origin.
    local function chain(count, direction)
      local joints, last = {}, ground
      for i = 1, count do
        local link = world:add_body { type = "dynamic", position = direction * (0.5 * i - 0.25) }
        link:add_capsule { radius = 0.05, center1 = direction * -0.2, center2 = direction * 0.2,
          mass = 1 }
        joints[i] = join("spherical", last, link, { anchor = direction * (0.5 * i - 0.5) })
        last = link
      end
      return joints, last
    end

    it("bears the weight of all that hangs from it", function()
      local joints = chain(20, -y_axis)
      world:run(300)
      for i, joint in ipairs(joints) do
        assert.near_vec({ 0, 10 * (21 - i), 0 }, joint:reaction_force(), 0.5)
      end
    end)

    it("keeps a whipping chain together, and gives it no energy", function()
      local joints = chain(30, x_axis)
      world:run(900, { each = function()
        local energy = 0
        for _, joint in ipairs(joints) do
          local link = joint:body_b()
          energy = energy + 10 * link:position().y + link:linear_velocity():length() ^ 2 / 2
          assert.is_true(gap(joint) < 0.05)
        end
        assert.is_true(energy < 1)
      end })
    end)

    for _, mass in ipairs { 50, 500 } do
      it(("swings a ball of %d links' mass steadily"):format(mass), function()
        local direction = vec3(0.6, -0.8, 0)
        local joints, last = chain(10, direction)
        local bob = ball(world, direction * 5.4, mass, 0.4)
        join("spherical", last, bob, { anchor = direction * 5 })
        world:run(900, { each = function()
          assert.is_true(bob:position():length() < 5.45 + 0.003 * mass)
          assert.is_true(bob:position().y < -4.2)
          for _, joint in ipairs(joints) do
            assert.is_true(joint:body_b():angular_velocity():length() < 5)
          end
        end })
      end)
    end

    for count, radius in pairs { [100] = 2, [30] = 5 } do
      it(("hangs still as one of %d on a light hub"):format(count), function()
        local hub = ball(world, { 0, 0, 0 }, 50, 1)
        local top, spokes = join("weld", ground, hub), {}
        for i = 1, count do
          local rim = quat.axis_angle(y_axis, 2 * pi * i / count) * x_axis * radius
          spokes[i] = join("distance", hub, ball(world, rim - y_axis, 1, 0.04), { anchor_a = rim })
        end
        world:run(300)
        assert.near_vec({ 0, 500 + 10 * count, 0 }, top:reaction_force(), 1)
        for _, spoke in ipairs(spokes) do
          assert.near_vec({ 0, 10, 0 }, spoke:reaction_force(), 0.05)
        end
      end)
    end

    it("lets a ragdoll fall, stay whole and within its limits, and sleep", function()
      world:enable_sleep(true)
      ground:add_plane {}
      local joints = {}
      local function limb(parent, from, to, mass, kind, def)
        local half = (vec3(to) - from) / 2
        local body = world:add_body { type = "dynamic", position = half + from }
        body:add_capsule { radius = 0.06, center1 = half * -0.7, center2 = half * 0.7, mass = mass,
          rolling_resistance = 0.05 }
        def.anchor, def.axis, def.enable_limit = from, def.axis or half, true
        joints[#joints + 1] = join(kind, parent, body, def)
        return body
      end
      local function socket()
        return { enable_cone = true, cone_angle = 1, lower_angle = -0.4, upper_angle = 0.4 }
      end
      local torso = block(world, { 0, 2.2, 0 }, { 0.18, 0.3, 0.1 }, 35)
      limb(torso, { 0, 2.5, 0 }, { 0, 2.8, 0 }, 5, "spherical", socket())
      for side = -1, 1, 2 do
        local arm = limb(torso, { 0.2 * side, 2.45, 0 }, { 0.5 * side, 2.45, 0 }, 2, "spherical",
          socket())
        limb(arm, { 0.5 * side, 2.45, 0 }, { 0.85 * side, 2.45, 0 }, 1.5, "revolute",
          { axis = y_axis * side, upper_angle = 2.4 })
        local leg = limb(torso, { 0.1 * side, 1.9, 0 }, { 0.1 * side, 1.45, 0 }, 8, "spherical",
          socket())
        limb(leg, { 0.1 * side, 1.45, 0 }, { 0.1 * side, 1, 0 }, 4, "revolute",
          { axis = x_axis, upper_angle = 2.4 })
      end
      torso:apply_linear_impulse_at_point({ 60, 0, 150 }, { 0.1, 2.4, 0 })
      world:run(600, { each = function()
        for _, joint in ipairs(joints) do
          -- A sweep stops a limb at the floor, for one step, before the rest of the body.
          local has_landed = world:step_count() > 90
          local overswing = joint:swing_angle() - (joint:type() == "revolute" and 0 or 1)
          assert.is_true(gap(joint) < (has_landed and 0.005 or 0.15))
          assert.is_true(overswing < (has_landed and 0.05 or 0.3))
        end
      end })
      assert.equal(0, world:counters().awake_body_count)
    end)
  end)
end)
