local mortar = require "mortar"
local shell = require "support.shell"
require "mortar.spec"

local function falling(count)
  local world = mortar.world {}
  world:add_body {}:add_plane {}
  for i = 1, count or 1 do
    world:add_body { type = "dynamic", position = { i, 50, 0 } }:add_sphere { radius = 0.25 }
  end
  return world
end

local function hashes_of(world, steps)
  local hashes = { [0] = world:hash() }
  world:run(steps, { each = function(_, step) hashes[step] = world:hash() end })
  return hashes
end

describe("a replay file", function()
  local folder, path
  before_each(function()
    folder = shell.folder()
    path = folder.path .. "/run"
  end)
  after_each(function() folder:__close() end)

  local function open_bytes(bytes)
    return mortar.replay.open(folder:write("other", bytes))
  end

  it("is gzip, and opens unpacked too", function()
    local world = falling(100)
    local recording = world:record { keyframe_interval = 10 }
    world:run(50)
    assert(recording:save(path))
    local plain = shell.succeeds(folder:shell("gzip -dc <run"))
    assert.is_true(4 * #folder:read("run") < #plain)
    assert.is_true(assert(open_bytes(plain)):verify())
    assert.equal(6, mortar.replay.open(path).keyframe_count)
  end)

  it("is mapped from a file, and not kept in memory, when it unpacks to a lot #lua54", function()
    local function mapped_mebibytes()
      local maps <close> = assert(io.open "/proc/self/smaps")
      local size, resident = maps:read("a"):match "%(deleted%)\nSize:%s*(%d%d%d%d%d+).-Rss:%s*(%d+)"
      return size and size // 1024, resident and resident // 1024
    end
    local world, padding = falling(), ("x"):rep(1 << 20)
    local recording = world:record { keyframe_interval = 30 }
    world:run(40, { each = function() recording:attach("padding", padding) end })
    assert(recording:save(path))
    do
      local replay = assert(mortar.replay.open(path))
      assert.same({ 40, 0 }, { mapped_mebibytes() })
      assert.equal(world:hash(), replay:seek(40):hash())
      assert.equal(padding, replay:attachment "padding")
    end
    collectgarbage()
    assert.is_nil((mapped_mebibytes()))
  end)

  it("is on disk after every step, and whole once it is saved or stopped", function()
    local world = falling()
    local recording = assert(world:record { path = path, keyframe_interval = 4 })
    local function assert_holds(steps, is_cut)
      local replay = assert(mortar.replay.open(path))
      assert.same({ steps, is_cut, world:hash() },
        { replay.steps, replay.is_cut, replay.final_hash })
      assert.is_true(replay:verify())
    end
    for step = 0, 9 do
      assert_holds(step, true)
      if step % 3 == 0 then
        assert(recording:save(path))
        assert(recording:save(path))
        assert_holds(step, false)
      end
      world:step()
    end
    assert.equal(10, recording:stop().steps)
    assert_holds(10, false)
  end)

  it("does not grow in memory while it goes to disk #lua54", function()
    folder:write("a.lua", [[
      local function resident_bytes()
        local file <close> = assert(io.open "/proc/self/status")
        return 1024 * file:read("a"):match "VmRSS:%s*(%d+)"
      end
      local noise = {} -- which does not pack
      for i = 1, 2 ^ 14 do noise[i] = string.pack("j", math.random(0)) end
      noise = table.concat(noise)

      local world = require("mortar").world{}
      local recording = world:record{ path = "run" }
      local function record(steps)
        world:run(steps, { each = function() recording:attach("noise", noise) end })
        return resident_bytes()
      end
      local before = record(8)
      print(record(32) - before)]])
    local growth = tonumber((shell.succeeds(folder:mortar("run", "a.lua"))))
    assert.is_true(#folder:read "run" > 5 * 2 ^ 20 and growth < 2 ^ 20)
  end)

  it("is saved elsewhere from the file that it goes to, even once that has no name", function()
    local world = falling()
    local recording = assert(world:record { path = path })
    local function assert_saves()
      assert(recording:save(path .. ".copy"))
      local replay = assert(mortar.replay.open(path .. ".copy"))
      assert.is_true(replay:verify() and not replay.is_cut)
      return replay.steps
    end
    world:run(5)
    assert.equal(5, assert_saves())
    world:run(5)
    assert(os.remove(path))
    assert.equal(10, assert_saves())
    world:run(5)
    world:destroy()
    assert.equal(15, assert_saves())
  end)

  it("says so when another program has emptied the file that it goes to", function()
    local world = falling()
    local recording = assert(world:record { path = path })
    world:run(5)
    assert(io.open(path, "wb")):close()
    local saved, message, code = recording:save(path .. ".copy")
    assert.same({ nil, "io" }, { saved, code })
    assert.matches("cannot be read back", message)
    assert.is_nil((recording:stop()))
  end)

  it("outlasts a process that is killed #lua54", function()
    folder:write("a.lua", [[
      local world = require("mortar").world{}
      world:add_body{ type = "dynamic" }:add_sphere{ radius = 1 }
      world:run(25)
      world:add_body{}
      os.execute("kill -KILL $PPID")]])
    assert.not_equal(0, (folder:mortar("run", "a.lua", "--record", "run")))
    assert.matches("25 steps verified; the file is cut short",
      (shell.succeeds(folder:mortar("replay", "verify", "run"))))
  end)

  for _, form in ipairs { "packed", "plain" } do
    describe("that is " .. form, function()
      local bytes, hashes
      before_each(function()
        local world = falling()
        local recording = world:record { path = path }
        hashes = hashes_of(world, 20)
        recording:stop()
        bytes = form == "packed" and folder:read "run"
          or shell.succeeds(folder:shell("gzip -dc <run"))
      end)

      local function open_quickly(contents)
        os.remove(path) -- some file systems wait for the disk when a file is written over
        local file = assert(io.open(path, "wb"))
        file:write(contents)
        file:close()
        return mortar.replay.open(path)
      end

      it("opens to a whole step wherever it is cut, whatever a crash leaves after that", function()
        local reached = -1
        for size = 0, #bytes - 80, form == "packed" and 11 or 37 do -- short of the ending
          local start = bytes:sub(1, size)
          local replay, _, code = open_quickly(start)
          assert.is_true(replay and replay.steps >= reached or reached == -1 and code == "format")
          reached = replay and replay.steps or reached
          assert.equal(hashes[reached], replay and replay.final_hash)

          for _, tail in ipairs(replay and replay.is_cut and { "\0", "\255", "stale" } or {}) do
            local torn = assert(open_quickly(start .. tail:rep(300)))
            assert.is_true(torn.steps >= reached and torn.final_hash == hashes[torn.steps])
          end
        end
        assert.is_true(reached >= 17)
        local torn = open_quickly(bytes:sub(1, #bytes - 200) .. ("\0"):rep(200))
        assert.is_true(torn.is_cut and torn.steps > 10 and torn:verify())
      end)

      it("is refused if it was finished and a byte has changed", function()
        for at = 1, #bytes do
          if at % 37 == 0 or at > #bytes - 60 then
            local changed = string.char((bytes:byte(at) + 128) % 256)
            local damaged = bytes:sub(1, at - 1) .. changed .. bytes:sub(at + 1)
            assert.equal("format", select(3, open_quickly(damaged)))
          end
        end
        assert.equal("format", select(3, open_quickly(bytes .. "more")))
      end)
    end)
  end

  it("is told from another gzip file", function()
    shell.succeeds(folder:shell("head -c 100000 /dev/zero | gzip >run"))
    assert.matches("is not a replay file", (select(2, mortar.replay.open(path))))
  end)

  it("finds each step and keyframe of a run that has more steps than its index holds", function()
    for _, interval in ipairs { 0, 1, 7, 512 } do
      local world = mortar.world { body_capacity = 1, gravity = { 0, -0.01, 0 } }
      world:add_body { type = "kinematic", linear_velocity = { 1, 0, 0 } }
      local recording = world:record { keyframe_interval = interval }
      local hashes = hashes_of(world, 1100)
      local replay = recording:stop()
      local played = replay:seek(1100)
      for _, step in ipairs { 0, 511, 512, 513, 3, 1023, 1024, 1025, 1099, 1100, 700, 701 } do
        assert.is_true(replay:advance(played, step))
        assert.same({ step, hashes[step] }, { played:step_count(), played:hash() })
      end
    end
  end)

  it("spells out a brick once, however many volumes repeat it", function()
    local function snapshot_size(count)
      local world = mortar.world {}
      for i = 1, count do
        local slab = mortar.grid(80, 3, 80):fill_box({ 0, 0, 0 }, { 79, 2, 79 }, 1)
        world:add_body { position = { 0, i, 0 } }:add_volume { grid = slab }
      end
      local bytes = world:snapshot()
      local twin = assert(mortar.world { snapshot = bytes })
      assert.equal(bytes, twin:snapshot())
      for _, each in ipairs { world, twin } do -- an edit must not reach the repeats
        each:bodies()[1]:shapes()[1]:clear_box({ 1, 2, 1 }, { 2, 2, 2 })
      end
      assert.equal(world:snapshot(), twin:snapshot())
      return #bytes
    end
    local bricks_added, bytes_of_cells = 10 * 100, 64
    assert.is_true(snapshot_size(11) - snapshot_size(1) < bricks_added * bytes_of_cells / 4)
  end)

  it("says when its path cannot be written, and leaves the world free to record", function()
    local world = falling()
    local recording, message, code = world:record { path = folder.path .. "/no/such" }
    assert.same({ nil, "io" }, { recording, code })
    assert.matches("no/such", message)
    assert.equal(0, world:record():stop().steps)
  end)

  it("holds attachments, each with its step", function()
    local world = falling()
    local recording = world:record()
    recording:attach("params", "first")
    world:run(3)
    recording:attach("scene/input.1", "\0\255")
    recording:attach("params", "")
    for _, name in ipairs { "", "a b", ("x"):rep(64) } do
      assert.error_matches(function() recording:attach(name, "") end, "name must be 1 to 63")
    end
    assert(recording:stop():save(path))
    assert.error_matches(function() recording:attach("late", "") end, "has ended")

    local replay = assert(mortar.replay.open(path))
    assert.is_true(replay:verify())
    assert.same({
      { name = "params", step = 0, size = 5, data = "first" },
      { name = "scene/input.1", step = 3, size = 2, data = "\0\255" },
      { name = "params", step = 3, size = 0, data = "" },
    }, replay:attachments())
    assert.same({ "" }, { replay:attachment "params", replay:attachment "other" })
  end)

  it("takes a world that it has made on to any other step", function()
    local world = falling()
    local recording = world:record { keyframe_interval = 5 }
    local hashes = hashes_of(world, 20)
    local replay = recording:stop()
    local played = replay:seek(3)
    for _, step in ipairs { 4, 5, 5, 6, 19, 20, 2, 0, 1 } do
      assert.is_true(replay:advance(played, step))
      assert.equal(hashes[step], played:hash())
    end
    played:add_body {}
    assert.equal("mismatch", select(3, replay:advance(played, 2)))
    assert.error_matches(function() replay:advance(world, 1) end, "seek has made")
  end)

  it("names the part that differs from another's when no body does", function()
    local function recorded(gravity)
      local world = mortar.world {}
      local recording = world:record()
      world:run(2)
      world:set_gravity { 0, gravity, 0 }
      world:step()
      return recording:stop()
    end
    assert.same({ step = 3, field = "settings" }, recorded(-1):diff(recorded(-2)))
  end)
end)
