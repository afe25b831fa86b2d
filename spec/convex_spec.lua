local mortar = require "mortar"
require "mortar.spec"
local dice = require "support.dice"

local vec3, quat = mortar.vec3, mortar.quat

local function corners(x, y, z)
  local points = {}
  for _, sign in ipairs{ -1, 1 } do
    for _, side in ipairs{ { -x, -y }, { x, -y }, { -x, y }, { x, y } } do
      points[#points + 1] = { side[1], side[2], sign * z }
    end
  end
  return points
end

-- Each adds a shape that reaches `r` above and below its body's origin.
local solids = {
  sphere = function(body, r)
    return body:add_sphere{ radius = r }
  end,
  capsule = function(body, r)
    return body:add_capsule{ radius = r, center1 = { -r, 0, 0 }, center2 = { r, 0, 0 } }
  end,
  box = function(body, r)
    return body:add_box{ half_extents = { r, r, r } }
  end,
  hull = function(body, r)
    return body:add_hull{ points = corners(r, r, r) }
  end,
}

-- Each adds ground whose top is at y = 0.
local grounds = {
  plane = function(world)
    world:add_body{}:add_plane{}
  end,
  ["vast box"] = function(world)
    world:add_body{ position = { 0, -1, 0 } }:add_box{ half_extents = { 1e4, 1, 1e4 } }
  end,
  hull = function(world)
    world:add_body{ position = { 0, -1, 0 } }:add_hull{ points = corners(50, 1, 50) }
  end,
}

describe("a convex shape", function()
  it("weighs its volume times its density", function()
    local volumes = { sphere = 4 / 3 * math.pi, capsule = 10 / 3 * math.pi, box = 8, hull = 8 }
    for name, add in pairs(solids) do
      local body = mortar.world{}:add_body{ type = "dynamic" }
      add(body, 1):set_density(3)
      assert.near(3 * volumes[name], body:mass(), 1e-4)
    end
  end)

  it("is hit by a ray from outside, however long, and not by one from inside", function()
    for _, add in pairs(solids) do
      local world = mortar.world{}
      local shape = add(world:add_body{ position = { 5, 0, 0 } }, 0.5)
      for _, length in ipairs{ 10, 1e18 } do
        local hit = world:cast_ray({ 5, 3, 0 }, { 0, -length, 0 })
        assert.equal(shape, hit.shape)
        assert.near(2.5, hit.distance, 1e-5)
        assert.near_vec({ 5, 0.5, 0 }, hit.point, 1e-5)
        assert.near_vec({ 0, 1, 0 }, hit.normal)
      end
      assert.is_nil(world:cast_ray({ 5, 3, 0 }, { 0, -2.4, 0 }))
      assert.is_nil(world:cast_ray({ 5, 3, 0.51 }, { 0, -10, 0 }))
      assert.is_nil(world:cast_ray({ 5, 0.4, 0 }, { 0, -10, 0 }))
    end
  end)

  it("gives a trace the span from where it enters to where it leaves", function()
    for _, add in pairs(solids) do
      local world = mortar.world{}
      add(world:add_body{}, 0.5)
      local spans = world:trace({ 0, 3, 0 }, { 0, -10, 0 })
      assert.equal(1, #spans)
      assert.near(2.5, spans[1].enter, 1e-5)
      assert.near(3.5, spans[1].exit, 1e-5)
    end
  end)

  for ground, add_ground in pairs(grounds) do
    it("comes to rest at its own height on a " .. ground, function()
      for _, add in pairs(solids) do
        local world = mortar.world{}
        add_ground(world)
        local body = world:add_body{ type = "dynamic", position = { 3, 2, -4 } }
        add(body, 0.25)
        world:run(120)
        assert.near(0.25, body:position().y, 0.001)
        assert.near_vec({ 3, 0.25, -4 }, body:position(), 0.02)
        assert.is_false(body:is_awake())
      end
    end)
  end
end)

describe("a hull", function()
  it("has its centre of mass where its volume is", function()
    local body = mortar.world{}:add_body{ type = "dynamic" }
    body:add_hull{ points = { { 0, 0, 0 }, { 3, 0, 0 }, { 0, 4, 0 }, { 0, 0, 5 }, { 1, 1, 1 } } }
    assert.near(10, body:mass(), 1e-5)
    assert.near_vec({ 0.75, 1, 1.25 }, body:local_center())
  end)

  it("is refused when its points are flat, and says so", function()
    local world = mortar.world{}
    local body = world:add_body{}
    local before = world:hash()
    assert.error_matches(function()
      body:add_hull{ points = { { 0, 0, 0 }, { 1, 1, 0 }, { 0, 1, 1 }, { 1, 2, 1 } } }
    end, "flat")
    assert.equal(before, world:hash())
  end)
end)

describe("a fast body", function()
  local shots = {
    function(body)
      solids.sphere(body, 0.05)
    end,
    function(body)
      solids.box(body, 0.05)
    end,
    function(body)
      solids.hull(body, 0.05)
    end,
    function(body)
      body:add_box{ half_extents = { 0.05, 0.05, 0.05 }, local_position = { 0, 0.1, 0 } }
      body:add_box{ half_extents = { 0.05, 0.05, 0.05 }, local_position = { 0, -0.1, 0 } }
    end,
  }

  it("reaches a thin wall and never passes it", function()
    for _, add in ipairs(shots) do
      for _, speed in ipairs{ 30, 100, 300 } do
        for phase = 0, 4 do
          local world = mortar.world{ gravity = { 0, 0, 0 } }
          world:add_body{}:add_box{ half_extents = { 0.01, 50, 50 } }
          local shot = world:add_body{
            type = "dynamic",
            position = { -0.06 - phase * speed / 150, 0, 0 },
            linear_velocity = { speed, 0, 0 },
          }
          add(shot)
          local nearest = shot:position().x
          world:run(20, {
            each = function()
              assert.is_true(shot:position().x < -0.01)
              nearest = math.max(nearest, shot:position().x)
            end,
          })
          assert.is_true(nearest > -0.08)
        end
      end
    end
  end)

  it("slides along a floor of flush boxes at its full speed", function()
    for _, name in ipairs{ "box", "hull", "sphere" } do
      local world = mortar.world{}
      local floor = world:add_body{}
      for x = 0, 30 do
        floor:add_box{ half_extents = { 1, 1, 1 }, local_position = { 2 * x, -1, 0 }, friction = 0 }
      end
      local puck = world:add_body{ type = "dynamic", position = { 0, 0.2, 0 } }
      puck:set_linear_velocity{ 49, 0, 0 }
      solids[name](puck, 0.2)
      world:run(60)
      assert.near_vec({ 49, 0.2, 0 }, puck:position(), 0.02)
    end
  end)

  local function fire_at(target)
    local world = mortar.world{ gravity = { 0, 0, 0 } }
    local plate = world:add_body(target)
    plate:add_box{ half_extents = { 0.025, 2, 2 }, mass = 9 }
    local ball = world:add_body{
      type = "dynamic",
      position = { 5, 0, 0 },
      linear_velocity = { -120, 0, 0 },
      enable_bullet = true,
    }
    ball:add_sphere{ radius = 0.05, mass = 1 }
    world:run(30, {
      each = function()
        assert.is_true(ball:position().x > plate:position().x)
      end,
    })
    return ball:linear_velocity(), plate:linear_velocity()
  end

  it("that is a bullet stays in front of a moving paddle, and leaves at its speed", function()
    local ball, paddle = fire_at{ type = "kinematic", linear_velocity = { 2, 0, 0 } }
    assert.near_vec({ 2, 0, 0 }, ball, 0.3)
    assert.equal(vec3(2, 0, 0), paddle)
  end)

  it("that is a bullet shares its momentum with a free plate", function()
    local ball, plate = fire_at{ type = "dynamic" }
    assert.near_vec({ -12, 0, 0 }, ball, 0.3)
    assert.near_vec({ -120, 0, 0 }, ball + plate * 9, 1.2)
  end)
end)

describe("a thin piece dropped askew", function()
  local pieces = {
    { half = { 1, 0.01, 0.1 }, tilt = quat.euler(0.3, 0, 0.4) },
    { half = { 0.025, 1, 0.025 }, tilt = quat.euler(0, 0, math.rad(10)) },
    { half = { 0.15, 0.005, 0.15 }, tilt = quat.euler(0.5, 0.2, 0.3) },
  }
  for ground, add_ground in pairs(grounds) do
    it("never rises, and sleeps flat on a " .. ground, function()
      for _, piece in ipairs(pieces) do
        local world = mortar.world{}
        add_ground(world)
        local body = world:add_body{ type = "dynamic" }
        body:set_transform({ 0, 1, 0 }, piece.tilt)
        body:add_box{ half_extents = piece.half }
        world:run(600, {
          each = function()
            assert.is_true(body:position().y < 1.01)
          end,
        })
        assert.near(math.min(piece.half[1], piece.half[2]), body:position().y, 0.003)
        assert.is_false(body:is_awake())
      end
    end)
  end
end)

describe("a heap", function()
  local makers = {
    hulls = function(body, random)
      local points = {}
      for i = 1, 16 do
        points[i] = { random(-0.4, 0.4), random(-0.2, 0.2), random(-0.3, 0.3) }
      end
      body:add_hull{ points = points }
    end,
    ["thin boxes"] = function(body, random)
      body:add_box{ half_extents = { random(0.2, 0.45), 0.02, random(0.1, 0.3) } }
    end,
    capsules = function(body, random)
      body:set_angular_damping(2)
      solids.capsule(body, random(0.15, 0.25))
    end,
    spheres = function(body, random)
      body:set_angular_damping(2)
      solids.sphere(body, random(0.2, 0.4))
    end,
  }
  local kinds = { "hulls", "thin boxes", "capsules", "spheres" }
  makers["all kinds"] = function(body, random)
    makers[kinds[math.floor(random(1, 5))]](body, random)
  end

  for name, add in pairs(makers) do
    it("of " .. name .. " of equal mass settles in a pit and sleeps", function()
      local world, random = mortar.world{}, dice.numbers(12345)
      local pit = world:add_body{}
      pit:add_plane{}
      for _, normal in ipairs{ { 1, 0, 0 }, { -1, 0, 0 }, { 0, 0, 1 }, { 0, 0, -1 } } do
        pit:add_plane{ normal = normal, offset = -1.8 }
      end
      for i = 0, 71 do
        local position = vec3(i % 3 - 1, math.floor(i / 9) + 1, math.floor(i / 3) % 3 - 1) * 1.1
        local rotation = quat.euler(random(-3, 3), random(-3, 3), random(-3, 3))
        local body = world:add_body{ type = "dynamic", position = position, rotation = rotation }
        add(body, random)
        body:shapes()[1]:set_density(1 / body:mass())
      end
      world:run(1800)
      assert.equal(0, world:counters().awake_body_count)
      for _, body in ipairs(world:bodies()) do
        assert.is_true(body == pit or body:world_center().y > 0.015)
      end
    end)
  end
end)
