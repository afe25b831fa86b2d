local mortar = require "mortar"
require "mortar.spec"
local sorted_keys = require "support.sorted_keys"

describe("a live scene #lua54", function()
  local scene_files = require "support.scene_files"
  local bench, error_of = scene_files.bench(before_each, after_each), scene_files.error_of

  -- State of every kind that a rewind must bring back: a coroutine's locals, upvalues, a grid,
  -- handles as keys, both random streams, last step's events, counters and a callback.
  local busy_scene = [[
    steps = 90,
    params = { pull = 9.8, height = 12, power = 3000, late = 1, unread = 0 },
    input = { wind = 0 },
    world = function(params) return { gravity = { 0, -params.pull, 0 } } end,
    setup = function(scene)
      local world, touches = scene.world, 0
      local grid = mortar.grid(3, 20, 3):fill_box({ 0, 0, 0 }, { 2, scene.params.height, 2 }, 1)
      world:add_body{}:add_plane{ enable_pre_solve = true }
      world:add_body{}:add_volume{ grid = grid }
      scene.data.balls = {}
      scene:start(function()
        for round = 1, math.huge do
          grid:clear_voxel(round % 3, round % 5, 1)
          local ball = world:add_body{ type = "dynamic",
            position = { 1 + math.random(), 0.3, scene.random() } }
          ball:add_volume{ grid = grid }
          scene.data.balls[ball] = round
          pcall(ball.set_name, ball, {})
          scene:wait(0.15)
        end
      end)
      scene:start(function()
        scene:wait(0.5)
        print "boom"
        world:blast{ position = { 0, 0.3, 0 }, voxel_carve = 1,
          impulse_per_area = scene.params.power }
        world:set_pre_solve(function() touches = touches + 1 return touches % 50 > 0 end)
        scene:wait(0.75)
        assert(scene.params.late < 100, "too late")
        world:set_gravity{ scene.params.late, -9.8, 0 }
      end)
    end,
    tick = function(scene)
      local push = #scene.world:contact_events() + scene.world:counters().misuse_count
      for ball, round in pairs(scene.data.balls) do
        push = push * 0.5 + round
        if ball:is_valid() then ball:apply_linear_impulse{ scene.input.wind, 0, push } end
      end
      scene:track("push", push)
    end,
    measure = function(scene)
      scene.world:add_body{ type = "dynamic" }
      return { luck = math.random(1000), bodies = scene.world:counters().body_count }
    end]]

  local path, live, printed
  local function note(line) printed[#printed + 1] = line end

  before_each(function()
    printed, path = {}, bench.write(busy_scene)
    live = assert(mortar.open(path, { print = note }))
    assert(live:seek(90))
  end)
  after_each(function() live:close() end)

  it("shows its public fields and no other", function()
    assert(live:advance(3))
    assert.equal("description is_finished params path seed step time world",
      table.concat(sorted_keys(live), " "))
  end)

  local function cold_hash(options, steps)
    options = options or {}
    options.print, options.steps = function() end, steps
    return mortar.run(path, options).hash
  end

  local function edit(old, new)
    bench.write((busy_scene:gsub(old, new)))
  end

  it("rolls back from every step, on any worker count", function()
    assert.deterministic(path, { every = 1, workers = { 2 }, input = { [40] = { wind = 3 } } })
    assert.deterministic(path, { every = 7, workers = { 1, 4 }, steps = 50 })
  end)

  it("equals a cold run after each retune, wherever the value is first read", function()
    local params, seen = {}, { [live.world:hash()] = true }
    for _, change in ipairs {
      { "late", 3 }, { "power", 8000 }, { "height", 18 }, { "late", -2 }, { "pull", 4 },
        { "power", 0 },
    } do
      params[change[1]] = change[2]
      assert(live:set(change[1], change[2]))
      local hash = live.world:hash()
      assert.same({ 90, cold_hash { params = params } }, { live.step, hash })
      assert.is_nil(seen[hash])
      seen[hash] = true
    end
    local cold = mortar.run(path, { params = params, print = note })
    assert.same({ cold.measures, cold.tracks }, { live:measures(), live:tracks() })
  end)

  it("rewinds no further than it must", function()
    local world = live.world
    assert(live:set { late = 2, unread = 1 })
    assert.same({ "boom" }, printed)
    assert(live:set("power", 1))
    assert.same({ "boom", "boom" }, printed)
    assert.equal(world, live.world)
  end)

  it("keeps a change that is made before the value is read", function()
    assert(live:seek(10))
    assert(live:set("late", 5))
    assert(live:seek(90))
    assert(live:seek(3))
    assert(live:seek(90))
    assert.equal(cold_hash { params = { late = 5 } }, live.world:hash())
  end)

  it("is not moved by being measured or read", function()
    assert(live:seek(0))
    assert(live:set("late", 2))
    for _ = 1, 90 do
      assert(live:advance() and live:measures() and live:tracks() and live:drawings())
    end
    assert.equal(cold_hash { params = { late = 2 } }, live.world:hash())
  end)

  it("keeps the last good run when a retune fails", function()
    local hash = live.world:hash()
    local done, message = live:set { power = 1, late = 100 }
    assert.is_nil(done)
    assert.matches("scene.lua:%d+: too late\nat step 75", message)
    assert.same({ hash, 90, 3000, 75 },
      { live.world:hash(), live.step, live.params.power, live.error.step })
    assert(live:advance(10))
    assert.equal(cold_hash({}, 100), live.world:hash())
    assert.matches("did you mean 'late'", error_of(live.set, live, "lat", 1))
  end)

  it("undoes a step that fails, and goes on once it is mended", function()
    local failing <close> = assert(mortar.open(path, { params = { late = 100 }, print = note }))
    assert.is_nil((failing:seek(90)))
    assert.same({ 75, cold_hash({}, 75) }, { failing.step, failing.world:hash() })
    assert(failing:set("late", 1))
    assert.same({ 90, cold_hash() }, { failing.step, failing.world:hash(), failing.error })
  end)

  it("comes back from a spent budget", function()
    for kind, code in pairs { time = "while true do end",
      memory = "local t = {} while true do t = { t } end" } do
      edit("assert%(scene.params.late < 100, \"too late\"%)",
        "if scene.params.late > 1 then " .. code .. " end")
      local small <close> = assert(mortar.open(path,
        { budget = { instructions = 2e6, memory = 4 << 20 }, print = note }))
      assert(small:seek(80))
      assert.is_nil((small:set("late", 2)))
      assert.equal(kind, small.error.kind)
      assert(small:seek(90))
      assert.equal(cold_hash(), small.world:hash())
    end
  end)

  it("runs a saved file again to the same step, with its parameters and input", function()
    live:input({ wind = 2 }, 20)
    assert(live:set("power", 500))
    assert.is_false(live:is_stale())
    edit("wait%(0.5%)", "wait(0.6)")
    assert.is_true(live:is_stale())
    local old_hash = live.world:hash()
    assert(live:reload())
    assert.is_false(live:is_stale())
    assert.are_not.equal(old_hash, live.world:hash())
    assert.equal(cold_hash { params = { power = 500 }, input = { [20] = { wind = 2 } } },
      live.world:hash())
  end)

  it("keeps the last good run when a save is broken, and watches what that asked for", function()
    local hash = live.world:hash()
    for _, mistake in ipairs { "end end", "error 'late'", "require 'helper'" } do
      edit('print "boom"', mistake)
      assert.is_nil((live:reload()))
      assert.same({ hash, 90, false }, { live.world:hash(), live.step, live:is_stale() })
      assert.equal(path, live.error.file)
    end
    bench.folder:write("mod/helper.lua", "")
    assert.is_true(live:is_stale())
    assert(live:reload())
    assert.same({ hash }, { live.world:hash(), live.error })
  end)

  it("takes late input as if it had come on time", function()
    live:input({ wind = 5 }, 61)
    live:input({ wind = -1 }, 33)
    assert(live:advance())
    local input = { [33] = { wind = -1 }, [61] = { wind = 5 } }
    assert.same(input, live:recorded_input())
    assert.equal(cold_hash({ input = input }, 91), live.world:hash())
    live:forget_input(0)
    assert(live:seek(90))
    assert.equal(cold_hash(), live.world:hash())
  end)

  it("saves and loads presets, and names a bad line", function()
    local file = bench.folder.path .. "/strong.preset"
    assert(live:set { power = 0.1 + 0.2, late = 7 })
    assert(live:save_preset(file))
    local hash = live.world:hash()
    assert(live:set { power = 1, late = 1 })
    assert(live:load_preset(file))
    assert.same({ hash, hash, 0.1 + 0.2 },
      { live.world:hash(), cold_hash { preset = file }, live.params.power })

    assert(live:load_preset(bench.folder:write("a", "\xEF\xBB\xBF# mine\r\n\r\n late=2 \r\n")))
    assert.same({ 2, 3000 }, { live.params.late, live.params.power })
    local loaded, message, code = live:load_preset(bench.folder:write("b", "late = 3\npowr = 1"))
    assert.same({ nil, "format", 2 }, { loaded, code, live.params.late })
    assert.matches("b:2: .*did you mean 'power'", message)
  end)

  it("keeps every kind of value through a preset", function()
    local kinds = bench.write(
      "params = { a = '', b = true, c = { 0, 0, 0 }, d = { choices = { 1, 'x y' } } }", "k.lua")
    local params = { a = ' "two"\nlines\\092 ', b = false, c = mortar.vec3(1 / 3, -2, 1e-9),
      d = "x y" }
    local other <close> = assert(mortar.open(kinds, { params = params }))
    assert(other:save_preset(kinds .. ".preset"))
    assert.same(params, mortar.run(kinds, { preset = kinds .. ".preset", steps = 0 }).params)
  end)

  it("reads a preset as people type one, and guesses at nothing", function()
    local kinds = bench.write("params = { a = '', b = false, c = { 0, 0, 0 }, d = '' }", "k.lua")
    local function read(text)
      return mortar.run(kinds, { preset = bench.folder:write("p", text), steps = 0 })
    end
    assert.same({ a = "x # y", b = true, c = mortar.vec3(1, 2.5, 3), d = "#ff0000" },
      read("a = 'x # y' # z\nb = TRUE\nc = [1, 2.5, 3]  # up\nd = #ff0000").params)
    for _, text in ipairs { "c = 1,5 2", "c = 1,,2,3", 'a = "x\\"y"' } do
      assert.equal("format", select(3, read(text)), text)
    end
  end)

  it("saves a replay of the run as it now stands", function()
    local file = bench.folder.path .. "/run.mreplay"
    live:act({ tool = "blast", position = mortar.vec3(1.5, 0.2, 0.5) }, 50)
    live:input({ wind = 0.5 }, 50)
    assert(live:set("late", 4))
    assert(live:save_replay(file))
    local replay = assert(mortar.replay.open(file))
    assert(replay:verify())
    assert.equal(live.world:hash(), replay:seek(90):hash())
    assert.equal(mortar.run(path, { steps = 0, print = note }).hash, replay:seek(0):hash())
    assert.equal(live.world:hash(), cold_hash { input = file, params = { late = 4 } })
    assert.matches("scene.lua, seed 0\n.*late = 4\n", replay:attachment "scene")

    assert(mortar.world {}:record():save(file))
    assert.equal("format", select(3, mortar.run(path, { input = file })))
  end)

  it("stays exact when its checkpoints thin out", function()
    local dense <close> = assert(mortar.open(path, { checkpoint_interval = 1, print = note }))
    assert(dense:seek(90))
    for _, step in ipairs { 89, 7, 61, 0, 30 } do
      assert(dense:seek(step))
      assert.equal(cold_hash({}, step), dense.world:hash())
    end
  end)

  it("says so once it is closed", function()
    live:close()
    assert.matches("closed", error_of(live.advance, live))
  end)

  describe("under a viewer's tools", function()
    local yard, crate
    local down_at_crate = { origin = { 5.3, 3, 0.3 }, translation = { 0, -5, 0 } }
    local function aimed(tool)
      return { tool = tool, origin = down_at_crate.origin, translation = down_at_crate.translation }
    end

    before_each(function()
      yard = assert(mortar.open(bench.write([[setup = function(scene)
        local world = scene.world
        world:add_body{}:add_plane{}
        world:add_body{ name = "post" }:add_volume{
          grid = mortar.grid(2, 20, 2):fill_box({ 0, 0, 0 }, { 1, 19, 1 }, 1),
            palette = { { material = "wood" } } }
        world:add_body{ name = "crate", type = "dynamic", position = { 5, 0.5, 0 } }
          :add_box{ half_extents = { 0.5, 0.5, 0.5 } }
      end]], "yard.lua"), { print = note }))
      crate = yard.world:find "crate"
    end)
    after_each(function() yard:close() end)

    it("carves with the scene's recipe, and throws", function()
      yard:act { tool = "carve", position = { 0.1, 1, 0.1 }, radius = 0.2 }
      yard:act { tool = "throw", position = { 0, 9, 0 }, velocity = { 6, 0, 0 } }
      assert(yard:advance())
      assert.equal(5, #yard.world:bodies())
    end)

    it("holds a grabbed point at its target, and lets go", function()
      yard:act(aimed "grab")
      yard:act { tool = "drag", target = { 7, 4, 1 } }
      assert(yard:advance(240))
      assert.is_true(crate:world_point { 0.3, 0.5, 0.3 }:distance { 7, 4, 1 } < 0.05)
      yard:act { tool = "release" }
      assert(yard:advance(120))
      assert.is_true(crate:position().y < 0.9)
      assert.deterministic(yard.path, { steps = 260, input = yard:recorded_input() })
    end)

    it("refuses an unknown tool, and skips a bad use of a known one", function()
      assert.matches("did you mean 'blast'", error_of(yard.act, yard, { tool = "blst" }))
      yard:act { tool = "carve", position = { 0, 0, 0 }, radius = -1 }
      assert(yard:advance())
      assert.matches("the tool 'carve' failed: .*radius", printed[#printed])
    end)
  end)
end)
