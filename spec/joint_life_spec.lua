-- Joints among the rest of the world: breaking, sleep, bodies that change, cells, and history.
local mortar = require "mortar"
local rigs = require "spec.support.rigs"
require "mortar.spec"

local vec3 = mortar.vec3
local ball, block, join, gap = rigs.ball, rigs.block, rigs.join, rigs.gap

describe("a joint", function()
  local world, ground
  before_each(function()
    world = mortar.world {}
    ground = world:add_body {}
  end)
  after_each(function() world:destroy() end)

  it("is listed by its bodies and counted, and goes with either body, for good", function()
    local a, b = ball(world, { 0, 0, 0 }), ball(world, { 1, 0, 0 })
    local first, second = join("weld", ground, a), join("distance", a, b)
    assert.same({ first, second }, a:joints())
    assert.same({ "distance", a, b }, { second:type(), second:body_a(), second:body_b() })
    assert.equal(2, world:counters().joint_count)
    local shape = b:shapes()[1]
    b:destroy()
    assert.same({ first }, world:joints())
    for _ = 1, 1000 do
      local other = ball(world, { 1, 0, 0 })
      assert.not_equal(second, join("distance", a, other))
      assert.is_false(b:is_valid() or shape:is_valid() or second:is_valid())
      other:destroy()
    end
    assert.has_error(function() second:angle() end)
    world:step()
    assert.same({}, world:joint_events())
  end)

  it("keeps its bodies from colliding, unless it is asked not to", function()
    ground:add_plane {}
    local crate = block(world, { 0, 0.5, 0 }, { 0.5, 0.5, 0.5 })
    local joint = join("prismatic", ground, crate, { axis = { 0, 1, 0 }, collide_connected = true })
    world:run(60)
    assert.is_false(crate:is_awake())
    joint:set_collide_connected(false)
    world:run(12)
    assert.near(0.3, crate:position().y, 0.02)
    joint:destroy()
    world:run(120)
    assert.near(0.5, crate:position().y, 0.01)
  end)

  it("refuses what it cannot be, by the field's name, and changes nothing", function()
    local bob = ball(world, { 1, 0, 0 })
    local weld, hinge = join("weld", ground, bob), join("revolute", ground, bob)
    local hash = world:hash()
    local function add(def)
      return function()
        def.type, def.body_a, def.body_b = def.type or "revolute", ground, def.body_b or bob
        world:add_joint(def)
      end
    end
    local cases = {
      { add { type = "revolut" }, "revolute" },
      { add { body_b = ground }, "body_b" },
      { add { body_b = 3 }, "body_b" },
      { add { body_b = mortar.world {}:add_body {} }, "body_b" },
      { add { axis = { 0, 0, 0 } }, "axis" },
      { add { anchor = { 0, 0, 0 }, local_anchor_a = { 0, 0, 0 } }, "local_anchor_a" },
      { add { anchor = { 0 / 0, 0, 0 } }, "anchor" },
      { add { local_anchor_b = { 2e4, 0, 0 } }, "local_anchor_b" },
      { add { lower_angle = 1 }, "lower_angle" },
      { add { upper_angle = 4 }, "upper_angle" },
      { add { motor_sped = 1 }, "motor_speed" },
      { add { max_motor_effort = 2e20 }, "max_motor_effort" },
      { add { hertz = 2e5 }, "hertz" },
      { add { break_force = -1 }, "break_force" },
      { add { type = "gear", ratio = 0 }, "ratio" },
      { add { type = "gear", ratio = 2e4 }, "ratio" },
      { add { type = "wheel", axis = { 0, 0, 1 } }, "local_axis_b" },
      { add { type = "distance", min_length = 2, max_length = 1 }, "min_length" },
      { function() weld:enable_motor(true) end, "no motor" },
      { function() hinge:set_length(1) end, "no length" },
      { function() hinge:set_limits(1, -1) end, "lower" },
    }
    for i, case in ipairs(cases) do
      assert.error_matches(case[1], case[2])
      assert.equal(i, world:counters().misuse_count)
    end
    assert.equal(hash, world:hash())
  end)

  it("is refused by a full pool, which is no misuse", function()
    local small <close> = mortar.world { joint_capacity = 1 }
    local def = { type = "weld", body_a = small:add_body {}, body_b = ball(small, { 0, 0, 0 }) }
    assert(small:add_joint(def))
    assert.equal("capacity", select(3, small:add_joint(def)))
    assert.equal(0, small:counters().misuse_count)
  end)

  it("is drawn from centre to centre, through its anchors", function()
    join("spherical", ground, ball(world, { 2, 0, 0 }), { anchor = { 1, 1, 0 } })
    local drawn = world:draw { shapes = false, joints = true }
    assert.equal(3, #drawn)
  end)

  describe("breaks", function()
    it("just past its force, with one event", function()
      local held, dropped = ball(world, { 0, 0, 0 }, 10), ball(world, { 1, 0, 0 }, 10)
      local strong = join("weld", ground, held, { break_force = 105 })
      local weak = join("weld", ground, dropped, { break_force = 95 })
      world:step()
      local events = world:joint_events()
      assert.equal(1, #events)
      assert.same({ weak, ground, dropped, "overload" },
        { events[1].joint, events[1].body_a, events[1].body_b, events[1].cause })
      assert.is_true(events[1].force.y > 95)
      assert.is_false(weak:is_valid())
      world:run(60)
      assert.same({}, world:joint_events())
      assert.is_true(strong:is_valid() and dropped:position().y < -4.9)
    end)

    it("just past its torque", function()
      local joints = {}
      for i, limit in ipairs { 22, 18 } do
        joints[i] = join("weld", ground, ball(world, { 2, 0, i }, 1, 0.4),
          { anchor = { 0, 0, i }, break_torque = limit })
      end
      world:run(60)
      assert.same({ true, false }, { joints[1]:is_valid(), joints[2]:is_valid() })
    end)

    it("under a body that had come to rest, which then falls", function()
      local load, restless = ball(world, { 0, -1, 0 }), ball(world, { 5, 0, 0 })
      local rod = join("distance", ground, load, { break_force = 12 })
      restless:enable_sleep(false)
      restless:set_gravity_scale(0)
      join("parallel", load, restless, { break_torque = 1 })
      load:set_sleep_threshold(1)
      world:run(60)
      world:set_gravity { 0, -15, 0 }
      restless:apply_torque { 3000, 0, 0 }
      world:run(20)
      assert.is_false(rod:is_valid())
      assert.is_true(load:position().y < -1.4)
    end)

    it("inside the step, taking from a blow only what it can bear", function()
      world:set_gravity { 0, 0, 0 }
      local body = ball(world, { 0, 0, 0 }, 2)
      join("spherical", ground, body, { break_force = 480 })
      body:set_linear_velocity { 10, 0, 0 }
      world:step()
      assert.equal(1, #world:joint_events())
      assert.near_vec({ 10 - 480 / 240 / 2, 0, 0 }, body:linear_velocity(), 1e-4)
    end)
  end)

  describe("and sleep:", function()
    local upper, lower, top
    before_each(function()
      upper, lower = ball(world, { 0, -1, 0 }), ball(world, { 0, -2, 0 })
      top = join("distance", ground, upper)
      join("distance", upper, lower)
      world:run(60)
      assert.equal(0, world:counters().awake_body_count)
    end)

    it("its bodies sleep to the bit, and wake together", function()
      local hash = world:hash()
      world:run(10, { each = function() top:set_length(1) end })
      assert.equal(hash, world:hash())
      assert.near_vec({ 0, 20, 0 }, top:reaction_force(), 0.05)
      lower:apply_linear_impulse { 1, 0, 0 }
      assert.is_true(upper:is_awake())
    end)

    for name, change in pairs {
      ["a change to it"] = function() top:set_length(2) end,
      ["its end"] = function() top:destroy() end,
      ["a teleport of its static body"] = function() ground:set_transform { 0, -3, 0 } end,
      ["disabling its static body"] = function() ground:enable(false) end,
      ["freeing its static body"] = function() ground:set_type "dynamic" end,
    } do
      it(name .. " wakes them", function()
        change()
        assert.is_true(upper:is_awake() and lower:is_awake())
        world:run(60)
        assert.is_true(lower:position().y < -2.9)
      end)
    end

    it("a motor keeps its body awake however slowly it runs, until it stalls", function()
      local lift = ball(world, { 5, 0, 0 })
      join("prismatic", ground, lift, { axis = { 0, 1, 0 }, enable_limit = true,
        upper_translation = 0.05, enable_motor = true, motor_speed = 0.01, max_motor_effort = 20 })
      world:run(420)
      assert.near(0.05, lift:position().y, 1e-3)
      assert.is_false(lift:is_awake())
    end)

    it("a kinematic body that starts to move tows them, however slowly", function()
      ground:set_type "kinematic"
      world:run(60)
      assert.is_false(lower:is_awake())
      ground:set_linear_velocity { 0, 0.01, 0 }
      world:run(600)
      assert.near(-1.9, lower:position().y, 2e-3)
    end)

    it("it holds again when a body is enabled, or made dynamic, again", function()
      upper:enable(false)
      upper:enable(true)
      lower:set_type "static"
      upper:set_type "static"
      world:step()
      upper:set_type "dynamic"
      lower:set_type "dynamic"
      world:run(60)
      assert.near(-2, lower:position().y, 2e-3)
    end)
  end)

  describe("on a volume", function()
    local post, lamp, joint
    before_each(function()
      local grid = mortar.grid(2, 40, 2):fill_box({ 0, 0, 0 }, { 1, 39, 1 }, 1)
      post = ground:add_volume { grid = grid }
      lamp = ball(world, { 0.7, 3.85, 0.1 }, 5)
      joint = join("revolute", ground, lamp, { anchor = { 0.2, 3.85, 0.1 }, axis = { 0, 1, 0 } })
    end)

    for _, kind in ipairs { "voxels", "hull" } do
      it("follows its cell into a piece made by " .. kind, function()
        post:clear_box({ 0, 0, 0 }, { 1, 10, 1 })
        local piece = world:spawn_fragments(mortar.recipes[kind] {})[1]
        assert.same({ joint }, piece:joints())
        assert.same({}, ground:joints())
        assert.equal(piece, joint:body_a())
        assert.near_vec({ 0.2, 3.85, 0.1 }, joint:anchor_a(), 1e-5)
        world:run(60)
        assert.is_true(lamp:position().y < 0 and gap(joint) < 5e-3 and joint:swing_angle() < 0.02)
      end)
    end

    it("follows it through a second split, and a restore between the cut and the spawn", function()
      post:clear_box({ 0, 10, 0 }, { 1, 10, 1 })
      local piece = world:spawn_fragments()[1]
      world:run(5)
      world:carve { position = joint:anchor_a() - { 0.1, 0.6, 0 }, radius = 0.2 }
      local twin <close> = mortar.world { snapshot = world:snapshot() }
      local tip = world:spawn_fragments()[1]
      twin:spawn_fragments()
      assert.same({ {}, { joint } }, { piece:joints(), tip:joints() })
      world:run(30)
      twin:run(30)
      assert.same_world(world, twin)
    end)

    it("stays when other cells go", function()
      post:clear_box({ 0, 20, 0 }, { 0, 39, 1 })
      world:run(30)
      assert.near(3.85, lamp:position().y, 5e-3)
    end)

    for name, remove in pairs {
      ["its cell is carved"] = function() world:carve { position = { 0, 4, 0 }, radius = 0.5 } end,
      ["its piece is never spawned"] = function() post:clear_box({ 0, 10, 0 }, { 1, 10, 1 }) end,
      ["its shape is destroyed"] = function() post:destroy() end,
    } do
      it("breaks with the next step when " .. name, function()
        remove()
        world:step()
        local event = world:joint_events()[1]
        assert.same({ joint, ground, lamp, "lost_cell" },
          { event.joint, event.body_a, event.body_b, event.cause })
        assert.is_false(joint:is_valid())
        assert.near(-10 / 60, lamp:linear_velocity().y, 1e-5)
      end)
    end
  end)

  describe("in history", function()
    -- Several of every type, with every part, around a hub that fills the shared colour, and all
    -- falling on a floor.
    local function build(scene)
      scene:add_body {}:add_plane { restitution = 0.3 }
      local hub = block(scene, { 0, 2, 0 }, { 3, 0.2, 3 }, 2000)
      local defs = {
        spherical = { enable_cone = true, cone_angle = 0.4, enable_limit = true,
          enable_spring = true },
        revolute = { enable_motor = true, motor_speed = 2, max_motor_effort = 5, break_force = 60 },
        prismatic = { enable_limit = true, lower_translation = -0.1, enable_spring = true },
        generic = { angular_y = { mode = "free" }, linear_x = { mode = "limited", upper = 0.2 } },
        wheel = { enable_steering = true, steering_angle = 0.3, max_steering_torque = 9 },
        motor = { max_force = 30, max_torque = 3 },
        pulley = { ground_anchor_a = { 0, 9, 0 }, ground_anchor_b = { 1, 9, 0 } },
      }
      local kinds = { "spherical", "revolute", "prismatic", "weld", "distance", "rope", "generic",
        "wheel", "filter", "parallel", "motor", "gear", "pulley" }
      for i = 0, 129 do
        local kind, place = kinds[i % #kinds + 1], vec3(i % 12 / 2 - 3, 2.6, i // 12 / 2 - 3)
        local def, body = defs[kind] or {}, ball(scene, place, 1 + i % 3, 0.2)
        def.anchor_b, def.anchor_a = place + { 0.1, 0, 0 }, place + { 0.1, 0, 0 }
        body:set_angular_velocity { i % 5, 1, i % 3 }
        join(kind, hub, body, def)
        join("spherical", body, ball(scene, place + { 0, 0.5, 0.1 }), { anchor = place })
      end
      return scene
    end

    local function hashes(scene, steps)
      local list = {}
      scene:run(steps, { each = function() list[#list + 1] = scene:hash() end })
      return list
    end

    it("gives the same bits at every width and worker count", function()
      local expected = hashes(build(world), 90)
      assert.is_true(world:counters().joint_count < 260)
      for _, def in ipairs { { simd = "scalar" }, { simd = "sse2" }, { workers = 3 } } do
        local other <close> = mortar.world(def)
        if other then
          other:add_body {}
          assert.same(expected, hashes(build(other), 90))
        end
      end
    end)

    it("goes on bit for bit after a restore, which brings back what broke", function()
      build(world):run(10)
      local joints, bytes = world:joints(), world:snapshot()
      local expected = hashes(world, 80)
      assert.is_true(#world:joints() < #joints)
      assert(world:restore(bytes))
      assert.same(joints, world:joints())
      assert.same(expected, hashes(world, 80))
    end)

    it("replays from a tape, and has its settings in the hash", function()
      local recording = world:record()
      build(world):run(20)
      local before = world:hash()
      world:joints()[1]:set_spring(3, 0.5)
      assert.not_equal(before, world:hash())
      world:run(20)
      assert.is_true(recording:stop():verify())
    end)
  end)
end)
