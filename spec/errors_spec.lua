local mortar = require "mortar"

local nan = 0 / 0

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
    { function() body:add_sphere { radius = "1" } end, "radius must be a number, not '1'" },
    { function() body:add_sphere { radius = 1, mass = 1, density = 1 } end, "only one of them" },
    { function() body:add_hull { points = { { 0, 0, 0 }, 5 } } end, "each of points" },
    { function() body:add_volume {} end, "grid" },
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
    { function() world:step(0) end, "world:step: dt" },
    { function() world:step(nil, 4.5) end, "substeps must be a whole number" },
    { function() return world:run(-1) end, "world:run: steps" },
    { function() world:run(1, { substeps = 257 }) end, "world:run: substeps" },
    { function() world:run(1, { eahc = print }) end, "mean 'each'" },
    { function() world:cast_ray({ 0, 0, 0 }, { 1, 0, 0 }, { only = { 1 } }) end, "only must list" },
    { function() world:cast_ray({ 0, 0, 0 }, { 1, 0, 0 }, { mask = 1 }) end, "mean 'mask_bits'" },
    { function() return world:blast { recipie = print } end, "mean 'recipe'" },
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

  it("in a recipe points into the recipe", function()
    local function recipe(_, own) return own:add_body { typo = 1 } end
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
