-- Ropes, cloth, jelly and balloons by themselves, against closed forms.
local mortar = require "mortar"
local scenery = require "spec.support.scenery"
local softs = require "spec.support.softs"
require "mortar.spec"

local vec3, pi = mortar.vec3, math.pi

describe("a soft body", function()
  local world
  before_each(function() world = softs.world() end)
  after_each(function() world:destroy() end)

  it("hangs as a catenary when it is a slack rope", function()
    local a = 1.5
    local function sinh(x) return (math.exp(x) - math.exp(-x)) / 2 end
    local function cosh(x) return (math.exp(x) + math.exp(-x)) / 2 end
    local rope = world:add_rope {
      from = { -2, 0, 0 }, to = { 2, 0, 0 }, length = 2 * a * sinh(2 / a), segments = 41,
    }
    assert.near(2 * a * sinh(2 / a), softs.length(rope), 1e-6)
    rope:pin(1)
    rope:pin(42)
    softs.settle(world, 900)
    for _, point in ipairs(rope:particles()) do
      assert.near(a * (cosh(point.x / a) - cosh(2 / a)), point.y, 0.012)
    end
    assert.same({ vec3(-2, 0, 0), vec3(2, 0, 0) }, { rope:particle(1), rope:particle(42) })
  end)

  it("swings at the period of a hanging chain", function()
    local rope = world:add_rope { to = { 0.1, -2, 0 }, damping = 0, enable_sleep = false }
    rope:pin(1)
    local period = require("spec.support.rigs").period(world, 600, function()
      return rope:particle(24).x
    end)
    assert.near(4 * pi / 2.4048 * math.sqrt(2 / 10), period, 0.03) -- the first zero of J0
  end)

  it("droops as a cantilever when it is a stiff rope", function()
    local rope = world:add_rope { to = { 1.05, 0, 0 }, segments = 10, bend_stiffness = 10,
      damping = 6 }
    rope:pin(1)
    rope:pin(2)
    softs.settle(world)
    local load = rope:mass() * 10 / 1.05
    assert.near(-load / (8 * 10), rope:particle(11).y, 0.025)
  end)

  it("falls freely, and keeps its form, without air", function()
    local cloth = world:add_cloth { air_drag = 0, linear_velocity = { 3, 0, 0 }, rows = 5 }
    local before = cloth:particles()
    world:run(60)
    for i, point in ipairs(cloth:particles()) do
      assert.near_vec(before[i] + vec3(3, -5 * (1 + 1 / 960), 0), point, 1e-4)
    end
  end)

  it("sinks through the air as a level sheet at the speed where drag is its weight", function()
    local cloth = world:add_cloth { rows = 5, columns = 5 }
    assert.near(2, cloth:mass(), 1e-5)
    world:run(120)
    assert.near_vec({ 0, -math.sqrt(2 * 5 / 1.2), 0 }, cloth:velocities()[13], 0.01)
  end)

  it("leans from the wind as a rope at the angle where drag across it is its weight", function()
    local rope = world:add_rope { to = { 0, -2, 0 }, mass = 0.5, damping = 3 }
    rope:pin(1)
    softs.settle(world)
    world:set_wind { 10, 0, 0 }
    world:run(420)
    local tip = rope:particle(33)
    assert.near(0.5 * 1.2 * 100 * 0.04 * 2 / 5, tip.x / -tip.y, 0.02)
  end)

  it("streams in the wind as a flag", function()
    local flag = world:add_cloth { rotation = mortar.quat.axis_angle({ 1, 0, 0 }, pi / 2),
      width = 1.5, length = 1, columns = 10, rows = 7, mass = 0.2 }
    for row = 0, 6 do
      flag:pin(1 + 10 * row)
    end
    world:set_wind { 0, 0, 15 }
    world:run(180)
    assert.is_true(flag:particle(40).z > 1.2)
  end)

  it("is squashed by its own weight as a jelly of its modulus", function()
    world:add_body {}:add_plane { friction = 0 }
    local jelly = world:add_jelly { position = { 0, 0.52, 0 }, stiffness = 2e5, damping = 5 }
    assert.near(1000, jelly:mass(), 1e-3)
    assert.near(1, jelly:volume(), 1e-6)
    softs.settle(world)
    local lower, upper = jelly:bounds()
    assert.near(1000 * 10 / (2 * 2e5), 1.04 - (upper.y - lower.y), 0.004)
    assert.near(1 - 5000 * (1 - 2 * 0.4) / 2e5, jelly:volume(), 0.002)
  end)

  it("swells as a balloon until its skin holds the pressure", function()
    world:set_gravity { 0, 0, 0 }
    local balloon = world:add_soft_body(softs.octahedron { stiffness = 100, bend_stiffness = 0,
      mass = 1, damping = 8, pressure = 50 })
    softs.settle(world)
    -- At a scale s, the gas pushes with 3 p V / s, and the 12 edges pull with 24 k (s - 1).
    local scale = (1 + math.sqrt(1 + 4 * (3 * 50 * 4 / 3) / 2400)) / 2
    assert.near(4 / 3 * scale ^ 3, balloon:volume(), 0.003)
    balloon:set_pressure(0)
    softs.settle(world)
    assert.near(4 / 3, balloon:volume(), 0.003)
  end)

  it("keeps its volume as a tetrahedron whose edges are slack", function()
    world:set_gravity { 0, 0, 0 }
    local solid = world:add_soft_body {
      particles = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
      tetrahedra = { { 1, 2, 3, 4 } }, stiffness = 0, volume_stiffness = 1e8,
      triangles = { { 1, 3, 2 }, { 1, 2, 4 }, { 1, 4, 3 }, { 2, 3, 4 } }, bend_stiffness = 0,
    }
    assert.near(1000 / 6, solid:mass(), 1e-3)
    solid:apply_impulse(3, { 0, 100, 0 })
    world:run(60)
    assert.is_true(solid:particle(3).y - solid:particle(1).y > 1.5)
    assert.near(1 / 6, solid:volume(), 1e-4)
  end)

  it("floats at its draught as a jelly, and drifts with the flow", function()
    local pool = world:add_water {}
    local jelly = world:add_jelly { half_extents = { 1, 0.25, 1 }, density = 400, resolution = 9,
      air_drag = 0 }
    softs.settle(world, 900)
    assert.near(-0.2 - 0.02, jelly:bounds().y, 0.025)
    pool:set_flow { 1, 0, 0 }
    world:run(180)
    assert.near(1, jelly:velocities()[1].x, 0.08)
  end)

  it("is the same a long way from the origin", function()
    local near = world:add_rope {}
    local far = world:add_rope { from = { 1e9, 0, 0 }, to = { 1e9 + 4, 0, 0 } }
    near:pin(1)
    far:pin(1)
    world:run(40)
    assert.near_vec(near:particle(33), far:particle(33) - vec3(1e9, 0, 0), 1e-3)
  end)

  it("does not change while it sleeps, and falls when it is released", function()
    local rope = world:add_rope { to = { 0, -2, 0 } }
    rope:pin(1)
    softs.settle(world)
    local hash = world:hash()
    world:run(10)
    assert.equal(hash, world:hash())
    assert.is_true(rope:is_pinned(1))
    rope:release(1)
    world:run(30)
    assert.near(-scenery.fall(30), rope:particle(1).y, 0.02)
  end)

  describe("in a blast", function()
    local function dust(points)
      world:set_gravity { 0, 0, 0 }
      return world:add_soft_body {
        particles = points, radius = 0.1, mass = 2 * #points, damping = 0, air_drag = 0,
      }
    end

    it("is kicked by its particles' area, on the next step", function()
      local soft = dust { { 1, 0, 0 }, { 0, 3, 0 }, { 0, 0, -7 }, { 0, 0, 0 }, { -1, 0, 0 } }
      soft:pin(5)
      local hash = world:hash()
      world:explode { radius = 2, falloff = 4, impulse_per_area = 100, soft_push = 3,
        filter = { mask_bits = 0 } }
      assert.near_vec({ 0, 0, 0 }, soft:velocities()[1], 0)
      assert.are_not.equal(hash, world:hash())
      local twin = mortar.world { snapshot = world:snapshot() }
      world:step()
      twin:step()
      assert.same_world(world, twin)
      local speed = 100 * 3 * pi * 0.01 / 2
      for i, expected in ipairs { { speed, 0, 0 }, { 0, 0.75 * speed, 0 }, {}, {}, {} } do
        assert.near_vec(expected[1] and expected or vec3(), soft:velocities()[i], 1e-5)
      end
    end)

    it("sums two kicks, is pulled by a negative one, and is left asleep by none", function()
      local soft = dust { { 1, 0, 0 } }
      softs.settle(world)
      local hash = world:hash()
      world:explode { impulse_per_area = 100, soft_push = 0 }
      assert.equal(hash, world:hash())
      world:explode { impulse_per_area = 100 }
      world:explode { impulse_per_area = -300 }
      world:step()
      assert.near_vec({ -pi, 0, 0 }, soft:velocities()[1], 1e-5)
    end)

    it("is spared outside a cone and behind a wall, and never passes the speed cap", function()
      local soft = dust { { 3, 0, 0 }, { -3, 0, 0 }, { 3, 0, 2 } }
      scenery.box(world, 0.5, { 1.5, 0, 1 }, { type = "static" })
      world:explode { impulse_per_area = 1e10, direction = { 1, 0, 0 }, occlusion = true }
      world:step()
      assert.near_vec({ 400, 0, 0 }, soft:velocities()[1], 1e-3)
      assert.same({ vec3(), vec3() }, { soft:velocities()[2], soft:velocities()[3] })
    end)
  end)

  it("lists its links and a skin that faces outwards", function()
    local rope, cloth = world:add_rope { segments = 2 }, world:add_cloth { color = "#102030" }
    assert.same({ rope, cloth }, world:soft_bodies())
    assert.same({ { 1, 2 }, { 2, 3 } }, rope:links())
    assert.same({}, rope:triangles())
    assert.same({ 289, "#102030", 0 }, { cloth:particle_count(), cloth:color(), cloth:volume() })
    local points, area = cloth:particles(), vec3()
    for _, t in ipairs(cloth:triangles()) do
      area = area + (points[t[2]] - points[t[1]]):cross(points[t[3]] - points[t[1]]) / 2
    end
    assert.near_vec({ 0, 4, 0 }, area)
  end)

  it("is drawn as its links, and water as its box", function()
    local rope = world:add_rope { segments = 2 }
    world:add_water {}
    local lines = world:draw()
    assert.equal(2 + 12, #lines)
    assert.same({ rope:particle(2), rope:particle(3) }, { lines[2].from, lines[2].to })
  end)

  it("leaves the others as they would have been when it is destroyed", function()
    local function run(keeps)
      local own = softs.world()
      local first, second = own:add_cloth { rows = 4 }, own:add_rope {}
      second:attach(1, own:add_body {})
      own:run(10)
      if not keeps then
        first:destroy()
        own:add_jelly { resolution = 3 }
      end
      own:run(20)
      return second:particles()
    end
    assert.same(run(true), run(false))
  end)

  it("refuses what makes no sense, and changes nothing", function()
    local rope = world:add_rope {}
    local hash, points = world:hash(), { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 } }
    for message, call in pairs {
      ["at least 0.001 m"] = function() world:add_rope { to = { 0, 0, 0 } } end,
      ["over 10000 m"] = function() world:add_rope { to = { 2e4, 0, 0 } } end,
      ["makes 90000 particles"] = function() world:add_cloth { rows = 300, columns = 300 } end,
      ["makes 125000 particles"] = function() world:add_jelly { resolution = 50 } end,
      ["at least one point"] = function() world:add_soft_body {} end,
      ["index past the last"] = function()
        world:add_soft_body { particles = points, links = { { 1, 4 } } }
      end,
      ["repeats a particle"] = function()
        world:add_soft_body { particles = points, triangles = { { 1, 2, 1 } } }
      end,
      ["close a volume"] = function()
        world:add_soft_body { particles = points, triangles = { { 1, 2, 3 } }, pressure = 1 }
      end,
      ["pressure needs"] = function() rope:set_pressure(1) end,
      ["past the last of the soft body's 33"] = function() rope:pin(34) end,
      ["particle must be"] = function() rope:pin(0) end,
    } do
      assert.error_matches(call, message, 1, true)
    end
    assert.equal(hash, world:hash())
  end)

  it("is refused by each pool that is full, by name", function()
    for _, pool in ipairs { "body", "particle", "element", "anchor" } do
      local small = softs.world { ["soft_" .. pool .. "_capacity"] = 0 }
      local body = small:add_body {}
      local rope, hash = pool == "anchor" and small:add_rope {}, small:hash()
      local result, message, code
      if rope then
        result, message, code = rope:attach(1, body)
      else
        result, message, code = small:add_rope {}
      end
      assert.same({ nil, "capacity", hash }, { result, code, small:hash() })
      assert.matches("soft" .. pool, (message:lower():gsub("_", "")))
    end
  end)
end)
