local mortar = require "mortar"
local scenery = require "support.scenery"

-- Cuts loose a cube of so many cells a side, with its lower corner at a position.
local function drop(world, side, position, recipe)
  local holder = world:add_body { position = mortar.vec3(position) - { 0, 0.1, 0 } }
  holder:add_volume {
    grid = mortar.grid(side, side + 1, side):fill_box({ 0, 0, 0 }, { side - 1, side, side - 1 }, 1),
  }:clear_box({ 0, 0, 0 }, { side - 1, 0, side - 1 })
  holder:destroy()
  return (assert(world:spawn_fragments(recipe)[1]))
end

describe("the debris budget", function()
  it("keeps the largest pieces, and of equals the newest, whatever the recipe", function()
    for _, kind in ipairs { "voxels", "box", "hull", "boxes" } do
      local world = scenery.floored { debris = { max_bodies = 3 } }
      local crate, pieces = scenery.box(world, 0.05, { -5, 1, 0 }), {}
      for i, side in ipairs { 3, 6, 1, 3, 5, 2 } do
        pieces[i] = drop(world, side, { i, 3, 0 }, mortar.recipes[kind] {})
        world:step()
      end
      for i, is_kept in ipairs { false, true, false, true, true, false } do
        assert.equal(is_kept, pieces[i]:is_valid())
      end
      assert.is_true(crate:is_valid())
    end
  end)

  it("holds after every step, even for what the step itself broke", function()
    local world = scenery.floored { recipe = mortar.recipes.voxels {}, debris = { max_bodies = 5 } }
    world:add_body { type = "dynamic", position = { 0, 6, 0 } }:add_volume {
      grid = mortar.grid(12, 12, 12):fill_box({ 0, 0, 0 }, { 11, 11, 11 }, 1),
      impact_damage = true }
    local most = 0
    world:run(100, { each = function() most = math.max(most, #world:bodies() - 2) end })
    assert.equal(5, most)
  end)

  it("ends a piece's life on the exact step, asleep or not, across a snapshot", function()
    local world = scenery.floored { debris = { lifetime = 2 } }
    world:run(7)
    drop(world, 3, { 0, 0.1, 0 })
    world:run(50)
    world = mortar.world { snapshot = world:snapshot() }
    world:run(69)
    assert.is_false(world:bodies()[2]:is_awake())
    world:step()
    assert.equal(1, #world:bodies())
  end)

  it("removes what is too small, or becomes so, and what falls too far", function()
    local world = mortar.world { debris = { min_cells = 27, kill_y = -5 } }
    local small, worn = drop(world, 2, { 0, 0, 0 }), drop(world, 3, { 2, 0, 0 })
    local whole = drop(world, 3, { 4, 0, 0 })
    world:step()
    assert.is_true(not small:is_valid() and worn:is_valid())
    worn:shapes()[1]:clear_voxel(0, 1, 0)
    world:step()
    assert.is_false(worn:is_valid())
    local lowest
    while whole:is_valid() and world:step_count() < 100 do
      lowest = whole:world_center().y
      world:step()
    end
    assert.is_true(lowest >= -5 and lowest < -4.8)
  end)

  it("never leaves a sleeper in mid-air", function()
    local world = scenery.floored { debris = { lifetime = 3 } }
    drop(world, 6, { -0.3, 0.1, -0.3 })
    local lower = scenery.box(world, 0.4, { 0, 0.9, 0 }, nil, { density = 500 })
    local upper = scenery.box(world, 0.4, { 0, 1.3, 0 }, nil, { density = 500 })
    scenery.settle(world, 170)
    assert.near(0.8, lower:position().y, 0.01)
    world:run(300)
    assert.near(0.2, lower:position().y, 0.01)
    assert.near(0.6, upper:position().y, 0.01)
  end)

  it("can be changed, and can let a body go or take one on", function()
    local world = scenery.floored { debris = { max_bodies = 10 } }
    local kept, crate = drop(world, 2, { 0, 1, 0 }), scenery.box(world, 1, { 3, 1, 0 })
    assert.is_true(kept:is_debris() and not crate:is_debris())
    kept:set_debris(false)
    crate:set_debris(true)
    world:set_debris_budget { max_bodies = 0 }
    assert.equal(0, world:debris_budget().max_bodies)
    world:trim_debris()
    assert.is_true(kept:is_valid() and not crate:is_valid())
    assert.is_false(scenery.box(world, 1, { 3, 1, 0 }):is_debris())
  end)

  it("names a bad field", function()
    assert.error_matches(function() mortar.world { debris = { max_body = 1 } } end, "max_bodies")
    assert.error_matches(function() mortar.world { debris = { lifetime = -1 } } end, "lifetime")
  end)
end)
