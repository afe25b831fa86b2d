local mortar = require "mortar"
local vec3 = mortar.vec3

describe("a scene #lua54", function()
  local scene_files = require "support.scene_files"
  local bench, error_of = scene_files.bench(before_each, after_each), scene_files.error_of

  ---The `scene.data` of a run.
  local function data_of(fields, options)
    local path = bench.write(fields .. ", measure = function(scene) return scene.data end")
    return assert(mortar.run(path, options)).measures
  end

  it("ends on the hash of the plain script that it stands for", function()
    local build = [[
      local ground = world:add_body{}
      ground:add_plane{}
      ground:add_volume{ grid = mortar.grid(4, 20, 4):fill_box({ 0, 0, 0 }, { 3, 19, 3 }, 1) }]]
    local world = mortar.world { recipe = mortar.recipes.voxels {}, gravity = { 0, -5, 0 } }
    assert(load("local mortar, world = ... " .. build))(mortar, world)
    world:run(90)
    world:carve { position = { 0.2, 0.5, 0.2 }, radius = 0.4 }
    world:run(30)

    local run = mortar.run(bench.write([[steps = 120, params = { pull = 5 },
      world = function(params) return { gravity = { 0, -params.pull, 0 } } end,
      setup = function(scene)
        local world = scene.world ]] .. build .. [[
        scene:start(function()
          scene:wait(1.5)
          world:carve{ position = { 0.2, 0.5, 0.2 }, radius = 0.4 }
        end)
      end]]))
    assert.same({ 120, world:hash(), world:hash() }, { run.steps, run.hash, run.world:hash() })
    assert.equal(2, #run.world:bodies())
  end)

  it("names the mistake in its table, at its line", function()
    for fields, expected in pairs {
      ["stpes = 1"] = "did you mean 'steps'", ["steps = -1"] = "steps must be a whole number",
      ["tick = 1"] = "tick must be a function",
        ["params = { a = { min = 1 } }"] = "a: it needs a default",
      ["params = { a = { default = 3, max = 2 } }"] = "default of a must be a number of 2 or less",
      ["params = { a = { defualt = 3 } }"] = "did you mean 'default'",
      ["params = { a = { default = 1, type = 'int' } }"] = "did you mean 'integer'",
      ["input = { a = { choices = {} } }"] = "choices must be a list",
      ["camera = { fov = 60 }"] = "radians",
    } do
      assert.matches("scene.lua:1: mortar.scene: .*" .. expected,
        error_of(mortar.run, bench.write(fields)))
    end
    assert.matches("world: .*'gravity'", error_of(mortar.run, bench.write "world = { gravty = 1 }"))
    assert.matches("must end with", error_of(mortar.run, bench.folder:write("a.lua", "return {}")))
    assert.equal("io", select(3, mortar.run(bench.folder.path .. "/absent.lua")))
  end)

  describe("with parameters", function()
    local fields = [[steps = 0, params = {
      power = { default = 4000, min = 0, max = 20000 }, count = { default = 3, type = "integer" },
      armed = true, wall = { choices = { "brick", "wood" } }, at = { 0, 1, 0 }, label = "x",
    }, setup = function(scene)
      for name, value in pairs(scene.params) do scene.data[name] = value end
    end]]

    it("takes defaults, values and their text", function()
      assert.same({ power = 4000, count = 3, armed = true, wall = "brick", at = vec3(0, 1, 0),
        label = "x" },
        data_of(fields))
      local expected =
        { power = 0.5, count = 4, armed = false, wall = "wood", at = vec3(1, 2, 3), label = "7" }
      assert.same(expected, data_of(fields, { params = expected }))
      assert.same(expected, data_of(fields, { params = {
        power = "0.5", count = "4.0", armed = "off", wall = "wood", at = "1, 2,3", label = "7" } }))
    end)

    it("refuses what does not fit, and says what would", function()
      for expected, params in pairs {
        ["power must be a number from 0 to 20000, not %-1"] = { power = -1 },
        ["not NaN"] = { power = 0 / 0 }, ["count must be a whole number"] = { count = 1.5 },
        ["true or false"] = { armed = 2 }, ["one of brick, wood"] = { wall = "glass" },
        ["a vector"] = { at = "1,2" }, ["did you mean 'power'"] = { powre = 1 },
      } do
        assert.matches("scenes_spec.lua:%d+: mortar.run: .*" .. expected,
          error_of(data_of, fields, { params = params }))
      end
    end)

    it("neither misreads nor changes one", function()
      local head = "params = { power = 1 }, setup = function(scene) "
      assert.matches("did you mean 'power'",
        error_of(data_of, head .. "print(scene.params.powr) end"))
      assert.matches("cannot set", error_of(data_of, head .. "scene.params.power = 2 end"))
    end)
  end)

  it("runs input, tasks, tick and physics in that order", function()
    assert.same({ "task 0 false", "tick 0 0", "task 1 true", "tick 1 1" }, data_of([[
      steps = 2, input = { go = false },
      setup = function(scene)
        scene:start(function()
          while true do
            table.insert(scene.data, ("task %d %s"):format(scene.step, scene.input.go))
            scene:wait()
          end
        end)
      end,
      tick = function(scene)
        table.insert(scene.data, ("tick %d %d"):format(scene.step, scene.world:step_count()))
      end]], { input = { [1] = { go = true } } }))
  end)

  it("waits whole steps, with no drift", function()
    assert.same({ waits = { 90, 96, 97, 157 }, until_step = 100, timed_out = 30, ticks = 11 },
      data_of [[
      steps = 200,
      setup = function(scene)
        local data = scene.data
        data.waits, data.ticks = {}, 0
        scene:start(function()
          for _, seconds in ipairs{ 1.5, 0.1, 0.001 } do
            scene:wait(seconds)
            table.insert(data.waits, scene.step)
          end
          for _ = 1, 10 do scene:wait(0.1) end
          table.insert(data.waits, scene.step)
        end)
        scene:start(function(limit)
          assert(scene:wait_until(function() return scene.step >= limit end))
          data.until_step = scene.step
        end, 100)
        local counter = scene:start(function()
          while true do data.ticks = data.ticks + 1 scene:wait(0.05) end
        end)
        scene:start(function()
          assert(not scene:wait_until(function() end, 0.5))
          data.timed_out = scene.step
          counter:cancel()
        end)
      end]])
    assert.matches("only a task can wait",
      error_of(data_of, "tick = function(scene) scene:wait(1) end"))
  end)

  it("stops after the step in which it finishes", function()
    local path = bench.write "tick = function(scene) if scene.step == 9 then scene:finish() end end"
    assert.equal(10, mortar.run(path).steps)
  end)

  it("holds its input until it changes, but for a pulse", function()
    local fields = [[steps = 4,
      input = { throttle = { default = 0, min = -1, max = 1 },
        fire = { default = false, pulse = true } },
      tick = function(scene)
        table.insert(scene.data, scene.input.throttle .. (scene.input.fire and "!" or ""))
      end]]
    local expected, frame = { "0", "1!", "1", "-1" }, { throttle = 1, fire = true }
    local frames = { [1] = frame, [3] = { throttle = -1 } }
    assert.same(expected, data_of(fields, { input = frames }))
    assert.same(expected, data_of(fields, { input = function(step) return frames[step] end }))
    assert.same(expected, data_of(fields, {
      input = { { step = 3, throttle = -1 }, { step = 1, throttle = 1, fire = true } } }))
    assert.matches("did you mean 'fire'",
      error_of(data_of, fields, { input = { { frie = true } } }))
    assert.matches("from %-1 to 1", error_of(data_of, fields, { input = { { throttle = 2 } } }))
  end)

  it("keeps tracks and drawings, outside the hash", function()
    local run = mortar.run(bench.write [[steps = 3,
      setup = function(scene) scene:draw_line({ 0, 0, 0 }, { 1, 0, 0 }, "#ff8000") end,
      tick = function(scene)
        scene:track("time", scene.time)
        scene:draw_text({ 0, 1, 0 }, scene.step)
        if scene.step == 1 then
          scene:draw_point({ 0, 2, 0 }, { duration = 1, color = { 0, 0, 1 } })
        end
      end]])
    assert.same({ time = { steps = { 0, 1, 2 }, values = { 0, 1 / 60, 2 / 60 } } }, run.tracks)
    local line, point, text, extra = table.unpack(run.drawings)
    assert.same({ vec3(1, 0, 0), "#ff8000", "#0000ff", "2" },
      { line.to, line.color, point.color, text.text, extra })
    assert.equal(mortar.run(bench.write "steps = 3").hash, run.hash)
  end)

  it("draws evenly from its random stream", function()
    local mean, counts, drift = bench.evaluate [[
      local sum, counts, drift = 0, { 0, 0, 0 }, mortar.vec3()
      for _ = 1, 6000 do
        local face = scene.random:choice{ 1, 2, 3 }
        sum, counts[face], drift = sum + scene.random:float(2, 4), counts[face] + 1,
          drift + scene.random:direction()
      end
      return sum / 6000, counts, drift / 6000]]
    assert.near(3, mean, 0.03) -- four standard errors, as below
    for _, count in ipairs(counts) do
      assert.near(2000, count, 150)
    end
    assert.is_true(drift:length() < 0.05)
  end)

  it("finds its modules and models beside it, however it was saved and wherever it is", function()
    local vox = require "support.vox_writer"
    local hashes = {}
    for folder, save in pairs {
      plain = function(text) return text end,
      ["mes modèles; 100% ?"] = function(text) return "\xEF\xBB\xBF" .. text:gsub("\n", "\r\n") end,
    } do
      bench.folder:write(folder .. "/art/tôle.vox", vox.file { vox.block({ 2, 2, 2 }, 1) })
      bench.folder:write(folder .. "/lib/height/init.lua",
        save "#!lua\nreturn (#[[\na\nb]]) ^ 1.5 -- ^\n")
      local run = mortar.run(bench.folder:write(folder .. "/scène 1.lua", save [[
        return require("mortar").scene{ steps = 5, setup = function(scene)
          assert(scene.world:add_vox("art/tôle.vox",
            { type = "dynamic", position = { 0, require "lib.height", 0 } }))
        end }]]))
      assert.equal(1, #run.world:bodies())
      hashes[#hashes + 1] = run.hash
    end
    assert.equal(hashes[1], hashes[2])
  end)

  it("is told from a plain script, however it is written", function()
    for text, expected in pairs {
      ["return mortar.scene{}"] = true, ["return m . scene (def)"] = true,
      ["local scene = require('mortar').scene"] = true, ["print(options.scene)"] = false,
      ["if io then os.exit() end local f = require('mortar')['scene'] return f{}"] = true,
      ["return require('mortar').world{}"] = false, ["return { scene = 1 }"] = false,
      ["-- mortar.scene{}\nwrite [[mortar.scene{}]]"] = false,
    } do
      assert.equal(expected, mortar.is_scene(bench.folder:write("a.lua", text)), text)
    end
  end)
end)
