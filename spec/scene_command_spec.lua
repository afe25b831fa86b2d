local json = require "dkjson"
local mortar = require "mortar"
local shell = require "support.shell"
require "mortar.spec"

local succeeds = shell.succeeds

describe("the command, on a scene #lua54", function()
  local bench = require("support.scene_files").bench(before_each, after_each)

  local function falling(speed)
    return ([[steps = 60, params = { lift = { default = 0, max = 50 }, at = { 0, 0, 0 } },
      world = { gravity = { 0, 0, 0 } },
      setup = function(scene)
        print "hello"
        scene.data.ball = scene.world:add_body{ type = "dynamic", position = scene.params.at,
          linear_velocity = { math.random(), %s + scene.params.lift, 0 } }
        scene.data.ball:add_sphere{ radius = 1 }
      end,
      measure = function(scene)
        return { height = math.floor(scene.data.ball:position().y + 0.5) }
      end
    ]]):format(speed)
  end

  local function assert_fails(expected_status, pattern, status, output, errors)
    assert.same({ expected_status, "" }, { status, (output:gsub("hello\n", "")) })
    assert.matches(pattern, errors)
  end

  it("takes every option, and prints what mortar.run gives", function()
    local path = bench.write(falling(2))
    bench.folder:write("p", "lift = 40\nat = 0, 100, 0")
    local output, errors = succeeds(bench.folder:mortar("run", "mod/scene.lua", "--steps", 120,
      "--preset", "p", "--set", "lift=3", "--seed", 9, "--workers", 2, "--record", "out", "--json"))
    local hash = mortar.run(path, {
      steps = 120, params = { lift = 3, at = { 0, 100, 0 } }, seed = 9,
        print = function() end }).hash
    assert.same({ steps = 120, hash = hash, measures = { height = 110 } }, (json.decode(output)))
    assert.equal("hello\n", errors)
    succeeds(bench.folder:mortar("replay", "verify", "out"))
    assert.matches("^hello\nmod/scene.lua: 60 steps, hash %x+\n  height +2\n$",
      (succeeds(bench.folder:mortar("run", "mod/scene.lua"))))
  end)

  it("keeps every digit of a measure in JSON, and writes a vector as a list", function()
    bench.write "steps = 0, measure = function() return { x = 1 / 3, v = mortar.vec3(1, 2, 3) } end"
    local output = succeeds(bench.folder:mortar("run", "mod/scene.lua", "--json"))
    assert.same({ x = 1 / 3, v = { 1, 2, 3 } }, json.decode(output).measures)
  end)

  it("exits with 2 for its own mistakes, and 1 for the scene's", function()
    local folder, path = bench.folder, bench.write(falling(2))
    assert_fails(2, "^mortar: .*did you mean 'lift'", folder:mortar("run", path, "--set", "lfit=1"))
    assert_fails(2, "^mortar: lift must be a number of 50 or less",
      folder:mortar("run", path, "--set", "lift=51"))
    assert_fails(2, "NAME=VALUE", folder:mortar("run", path, "--set", "lift"))
    assert_fails(2, "cannot read absent", folder:mortar("run", path, "--preset", "absent"))
    assert_fails(2, "cannot write", folder:mortar("run", path, "--record", "no/such/folder"))
    assert_fails(2, "name of a script", folder:mortar("run", path, "--record", path))
    assert_fails(2, "did you mean 'lift'", folder:mortar("run", path, "--watch", "--set", "lfit=1"))
    bench.write "stpes = 1"
    assert_fails(1, "scene.lua:1: .*'steps'", folder:mortar("run", path))
    bench.write "tick = function(scene) assert(scene.step < 7) end"
    assert_fails(1, "scene.lua:2: .*\nat step 7\n", folder:mortar("run", path, "--record", "out"))
    assert.equal(7, mortar.replay.open(folder.path .. "/out").steps)
  end)

  it("runs none of a scene outside the sandbox", function()
    local escape = "if io then io.open('escaped', 'w'):close() end "
    bench.folder:write("open.lua", escape .. "return require('mortar').scene{ steps = 1 }")
    bench.folder:write("sly.lua", escape .. "return require('mortar')['sce' .. 'ne']{ steps = 1 }")
    bench.folder:write("borrowed.lua", escape .. "do return (require 'open') end")
    for _, file in ipairs { "open.lua", "sly.lua", "borrowed.lua" } do
      assert.matches("1 steps", (succeeds(bench.folder:mortar("run", file))))
    end
    bench.folder:write("plain.lua", escape)
    assert_fails(1, "must end with", bench.folder:mortar("run", "plain.lua", "--sandbox"))
    assert_fails(1, "must end with", bench.folder:mortar("render", "plain.lua", "-o", "a.png"))
    assert.is_nil((io.open(bench.folder.path .. "/escaped")))
  end)

  it("ends an engine call that would run far past the time budget", function()
    bench.write [[tick = function(scene)
      if scene.step == 3 then
        assert(scene.world:add_cloth{ columns = 250, rows = 250 })
        for _ = 1, 700 do
          scene.world:add_body{ type = "dynamic" }:add_box{ half_extents = { 1, 1, 1 } }
        end
        scene.world:step(1 / 60, 256)
      end
    end]]
    assert_fails(1, "scene.lua: one engine call ran far past the time budget of 1 s\nat step 3\n",
      bench.folder:mortar("run", "mod/scene.lua", "--time-budget", 1))
  end)

  it("watches: each save prints how the measures moved, and an error keeps the last run", function()
    bench.write "not yet a scene"
    bench.write(falling(2), "mod/first")
    bench.write(falling "nil", "mod/broken")
    bench.write(falling(5), "mod/faster")
    bench.folder:write("p", "lift = 1")
    succeeds(bench.folder:shell(([[
      timeout 60 %s run mod/scene.lua --watch --preset p >log 2>&1 & pid=$!
      await() { until grep -q -e "$1" log; do kill -0 $pid || exit 1; sleep 0.02; done; }
      await 'Waiting for a fix'
      mv mod/first mod/scene.lua; await 'height  *3$'
      mv mod/broken mod/scene.lua; await 'last good run'
      mv mod/faster mod/scene.lua; await '-> 6'
      echo 'lift = 0' >p; await '-> 5'
      kill $pid]]):format(shell.quote(shell.mortar))))
    assert.matches("scene.lua:7: attempt to perform arithmetic.*3 %-> 6 %(%+3%).*6 %-> 5 %(%-1%)",
      bench.folder:read "log")
  end)

  it("starts a new scene whose spec passes, and overwrites nothing", function()
    local folder = bench.folder
    succeeds(folder:mortar("new", "ma scène"))
    assert.deterministic(folder.path .. "/ma scène/scene.lua", { steps = 100 })
    assert.matches("3 successes / 0 failures / 0 errors",
      (succeeds(folder:shell("cd 'ma scène' && " .. shell.busted()))))
    local library = json.decode(folder:read "ma scène/.luarc.json")["workspace.library"][1]
    assert.truthy(shell.read(library .. "/mortar.lua"):find "function mortar.scene")

    folder:write("ma scène/scene.lua", "mine")
    assert_fails(2, "cannot make ma scène: File exists", folder:mortar("new", "ma scène/"))
    assert.equal("mine", folder:read "ma scène/scene.lua")
  end)
end)
