local mortar = require "mortar"
require "mortar.spec"

local vec3, quat = mortar.vec3, mortar.quat

local function still_world(options)
  options = options or {}
  options.gravity = { 0, 0, 0 }
  return mortar.world(options)
end

-- 1 m a side, and 1 kg.
local function add_cube(world, position, options)
  options = options or {}
  options.half_extents = { 0.5, 0.5, 0.5 }
  local body = world:add_body { type = "dynamic", position = position }
  body:add_box(options)
  return body
end

local function block(x, y, z, value)
  return mortar.grid(x, y, z):fill_box({ 0, 0, 0 }, { x - 1, y - 1, z - 1 }, value or 1)
end

-- The lattice points within a radius of one of them.
local function ball_count(radius)
  return mortar.grid(41, 41, 41):fill_sphere({ 20, 20, 20 }, radius, 1):voxel_count()
end

-- 41 cells of 0.1 m a side, with the middle cell's centre at the origin.
local function add_solid(world, palette, grid)
  return world:add_body { position = { -2.05, -2.05, -2.05 } }
    :add_volume { grid = grid or block(41, 41, 41), palette = palette }
end

local function taken_from(solid)
  return 41 * 41 * 41 - solid:voxel_count()
end

describe("an explosion's push", function()
  it("goes by area, whole within the radius and fading across the falloff", function()
    for gap, speed in pairs { [1] = 8, [2] = 8, [3] = 6, [5] = 2, [6.01] = 0 } do
      local world <close> = still_world()
      local cube = add_cube(world, { gap + 0.5, 0, 0 })
      world:explode { radius = 2, falloff = 4, impulse_per_area = 8 }
      assert.near_vec({ speed, 0, 0 }, cube:linear_velocity(), 1e-5)
      assert.near_vec({ 0, 0, 0 }, cube:angular_velocity(), 1e-5)
    end
  end)

  it("has a radius of 10 m, a falloff of 5 m and no impulse or carve by default", function()
    local world <close> = still_world()
    local cube, solid = add_cube(world, { 13, 0, 0 }), add_solid(world)
    world:explode {}
    assert.same({ vec3(), 0 }, { cube:linear_velocity(), taken_from(solid) })
    world:explode { impulse_per_area = 2 }
    assert.near_vec({ 1, 0, 0 }, cube:linear_velocity(), 1e-5)
  end)

  it("goes by the shape's shadow along the push", function()
    local world <close> = still_world()
    local ball = world:add_body { type = "dynamic", position = { 0, 3, 0 } }
    ball:add_sphere { radius = 0.5, mass = 1 }
    local turned = add_cube(world, { 3, 0, 0 })
    turned:set_transform({ 3, 0, 0 }, quat.axis_angle({ 0, 1, 0 }, math.pi / 4))
    local slab = world:add_body { type = "dynamic", position = { -1, -0.5, 2 } }
    slab:add_volume { grid = block(20, 10, 2), mass = 1 }
    world:explode { impulse_per_area = 1 }
    assert.near_vec({ 0, math.pi / 4, 0 }, ball:linear_velocity(), 1e-5)
    assert.near_vec({ math.sqrt(2), 0, 0 }, turned:linear_velocity(), 1e-5)
    assert.near_vec({ 0, 0, 2 }, slab:linear_velocity(), 1e-3)
  end)

  it("lands at the nearest point, so a shape struck off centre spins", function()
    local world <close> = still_world()
    local cube = add_cube(world, { 2, -0.25, 0 })
    world:explode { impulse_per_area = 1 }
    assert.near_vec({ 0, 0, -0.25 * 6 }, cube:angular_velocity(), 1e-5)
  end)

  it("adds up over a body's shapes, and skips sensors", function()
    local world <close> = still_world()
    local body = add_cube(world, { 2, 0, 0 })
    body:add_box { half_extents = { 0.5, 0.5, 0.5 }, local_position = { 2, 0, 0 } }
    body:add_sphere { radius = 1, is_sensor = true, density = 0 }
    world:explode { impulse_per_area = 3 }
    assert.near_vec({ 3, 0, 0 }, body:linear_velocity(), 1e-5)
  end)

  it("from inside a shape is towards the centre of mass, and nothing at that centre", function()
    local world <close> = still_world()
    local off, centred = add_cube(world, { 0.3, 0.4, 0 }), add_cube(world, { 0, 0, 0 })
    world:explode { impulse_per_area = 1 }
    assert.near_vec(vec3(0.6, 0.8, 0) * 1.4, off:linear_velocity(), 1e-5)
    assert.same({ vec3(), vec3() }, { off:angular_velocity(), centred:linear_velocity() })
  end)

  it("pulls when it is negative, and stays within the speed limit", function()
    local world <close> = still_world()
    local cube = add_cube(world, { 2, 0.2, 0 })
    world:explode { impulse_per_area = -1e10 }
    assert.near_vec({ -1e5, 0, 0 }, cube:linear_velocity(), 1)
    assert.is_true(cube:angular_velocity():length() <= 1e5)
  end)

  it("wakes each body that it reaches, even with no impulse", function()
    local world <close> = still_world()
    local near, far = add_cube(world, { 2, 0, 0 }), add_cube(world, { 2.6, 2.6, 0 })
    world:run(60)
    world:explode { radius = 1, falloff = 1.5 }
    assert.same({ true, false }, { near:is_awake(), far:is_awake() })
  end)

  it("leaves what the filter leaves, disabled bodies and kinematic ones", function()
    local world <close> = still_world()
    local masked = add_cube(world, { 2, 0, 0 }, { category_bits = 2 })
    local ignored, disabled = add_cube(world, { -2, 0, 0 }), add_cube(world, { 0, 2, 0 })
    local kinematic, pushed = add_cube(world, { 0, -2, 0 }), add_cube(world, { 0, 0, 2 })
    disabled:enable(false)
    kinematic:set_type "kinematic"
    world:explode { impulse_per_area = 1, filter = { mask_bits = 1, ignore = { ignored } } }
    for _, body in ipairs { masked, ignored, disabled, kinematic } do
      assert.equal(vec3(), body:linear_velocity())
    end
    assert.near(1, pushed:linear_velocity().z, 1e-5)
  end)

  it("keeps to the cone of a shaped charge", function()
    local world <close> = still_world()
    local ahead, aside = add_cube(world, { 4, 1, 0 }), add_cube(world, { 4, -4, 0 })
    world:explode { impulse_per_area = 1, direction = { 9, 0, 0 }, cone = 0.5 }
    assert.is_true(ahead:linear_velocity().x > 0.9)
    assert.equal(vec3(), aside:linear_velocity())
  end)

  it("with occlusion stops at a wall that it cannot carve, but not at the floor", function()
    for carve, speed in pairs { [0] = 0, [0.5] = 1 } do
      local world <close> = still_world()
      local ground = world:add_body { position = { 0, -0.5, 0 } }
      ground:add_plane {}
      ground:add_volume { grid = block(2, 20, 20), local_position = { 0, 0, -1 } }
      local behind, before = add_cube(world, { 3, 0, 0 }), add_cube(world, { -3, 0, 0 })
      world:explode { impulse_per_area = 1, voxel_carve = carve, occlusion = true }
      assert.near(speed, behind:linear_velocity().x, 1e-5)
      assert.near(-1, before:linear_velocity().x, 1e-5)
    end
  end)
end)

describe("an explosion with a bad field", function()
  it("changes nothing, is not recorded, and counts one misuse", function()
    local world <close> = still_world()
    add_cube(world, { 3, 0, 0 })
    world:start_journal()
    local empty_tape, hash = world:stop_journal(), world:hash()
    world:start_journal()
    for i, case in ipairs {
      { "position", { 2e15, 0, 0 } }, { "radius", -1 }, { "falloff", -1 }, { "voxel_carve", -1 },
      { "impulse_per_area", 2e10 }, { "soft_push", 2e4 }, { "radius", 0 / 0 }, { "ragged", 2 },
      { "shatter", -1 }, { "cone", 4 },
    } do
      local def = { impulse_per_area = 1 }
      def[case[1]] = case[2]
      assert.error_matches(function() world:explode(def) end, case[1])
      assert.equal(i, world:counters().misuse_count)
    end
    assert.same({ empty_tape, hash }, { world:stop_journal(), world:hash() })
  end)
end)

describe("an explosion's carve", function()
  it("empties the centres within its radius, boundary included, whatever the push", function()
    for _, cell_size in ipairs { 0.1, 0.3, 0.5 } do
      local world <close> = still_world()
      local chunks = {}
      for i = 1, 2 do
        chunks[i] = world:add_body { position = { 1e6 + 16 * (i - 1) * cell_size, 0, 0 } }
          :add_chunk { grid = block(16, 16, 16), cell_size = cell_size }
      end
      world:explode {
        position = { 1e6 + 15.5 * cell_size, 8.5 * cell_size, 8.5 * cell_size },
        radius = 0, falloff = 0, voxel_carve = 5 * cell_size, ragged = 1, shatter = 1,
      }
      assert.equal(ball_count(5), 8192 - chunks[1]:voxel_count() - chunks[2]:voxel_count())
      assert.same({}, world:fragments())
    end
  end)

  it("leaves fragments, and an event for each shape that it bit", function()
    local world <close> = still_world()
    local post = world:add_body {}:add_volume {
      grid = block(1, 20, 1, 7), palette = { [7] = { material = "wood" } },
    }
    world:explode { position = { 0.05, 0.55, 0.05 }, voxel_carve = 0.1 }
    local fragment, events = world:fragments()[1], world:carve_events()
    assert.same({ 13, "blast", 1 }, { fragment.count, fragment.cause, #events })
    assert.same({ post, 3, 7, "blast" },
      { events[1].shape, events[1].count, events[1].value, events[1].cause })
    assert.near_vec({ 0.05, 0.55, 0.05 }, events[1].center, 1e-6)
    world:step()
    assert.same({}, world:carve_events())
  end)

  it("reaches as far into each cell as its toughness lets it", function()
    local world <close> = still_world()
    local grid = block(41, 41, 41):fill_box({ 21, 0, 0 }, { 40, 40, 40 }, 2)
    local solid = add_solid(world, { [2] = { material = "metal", toughness = 4 } }, grid)
    world:explode { voxel_carve = 1.2 }
    assert.same({ 1, nil, nil, 2 }, {
      solid:voxel(7, 20, 20), (solid:voxel(8, 20, 20)), (solid:voxel(23, 20, 20)),
      (solid:voxel(24, 20, 20)),
    })
  end)

  it("when ragged takes less, between half the radius and all of it, and varies by seed", function()
    local function carved(seed)
      local world <close> = still_world()
      local solid = add_solid(world)
      world:explode { voxel_carve = 1.6, ragged = 1, seed = seed }
      local taken = world:carve_events()[1].count
      assert.is_true(taken > ball_count(10) and taken < ball_count(14))
      assert.equal(0, world:carve { radius = 0.79 })
      world:carve { radius = 1.6 }
      assert.equal(ball_count(16), taken_from(solid))
      return taken
    end
    assert.equal(carved(1), carved(1))
    assert.not_equal(carved(1), carved(2))
  end)

  it("when ragged takes the same cells wherever the bricks' edges lie", function()
    local function taken(shift)
      local world <close> = still_world()
      local slab = world:add_body { position = vec3(-shift, -shift, 0) }
        :add_volume { grid = block(420, 420, 3), cell_size = 1, support = "fixed" }
      world:explode { position = { 205, 205, 1 }, voxel_carve = 200, ragged = 1 }
      return 420 * 420 * 3 - slab:voxel_count()
    end
    assert.is_true(taken(0) > 0)
    assert.same({ taken(0), taken(0) }, { taken(3), taken(5) })
  end)

  it("when it shatters turns every carved cell into a chip of about that size", function()
    local function chip_count(size, seed)
      local world <close> = still_world()
      local solid = add_solid(world)
      world:explode { voxel_carve = 1.5, shatter = size, seed = seed }
      local cells, fragments = 0, world:fragments()
      for _, chip in ipairs(fragments) do
        local span = chip.upper - chip.lower
        assert.is_true(math.max(span:unpack()) <= 2 * size / 0.1)
        cells = cells + chip.count
      end
      assert.same({ ball_count(15), ball_count(15) }, { cells, taken_from(solid) })
      return #fragments
    end
    for _, size in ipairs { 0.3, 0.6 } do
      local whole_chips = ball_count(15) / (size / 0.1) ^ 3
      assert.is_true(chip_count(size, 1) > whole_chips and chip_count(size, 1) < 3 * whole_chips)
    end
    assert.not_equal(chip_count(0.3, 1), chip_count(0.3, 2))
  end)

  it("as a shaped charge takes a cone", function()
    local world <close> = still_world()
    local solid = add_solid(world)
    solid:body():set_transform({ -2.05, -2.05, 2.05 }, quat.axis_angle({ 0, 1, 0 }, math.pi / 2))
    world:explode { voxel_carve = 2, direction = { 1, 0, 0 }, cone = math.pi / 3 }
    assert.near(ball_count(20) / 4, taken_from(solid), 0.02 * ball_count(20) / 4)
    assert.near_vec({ 1.125, 0, 0 }, world:carve_events()[1].center, 0.02)
  end)

  it("with occlusion carves the cells that a trace finds in the clear", function()
    local world <close> = still_world()
    local grid = block(41, 41, 41)
    for i = 1, 40 do
      local corner = vec3(i * 7 % 37, i * 11 % 31, i * 17 % 39)
      grid:fill_box(corner, corner + { i % 3, 4, i % 2 }, 2)
    end
    local solid = add_solid(world, { [2] = { material = "metal", toughness = 1000 } }, grid)
    world:add_body { position = { 0.5, 0.3, -0.4 } }:add_sphere { radius = 0.2 }
    world:add_body { position = { 0, -1.02, 0 } }:add_plane {}
    local from, expected = vec3(0.013, 0.021, 0.034), {}
    for i = 1, 1500 do
      local cell = vec3(i * 13 % 41, i * 29 % 37 + 2, i * 5 % 39)
      local ray, thickest = solid:cell_center(cell:unpack()) - from, 0
      for _, span in ipairs(world:trace(from, ray)) do
        if span.shape ~= solid or span.value == 2 then
          thickest = math.max(thickest, span.exit - span.enter)
        end
      end
      if math.abs(thickest - 0.005) > 1e-4 then
        expected[cell] = thickest > 0.005 or ray:length() > 1.9
      end
    end
    world:explode { position = from, voxel_carve = 1.9, occlusion = true }
    local carved = 0
    for cell, stays in pairs(expected) do
      assert.equal(stays, solid:voxel(cell:unpack()) ~= nil or false, tostring(cell))
      carved = carved + (stays and 0 or 1)
    end
    assert.is_true(carved > 200)
  end)

  it("with occlusion spares what is behind cells that are too tough for it", function()
    for occlusion, behind in pairs { [true] = 1, [false] = false } do
      local world <close> = still_world()
      local grid = block(41, 41, 41):fill_box({ 25, 0, 0 }, { 25, 40, 40 }, 2)
      local solid = add_solid(world, { [2] = { material = "metal" } }, grid)
      world:explode { voxel_carve = 1, occlusion = occlusion }
      assert.same({ behind, false, false }, {
        solid:voxel(27, 20, 20) or false, solid:voxel(24, 20, 20) or false,
        solid:voxel(10, 20, 20) or false,
      })
    end
  end)

  it("is dropped from volumes if the pool is full, while chunks and pushes go ahead", function()
    local world <close> = still_world { brick_capacity = 2 }
    local solid = world:add_body {}:add_volume { grid = block(32, 32, 32) }
    local chunk = world:add_body {}:add_chunk { grid = block(1, 1, 1), cell_size = 0.1 }
    local cube = add_cube(world, { -3, 0, 0 })
    assert(world:explode { voxel_carve = 2, impulse_per_area = 1 })
    assert.same({ 32768, 0 }, { solid:voxel_count(), chunk:voxel_count() })
    assert.near(-1, cube:linear_velocity().x, 1e-5)
    local counters = world:counters()
    assert.same({ 1, 0 }, { counters.voxel_carves_dropped, counters.voxel_edits_refused })
  end)
end)

describe("world:carve", function()
  it("empties a sphere or a capsule whatever the toughness, and counts the cells", function()
    local world <close> = still_world()
    local solid = add_solid(world, { { material = "metal" } })
    assert.equal(ball_count(3), world:carve { position = { 0, 1, 0 }, radius = 0.3 })
    assert.equal(5 * 21 + 2,
      world:carve { position = { -1, 0, 0 }, to = { 1, 0, 0 }, radius = 0.1 })
    assert.equal(ball_count(3) + 107, taken_from(solid))
  end)

  it("cuts only what its filter admits, and nothing disabled", function()
    local world <close> = still_world()
    local cut, ignored, disabled = add_solid(world), add_solid(world), add_solid(world)
    disabled:body():enable(false)
    assert.equal(7, world:carve { radius = 0.1, filter = { ignore = { ignored } } })
    assert.same({ 7, 0, 0 }, { taken_from(cut), taken_from(ignored), taken_from(disabled) })
  end)

  it("takes everything with the largest radius there is", function()
    local world <close> = still_world()
    add_solid(world)
    assert.equal(41 * 41 * 41, world:carve { position = { 1e15, 0, 0 }, radius = 1e18 })
  end)
end)
