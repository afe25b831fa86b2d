local mortar = require "mortar"
local scenery = require "spec.support.scenery"
local terrain = require "spec.support.terrain"
require "mortar.spec"

local horseshoe = mortar.grid(8, 5, 8):fill_box({ 0, 0, 0 }, { 7, 4, 7 }, 1)
horseshoe:clear_box({ 2, 0, 2 }, { 7, 4, 5 })

-- Each has its lowest point 0.25 m under its body's origin.
local riders = {
  { "a cube", "add_box", { half_extents = { 0.25, 0.25, 0.25 } } },
  { "a ball", "add_sphere", { radius = 0.25 } },
  { "a capsule", "add_capsule",
    { radius = 0.25, center1 = { -0.3, 0, -0.1 }, center2 = { 0.3, 0, 0.1 } } },
  { "a cylinder", "add_cylinder", { radius = 0.4, half_height = 0.25, segments = 12 } },
  { "a volume", "add_volume", { grid = horseshoe, local_position = { -0.4, -0.25, -0.4 } } },
}

local function ride(world, rider, position, velocity, friction)
  local body = world:add_body { type = "dynamic", position = position, linear_velocity = velocity }
  local shape = body[rider[2]](body, rider[3])
  shape:set_friction(friction or 0.6)
  shape:set_density(1000)
  return body
end

local function ground(height, half, cells)
  local world = mortar.world()
  return world, world:add_body{}:add_mesh(terrain.sheet(half or 8, cells or 16, height))
end

local floors = {
  { "a mesh", function(body) body:add_mesh(terrain.sheet(8, 40)) end },
  { "loose triangles", function(body) body:add_mesh(terrain.soup(terrain.sheet(8, 16))) end },
  { "a height field", function(body) body:add_height_field(terrain.field(8, 64)) end },
  { "two triangles 10 km wide", function(body) body:add_mesh(terrain.sheet(5000, 1)) end },
  { "height fields side by side", function(body)
    for x = -8, 4, 4 do
      local field = terrain.field(2, 4)
      field.local_position = { x, 0, -2 }
      body:add_height_field(field)
    end
  end },
}

describe("a flat floor", function()
  for _, floor in ipairs(floors) do
    for _, rider in ipairs(riders) do
      it(("of %s lets %s glide with no bump"):format(floor[1], rider[1]), function()
        for _, velocity in ipairs { { 3, 0, 0 }, { 4, 0, 0.5 }, { 40, 0, 3 } } do
          local world <close> = mortar.world()
          floor[2](world:add_body{})
          local body = ride(world, rider, { -7, 0.25, 0 }, nil, 0)
          world:run(20)
          body:set_linear_velocity(velocity)
          local steps = math.floor(13 * 60 / velocity[1])
          for _ = 1, steps do
            world:step()
            assert.near_vec(velocity, body:linear_velocity(), 0.01)
            assert.near_vec({ 0, 0, 0 }, body:angular_velocity(), 0.02)
          end
          assert.near(-7 + velocity[1] * steps / 60, body:position().x, 0.01)
          assert.near(0.25, body:position().y, 0.002)
        end
      end)
    end
  end

  for _, rider in ipairs(riders) do
    it(("stops %s that falls at any speed, and lets it sleep"):format(rider[1]), function()
      for _, speed in ipairs { 0, 30, 390 } do
        local world <close> = ground()
        local body = ride(world, rider, { 1, 3, 1 }, { 0, -speed, 0 })
        scenery.settle(world, 400)
        assert.near(0, body:shapes()[1]:bounds().y, 0.003)
      end
    end)
  end

  it("carries a stack", function()
    local world <close> = ground()
    local top
    for i = 1, 6 do
      top = scenery.box(world, 1, { 0.3, i - 0.5, 0 })
    end
    scenery.settle(world)
    assert.near_vec({ 0.3, 5.5, 0 }, top:position(), 0.02)
  end)

  it("stops a sliding box in v^2 / (2 mu g)", function()
    local world <close> = ground()
    local box = scenery.box(world, { 1, 0.4, 1 }, { -6, 0.2, 0 }, { linear_velocity = { 8, 0, 0 } })
    scenery.settle(world)
    assert.near(8 ^ 2 / (2 * 0.6 * 10), box:position().x + 6, 0.1)
  end)

  it("lifts a thin post that starts deep in a seam", function()
    local world <close> = ground()
    local post = scenery.box(world, { 0.1, 2, 0.1 }, { 0, 0.6, 0 }, { motion_locks =
      { angular_x = true, angular_y = true, angular_z = true } })
    scenery.settle(world)
    assert.near_vec({ 0, 1, 0 }, post:position(), 0.005)
  end)

  it("lets through what comes from behind, and then carries it", function()
    local world <close> = ground()
    local ball = scenery.ball(world, 0.25, { 0, -1, 0 }, { linear_velocity = { 0, 7, 0 } })
    scenery.settle(world)
    assert.near_vec({ 0, 0.25, 0 }, ball:position(), 0.003)
  end)

  it("of a height field lifts what is sunk past its middle", function()
    local world <close> = mortar.world()
    world:add_body{}:add_height_field(terrain.field(4, 8))
    local box = scenery.box(world, 1, { 0.2, -0.3, 0.1 })
    scenery.settle(world)
    assert.near(0.5, box:position().y, 0.003)
  end)
end)

describe("a folded mesh", function()
  local function ridge(x) return -0.5 * math.abs(x) end
  local function valley(x) return 0.5 * math.abs(x) end
  local slant = math.sqrt(1.25)

  it("balances a plank across a ridge", function()
    local world <close> = ground(ridge)
    local plank = scenery.box(world, { 3, 0.2, 1.5 }, { 0, 0.3, 0.2 })
    world:run(40)
    assert.near_vec({ 0, 0.1, 0.2 }, plank:position(), 0.003)
  end)

  it("balances a capsule along a ridge and one across it", function()
    local world <close> = ground(ridge)
    for z, axis in pairs { [-2.5] = mortar.vec3(1, 0, 0), [2.5] = mortar.vec3(0, 0, 0.4) } do
      local body = world:add_body { type = "dynamic", position = { 0, 0.3, z } }
      body:add_capsule { radius = 0.2, center1 = -axis, center2 = axis }
      world:run(30)
      assert.near_vec({ 0, 0.2, z }, body:position(), 0.003)
    end
  end)

  it("holds a box on the tip of a peak", function()
    local world <close> = ground(function(x, z) return -math.max(math.abs(x), math.abs(z)) end)
    local box = scenery.box(world, { 1, 0.4, 1 }, { 0, 0.3, 0 })
    world:run(30)
    assert.near_vec({ 0, 0.2, 0 }, box:position(), 0.003)
  end)

  it("cradles a ball and a box in a valley", function()
    local world <close> = ground(valley)
    local ball = scenery.ball(world, 0.5, { 0, 2, -2 })
    local box = scenery.box(world, 1, { 0, 1, 2 })
    scenery.settle(world)
    assert.near_vec({ 0, 0.5 * slant, -2 }, ball:position(), 0.003)
    assert.near_vec({ 0, 0.75, 2 }, box:position(), 0.005)
  end)

  it("slides a box down a slope at g sin(a), and rolls a ball at 5/7 of that", function()
    local world <close> = ground(function(x) return -0.5 * x end)
    local turn = mortar.quat.axis_angle({ 0, 0, 1 }, -math.atan(0.5))
    local box = scenery.box(world, 1, { -6, 3 + 0.5 * slant, 2 }, { rotation = turn },
      { friction = 0 })
    local ball = scenery.ball(world, 0.5, { -6, 3 + 0.5 * slant, -2 })
    world:run(120)
    local speed = 2 * 10 * 0.5 / slant
    assert.near(speed, box:linear_velocity():length(), 0.02)
    assert.near(5 / 7 * speed, ball:linear_velocity():length(), 0.05)
  end)

  it("turns a ball up a ramp with the speed that lies along it", function()
    local world <close> = ground(function(x) return 0.25 * math.max(x, 0) end)
    local ball = scenery.ball(world, 0.25, { -2, 0.25, 0.3 }, { linear_velocity = { 4, 0, 0 } },
      { friction = 0 })
    local top = 0
    for _ = 1, 180 do
      world:step()
      top = math.max(top, ball:position().y - 0.25)
    end
    assert.near(16 / 1.0625 / 20, top, 0.04)
  end)

  it("stops a box at a low step, and does not throw it up", function()
    local world <close> = scenery.floored()
    world:add_body{}:add_mesh(terrain.box(1, 0.2, 4))
    local box = scenery.box(world, 1, { -3, 0.5, 0 }, { linear_velocity = { 1.5, 0, 0 } },
      { friction = 0 })
    world:run(240)
    assert.is_true(box:position().x < -1.495)
    assert.near(0.5, box:position().y, 0.003)
  end)

  it("keeps fast bodies inside a closed room", function()
    local world <close> = scenery.weightless()
    local room = terrain.box(3, 3, 3)
    for _, triangle in ipairs(room.triangles) do
      triangle[1], triangle[2] = triangle[2], triangle[1]
    end
    room.restitution = 1
    world:add_body{}:add_mesh(room)
    local bodies = {}
    for i, rider in ipairs(riders) do
      bodies[i] = ride(world, rider, { i - 3, i % 2, 0 }, { 170 - 60 * i, 110, 37 * i })
    end
    for _ = 1, 300 do
      world:step()
      for _, body in ipairs(bodies) do
        local at = body:world_center()
        assert.is_true(math.max(math.abs(at.x), math.abs(at.y), math.abs(at.z)) < 3)
      end
    end
  end)

  it("neither loses nor traps slim shapes that tumble fast", function()
    local world <close> = mortar.world()
    local sheet = terrain.sheet(150, 100, function(x, z) return math.sin(7 * x + 11 * z) / 2 end)
    sheet.rolling_resistance = 0.05
    world:add_body{}:add_mesh(sheet)
    local bodies = {}
    for i = 1, 200 do
      local body = world:add_body { type = "dynamic", position = { i % 15 * 2, 2, i // 15 * 2 },
        linear_velocity = { i % 19 - 9, -20, i % 17 - 8 },
        rotation = mortar.quat.euler(i, 2 * i, 1) }
      if i % 2 == 0 then
        body:add_capsule { radius = 0.01, center1 = { -0.06, 0, 0 }, center2 = { 0.06, 0, 0 },
          density = 1000 }
      else
        body:add_box { half_extents = { 0.06, 0.01, 0.03 }, density = 1000 }
      end
      bodies[i] = body
    end
    world:run(500)
    for _, body in ipairs(bodies) do
      local at, velocity = body:position(), body:linear_velocity()
      assert.is_true(at.y > -0.5 and velocity:length() < 3)
    end
  end)

  it("brings a rain of shapes to rest on top of rough ground", function()
    local world <close> = mortar.world()
    local field = terrain.field(12, 48, function(x, z)
      return 0.3 * math.sin(1.7 * x) * math.cos(1.3 * z) + 0.02 * (x * x + z * z)
    end)
    field.rolling_resistance = 0.1
    local land = world:add_body{}:add_height_field(field)
    local bodies = {}
    for i = 0, 99 do
      local position = { i % 10 * 1.3 - 6, 4 + i % 3, i // 10 * 1.3 - 6 }
      bodies[i + 1] = ride(world, riders[i % 7 % 5 + 1], position)
      bodies[i + 1]:set_angular_velocity { i % 4, i % 3, i % 5 - 2 }
    end
    scenery.settle(world, 1200)
    for _, body in ipairs(bodies) do
      local hit = world:cast_ray(body:world_center(), { 0, -5, 0 }, { only = { land } })
      assert.is_true(hit.distance > 0.15)
    end
  end)
end)
