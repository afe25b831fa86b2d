local mortar = require "mortar"
local scenery = require "support.scenery"

local function middle(world)
  local sum, particles = mortar.vec3(), world:smoke()
  for _, particle in ipairs(particles) do
    sum = sum + particle.position
  end
  return sum / #particles
end

local function add_solid(world, size, position)
  return scenery.box(world, size, position, { type = "static" })
end

describe("smoke", function()
  it("rises against gravity, drifts with the wind, spreads and fades", function()
    local world = mortar.world { wind = { 3, 0, 0 } }
    world:emit_smoke { count = 200, lifetime = 10 }
    world:run(120)
    local before, young = middle(world), world:smoke()[1]
    world:run(60)
    local moved, old = middle(world) - before, world:smoke()[1]
    assert.near(3, moved.x, 0.2)
    assert.is_true(moved.y > 1 and math.abs(moved.z) < 0.2)
    assert.equal(young.seed, old.seed)
    assert.is_true(old.radius > young.radius and old.opacity < young.opacity)
    world:run(421)
    assert.same({}, world:smoke())
  end)

  it("goes round a roof", function()
    local world = mortar.world {}
    add_solid(world, { 3, 0.02, 3 }, { 0, 1.5, 0 })
    world:emit_smoke { count = 200, lifetime = 12 }
    local was_under = {}
    world:run(420, { each = function()
      for _, particle in ipairs(world:smoke()) do
        local x, y, z = particle.position:unpack()
        local is_within = math.max(math.abs(x), math.abs(z)) < 1.45
        assert(not (was_under[particle.seed] and is_within and y > 1.5), "it went through")
        was_under[particle.seed] = is_within and y < 1.5
      end
    end })
    assert.is_true(middle(world).y > 4)
  end)

  it("stays in a closed room of cells, even in a gale and in long steps", function()
    local world = mortar.world { wind = { 20, 0, 5 } }
    world:add_body {}:add_volume { grid = mortar.grid(20, 20, 20)
      :fill_box({ 0, 0, 0 }, { 19, 19, 19 }, 1):clear_box({ 1, 1, 1 }, { 18, 18, 18 }) }
    world:emit_smoke { position = { 1, 1, 1 }, count = 200, spread = 30, lifetime = 20 }
    world:run(200)
    world:run(10, { dt = 0.5 })
    assert.equal(200, #world:smoke())
    for _, particle in ipairs(world:smoke()) do
      for axis = 1, 3 do
        assert.near(1, particle.position[axis], 0.9001)
      end
    end
  end)

  it("never affects a body", function()
    local function final_pose(count)
      local world = scenery.floored()
      local box = scenery.box(world, 0.5, { 0, 2, 0 }, { angular_velocity = { 1, 2, 3 } })
      world:emit_smoke { position = { 0, 1, 0 }, count = count, velocity = { 0, 30, 0 } }
      world:run(120)
      return { box:pose() }
    end
    assert.same(final_pose(0), final_pose(300))
  end)

  it("comes from fire, and as dust from impacts and from blasts that ask", function()
    local function first_particle(act)
      local world = mortar.world {}
      world:add_body {}:add_volume {
        grid = mortar.grid(20, 20, 2):fill_box({ 0, 0, 0 }, { 19, 19, 1 }, 1),
        palette = { { material = "wood" } }, impact_damage = true }
      act(world, { 1, 1, 0 })
      world:run(90)
      return world:smoke()[1] or {}
    end
    assert.equal("smoke", first_particle(function(world, at)
      world:ignite { position = at }
    end).type)
    assert.equal("dust", first_particle(function(world)
      scenery.ball(world, 0.3, { 1, 1, -1 }, { linear_velocity = { 0, 0, 20 } }, { mass = 900 })
    end).type)
    for _, dust in ipairs { true, false } do
      assert.equal(dust and "dust" or nil, first_particle(function(world, at)
        world:blast { position = at, voxel_carve = 0.5, dust = dust }
      end).type)
    end
  end)

  it("keeps to its capacity, and counts the rest", function()
    local world = mortar.world { smoke_capacity = 10 }
    world:emit_smoke { count = 25, color = "#102030" }
    assert.equal(10, #world:smoke())
    assert.equal("#102030", world:smoke()[10].color)
    assert.equal(15, world:counters().smoke_dropped)
  end)
end)
