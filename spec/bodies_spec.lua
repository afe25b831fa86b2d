local mortar = require "mortar"
local scenery = require "spec.support.scenery"
require "mortar.spec"

local box, ball = scenery.box, scenery.ball
local floored, weightless = scenery.floored, scenery.weightless
local vec3, quat, zero = mortar.vec3, mortar.quat, { 0, 0, 0 }

describe("a body", function()
  it("is static at the origin by default, and takes no velocity", function()
    local world = mortar.world{}
    local body = world:add_body{ linear_velocity = { 1, 0, 0 } }
    body:set_linear_velocity{ 0, 1, 0 }
    body:apply_linear_impulse{ 0, 0, 1 }
    world:run(5)
    assert.equal("static", body:type())
    assert.near_vec(zero, body:position(), 0)
    assert.near_vec(zero, body:linear_velocity(), 0)
  end)

  it("falls by g h^2 n (n + 1) / 2, times its gravity scale", function()
    local world = mortar.world{}
    local plain, light = ball(world, 0.1, zero), ball(world, 0.1, { 1, 0, 0 },
      { gravity_scale = -0.5 })
    world:run(60)
    assert.near(-scenery.fall(60), plain:position().y, 1e-4)
    assert.near(scenery.fall(60) / 2, light:position().y, 1e-4)
  end)

  it("loses speed and spin to damping as e^(-c t)", function()
    local world = weightless()
    local body = ball(world, 1, zero, { linear_velocity = { 4, 0, 0 }, linear_damping = 1,
      angular_velocity = { 0, 4, 0 }, angular_damping = 2 })
    world:run(60)
    assert.near(4 * math.exp(-1), body:linear_velocity().x, 0.01)
    assert.near(4 * math.exp(-2), body:angular_velocity().y, 0.01)
  end)

  it("turns by its spin times the time", function()
    local world = weightless()
    local body = ball(world, 1, zero, { angular_velocity = { 0, 0, 50 } })
    world:run(60)
    assert.near_quat(quat.axis_angle({ 0, 0, 1 }, 50), body:rotation(), 1e-3)
  end)

  it("is held to the speed caps, unless it may rotate fast", function()
    local world = weightless()
    local fields = { linear_velocity = { 3000, 4000, 0 }, angular_velocity = { 0, 2000, 0 } }
    local capped = ball(world, 1, zero, fields)
    fields.enable_fast_rotation = true
    local wheel = ball(world, 1, { 0, 0, 9 }, fields)
    world:step()
    assert.near_vec({ 240, 320, 0 }, capped:linear_velocity(), 1e-3)
    assert.near_vec({ 4, 16 / 3, 0 }, capped:position(), 1e-4)
    assert.near(800, capped:angular_velocity().y, 1e-3)
    assert.near(2000, wheel:angular_velocity().y, 1e-3)
  end)

  it("stays within the position limit", function()
    local world = weightless()
    local body = ball(world, 1, { 1e15, 0, 0 }, { linear_velocity = { 400, 0, 0 } })
    world:run(3)
    assert.equal(1e15, body:position().x)
  end)

  it("is left out of the step and of queries while it is disabled", function()
    local world = floored()
    local body = box(world, 1, { 0, 3, 0 })
    body:enable(false)
    body:apply_force{ 100, 0, 0 }
    world:run(10)
    assert.near_vec({ 0, 3, 0 }, body:position(), 0)
    assert.near(9, world:cast_ray({ 0, 9, 0 }, { 0, -10, 0 }).distance, 1e-5)
    body:enable(true)
    world:run(10)
    assert.near_vec({ 0, 3 - scenery.fall(10), 0 }, body:position(), 1e-4)
  end)
end)

describe("mass", function()
  it("is 1 kg for a dynamic body with no shape", function()
    assert.equal(1, mortar.world{}:add_body{ type = "dynamic" }:mass())
  end)

  it("adds up over a compound about the shapes' offsets, and follows their changes", function()
    local body = mortar.world{}:add_body{ type = "dynamic" }
    body:add_box{ half_extents = { 0.5, 0.5, 0.5 }, density = 3 }
    local far = body:add_box{ half_extents = { 0.5, 0.5, 0.5 }, local_position = { 4, 0, 0 } }
    assert.near(4, body:mass(), 1e-6)
    assert.near_vec({ 1, 0, 0 }, body:local_center())
    assert.near(4 / 6, body:central_inertia().cx.x, 1e-5)
    assert.near(4 / 6 + 3 * 1 + 1 * 9, body:central_inertia().cy.y, 1e-5)
    far:set_density(3)
    assert.near_vec({ 2, 0, 0 }, body:local_center())
    far:destroy()
    assert.near(3, body:mass(), 1e-6)
    assert.near_vec(zero, body:local_center())
  end)

  it("turns with a shape's local rotation", function()
    local body = mortar.world{}:add_body{ type = "dynamic" }
    body:add_box{ half_extents = { 2, 0.5, 0.5 }, mass = 12,
      local_rotation = quat.axis_angle({ 0, 0, 1 }, math.pi / 2) }
    assert.near_vec({ 17, 0, 0 }, body:central_inertia().cx, 1e-4)
    assert.near_vec({ 0, 2, 0 }, body:central_inertia().cy, 1e-4)
  end)

  it("is what a body spins about, and each point keeps its velocity when it moves", function()
    local world = weightless()
    local body = box(world, 1, zero, { angular_velocity = { 0, 1, 0 } })
    body:add_box{ half_extents = { 0.5, 0.5, 0.5 }, local_position = { 2, 0, 0 } }
    assert.near_vec({ 0, 0, -1 }, body:linear_velocity())
    body:set_linear_velocity(zero)
    world:run(100)
    assert.near_vec({ 1, 0, 0 }, body:world_center(), 1e-5)
  end)
end)

describe("forces and impulses", function()
  it("act over one step, add up, and are part of a snapshot", function()
    local world = weightless()
    local body = box(world, 1, zero, {}, { mass = 6 })
    body:apply_force{ 120, 0, 0 }
    body:apply_force_at_point({ 240, 0, 0 }, { 0, 0.5, 0 })
    body:apply_torque{ 60, 0, 0 }
    local before = world:snapshot()
    for _ = 1, 2 do
      world:run(3)
      assert.near_vec({ 1, 0, 0 }, body:linear_velocity(), 1e-5)
      assert.near_vec({ 1, 0, -2 }, body:angular_velocity(), 1e-5)
      assert(world:restore(before))
    end
  end)

  it("change the velocity at once, with the arm from the centre of mass", function()
    local body = box(weightless(), 1, { 5, 0, 0 }, {}, { mass = 6, local_position = { 0, 1, 0 } })
    body:apply_linear_impulse{ 6, 0, 0 }
    body:apply_angular_impulse{ 2, 0, 0 }
    body:apply_linear_impulse_at_point({ 0, 0, 6 }, { 5.5, 1, 0 })
    assert.near_vec({ 1, 0, 1 }, body:linear_velocity(), 1e-6)
    assert.near_vec({ 2, -3, 0 }, body:angular_velocity(), 1e-5)
  end)

  it("are dropped by a body that stops moving before the step", function()
    for _, pause in ipairs{
      function(body) body:set_type("kinematic"); body:set_type("dynamic") end,
      function(body) body:set_awake(false); body:set_awake(true) end,
      function(body) body:enable(false); body:enable(true) end,
    } do
      local world = weightless()
      local body = box(world, 1, zero)
      body:apply_force{ 100, 0, 0 }
      body:apply_torque{ 100, 0, 0 }
      pause(body)
      world:step()
      assert.at_rest(body, 0)
    end
  end)

  it("leave a finite velocity along the force, however large it is", function()
    local world = weightless()
    local body = ball(world, 0.01, zero, {}, { mass = 1e-5 })
    body:apply_force{ 3e19, 0, -4e19 }
    body:apply_torque{ 0, 1e20, 0 }
    world:step(10, 1)
    assert.near_vec({ 240, 0, -320 }, body:linear_velocity(), 0.01)
    assert.near_vec({ 0, 800, 0 }, body:angular_velocity(), 0.01)
  end)
end)

describe("moving a body by hand", function()
  it("teleports it at once, and keeps its velocities", function()
    local body = box(weightless(), 1, zero, { linear_velocity = { 1, 2, 3 } })
    body:set_transform({ 7, 8, 9 }, quat.axis_angle({ 0, 1, 0 }, 1))
    assert.near_vec({ 7, 8, 9 }, body:position(), 0)
    assert.near_vec({ 1, 2, 3 }, body:linear_velocity(), 0)
    assert.equal(body, body:world():cast_ray({ 7, 20, 9 }, { 0, -20, 0 }).body)
  end)

  it("lets a kinematic body push without being pushed", function()
    local world = weightless()
    local ram = box(world, 1, zero, { type = "kinematic", linear_velocity = { 2, 0, 0 } })
    local crate = box(world, 1, { 1.5, 0, 0 }, { is_awake = false }, { mass = 1e6 })
    world:run(60)
    assert.near_vec({ 2, 0, 0 }, ram:position(), 1e-5)
    assert.near_vec({ 2, 0, 0 }, crate:linear_velocity(), 0.01)
  end)

  it("lands a kinematic body exactly on its target, and leaves it at rest", function()
    local world = weightless()
    local door, turn = box(world, 1, zero, { type = "kinematic" }), quat.axis_angle({ 1, 2, 3 },
      2.5)
    door:set_target_transform({ 0.1, 0.2, 30 }, turn)
    world:run(2)
    assert.near_vec({ 0.1, 0.2, 30 }, door:position(), 0)
    assert.near_quat(turn, door:rotation(), 1e-6)
    assert.at_rest(door, 0)
  end)

  it("carries a sleeping load on a platform that is driven by targets", function()
    local world, turned = mortar.world{}, quat.axis_angle({ 1, 0, 0 }, math.pi / 2)
    local lift = box(world, { 4, 4, 1 }, { 0, -0.5, 0 }, { type = "kinematic", rotation = turned })
    local crate = box(world, 1, { 1, 0.5, 0 })
    scenery.settle(world)
    for step = 1, 120 do
      lift:set_target_transform({ 0, step / 120 - 0.5, 0 }, quat.axis_angle({ 0, 1, 0 },
        step / 240) * turned)
      world:step()
    end
    assert.near_vec({ math.cos(0.5), 1.5, -math.sin(0.5) }, crate:position(), 0.02)
    scenery.settle(world)
    assert.near(1.5, crate:position().y, 0.002)
  end)

  it("changes its type, but not from under a plane", function()
    local world, floor = floored()
    local body = box(world, 1, { 0, 2, 0 }, { type = "static" }, { density = 5 })
    local rider = box(world, 1, { 0, 3, 0 })
    scenery.settle(world)
    body:set_type("dynamic")
    assert.near(5, body:mass(), 1e-6)
    world:run(10)
    assert.near(3 - scenery.fall(10), rider:position().y, 0.005)
    body:set_type("static")
    assert.at_rest(body, 0)
    assert.equal("state", select(3, floor:body():set_type("dynamic")))
  end)

  it("holds locked axes still, even under a load", function()
    local world = floored()
    local shelf = box(world, 1, { 0, 2, 0 },
      { motion_locks = { linear_y = true, angular_x = true, angular_z = true } })
    local load = box(world, 0.5, { 0.4, 3, 0.4 }, {}, { mass = 100 })
    shelf:apply_angular_impulse{ 1, 0.1, 1 }
    assert.near_vec({ 0, 0.6, 0 }, shelf:angular_velocity(), 1e-5)
    world:run(120)
    assert.equal(2, shelf:position().y)
    assert.near_vec({ 0, 1, 0 }, shelf:world_vector{ 0, 1, 0 }, 1e-6)
    assert.near(2.75, load:position().y, 0.005)
  end)
end)

describe("a call that the body's state puts past a limit", function()
  it("is refused for an impulse that would pass 1e5 m/s or rad/s", function()
    local world = weightless()
    local body = box(world, 1, zero, { linear_velocity = { 9e4, 0, 0 } })
    local before = world:hash()
    assert.equal("limit", select(3, body:apply_linear_impulse{ 2e4, 0, 0 }))
    assert.equal("limit", select(3, body:apply_angular_impulse{ 0, 2e4, 0 }))
    assert.equal(before, world:hash())
    assert.is_true(body:apply_linear_impulse{ -2e4, 0, 0 })
  end)

  it("is refused for a target more than 1e6 m away", function()
    local lift = box(weightless(), 1, { 5e6, 0, 0 }, { type = "kinematic" })
    assert.equal("limit", select(3, lift:set_target_transform({ 3.9e6, 0, 0 }, { 0, 0, 0, 1 })))
    assert.is_true(lift:set_target_transform({ 4.1e6, 0, 0 }, { 0, 0, 0, 1 }))
  end)
end)

describe("a world's settings", function()
  it("can lower the speed caps while it runs", function()
    local world = weightless()
    local body = ball(world, 1, zero,
      { linear_velocity = { 9, 0, 0 }, angular_velocity = { 0, 9, 0 } })
    world:set_max_linear_speed(2)
    world:set_max_angular_speed(3)
    world:step()
    assert.near_vec({ 2, 0, 0 }, body:linear_velocity())
    assert.near_vec({ 0, 3, 0 }, body:angular_velocity())
  end)

  it("can turn continuous collision off", function()
    for _, enable in ipairs{ true, false } do
      local world = weightless()
      box(world, { 0.02, 4, 4 }, { 2, 0, 0 }, { type = "static" })
      local shot = ball(world, 0.05, zero, { linear_velocity = { 300, 0, 0 } })
      world:enable_continuous(enable)
      world:run(2)
      assert.equal(enable, shot:position().x < 2)
    end
  end)
end)

describe("a bullet", function()
  it("is swept against a dynamic body, unless that is a bullet too", function()
    for _, both in ipairs{ false, true } do
      local world = weightless()
      box(world, { 0.02, 4, 4 }, { 2, 0, 0 }, { enable_bullet = both })
      local shot = ball(world, 0.05, zero,
        { linear_velocity = { 300, 0, 0 }, enable_bullet = true })
      world:step()
      assert.near(both and 5 or 1.94, shot:position().x, 0.01)
    end
  end)
end)

describe("the profile", function()
  it("divides a step's time among its phases", function()
    local world = floored()
    box(world, 1, { 0, 0.5, 0 })
    world:step()
    local profile, sum = world:profile(), 0
    for _, phase in ipairs{ "pairs", "collide", "solve", "finalize", "continuous", "sleep" } do
      sum = sum + profile[phase]
    end
    assert.is_true(sum > 0 and sum <= profile.step)
  end)
end)

describe("a filter", function()
  local function lands(floor_fields, cube_fields)
    local world = floored({}, floor_fields)
    local cube = box(world, 1, { 0, 0.6, 0 }, {}, cube_fields)
    world:run(30)
    return cube:position().y > 0.4
  end

  it("needs each category in the other's mask", function()
    assert.is_true(lands({ category_bits = 2, mask_bits = 4 },
      { category_bits = 6, mask_bits = 2 }))
    assert.is_false(lands({ category_bits = 2 }, { mask_bits = 1 }))
    assert.is_false(lands({ mask_bits = 2 }, {}))
  end)

  it("gives way to a shared group", function()
    assert.is_true(lands({ group_index = 3, mask_bits = 0 }, { group_index = 3 }))
    assert.is_false(lands({ group_index = -3 }, { group_index = -3 }))
    assert.is_true(lands({ group_index = -3 }, { group_index = -4 }))
  end)

  it("can change under a sleeper, and back", function()
    local world, floor = floored()
    local cube = box(world, 1, { 0, 0.5, 0 })
    scenery.settle(world)
    floor:set_filter(1, 0, 0)
    world:run(10)
    assert.near(0.5 - scenery.fall(10), cube:position().y, 0.002)
    floor:set_filter(1, 1, 0)
    world:run(60)
    assert.near(0.5, cube:position().y, 0.002)
  end)
end)

describe("rolling resistance", function()
  it("slows a ball by 5/7 of it times g, the larger of the two, and lets it sleep", function()
    local world = floored({}, { rolling_resistance = 0.07 })
    local body = ball(world, 0.5, { 0, 0.5, 0 },
      { linear_velocity = { 2, 0, 0 }, angular_velocity = { 0, 1, -4 } },
      { rolling_resistance = 0.01 })
    world:run(120)
    assert.near(2 - 2 * 0.5, body:linear_velocity().x, 0.02)
    scenery.settle(world, 200)
  end)
end)

describe("a conveyor", function()
  it("brings a crate to the belt's speed at mu g, waking it first", function()
    local world, belt = floored()
    local crate = box(world, { 1, 0.2, 1 }, { 0, 0.1, 0 })
    scenery.settle(world)
    belt:set_surface_velocity{ 0, 5, 3 }
    world:run(15)
    assert.near_vec({ 0, 0, 1.5 }, crate:linear_velocity(), 0.03)
    world:run(60)
    assert.near_vec({ 0, 0, 3 }, crate:linear_velocity(), 0.005)
  end)

  it("turns with its shape, and pushes a dynamic deck back", function()
    local world = floored({}, { friction = 0 })
    local deck = box(world, { 20, 0.2, 20 }, { 0, 0.1, 0 },
      { rotation = quat.axis_angle({ 0, 1, 0 }, math.pi / 2) },
      { mass = 30, surface_velocity = { 2, 0, 0 } })
    local crate = box(world, { 1, 0.2, 1 }, { 0, 0.3, 0 }, {}, { mass = 10 })
    world:run(60)
    assert.near_vec({ 0, 0, -1.5 }, crate:linear_velocity(), 0.01)
    assert.near_vec(vec3(0, 0, 0.5), deck:linear_velocity(), 0.01)
  end)
end)
