local json = require "dkjson"
local mortar = require "mortar"
local shell = require "support.shell"

local succeeds = shell.succeeds

-- Drops a ball from the height in its first argument, for as many steps as its second.
local DROP = [[
local world = require("mortar").world{ workers = 1 }
world:add_body{}:add_plane{}
local ball = world:add_body{ type = "dynamic", position = { 0, tonumber(arg[1] or 4), 0 } }
ball:add_sphere{ radius = 0.5 }
world:run(tonumber(arg[2] or 120))
print("landed")
]]

local folder
local function use_a_new_folder()
  before_each(function() folder = shell.folder() end)
  after_each(function() folder:__close() end)
end

local function assert_refused(expected_status, pattern, status, _, errors)
  assert.matches(pattern, errors)
  assert.not_matches("mortar_app", errors)
  assert.equal(expected_status, status)
end

describe("the mortar command", function()
  use_a_new_folder()

  it("describes itself and each command", function()
    assert.matches("run.*replay.*bench", (succeeds(folder:mortar("--help"))))
    assert.matches("run.*replay.*bench", (succeeds(folder:mortar())))
    assert.matches("%-%-record", (succeeds(folder:mortar("run", "--help"))))
    assert.matches("large_pyramid", (succeeds(folder:mortar("bench", "--help"))))
    assert.equal("mortar " .. mortar._VERSION .. "\n",
      (succeeds(folder:mortar("--version"))))
  end)

  it("suggests the nearest spelling, and exits with 2, when it is misused", function()
    assert_refused(2, "Did you mean 'replay'", folder:mortar("reply"))
    assert_refused(2, "Did you mean '%-%-workers'", folder:mortar("bench", "--worker", "2"))
    assert_refused(2, "%-%-workers takes .* not '1.5'", folder:mortar("bench", "--workers", "1.5"))
    assert_refused(2, "'rubble'", folder:mortar("bench", "rubbel"))
    assert_refused(2, "simd.*'avx2'", folder:mortar("bench", "--simd", "avx"))
    assert_refused(2, "mortar run %-%-help", folder:mortar("run"))
  end)

  it("runs through a link, and whatever LUA_PATH says", function()
    succeeds(folder:run("ln", "-s", shell.mortar, "link"))
    succeeds(folder:run("env", "LUA_PATH=/nowhere/?.lua", "./link", "--version"))
  end)
end)

describe("mortar run", function()
  use_a_new_folder()

  it("gives a script its arguments, and the modules beside it", function()
    folder:write("my mod é/parts/init.lua", "return 'found'")
    folder:write("my mod é/main.lua", "print(require 'parts', arg[0], arg[2], ...)")
    assert.equal("found\tmy mod é/main.lua\t-b\ta a\t-b\n",
      (succeeds(folder:mortar("run", "my mod é/main.lua", "a a", "--", "-b"))))
  end)

  it("reads a script with a byte order mark, CRLF or a #! line, and counts its lines", function()
    folder:write("a.lua", "\xEF\xBB\xBF#!/usr/bin/env lua\r\nlocal a = 1\r\nerror('stop')\r\n")
    assert_refused(1, "a.lua:3: stop", folder:mortar("run", "a.lua"))
  end)

  it("says why a file cannot be run", function()
    folder:write("wide.lua", "\xFF\xFEp\0r\0")
    folder:write("run.mreplay", "\x89M3\0\0")
    folder:write("typo.lua", "\nlocal = 1")
    assert_refused(2, "missing.lua: No such file", folder:mortar("run", "missing.lua"))
    assert_refused(2, "Is a directory", folder:mortar("run", "."))
    assert_refused(2, "UTF%-16", folder:mortar("run", "wide.lua"))
    assert_refused(2, "mortar replay", folder:mortar("run", "run.mreplay"))
    assert_refused(1, "typo.lua:2:", folder:mortar("run", "typo.lua"))
  end)

  it("reports a misuse at the script's line, with or without options", function()
    folder:write("a.lua", "\nrequire('mortar').world{ gravty = 1 }")
    assert_refused(1, "^mortar: a.lua:2: .*gravity", folder:mortar("run", "a.lua"))
    assert_refused(1, "^mortar: a.lua:2: .*gravity", folder:mortar("run", "a.lua", "--json"))
  end)

  it("prints only JSON with --json, and the same hash for any workers and back end", function()
    folder:write("drop.lua", DROP .. [[return { y = ball:position().y, note = 'a "b"\n' }]])
    local output, errors = succeeds(folder:mortar("run", "drop.lua", "--json"))
    local result = json.decode(output)
    assert.equal("landed\n", errors)
    assert.equal(120, result.steps)
    assert.matches("^" .. ("%x"):rep(16) .. "$", result.hash)
    assert.near(0.5, result.measures.y, 0.01)
    assert.equal('a "b"\n', result.measures.note)
    assert.equal(output,
      (succeeds(folder:mortar("run", "drop.lua", "--json", "--workers", 3, "--simd", "scalar"))))
  end)

  it("hands --simd to the script's worlds, and --seed to math.random", function()
    folder:write("a.lua", "print(require('mortar').world():simd(), math.random(1 << 40))")
    math.randomseed(7)
    assert.equal("scalar\t" .. math.random(1 << 40) .. "\n",
      (succeeds(folder:mortar("run", "a.lua", "--simd", "scalar", "--seed", 7))))
  end)

  for ending, status in pairs{
    [""] = 0, ["world:destroy()"] = 0, ["local _ <close> = world"] = 0, ["error('late')"] = 1,
    ["os.exit(5)"] = 5,
  } do
    it(("records a script that ends with '%s'"):format(ending), function()
      folder:write("drop.lua", DROP .. ending)
      local ended, output = folder:mortar("run", "drop.lua", "--record", "out.mreplay", "--json")
      assert.equal(status, ended)
      local replay = assert(mortar.replay.open(folder.path .. "/out.mreplay"))
      assert.equal(120, replay.steps)
      assert.is_true(replay:verify())
      if status == 0 then
        assert.equal(replay:seek(120):hash(), json.decode(output).hash)
      end
    end)
  end

  it("shares its recording with a script that makes its own", function()
    folder:write("a.lua", DROP .. "local mine = world:record() world:run(7) mine:save('mine')")
    succeeds(folder:mortar("run", "a.lua", "--record", "out"))
    assert.equal(folder:read("mine"), folder:read("out"))
  end)

  it("says when a recording cannot be made", function()
    folder:write("idle.lua", "")
    folder:write("drop.lua", DROP)
    assert_refused(1, "no world", folder:mortar("run", "idle.lua", "--record", "out"))
    assert_refused(2, "no/such/out", folder:mortar("run", "drop.lua", "--record", "no/such/out"))
  end)
end)

describe("mortar replay", function()
  use_a_new_folder()

  local function record(name, ...)
    folder:write("drop.lua", DROP)
    succeeds(folder:mortar("run", "drop.lua", "--record", name, ...))
  end

  it("verifies and describes a file", function()
    record("a")
    assert.matches("120 steps", (succeeds(folder:mortar("replay", "verify", "a", "--workers", 2))))
    assert.matches("steps +120", (succeeds(folder:mortar("replay", "info", "a"))))
    local summary = json.decode((succeeds(folder:mortar("replay", "info", "a", "--json"))))
    assert.near(2, summary.duration, 1e-5)
    assert.equal(#folder:read("a"), summary.size)
  end)

  it("exits with 2 for a file that it cannot read, and still checks the others", function()
    record("a")
    folder:write("cut", folder:read("a"):sub(1, 100))
    assert_refused(2, "missing", folder:mortar("replay", "info", "missing"))
    assert_refused(2, "drop.lua", folder:mortar("replay", "diff", "a", "drop.lua"))
    local status, output, errors = folder:mortar("replay", "verify", "cut", "a")
    assert_refused(2, "cut", status, output, errors)
    assert.matches("a: ok", output)
  end)

  it("exits with 1 for a hash that the run does not reach, and 3 for another revision", function()
    record("a")
    local bytes = succeeds(folder:shell("gzip -dc <a"))
    local function forge(name, at)
      folder:write("raw", bytes:sub(1, at - 1) .. string.char(bytes:byte(at) ~ 64)
        .. bytes:sub(at + 1))
      succeeds(folder:shell(shell.quote(shell.build .. "/spec/c/reseal") .. " <raw >" .. name))
    end
    forge("untrue", bytes:match(".*HASH\8()"))
    forge("revised", 13)
    assert_refused(1, "untrue: .*step 120", folder:mortar("replay", "verify", "untrue"))
    assert_refused(3, "revised: .*revision", folder:mortar("replay", "verify", "revised"))
    assert.equal(1, (folder:mortar("replay", "verify", "revised", "untrue", "a")))
    local status, output = folder:mortar("replay", "info", "revised")
    assert.same({ 3, "120" }, { status, output:match("steps +(%d+)") })
    assert_refused(3, "revisions", folder:mortar("replay", "diff", "a", "revised"))
    local world, warning = mortar.replay.open(folder.path .. "/revised"):seek(50)
    assert.equal(50, world:step_count())
    assert.matches("another simulation revision", warning)
  end)

  it("exits with 1 for two files that differ, and says where", function()
    record("a")
    record("same")
    record("higher", 5)
    record("shorter", 4, 60)
    succeeds(folder:mortar("replay", "diff", "a", "same"))
    local status, output = folder:mortar("replay", "diff", "a", "higher")
    assert.equal(1, status)
    assert.matches("step %d: position of body", output)
    status, output = folder:mortar("replay", "diff", "a", "shorter", "--json")
    assert.equal(1, status)
    assert.equal("steps", json.decode(output).difference.field)
  end)
end)

describe("mortar bench", function()
  use_a_new_folder()

  local function bench(...)
    return json.decode((succeeds(folder:mortar("bench", "--json", ...))))
  end

  for name, bodies in pairs{
    large_pyramid = 5051, many_pyramids = 10781, rubble = 2005, loaded_slab = 502,
    convex_pile = 5121, balls = 101,
  } do
    it(("builds %s, and does not judge a run that is cut short"):format(name), function()
      local result = bench(name, "--steps", 2)
      assert.equal(bodies, result.bodies)
      assert.is_nil(result.sound)
      assert.is_true(result.seconds > 0 and result.profile_ms.serial > 0)
      assert.is_true(result.profile_ms.serial < result.profile_ms.step)
    end)
  end

  it("builds a tenth of the town, and blasts it", function()
    local figures = bench("town_tenth", "--steps", 2).figures
    assert.equal(200, figures.volumes)
    assert.near(10e6, figures.cells, 0.5e6)
    assert.near(3e6, figures.largest_volume, 0.1e6)
    assert.is_true(figures.pieces > 0)
  end)

  local CUBE = " 0 0 0 1 4 4 4 1 0 0 0 3 3 3"

  it("pours the pieces of a file, and finds them at rest on the floor", function()
    folder:write("pile", "\xEF\xBB\xBF2 0.1 2\r\n0 1 0" .. CUBE .. "\r\n\r\n-1 2 0" .. CUBE)
    local result = bench("rubble", "--scene", "pile", "--workers", 2)
    assert.is_true(result.sound)
    assert.equal("wall", result.clock)
    assert.near(0.2, result.figures.mean_height, 0.01)
    assert.matches("^rubble: .* sound\n",
      (succeeds(folder:mortar("bench", "rubble", "--scene", "pile"))))
  end)

  it("exits with 1 when a run is not sound", function()
    folder:write("pile", "1 0.1 2\n50 1 0" .. CUBE)
    local status, output = folder:mortar("bench", "rubble", "--scene", "pile")
    assert.equal(1, status)
    assert.matches("NOT SOUND", output)
  end)

  it("stacks the hull of a file, and says what is wrong with one that gives none", function()
    folder:write("points", "0 0 0\n1 0 0\n0 1 0\n0 0 1\n")
    local figures = bench("convex_pile", "--scene", "points", "--steps", 2).figures
    assert.near(2.25, figures.lowest_height, 0.01)
    for text, pattern in pairs{
      ["0 0 0\n1 0"] = "points:2: expected 'x y z'",
      ["0 0 0\n1 0 0\n0 1 0\n1 1 0"] = "points: .*flat",
    } do
      folder:write("points", text)
      assert_refused(2, pattern, folder:mortar("bench", "convex_pile", "--scene", "points"))
    end
  end)

  it("names the line at fault in a scene file", function()
    for text, pattern in pairs{
      [""] = "pile is empty",
      ["1 0,1 2"] = "pile:1: '0,1'",
      ["2 0.1 2\n0 1 0" .. CUBE] = "ends after 1 of its 2",
      ["1 0.1 2\n0 1 0" .. CUBE .. " 7"] = "pile:2: expected",
      ["1 0.1 2\n0 1 0 0 0 0 1 4 4 4 1 0 0 0 3 3 4"] = "pile:2: box 1",
    } do
      folder:write("pile", text)
      assert_refused(2, pattern, folder:mortar("bench", "rubble", "--scene", "pile"))
    end
    assert_refused(2, "%-%-scene", folder:mortar("bench", "town", "--scene", "pile"))
  end)
end)
