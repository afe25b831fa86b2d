-- How vehicles drive, against closed forms.
local mortar = require "mortar"
require "mortar.spec"
local cars = require "support.cars"
local course = require "support.course"
local scenery = require "support.scenery"
local terrain = require "support.terrain"

local vec3 = mortar.vec3
local MASS, MOUNT_HEIGHT, four_wheels = cars.MASS, cars.MOUNT_HEIGHT, cars.four_wheels
local add, add_car, on_road = cars.add, cars.add_car, cars.on_road
local drive, uprightness, rolling_at = cars.drive, cars.uprightness, cars.rolling_at
local GRIP = math.sqrt(1 * 0.6)

local function stopping_distance(world, vehicle, chassis)
  local start = chassis:position()
  drive(world, vehicle, { brake = 1 }, 600)
  assert.is_false(chassis:is_awake())
  return start:distance(chassis:position())
end

describe("a suspension", function()
  for _, stiffness in ipairs { 15000, 40000, 400000 } do
    it(("of %d N/m shuts by m g / 4k, and then sleeps"):format(stiffness), function()
      local world, car, chassis =
        on_road { wheels = four_wheels { stiffness = stiffness, suspension_length = 0.4,
          radius = 0.3 } }
      chassis:set_sleep_threshold(0.002)
      scenery.settle(world)
      local length = 0.4 - MASS * 10 / (4 * stiffness)
      assert.near(0.3 + length + 0.25, chassis:position().y, 5e-4)
      for _, wheel in ipairs(car:wheels()) do
        assert.near(length, wheel.suspension_length, 5e-4)
        assert.near(MASS * 10 / 4, wheel.load, 10)
        assert.near(0.3, wheel.position.y, 5e-4)
      end
    end)
  end

  it("bounces at sqrt(4k / m)", function()
    local world, _, chassis =
      on_road { wheels = four_wheels { stiffness = 30000, damping_ratio = 0 } }
    local turns, last = {}, 0
    world:run(500, { dt = 1 / 240, each = function(_, step)
      local speed = chassis:linear_velocity().y
      turns[#turns + 1] = last > 0 and speed <= 0 and step or nil
      last = speed
    end })
    assert.near(2 * math.pi / math.sqrt(4 * 30000 / MASS), (turns[3] - turns[2]) / 240, 0.01)
  end)

  it("left to itself stands level under any mass, wherever that is", function()
    for _, mass in ipairs { 0.5, 1200, 2e5 } do
      local world = scenery.floored()
      local car, chassis = add(world, { 1.8, 0.5, 4 }, mass)
      chassis:add_box { half_extents = { 0.3, 0.3, 0.3 }, local_position = { 0.3, 0.3, 1.4 },
        mass = mass }
      world:run(120)
      local wheels = car:wheels()
      assert.near(MOUNT_HEIGHT + 0.25, chassis:position().y, 2e-3)
      assert.near(1, uprightness(chassis), 1e-5)
      assert.near(0.75 * 20 * mass, wheels[3].load + wheels[4].load, 0.1 * mass)
    end
  end)

  it("lifts a chassis whose mounts start under the road", function()
    local world, _, chassis = on_road({ wheels = four_wheels() }, { position = { 0, 0.24, 0 } })
    world:run(120)
    assert.near(MOUNT_HEIGHT + 0.25, chassis:position().y, 0.01)
  end)

  it("bottoms on its stop after a fall, with no bounce higher than the fall", function()
    local world, _, chassis = on_road({}, { position = { 0, 4, 0 } })
    local lowest, rebound = math.huge, 0
    world:run(240, { each = function(_, step)
      lowest = math.min(lowest, chassis:position().y)
      rebound = step > 55 and math.max(rebound, chassis:position().y) or 0
    end })
    assert.is_true(lowest > 0.5 and rebound < 1.1)
    assert.at_rest(world)
  end)
end)

describe("brakes", function()
  for _, friction in ipairs { 0.1, 0.6, 1.4 } do
    for _, anti_lock in ipairs { true, false } do
      local road = ("on a road of %g, anti-lock %s"):format(friction, anti_lock)
      it("stop in v^2 / 2 mu g " .. road, function()
        local world, car, chassis =
          on_road({ enable_anti_lock = anti_lock }, rolling_at(20), { friction = friction })
        local expected = 20 ^ 2 / (2 * math.sqrt(friction) * 10)
        assert.near(expected, stopping_distance(world, car, chassis), 0.015 * expected)
        assert.near(0, chassis:position().x, 0.02)
      end)
    end
  end

  it("that are too weak to lock stop by their torque", function()
    local world, car, chassis = on_road(
      { brake_torque = 300, rolling_resistance = 0, engine_braking = 0 }, rolling_at(15))
    local expected = 1.08 * MASS * 15 ^ 2 / (2 * 4 * 300 / 0.35) -- the wheels' spin adds 8%
    assert.near(expected, stopping_distance(world, car, chassis), 0.01 * expected)
  end)

  it("leave it able to steer only with anti-lock", function()
    for _, anti_lock in ipairs { true, false } do
      local world, car, chassis = on_road({ enable_anti_lock = anti_lock }, rolling_at(20))
      drive(world, car, { brake = 1, steer = 1 }, 200)
      assert.equal(anti_lock, chassis:position().x > 1)
    end
  end)

  it("hold on a slope under atan mu without creeping, and not on one over it", function()
    for excess, holds in pairs { [-0.03] = true, [0.03] = false } do
      local angle = math.atan(GRIP) + excess
      local world = scenery.floored { gravity = { 0, -10 * math.cos(angle), 10 * math.sin(angle) } }
      local car, chassis = add_car(world, {}, { enable_sleep = false })
      drive(world, car, { brake = 1 }, 180)
      local start = chassis:position()
      world:run(180)
      assert.equal(holds, start:distance(chassis:position()) < 1e-3)
    end
  end)

  it("let a sleeping car roll when they are released", function()
    local world = scenery.floored { gravity = { 0, -10, 3 } }
    local car, chassis = add_car(world)
    drive(world, car, { handbrake = 1 }, 180)
    assert.is_false(chassis:is_awake())
    drive(world, car, {}, 60)
    assert.is_true(car:speed() < -1)
  end)
end)

describe("a tyre", function()
  it("grips by the material of the cell or triangle that is under it", function()
    local roads = {
      volume = function(body)
        local grid = mortar.grid(8, 1, 8):fill_box({ 0, 0, 0 }, { 3, 0, 7 }, 1)
          :fill_box({ 4, 0, 0 }, { 7, 0, 7 }, 2)
        body:add_volume { grid = grid, cell_size = 1, local_position = { -4, -1, -4 },
          palette = { { material = "ice", friction = 0.04 },
            { material = "rock", friction = 0.81 } } }
      end,
      mesh = function(body)
        body:add_mesh(terrain.sheet(4, 2))
          :set_materials({ { friction = 0.04 }, { friction = 0.81 } }, { 1, 1, 2, 2, 1, 1, 2, 2 })
      end,
    }
    for _, pave in pairs(roads) do
      local world = mortar.world {}
      pave(world:add_body {})
      local wheels = add_car(world):wheels()
      assert.near(0.2, wheels[1].friction, 1e-6)
      assert.near(0.9, wheels[2].friction, 1e-6)
    end
  end)

  it("never pushes harder than its friction circle, whatever is asked of it", function()
    local world, car, chassis =
      on_road({ max_cornering = 0, enable_traction_control = false, engine_torque = 2000 },
        rolling_at(25))
    car:set_commands { throttle = 1, steer = 1 }
    local last, hardest = chassis:linear_velocity(), 0
    world:run(120, { each = function()
      local change = (chassis:linear_velocity() - last) * 60
      hardest = math.max(hardest, vec3(change.x, 0, change.z):length() / (change.y + 10))
      last = chassis:linear_velocity()
    end })
    assert.is_true(hardest < 1.001 * GRIP and hardest > 0.95 * GRIP)
  end)
end)

describe("a car with nothing but wheel positions", function()
  for _, kind in ipairs(course.kinds) do
    it("drives straight over a " .. kind .. ", and over a kerb on it", function()
      local world = mortar.world {}
      local ground = world:add_body {}
      course.block(ground, kind, { -4, -0.5, -60 }, { 4, 0, 4 }, 0.5)
      course.block(ground, kind, { -4, -0.3, -60 }, { 4, 0.2, -10 }, 0.5)
      local car, chassis = add_car(world)
      drive(world, car, { throttle = 1 }, 240)
      assert.is_true(chassis:position().z < -30)
      assert.near(0, chassis:position().x, 0.05)
      assert.near(0.2 + MOUNT_HEIGHT + 0.25, chassis:position().y, 0.02)
    end)
  end

  it("goes through its gears to its top speed", function()
    local world, car = on_road()
    car:set_commands { throttle = 1 }
    local gears = { 1 }
    world:run(1800, { each = function()
      gears[#gears + 1] = car:gear() ~= gears[#gears] and car:gear() or nil
    end })
    assert.same({ 1, 2, 3, 4, 5 }, gears)
    assert.near(40, car:speed(), 0.1)
    assert.near(6000, car:rpm(), 15)
  end)

  it("brakes, and then reverses, when the throttle is pulled back", function()
    local world, car = on_road({}, rolling_at(15))
    drive(world, car, { throttle = -1 }, 60)
    assert.near(15 - 10 * GRIP, car:speed(), 0.2)
    world:run(240)
    assert.equal(-1, car:gear())
    assert.near(-40 * 0.8 / 3.4, car:speed(), 0.1)
  end)

  it("turns right on Ackermann's circle", function()
    local world, car, chassis = on_road()
    drive(world, car, { throttle = 0.1, steer = 1 }, 240)
    local rear = chassis:world_point { 0, 0, 1.4 }
    local turn = chassis:angular_velocity()
    local speed = (chassis:linear_velocity() + turn:cross(rear - chassis:position())):length()
    assert.near(2.8 / math.tan(0.6), speed / -turn.y, 0.06)
    local wheels = car:wheels()
    assert.near(math.atan(2.8 / (2.8 / math.tan(0.6) - 0.8)), wheels[2].steer_angle, 1e-4)
    assert.equal(0, wheels[3].steer_angle)
    assert.near_vec({ 1, 0, 0 }, chassis:local_vector(wheels[3].rotation * vec3(1, 0, 0)), 1e-5)
  end)

  local layouts = {
    all = four_wheels(),
    front = four_wheels({}, { drive = true, steer = true }),
    rear = four_wheels({}, { steer = true }, { drive = true }),
  }
  for name, wheels in pairs(layouts) do
    it(("neither rolls nor spins in a slalom at full throttle, %s driven"):format(name), function()
      for _, dt in ipairs { 1 / 30, 1 / 60, 1 / 144 } do
        local world, car, chassis = on_road { wheels = wheels }
        for turn = 1, 8 do
          car:set_commands { throttle = 1, steer = turn % 2 * 2 - 1 }
          world:run(math.floor(2 / dt), { dt = dt, each = function()
            local velocity = chassis:local_vector(chassis:linear_velocity())
            assert.is_true(uprightness(chassis) > 0.98)
            assert.is_true(math.abs(velocity.x) < 2.5 - 0.1 * velocity.z)
          end })
        end
        assert.is_true(car:speed() > 15)
      end
    end)
  end

  it("does not spin when it brakes in a fast turn", function()
    for _, brake in ipairs { 0.3, 0.6, 1 } do
      local world, car, chassis = on_road({}, rolling_at(35))
      drive(world, car, { steer = 1 }, 90)
      car:set_commands { steer = 1, brake = brake }
      world:run(180, { each = function()
        local velocity = chassis:local_vector(chassis:linear_velocity())
        assert.is_true(math.abs(velocity.x) < 2.5 - 0.1 * velocity.z)
      end })
    end
  end)

  it("slides its tail out on the handbrake", function()
    local world, car, chassis = on_road({}, rolling_at(15))
    drive(world, car, { steer = 1, handbrake = 1 }, 60)
    assert.near(0, car:wheels()[3].spin, 1e-4)
    assert.is_true(chassis:local_vector(chassis:linear_velocity()).x < -3)
  end)

  it("drives along whichever axis is said to be its front", function()
    local world = scenery.floored()
    local turn, wheels = mortar.quat.axis_angle({ 0, 1, 0 }, -math.pi / 2), four_wheels()
    for _, wheel in ipairs(wheels) do
      wheel.position = turn * vec3(wheel.position)
    end
    local car, chassis =
      add(world, { 4, 0.5, 1.8 }, MASS, { wheels = wheels, local_rotation = turn })
    drive(world, car, { throttle = 1 }, 120)
    assert.is_true(chassis:position().x > 8)
    assert.near(0, chassis:position().z, 0.01)
  end)
end)

describe("a wheel on cells", function()
  -- Rises 0.1 m in every `run` cells, from z = -4 to z = -34.
  local function on_hill(run, fields, body_fields)
    local world, car, chassis = on_road(fields, body_fields)
    local grid = mortar.grid(30, 300 / run, 300)
    for y = 0, 300 / run - 1 do
      grid:fill_box({ 0, y, 0 }, { 29, y, 299 - y * run }, 1)
    end
    world:add_body { position = { -1.5, 0, -34 } }:add_volume { grid = grid }
    return world, car, chassis
  end

  for _, run in ipairs { 3, 5 } do
    it(("climbs a hill of 1 in %d, parks on it, and rolls down by g sin a"):format(run), function()
      local world, car, chassis = on_hill(run, { rolling_resistance = 0, engine_braking = 0 })
      drive(world, car, { throttle = 1 }, 180)
      assert.is_true(chassis:position().z < -16)
      drive(world, car, { brake = 1 }, 200)
      assert.is_false(chassis:is_awake())
      drive(world, car, {}, 60)
      local expected = 10 * math.sin(math.atan(1 / run)) / 1.08
      assert.near(expected, -car:speed(), 0.15 * expected)
    end)
  end

  it("bridges gaps of one cell, across its way or along it", function()
    local world, deck = mortar.world {}, mortar.grid(30, 2, 200)
    for z = 0, 199, 4 do
      deck:fill_box({ 0, 0, z }, { 29, 1, z + 2 }, 1)
    end
    world:add_body { position = { -1.55, -0.2, -17 } }
      :add_volume { grid = deck:clear_box({ 7, 0, 0 }, { 7, 1, 100 }), support = "fixed" }
    local car, chassis = add_car(world)
    car:set_commands { throttle = 0.3 }
    world:run(240, { each = function()
      assert.near(0.35, car:wheels()[4].position.y, 0.012)
      assert.near(MOUNT_HEIGHT + 0.25, chassis:position().y, 0.04)
    end })
    assert.is_true(chassis:position().z < -10)
  end)

  it("rolls over the edge of a kerb, and keeps its radius from it", function()
    local world, car = on_road()
    course.block(world:add_body {}, "volume", { -2, 0, -8 }, { 2, 0.2, -2 })
    car:set_commands { throttle = 0.35 }
    world:run(120, { each = function()
      local center = car:wheels()[1].position
      assert.is_true(vec3(0, center.y - 0.2, math.max(center.z + 2, 0)):length() > 0.35 - 0.09)
    end })
    assert.near(0.2 + 0.35, car:wheels()[1].position.y, 5e-3)
  end)

  it("is not stopped by the stump of a wall that its chassis has broken through", function()
    local world, _, chassis = on_road({}, rolling_at(15))
    world:add_body { position = { -3, 0, -5 } }:add_volume { palette = { "brick" },
      grid = mortar.grid(60, 25, 2):fill_box({ 0, 0, 0 }, { 59, 24, 1 }, 1), impact_damage = true }
    world:run(120)
    assert.is_true(chassis:position().z < -9)
  end)

  it("does not throw a car over that meets a kerb at 25 m/s", function()
    for _, height in ipairs { 0.2, 0.4 } do
      local world, car, chassis = on_road({}, rolling_at(25))
      course.block(world:add_body {}, "box", { -3, 0, -60 }, { 3, height, -4 })
      world:run(90, { each = function() assert.is_true(uprightness(chassis) > 0.9) end })
      assert.is_true(car:speed() > 20)
    end
  end)
end)

describe("a drivetrain", function()
  it("pulls with torque times ratios over radius, up to the engine's limit", function()
    local world, car = on_road { engine_torque = 150, torque_curve = { 1 }, gears = { 3, 2 },
      final_drive = 4, max_rpm = 3000, rolling_resistance = 0 }
    world:step()
    drive(world, car, { throttle = 1, gear = 2 }, 120)
    assert.near(2 * 150 * 2 * 4 / 0.35 / (1.08 * MASS), car:speed(), 0.02)
    world:run(300)
    assert.near(3000 * math.pi / 30 / (2 * 4) * 0.35, car:speed(), 0.05)
  end)

  it("follows its torque curve", function()
    local world, car = on_road { engine_torque = 150, torque_curve = { 1, 0 }, gears = { 2 },
      final_drive = 4, max_rpm = 3000, rolling_resistance = 0 }
    drive(world, car, { throttle = 1 }, 300)
    local pull, top = 150 * 8 / 0.35 / (1.08 * MASS), 3000 * math.pi / 30 / 8 * 0.35
    assert.near(top * (1 - math.exp(-pull * 5 / top)), car:speed(), 0.03)
  end)

  -- The share of the pull that reaches the road, over the mass that it must speed up.
  local differentials = { open = 0.5 / 1.04, limited = 0.75 / 1.04, locked = 1 / 1.08 }
  for kind, share in pairs(differentials) do
    it(("with one side on ice pulls as a differential does that is %s"):format(kind), function()
      local world = mortar.world {}
      local ground = world:add_body {}
      course.block(ground, "box", { -9, -1, -99 }, { 0, 0, 9 }):set_friction(0)
      course.block(ground, "box", { 0, -1, -99 }, { 9, 0, 9 }):set_friction(4)
      local car = add_car(world, { differential = kind, enable_traction_control = false,
        engine_torque = 100, torque_curve = { 1 }, gears = { 1 }, final_drive = 8,
        rolling_resistance = 0 }, { motion_locks = { angular_y = true } })
      drive(world, car, { throttle = 1 }, 60)
      assert.near(share * 100 * 8 / 0.35 / MASS, car:speed(), 0.02)

      -- The wheels on ice take the engine to its limit, and an open one then gives nothing.
      world:run(240)
      local before = car:speed()
      world:run(30)
      assert.equal(kind == "open", car:speed() - before < 0.01)
    end)
  end

  it("with its front on ice needs its centre locked", function()
    for kind, is_locked in pairs { open = false, locked = true } do
      local world = mortar.world {}
      local ground = world:add_body {}
      course.block(ground, "box", { -9, -1, -50 }, { 9, 0, -1 }):set_friction(0)
      course.block(ground, "box", { -9, -1, -1 }, { 9, 0, 9 })
      local car = add_car(world, { center_differential = kind, enable_traction_control = false })
      drive(world, car, { throttle = 0.5 }, 40)
      local wheels = car:wheels()
      assert.equal(is_locked, math.abs(wheels[1].spin - wheels[3].spin) < 0.1)
    end
  end)

  it("moves nothing if no wheel is driven", function()
    local world, car, chassis = on_road { wheels = four_wheels { drive = false } }
    drive(world, car, { throttle = 1 }, 60)
    assert.near(0, chassis:position().z, 1e-4)
  end)
end)

describe("a tank", function()
  local function on_tracks()
    local world, wheels = scenery.floored(), {}
    for i = 0, 9 do
      wheels[i + 1] = { position = { i % 2 * 2.6 - 1.3, -0.25, i // 2 - 2 } }
    end
    return world, add(world, { 3, 0.8, 5 }, 20000, { type = "tank", wheels = wheels })
  end

  it("turns on the spot at its rate, with its tracks opposed", function()
    local world, tank, hull = on_tracks()
    drive(world, tank, { steer = 1 }, 120)
    assert.near(-1.2, hull:angular_velocity().y, 0.05)
    assert.near_vec({ 0, MOUNT_HEIGHT + 0.25, 0 }, hull:position(), 0.05)
    local wheels = tank:wheels()
    assert.is_true(wheels[1].spin > 0 and wheels[2].spin < 0)
    assert.equal(wheels[1].spin, wheels[9].spin)
    drive(world, tank, {}, 120)
    assert.is_false(hull:is_awake())
  end)

  it("runs straight at its top speed, and turns there within its grip", function()
    local world, tank, hull = on_tracks()
    drive(world, tank, { throttle = 1 }, 600)
    assert.near(15, tank:speed(), 0.1)
    assert.near(0, hull:position().x, 0.05)
    drive(world, tank, { throttle = 1, steer = -0.5 }, 180)
    assert.near(0.5 * 6 / tank:speed(), hull:angular_velocity().y, 0.03)
  end)
end)

describe("a two-wheeler", function()
  local function on_two(body_fields)
    local world = scenery.floored()
    local wheels =
      { { position = { 0, -0.25, -0.7 } }, { position = { 0, -0.25, 0.7 }, drive = true } }
    return world, add(world, { 0.3, 0.6, 1.6 }, 220, { wheels = wheels }, body_fields)
  end

  it("is known by its wheels, rights itself and sleeps upright", function()
    local world, bike, frame = on_two { rotation = mortar.quat.axis_angle({ 0, 0, 1 }, 0.5) }
    assert.equal("bike", bike:type())
    scenery.settle(world)
    assert.near(1, uprightness(frame), 1e-4)
  end)

  it("leans into a turn by atan(v w / g)", function()
    local world, bike, frame = on_two(rolling_at(15))
    drive(world, bike, { throttle = 0.15, steer = 0.8 }, 240)
    local cornering = bike:speed() * -frame:angular_velocity().y
    local lean = -math.asin(frame:world_vector { 1, 0, 0 }.y)
    assert.is_true(cornering > 3)
    assert.near(math.atan(cornering / 10), lean, 0.03)
  end)

  it("stays on its wheels through a slalom and a full stop", function()
    local world, bike, frame = on_two()
    for turn = 1, 8 do
      bike:set_commands { throttle = turn < 7 and 1 or 0, brake = turn < 7 and 0 or 1,
        steer = turn % 2 * 2 - 1 }
      world:run(120, { each = function() assert.is_true(uprightness(frame) > 0.8) end })
    end
    assert.near(0, bike:speed(), 0.01)
  end)

  it("falls when it loses a wheel", function()
    local world, bike, frame = on_two(rolling_at(10))
    drive(world, bike, { steer = 1 }, 60)
    bike:detach_wheel(1)
    world:run(240)
    assert.is_true(uprightness(frame) < 0.3)
  end)
end)
