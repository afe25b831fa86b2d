local mortar = require "mortar"

-- The middle of the picture is the middle of the wall.
local RANGE = [[
local mortar = require "mortar"
return mortar.scene {
  steps = 100,
  params = { speed = { default = 1, min = 0, max = 10, step = 1 }, aim = { 1, 0, 0 } },
  camera = { position = { 0, 1, 5 }, target = { 0, 1, 0 } },
  setup = function(scene)
    local world = scene.world
    world:add_body {}:add_plane {}
    local grid = mortar.grid(30, 20, 1):fill_box({ 0, 0, 0 }, { 29, 19, 0 }, 1)
    scene.data.wall = world:add_body { name = "wall", position = { -1.5, 0, 0 } }
      :add_volume { grid = grid, palette = { "plaster" } }
    scene.data.ball = world:add_body { type = "dynamic", position = { 0, 3, -4 }, gravity_scale = 0,
      linear_velocity = scene.params.aim * scene.params.speed }
    scene.data.ball:add_sphere { radius = 0.25 }
  end,
  tick = function(scene)
    scene:track("x", scene.data.ball:position().x)
    scene:draw_text({ 0, 2, 0 }, "100%s ##")
  end,
  measure = function(scene) return { cells = scene.data.wall:voxel_count() } end,
}
]]

describe("mortar view #lua54 #gl", function()
  local shell, Desktop, desktop, folder

  setup(function()
    shell, Desktop = require "support.shell", require "support.desktop"
    desktop = Desktop.start()
  end)
  teardown(function() desktop:close() end)
  before_each(function()
    folder = shell.folder()
    folder:write("range.lua", RANGE)
  end)
  after_each(function() getmetatable(folder).__close(folder) end)

  local function cold_run(options, path)
    return assert(mortar.run(path or folder.path .. "/range.lua", options))
  end

  -- As editors do it, so that the viewer never sees half a file.
  local function save_as(name, text)
    assert(os.rename(folder:write("draft", text), folder.path .. "/" .. name))
  end

  --- Runs a test's body with a window, which is closed whatever happens.
  local function with_window(arguments, body)
    local window = desktop:view(folder, table.unpack(arguments))
    finally(function() getmetatable(window).__close(window) end)
    body(window)
    window:quit()
  end

  it("retunes, scrubs, blasts and reloads, and saves a replay of it all", function()
    with_window({ "range.lua", "--step", "30" }, function(window)
      local first = window.state
      assert.equal(cold_run { steps = 30 }.hash, first.hash)

      -- The world follows the slider while it is still held, and the ghost stays behind.
      window:send(window:to("param.speed", 0.3), "mousedown 1", window:to("param.speed", 0.5))
      local state = window:await(function(s) return s.params.speed == 5 and s.ghost_hash end)
      assert.equal(cold_run { steps = 30, params = { speed = 5 } }.hash, state.hash)
      window:send(window:to("param.speed", 0.98), "mouseup 1")
      state = window:await(function(s) return s.params.speed == 10 and s.ghost_hash end)
      assert.equal(first.hash, state.ghost_hash)

      local params = { speed = 10 }
      window:click("timeline", 0.8)
      state = window:await(function(s) return s.step > 70 and not s.is_seeking end)
      assert.equal(cold_run { steps = state.step, params = params }.hash, state.hash)
      window:click("timeline", 0.1)
      state = window:await(function(s) return s.step < 20 and not s.is_seeking end)
      assert.equal(cold_run { steps = state.step, params = params }.hash, state.hash)

      local last = state.step + 3
      window:click "tool.blast"
      window:click "picture"
      window:send "key period period"
      local blasted = window:await(function(s) return s.step == last end)
      assert.equal(1, blasted.input_steps)

      save_as("range.lua", (RANGE:gsub("setup =", "setup = =")))
      state = window:await(function(s) return s.error end)
      assert.matches("range.lua:6:", state.error, 1, true)
      assert.truthy(state.widgets.problem)
      assert.equal(blasted.hash, state.hash)
      save_as("range.lua", (RANGE:gsub("0, 3, %-4", "0, 4, -4")))
      state = window:await(function(s) return not s.error end)
      assert.equal(last, state.step)
      assert.not_equal(blasted.hash, state.hash)

      local path, preset = window:save "Replay", window:save "Preset"
      shell.succeeds(folder:mortar("replay", "verify", path))
      assert.equal(state.hash, mortar.replay.open(path).final_hash)
      local again = cold_run { steps = last, preset = preset, input = path }
      assert.equal(state.hash, again.hash)
      assert.is_true(again.measures.cells < 500)
      local click = again.input[last - 3][1]
      assert.equal("blast", click.tool)
      assert.is_true(mortar.vec3(click.position):distance { 0, 1, 0.15 } < 0.02)

      local png = shell.read(window:save "Screenshot")
      assert.same({ table.unpack(state.widgets.picture, 3) },
        { (string.unpack(">I4", png, 17)), (string.unpack(">I4", png, 21)) })
    end)
  end)

  it("walks a character from the keyboard, with the camera behind it", function()
    local path = shell.root .. "/examples/character.lua"
    with_window({ path, "--step", "0" }, function(window)
      window:send "keydown a key p"
      window:await(function(s) return s.camera.target[1] < -3 end)
      window:send "keyup a key p"
      local state = window:await(function(s) return not s.is_playing end)
      local again = cold_run({ steps = state.step, input = window:save "Replay" }, path)
      assert.equal(state.hash, again.hash)
      assert.equal(-1, again.input[0].right)
      assert.near(again.measures.x, state.camera.target[1], 0.1)
    end)
  end)

  it("drives a vehicle from the keyboard, as recorded input", function()
    local path = shell.root .. "/examples/vehicle.lua"
    with_window({ path, "--step", "0" }, function(window)
      window:send "keydown s key p"
      window:await(function(s) return s.step >= 40 end)
      window:send "keyup s key p"
      local state = window:await(function(s) return not s.is_playing end)
      local again = cold_run({ steps = state.step, input = window:save "Replay" }, path)
      assert.equal(state.hash, again.hash)
      assert.equal(-1, again.input[0].throttle)
      assert.is_true(again.world:vehicles()[1]:speed() < -0.2) -- left alone, it drives forwards
    end)
  end)

  it("plays a replay to its end, and inspects, orbits and flies in it", function()
    local run = cold_run { steps = 20, record = folder.path .. "/range.mreplay" }
    with_window({ "range.mreplay", "--step", "0" }, function(window)
      window:send "key p"
      local start = window:await(function(s) return s.step == 20 and not s.is_playing end)
      assert.equal(run.hash, start.hash)
      window:click("picture", 0.5, 0.6)
      local inspected = window:await(function(s) return s.inspected.body end).inspected
      assert.same({ "wall", "plaster" }, { inspected.name, inspected.material })

      local function distance(state, end_)
        return mortar.vec3(state.camera[end_]):distance(start.camera[end_])
      end
      window:send(window:to("picture"), "mousedown 3", window:to("picture", 0.9), "mouseup 3")
      assert.near(0, distance(window:await(function(s) return distance(s, "position") > 1 end),
        "target"), 1e-9)
      window:send "key c c keydown w"
      assert.equal("fly",
        window:await(function(s) return distance(s, "target") > 0.5 end).camera.mode)
      window:send "keyup w key v Home"
      assert.equal("albedo", window:await(function(s) return s.step == 0 end).view)
    end)
  end)

  it("waits for a scene that is broken at first", function()
    folder:write("range.lua", (RANGE:gsub("local world = scene.world", "error 'not yet'")))
    with_window({ "range.lua" }, function(window)
      assert.matches("range.lua:7: not yet", window.state.error, 1, true)
      save_as("range.lua", RANGE)
      assert.is_nil(window:await(function(s) return s.step end).error)
    end)
  end)

  it("carves a .vox model, and reads it again when it is saved", function()
    local vox = require "support.vox_writer"
    local function cube(side)
      return vox.file { vox.block({ side, side, side }, 1) }
    end
    folder:write("cube.vox", cube(10))
    with_window({ "cube.vox" }, function(window)
      window:click "picture"
      local state = window:await(function(s) return s.inspected.cell end)
      assert.matches("of 1000$", state.inspected.cell)
      save_as("cube.vox", cube(12))
      window:await(function(s) return s.reloads == 1 end)
      window:click "picture"
      window:await(function(s) return (s.inspected.cell or ""):find("of 1728$") end)
      window:send "key 3"
      window:click "picture"
      window:await(function(s) return s.step > 0 end)
      local replay = mortar.replay.open(window:save "Replay")
      local body = replay:seek(replay.steps):bodies()[1]
      assert.is_true(body:shapes()[1]:voxel_count() < 1728)
    end)
  end)

  it("says what to use instead when there is no display, or no OpenGL", function()
    local function view(variables)
      return folder:shell(("%s env %s timeout 60 %s view range.lua")
        :format(desktop:variables(), variables, shell.quote(shell.mortar)))
    end
    local status, _, errors = view "-u DISPLAY SDL_VIDEODRIVER=x11,offscreen"
    assert.equal(2, status)
    assert.matches("no display.*mortar render FILE", errors)

    status, _, errors = view "MESA_GL_VERSION_OVERRIDE=2.1"
    assert.equal(2, status)
    assert.matches("no OpenGL 3.3.*install libgl1", errors)
  end)

  it("refuses a file that it cannot read", function()
    folder:write("bad.vox", "not a model")
    for file, expected in pairs { ["absent.lua"] = "cannot open", ["bad.vox"] = "bad.vox" } do
      local status, _, errors = folder:mortar("view", file)
      assert.equal(2, status)
      assert.matches(expected, errors, 1, true)
    end
  end)
end)
