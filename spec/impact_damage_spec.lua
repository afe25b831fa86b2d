local mortar = require "mortar"

local function solid(x, y, z)
  return mortar.grid(x, y, z):fill_box({ 0, 0, 0 }, { x - 1, y - 1, z - 1 }, 1)
end

local function yard(options)
  options = options or {}
  options.recipe = options.recipe or mortar.recipes.voxels {}
  local world = mortar.world(options)
  world:add_body {}:add_plane {}
  return world
end

-- 6 m by 4 m, with its near face at z = 0.
local function add_wall(world, material, cells_thick, impact_damage)
  return world:add_body { position = { -3, 0, 0 } }:add_volume {
    grid = solid(60, 40, cells_thick or 2), palette = { { material = material } },
    impact_damage = impact_damage ~= false,
  }
end

local function throw(world, mass, radius, speed)
  local ball = world:add_body {
    type = "dynamic", position = { 0, 2, -radius - 0.73 }, linear_velocity = { 0, 0, speed },
    gravity_scale = 0,
  }
  ball:add_sphere { radius = radius, mass = mass, enable_hit_events = true }
  return ball
end

local function add_block(world, material, sides, fields)
  fields.type = "dynamic"
  local body = world:add_body(fields)
  return body, body:add_volume {
    grid = solid(sides[1], sides[2], sides[3]), palette = { { material = material } },
    impact_damage = true,
  }
end

local function kinetic_energy(world)
  local energy = 0
  for _, body in ipairs(world:bodies()) do
    if body:type() == "dynamic" then
      local spin = body:local_vector(body:angular_velocity())
      local inertia = body:central_inertia()
      local momentum = inertia.cx * spin.x + inertia.cy * spin.y + inertia.cz * spin.z
      energy = energy + (body:mass() * body:linear_velocity():length() ^ 2 + spin:dot(momentum)) / 2
    end
  end
  return energy
end

local function cells_in(world)
  local count, pieces = 0, 0
  for _, body in ipairs(world:bodies()) do
    for _, shape in ipairs(body:shapes()) do
      if shape:type() == "volume" then
        count = count + shape:voxel_count()
        pieces = pieces + (shape:voxel_count() >= 27 and 1 or 0)
      end
    end
  end
  return count, pieces
end

describe("impact damage", function()
  it("lets a wrecking ball through a brick wall, slower", function()
    for _, radius in ipairs { 0.3, 0.5, 0.8, 1 } do
      local world = yard()
      local wall, ball = add_wall(world, "brick"), throw(world, 4000, radius, 12)
      world:run(60)
      local speed = ball:linear_velocity().z
      assert.is_true(ball:position().z > 2 and speed > 3 and speed < 11.9)
      assert.is_nil(wall:voxel(30, 20, 0))
      assert.is_not_nil(wall:voxel(2, 20, 0))
    end
  end)

  it("takes from the striker the work of the cells in its way", function()
    local world = yard { recipe = function() end }
    add_wall(world, "brick")
    local ram = world:add_body {
      type = "dynamic", position = { 0, 2, -1 }, linear_velocity = { 0, 0, 12 }, gravity_scale = 0,
    }
    ram:add_box { half_extents = { 0.5, 0.5, 0.5 }, mass = 4000 }
    world:run(30)
    local brick = mortar.materials.brick
    local work = brick.toughness * math.sqrt(5e3 * brick.strength) * 1 * 1 * 0.2
    assert.near(work, 4000 * (12 ^ 2 - ram:linear_velocity():length() ^ 2) / 2, 0.03 * work)
  end)

  it("reports the hit with the impulse that it took, and the cause", function()
    local world = yard()
    add_wall(world, "brick")
    local ball = throw(world, 4000, 0.5, 12)
    repeat world:step() until #world:hit_events() > 0 or world:step_count() > 30
    local hit = world:hit_events()[1]
    assert.near(12, hit.speed, 0.5)
    assert.near(4000 * (12 - ball:linear_velocity().z), hit.impulse, 0.2 * hit.impulse)
    assert.equal("impact", world:carve_events()[1].cause)
    assert.equal("impact", world:fragments()[1].cause)
  end)

  it("leaves no mark for a beach ball, a slow push, or a wall that has not asked", function()
    for _, case in ipairs { { 0.1, 0.25, 12 }, { 0.5, 0.3, 30 }, { 1, 0.5, 20 }, { 4e4, 0.5, 2 },
      { 4000, 0.5, 12, false } } do
      local world = yard()
      local wall = add_wall(world, "brick", 2, case[4])
      local ball = throw(world, case[1], case[2], case[3])
      world:run(60)
      assert.equal(4800, wall:voxel_count())
      assert.is_true(ball:position().z < 0)
    end
  end)

  it("goes by the material, and digs into what stops it", function()
    local function speed_after(material, cells_thick)
      local world = yard()
      local wall, ball = add_wall(world, material, cells_thick), throw(world, 4000, 0.5, 12)
      world:run(60)
      return ball:linear_velocity().z, 2400 * cells_thick - wall:voxel_count()
    end
    assert.is_true(speed_after("plaster", 2) > speed_after("brick", 2))
    assert.is_true(speed_after("glass", 2) > speed_after("brick", 2))
    assert.is_true(speed_after("brick", 2) > speed_after("concrete", 2))
    assert.is_true(speed_after("concrete", 2) > 3)
    assert.is_true(speed_after("metal", 2) < 0.1)
    local speed, lost = speed_after("brick", 60)
    assert.is_true(speed < 0.5 and lost > 1000)
  end)

  it("lets a bullet through a pane", function()
    local world = yard()
    local pane, bullet = add_wall(world, "glass", 1), throw(world, 0.05, 0.01, 300)
    world:run(3)
    assert.is_true(bullet:position().z > 1 and bullet:linear_velocity().z < 299)
    assert.is_true(pane:voxel_count() < 2400 and pane:voxel_count() > 2350)
  end)

  it("breaks both sides, and spares a striker that is much the stronger", function()
    for material, is_hurt in pairs { brick = true, metal = false } do
      local world = yard()
      local wall = add_wall(world, "brick")
      local _, block = add_block(world, material, { 10, 10, 10 },
        { position = { 0, 2, -2 }, linear_velocity = { 0, 0, 15 } })
      world:run(20)
      assert.is_true(wall:voxel_count() < 4650)
      assert.equal(is_hurt, block:voxel_count() < 1000)
    end
  end)

  it("breaks a falling tower up where it lands, and lets the pieces rest", function()
    for _, fields in ipairs {
      { position = { 0, 0.2, 0 }, rotation = mortar.quat.axis_angle({ 0, 0, 1 }, 0.3) },
      { position = { 0, 5, 0 } },
    } do
      local world = yard()
      add_block(world, "brick", { 10, 80, 10 }, fields)
      world:run(600)
      local cells, pieces = cells_in(world)
      assert.is_true(pieces >= 6 and cells > 5000 and cells < 8000)
      assert.equal(0, world:counters().awake_body_count)
    end
  end)

  it("shatters a sheet that lands flat with the energy to crush all of it", function()
    local world = yard()
    add_block(world, "glass", { 20, 1, 20 },
      { position = { 0, 0.3, 0 }, linear_velocity = { 0, -40, 0 } })
    world:run(5)
    assert.is_true(cells_in(world) >= 100 and #world:bodies() > 5)
  end)

  it("leaves whole what is set down gently", function()
    local world = yard()
    local _, block = add_block(world, "glass", { 10, 30, 10 }, { position = { 0, 0.3, 0 } })
    world:run(90)
    assert.equal(3000, block:voxel_count())
  end)

  it("never adds energy", function()
    for case = 1, 12 do
      local world = mortar.world { gravity = { 0, 0, 0 }, recipe = mortar.recipes.voxels {} }
      if case % 2 == 0 then
        add_wall(world, "brick", case / 2)
      else
        add_block(world, "concrete", { 20, 20, case }, { position = { -1, 1, 0 } })
      end
      add_block(world, ({ "brick", "wood", "rock" })[case % 3 + 1], { 6, 8, 12 }, {
        position = { 0, 2, -2.5 }, linear_velocity = { case % 4 - 1, 0, 6 + 3 * case },
        angular_velocity = { case % 3, 2, 0 },
      })
      local before, first, cells = kinetic_energy(world), kinetic_energy(world), cells_in(world)
      world:run(40, { each = function()
        local now = kinetic_energy(world)
        assert.is_true(now <= before + 1e-3 * first, case)
        before = now
      end })
      assert.is_true(before < first and cells_in(world) < cells, case)
    end
  end)

  it("is handed on to fragments with rolling resistance, unless the recipe says no", function()
    local function piece(recipe)
      local world = mortar.world {}
      local post = world:add_body {}:add_volume {
        grid = solid(2, 8, 2), impact_damage = true, rolling_resistance = 0.25,
        surface_velocity = { 1, 0, 0 },
      }
      post:clear_box({ 0, 2, 0 }, { 1, 2, 1 })
      return world:spawn_fragments(recipe)[1]:shapes()[1]
    end
    assert.is_true(piece():is_impact_damage_enabled())
    local plain = piece(mortar.recipes.voxels { impact_damage = false })
    assert.is_false(plain:is_impact_damage_enabled())
    for _, kind in ipairs { "voxels", "box", "hull", "boxes" } do
      assert.equal(0.25, piece(mortar.recipes[kind] {}):rolling_resistance())
      assert.equal(mortar.vec3(), piece(mortar.recipes[kind] {}):surface_velocity())
    end
    assert.error_matches(function() mortar.recipes.voxels { impact_damage = 1 } end, "boolean")
    assert.error_matches(function() piece(mortar.recipes.box {}):enable_impact_damage(true) end,
      "not a volume")
  end)

  it("goes on alike from a snapshot of any step, on any workers", function()
    local world = yard()
    add_wall(world, "brick")
    throw(world, 4000, 0.5, 12)
    add_block(world, "brick", { 6, 30, 6 },
      { position = { 1, 1, 1 }, linear_velocity = { 0, -9, 0 } })
    for _ = 1, 20 do
      local copy =
        mortar.world { snapshot = world:snapshot(), workers = 3, recipe = world:recipe() }
      world:run(2)
      copy:run(2)
      assert.equal(world:hash(), copy:hash())
      copy:destroy()
    end
  end)
end)
