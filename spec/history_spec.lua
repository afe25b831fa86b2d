local mortar = require "mortar"
require "mortar.spec"

local function add_crate(world, position, name)
  local body = world:add_body { type = "dynamic", position = position, name = name }
  body:add_box { half_extents = { 0.25, 0.25, 0.25 }, density = 500 }
  return body
end

-- A floor, a tower of cells, and a crate falling beside it.
local function yard(options)
  local world = mortar.world(options or {})
  local ground = world:add_body {}
  ground:add_plane {}
  local grid = mortar.grid(16, 16, 16):fill_box({ 0, 0, 0 }, { 3, 7, 3 }, 1)
  local tower = ground:add_chunk { grid = grid, cell_size = 0.5, density = 2000 }
  return world, tower, add_crate(world, { -1, 1, 1 }, "crate")
end

local function topple(world, tower)
  tower:clear_box({ 0, 2, 0 }, { 3, 2, 3 })
  world:spawn_fragments(mortar.recipes.hull {})
  world:explode { position = { 1, 3, -1 }, radius = 2, impulse_per_area = 5000 }
end

local function hashes_of(world, steps)
  local hashes = {}
  world:run(steps, { each = function(_, step) hashes[step] = world:hash() end })
  return hashes
end

local function refusal_code(result, message, code)
  assert.is_nil(result)
  assert.is_string(message)
  return code
end

describe("a world's hash", function()
  it("is 16 hex digits, and the same for the same calls", function()
    assert.matches("^" .. ("%x"):rep(16) .. "$", yard():hash())
    assert.same_world(yard(), (yard()))
  end)

  it("takes in poses, velocities, forces, materials, cells and settings", function()
    local world, tower, crate = yard()
    local seen = { [world:hash()] = true }
    for _, change in ipairs {
      function() crate:set_transform({ -1, 1 + 1e-12, 1 }, mortar.quat()) end,
      function() crate:set_angular_velocity { 0, 1e-30, 0 } end,
      function() crate:apply_force { 1, 0, 0 } end,
      function() crate:shapes()[1]:set_friction(0.5) end,
      function() tower:set_voxel(0, 0, 0, 2) end,
      function() tower:set_fill(0, 0, 0, 254) end,
      function() world:set_gravity { 0, -9.81, 0 } end,
      function() world:enable_continuous(false) end,
    } do
      change()
      assert.is_nil(seen[world:hash()])
      seen[world:hash()] = true
    end
  end)

  it("leaves out names, counters, capacities, and a setting that was put back", function()
    local world, _, crate = yard { body_capacity = 7 }
    crate:set_name "renamed"
    assert.has_error(function() world:step(-1) end)
    world:set_gravity { 0, 0, 0 }
    world:set_gravity { 0, -10, 0 }
    assert.same_world(yard(), world)
  end)

  it("does not change while everything sleeps, or by being read", function()
    local world, _, crate = yard()
    world:run(120)
    assert.is_false(crate:is_awake())
    local hash = world:hash()
    world:run(10)
    world:snapshot()
    world:cast_ray({ 0, 9, 0 }, { 0, -20, 0 })
    assert.equal(hash, world:hash())
  end)
end)

describe("a snapshot", function()
  it("lets the world, or a new one on other workers, go on as the original did", function()
    local world, tower = yard()
    topple(world, tower)
    world:run(30)
    local snapshot = world:snapshot()
    local expected = hashes_of(world, 60)
    assert.is_true(world:restore(snapshot))
    assert.equal(30, world:step_count())
    assert.same(expected, hashes_of(world, 60))
    local copy = mortar.world { snapshot = snapshot, workers = 2, simd = "scalar" }
    assert.same(expected, hashes_of(copy, 60))
  end)

  it("holds a force that its step has not yet applied", function()
    local world, _, crate = yard()
    crate:apply_force { crate:mass() * 60, 0, 0 }
    local copy = mortar.world { snapshot = world:snapshot() }
    copy:step()
    assert.near(1, copy:find("crate"):linear_velocity().x, 1e-5)
  end)

  it("holds names and tags, and no counters", function()
    local world = mortar.world {}
    world:add_body { name = "gate", tags = { "wood", "locked" } }
    assert.has_error(function() world:step(0) end)
    local copy = mortar.world { snapshot = world:snapshot() }
    assert.same({ copy:find "gate" }, copy:tagged "locked")
    assert.equal(0, copy:counters().misuse_count)
  end)

  it("is the same bytes after the same calls", function()
    local function run()
      local world, tower = yard()
      topple(world, tower)
      world:run(40)
      return world:snapshot()
    end
    assert.is_true(run() == run())
  end)

  it("that is cut, damaged or too large for the world is refused, and changes nothing", function()
    local good = yard():snapshot()
    local world = mortar.world { body_capacity = 1 }
    local body = world:add_body {}
    local before = world:snapshot()
    local flipped = good:sub(1, 99) .. string.char((good:byte(100) + 1) % 256) .. good:sub(101)
    for _, bad in ipairs { "", "hello", good:sub(1, 30), flipped } do
      assert.equal("format", refusal_code(world:restore(bad)))
      assert.equal("format", refusal_code(mortar.world { snapshot = bad }))
    end
    assert.equal("format", refusal_code(mortar.world {}:restore(good .. "x")))
    assert.equal("capacity", refusal_code(world:restore(good)))
    assert.is_true(before == world:snapshot())
    assert.is_true(body:is_valid())
    assert.equal(0, world:counters().misuse_count)
  end)
end)

describe("handles across a rollback", function()
  for _, way in ipairs { "snapshot", "checkpoint" } do
    it("come back with their bodies, or go stale for good, with a " .. way, function()
      local world = mortar.world {}
      local a = add_crate(world, { 1, 2, 3 })
      local saved = world[way](world)
      a:destroy()
      local b = add_crate(world, { 4, 5, 6 })
      local id, hash = b:id(), world:hash()

      world:restore(saved)
      assert.near_vec({ 1, 2, 3 }, a:position(), 0)
      assert.is_false(b:is_valid())

      a:destroy()
      assert.is_false(b:is_valid())
      local again = add_crate(world, { 4, 5, 6 })
      assert.same(id, again:id())
      assert.equal(hash, world:hash())
      assert.is_false(again == b or b:is_valid())
      assert.has_error(function() b:set_linear_velocity { 1, 0, 0 } end)
      assert.equal(hash, world:hash())
    end)
  end
end)

describe("a checkpoint", function()
  it("is restored in any order, any number of times, and the world goes on as it did", function()
    local world, tower = yard()
    local checkpoints, snapshots, hashes = {}, {}, {}
    for step = 1, 40 do
      checkpoints[step], snapshots[step] = world:checkpoint(), world:snapshot()
      if step == 10 then
        topple(world, tower)
      end
      world:step()
      hashes[step] = world:hash()
    end
    for i = 1, 80 do
      local step = i * 17 % 40 + 1
      assert.is_true(world:restore(checkpoints[step]))
      assert.is_true(snapshots[step] == world:snapshot())
      world:step()
      assert.equal(step ~= 10, hashes[step] == world:hash())
    end
  end)

  it("outlasts a snapshot's restore and a tape", function()
    local world, tower, crate = yard()
    local snapshot, hash, checkpoint = world:snapshot(), world:hash(), world:checkpoint()
    world:start_journal()
    topple(world, tower)
    local tape = world:stop_journal()
    world:restore(snapshot)
    assert.is_true(world:replay_journal(tape))
    local toppled, later = world:hash(), world:checkpoint()
    world:restore(checkpoint)
    assert.same({ hash, true }, { world:hash(), crate:is_valid() })
    world:restore(later)
    assert.equal(toppled, world:hash())
  end)

  it("brings back the events only if it is asked to", function()
    local world, tower = yard()
    world:step()
    tower:clear_box({ 0, 2, 0 }, { 3, 2, 3 })
    local checkpoint = world:checkpoint()
    world:restore(checkpoint)
    assert.same({ 0, 0 }, { #world:move_events(), #world:fragments() })
    world:restore(checkpoint, { keep_events = true })
    assert.same({ 1, 1 }, { #world:move_events(), #world:fragments() })
  end)

  it("is recorded when it is restored", function()
    local world, tower = yard()
    local recording, checkpoint = world:record(), world:checkpoint()
    topple(world, tower)
    world:run(5)
    world:restore(checkpoint)
    world:run(5)
    local replay = recording:stop()
    assert.is_true(replay:verify())
    assert.same_world(world, replay:seek(10))
  end)

  it("is of no use to another world, or once it or its world is destroyed", function()
    local world = yard()
    local first, second = world:checkpoint(), world:checkpoint()
    assert.error_matches(function() yard():restore(first) end, "of another world")
    first:destroy()
    assert.error_matches(function() world:restore(first) end, "checkpoint was destroyed")
    assert.same({ false, true }, { first:is_valid(), second:is_valid() })
    world:destroy()
    assert.is_false(second:is_valid())
    assert.is_true(second:destroy())
  end)

  it("gives its memory back when it is dropped", function()
    local world = yard()
    world:checkpoint()
    local bytes = world:checkpoint_bytes()
    world:run(100, { each = world.checkpoint })
    collectgarbage()
    collectgarbage()
    assert.is_true(world:checkpoint_bytes() < 2 * bytes)
  end)
end)

describe("the journal", function()
  local function taped()
    local world, tower = yard()
    world:start_journal()
    topple(world, tower)
    world:run(20)
    return world:stop_journal(), world
  end

  it("takes a world in the same state to the same end", function()
    local tape, original = taped()
    local world = yard()
    assert.is_true(world:replay_journal(tape))
    assert.same_world(original, world)
    assert.is_true(tape == taped())
  end)

  it("holds nothing of a refused call or a query", function()
    local world, _, crate = yard { body_capacity = 2 }
    world:start_journal()
    local empty = world:stop_journal()
    world:start_journal()
    assert.is_nil(world:add_body {})
    assert.has_error(function() crate:apply_force { 0 / 0, 0, 0 } end)
    crate:position()
    assert.is_true(empty == world:stop_journal())
  end)

  it("is refused whole by a world that would make other ids, or has no room", function()
    local tape = taped()
    local other, full = yard(), yard { body_capacity = 2 }
    other:add_body {}
    for world, code in pairs { [other] = "mismatch", [full] = "capacity" } do
      local before = world:snapshot()
      assert.equal(code, refusal_code(world:replay_journal(tape)))
      assert.equal("format", refusal_code(world:replay_journal(tape:sub(1, -2))))
      assert.is_true(before == world:snapshot())
    end
  end)
end)

describe("a recording", function()
  local path
  before_each(function() path = os.tmpname() end)
  after_each(function() os.remove(path) end)

  local function recorded(steps, nudge_at)
    local world, tower, crate = yard()
    local recording = world:record()
    topple(world, tower)
    world:run(steps, { each = function(_, step)
      if step == nudge_at then
        crate:apply_linear_impulse { 10, 0, 0 }
      end
    end })
    return recording:stop(), crate
  end

  it("is saved as it goes, opens, verifies and seeks", function()
    local world, tower = yard()
    local start = world:hash()
    local recording = world:record()
    topple(world, tower)
    local hashes = hashes_of(world, 40)
    assert.is_true(recording:save(path))
    world:run(5)
    assert.equal(45, recording:stop().steps)

    local replay = assert(mortar.replay.open(path))
    assert.equal(40, replay.steps)
    assert.is_true(replay:verify())
    assert.equal(start, replay:seek(0):hash())
    for _, step in ipairs { 40, 1, 17 } do
      assert.equal(hashes[step], replay:seek(step):hash())
    end
  end)

  it("may start between a cut and its spawn, and holds rollbacks and tapes", function()
    local world, tower = yard()
    tower:clear_box({ 0, 2, 0 }, { 3, 2, 3 })
    local recording = world:record()
    assert.equal(1, #world:spawn_fragments(mortar.recipes.box {}))
    local snapshot = world:snapshot()
    world:start_journal()
    world:run(10)
    local tape = world:stop_journal()
    world:restore(snapshot)
    world:replay_journal(tape)

    local replay = recording:stop()
    assert.equal(20, replay.steps)
    assert.is_true(replay:verify())
    assert.same_world(world, replay:seek(20))
  end)

  it("names the first step, body and field in which it differs from another", function()
    local plain, crate = recorded(20)
    assert.is_nil(plain:diff((recorded(20))))

    local difference = plain:diff((recorded(20, 7)))
    assert.equal(8, difference.step)
    assert.same(crate:id(), difference.body)
    assert.equal("position", difference.field)
    assert.near(10 / crate:mass() / 60, difference.b.x - difference.a.x, 1e-6)

    assert.equal("linear_velocity", plain:diff((recorded(20, 20))).field)
    difference = plain:diff((recorded(25)))
    assert.same({ 21, "steps" }, { difference.step, difference.field })
  end)
end)
