local mortar = require "mortar"
local scenery = require "spec.support.scenery"
require "mortar.spec"

local box, ball, floored = scenery.box, scenery.ball, scenery.floored

describe("sleep", function()
  it("comes after half a second under the threshold, and is marked in the move events", function()
    local world = scenery.weightless()
    local slow = ball(world, 0.1, { 0, 0, 0 }, { linear_velocity = { 0.04, 0, 0 } })
    local fast = ball(world, 0.1, { 0, 1, 0 }, { linear_velocity = { 0.06, 0, 0 } })
    local lax = ball(world, 0.1, { 0, 2, 0 }, { linear_velocity = { 0.06, 0, 0 } })
    lax:set_sleep_threshold(0.1)
    world:run(29)
    assert.equal(3, world:counters().awake_body_count)
    local marked = {}
    world:run(2, { each = function()
      for _, event in ipairs(world:move_events()) do
        marked[event.body] = marked[event.body] or event.fell_asleep
      end
    end })
    assert.same({ true, false, true }, { marked[slow], marked[fast], marked[lax] })
    assert.at_rest(slow, 0)
    world:step()
    assert.equal(1, #world:move_events())
    assert.near_vec(fast:position(), world:move_events()[1].position, 0)
  end)

  it("takes a whole island or none of it, and leaves other islands alone", function()
    local world = floored()
    local base, top = box(world, 1, { 0, 0.5, 0 }), box(world, 1, { 0, 1.5, 0 },
      { enable_sleep = false })
    local apart = box(world, 1, { 3, 0.5, 0 })
    world:run(90)
    assert.same({ true, true, false }, { base:is_awake(), top:is_awake(), apart:is_awake() })
    top:enable_sleep(true)
    scenery.settle(world, 40)
    top:apply_linear_impulse{ 0.1, 0, 0 }
    assert.same({ true, true, false }, { base:is_awake(), top:is_awake(), apart:is_awake() })
  end)

  it("ends at anything that is not zero, and at nothing that is", function()
    local world = floored()
    local cube = box(world, 1, { 0, 0.5, 0 })
    for _, method in ipairs{ "apply_force", "apply_torque", "apply_linear_impulse",
      "apply_angular_impulse", "set_linear_velocity", "set_angular_velocity" } do
      scenery.settle(world)
      cube[method](cube, { 0, 0, 0 })
      assert.is_false(cube:is_awake(), method)
      cube[method](cube, { 0.01, 0, 0 })
      assert.is_true(cube:is_awake(), method)
    end
  end)

  it("ends for a whole chain in the step that it is struck", function()
    local world, last = scenery.weightless(), nil
    for i = 1, 5 do
      last = box(world, 1, { i, 0, 0 }, { is_awake = false })
    end
    ball(world, 0.5, { 0, 0, 0 }, { linear_velocity = { 5, 0, 0 } })
    world:step()
    assert.is_true(last:is_awake())
  end)

  it("can be asked for at once, of a dynamic body only", function()
    local world, floor = floored()
    local cube = box(world, 1, { 0, 5, 0 }, { linear_velocity = { 1, 0, 0 } })
    cube:set_awake(false)
    world:run(10)
    assert.near_vec({ 0, 5, 0 }, cube:position(), 0)
    assert.at_rest(cube, 0)
    assert.is_true(floor:body():is_awake())
    assert.equal("state", select(3, floor:body():set_awake(false)))
    world:enable_sleep(false)
    assert.is_true(cube:is_awake())
  end)

  it("does not come to a load on a platform that creeps", function()
    local world = mortar.world{}
    box(world, { 4, 1, 4 }, { 0, -0.5, 0 },
      { type = "kinematic", linear_velocity = { 0, -0.02, 0 } })
    local crate = box(world, 1, { 0, 0.5, 0 })
    world:run(300)
    assert.near(0.4, crate:position().y, 0.002)
  end)

  it("leaves a stack its old material until it wakes", function()
    local tilt = mortar.quat.axis_angle({ 0, 0, 1 }, 0.2)
    local world, floor = floored({}, { normal = tilt * mortar.vec3(0, 1, 0) })
    local slab = box(world, { 1, 0.2, 1 }, tilt * mortar.vec3(0, 0.1, 0), { rotation = tilt })
    scenery.settle(world)
    floor:set_friction(0)
    world:run(10)
    assert.is_false(slab:is_awake())
    slab:set_awake(true)
    world:run(60)
    assert.near(10 * math.sin(0.2), slab:linear_velocity():length(), 0.01)
  end)

  it("comes to a disc that lies with its centre just inside the rim of another", function()
    for i = 0, 23 do
      local world, angle = mortar.world{}, 0.27 * i
      world:add_body{}:add_cylinder{ radius = 0.6, half_height = 0.05 }
      local disc = world:add_body{ type = "dynamic", rotation = mortar.quat.euler(0, 0.1 * i, 0),
        position = { 0.56 * math.cos(angle), 0.11, 0.56 * math.sin(angle) } }
      disc:add_cylinder{ radius = 0.6, half_height = 0.05 }
      world:run(240)
      assert.is_false(disc:is_awake(), i)
      assert.near(0.1, disc:position().y, 0.01)
      world:destroy()
    end
  end)

  it("comes to a foil that is so thin that even a creep has it swept", function()
    local world = scenery.weightless()
    local foil = box(world, { 1, 0.0005, 1 }, { 0, 0, 0 }, { linear_velocity = { 0.04, 0, 0 } })
    world:run(31)
    assert.is_false(foil:is_awake())
  end)

  for how, remove in pairs{
    ["its body is destroyed"] = function(body) body:destroy() end,
    ["its shape is destroyed"] = function(_, shape) shape:destroy() end,
    ["it is teleported"] = function(body) body:set_transform({ 9, 0, 0 }, { 0, 0, 0, 1 }) end,
    ["it is disabled"] = function(body) body:enable(false) end,
  } do
    it("ends for a column when its support goes because " .. how, function()
      local world = floored()
      local support, shape = box(world, 1, { 0, 3.5, 0 }, { type = "static" })
      local cubes = { box(world, 0.4, { 0, 4.2, 0 }), (box(world, 0.4, { 0, 4.6, 0 })) }
      scenery.settle(world)
      local heights = { cubes[1]:position().y, cubes[2]:position().y }
      remove(support, shape)
      world:run(30)
      for i, cube in ipairs(cubes) do
        assert.near(scenery.fall(30), heights[i] - cube:position().y, 0.005)
      end
    end)
  end
end)
