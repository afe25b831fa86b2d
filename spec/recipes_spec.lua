local mortar = require "mortar"
require "mortar.spec"

local vec3, recipes = mortar.vec3, mortar.recipes

-- An L of 12 + 4 cells, one of them half full, on a stalk that `cut` removes.
local function add_sign(world, kind)
  local grid = mortar.grid(6, 7, 2):fill_box({ 0, 0, 0 }, { 0, 2, 0 }, 1)
    :fill_box({ 0, 3, 0 }, { 5, 3, 1 }, 1):fill_box({ 0, 4, 0 }, { 0, 5, 1 }, 2)
    :set_fill(5, 3, 0, 51)
  local body = world:add_body {
    position = { 1e6, 2, 3 }, rotation = mortar.quat.euler(0.3, 1, -0.2), tags = { "sign" },
  }
  return body["add_" .. kind](body, {
    grid = grid, cell_size = 0.5, density = 800, friction = 0.25, local_position = { 1, 0, 0 },
    category_bits = 4, mask_bits = 6, group_index = -2,
  })
end

local function cut(sign)
  sign:clear_voxel(0, 2, 0)
  return sign
end

local sign_mass = 15.2 * 0.125 * 800

-- A row of single cells, each of which comes loose.
local function add_crumbs(world, count)
  local grid = mortar.grid(16, 2, 1)
  for i = 0, count - 1 do
    grid:fill_box({ 2 * i, 0, 0 }, { 2 * i, 1, 0 }, 1)
  end
  world:add_body {}:add_chunk { grid = grid, cell_size = 1 }:clear_box({ 0, 0, 0 }, { 15, 0, 0 })
end

local function is_inside(body, point)
  return #body:world():trace(point, { 0, 0.001, 0 }, { only = { body } }) > 0
end

describe("a fragment", function()
  it("has its measures and its cells, and keeps them after the step", function()
    local world <close> = mortar.world {}
    local sign = cut(add_sign(world, "chunk"))
    local fragment = world:fragments()[1]
    world:step()
    assert.same({ sign, 16, "edit", true, vec3(0, 3, 0), vec3(5, 5, 1) }, {
      fragment.shape, fragment.count, fragment.cause, fragment.has_cells, fragment.lower,
      fragment.upper,
    })
    assert.near(sign_mass, fragment.mass, 1e-3)
    local values, fills = 0, 0
    for _, _, _, value, fill in fragment:cells() do
      values, fills = values + value, fills + fill
    end
    assert.same({ 12 + 2 * 4, 15 * 255 + 51 }, { values, fills })
    assert.same({}, world:fragments())
  end)
end)

for _, name in ipairs { "box", "hull", "boxes", "voxels" } do
  describe("the " .. name .. " recipe", function()
    for _, kind in ipairs { "chunk", "volume" } do
      it("keeps the mass, place, filter and tags of a " .. kind .. "'s fragment", function()
        local world <close> = mortar.world {}
        local sign = cut(add_sign(world, kind))
        local fragment = world:fragments()[1]
        local bodies, refused = world:spawn_fragments(recipes[name] {})
        assert.same({ 1, 0 }, { #bodies, refused })
        local body, shape = bodies[1], bodies[1]:shapes()[1]
        assert.near(sign_mass, body:mass(), 1e-2)
        assert.same({ "dynamic", { "sign" } }, { body:type(), body:tags() })
        assert.same({ 4, 6, -2, 0.25 },
          { shape:category_bits(), shape:mask_bits(), shape:group_index(), shape:friction() })
        for x, y, z in fragment:cells() do
          assert.is_true(is_inside(body, sign:cell_center(x, y, z)))
        end
        assert.equal(name == "box", is_inside(body, sign:cell_center(5, 5, 0)))
        assert.equal(name == "box" or name == "hull", is_inside(body, sign:cell_center(1, 4, 0)))
        assert.is_false(is_inside(body, sign:cell_center(0, 2, 0)))
        if name == "voxels" then
          assert.near_vec(fragment.center, body:world_center(), 1e-5)
        end
        assert.same({}, (world:spawn_fragments(recipes[name] {})))
      end)
    end

    it("keeps the velocity of a piece of a moving volume", function()
      local world <close> = mortar.world {}
      local body = world:add_body { type = "dynamic" }
      local bar = body:add_volume {
        grid = mortar.grid(10, 1, 1):fill_box({ 0, 0, 0 }, { 9, 0, 0 }, 1), cell_size = 1,
      }
      body:set_linear_velocity { 1, 0, 0 }
      body:set_angular_velocity { 0, 0, 2 }
      bar:clear_voxel(7, 0, 0)
      local piece = world:spawn_fragments(recipes[name] {})[1]
      assert.near_vec({ 1, 2 * (9 - 5), 0 }, piece:linear_velocity(), 1e-4)
      assert.near_vec({ 0, 0, 2 }, piece:angular_velocity(), 1e-5)
    end)

    it("makes one body of a fragment that spans two shapes", function()
      local world <close> = mortar.world {}
      local grid = mortar.grid(2, 4, 2):fill_box({ 0, 0, 0 }, { 1, 3, 1 }, 1)
      local post = world:add_body {}:add_volume { grid = grid, cell_size = 1, density = 10 }
      world:add_body { position = { 0, 4, 0 } }
        :add_volume { grid = grid, cell_size = 0.5, density = 100, support = "touch" }
      post:clear_box({ 0, 1, 0 }, { 1, 1, 1 })
      local bodies = world:spawn_fragments(recipes[name] {})
      assert.equal(1, #bodies)
      assert.near(80 + 200, bodies[1]:mass(), 1e-3)
      assert.near_vec((80 * vec3(1, 3, 1) + 200 * vec3(0.5, 5, 0.5)) / 280,
        bodies[1]:world_center(), 1e-5)
    end)

    it("adds the fields of its table, and lets small fragments go", function()
      local world <close> = mortar.world {}
      cut(add_sign(world, "volume"))
      add_crumbs(world, 3)
      local bodies, refused = world:spawn_fragments(recipes[name] {
        min_cells = 2, name = "chip", tags = { "debris" }, friction = 0.5, density = 80,
        mask_bits = 1, enable_hit_events = true, rolling_resistance = 0.125,
      })
      assert.same({ 1, 0 }, { #bodies, refused })
      local shape = bodies[1]:shapes()[1]
      assert.same({ "chip", { "sign", "debris" } }, { bodies[1]:name(), bodies[1]:tags() })
      assert.same({ 0.5, 4, 1 }, { shape:friction(), shape:category_bits(), shape:mask_bits() })
      assert.same({ true, 0.125 }, { shape:are_hit_events_enabled(), shape:rolling_resistance() })
      assert.near(sign_mass / 10, bodies[1]:mass(), 1e-3)
    end)

    it("leaves no half-made body when a pool is full, and can try again", function()
      local world <close> = mortar.world { shape_capacity = 3 }
      add_crumbs(world, 5)
      local bodies, refused = world:spawn_fragments(recipes[name] {})
      assert.same({ 2, 3 }, { #bodies, refused })
      local counters = world:counters()
      assert.same({ 3, 3, 0 },
        { counters.body_count, counters.fragments_unspawned, counters.misuse_count })
      bodies[1]:destroy()
      assert.equal(2, select(2, world:spawn_fragments(recipes[name] {})))
      world:step()
      assert.equal(2, world:counters().fragments_unspawned)
    end)

    it("falls back to a box past the recipe buffer", function()
      local world <close> = mortar.world { recipe_capacity = 4 }
      cut(add_sign(world, "chunk"))
      assert.is_false(world:fragments()[1].has_cells)
      assert.near(sign_mass, world:spawn_fragments(recipes[name] {})[1]:mass(), 1e-2)
    end)

    it("refuses a misspelt field or a bad value at once, before any blast has carved", function()
      assert.error_matches(function() recipes[name] { min_cell = 2 } end, "mean 'min_cells'")
      assert.error_matches(function() recipes[name] { friction = "x" } end, "must be a number")
      local world <close> = mortar.world {}
      add_crumbs(world, 1)
      assert.error_matches(function() world:spawn_fragments(recipes[name]) end, "makes a recipe")
      for _, field in ipairs { "friction", "density", "linear_damping" } do
        local _, message = pcall(function() recipes[name] { [field] = -1 } end)
        assert.matches(("recipes_spec.lua:%%d+: .*%s: %s is %%-1"):format(name, field), message)
      end
    end)
  end)
end

describe("the hull recipe", function()
  it("wraps a ball that has more corners than a hull takes", function()
    local world <close> = mortar.world {}
    local grid = mortar.grid(41, 43, 41):fill_sphere({ 20, 22, 20 }, 20, 1)
      :fill_box({ 20, 0, 20 }, { 20, 1, 20 }, 1)
    world:add_body {}:add_volume { grid = grid }:clear_voxel(20, 1, 20)
    local ball = world:spawn_fragments(recipes.hull {})[1]
    assert.near_vec({ 2.05, 2.25, 2.05 }, ball:world_center(), 0.1)
    assert.near(2.05, 5 - world:cast_ray({ 2.05, 7.25, 2.05 }, { 0, -5, 0 }).distance, 0.2)
  end)
end)

describe("a script's own recipe", function()
  it("is offered each fragment once, even when it makes nothing", function()
    local offers = 0
    local world <close> = mortar.world { recipe = function() offers = offers + 1 end }
    add_crumbs(world, 4)
    world:spawn_fragments()
    world:run(2)
    assert.same({ 4, 0 }, { offers, world:counters().fragments_unspawned })
  end)

  it("has its body taken back if a full pool left it with no shape", function()
    local world <close> = mortar.world { shape_capacity = 2 }
    add_crumbs(world, 2)
    local bodies, refused = world:spawn_fragments(function(fragment)
      local body = world:add_body { type = "dynamic", position = fragment.center }
      body:add_sphere { radius = 0.5 }
      return body
    end)
    assert.same({ 1, 1, 2 }, { #bodies, refused, #world:bodies() })
  end)

  it("may set off a blast, whose fragments it is offered too", function()
    local world <close> = mortar.world {}
    local sign, box = add_sign(world, "volume"), recipes.box {}
    add_crumbs(world, 1)
    local bodies = world:spawn_fragments(function(fragment)
      world:blast { position = sign:cell_center(0, 2, 0), voxel_carve = 0.2 }
      return box(fragment, world)
    end)
    assert.equal(2, #bodies)
  end)
end)

describe("a world's recipe", function()
  it("spawns before the step, so the piece falls in it", function()
    local world <close> = mortar.world { recipe = recipes.box {} }
    cut(add_sign(world, "chunk"))
    world:step()
    assert.near(-10 / 60, world:tagged("sign")[2]:linear_velocity().y, 1e-5)
  end)

  it("spawns once across a rollback", function()
    local world <close> = mortar.world { recipe = recipes.voxels {} }
    cut(add_sign(world, "volume"))
    local waiting = world:checkpoint()
    world:spawn_fragments()
    local spawned = world:checkpoint()
    world:run(3)
    local hash = world:hash()
    for _, checkpoint in ipairs { spawned, waiting } do
      world:restore(checkpoint)
      world:run(3)
      assert.equal(hash, world:hash())
    end
  end)
end)

describe("a fragment of several materials", function()
  for name, recipe in pairs(recipes) do
    it("has the surface of most of its cells as " .. name, function()
      local world <close> = mortar.world {}
      local grid = mortar.grid(2, 20, 2):fill_box({ 0, 0, 0 }, { 1, 19, 1 }, 2)
      local post = world:add_body {}:add_volume {
        grid = grid:fill_box({ 0, 0, 0 }, { 1, 11, 1 }, 1), friction = 0.75,
        palette = { { material = "rubber" }, { friction = 0.125, restitution = 0.25 } },
      }
      post:clear_box({ 0, 8, 0 }, { 1, 8, 1 })
      local shape = world:spawn_fragments(recipe {})[1]:shapes()[1]
      -- A volume's own surface is for the indices that its palette lacks.
      assert.same(name == "voxels" and { 0.75, 0 } or { 0.125, 0.25 },
        { shape:friction(), shape:restitution() })
    end)
  end
end)

describe("a blast", function()
  local function add_post(world)
    return world:add_body {}:add_volume {
      grid = mortar.grid(2, 20, 2):fill_box({ 0, 0, 0 }, { 1, 19, 1 }, 1),
    }
  end

  it("carves, spawns voxels, and throws the new pieces", function()
    local world <close> = mortar.world {}
    add_post(world)
    local bodies =
      world:blast { position = { 0.1, 1, 0.1 }, voxel_carve = 0.3, impulse_per_area = 1000 }
    assert.equal(1, #bodies)
    assert.equal("volume", bodies[1]:shapes()[1]:type())
    assert.near_vec({ 0, 1000 * 0.04 / bodies[1]:mass(), 0 }, bodies[1]:linear_velocity(), 1e-3)
  end)

  local function shatter_wall(world, impulse_per_area)
    local ground = world:add_body {}
    ground:add_plane {}
    ground:add_volume {
      grid = mortar.grid(30, 30, 3):fill_box({ 0, 0, 0 }, { 29, 29, 2 }, 1), friction = 0.8,
    }
    return world:blast {
      position = { 1.5, 1.8, -0.2 }, voxel_carve = 0.8, shatter = 0.3,
      impulse_per_area = impulse_per_area,
    }
  end

  it("clears the chips out of the hole that they fit, and lets them come to rest", function()
    local world <close> = mortar.world {}
    local chips = shatter_wall(world, 2000)
    world:run(5)
    local twin <close> = mortar.world { snapshot = world:snapshot() }
    world:run(360)
    twin:run(360)
    local fallen = 0
    for _, chip in ipairs(chips) do
      fallen = fallen + (chip:world_center().y < 0.5 and 1 or 0)
    end
    assert.is_true(#chips > 20 and fallen > 0.8 * #chips)
    assert.is_nil(world:cast_ray({ 1.5, 1.8, -1 }, { 0, 0, 2 }))
    assert.at_rest(world)
    assert.same_world(world, twin)
  end)

  it("leaves the chips in the wall when it has no push", function()
    local world <close> = mortar.world {}
    local chips = shatter_wall(world, 0)
    world:run(60)
    local fallen = 0
    for _, chip in ipairs(chips) do
      fallen = fallen + (chip:world_center().y < 0.5 and 1 or 0)
    end
    assert.is_true(fallen < 0.2 * #chips)
  end)

  it("takes no friction from a small body that was lying there", function()
    local function slide(shatter)
      local world <close> = mortar.world {}
      world:add_body {}:add_plane {}
      local tile = world:add_body { type = "dynamic", position = { 1, 0.02, 0 } }
      tile:add_box { half_extents = { 0.2, 0.02, 0.2 }, density = 1000 }
      world:step()
      world:blast { position = { 0, 0.02, 0 }, shatter = shatter, impulse_per_area = 800 }
      world:run(60)
      return tile:position().x - 1
    end
    assert.is_true(slide(0) > 0.1)
    assert.equal(slide(0), slide(0.5))
  end)

  it("throws the pieces of the only shape that it may touch, and nothing else", function()
    local world <close> = mortar.world {}
    local post = add_post(world)
    local bystander = world:add_body { type = "dynamic", position = { 0.5, 1, 0 } }
    bystander:add_sphere { radius = 0.1 }
    local bodies = world:blast {
      position = { 0.1, 1, 0.1 }, voxel_carve = 0.3, impulse_per_area = 1000,
      filter = { only = { post } }, recipe = recipes.box {},
    }
    assert.is_true(bodies[1]:linear_velocity().y > 0.1)
    assert.equal(vec3(), bystander:linear_velocity())
  end)
end)
