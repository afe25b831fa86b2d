-- The viewer's logic, with no window and a clock that the spec winds.
local mortar = require "mortar"

local YARD = [[
steps = 40,
params = { lift = { default = 0, min = 0, max = 10 } },
input = {
  push = { default = 0, min = -2, max = 2, keys = { "a", "d" } },
  hop = { default = false, key = "Enter", pulse = true },
},
setup = function(scene)
  scene.world:add_body {}:add_plane {}
  scene.data.box = scene.world:add_body { type = "dynamic", name = "box", position = { 0, 0.5, 0 } }
  scene.data.box:add_box { half_extents = { 0.5, 0.5, 0.5 } }
end,
tick = function(scene)
  scene:track("push", scene.input.push)
  scene:track("hop", scene.input.hop and 1 or 0)
  if scene.step == 5 then
    assert(scene.params.lift < 9, "too high")
    scene.data.box:set_linear_velocity { 0, scene.params.lift, 0 }
  end
end,
]]

describe("the viewer's session #lua54", function()
  local bench = require("support.scene_files").bench(before_each, after_each)
  local vec3 = mortar.vec3
  local parts, session, path, time, tick

  setup(function()
    package.path = "src/app/?.lua;" .. package.path
    parts = {}
    for _, name in ipairs { "camera", "keyboard", "session", "tools", "tuner" } do
      parts[name] = require("mortar_app.view." .. name)
    end
  end)

  before_each(function()
    path, time, tick = bench.write(YARD), 0, 0
    session = parts.session.open({ open = function(options)
      return mortar.open(path, options)
    end }, function()
      time = time + tick
      return time
    end)
  end)
  after_each(function() session:close() end)

  local function play(steps)
    for _ = 1, steps do
      session:update(1.000001 / 60)
    end
  end

  local function go_to(step)
    session:seek(step)
    session:update(0)
  end

  local function track(name)
    return session.live:tracks()[name].values
  end

  local function height()
    return session.live.world:find("box"):position().y
  end

  it("plays at its speed, stops at the end, and loops if asked", function()
    session.speed = 1 / 4
    play(20)
    assert.equal(5, session.live.step)
    session.speed = 4
    play(20)
    assert.same({ 40, false }, { session.live.step, session:is_moving() })
    session.speed, session.loops = 1, true
    play(5)
    assert.equal(3, session.live.step)
  end)

  it("spreads a long seek over frames, but goes back and forth over known steps at once", function()
    tick = 0.011
    go_to(40)
    assert.equal(5, session.live.step)
    repeat
      session:update(0)
    until not session:is_catching_up()
    go_to(2)
    go_to(39)
    assert.equal(mortar.run(path, { steps = 39 }).hash, session.live.world:hash())
  end)

  it("records held keys, taps between steps, and one pulse for each press", function()
    local keyboard = parts.keyboard.new(session)
    keyboard:press "d"
    keyboard:press "return"
    play(2)
    keyboard:press "a"
    play(1)
    keyboard:release "a"
    keyboard:release "d"
    keyboard:release "return"
    keyboard:press "a"
    keyboard:release "a"
    keyboard:press "return"
    play(2)
    assert.same({ 2, 2, 0, -2, 0 }, track "push")
    assert.same({ 1, 0, 0, 1, 0 }, track "hop")
  end)

  it("goes on while a player who has taken over presses nothing, until a rewind", function()
    local keyboard = parts.keyboard.new(session)
    keyboard:press "d"
    keyboard:release "d"
    play(400)
    assert.same({ 400, true }, { session.live.step, session:is_moving() })
    go_to(399)
    play(400)
    assert.is_false(session:is_moving())
  end)

  it("plays recorded keys again after a rewind, until a key takes over", function()
    local keyboard = parts.keyboard.new(session)
    keyboard:press "d"
    play(3)
    go_to(0)
    keyboard:release "d"
    play(5)
    assert.same({ 2, 2, 2, 0, 0 }, track "push")
    go_to(1)
    keyboard:press "a"
    play(4)
    assert.same({ 2, -2, -2, -2, -2 }, track "push")
  end)

  it("carries a grabbed body, and drops it if the rest of that input is played over", function()
    local tools, keyboard = parts.tools.new(session), parts.keyboard.new(session)
    local function ray(y)
      return { origin = vec3(0, y, 5), direction = vec3(0, 0, -1) }
    end
    tools:choose(4)
    tools:press(ray(0.9))
    tools:drag(ray(4))
    play(120)
    assert.near(3.4, height(), 0.3)
    tools:let_go()
    go_to(100)
    assert.near(3.4, height(), 0.3)
    keyboard:press "d"
    play(120)
    assert.is_true(height() < 1)

    session:clear_input()
    assert.equal(mortar.run(path, { steps = 220 }).hash, session.live.world:hash())
  end)

  it("lights, puts out and throws where it is clicked", function()
    bench.write((YARD:gsub("scene.data.box:add_box %b{}", [[scene.data.box:add_volume {
      grid = mortar.grid(10, 10, 10):fill_box({ 0, 0, 0 }, { 9, 9, 9 }, 1), palette = { "wood" },
      local_position = { -0.5, -0.5, -0.5 } }]])))
    session:reload()
    session:play(false)
    local tools, world = parts.tools.new(session), session.live.world
    local function click(place)
      tools:choose(place)
      tools:press { origin = vec3(0, 0.5, 5), direction = vec3(0, 0, -1) }
    end
    click(5)
    assert.is_true(#world:fires() > 0)
    click(6)
    assert.equal(0, #world:fires())
    click(7)
    assert.near(-30, world:bodies()[3]:linear_velocity().z, 0.1)
    assert.equal(3, session.live.step)
  end)

  it("gives the ghost the same input, and the values from before each gesture", function()
    local tuner = parts.tuner.new(session)
    local function slide(...)
      for _, value in ipairs { ... } do
        tuner:ask("lift", value)
        tuner:update(true)
      end
      tuner:update(false)
    end
    local function expect(lift, world)
      assert.equal(mortar.run(path, {
        steps = session.live.step, params = { lift = lift }, input = session:recorded_input(),
      }).hash, world:hash())
    end
    play(10)
    session:input { { tool = "throw", position = { 3, 1, 0 }, velocity = { -30, 0, 0 } } }
    slide(1, 2)
    session:input { { tool = "blast", position = { 0, 0, 1 } } }
    play(10)
    expect(2, session.live.world)
    expect(0, session:ghost_world())
    slide(3, 4)
    go_to(15)
    expect(4, session.live.world)
    expect(2, session:ghost_world())

    slide(9.5)
    assert.matches("too high", tuner.problem)
    expect(4, session.live.world)
  end)

  it("retunes a slow scene only when the slider rests", function()
    local tuner = parts.tuner.new(session)
    tuner.cost = 1
    tuner:ask("lift", 3)
    tuner:update(true)
    assert.same({ 0, 3 }, { session.live.params.lift, tuner:value "lift" })
    time = time + 1
    tuner:update(true)
    assert.equal(3, session.live.params.lift)
  end)

  it("spreads a long retune or reload over frames, and keeps what is asked meanwhile", function()
    local tuner = parts.tuner.new(session)
    local function count_frames()
      local frames = 0
      repeat
        tuner:update(false)
        session:update(0)
        frames = frames + 1
      until not (tuner.wish or session:is_catching_up())
      return frames
    end
    go_to(40)
    session:play(false)
    tick = 0.02
    tuner:ask("lift", 3)
    tuner:update(true)
    assert.equal(0, session.live.params.lift)
    tuner:ask("lift", 4)
    session:seek(39)
    assert.is_true(count_frames() > 20)
    local lifted = mortar.run(path, { steps = 39, params = { lift = 4 } }).hash
    assert.equal(lifted, session.live.world:hash())

    bench.write((YARD:gsub("step == 5", "step == 6")))
    session:reload()
    assert.equal(lifted, session.live.world:hash())
    session:input { push = 1 } -- which cannot wait
    assert.equal(mortar.run(path, { steps = 39, params = { lift = 4 } }).hash,
      session.live.world:hash())
  end)

  it("finishes saving a replay before it closes", function()
    go_to(40)
    tick = 0.02
    session:begin_chore(function() session.live:save_replay(path .. ".mreplay") end, true)
    assert.is_nil(mortar.replay.open(path .. ".mreplay"))
    session:close()
    assert.equal(40, mortar.replay.open(path .. ".mreplay").steps)
  end)

  it("stops before a step that fails, and goes on once the file is mended", function()
    assert.is_nil(session:retune("set", "lift", 9.5))
    play(10)
    assert.equal(5, session.live.step)
    assert.matches("too high", session:problem())
    bench.write((YARD:gsub("< 9", "< 10")))
    time = time + 1
    play(10)
    assert.is_nil(session:problem())
    assert.is_true(session.live.step > 10 and height() > 1)
  end)

  it("keeps the user's turn and zoom while the camera follows", function()
    local camera = parts.camera.new()
    camera:follow { position = vec3(0, 2, 8), target = vec3(0, 0, 0) }
    assert.near(0, camera:view().position:distance { 0, 2, 8 }, 1e-9)
    camera:turn(100, 20)
    camera:zoom(3)
    local turned = camera:view().position
    camera:follow { position = vec3(5, 2, 8), target = vec3(5, 0, 0) }
    assert.near(0, camera:view().position:distance(turned + vec3(5, 0, 0)), 1e-9)
    camera:follow { target = vec3(5, 1, 0) }
    assert.near(0, camera:view().position:distance(turned + vec3(5, 1, 0)), 1e-9)

    camera:set_mode "fly"
    local eye = camera:view().position
    camera:turn(50, 50)
    assert.near(0, camera:view().position:distance(eye), 1e-9)
  end)
end)
