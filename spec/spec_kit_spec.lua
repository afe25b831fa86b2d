local mortar = require "mortar"
require "mortar.spec"

-- The ball floats at 1 m/s along x. At step 70 it is given the speed `kick` along z.
local DRIFT = [[
  world = { gravity = { 0, 0, 0 } }, steps = 130,
  params = { kick = 0.0, spin = 0.0, scale = 1.0, extra = false },
  setup = function(scene)
    scene.world:add_body{ name = "post", position = { 0, -2, 0 } }:add_sphere{ radius = 0.5 }
    scene.data.ball = scene.world:add_body{
      type = "dynamic", name = "ball", linear_velocity = { 1, 0, 0 } }
    scene.data.ball:add_sphere{ radius = 0.5 }
  end,
  tick = function(scene)
    if scene.step == 70 then
      scene.data.ball:set_linear_velocity{ 1, 0, scene.params.kick }
      scene.data.ball:set_angular_velocity{ 0, scene.params.spin, 0 }
      if scene.params.extra then scene.world:add_body{ name = "crate" } end
    end
  end,
  measure = function(scene)
    return { at = scene.data.ball:position(), third = scene.params.scale / 3, word = "a\tb" }
  end]]

describe("the testers' kit #lua54", function()
  local lfs, shell = require "lfs", require "support.shell"
  local scene_files = require "support.scene_files"
  local bench = scene_files.bench(before_each, after_each)
  local scene, golden, text_golden

  before_each(function()
    scene = bench.write(DRIFT)
    golden, text_golden = bench.folder.path .. "/é s/t/a.mreplay", bench.folder.path .. "/a.txt"
  end)

  local function failure_of(...)
    local problem = scene_files.error_of(...)
    return type(problem) == "table" and problem.message or problem
  end

  it("begins a failure with its own account, or with the caller's message", function()
    local a, b = { 0, 0, 0 }, { 1, 0, 0 }
    assert.matches("^[^\n]*Expected near_vec", failure_of(assert.near_vec, a, b))
    assert.matches("^[^\n]*the crate\nExpected", failure_of(assert.near_vec, a, b, 0, "the crate"))
  end)

  local function with_switch(value, action, ...)
    local getenv = os.getenv
    rawset(os, "getenv", function(name) return name == "MORTAR_UPDATE_GOLDEN" and value or nil end)
    local succeeded, result = pcall(action, ...)
    rawset(os, "getenv", getenv)
    return succeeded and result or error(result, 0)
  end

  local function check(path, options)
    options.pictures = options.pictures or false
    return with_switch(nil, function() return assert.matches_golden(path, scene, options) end)
  end

  local function keep(path, options)
    with_switch("1", function() return assert.matches_golden(path, scene, options) end)
  end

  local function beside(suffix)
    return (golden:gsub("mreplay$", suffix))
  end

  describe("deterministic", function()
    it("holds for a scene, and gives its run", function()
      local run = assert.deterministic(scene, { params = { kick = 2 }, workers = { 2, 4 } })
      assert.near_vec({ 130 / 60, 0, 2 }, run.measures.at, 1e-4)
    end)

    it("names the step and body at which a run cannot be repeated", function()
      local function meddle(step, world)
        local _ = step == 40 and world:bodies()[2]:set_linear_velocity { 2, 0, 0 }
      end
      assert.matches("on 3 workers, it leaves its first run at step 41: body %d+ 'ball'",
        failure_of(function() assert.deterministic(scene, { input = meddle }) end))
    end)

    it("names a measure that differs when the hashes do not", function()
      local path = bench.write [[steps = 1,
        measure = function(scene) return { slips = scene.world:counters().misuse_count } end]]
      local function meddle(_, world)
        pcall(world.step, world, -1)
      end
      assert.matches("its measure 'slips' is 0, not 1",
        failure_of(function() assert.deterministic(path, { input = meddle }) end))
    end)

    it("passes on a missing file, a script's error and a misspelt option", function()
      local function failure(...)
        return failure_of(function(...) assert.deterministic(...) end, ...)
      end
      assert.matches("nowhere.lua", failure "nowhere.lua")
      assert.matches("unknown field 'step'", failure(scene, { step = 3 }))
      assert.matches("every must be", failure(scene, { every = 0 }))
      assert.matches("scene.lua:2: oh", failure(bench.write "tick = function() error 'oh' end"))
    end)
  end)

  describe("matches_golden", function()
    it("fails until the golden is written, which makes its folders", function()
      assert.matches("no golden.*MORTAR_UPDATE_GOLDEN=1", failure_of(check, golden, {}))
      failure_of(with_switch, "0", function() assert.matches_golden(golden, scene) end)
      assert.is_nil(lfs.attributes(golden))
      keep(golden)
      assert.equal(130, check(golden, { workers = 2 }).steps)
      assert.is_true(mortar.replay.open(golden):verify())
    end)

    it("names the step, the body and the measures, and leaves the run's replay", function()
      keep(golden)
      local kept = shell.read(golden)
      local failure = failure_of(check, golden, { params = { kick = 1e-3 } })
      assert.matches("leaves the golden at step 71: body %d+ 'ball' has the position", failure)
      assert.matches("the measure 'at.z' is 0.00%d+, not 0.0\n", failure)
      assert.equal(mortar.run(scene, { params = { kick = 1e-3 } }).hash,
        mortar.replay.open(beside "actual.mreplay").final_hash)
      assert.equal(kept, shell.read(golden))
      check(golden, {})
      assert.is_nil(lfs.attributes(beside "actual.mreplay"))
    end)

    it("sees a run of another length, and a measure that moves alone", function()
      keep(golden)
      assert.matches("100 steps, not 130", failure_of(check, golden, { steps = 100 }))
      assert.matches("'third'", failure_of(check, golden, { params = { scale = 1 + 1e-15 } }))
    end)

    it("draws both runs #gl", function()
      keep(golden)
      assert.matches("a.before.png, .*a.after.png",
        failure_of(check, golden, { params = { kick = 2 }, pictures = true }))
      local before, after = shell.read(beside "before.png"), shell.read(beside "after.png")
      assert.same({ "PNG", "PNG" }, { before:sub(2, 4), after:sub(2, 4) })
      assert.is_true(before ~= after)
    end)

    it("writes nothing when negated, and takes no missing golden for a difference", function()
      local function differs()
        return assert.is_not.matches_golden(golden, scene, { params = { kick = 1 } })
      end
      assert.matches("no golden", failure_of(with_switch, "1", differs))
      keep(golden)
      with_switch("1", differs)
      assert.is_nil(lfs.attributes(beside "actual.mreplay"))
      check(golden, {})
    end)

    it("takes a plain recording, and refuses a damaged file", function()
      local plain = bench.folder.path .. "/plain"
      mortar.run(scene, { record = plain })
      check(plain, {})
      assert.matches("plain replay", failure_of(check, plain, { tolerance = 1 }))
      assert.matches("not a golden", failure_of(check, bench.folder:write("a.txt", "steps\tx"), {}))
      assert.matches("b.mreplay", failure_of(check, bench.folder:write("b.mreplay", "x"), {}))
    end)

    for _, kind in ipairs { "replay", "text" } do
      it(("compares measures and poses within a tolerance, from a %s"):format(kind), function()
        local path = kind == "text" and text_golden or golden
        local function failure(params, tolerance, bodies)
          return failure_of(check, path,
            { params = params, tolerance = tolerance, bodies = bodies })
        end
        keep(path, { every = 30 })
        check(path, { tolerance = 0 })
        check(path, { params = { kick = 0.09 }, tolerance = 0.1 })
        -- It is 0.3 * 20 / 60 out at step 90, and 0.25 at step 120.
        assert.matches("at step 120: body 'ball' is at .*, 0.25%d* m from.*'at.z'.*within 0.2",
          failure({ kick = 0.3 }, 0.2))
        assert.matches("step 90: body 'ball' is turned by 0.33", failure({ spin = 1 }, 0.2))
        assert.matches("step 90: body 'crate' is not in the golden", failure({ extra = true }, 1))
        check(path, { params = { kick = 1 }, bodies = { "post" }, tolerance = { measures = {} } })
        check(path, { params = { kick = 1 }, bodies = {}, tolerance = { measures = { at = 1.1 } } })
        assert.matches("'at.z'", failure({ kick = 1 }, { measures = { at = 0.9 } }, {}))
        assert.matches("no measure 'a'", failure({}, { measures = { a = 1 } }))
        assert.matches("body named 'bal'", failure({}, 1, { "bal" }))
        assert.matches("tolerance must be", failure({}, 0 / 0))
      end)
    end

    it("writes the poses of only the bodies that it is to check", function()
      keep(text_golden, { bodies = { "post" } })
      assert.matches("\tpost\t", shell.read(text_golden))
      assert.not_matches("\tball\t", shell.read(text_golden))
      check(text_golden, { bodies = { "post" } })
    end)

    it("reads a text golden that an editor has saved with a BOM and CRLF", function()
      keep(text_golden)
      bench.folder:write("a.txt", "\xEF\xBB\xBF" .. shell.read(text_golden):gsub("\n", "\r\n"))
      check(text_golden, { tolerance = 0 })
    end)

    it("outlives its simulation revision only with a tolerance", function()
      keep(golden)
      local revision = mortar.replay.simulation_revision
      finally(function() mortar.replay.simulation_revision = revision end)
      mortar.replay.simulation_revision = revision + 1
      check(golden, { tolerance = 1e-3 })
      assert.matches("simulation revision.*`tolerance`", failure_of(check, golden, {}))
    end)
  end)

  it("same_world names the body that is farthest out", function()
    local a, b = mortar.run(scene).world, mortar.run(scene, { params = { kick = 1 } }).world
    assert.matches("'ball' has the position", failure_of(function() assert.same_world(a, b) end))
  end)

  it("a scene's recording is on disk while it runs, with what the host attached", function()
    local path, so_far = bench.folder.path .. "/run.mreplay", nil
    mortar.run(scene, { record = path, attach = { note = "mine" }, input = function(step)
      so_far = step == 50 and assert(mortar.replay.open(path)) or so_far
    end })
    assert.same({ 50, true, "mine" }, { so_far.steps, so_far.is_cut, so_far:attachment "note" })
    local whole = mortar.replay.open(path)
    assert.same({ 130, false, true }, { whole.steps, whole.is_cut, whole:verify() })
  end)
end)
