local mortar = require "mortar"
require "mortar.spec"

local vec3, quat = mortar.vec3, mortar.quat

describe("the module", function()
  local world
  before_each(function() world = mortar.world {} end)
  after_each(function() world:destroy() end)

  it("has a version, and sets no global", function()
    assert.matches("^%d+%.%d+%.%d+$", mortar._VERSION)
    assert.is_nil(rawget(_G, "mortar"))
  end)

  ---The names that the annotations give each class, as methods, functions or fields.
  local function annotated()
    local classes, class = {}, nil
    for line in io.lines "lua/mortar/annotations/mortar.lua" do
      class = line:match "^%-%-%-@class ([%w_.]+)" or class
      if class then
        classes[class] = classes[class] or { methods = {}, all = {} }
      end
      local separator, name = line:match "^function [%w_]+([:.])([%w_]+)"
      name = name or line:match "^%-%-%-@field ([%w_]+)"
      if name then
        local members = classes[class]
        members.methods[name], members.all[name] = separator == ":" or nil, true
      end
    end
    return classes
  end

  local function names_in(object)
    local names = {}
    for name in pairs(object) do
      names[name] = true
    end
    return names
  end

  it("has just the methods that its annotations describe, in every type", function()
    local classes, count = annotated(), 0
    local private = { sandbox = true, ["cell list"] = true, ["open .vox file"] = true }
    for _, entry in pairs(debug.getregistry()) do
      if type(entry) == "table" and rawget(entry, "methods") and not private[entry.__name] then
        local class = "mortar." .. (" " .. entry.__name):gsub("[ _](%l)", string.upper)
        assert.same(assert(classes[class], class).methods, names_in(entry.methods))
        count = count + 1
      end
    end
    assert.is_true(count >= 16)
  end)

  it("has just the functions and fields that its annotations describe #lua54", function()
    local classes = annotated()
    for class, part in pairs {
      mortar = mortar, ["mortar.QuatModule"] = mortar.quat, ["mortar.Recipes"] = mortar.recipes,
      ["mortar.ReplayModule"] = mortar.replay, ["mortar.VoxModule"] = mortar.vox,
    } do
      assert.same(classes[class].all, names_in(part))
    end
  end)

  it("calls every public C function, but for those listed with a reason #lua54", function()
    local function text_of(patterns)
      local pipe <close> = assert(io.popen("cat " .. patterns))
      return (pipe:read "a":gsub("//[^\n]*", ""))
    end
    local called, public, missed = {}, 0, {}
    for name in text_of "src/lua/*.c src/lua/*.h src/lua/*/*.c":gmatch "m3[%w_]+" do
      called[name] = true
    end
    local unbound = dofile "scripts/api/lua/hints.lua".unbound
    for name in text_of "src/include/mortar/*.h":gmatch "\nM3_API [^(;]-(m3[%w_]+)%(" do
      public = public + 1
      missed[name] = not called[name] and (unbound[name] or "no reason is given") or nil
    end
    assert.is_true(public > 150)
    assert.same(unbound, missed)
  end)

  it("makes a game-sized world by default", function()
    local grid = mortar.grid(1, 1, 1):set_voxel(0, 0, 0, 1)
    for i = 1, 16384 do
      local body = assert(world:add_body { position = { 20 * (i % 128), 0, 20 * (i // 128) } })
      assert(body:add_sphere { radius = 1 })
      assert(i > 1024 and body:add_sphere { radius = 1 }
        or body:add_chunk { grid = grid, cell_size = 1 })
    end
    assert.equal(32768, world:counters().shape_count)
  end)

  it("maps getters, setters and enums by one rule", function()
    local body = world:add_body { type = "kinematic", motion_locks = { angular_y = true } }
    assert.equal("kinematic", body:type())
    assert.is_true(body:set_linear_velocity { x = 1, y = 2, z = 3 })
    assert.equal(vec3(1, 2, 3), body:linear_velocity())
    assert.is_true(body:motion_locks().angular_y)
    local lower, upper = body:add_box { half_extents = { 1, 2, 3 } }:bounds()
    assert.near_vec({ -1, -2, -3 }, lower, 0.05)
    assert.near_vec({ 1, 2, 3 }, upper, 0.05)
    assert.equal(-1, body:shapes()[1]:mask_bits())
  end)

  it("lets mass stand for density", function()
    local body = world:add_body { type = "dynamic" }
    assert.near(6, body:add_box { half_extents = { 1, 1, 1 }, mass = 48 }:density(), 1e-5)
    assert.equal(0, body:add_sphere { radius = 1, mass = 0 }:density())
    local grid = mortar.grid(2, 1, 1):set_voxel(0, 0, 0, 1):set_voxel(1, 0, 0, 2)
    body:add_volume { grid = grid, palette = { "wood" }, mass = 2 }
    assert.near(50, body:mass(), 1e-4)
  end)

  it("carries points and vectors between a body's frame and the world's", function()
    local turn = quat.axis_angle({ 0, 1, 0 }, math.pi / 2)
    local body = world:add_body { position = { 1e9, 2, 3 }, rotation = turn }
    assert.near_vec({ 1e9, 2, 2 }, body:world_point { 1, 0, 0 })
    assert.near_vec({ 1, 0, 0 }, body:local_point { 1e9, 2, 2 })
    assert.near_vec({ 0, 0, -1 }, body:world_vector { 1, 0, 0 })
    assert.near_vec({ 1, 0, 0 }, body:local_vector { 0, 0, -1 })
    body:set_transform { 4, 5, 6 }
    assert.near_quat(turn, body:transform().rotation)
    body:set_transform(mortar.transform { 7, 8, 9 })
    assert.same({ 7, 8, 9, 0, 0, 0, 1 }, { body:pose() })
  end)

  it("reads a pose without allocating", function()
    if jit then -- its compiler allocates
      jit.off(true, true)
    end
    local body = world:add_body {}
    collectgarbage "stop"
    finally(function() collectgarbage "restart" end)
    body:pose()
    local before = collectgarbage "count"
    for _ = 1, 1000 do
      body:pose()
    end
    local after = collectgarbage "count"
    assert.equal(before, after)
  end)

  it("finds bodies by name and tag, in slot order, in a copy of the world too", function()
    local a = world:add_body { name = "door", tags = { "wood", "front door" } }
    local b = world:add_body { name = "door", tags = "woodwork" }
    assert.equal(a, world:find "door")
    assert.is_nil(world:find "roof")
    assert.same({ a, b }, world:find_all "door")
    assert.same({ a }, world:tagged "wood")
    b:set_tags { "wood" }
    assert.same({ a, b }, world:tagged "wood")
    assert.is_true(a:has_tag "front door" and not a:has_tag "front")
    local copy <close> = mortar.world { snapshot = world:snapshot() }
    assert.same({ "wood", "front door" }, copy:find("door"):tags())
  end)

  it("filters by lists of bodies and shapes, and returns long lists whole", function()
    local shapes = {}
    for i = 1, 100 do
      shapes[i] = world:add_body { position = { i, 0, 0 } }:add_sphere { radius = 0.25 }
    end
    local function first(filter)
      return (world:cast_ray({ 0, 0, 0 }, { 200, 0, 0 }, filter) or {}).shape
    end
    assert.equal(shapes[3], first { ignore = { shapes[1], shapes[2]:body() } })
    assert.equal(shapes[7], first { only = { shapes[9], shapes[7]:body() } })
    assert.is_nil(first { only = {} })
    assert.equal(100, #world:cast_ray_all({ 0, 0, 0 }, { 200, 0, 0 }))
    assert.same(shapes, world:overlap_aabb({ 0, -1, -1 }, { 200, 1, 1 }))
  end)

  it("runs steps with a callback that may yield", function()
    local next_step = coroutine.wrap(function()
      return world:run(2, { dt = 0.5, each = coroutine.yield })
    end)
    assert.same({ world, 1 }, { next_step() })
    assert.same({ world, 2 }, { next_step() })
    assert.is_true(next_step())
    assert.equal(2, world:step_count())
  end)
end)

describe("a pre-solve callback", function()
  local world, platform, ball
  before_each(function()
    world = mortar.world {}
    platform = world:add_body {}:add_box { half_extents = { 2, 0.1, 2 }, enable_pre_solve = true }
    ball = world:add_body { type = "dynamic", position = { 0, 0.34, 0 } }
    ball:add_sphere { radius = 0.25 }
  end)

  it("makes a one-way platform, whose replay needs no callback", function()
    world:set_pre_solve(function(a, _, point, normal)
      assert.is_true(point:length() < 0.2)
      if (a == platform and normal.y or -normal.y) < 0.9 or ball:position().y < 0.3 then
        return false
      end
    end)
    ball:set_transform { 0, -0.5, 0 }
    ball:set_linear_velocity { 0, 5, 0 }
    local recording = world:record()
    world:run(120)
    assert.near(0.35, ball:position().y, 0.01)
    assert.is_true(recording:stop():verify())
  end)

  it("has its error raised once the step is over, and can be removed", function()
    world:set_pre_solve(function() error "no thanks" end)
    assert.error_matches(function() world:step() end, "no thanks")
    assert.equal(1, world:step_count())
    world:set_pre_solve(nil)
    assert.is_true(world:step())
  end)

  it("cannot change or destroy its world", function()
    local saved, recording = world:snapshot(), world:record()
    world:start_journal()
    for _, attempt in ipairs {
      function() world:destroy() end, function() world:step() end, function() ball:destroy() end,
      function() world:restore(saved) end, function() world:stop_journal() end,
      function() recording:stop() end, function() world:set_pre_solve(nil) end,
    } do
      world:set_pre_solve(attempt)
      assert.error_matches(function() world:step() end, "the world is .*step")
    end
    assert.is_true(ball:is_valid() and recording:stop():verify())
    assert.is_true(mortar.world { snapshot = saved }:replay_journal(world:stop_journal()))
  end)
end)

describe("a world's drawing", function()
  it("is a box's twelve edges, and the points where it rests", function()
    local world <close> = mortar.world {}
    world:add_body { type = "dynamic", position = { 0, 1, 0 } }
      :add_box { half_extents = { 1, 1, 1 } }
    local lines = world:draw()
    assert.equal(12, #lines)
    for _, line in ipairs(lines) do
      assert.near(2, line.from:distance(line.to), 1e-6)
      assert.matches("^#%x%x%x%x%x%x$", line.color)
    end
    world:add_body {}:add_plane {}
    world:step()
    local _, points = world:draw { shapes = false, contacts = true }
    assert.equal(4, #points)
    assert.near(math.sqrt(2), points[1].point:length(), 0.01)
  end)
end)

describe("a recording", function()
  local path, world
  before_each(function()
    path, world = os.tmpname(), mortar.world {}
    world:add_body { type = "dynamic", name = "ball" }:add_sphere { radius = 1 }
  end)
  after_each(function() os.remove(path) end)

  it("is saved as it stands, goes on, and outlives its world", function()
    local recording = world:record()
    world:run(5)
    assert.is_true(recording:save(path))
    assert.equal(5, mortar.replay.open(path).steps)
    world:run(5)
    local hash = world:hash()
    world:destroy()
    assert.is_true(recording:save(path))
    local replay = mortar.replay.open(path)
    assert.is_true(replay:verify())
    assert.equal(hash, replay:seek(10):hash())
    assert.equal(3, replay:seek(3, { workers = 2 }):step_count())
    assert.error_matches(function() replay:seek(11) end, "from 0 to 10, not 11")
  end)

  it("names the step, body and field at which another parts from it", function()
    local twin = mortar.world { snapshot = world:snapshot() }
    local ours, theirs = world:record(), twin:record()
    world:run(4)
    twin:run(2)
    twin:find("ball"):set_transform { 5, 0, 0 }
    twin:run(2)
    ours, theirs = ours:stop(), theirs:stop()
    assert.is_nil(ours:diff(ours))
    local difference = ours:diff(theirs)
    assert.same({ 3, world:find("ball"):id(), "position" },
      { difference.step, difference.body, difference.field })
    assert.same({ 0, 5 }, { difference.a.x, difference.b.x })
    assert.equal("ball", world:compare(twin)[1].name)
  end)
end)
