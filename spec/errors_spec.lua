local mortar = require "mortar"
local sorted_keys = require "support.sorted_keys"

local nan = 0 / 0
local far_points = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 2e4 } }

describe("misuse", function()
  local world, body, shape, chunk
  before_each(function()
    world = mortar.world { recipe = mortar.recipes.box {} }
    body = world:add_body { type = "dynamic", position = { 9, 0, 0 } }
    shape = body:add_sphere { radius = 1 }
    chunk = world:add_body {}:add_chunk {
      grid = mortar.grid(2, 4, 2):fill_box({ 0, 0, 0 }, { 1, 3, 1 }, 1), cell_size = 1,
    }
    chunk:clear_box({ 0, 2, 0 }, { 1, 2, 1 }) -- leaves a fragment waiting
  end)
  after_each(function() world:destroy() end)

  -- Each case is a function on one line, and what its message must hold.
  local cases = {
    { function() world:add_body { positon = 1 } end, "'positon' (did you mean 'position'?" },
    { function() world:add_body { linearVelocity = 1 } end, "mean 'linear_velocity'" },
    { function() world:add_body { "dynamic" } end, "takes named fields" },
    { function() world:add_body { type = "dinamic" } end, "type 'dinamic' (did you mean 'dynamic" },
    { function() world:add_body { position = { 0, nan, 0 } } end, "position must not be NaN" },
    { function() world:add_body { position = { 2e15, 0, 0 } } end, "add_body: position.x" },
    { function() world:add_body { position = { 1, 2 } } end, "position must be a vector" },
    { function() world:add_body { linear_damping = -1e-300 } end, "linear_damping" },
    { function() world:add_body { gravity_scale = 1e300 } end, "gravity_scale is out of range" },
    { function() world:add_body { enable_sleep = 0 } end, "enable_sleep must be true or false" },
    { function() world:add_body { motion_locks = { angular = true } } end, "mean 'angular_x'" },
    { function() world:add_body { name = ("n"):rep(32) } end, "name" },
    { function() world:add_body { name = "a\0b" } end, "name must not hold a zero byte" },
    { function() world:add_body { tags = { wall = true } } end, "tags must be a list" },
    { function() world:add_body { tags = { ("t"):rep(128) } } end, "tags must fit 127 bytes" },
    { function() body:add_box { half_extent = { 1, 1, 1 } } end, "mean 'half_extents'" },
    { function() body:add_box {} end, "half_extents" },
    { function() body:add_hull {} end, "add_hull: the number of points is 0" },
    { function() world:add_vehicle { wheels = { {} } } end, "add_vehicle: chassis is missing" },
    { function() world:add_vehicle { chassis = body } end, "the number of wheels is 0" },
    { function() body:add_sphere { radius = "1" } end, "radius must be a number, not '1'" },
    { function() body:add_sphere { radius = 1, mass = 1, density = 1 } end, "only one of them" },
    { function() body:add_hull { points = { { 0, 0, 0 }, 5 } } end, "each of points" },
    { function() body:add_sphere {} end, "add_sphere: radius is 0" },
    { function() body:add_hull { points = far_points } end, "points[4].z" },
    { function() body:add_volume {} end, "grid is missing" },
    { function() body:add_volume { grid = {} } end, "grid must be a grid" },
    { function() body:set_linear_velocity { 0, math.huge, 0 } end, "linear_velocity" },
    { function() body:set_awake() end, "awake must be true or false, not nil" },
    { function() shape:set_friction() end, "friction must be a number, not nil" },
    { function() shape:set_filter(1, 1, 1 << 32) end, "group_index is out of range" },
    { function() shape:voxel(0, 0, 0) end, "shape" },
    { function() chunk:set_voxel(1 << 32, 0, 0, 1) end, "x is out of range" },
    { function() chunk:set_voxel(16, 0, 0, 1) end, "x" },
    { function() chunk:set_voxel(0, 0, 0, 65536) end, "value" },
    { function() chunk:set_fill(0, 0, 0, 256) end, "fill" },
    { function() world:add_joint { type = "hinge" } end, "world:add_joint: type" },
    { function() world:add_joint { type = "weld", body_a = body } end, "body_b must be a body" },
    { function() body:add_mesh { vertices = far_points, triangles = { 5 } } end, "triangles" },
    { function() world:step(0) end, "world:step: dt" },
    { function() world:step(nil, 4.5) end, "substeps must be a whole number" },
    { function() world:run(-1) end, "world:run: steps" },
    { function() world:run(1, { substeps = 257 }) end, "world:run: substeps" },
    { function() world:run(1, { eahc = print }) end, "mean 'each'" },
    { function() world:cast_ray({ 0, 0, 0 }, { 1, 0, 0 }, { only = { 1 } }) end, "only must list" },
    { function() world:cast_ray({ 0, 0, 0 }, { 1, 0, 0 }, { mask = 1 }) end, "mean 'mask_bits'" },
    { function() world:blast { recipie = print } end, "mean 'recipe'" },
    { function() world:blast { voxel_carve = 9, impulse_per_area = nan } end, "impulse_per_area" },
    { function() world:blast { voxel_carve = 9, falloff = -1 } end, "world:blast: falloff" },
    { function() world:spawn_fragments "hull" end, "recipe must be a function" },
    { function() world:spawn_fragments(function() return shape end) end, "must return a body" },
    { function() world:restore(42) end, "a snapshot or a checkpoint" },
    { function() world:stop_journal() end, "journal" },
  }

  for _, case in ipairs(cases) do
    local call, words = case[1], case[2]
    it("raises at the script's line, counts once and changes nothing: " .. words, function()
      local hash = world:hash()
      local succeeded, message = pcall(call)
      assert.is_false(succeeded)
      local place = ("errors_spec.lua:%d: "):format(debug.getinfo(call, "S").linedefined)
      assert.matches(place, message, 1, true)
      assert.matches(words, message, 1, true)
      assert.equal(1, world:counters().misuse_count)
      assert.equal(hash, world:hash())
    end)
  end

  it("says when a method is called with a dot", function()
    assert.error_matches(function() world.step() end, "call methods with ':'")
    assert.error_matches(function() body.apply_force { 1, 0, 0 } end, "call methods with ':'")
  end)

  it("in a tail call is still placed at its line #lua54", function()
    local function call() return world:run(-1) end
    local _, message = pcall(call)
    assert.matches(":" .. debug.getinfo(call, "S").linedefined .. ": world:run", message)
  end)

  it("in a recipe points into the recipe", function()
    local function recipe(_, own) return (own:add_body { typo = 1 }) end
    local _, message = pcall(world.spawn_fragments, world, recipe)
    assert.matches(":" .. debug.getinfo(recipe, "S").linedefined .. ": world:add_body", message)
    assert.equal(1, #world:spawn_fragments())
  end)

  it("of a world's own table raises too", function()
    assert.error_matches(function() mortar.world { worker = 2 } end, "mean 'workers'")
    assert.error_matches(function() mortar.world { workers = 0 } end, "workers must be from 1")
    assert.error_matches(function() mortar.world { body_capacity = -1 } end, "body_capacity")
    assert.error_matches(function() mortar.world { simd = "avx" } end, "mean 'avx2'")
    assert.error_matches(function() mortar.world { recipe = {} } end, "recipe must be a function")
  end)
end)

describe("a refusal", function()
  it("for a full pool is nil, a message and a code, and no misuse", function()
    local world <close> = mortar.world { body_capacity = 1 }
    assert(world:add_body {})
    local body, message, code = world:add_body {}
    assert.is_nil(body)
    assert.matches("body_capacity", message)
    assert.equal("capacity", code)
    assert.equal(0, world:counters().misuse_count)
  end)

  it("for damaged bytes has the code 'format'", function()
    local world <close> = mortar.world {}
    assert.equal("format", select(3, world:restore(world:snapshot():sub(1, 40))))
    assert.equal("format", select(3, world:replay_journal ""))
    assert.equal("format", select(3, mortar.world { snapshot = "junk" }))
    assert.equal("format", select(3, mortar.replay.open "LICENSE"))
    assert.equal(0, world:counters().misuse_count)
  end)

  it("for a file that cannot be read or written has the code 'io', and names it", function()
    local world <close> = mortar.world {}
    local _, message, code = mortar.replay.open "no/such.mreplay"
    assert.same({ "cannot read no/such.mreplay: No such file or directory", "io" },
      { message, code })
    assert.equal("io", select(3, mortar.replay.open "spec"))
    assert.equal("io", select(3, world:record():save "no/such.mreplay"))
  end)
end)

describe("any call with any arguments", function()
  local field_names = {}
  for line in io.lines "lua/mortar/annotations/mortar.lua" do
    field_names[#field_names + 1] = line:match "^%-%-%-@field ([%w_]+)%?"
  end

  local function set_up()
    local world, other = mortar.world { body_capacity = 16 }, mortar.world { body_capacity = 1 }
    local grid = mortar.grid(4, 4, 4):fill_box({ 0, 0, 0 }, { 3, 3, 3 }, 1)
    local ground, body, gone = world:add_body {}, world:add_body { type = "dynamic" },
      world:add_body {}
    gone:destroy()
    local volume = ground:add_volume { grid = grid }
    volume:clear_box({ 0, 1, 0 }, { 3, 1, 3 })
    local objects = {
      world, world, world, ground, body, gone, volume, body:add_sphere { radius = 1 }, grid,
      volume:pin { 0, 0, 0 }, other:add_body {}, other:record():stop(), mortar.vec3(1, 2, 3),
      mortar.quat(), mortar.transform(),
      world:add_joint { type = "revolute", body_a = ground, body_b = body },
    }
    return objects, {
      0, 1, 2, -1, 0.5, 256, 1e300, math.mininteger, nan, -math.huge, true, false, "", "dynamic",
      {}, { 0, 1, 0 }, { 1, 1, 1 }, { 1, nan, 1 }, { 0, 0, 0, 1 }, { body }, far_points, io.stdout,
      function() end, world:fragments()[1], world:checkpoint(), table.unpack(objects),
    }
  end

  it("returns, or raises at the script's line and leaves the world alone", function()
    local state = 1
    local function pick(list)
      state = (state * 1103515245 + 12345) % (1 << 31)
      return list[(state >> 8) % #list + 1]
    end
    for _ = 1, tonumber(os.getenv "MORTAR_WALKS") or 8 do
      local objects, values = set_up()
      local world = objects[1]
      local function argument()
        if pick { true, false, false } then
          return { [pick(field_names)] = pick(values), [pick(field_names)] = pick(values) }
        end
        return pick(values)
      end
      for _ = 1, 400 do
        local object = pick(objects)
        local methods = getmetatable(object).methods
        local name = pick(sorted_keys(methods))
        -- `save` would write files, `run` may take as long as it is told to, and the walk needs
        -- its world.
        if name ~= "save" and name ~= "run" and not (name == "destroy" and object == world) then
          local hash = world:hash()
          local arguments = { argument(), argument(), argument(), argument() }
          local succeeded, message =
            pcall(methods[name], object, table.unpack(arguments, 1, pick { 0, 1, 1, 2, 3, 4 }))
          if not succeeded then
            assert.matches("^spec/errors_spec.lua:%d+: ", message)
            assert.equal(hash, world:hash(), message)
          end
        end
      end
    end
  end)
end)
