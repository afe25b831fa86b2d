local mortar = require "mortar"

describe("a grid", function()
  it("starts empty, and has a size", function()
    local grid = mortar.grid(3, 40, 500)
    assert.same({ 3, 40, 500 }, { grid:size() })
    assert.equal(0, grid:voxel_count())
    assert.is_nil(grid:voxel(0, 0, 0))
    assert.equal("grid (3 x 40 x 500, 0 solid)", tostring(grid))
  end)

  it("returns itself from each writer", function()
    local grid = mortar.grid(8, 8, 8)
    assert.equal(grid, grid:fill_box({ 0, 0, 0 }, { 1, 1, 1 }, 1):set_voxel(5, 5, 5, 2)
      :set_fill(5, 5, 5, 9):clear_voxel(0, 0, 0):fill_sphere({ 7, 0, 0 }, 0, 3)
      :clear_box({ 1, 1, 0 }, { 1, 1, 1 }))
    assert.equal(8 + 1 - 1 + 1 - 2, grid:voxel_count())
  end)

  it("holds a value from 0 to 65535 and a fill for each cell", function()
    local grid = mortar.grid(2, 1, 1):set_voxel(0, 0, 0, 0):set_voxel(1, 0, 0, 65535)
    assert.same({ 0, 255 }, { grid:voxel(0, 0, 0) })
    grid:set_fill(1, 0, 0, 7)
    assert.same({ 65535, 7 }, { grid:voxel(1, 0, 0) })
    assert.same({ 4, 7 }, { grid:set_voxel(1, 0, 0, 4):voxel(1, 0, 0) })
    assert.same({ 4, 255 }, { grid:clear_voxel(1, 0, 0):set_voxel(1, 0, 0, 4):voxel(1, 0, 0) })
  end)

  it("fills a sphere with the cells within its radius, and lists them", function()
    local grid, expected, listed = mortar.grid(12, 12, 12):fill_sphere({ 2, 6, 7 }, 5, 9), {}, {}
    for i = 0, 12 * 12 * 12 - 1 do
      local x, y, z = i % 12, i // 12 % 12, i // 144
      expected[i] = (x - 2) ^ 2 + (y - 6) ^ 2 + (z - 7) ^ 2 <= 25 and 9 or nil
    end
    for x, y, z, value in grid:cells() do
      listed[x + 12 * (y + 12 * z)] = value
    end
    assert.same(expected, listed)
  end)

  it("refuses cells and values out of range before narrowing them, and stays as it was", function()
    local grid = mortar.grid(4, 4, 4)
    assert.error_matches(function() grid:set_voxel(4, 0, 0, 1) end, "x")
    assert.error_matches(function() grid:set_voxel(0, 1 << 32, 0, 1) end, "y is out of range")
    assert.error_matches(function() grid:set_voxel(0, 0, 0.5, 1) end, "z must be a whole number")
    assert.error_matches(function() grid:set_voxel(0, 0, 0, 65536) end, "value")
    assert.error_matches(function() grid:fill_box({ 0, 0, 0 }, { 1, 1, 1.5 }, 1) end, "upper")
    assert.error_matches(function() grid:fill_box({ 2, 0, 0 }, { 1, 1, 1 }, 1) end, "upper")
    assert.error_matches(function() grid:fill_sphere({ 0, 0, 0 }, 0 / 0, 1) end, "radius")
    assert.equal("state", select(3, grid:set_fill(0, 0, 0, 9)))
    assert.equal(0, grid:voxel_count())
    assert.error_matches(function() mortar.grid(0, 1, 1) end, "sx must be a whole number from 1")
    assert.error_matches(function() mortar.grid(1, 1e9, 1) end, "sy")
  end)

  it("is copied into a shape and out of one", function()
    local world <close> = mortar.world {}
    local grid = mortar.grid(3, 2, 1):fill_box({ 0, 0, 0 }, { 2, 1, 0 }, 7):set_fill(2, 1, 0, 51)
    local shape = world:add_body { position = { 10, 0, 0 } }:add_volume { grid = grid }
    grid:clear_voxel(0, 0, 0)
    local copy = shape:grid():clear_voxel(1, 0, 0)
    assert.equal(6, shape:voxel_count())
    assert.same({ 3, 2, 1 }, { copy:size() })
    assert.same({ 7, 51 }, { copy:voxel(2, 1, 0) })
    assert.same({ 2, 1, 0 }, { shape:cell_at(shape:cell_center(2, 1, 0)) })
    assert.is_nil(shape:cell_at { 0, 0, 0 })
  end)
end)

describe("a palette", function()
  local world, grid
  before_each(function()
    world = mortar.world {}
    grid = mortar.grid(4, 1, 1)
    for x = 0, 3 do
      grid:set_voxel(x, 0, 0, x + 1)
    end
  end)

  local function add(def)
    def.grid, def.cell_size = grid, 1
    return world:add_body { type = "dynamic" }:add_volume(def)
  end

  it("takes a name, a name with overrides, or a material that was read back", function()
    local shape = add { palette = {
      "wood", { material = "brick", density = 50, color = "#b0553a" }, mortar.materials.ice,
    } }
    assert.same(mortar.materials.wood, shape:material(0, 0, 0))
    local brick = shape:material(1, 0, 0)
    assert.same({ "brick", 50, "#b0553a" }, { brick.name, brick.density, brick.color })
    assert.equal(mortar.materials.brick.toughness, brick.toughness)
    assert.same(mortar.materials.ice, shape:material(2, 0, 0))
  end)

  it("makes what it lacks concrete of toughness 1, with the shape's own fields", function()
    local plain = add {}
    assert.equal(1, plain:material(0, 0, 0).toughness)
    assert.equal(4 * mortar.materials.concrete.density, plain:body():mass())
    local own = add { density = 10, friction = 0.25, palette = { { color = "#ffffff" } } }
    for x = 0, 1 do
      assert.same({ 10, 0.25 }, { own:material(x, 0, 0).density, own:material(x, 0, 0).friction })
    end
  end)

  it("gives rays and traces their material", function()
    add { palette = { "wood", "wood", "metal" } }
    local hit = world:cast_ray({ 2.5, 5, 0.5 }, { 0, -10, 0 })
    assert.same({ 3, "metal", mortar.vec3(2, 0, 0) }, { hit.value, hit.material.name, hit.cell })
    local spans = world:trace({ -1, 0.5, 0.5 }, { 10, 0, 0 })
    assert.equal("concrete", spans[#spans].material.name)
  end)

  it("names the entry at fault", function()
    assert.error_matches(function() add { palette = { "wod" } } end, "did you mean 'wood'")
    assert.error_matches(function() add { palette = { [9] = { densty = 1 } } } end,
      "palette%[9%] has the unknown field 'densty' %(did you mean 'density'")
    assert.error_matches(function() add { palette = { [256] = "wood" } } end, "1 to 255, not 256")
    assert.error_matches(function() add { palette = { { color = "red" } } } end, "color")
    assert.error_matches(function() add { palette = { [7] = { toughness = 0 } } } end,
      "add_volume: palette%[7%]%.toughness is 0")
  end)
end)
