local mortar = require "mortar"
require "mortar.spec"
local course = require "support.course"
local dice = require "support.dice"
local scenery = require "support.scenery"
local terrain = require "support.terrain"

local vec3 = mortar.vec3

-- From the soles to the centre: the radius, the half height and the skin.
local STANDING = 0.4 + 0.5 + 0.01

local function on_floor(fields)
  local world = scenery.floored()
  fields = fields or {}
  fields.position = fields.position or { 0, STANDING, 0 }
  return world, world:add_character(fields), world:add_body {}
end

local function feet(character)
  return character:position().y - STANDING
end

-- Returns how many of the steps ended in the air, and the highest that its feet got.
local function walk(world, character, velocity, steps)
  local airborne, highest = 0, -math.huge
  for _ = 1, steps do
    character:walk(velocity)
    world:step()
    airborne = airborne + (character:is_grounded() and 0 or 1)
    highest = math.max(highest, feet(character))
  end
  return airborne, highest
end

for _, kind in ipairs(course.kinds) do
  describe("a character on a " .. kind, function()
    it("crosses a floor at the speed that it is given, seams and all", function()
      local world = mortar.world {}
      course.block(world:add_body {}, kind, { -1, -0.2, -1 }, { 7, 0, 4 })
      local character = world:add_character { position = { 0, STANDING, 0 } }
      assert.equal(0, (walk(world, character, { 3, 0, 1 }, 120)))
      assert.near_vec({ 6, STANDING, 2 }, character:position(), 2e-3)
    end)

    it("slides along a wall with the part of its move that is along it", function()
      local world, character, ground = on_floor()
      course.block(ground, kind, { 1, 0, -2 }, { 1.2, 2, 6 })
      walk(world, character, { 2, 0, 2 }, 120)
      assert.near_vec({ 1 - 0.41, STANDING, 4 }, character:position(), 3e-3)
    end)

    it("does not pass a thin wall in one long move", function()
      local _, character, ground = on_floor()
      course.block(ground, kind, { 50, 0, -1 }, { 50.1, 2, 1 })
      character:move { 5000, 0, 0 }
      assert.near(50 - 0.41, character:position().x, 3e-3)
    end)

    for _, speed in ipairs { 0.3, 3, 12 } do
      it(("climbs a step of 0.34 m and not one of 0.36 m, at %g m/s"):format(speed), function()
        for height, climbs in pairs { [0.34] = true, [0.36] = false } do
          local world, character, ground = on_floor { position = { 0.5, STANDING, 0 } }
          course.block(ground, kind, { 1, height - 0.5, -1 }, { 3, height, 1 }, 0.5)
          assert.equal(0, (walk(world, character, { speed, 0, 0 }, math.floor(60 / speed + 0.5))))
          assert.near(climbs and height or 0, feet(character), 2e-3)
          assert.near(climbs and 1.5 or 0.6, character:position().x, 0.02)
        end
      end)
    end

    it("follows a drop of 0.28 m, and leaves the ground at one of 0.32 m", function()
      for height, follows in pairs { [0.28] = true, [0.32] = false } do
        local world, character, ground = on_floor { position = { 0, height + STANDING, 0 } }
        course.block(ground, kind, { -1, height - 0.5, -1 }, { 1, height, 1 }, 0.5)
        assert.equal(follows, walk(world, character, { 2, 0, 0 }, 90) == 0)
        assert.near(0, feet(character), 2e-3)
      end
    end)

    it("walks up a slope of 0.79 rad, stands on it, and keeps to it going down", function()
      local world, character = on_floor { position = { -1, STANDING, 0 } }
      course.ramp(world, kind, 0.79, 8, 2)
      assert.equal(0, (walk(world, character, { 2, 0, 0 }, 120)))
      local height = 3 * math.tan(0.79) + 0.5 + 0.41 / math.cos(0.79)
      assert.near_vec({ 3, height, 0 }, character:position(), 5e-3)
      local stood = character:position()
      walk(world, character, { 0, 0, 0 }, 60)
      assert.equal(stood, character:position())
      assert.equal(0, (walk(world, character, { -6, 0, 0 }, 40)))
      assert.near_vec({ -1, STANDING, 0 }, character:position(), 5e-3)
    end)

    it("cannot walk up a slope of 0.81 rad, and slides off it", function()
      local world, character = on_floor { position = { -1, STANDING, 0 } }
      course.ramp(world, kind, 0.81, 8, 8)
      local airborne, highest = walk(world, character, { 3, 0, 1 }, 90)
      assert.equal(0, airborne)
      assert.near(0, highest, 2e-3)
      assert.near(1.5, character:position().z, 0.01)
      character:set_position { 2, 3.4, 0 }
      assert.is_true(walk(world, character, { 0, 0, 0 }, 120) > 30)
      assert.is_true(character:is_grounded())
      assert.near(0, feet(character), 2e-3)
    end)

    for _, stair in ipairs { { 0.1, 0.1 }, { 0.2, 0.3 }, { 0.3, 0.3 } } do
      local rise, tread = stair[1], stair[2]
      it(("takes stairs of %g by %g m both ways, on its feet"):format(rise, tread), function()
        local world, character, ground = on_floor()
        for i = 1, 6 do
          course.block(ground, kind, { 1 + i * tread, (i - 1) * rise, -1 }, { 5, i * rise, 1 })
        end
        assert.equal(0, (walk(world, character, { 2, 0, 0.2 }, 120)))
        assert.near_vec({ 4, 6 * rise + STANDING, 0.4 }, character:position(), 0.02)
        assert.equal(0, (walk(world, character, { -2, 0, 0 }, 120)))
        assert.near(0, feet(character), 2e-3)
      end)
    end

    it("crouches into a tunnel, and stands up only outside it", function()
      local world, character, ground = on_floor()
      course.block(ground, kind, { 1, 1.2, -1 }, { 3, 1.4, 1 })
      walk(world, character, { 2, 0, 0 }, 60)
      assert.near(1 - 0.41, character:position().x, 3e-3)
      assert.is_true(character:set_crouched(true))
      assert.near(0.51, character:position().y, 2e-3)
      walk(world, character, { 2, 0, 0 }, 45)
      local hash = world:hash()
      assert.equal("state", select(3, character:set_crouched(false)))
      assert.is_true(character:is_crouched())
      assert.equal(hash, world:hash())
      walk(world, character, { 2, 0, 0 }, 45)
      assert.is_true(character:set_crouched(false))
      assert.near(0, feet(character), 2e-3)
    end)
  end)
end

describe("a character", function()
  it("stops in a corner, and walks out again", function()
    local world, character, ground = on_floor()
    course.block(ground, "box", { 1, 0, -3 }, { 2, 2, 3 })
    course.block(ground, "volume", { -3, 0, 1 }, { 1, 2, 2 })
    walk(world, character, { 3, 0, 2 }, 60)
    assert.near_vec({ 0.59, STANDING, 0.59 }, character:position(), 3e-3)
    walk(world, character, { -1, 0, -1 }, 60)
    assert.near_vec({ -0.41, STANDING, -0.41 }, character:position(), 3e-3)
  end)

  it("takes its limits from its def", function()
    for _, limit in ipairs { 0.2, 0.6 } do
      for excess, climbs in pairs { [-0.01] = true, [0.01] = false } do
        local world, character, ground = on_floor { step_height = limit }
        course.block(ground, "box", { 1, 0, -1 }, { 3, limit + excess, 1 })
        walk(world, character, { 2, 0, 0 }, 60)
        assert.equal(climbs, character:position().x > 1.9)
      end
    end
    for angle, climbs in pairs { [0.39] = true, [0.41] = false } do
      local world, character = on_floor { position = { -1, STANDING, 0 }, max_slope = 0.4 }
      course.ramp(world, "box", angle, 8, 2)
      walk(world, character, { 2, 0, 0 }, 90)
      assert.equal(climbs, feet(character) > 0.01)
    end
  end)

  it("can stand in a gutter whose sides are too steep to stand on", function()
    local world = mortar.world {}
    local ground = world:add_body {}
    ground:add_plane { normal = vec3(2, 1, 0):normalized() }
    ground:add_plane { normal = vec3(-2, 1, 0):normalized() }
    local character = world:add_character { position = { 0.3, 4, 0 } }
    walk(world, character, { 0, 0, 0 }, 90)
    assert.is_true(character:is_grounded())
    assert.near_vec({ 0, 0.5 + 0.41 * math.sqrt(5), 0 }, character:position(), 0.01)
  end)

  it("falls only as it is told to by `move`", function()
    local world, character = on_floor { position = { 0, 3, 0 } }
    world:run(10)
    character:move { 1, -0.5, 0 }
    assert.near_vec({ 1, 2.5, 0 }, character:position(), 1e-5)
    assert.is_false(character:is_grounded())
    assert.is_nil(character:ground())
    character:move { 0, -50, 0 }
    assert.near(0, feet(character), 1e-3)
    assert.near_vec({ 0, 1, 0 }, character:ground().normal)
  end)

  it("jumps v^2 / 2g high, for 2v / g seconds", function()
    local world, character = on_floor()
    character:walk({ 0, 0, 0 }, 5)
    local airborne, highest = walk(world, character, { 0, 0, 0 }, 90)
    assert.near(25 / 20, highest, 2e-3)
    assert.near(60, airborne + 2, 1)
  end)

  it("starts to fall when its head hits a roof", function()
    local world, character, ground = on_floor()
    course.block(ground, "box", { -1, 2, -1 }, { 1, 3, 1 })
    character:walk({ 0, 0, 0 }, 5)
    local airborne, highest = walk(world, character, { 0, 0, 0 }, 60)
    assert.near(2 - 2 * STANDING, highest, 2e-3)
    assert.is_true(airborne < 18)
  end)

  it("walks on a wall if that is its up", function()
    local world = mortar.world { gravity = { -10, 0, 0 } }
    world:add_body {}:add_plane { normal = { 1, 0, 0 } }
    local character = world:add_character { position = { 3, 0, 0 },
      rotation = mortar.quat.axis_angle({ 0, 0, 1 }, -math.pi / 2) }
    walk(world, character, { 0, 1, 0 }, 120)
    assert.near_vec({ STANDING, 2, 0 }, character:position(), 2e-3)
  end)

  it("walks alike a billion metres out", function()
    local world, character = on_floor { position = { 1e9, STANDING, 1e9 } }
    course.block(world:add_body { position = { 1e9, 0, 1e9 } }, "volume", { 1, 0, -1 },
      { 4, 0.3, 1 })
    walk(world, character, { 2, 0, 0 }, 60)
    assert.near_vec({ 1e9 + 2, 0.3 + STANDING, 1e9 }, character:position(), 0.01)
  end)

  for part, height in pairs { legs = 0.6, waist = 1, head = 2 } do
    it("comes out of cells that are filled in up to its " .. part, function()
      local world, character, ground = on_floor()
      course.block(ground, "volume", { -2, 0, -2 }, { 2, height, 2 })
      walk(world, character, { 0, 0, 0 }, 20)
      assert.near_vec({ 0, height + STANDING, 0 }, character:position(), 0.01)
    end)
  end

  it("walks up cells that slope by 55 degrees, and not by 65", function()
    for degrees, climbs in pairs { [55] = true, [65] = false } do
      local world, character, ground = on_floor()
      local hill = mortar.grid(20, 44, 20)
      for x = 0, 19 do
        hill:fill_box({ x, 0, 0 }, { x, math.floor(x * math.tan(math.rad(degrees))), 19 }, 1)
      end
      ground:add_volume { grid = hill, local_position = { 1, 0, -1 } }
      walk(world, character, { 2, 0, 0 }, 70)
      assert.equal(climbs, feet(character) > 1)
    end
  end)

  it("is seen by rays and sensors, stops another character, and obeys its filter", function()
    local world, character, ground = on_floor { mask_bits = 1 }
    local trigger = ground:add_box { half_extents = { 0.2, 1, 1 }, is_sensor = true,
      local_position = { 1, 1, 0 } }
    ground:add_box { half_extents = { 0.1, 2, 2 }, local_position = { 2, 0, 0 }, category_bits = 2 }
    world:add_character { position = { 4, STANDING, 0 } }
    local sensed = {}
    world:run(150, { each = function()
      character:walk { 2, 0, 0 }
      for _, event in ipairs(world:sensor_events()) do
        assert.same({ trigger, character:shape() }, { event.shape_a, event.shape_b })
        table.insert(sensed, event.type)
      end
    end })
    assert.same({ "begin", "end" }, sensed)
    assert.near(4 - 0.81, character:position().x, 3e-3)
    assert.equal(character:body(), world:cast_ray({ 2.5, 1, 0 }, { 9, 0, 0 }).body)
  end)
end)

describe("a character that roams", function()
  local function pillars(ground, random)
    local grid = mortar.grid(60, 24, 60)
    for _ = 1, 120 do
      local x, z = random(0, 52), random(0, 52)
      local top, roof = random(0, 3) * random(0, 3), random(1, 8) == 1
      grid:fill_box({ x, roof and 20 or 0, z },
        { x + random(0, 7), roof and 23 or top, z + random(0, 7) }, 1)
    end
    ground:add_volume { grid = grid, local_position = { -3, 0, -3 }, support = "fixed" }
  end

  local function boulders(ground, random)
    for _ = 1, 30 do
      ground:add_box { half_extents = vec3(random(1, 8), random(1, 4), random(1, 8)) / 10,
        local_position = { random(-30, 30) / 10, 0, random(-30, 30) / 10 },
        local_rotation = mortar.quat.euler(random(0, 99), random(0, 99), random(0, 99)) }
    end
  end

  local function hills(ground, random)
    ground:add_height_field(terrain.field(4, 12, function() return random(0, 9) / 10 end))
  end

  for name, build in pairs { pillars = pillars, boulders = boulders, hills = hills } do
    it(("among %s is never in them, never thrown, and never left hanging"):format(name), function()
      for seed = 1, tonumber(os.getenv "MORTAR_WALKS") or 3 do
        local random = dice.integers(seed)
        local world, character, ground = on_floor { position = { 0, 4, 0 } }
        build(ground, random)
        local scenery_only, in_the_air, wish = { ignore = { character:body() } }, 0, nil
        for step = 0, 899 do
          local before = character:position()
          if step % 30 == 0 then
            wish = vec3(random(-40, 40) / 10 - before.x, 0, random(-40, 40) / 10 - before.z)
          end
          character:walk(wish, step % 200 == 199 and 4 or 0)
          local after, place = character:position(), ("seed %d, step %d"):format(seed, step)
          for _, height in ipairs { -0.5, 0, 0.5 } do
            assert.equal(0, #world:overlap_sphere(after + vec3(0, height, 0), 0.4, scenery_only),
              place)
          end
          assert.is_true(after.y - before.y < 0.36, place)
          in_the_air = character:is_grounded() and 0 or in_the_air + 1
          assert.is_true(in_the_air < 120, place)
        end
      end
    end)
  end
end)

describe("a character's floor", function()
  local function on_cells(kind)
    local world = mortar.world {}
    local grid = mortar.grid(16, 16, 16):fill_box({ 0, 0, 0 }, { 15, 7, 15 }, 1)
    local ground = world:add_body {}
    local floor = ground["add_" .. kind](ground, { grid = grid, cell_size = 0.25 })
    local character = world:add_character { position = { 2, 2 + STANDING, 2 } }
    assert.equal(floor, character:ground().shape)
    return world, character, floor
  end

  local ways = {
    cleared = function(_, floor) floor:clear_box({ 5, 5, 5 }, { 10, 7, 10 }) end,
    carved = function(world) world:carve { position = { 2, 2, 2 }, radius = 1 } end,
    ["blown away"] = function(world) world:explode { position = { 2, 2, 2 }, voxel_carve = 1 } end,
    ["cut loose"] = function(_, floor) floor:clear_box({ 0, 1, 0 }, { 15, 1, 15 }) end,
    destroyed = function(_, floor) floor:destroy() end,
    disabled = function(_, floor) floor:body():enable(false) end,
    ["moved off"] = function(_, floor) floor:body():set_transform({ 9, 0, 0 }, { 0, 0, 0, 1 }) end,
  }
  for _, kind in ipairs { "chunk", "volume" } do
    for way, remove in pairs(ways) do
      it(("leaves it airborne within the call when the %s is %s"):format(kind, way), function()
        local world, character, floor = on_cells(kind)
        remove(world, floor)
        assert.is_false(character:is_grounded())
        assert.near(2, feet(character), 1e-6)
      end)
    end

    it(("still holds it when the %s is carved beside it"):format(kind), function()
      local world, character = on_cells(kind)
      assert.is_true(world:carve { position = { 2.8, 2, 2 }, radius = 0.5 } > 0)
      assert.is_true(character:is_grounded())
    end)
  end
end)

describe("a character on a platform", function()
  local function aboard(body_fields, shape_fields, place)
    local world = mortar.world {}
    local platform, shape =
      scenery.box(world, { 8, 1, 8 }, { 0, -0.5, 0 }, body_fields, shape_fields)
    return world, world:add_character { position = { place or 0, STANDING, 0 } }, platform, shape
  end

  for _, velocity in ipairs { vec3(3, 0, -1), vec3(0, 6, 0), vec3(1, -8, 0) } do
    it("rides along at " .. tostring(velocity), function()
      local world, character = aboard { type = "kinematic", linear_velocity = velocity }
      assert.equal(0, (walk(world, character, { 0, 0, 1 }, 120)))
      assert.near_vec(velocity * 2 + vec3(0, STANDING, 2), character:position(), 2e-3)
      assert.near_vec(velocity, character:ground().velocity, 1e-3)
    end)
  end

  it("goes round with it, and turns with it", function()
    local world, character = aboard({ type = "kinematic", angular_velocity = { 0, 1, 0 } }, {}, 3)
    world:run(120)
    assert.near_vec({ 3 * math.cos(2), STANDING, -3 * math.sin(2) }, character:position(), 2e-3)
    assert.near_quat(mortar.quat.axis_angle({ 0, 1, 0 }, 2), character:body():rotation(), 1e-3)
  end)

  it("follows one that is moved by targets", function()
    local world, character, platform = aboard { type = "kinematic" }
    for step = 1, 60 do
      platform:set_target_transform({ math.sin(step / 10), step / 60 - 0.5, 0 }, { 0, 0, 0, 1 })
      world:step()
    end
    assert.near_vec({ math.sin(6), 1 + STANDING, 0 }, character:position(), 2e-3)
  end)

  it("is carried by a conveyor", function()
    local world, character = aboard({ type = "static" }, { surface_velocity = { 1.5, 0, 0 } })
    world:run(60)
    assert.near_vec({ 1.5, STANDING, 0 }, character:position(), 2e-3)
  end)

  it("lands where it jumped from", function()
    local world, character, platform = aboard { type = "kinematic", linear_velocity = { 5, 0, 0 } }
    world:step()
    character:walk({ 0, 0, 0 }, 4)
    world:step()
    assert.is_true(walk(world, character, { 0, 0, 0 }, 60) > 40)
    assert.near(platform:position().x, character:position().x, 0.1)
  end)

  it("is scraped off by a wall", function()
    local world, character = aboard { type = "kinematic", linear_velocity = { 2, 0, 0 } }
    course.block(world:add_body {}, "mesh", { 1, 0.1, -2 }, { 1.1, 3, 2 })
    world:run(60)
    assert.near_vec({ 0.59, STANDING, 0 }, character:position(), 3e-3)
  end)

  it("is shoved by a kinematic wall, but not through another", function()
    local world, character, ground = on_floor()
    scenery.box(world, { 1, 3, 3 }, { -1.5, 1.5, 0 },
      { type = "kinematic", linear_velocity = { 2, 0, 0 } })
    course.block(ground, "mesh", { 2, 0, -2 }, { 2.1, 3, 2 })
    world:run(60)
    assert.near_vec({ 1.41, STANDING, 0 }, character:position(), 3e-3)
    for _ = 1, 60 do
      world:step()
      assert.is_true(character:position().x < 1.61)
    end
  end)

  it("rides a dynamic volume, and does not brake it", function()
    local world = scenery.floored({}, { friction = 0 })
    local sledge = world:add_body { type = "dynamic", linear_velocity = { 6, 0, 0 } }
    course.block(sledge, "volume", { -1, 0, -1 }, { 1, 0.2, 1 })
    local character = world:add_character { position = { 0, 0.2 + STANDING, 0 } }
    assert.equal(0, (walk(world, character, { 0, 0, 0 }, 60)))
    assert.near_vec({ 6, 0.2 + STANDING, 0 }, character:position(), 0.02)
  end)

  it("weighs m g on it, and then lets it sleep", function()
    local world, character, platform = aboard({}, { mass = 40 })
    local spring = world:add_joint { type = "prismatic", body_a = world:add_body {},
      body_b = platform,
      anchor = { 0, -0.5, 0 }, axis = { 0, 1, 0 }, enable_spring = true, hertz = 3,
        damping_ratio = 1 }
    assert.equal(0, (walk(world, character, { 0, 0, 0 }, 180)))
    assert.near((40 + 80) * 10 / (40 * (6 * math.pi) ^ 2), -spring:translation(), 2e-3)
    assert.is_false(platform:is_awake())
  end)

  it("falls with one that nothing holds, no faster than it would alone", function()
    local world, character, platform = aboard({}, { mass = 40 })
    assert.equal(0, (walk(world, character, { 0, 0, 0 }, 60)))
    assert.near(-10, platform:linear_velocity().y, 0.1)
  end)
end)

describe("a character among loose bodies", function()
  it("pushes a light crate at its own pace, low or tall", function()
    for _, size in ipairs { 0.3, 1 } do
      local world, character = on_floor()
      local crate = scenery.box(world, size, { 1.5, size / 2, 0 }, {}, { mass = 10 })
      local _, highest = walk(world, character, { 1.5, 0, 0 }, 120)
      assert.near(0, highest, 2e-3)
      assert.near(3, character:position().x, 0.3)
      assert.is_true(crate:position().x > character:position().x)
    end
  end)

  it("moves a crate only if its force passes the friction", function()
    for mass, moves in pairs { [0.9 * 800 / 6] = true, [1.1 * 800 / 6] = false } do
      local world, character = on_floor()
      local crate = scenery.box(world, 1, { 1, 0.5, 0 }, {}, { mass = mass })
      walk(world, character, { 1, 0, 0 }, 120)
      assert.equal(moves, crate:position().x > 1.3)
    end
  end)

  it("steps onto a light crate that is jammed against a ledge", function()
    local world, character, ground = on_floor()
    scenery.box(world, { 1, 0.3, 2 }, { 1.5, 0.15, 0 }, {}, { mass = 10 })
    course.block(ground, "box", { 2, 0, -1 }, { 6, 0.6, 1 })
    walk(world, character, { 2, 0, 0 }, 120)
    assert.near(0.6, feet(character), 2e-3)
  end)

  it("wades through voxel rubble, and never rises above it", function()
    local world, character = on_floor()
    for i = 0, 39 do
      local piece = world:add_body { type = "dynamic",
        position = { 1.5 + i % 5 * 0.45, 0.3, i // 5 * 0.3 - 1.1 },
        rotation = mortar.quat.euler(i, 2 * i, 3 * i) }
      course.block(piece, "volume", { -0.1, -0.1, -0.1 }, { 0.1, 0.1, 0.1 })
    end
    world:run(60)
    local _, highest = walk(world, character, { 2, 0, 0 }, 300)
    assert.is_true(highest < 0.45)
    assert.is_true(character:position().x > 6)
  end)

  it("is not moved by what is thrown at it", function()
    local world, character = on_floor()
    local rock = scenery.box(world, 0.6, { -3, 1, 0 },
      { linear_velocity = { 20, 0, 0 } }, { mass = 500 })
    scenery.box(world, 0.5, { 0.2, 0.8, 0.1 }, {}, { mass = 300 })
    walk(world, character, { 0, 0, 0 }, 60)
    assert.near_vec({ 0, STANDING, 0 }, character:position(), 1e-3)
    assert.is_true(rock:position().x < 0)
  end)

  it("is not launched by the slab that is blown from under it", function()
    local world, character = on_floor { position = { 0, 0.2 + STANDING, 0 } }
    local slab = scenery.box(world, { 1, 0.2, 1 }, { 0, 0.1, 0 }, {}, { mass = 100 })
    walk(world, character, { 0, 0, 0 }, 10)
    slab:set_linear_velocity { 20, 15, 0 }
    local _, highest = walk(world, character, { 0, 0, 0 }, 90)
    assert.is_true(highest < 0.5)
    assert.near_vec({ 0, STANDING, 0 }, character:position(), 0.5)
  end)
end)

describe("a character's life", function()
  it("ends with its body or its shape, and takes its body with it", function()
    local world, first = on_floor()
    local second, third = world:add_character { position = { 2, 1, 0 } },
      world:add_character { position = { 4, 1, 0 } }
    assert.same({ first, second, third }, world:characters())
    local body = first:body()
    first:destroy()
    second:body():destroy()
    third:shape():destroy()
    assert.same({}, world:characters())
    assert.is_false(body:is_valid() or first:is_valid() or second:is_valid() or third:is_valid())
  end)

  it("refuses to move while its body is dynamic, which has its mass", function()
    local _, character = on_floor()
    character:body():set_type "dynamic"
    assert.near(80, character:body():mass(), 1e-3)
    assert.equal("state", select(3, character:move { 1, 0, 0 }))
  end)

  it("refuses a bad def or a full pool, and changes nothing", function()
    for _, pool in ipairs { "character", "body", "shape" } do
      local world = mortar.world { [pool .. "_capacity"] = 1 }
      local character = world:add_character {}
      local hash = world:hash()
      assert.equal("capacity", select(3, world:add_character {}))
      for field, value in pairs { radius = 0, half_height = -1, max_slope = 2, mass = 0 / 0 } do
        assert.error_matches(function() world:add_character { [field] = value } end, field)
      end
      assert.error_matches(function() character:move { 0 / 0, 0, 0 } end, "displacement")
      assert.equal(hash, world:hash())
    end
  end)

  it("stays finite, and restores, with its fields at their limits", function()
    for _, fields in ipairs {
      { radius = 0.01, half_height = 0, step_height = 1e4, snap_distance = 1e4, max_slope = 1.5 },
      { radius = 1e4, half_height = 1e4, max_slope = 0, mass = 1e-6 },
      { mass = 1e20, push_force = 1e20, position = { 0, 1.91, 0 } },
      { position = { 1e15, 1e15, -1e15 } },
    } do
      local world, character, ground = on_floor(fields)
      course.block(ground, "volume", { 1, 0, -1 }, { 2, 0.6, 1 })
      scenery.box(world, 1, { 0, 0.5, 0 }, {}, { mass = 1e-6 })
      for _, dt in ipairs { 1e-4, 1 / 60, 10 } do
        world:step(dt)
        character:move { 0.5, -1e4, 0 }
        character:walk({ 1e5, 0, -1e5 }, 1e5, dt)
        character:set_crouched(dt > 1)
        assert.is_true(character:position():length() < 2e15)
        assert(world:restore(world:snapshot()))
      end
    end
  end)

  it("goes on from a snapshot in mid-jump, and from its journal, bit for bit", function()
    local world, character, ground = on_floor()
    course.block(ground, "volume", { 1, 0, -1 }, { 2, 0.6, 1 })
    scenery.box(world, 0.5, { 3.5, 0.25, 0 }, {}, { mass = 5 })
    character:walk({ 2, 0, 0 }, 5)
    walk(world, character, { 2, 0, 0 }, 10)
    local copy, replayed = mortar.world { snapshot = world:snapshot() },
      mortar.world { snapshot = world:snapshot() }
    world:start_journal()
    walk(world, character, { 2, 0, 0 }, 120)
    walk(copy, copy:characters()[1], { 2, 0, 0 }, 120)
    assert(replayed:replay_journal(world:stop_journal()))
    assert.is_true(character:position().x > 3.5)
    assert.same_world(world, copy)
    assert.same_world(world, replayed)
  end)
end)
