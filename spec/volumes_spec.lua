local mortar = require "mortar"
require "mortar.spec"

local vec3, quat = mortar.vec3, mortar.quat
local upright = quat(0, 0, 0, 1)

local function block(x, y, z, value)
  return mortar.grid(x, y, z):fill_box({ 0, 0, 0 }, { x - 1, y - 1, z - 1 }, value or 1)
end

local function add_volume(world, grid, position, options, body_type)
  options = options or {}
  options.grid = grid
  return world:add_body { position = position, type = body_type }:add_volume(options)
end

local function counts(world)
  local list = {}
  for i, fragment in ipairs(world:fragments()) do
    list[i] = fragment.count
  end
  return list
end

describe("a volume", function()
  it("may be 8,192 cells a side, on any type of body", function()
    local world <close> = mortar.world {}
    local grid = mortar.grid(8192, 8192, 8192):set_voxel(0, 0, 0, 1):set_voxel(8191, 8191, 8191, 2)
    for i, body_type in ipairs { "static", "kinematic", "dynamic" } do
      local volume = add_volume(world, grid, { 1000 * i, 0, 0 }, {}, body_type)
      local hit = world:cast_ray({ 1000 * i + 819.15, 820, 819.15 }, { 0, -2, 0 })
      assert.same({ volume, vec3(8191, 8191, 8191) }, { hit.shape, hit.cell })
    end
  end)

  it("takes only palette indices as values", function()
    local world <close> = mortar.world {}
    for _, value in ipairs { 0, 256 } do
      assert.error_matches(function() add_volume(world, block(1, 1, 1, value)) end, "1 to 255")
      assert.error_matches(function()
        add_volume(world, block(1, 1, 1)):set_voxel(0, 0, 0, value)
      end, "1 to 255")
    end
  end)

  it("weighs what its cells do, through every edit", function()
    local world <close> = mortar.world {}
    local volume = add_volume(world, block(4, 1, 1):set_voxel(3, 0, 0, 2), nil, {
      cell_size = 1, palette = { { material = "wood", density = 100 }, { material = "metal" } },
    }, "dynamic")
    local body, metal = volume:body(), mortar.materials.metal.density
    assert.equal(300 + metal, body:mass())
    assert.near((450 + 3.5 * metal) / (300 + metal), body:local_center().x, 1e-6)
    volume:set_voxel(3, 0, 0, 1)
    volume:set_fill(0, 0, 0, 51)
    assert.near(320, body:mass(), 1e-4)
  end)

  it("scales its palette to a given mass", function()
    local world <close> = mortar.world {}
    local volume = add_volume(world, block(2, 1, 1):set_voxel(1, 0, 0, 2), nil, {
      cell_size = 1, mass = 8, palette = { { density = 100 }, { density = 300 } },
    }, "dynamic")
    assert.near(8, volume:body():mass(), 1e-5)
    assert.near(6, volume:material(1, 0, 0).density, 1e-5)
  end)

  it("has the friction and the bounce of the cells that are touched", function()
    local world <close> = mortar.world {}
    local floor = block(60, 1, 30):fill_box({ 0, 0, 10 }, { 59, 0, 19 }, 2)
      :fill_box({ 0, 0, 20 }, { 59, 0, 29 }, 3)
    add_volume(world, floor, { 0, -0.1, 0 }, {
      palette = { { friction = 0 }, { friction = 1 }, { restitution = 1 } },
    })
    local cubes = {}
    for i, velocity in ipairs { { 2, 0, 0 }, { 2, 0, 0 }, { 0, -3, 0 } } do
      cubes[i] = world:add_body {
        type = "dynamic", position = { 0.5, 0.1, i - 0.5 }, linear_velocity = velocity,
      }
      cubes[i]:add_box { half_extents = { 0.2, 0.1, 0.2 } }
    end
    world:run(6)
    assert.near(2, cubes[1]:linear_velocity().x, 0.01)
    assert.near(2 - math.sqrt(0.6), cubes[2]:linear_velocity().x, 0.05)
    assert.near(2, cubes[3]:linear_velocity().y, 0.3)
  end)

  it("refuses a volume, and a fragment's adoption, past the world's room for volumes", function()
    local world <close> = mortar.world { volume_capacity = 2 }
    local column, other = add_volume(world, block(2, 9, 2)), add_volume(world, block(1, 1, 1))
    assert.matches("volume_capacity is 2", (select(2, add_volume(world, block(1, 1, 1)))))
    column:clear_box({ 0, 4, 0 }, { 1, 4, 1 })
    local snapshot = world:snapshot()
    assert.same({ {}, 1 }, { world:spawn_fragments(mortar.recipes.voxels {}) })
    assert(world:restore(snapshot))
    other:destroy()
    assert.equal(1, #world:spawn_fragments(mortar.recipes.voxels {}))

    local smaller <close> = mortar.world { volume_capacity = 1 }
    assert.equal("capacity", select(3, smaller:restore(snapshot)))
  end)

  it("refuses an edit whole when the brick pool is full, and takes one that fits", function()
    local world <close> = mortar.world { brick_capacity = 3 }
    local volume = add_volume(world, block(64, 64, 64))
    local snapshot = world:snapshot()
    assert.equal("capacity", select(3, volume:clear_box({ 0, 9, 0 }, { 63, 9, 63 })))
    assert.equal("capacity", select(3, volume:fill_sphere({ 32, 32, 32 }, 9, 2)))
    assert.equal("capacity", select(3, world:carve { position = { 3, 3, 3 }, radius = 1 }))
    assert.equal("capacity", select(3, add_volume(world, block(33, 1, 1))))
    world:bodies()[2]:destroy()
    local counters = world:counters()
    assert.same({ 3, 0, 64 * 64 * 64 },
      { counters.voxel_edits_refused, counters.misuse_count, volume:voxel_count() })
    assert(world:restore(snapshot))
    assert.equal(64 * 8 * 64, volume:clear_box({ 0, 8, 0 }, { 63, 15, 63 }))
    assert.same({ 64 * 48 * 64 }, counts(world))
  end)
end)

describe("support", function()
  it("lets a 200 m bridge fall as one piece when its last pier is cut", function()
    local world <close> = mortar.world {}
    world:add_body {}:add_plane {}
    local grid = mortar.grid(2000, 54, 40):fill_box({ 0, 50, 0 }, { 1999, 53, 39 }, 1)
    local piers = { 0, 1990, 995 }
    for _, x in ipairs(piers) do
      grid:fill_box({ x, 0, 10 }, { x + 9, 49, 29 }, 1)
    end
    local bridge = add_volume(world, grid)
    for _, x in ipairs(piers) do
      assert.same({}, counts(world))
      bridge:clear_box({ x, 20, 0 }, { x + 9, 49, 39 })
    end
    assert.same({ 2000 * 4 * 40 }, counts(world))
    local deck = world:spawn_fragments(mortar.recipes.voxels {})[1]
    assert.near(200 * 0.4 * 4 * 2400, deck:mass(), 1)
    world:run(150)
    assert.near_vec({ 100, 2.2, 2 }, deck:world_center(), 0.05)
  end)

  local function add_house(world)
    local left, right = add_volume(world, block(2, 20, 10)),
      add_volume(world, block(2, 20, 10), { 1.8, 0, 0 })
    local roof = add_volume(world, block(20, 2, 10), { 0, 2, 0 }, { support = "touch" })
    return left, right, roof
  end

  it("passes through touching shapes, and what falls across them is one fragment", function()
    local world <close> = mortar.world {}
    local left, right, roof = add_house(world)
    left:clear_box({ 0, 9, 0 }, { 1, 9, 9 })
    assert.same({}, counts(world))
    right:clear_box({ 0, 14, 0 }, { 1, 14, 9 })
    assert.same({ 200 + 100 + 400 }, counts(world))
    local parts = world:fragments()[1].parts
    assert.same({ left, right, roof }, { parts[1].shape, parts[2].shape, parts[3].shape })
    assert.equal(0, roof:voxel_count())

    -- The parts still hold together on their new body, until one is cut through.
    local body = world:spawn_fragments(mortar.recipes.voxels {})[1]
    body:shapes()[3]:clear_box({ 15, 0, 0 }, { 15, 1, 9 })
    assert.same({ 700, 100 + 80 }, counts(world))
    assert.near(500 * 2.4, body:mass(), 1e-2)
  end)

  for name, remove in pairs {
    ["is destroyed"] = function(shape) shape:body():destroy() end,
    ["loses its shape"] = function(shape) shape:destroy() end,
    ["is moved"] = function(shape) shape:body():set_transform({ 0, -1, 0 }, upright) end,
    ["is disabled"] = function(shape) shape:body():enable(false) end,
    ["turns dynamic"] = function(shape) shape:body():set_type "dynamic" end,
  } do
    it("ends when the body that was leaned on " .. name, function()
      local world <close> = mortar.world {}
      local left, right = add_house(world)
      local prop = world:add_body {}:add_capsule {
        center1 = { 1, 0, 0.55 }, center2 = { 1, 1.8, 0.55 }, radius = 0.2,
      }
      remove(left)
      remove(right)
      assert.same({}, counts(world))
      remove(prop)
      assert.same({ 400 }, counts(world))
    end)
  end

  it("lasts when that body is moved to where it still touches", function()
    local world <close> = mortar.world {}
    local left, right = add_house(world)
    right:body():destroy()
    left:body():set_transform({ 0.95, 0, 0.3 }, quat.axis_angle({ 0, 1, 0 }, 0.7))
    assert.same({}, counts(world))
  end)

  it("comes from planes, chunks and cells of other sizes, but not from sensors", function()
    for _, case in ipairs {
      { true, function(body) body:add_plane { offset = 1 } end },
      { true, function(body) body:add_chunk { grid = block(1, 2, 1), cell_size = 0.5 } end },
      { true, function(body) body:add_volume { grid = block(1, 40, 1), cell_size = 0.025 } end },
      { true, function(body) body:add_volume { grid = block(1, 1, 1), cell_size = 1 } end },
      { false, function(body) body:add_plane { offset = 0.95 } end },
      { false, function(body) body:add_box { half_extents = { 1, 1, 1 }, is_sensor = true } end },
    } do
      local world <close> = mortar.world {}
      case[2](world:add_body {})
      add_volume(world, block(1, 5, 1), { 0, 1, 0 }, { support = "touch" }):clear_voxel(0, 4, 0)
      assert.same(case[1] and {} or { 4 }, counts(world))
    end
  end)

  it("leaves what never had any until a cut reaches it", function()
    local world <close> = mortar.world {}
    local volume = add_volume(world, mortar.grid(9, 9, 1):fill_box({ 0, 0, 0 }, { 8, 0, 0 }, 1)
      :fill_box({ 0, 5, 0 }, { 8, 5, 0 }, 1))
    world:run(2)
    volume:clear_voxel(4, 0, 0)
    assert.same({}, counts(world))
    volume:clear_voxel(0, 5, 0)
    assert.same({ 8 }, counts(world))
  end)

  it("is never lost by a fixed volume, or by what leans on it", function()
    local world <close> = mortar.world {}
    local fixed = add_volume(world, block(1, 9, 1), nil, { support = "fixed" })
    add_volume(world, block(1, 3, 1), { 0, 0.9, 0 }, { support = "touch" })
    fixed:clear_box({ 0, 0, 0 }, { 0, 4, 0 })
    assert.same({}, counts(world))
    fixed:clear_voxel(0, 8, 0)
    assert.same({ 3 }, counts(world))
  end)

  it("holds a kinematic volume by its bottom, and its fragments move with it", function()
    local world <close> = mortar.world {}
    local mast = add_volume(world, block(1, 9, 1), nil, {}, "kinematic")
    mast:body():set_linear_velocity { 3, 0, 0 }
    mast:clear_voxel(0, 2, 0)
    assert.same({ 6, vec3(3, 0, 0) },
      { world:fragments()[1].count, world:fragments()[1].linear_velocity })
  end)
end)

describe("a dynamic volume", function()
  it("keeps its heaviest part, not its largest, and the momentum of all that is left", function()
    local world <close> = mortar.world { gravity = { 0, 0, 0 } }
    local rod = add_volume(world, block(20, 1, 1):fill_box({ 17, 0, 0 }, { 19, 0, 0 }, 2), nil, {
      cell_size = 0.5, palette = { { material = "wood" }, { material = "metal" } },
    }, "dynamic")
    local body = rod:body()
    body:set_linear_velocity { 1, 0, 0 }
    body:set_angular_velocity { 0, 0, 2 }
    local cut_velocity = vec3(1, 2 * (8.25 - body:world_center().x), 0)
    local momentum = body:linear_velocity() * body:mass() - cut_velocity * (600 * 0.125)
    rod:clear_voxel(16, 0, 0)
    local piece = world:spawn_fragments(mortar.recipes.voxels {})[1]
    assert.same({ 3, 16 }, { rod:voxel_count(), piece:shapes()[1]:voxel_count() })
    assert.near_vec(momentum,
      body:linear_velocity() * body:mass() + piece:linear_velocity() * piece:mass(), 0.1)
    assert.same({ vec3(0, 0, 2), vec3(0, 0, 2) },
      { body:angular_velocity(), piece:angular_velocity() })
  end)

  it("takes its body with its last cell, unless that has another shape", function()
    local world <close> = mortar.world {}
    local alone = add_volume(world, block(2, 2, 2), nil, {}, "dynamic"):body()
    local shared = add_volume(world, block(2, 2, 2), nil, {}, "dynamic"):body()
    shared:add_sphere { radius = 0.1, mass = 5 }
    assert.equal(16, world:carve { radius = 1 })
    assert.is_false(alone:is_valid())
    assert.near(5, shared:mass(), 1e-5)
  end)
end)

describe("a volume's fragment", function()
  it("is in the hash and in snapshots until the next step", function()
    local world <close> = mortar.world {}
    add_volume(world, block(3, 30, 3, 9), nil, { palette = { [9] = { material = "ice" } } })
      :clear_box({ 0, 10, 0 }, { 2, 10, 2 })
    local twin <close> = mortar.world { snapshot = world:snapshot() }
    local forgetful <close> = mortar.world { snapshot = world:snapshot() }
    forgetful:step()
    assert.same({ {}, 1 }, { counts(forgetful), forgetful:counters().fragments_unspawned })
    assert.not_equal(world:hash(), forgetful:hash())
    for _, each in ipairs { world, twin } do
      local piece = each:spawn_fragments(mortar.recipes.voxels {})[1]
      assert.near(171 * 0.92, piece:mass(), 1e-3)
      each:run(30)
    end
    assert.same_world(world, twin)
  end)

  it("is adopted without taking a brick more", function()
    local world <close> = mortar.world { brick_capacity = 4 }
    add_volume(world, block(3, 32, 3)):clear_box({ 0, 7, 0 }, { 2, 7, 2 })
    assert.equal(1, #world:spawn_fragments(mortar.recipes.voxels {}))
  end)
end)

describe("a pin", function()
  it("follows its cell through split after split, and through a restore", function()
    local world <close> = mortar.world { gravity = { 0, 0, 0 } }
    local post = add_volume(world, block(1, 40, 1))
    local pin = post:pin { 0.1, 3.85, 0.05 }
    assert.equal(post:body(), pin:body())
    post:clear_voxel(0, 9, 0)
    assert(world:restore(world:snapshot()))
    local upper = world:spawn_fragments(mortar.recipes.voxels {})[1]
    assert.equal(upper, pin:body())
    world:carve { position = { 0.05, 3.55, 0.05 }, radius = 0.01 }
    local tip = world:spawn_fragments(mortar.recipes.voxels {})[1]
    assert.same({ true, tip }, { pin:is_attached(), pin:body() })
    tip:set_linear_velocity { 0, 0, 6 }
    world:run(10)
    assert.near_vec({ 0.1, 3.85, 1.05 }, pin:position(), 1e-4)
  end)

  it("rides on a hull that is made of its chunk's fragment", function()
    local world <close> = mortar.world {}
    local post = world:add_body {}:add_chunk { grid = block(1, 9, 1), cell_size = 1 }
    local pin = post:pin { 0.5, 9, 0.5 }
    post:clear_voxel(0, 4, 0)
    assert.equal(world:spawn_fragments(mortar.recipes.hull {})[1], pin:body())
    assert.near_vec({ 0.5, 9, 0.5 }, pin:position(), 1e-5)
  end)

  it("stays where it was when its cell or its shape is destroyed", function()
    local world <close> = mortar.world {}
    local post = add_volume(world, block(1, 9, 1))
    local top, bottom = post:pin { 0.05, 0.85, 0.05 }, post:pin { 0.05, 0.05, 0.05 }
    post:clear_voxel(0, 8, 0)
    post:set_voxel(0, 8, 0, 1)
    assert.same({ false, true }, { top:is_attached(), bottom:is_attached() })
    post:destroy()
    assert.is_nil(bottom:body())
    assert.near_vec({ 0.05, 0.85, 0.05 }, top:position(), 1e-6)
  end)

  it("needs a solid cell near its point, and room", function()
    local world <close> = mortar.world { pin_capacity = 1 }
    local post = add_volume(world, block(1, 9, 1))
    assert.equal("state", select(3, post:pin { 1, 0, 0 }))
    assert(post:pin { 0, 0, 0 })
    assert.equal("capacity", select(3, post:pin { 0, 0, 0 }))
  end)
end)
