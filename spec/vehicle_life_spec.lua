-- Vehicles in a world that moves and breaks, and how they are made, stored and ended.
local mortar = require "mortar"
require "mortar.spec"
local cars = require "support.cars"
local course = require "support.course"
local scenery = require "support.scenery"

local MASS, MOUNT_HEIGHT, with = cars.MASS, cars.MOUNT_HEIGHT, cars.with
local four_wheels, add, add_car = cars.four_wheels, cars.add, cars.add_car
local on_road, drive, uprightness = cars.on_road, cars.drive, cars.uprightness
local rolling_at = cars.rolling_at

describe("a vehicle on ground that moves", function()
  it("is carried by a platform that starts under it while it sleeps", function()
    local world = mortar.world {}
    local ferry = scenery.box(world, { 9, 1, 9 }, { 0, -0.5, 0 }, { type = "kinematic" })
    local car, chassis = add_car(world)
    drive(world, car, { brake = 1 }, 60)
    assert.is_false(chassis:is_awake())
    ferry:set_linear_velocity { 1, 0.5, 1 }
    world:run(180)
    assert.near_vec({ 1, 0.5, 1 }, chassis:linear_velocity(), 1e-3)
  end)

  it("pushes a loose deck back, so that their momentum stays zero", function()
    local world = scenery.floored({}, { friction = 0 })
    local deck = scenery.box(world, { 4, 0.2, 30 }, { 0, 0.1, 0 }, {}, { mass = 600 })
    local car, chassis = add_car(world, {}, { position = { 0, 0.45 + MOUNT_HEIGHT, 0 } })
    drive(world, car, { throttle = 0.4 }, 60)
    assert.is_true(deck:linear_velocity().z > 2)
    assert.near(0, MASS * chassis:linear_velocity().z + 600 * deck:linear_velocity().z, 5)
  end)

  it("weighs m g on a sprung bridge, and both sleep", function()
    local world = mortar.world {}
    local deck = scenery.box(world, { 4, 0.2, 8 }, { 0, -0.1, 0 }, {}, { mass = 400 })
    local spring = world:add_joint { type = "prismatic", body_a = world:add_body {}, body_b = deck,
      anchor = { 0, 0, 0 }, axis = { 0, 1, 0 }, enable_spring = true, hertz = 4, damping_ratio = 1 }
    add_car(world)
    deck:set_sleep_threshold(0.005)
    scenery.settle(world)
    assert.near((400 + MASS) * 10 / (400 * (8 * math.pi) ^ 2), -spring:translation(), 5e-4)
  end)

  it("drives over light rubble, and does not fire it off", function()
    local world, car, chassis = on_road()
    for i = 0, 29 do
      scenery.box(world, { 0.3, 0.1, 0.3 }, { i % 2 * 1.6 - 0.8, 0.05, -3 - i // 2 * 0.5 }, {},
        { mass = 3 })
    end
    car:set_commands { throttle = 0.6 }
    world:run(200, { each = function()
      assert.is_true(uprightness(chassis) > 0.99)
      for _, body in ipairs(world:bodies()) do
        assert.is_true(body:linear_velocity():length() < 15)
      end
    end })
    assert.is_true(chassis:position().z < -13)
  end)

  it("wakes and drops when the road is carved from under it", function()
    local world = mortar.world {}
    course.block(world:add_body {}, "volume", { -4, -4, -4 }, { 4, 0, 4 }, 0.25)
    local car, chassis = add_car(world)
    scenery.settle(world)
    world:carve { position = { 0, 0, 0 }, radius = 3 }
    assert.is_false(car:wheels()[1].is_grounded)
    world:run(60)
    assert.is_true(chassis:position().y < 0)
  end)

  it("shoves a character aside and drives on", function()
    local world, car = on_road({}, rolling_at(10))
    local character = world:add_character { position = { 0.3, 0.91, -6 } }
    drive(world, car, { throttle = 0.3 }, 60)
    assert.is_true(car:speed() > 9 and character:position().z < -10)
  end)
end)

describe("a bridge with stress", function()
  -- A plank 3 m wide that reaches 6 m out from a pier. Returns the stress at its root.
  local function stress_under(put)
    local world = mortar.world {}
    local grid = mortar.grid(30, 4, 68):fill_box({ 0, 2, 0 }, { 29, 3, 67 }, 1)
      :fill_box({ 0, 0, 60 }, { 29, 1, 67 }, 1)
    local plank = world:add_body { position = { -1.5, -0.4, -2 } }
      :add_volume { grid = grid, stress = true,
        palette = { { material = "wood", strength = 1e8 } } }
    local load = put and put(world)
    world:run(150)
    local loaded = plank:stress(15, 3, 58)
    if load then
      load:destroy()
      world:run(60)
    end
    return loaded, plank:stress(15, 3, 58)
  end

  it("bears a vehicle or a character as it does a crate of their mass, until they leave", function()
    local bare = stress_under()
    local crate = stress_under(function(world)
      return (scenery.box(world, 0.4, { 0, 0.2, 0 }, {}, { mass = MASS }))
    end)
    assert.is_true(crate > 1.3 * bare)
    for _, put in ipairs {
      function(world) return (select(2, add_car(world))) end,
      function(world) return world:add_character { position = { 0, 0.91, 0 }, mass = MASS } end,
    } do
      local loaded, after = stress_under(put)
      assert.near(crate, loaded, 0.05 * crate)
      assert.near(bare, after, 0.02 * bare)
    end
  end)
end)

describe("a voxel chassis", function()
  -- 1.6 by 0.4 by 4 m, with its wheels standing clear of its sides.
  local function voxel_car(body_fields, shape_fields)
    local world = scenery.floored { recipe = mortar.recipes.voxels {} }
    local chassis = world:add_body(with({ type = "dynamic",
      position = { 0, MOUNT_HEIGHT + 0.25, 0 } }, body_fields))
    local hull = chassis:add_volume(with({ palette = { "wood" },
      local_position = { -0.6, -0.2, -2 },
      grid = mortar.grid(12, 4, 40):fill_box({ 0, 0, 0 }, { 11, 3, 39 }, 1) }, shape_fields))
    return world, world:add_vehicle { chassis = chassis, wheels = four_wheels() }, chassis, hull
  end

  local function attached(vehicle)
    local list = {}
    for i, wheel in ipairs(vehicle:wheels()) do
      list[i] = wheel.is_attached
    end
    return list
  end

  it("keeps its wheels, its height and its drive when it is holed", function()
    local world, car, chassis = voxel_car()
    world:carve { position = chassis:world_point { 0.2, 0.2, 0.4 }, radius = 0.5 }
    world:run(60)
    assert.near(MOUNT_HEIGHT + 0.25, chassis:position().y, 2e-3)
    drive(world, car, { throttle = 1 }, 120)
    assert.same({ true, true, true, true }, attached(car))
    assert.is_true(car:speed() > 8)
  end)

  it("loses the wheel whose mount is carved, and says so after one step only", function()
    local world, car, chassis = voxel_car(rolling_at(7))
    local before = car:wheels()[2]
    world:carve { position = chassis:world_point { 0.6, -0.2, -1.4 }, radius = 0.25 }
    assert.same({ true, false, true, true }, attached(car))
    assert.same({}, world:wheel_events())
    world:step()
    local events = world:wheel_events()
    assert.equal(1, #events)
    assert.same({ car, 2, before.position },
      { events[1].vehicle, events[1].wheel, events[1].position })
    assert.near_vec({ 0, 0, -7 }, events[1].linear_velocity, 1e-3)
    assert.near_vec({ -7 / 0.35, 0, 0 }, events[1].angular_velocity, 1e-3)
    world:step()
    assert.same({}, world:wheel_events())
    assert.equal(0, car:wheels()[2].load)
    assert.equal(before.position, car:wheels()[2].position)
  end)

  it("cut in two leaves the lighter half's wheels with it", function()
    local world, car, chassis, hull = voxel_car()
    hull:clear_box({ 0, 0, 14 }, { 11, 3, 14 })
    assert.same({ false, false, true, true }, attached(car))
    world:run(120)
    assert.equal(3, #world:bodies())
    assert.is_true(chassis:world_vector { 0, 0, -1 }.y < -0.1)
  end)

  it("is dented by a crash, and backs away from it", function()
    local world, car, chassis, hull = voxel_car(rolling_at(9), { impact_damage = true })
    course.block(world:add_body {}, "box", { -3, 0, -6 }, { 3, 3, -5 })
    world:run(120)
    assert.is_true(hull:voxel_count() < 12 * 4 * 40)
    assert.is_truthy(hull:voxel(6, 2, 39))
    local crashed = chassis:position()
    drive(world, car, { throttle = -1 }, 120)
    assert.is_true(crashed:distance(chassis:position()) > 2)
  end)

  it("takes its vehicle with its last cell", function()
    local world, car, _, hull = voxel_car()
    hull:clear_box({ 0, 0, 0 }, { 11, 3, 39 })
    assert.is_false(car:is_valid())
    assert.same({}, world:vehicles())
  end)

  it("comes back with its wheels from a snapshot or a checkpoint, and replays", function()
    local world, car, chassis = voxel_car()
    drive(world, car, { throttle = 1, steer = 0.4 }, 100)
    local function go_on()
      world:carve { position = chassis:world_point { 0.6, -0.2, 1.4 }, radius = 0.3 }
      drive(world, car, { throttle = 0.5, steer = -1 }, 60)
      assert.same({ true, true, true, false }, attached(car))
      return world:hash()
    end
    local snapshot, checkpoint, recording = world:snapshot(), world:checkpoint(), world:record()
    local hash = go_on()
    assert.is_true(recording:stop():verify())
    for _, state in ipairs { checkpoint, snapshot } do
      assert(world:restore(state))
      assert.same({ true, true, true, true }, attached(car))
      assert.equal(hash, go_on())
    end
  end)
end)

describe("a vehicle's life", function()
  it("ends with its chassis, and leaves the chassis to fall", function()
    local world, first, chassis = on_road()
    local second, other = add_car(world, {}, { position = { 5, 1, 0 } })
    assert.same({ first, second }, world:vehicles())
    scenery.settle(world)
    first:destroy()
    other:destroy()
    world:run(60)
    assert.is_false(second:is_valid())
    assert.near(0.25, chassis:position().y, 0.01)
  end)

  it("stays finite, and restores, with its fields at their limits", function()
    local cases = {
      { mass = 1e-6, wheel = { stiffness = 1e20, damping_ratio = 1e4, friction = 1e4 } },
      { mass = 3e6, wheel = { radius = 0.001, suspension_length = 1e4, stiffness = 1e-30 } },
      { wheel = { radius = 1e4, suspension_length = 1e-30 } },
      { wheel = { position = { 0, 0, 0 } } },
      { wheel = { position = { 1e4, -0.3, 1e4 } }, fields = { type = "tank", turn_rate = 1e5 } },
      { fields = { engine_torque = 1e20, brake_torque = 1e20, gears = { 1e4 },
        final_drive = 1e4 } },
      { fields = { max_rpm = 1e6, gears = { 0.001 }, final_drive = 1e-30, max_cornering = 0,
        max_steer_angle = 1.4, steer_speed = 1e5, type = "bike" } },
    }
    for i, case in ipairs(cases) do
      for _, dt in ipairs { 1e-4, 1 / 60, 10 } do
        local world = scenery.floored()
        local fields = with({ wheels = four_wheels(case.wheel) }, case.fields)
        local car, chassis = add(world, { 1.8, 0.5, 4 }, case.mass or MASS, fields)
        for step = 1, 20 do
          car:set_commands { throttle = 1, steer = step % 3 - 1, brake = step // 15 }
          world:step(dt)
        end
        local sum = chassis:position():length() + car:rpm() + car:wheels()[1].position:length()
        assert.is_true(sum < math.huge, ("case %d at %g s"):format(i, dt))
        assert(world:restore(world:snapshot()))
      end
    end
  end)

  it("shows its wheels in a debug drawing", function()
    local world, car = on_road()
    local before = #world:draw()
    car:detach_wheel(1)
    assert.is_true(#world:draw() < before)
  end)

  it("refuses bad defs and commands, and changes nothing", function()
    local world = mortar.world { vehicle_capacity = 1 }
    local car, chassis = add_car(world)
    local spare, post = scenery.box(world, 1, { 9, 0, 0 }), world:add_body {}
    local hash, many = world:hash(), {}
    for i = 1, 17 do
      many[i] = {}
    end
    local function try(fields)
      return world:add_vehicle(with({ chassis = spare, wheels = four_wheels() }, fields))
    end
    assert.equal("capacity", select(3, try {}))
    assert.equal("state", select(3, try { chassis = chassis }))
    assert.equal("state", select(3, try { chassis = post }))
    for words, fields in pairs {
      wheel = { wheels = {} }, ["17"] = { wheels = many }, radius = { wheels = { { radius = 0 } } },
      steer = { wheels = { { steer = "left" } } }, gears = { gears = { 1, 2 } },
      torque_curve = { torque_curve = { 2 } }, differential = { differential = "welded" },
    } do
      assert.error_matches(function() try(fields) end, words)
    end
    assert.error_matches(function() car:set_commands { throttle = 2 } end, "throttle")
    assert.error_matches(function() car:set_commands { gear = 6 } end, "5 gears")
    assert.error_matches(function() car:detach_wheel(5) end, "wheel")
    assert.equal(hash, world:hash())
  end)
end)
