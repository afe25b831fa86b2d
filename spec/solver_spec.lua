local mortar = require "mortar"
local scenery = require "spec.support.scenery"
require "mortar.spec"

local box, ball, floored, vec3 = scenery.box, scenery.ball, scenery.floored, mortar.vec3

local function sideways(v)
  return math.sqrt(v.x ^ 2 + v.z ^ 2)
end

describe("a stack", function()
  local function column(world)
    local cubes = {}
    for i = 1, 10 do
      cubes[i] = box(world, 1, { 0.02 * (i % 2), i - 0.5, 0 })
    end
    return cubes
  end

  it("of ten cubes stands for 20 s", function()
    local world = floored{ enable_sleep = false }
    local top = column(world)[10]
    world:run(1200)
    assert.near(9.5, top:position().y, 0.05)
    assert.near(0, sideways(top:position()), 0.05)
    assert.at_rest(world, 0.02)
  end)

  it("sleeps within 5 s, and then does not change by one bit", function()
    local world = floored()
    local cubes, poses = column(world), {}
    scenery.settle(world, 300)
    for i, cube in ipairs(cubes) do
      poses[i] = { cube:pose() }
    end
    world:run(60)
    for i, cube in ipairs(cubes) do
      assert.same(poses[i], { cube:pose() })
    end
  end)

  it("of a slab with one end on a small cube sleeps within 5 s", function()
    local world = floored()
    box(world, 0.1, { 0.9, 0.05, 0 })
    local slab = box(world, { 2, 0.2, 1 }, { 0, 0.2, 0 })
    scenery.settle(world, 300)
    assert.is_true(slab:position().y > 0.105, "it still leans on the cube")
  end)

  it("behaves a billion metres out as it does at the origin", function()
    local heights = {}
    for i, x in ipairs{ 0, 1e9 } do
      local world, top = floored{ enable_sleep = false }, nil
      for level = 1, 5 do
        top = box(world, 1, { x + 0.25 * (level % 2), 1.25 * level, -x })
      end
      world:run(180)
      heights[i] = top:position() - vec3(x, 0, -x)
      assert.equal(0, world:counters().pairs_dropped)
    end
    assert.near(4.5, heights[1].y, 0.02)
    assert.near_vec(heights[1], heights[2], 1e-3)
  end)

  local function load_with(mass, each)
    local world = floored{ enable_sleep = false }
    box(world, 1, { 0, 0.5, 0 })
    local upper = box(world, 1, { 0, 1.5, 0 }, {}, { mass = mass })
    world:run(300, { each = function() each(world, upper) end })
    return upper
  end

  for mass, sag in pairs{ [10] = 0.015, [100] = 0.06 } do
    it(("bears %d times its own mass"):format(mass), function()
      local upper = load_with(mass, function(_, body)
        assert.is_true(body:position().y <= 1.52)
      end)
      assert.near(1.5, upper:position().y, sag)
      assert.near(0, sideways(upper:position()), 0.05)
      assert.at_rest(upper, 0.05)
    end)
  end

  it("flings nothing under 1000 times its own mass", function()
    load_with(1000, function(world)
      for _, body in ipairs(world:bodies()) do
        assert.is_true(body:linear_velocity():length() <= 5)
      end
    end)
  end)
end)

describe("restitution", function()
  local function apexes(restitution, count)
    local world = floored({}, { restitution = restitution })
    local body = ball(world, 0.25, { 0, 5.25, 0 }, {}, { restitution = restitution })
    local found, rising = {}, false
    for _ = 1, 150 * count do
      world:step()
      if rising and body:linear_velocity().y <= 0 then
        found[#found + 1] = body:position().y - 0.25
      end
      rising = body:linear_velocity().y > 0
    end
    return found
  end

  it("of 1 neither gains nor loses height over ten bounces", function()
    local heights, before = apexes(1, 10), 5
    for i = 1, 10 do
      assert.is_true(heights[i] <= 5.25 and heights[i] >= before - 0.2, heights[i])
      before = heights[i]
    end
  end)

  it("of 0.5 returns a quarter of the height", function()
    assert.near(1.25, apexes(0.5, 1)[1], 0.1)
  end)

  it("is the larger of the two shapes', and acts only above the threshold", function()
    for speed, rebound in pairs{ [4] = 3.2, [0.9] = 0 } do
      local world = floored({ gravity = { 0, 0, 0 } }, { restitution = 0.8 })
      local body = ball(world, 0.5, { 0, 0.8, 0 }, { linear_velocity = { 0, -speed, 0 } },
        { restitution = 0.1 })
      world:run(30)
      assert.near(rebound, body:linear_velocity().y, 0.01)
    end
  end)

  it("sends a cube that lands flat straight back up", function()
    local world = floored{ gravity = { 0, 0, 0 } }
    local cube = box(world, 1, { 0, 1, 0 }, { linear_velocity = { 0, -5, 0 } }, { restitution = 1 })
    world:run(20)
    assert.near_vec({ 0, 5, 0 }, cube:linear_velocity(), 0.05)
    assert.near_vec({ 0, 0, 0 }, cube:angular_velocity(), 0.05)
  end)

  it("swaps the velocities of equal balls", function()
    local world = scenery.weightless()
    local a = ball(world, 0.5, { 0, 0, 0 }, { linear_velocity = { 7, 0, 0 } }, { restitution = 1 })
    local b = ball(world, 0.5, { 2.03, 0, 0 })
    world:run(30)
    assert.near_vec({ 0, 0, 0 }, a:linear_velocity(), 0.01)
    assert.near_vec({ 7, 0, 0 }, b:linear_velocity(), 0.01)
  end)
end)

describe("friction", function()
  for _, degrees in ipairs{ 0, 22.5, 45, 70 } do
    it(("stops a slab after v^2 / (2 mu g) on a heading of %g"):format(degrees), function()
      local world = floored()
      local heading = vec3(math.cos(math.rad(degrees)), 0, math.sin(math.rad(degrees)))
      local slab = box(world, { 1, 0.2, 1 }, { 0, 0.1, 0 }, { linear_velocity = heading * 6 })
      world:run(58)
      assert.is_true(slab:linear_velocity():length() > 0.01)
      world:run(4)
      assert.at_rest(slab, 0.01)
      assert.near(3, slab:position():dot(heading), 0.09)
      assert.near(0, slab:position():cross(heading).y, 0.03)
      assert.near_quat({ 0, 0, 0, 1 }, slab:rotation(), math.rad(2))
    end)
  end

  local function slope(angle)
    local tilt = mortar.quat.axis_angle({ 0, 0, 1 }, angle)
    local world = floored({ enable_sleep = false }, { normal = tilt * vec3(0, 1, 0) })
    return world, box(world, { 1, 0.2, 1 }, tilt * vec3(0, 0.1, 0), { rotation = tilt })
  end

  it("holds a slab on a slope under the friction angle", function()
    local world, slab = slope(math.atan(0.5))
    local start = slab:position()
    world:run(300)
    assert.near_vec(start, slab:position(), 0.005)
  end)

  it("lets it gain g (sin - mu cos) on a steeper one", function()
    local world, slab = slope(math.pi / 4)
    world:run(60)
    assert.near(2.83, slab:linear_velocity():length(), 0.085)
  end)

  it("is the geometric mean of the two shapes', read anew after a change", function()
    local world, floor = floored({}, { friction = 0.9 })
    local slab = box(world, { 1, 0.2, 1 }, { 0, 0.1, 0 }, { linear_velocity = { 6, 0, 0 } },
      { friction = 0.1 })
    world:run(60)
    assert.near(6 - 3, slab:linear_velocity().x, 0.03)
    floor:set_friction(0.1)
    world:run(60)
    assert.near(3 - 1, slab:linear_velocity().x, 0.04)
  end)

  it("turns a sliding ball into one that rolls at 5/7 of its speed, for ever", function()
    local world = floored()
    local body = ball(world, 0.5, { 0, 0.5, 0 }, { linear_velocity = { 7, 0, 0 } })
    world:run(600)
    assert.near_vec({ 5, 0, 0 }, body:linear_velocity(), 0.02)
    assert.near_vec({ 0, 0, -10 }, body:angular_velocity(), 0.05)
  end)

  it("slows a cube that spins on its corner, as if that were 2 mm blunt", function()
    local world = floored()
    local axis = vec3(1, 1, 1):cross{ 0, 1, 0 }:normalized()
    local cube = box(world, 1, { 0, math.sqrt(0.75), 0 }, {
      rotation = mortar.quat.axis_angle(axis, math.acos(math.sqrt(1 / 3))),
      angular_velocity = { 0, 1, 0 }, motion_locks = { angular_x = true, angular_z = true },
    })
    world:run(300)
    assert.near(1 - 5 * 0.6 * 10 * 0.002 * 6, cube:angular_velocity().y, 0.02)
  end)

  it("stops a cube that spins on its face", function()
    local world = floored()
    local cube = box(world, 1, { 0, 0.5, 0 }, { angular_velocity = { 0, 10, 0 } })
    world:run(12)
    -- The corners bear the weight, sqrt(1/2) out, against a moment of 1/6.
    assert.near(10 - 0.2 * 6 * math.sqrt(0.5) * 6, cube:angular_velocity().y, 0.1)
  end)

  it("keeps a load on its circle on a turntable", function()
    local world = scenery.weightless()
    world:set_gravity{ 0, -10, 0 }
    box(world, { 6, 0.2, 6 }, { 0, -0.1, 0 },
      { type = "kinematic", angular_velocity = { 0, 1, 0 } })
    local cube = box(world, 0.3, { 2, 0.15, 0 },
      { linear_velocity = { 0, 0, -2 }, angular_velocity = { 0, 1, 0 } })
    world:run(600)
    assert.near(2, sideways(cube:position()), 0.06)
  end)
end)

describe("the solver", function()
  local function momenta(world)
    local linear, angular = vec3(0, 0, 0), vec3(0, 0, 0)
    for _, body in ipairs(world:bodies()) do
      local inertia, w = body:central_inertia(), body:local_vector(body:angular_velocity())
      local p = body:linear_velocity() * body:mass()
      linear = linear + p
      angular = angular + body:world_center():cross(p)
        + body:world_vector(inertia.cx * w.x + inertia.cy * w.y + inertia.cz * w.z)
    end
    return linear, angular
  end

  it("keeps both momenta through an off-centre collision", function()
    local world = scenery.weightless()
    box(world, 1, { 0, 0, 0 }, { linear_velocity = { 3, 0, 0 } }, { mass = 2 })
    local struck = box(world, { 0.5, 2, 0.5 }, { 2, 1.1, 0.3 }, {}, { mass = 3 })
    local linear, angular = momenta(world)
    world:run(60)
    local linear_after, angular_after = momenta(world)
    assert.is_true(struck:angular_velocity():length() > 0.5)
    assert.near_vec(linear, linear_after, 1e-3)
    assert.near_vec(angular, angular_after, 0.01 * linear:length())
  end)

  it("keeps the angular momentum of a body that tumbles", function()
    local world = scenery.weightless()
    local body = box(world, { 2, 1, 0.3 }, { 0, 0, 0 }, { angular_velocity = { 0.3, 3, 0.3 } })
    local _, before = momenta(world)
    local flipped = false
    world:run(600, { each = function()
      flipped = flipped or body:local_vector(body:angular_velocity()).y < -2
    end })
    assert.is_true(flipped, "a spin about the middle axis is unstable")
    assert.near_vec(before, select(2, momenta(world)), 0.03 * before:length())
  end)

  it("does not fling a resting body that loses its mass", function()
    local world = floored{ enable_sleep = false }
    local cube, shape = box(world, 1, { 0, 0.5, 0 }, {}, { density = 1e6 })
    world:run(30)
    shape:set_density(1e-3)
    world:step()
    assert.at_rest(cube, 0.01)
  end)

  it("does not kick a stack when the steps get shorter", function()
    local world = floored{ enable_sleep = false }
    for i = 1, 6 do
      box(world, 1, { 0, i - 0.5, 0 })
    end
    world:run(120)
    for _ = 1, 10 do
      world:step(1 / 600, 4)
      assert.at_rest(world, 0.01)
    end
  end)

  it("pushes an overlap apart no faster than the push speed", function()
    local world = floored{ contact_push_speed = 1 }
    local cube = box(world, 1, { 0, 0, 0 })
    world:run(15)
    assert.near(0.24, cube:position().y, 0.02)
    world:run(60)
    assert.near(0.5, cube:position().y, 0.002)
  end)

  it("holds up a slab with more loads than there are colours, alike on every back end", function()
    local hashes = {}
    for _, fields in ipairs{ { simd = "scalar" }, { workers = 3 } } do
      local world, loads = floored(fields), {}
      local slab = box(world, { 10, 0.4, 10 }, { 0, 0.7, 0 })
      for i = 0, 399 do
        loads[i + 1] = box(world, 0.3, { i % 20 * 0.45 - 4.3, 1.05, i // 20 * 0.45 - 4.3 })
      end
      scenery.settle(world, 300)
      assert.near(0.2, slab:position().y, 0.005)
      for _, cube in ipairs(loads) do
        assert.near(0.55, cube:position().y, 0.01)
      end
      hashes[#hashes + 1] = world:hash()
    end
    assert.equal(hashes[1], hashes[2])
  end)
end)

describe("a slender body that is thrown about a closed room", function()
  local function room()
    local world = mortar.world{}
    local walls = world:add_body{}
    for axis = 1, 3 do
      for side = -1, 1, 2 do
        local half, place = { 3.1, 3.1, 3.1 }, { 0, 0, 0 }
        half[axis], place[axis] = 0.05, 3.05 * side
        walls:add_box{ half_extents = half, local_position = place }
      end
    end
    return world
  end

  -- For each kilogram of a box of 2 by 0.04 by 0.04 m.
  local function energy(rod)
    local spin = rod:local_vector(rod:angular_velocity())
    local turning = (0.0032 * spin.x ^ 2 + 4.0016 * (spin.y ^ 2 + spin.z ^ 2)) / 12
    return 0.5 * (rod:linear_velocity():length() ^ 2 + turning) + 10 * (rod:position().y + 3)
  end

  it("never has more energy than it began with, and ends on the floor", function()
    for i = 1, 60 do
      local world = room()
      local rod = box(world, { 2, 0.04, 0.04 }, { 0, 0, 0 }, {
        rotation = mortar.quat.euler(i, 2 * i, 3 * i),
        linear_velocity = mortar.quat.euler(5 * i, 7 * i, 0) * vec3(2 * i, 0, 0),
      }, { restitution = i % 2 * 0.7 })
      local most = 1.05 * energy(rod)
      world:run(400, { each = function(_, step)
        assert(energy(rod) < most, ("throw %d gains energy in step %d"):format(i, step))
      end })
      assert.near(-2.5, rod:position().y, 0.55, i)
      world:destroy()
    end
  end)
end)

describe("a floor of separate tiles", function()
  local slab = mortar.grid(10, 3, 10):fill_box({ 0, 0, 0 }, { 9, 2, 9 }, 1)
  local corners = {}
  for i = 0, 7 do
    corners[i + 1] = { i % 2, math.floor(i / 2) % 2 * 0.3, math.floor(i / 4) }
  end
  local tiles = {
    boxes = function(body)
      body:add_box{ half_extents = { 0.5, 0.15, 0.5 }, local_position = { 0.5, 0.15, 0.5 } }
    end,
    hulls = function(body) body:add_hull{ points = corners } end,
    volumes = function(body) body:add_volume{ grid = slab } end,
  }
  local sliders = {
    ball = function(body) body:add_sphere{ radius = 0.15, friction = 0 } end,
    puck = function(body) body:add_cylinder{ radius = 0.3, half_height = 0.15, friction = 0 } end,
    volume = function(body)
      body:add_volume{ grid = slab, friction = 0, local_position = { 0, -0.15, 0 } }
    end,
  }
  for floor, lay in pairs(tiles) do
    for name, shape in pairs(sliders) do
      it(("lets a %s slide over %s"):format(name, floor), function()
        local world = mortar.world{}
        for i = 0, 47 do
          lay(world:add_body{ position = { math.floor(i / 4) - 1, -0.3, i % 4 - 1 } })
        end
        local slider = world:add_body{ type = "dynamic", position = { 0, 0.15, 0 },
          linear_velocity = { 8, 0, 1 }, rotation = mortar.quat.euler(0, 0.4, 0) }
        shape(slider)
        world:run(60, { each = function()
          assert.near_vec({ 8, 0, 1 }, slider:linear_velocity(), 0.05)
        end })
      end)
    end
  end
end)
