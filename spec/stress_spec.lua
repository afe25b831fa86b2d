local mortar = require "mortar"
require "mortar.spec"

local CELL, GRAVITY, DENSITY = 0.1, 10, 2400
local WEIGHT = DENSITY * GRAVITY -- of a cubic metre
local STRONG = 1e9 -- so that a reading is all that happens

local function yard(options)
  options = options or {}
  options.recipe = mortar.recipes.voxels {}
  local world = mortar.world(options)
  world:add_body {}:add_plane {}
  return world
end

-- Each box is its two corners, and then its value if that is not 1.
local function boxes(...)
  local grid = mortar.grid(220, 220, 220)
  for _, box in ipairs { ... } do
    grid:fill_box({ box[1], box[2], box[3] }, { box[4], box[5], box[6] }, box[7] or 1)
  end
  return grid
end

local function add(world, grid, strength, fields, body_fields)
  fields = fields or {}
  fields.grid, fields.stress = grid, fields.stress ~= false
  fields.palette = fields.palette or { { material = "concrete", strength = strength } }
  return assert(world:add_body(body_fields or {}):add_volume(fields))
end

local function add_crate(world, position, mass)
  local crate = world:add_body { type = "dynamic", position = position }
  crate:add_box { half_extents = { 0.15, 0.15, 0.15 }, mass = mass }
  return crate
end

-- In Pa, for a volume that is STRONG.
local function assert_stress(expected, shape, x, y, z, share)
  assert.near(expected, shape:stress(x, y, z) * STRONG, (share or 0.02) * expected)
end

-- A beam 4 cells wide, whose root is at x = 16 + shift and whose underside is at y = 16 + shift.
local function cantilever(length, depth, shift)
  local root = 16 + shift
  return boxes({ 0, 0, 0, root - 1, 47, 23 },
    { root, root, shift, root + length - 1, root + depth - 1, shift + 3 })
end

local function root_stress(length, depth)
  return 3 * WEIGHT * (length * CELL) ^ 2 / (depth * CELL)
end

local function slab(...)
  return boxes({ 0, 20, 0, 59, 21, 59 }, ...)
end

local function leg(x, z)
  return { x, 0, z, x + 3, 19, z + 3 }
end

local function events_of(world, steps)
  local events = {}
  world:run(steps, { each = function(_, step)
    for _, event in ipairs(world:stress_events()) do
      event.step, events[#events + 1] = step, event
    end
  end })
  return events
end

describe("stress, set against beam theory,", function()
  for _, shift in ipairs { 0, 3, 5, 7 } do
    describe(("%d cells off the bricks,"):format(shift), function()
      it("is rho g h in a column", function()
        local world = yard()
        local column = add(world, boxes { shift, 0, shift, shift + 3, 99, shift + 3 }, STRONG)
        world:step()
        for _, y in ipairs { 0, 13, 50, 90 } do
          assert_stress(WEIGHT * (100 - y) * CELL, column, shift + 1, y, shift + 3)
        end
      end)

      it("is 3 rho g L^2 / t in a cantilever", function()
        for _, depth in ipairs { 1, 4, 12 } do
          local world, root = yard(), 16 + shift
          local beam = add(world, cantilever(80, depth, shift), STRONG)
          world:run(10)
          assert_stress(root_stress(80, depth), beam, root, root, shift)
          assert_stress(root_stress(40, depth), beam, root + 40, root + depth - 1, shift)
          assert.near(root_stress(80, depth), beam:stress_summary().peak * STRONG,
            0.02 * root_stress(80, depth))
        end
      end)

      it("is the same all over the root of a stout cantilever", function()
        local world, root = yard(), 16 + shift
        local beam = add(world, boxes({ 0, 0, 0, root - 1, 47, 31 },
          { root, root, 8 + shift, root + 59, root + 9, 17 + shift }), STRONG)
        world:run(10)
        for cell = 0, 9 do
          assert_stress(root_stress(60, 10), beam, root, root + cell, 8 + shift + cell)
        end
      end)

      it("goes by a beam's own weight, and not that of the wall in its first brick", function()
        for _, wall_strength in ipairs { STRONG, 10 * STRONG } do
          local world, root = yard(), 16 + shift
          local beam = add(world, boxes({ 0, 0, 0, root - 1, 31, 15, 2 },
            { root, root, shift, root + 11, root, shift }), nil,
            { palette = { { strength = STRONG }, { strength = wall_strength, density = 2e4 } } })
          world:run(10)
          assert_stress(root_stress(12, 1), beam, root, root, shift)
        end
      end)

      it("is 3 rho g L^2 / 4t in a simply supported beam, static or dynamic", function()
        for _, body_type in ipairs { "static", "dynamic" } do
          local world = yard()
          for _, x in ipairs { shift, shift + 60 } do
            world:add_body { position = { (x + 0.5) * CELL, 0.5, 0 } }
              :add_box { half_extents = { CELL / 2, 0.5, 2 } }
          end
          local beam = add(world, boxes { shift, shift, 0, shift + 60, shift + 2, 3 }, STRONG,
            { support = "touch" }, { type = body_type, position = { 0, 1 - shift * CELL, 0 } })
          world:run(60)
          assert_stress(0.75 * WEIGHT * 6 ^ 2 / 0.3, beam, shift + 30, shift, 0, 0.15)
        end
      end)

      it("snaps a cantilever at the root, between 59 and 61 cells where theory says 60", function()
        for length, snaps in pairs { [59] = false, [61] = true } do
          local world = yard()
          local beam = add(world, cantilever(length, 3, shift), root_stress(60, 3))
          local before = beam:voxel_count()
          world:run(40)
          assert.near(snaps and 12 * length or 0, before - beam:voxel_count(), snaps and 24 or 0)
        end
      end)
    end)
  end

  it("converges in a rod 200 times as long as it is thick", function()
    local world = yard()
    local rod = add(world, boxes({ 0, 0, 0, 7, 7, 7 }, { 8, 4, 4, 207, 4, 4 }), STRONG)
    world:run(20)
    assert_stress(root_stress(200, 1), rod, 8, 4, 4)
    assert_stress(root_stress(100, 1), rod, 108, 4, 4)
  end)

  it("is m g / A in a neck that a weight hangs by, anywhere in a brick", function()
    for y = 24, 31 do
      local world = yard()
      local shape = add(world, boxes({ 0, 0, 0, 7, 47, 7 }, { 0, y + 1, 0, 23, 47, 7 },
        { 19, y, 3, 19, y, 3 }, { 17, y - 10, 1, 21, y - 1, 5 }), STRONG)
      world:run(3)
      assert_stress(251 * CELL * WEIGHT, shape, 19, y, 3)
    end
  end)

  it("is sqrt(3) V / A where a section is in pure shear", function()
    local world = yard()
    local sheet = add(world, boxes { 0, 0, 0, 39, 0, 39 }, STRONG)
    world:set_gravity { GRAVITY, 0, 0 }
    world:step()
    assert_stress(math.sqrt(3) * WEIGHT * CELL, sheet, 20, 0, 20, 0.05)
  end)

  it("is shared by strength among the materials of a section", function()
    local world = yard()
    local column = add(world, boxes({ 0, 0, 0, 3, 49, 3 }, { 1, 0, 1, 2, 49, 2, 2 }), nil, {
      palette = { { strength = 1e7 }, { strength = 1e8 } },
    })
    world:step()
    assert.near(16 * WEIGHT * 5 / (12 * 1e7 + 4 * 1e8), column:stress(0, 0, 0), 1e-4)
  end)
end)

describe("a 6 m concrete slab", function()
  it("stands on four legs for good, and is not looked at again", function()
    local world = yard()
    local table_top = add(world, slab(leg(0, 0), leg(56, 0), leg(0, 56), leg(56, 56)))
    local cells = table_top:voxel_count()
    world:run(20)
    local hash = world:hash()
    world:run(600, { each = function() assert(table_top:stress_summary().is_current) end })
    assert.equal(cells, table_top:voxel_count())
    assert.equal(hash, world:hash())
  end)

  for name, at in pairs { corner = 0, middle = 30 } do
    it(("comes down within three seconds on one cell at its %s"):format(name), function()
      local world = yard()
      local shape = add(world, slab { at, 0, at, at, 19, at })
      local mark = shape:pin(shape:cell_center(45, 21, 45))
      world:run(180)
      assert.is_true(mark:position().y < 0.6)
    end)
  end

  it("comes down when three of its legs are cut, with a warning first", function()
    local world = yard()
    local shape = add(world, slab(leg(0, 0), leg(56, 0), leg(0, 56), leg(56, 56)))
    assert.same({}, events_of(world, 30))
    shape:clear_box({ 4, 5, 0 }, { 59, 9, 59 })
    shape:clear_box({ 0, 5, 4 }, { 3, 9, 59 })
    local events, causes = {}, {}
    world:run(30, { each = function()
      events[#events + 1] = world:stress_events()[1]
      causes[#causes + 1] = world:fragments()[1] and world:fragments()[1].cause
    end })
    assert.equal("warning", events[1].type)
    assert.equal(shape, events[1].shape)
    assert.is_true(events[1].stress > 1 and events[1].point.x < 1 and events[1].point.z < 1)
    assert.equal("stress", causes[1])
    assert.is_true(shape:voxel_count() < 4 * 16 * 20)
  end)

  it("does not break without stress, or with fixed support", function()
    local world = yard()
    local plain = add(world, slab { 0, 0, 0, 0, 19, 0 }, nil, { stress = false })
    local fixed = add(world, slab { 0, 0, 0, 0, 19, 0 }, nil, { support = "fixed" },
      { position = { 10, 0, 0 } })
    world:run(30)
    assert.same({ 7220, 7220 }, { plain:voxel_count(), fixed:voxel_count() })
    assert.equal(0, plain:stress(0, 0, 0))
    plain:enable_stress(true)
    world:run(30)
    assert.is_true(plain:voxel_count() < 30)
  end)

  it("lies flat on the ground with next to no stress, as a dynamic body", function()
    local world = yard()
    local shape = add(world, boxes { 0, 0, 0, 59, 0, 59 }, STRONG, {}, { type = "dynamic" })
    world:run(90)
    local spanning = 0.75 * WEIGHT * 6 ^ 2 / CELL
    assert.is_true(shape:stress_summary().peak * STRONG < spanning / 20)
    assert.at_rest(world)
  end)
end)

describe("a load", function()
  local function tip_stress(mass)
    return root_stress(40, 4) + mass * GRAVITY * 3.8 / (0.4 * 0.4 ^ 2 / 6)
  end

  it("that rests on a cantilever adds P L / W until it is taken away", function()
    local world = yard()
    local beam = add(world, cantilever(40, 4, 0), STRONG)
    local crate = add_crate(world, { 5.4, 2.15, 0.2 }, 2000)
    world:run(120)
    assert.is_false(crate:is_awake())
    assert_stress(tip_stress(2000), beam, 16, 16, 0)
    crate:destroy()
    world:run(10)
    assert_stress(tip_stress(0), beam, 16, 16, 0)
  end)

  it("that stands on a column adds P / A, once it has stopped rocking", function()
    local world = yard()
    local column = add(world, boxes { 0, 0, 0, 3, 19, 3 }, STRONG)
    world:add_body { type = "dynamic", position = { 0.2, 2.5, 0.2 } }
      :add_box { half_extents = { 0.5, 0.5, 0.5 }, mass = 10000 }
    world:run(120)
    assert_stress(2 * WEIGHT + 10000 * GRAVITY / 0.16, column, 0, 0, 0, 0.1)
  end)

  it("that hangs by a rope does the same", function()
    local world = yard()
    local beam = add(world, cantilever(40, 4, 0), STRONG)
    local rope = world:add_joint {
      type = "rope", body_a = beam:body(), body_b = add_crate(world, { 5.4, 0.6, 0.2 }, 2000),
      anchor_a = { 5.4, 1.6, 0.2 }, anchor_b = { 5.4, 0.6, 0.2 }, length = 1,
    }
    world:run(120)
    assert_stress(tip_stress(2000), beam, 16, 16, 0)
    rope:destroy()
    world:run(10)
    assert_stress(tip_stress(0), beam, 16, 16, 0)
  end)

  it("breaks what it overloads at rest, and not what it only lands on hard", function()
    for mass, breaks in pairs { [1600] = false, [2400] = true } do
      local world = yard()
      local beam = add(world, cantilever(40, 4, 0), tip_stress(2000))
      local crate = add_crate(world, { 5.4, 2.65, 0.2 }, mass)
      world:run(150)
      assert.equal(breaks, crate:position().y < 1)
      assert.equal(breaks, beam:voxel(50, 16, 0) == nil)
    end
  end)

  it("snaps a plank that is itself only lying on two blocks", function()
    local world = yard()
    for _, x in ipairs { 0.1, 3.9 } do
      world:add_body { position = { x, 0.5, 0 } }:add_box { half_extents = { 0.1, 0.5, 1 } }
    end
    local plank = add(world, boxes { 0, 0, 0, 39, 0, 3 }, nil, { palette = { "wood" } },
      { type = "dynamic", position = { 0, 1, 0 } })
    world:run(60)
    assert.equal(160, plank:voxel_count())
    local crate = add_crate(world, { 2, 1.25, 0.2 }, 1000)
    world:run(120)
    assert.is_true(crate:position().y < 0.6)
  end)
end)

describe("across shapes, stress", function()
  it("carries the weight of a turned volume of other cells, with or without stress", function()
    for _, has_stress in ipairs { true, false } do
      local world = yard()
      local post = add(world, boxes { 0, 0, 0, 3, 19, 3 }, STRONG)
      local block = add(world, boxes { 0, 0, 0, 7, 7, 7 }, STRONG, {
        support = "touch", cell_size = 0.25, local_position = { -1, 0, -1 }, stress = has_stress,
      }, { position = { 0.2, 2, 0.2 }, rotation = mortar.quat.axis_angle({ 0, 1, 0 }, 0.5) })
      world:run(10)
      assert_stress(WEIGHT * (2 + 8 / 0.16), post, 0, 0, 0)
      block:clear_box({ 0, 4, 0 }, { 7, 7, 7 })
      world:run(10)
      assert_stress(WEIGHT * (2 + 4 / 0.16), post, 0, 0, 0)
    end
  end)

  it("follows a prop that is put under a beam, and then moved away", function()
    local world = yard()
    local beam = add(world, cantilever(80, 2, 0), STRONG)
    world:run(10)
    local prop = world:add_body { position = { 9.55, 0.8, 0 } }
    prop:add_box { half_extents = { 0.05, 0.8, 1 } }
    world:run(10)
    assert_stress(root_stress(80, 2) / 4, beam, 16, 16, 0, 0.15)
    prop:set_transform({ 20, 0.8, 0 }, { 0, 0, 0, 1 })
    world:run(10)
    assert_stress(root_stress(80, 2), beam, 16, 16, 0)
  end)

  it("leaves alone what has hung in the air since it was made", function()
    local world = yard()
    local shape = add(world, boxes({ 0, 0, 0, 3, 9, 3 }, { 0, 30, 0, 199, 30, 3 }))
    world:run(30)
    assert.same({ 960, 0 }, { shape:voxel_count(), shape:stress(0, 30, 0) })
    assert.is_true(shape:stress(0, 0, 0) > 0)
  end)

  it("does not crack a thin floor that lies on the ground under a column", function()
    local world = yard()
    local shape = add(world, boxes({ 0, 0, 0, 39, 0, 39 }, { 16, 0, 16, 19, 199, 19 }), STRONG)
    world:run(10)
    assert.near(WEIGHT * 20, shape:stress_summary().peak * STRONG, WEIGHT)
  end)
end)

describe("calibration", function()
  local function statue()
    return boxes({ 0, 0, 0, 9, 29, 9 }, { 10, 25, 4, 19, 25, 4 }, { 20, 18, 0, 35, 33, 9 })
  end

  it("lets a model stand, and leaves it to break when it is changed", function()
    local world = yard()
    local raw = add(world, statue(), nil, {}, { position = { 0, 0, 5 } })
    local fitted = add(world, statue())
    assert.is_true(fitted:calibrate_stress())
    assert.near(0.5, fitted:stress_summary().peak, 0.01)
    local copy = mortar.world { snapshot = world:snapshot(), recipe = mortar.recipes.voxels {} }
    for _, each in ipairs { world, copy } do
      each:set_gravity { 0, -15, 0 }
      each:run(60)
    end
    assert.same_world(world, copy)
    assert.is_nil(raw:voxel(30, 25, 4))
    assert.near(0.75, fitted:stress_summary().peak, 0.01)
    fitted:fill_box({ 20, 34, 0 }, { 35, 49, 9 }, 1)
    world:run(60)
    assert.is_nil(fitted:voxel(30, 25, 4))
  end)

  it("is an option of add_vox #lua54", function()
    local vox, shell = require "support.vox_writer", require "support.shell"
    local folder <close> = shell.folder()
    local path = folder:write("mushroom.vox", vox.file {
      vox.block({ 1, 1, 10 }, 1), vox.block({ 60, 60, 4 }, 1),
      vox.scene { { 0, { _t = "0 0 5" } }, { 1, { _t = "0 0 12" } } },
    })
    for calibrate, cells in pairs { [true] = 14400, [false] = 0 } do
      local world = yard()
      local cap = world:add_vox(path, { stress = true, calibrate = calibrate })[2]
      world:run(60)
      assert.equal(cells, cap:voxel_count())
    end
    assert.error_matches(function() yard():add_vox(path, { calibrate = true }) end, "needs stress")
    local small = mortar.world { stress_capacity = 65 }
    assert.equal("capacity", select(3, small:add_vox(path, { stress = true, calibrate = true })))
    assert.same({}, small:bodies())
  end)
end)

describe("an analysis that takes many steps", function()
  local function overloaded_hall(world)
    return add(world, boxes({ 0, 0, 0, 15, 39, 199 }, { 0, 40, 0, 199, 41, 199 }))
  end

  it("warns a step or more before it breaks", function()
    local world = yard()
    overloaded_hall(world)
    local events = events_of(world, 60)
    assert.same({ "warning", "break" }, { events[1].type, events[2].type })
    assert.is_true(events[1].step > 6 and events[2].step > events[1].step)
  end)

  it("ends on the same step after a restore or a rollback from any step of it", function()
    local world, hashes, snapshots, checkpoints = yard(), {}, {}, {}
    local hall = overloaded_hall(world)
    local cells, last = hall:voxel_count(), 0
    repeat
      last = last + 1
      snapshots[last], checkpoints[last] = world:snapshot(), world:checkpoint()
      world:step()
      hashes[last] = world:hash()
    until hall:voxel_count() < cells or last == 100
    assert.is_true(last > 6 and last < 100)
    for first = last, 1, -1 do
      for _, state in ipairs { checkpoints[first], snapshots[first] } do
        assert(world:restore(state))
        for step = first, last do
          world:step()
          assert.equal(hashes[step], world:hash())
        end
      end
    end
  end)

  it("survives edits and the loss of its shape on the way", function()
    for steps = 1, 6 do
      local world = yard()
      local hall = overloaded_hall(world)
      local post = add(world, boxes { 0, 0, 0, 3, 39, 3 }, STRONG, {}, { position = { -5, 0, 0 } })
      world:run(steps)
      hall:clear_box({ 16, 0, 0 }, { 199, 41, 100 })
      world:run(steps)
      hall:destroy()
      world:run(10)
      assert_stress(WEIGHT * 4, post, 0, 0, 0)
    end
  end)
end)

describe("the calls for stress", function()
  it("list a reading for each brick, whose revision follows them", function()
    local world = yard()
    local column = add(world, boxes { 2, 0, 2, 5, 19, 5 }, STRONG)
    assert.is_false(column:stress_summary().is_current)
    world:step()
    local readings, summary = column:stress_readings(), column:stress_summary()
    assert.same({ 3, 3 }, { #readings, summary.reading_count })
    assert.near_vec({ 2, 16, 2 }, readings[3].lower, 0)
    assert.near_vec({ 5, 19, 5 }, readings[3].upper, 0)
    assert.near(WEIGHT * 0.4, readings[3].stress * STRONG, 100)
    column:clear_voxel(2, 19, 2)
    world:run(10)
    assert.are_not.equal(summary.revision, column:stress_summary().revision)
    assert.same({ 0, 0 }, { column:stress(2, 19, 2), column:stress(-5, 1e6, 0) })
  end)

  it("pass it on to long fragments, unless the recipe says otherwise", function()
    for _, case in ipairs { { 40, nil, true }, { 10, nil, false }, { 40, false, false } } do
      local world = mortar.world {}
      add(world, boxes { 0, 0, 0, 3, case[1], 3 }):clear_box({ 0, 0, 0 }, { 3, 0, 3 })
      local piece = world:spawn_fragments(mortar.recipes.voxels { stress = case[2] })[1]
      assert.equal(case[3], piece:shapes()[1]:is_stress_enabled())
    end
  end)

  it("refuse a volume past the capacity, and count a structure that outgrows it", function()
    local world = yard { stress_capacity = 5 }
    local body = world:add_body {}
    local shape, message, code =
      body:add_volume { grid = boxes { 0, 0, 0, 0, 47, 0 }, stress = true }
    assert.same({ nil, "capacity" }, { shape, code })
    assert.matches("stress_capacity of 6", message)
    local post = add(world, boxes { 0, 0, 0, 0, 31, 0 }, 1)
    add(world, boxes { 0, 0, 0, 0, 31, 0 }, 1, { support = "touch" }, { position = { 0, 3.2, 0 } })
    world:run(30)
    assert.same({ 32, 1 }, { post:voxel_count(), world:counters().structures_skipped })
    assert.is_false(post:calibrate_stress())
  end)

  it("name the mistake for a shape of another kind", function()
    local body = yard():add_body {}
    local ball = body:add_sphere { radius = 1 }
    local plain = body:add_volume { grid = boxes { 0, 0, 0, 1, 1, 1 } }
    assert.error_matches(function() ball:stress(0, 0, 0) end, "not a chunk or a volume")
    assert.error_matches(function() ball:enable_stress(true) end, "not a volume")
    assert.error_matches(function() plain:calibrate_stress() end, "not a volume with stress")
    assert.error_matches(function() mortar.recipes.voxels { stress = 1 } end, "must be a boolean")
  end)
end)

describe("the example #lua54", function()
  local function check(name, options)
    return assert.deterministic(("examples/%s.lua"):format(name), options).measures
  end

  it("tower_block stands until its charges go, and falls the same way again", function()
    local idle = mortar.run("examples/tower_block.lua", { steps = 59 })
    assert.equal(2, idle.world:counters().body_count)
    check("tower_block", { steps = 130, params = { start = 0, delay = 0.05 } })
  end)

  it("tower_block is a heap in five seconds, mostly on its own ground", function()
    local measures =
      mortar.run("examples/tower_block.lua", { steps = 300, params = { start = 0 } }).measures
    assert.is_true(measures.heap_height < 12 and measures.share_in_footprint > 0.75)
  end)

  it("chimney falls towards its notch, and stands with a shallow one", function()
    local measures = check("chimney", { steps = 570 })
    assert.is_true(measures.rubble_x > 8 and math.abs(measures.rubble_z) < 3)
    assert.is_true(measures.highest_piece < 4)
    local shallow = mortar.run("examples/chimney.lua", { steps = 200, params = { depth = 6 } })
    assert.equal(0, shallow.measures.fallen_tonnes)
  end)

  it("overload warns and then fails under 30 tonnes, and carries 5", function()
    local heavy = check("overload", { steps = 330 })
    assert.is_true(heavy.warned_at + 0.3 < heavy.broke_at and heavy.load_y < 3)
    local light = mortar.run("examples/overload.lua", { params = { tonnes = 5 } }).measures
    assert.is_true(light.broke_at == nil and light.load_x > 8 and light.load_y > 7)
  end)
end)
