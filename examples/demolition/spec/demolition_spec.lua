-- Run from the top of the repository: busted examples/demolition/spec
local mortar = require "mortar"
require "mortar.spec"

local GAME = "examples/demolition/"
local SCENE = GAME .. "scene.lua"

---Plays a list of `{ steps, held = value, ... }`, in which each entry's keys are held that long.
local function play(moves, params)
  local input, step = { [0] = { retry = true } }, 1
  for _, move in ipairs(moves) do
    input[step] = { forward = 0, turn = 0, jump = false, hammer = false }
    for name, value in pairs(move) do
      input[step][name] = name ~= 1 and value or nil
    end
    step = step + move[1]
  end
  return mortar.run(SCENE, { input = input, steps = step, params = params })
end

local function joined(first, second)
  return table.move(second, 1, #second, #first + 1, { table.unpack(first) })
end

local function position_of(name, run)
  return run.world:find(name):position()
end

local function is_shown(run, pattern)
  for _, drawing in ipairs(run.drawings) do
    if drawing.text and drawing.text:find(pattern) then
      return true
    end
  end
  return false
end

-- The player walks at 4.5 m/s and turns at 2.5 rad/s, from (-2.8, 37) and facing north.
local TO_THE_TRUCK = { { 40, forward = 1 }, { 1, enter = true } }
local TO_A_HOUSE = { { 147, forward = 1 }, { 38, turn = -1 }, { 20, forward = 1 } }

describe("the demolition game #lua54", function()
  describe("has a town that", function()
    it("stands by itself, with a tower of 15 m", function()
      local run = play { { 180 } }
      assert.near(15, run.measures.height, 0.05)
      assert.equal(0, run.measures.damage)
      assert.equal(11, #run.world:tagged "house")
      assert.at_rest(run.world)
    end)

    it("differs with the seed", function()
      local function hash(seed) return mortar.run(SCENE, { seed = seed, steps = 1 }).hash end
      assert.equal(hash(1), hash(1))
      assert.not_equal(hash(1), hash(2))
    end)
  end)

  describe("has a player who", function()
    it("takes over from the demo with any key, and starts afresh", function()
      local input = { [100] = { forward = -1 } }
      assert.is_true(mortar.run(SCENE, { steps = 100, input = input }).measures.is_driving)
      local run = mortar.run(SCENE, { steps = 160, input = input })
      assert.same({ "play", false }, { run.measures.mode, run.measures.is_driving })
      assert.near_vec({ -2.8, 0.93, 37 + 4.5 }, position_of("player", run), 0.05)
    end)

    it("breaks a wall with the hammer, but only within reach", function()
      assert.equal(0, play { { 30, hammer = true } }.measures.damage)
      local damage = play(joined(TO_A_HOUSE, { { 30, hammer = true } })).measures.damage
      assert.is_true(damage > 0 and damage < 0.02)
    end)

    it("plants charges only on buildings, and no more than there are", function()
      local plant = { { 1, plant = true }, { 1, plant = true }, { 1, plant = true } }
      assert.equal(3, play(plant).measures.charges_left)
      local planted = joined(TO_A_HOUSE, plant)
      local waiting = play(planted, { charges = 2 }).measures
      assert.same({ 0, 0 }, { waiting.charges_left, waiting.damage })
      assert.is_true(play(joined(planted, { { 1, detonate = true } })).measures.damage > 0.02)
    end)

    it("drives the truck from beside it, and gets out where it has stopped", function()
      assert.is_false(play { { 1, enter = true } }.measures.is_driving)
      local run = play(joined(TO_THE_TRUCK,
        { { 90, forward = 1 }, { 90, jump = true }, { 40, enter = true } }))
      local truck = position_of("truck", run)
      assert.is_true(truck.z < 27 and not run.measures.is_driving)
      assert.near_vec({ truck.x - 1.8, 0.93, truck.z - 1.2 }, position_of("player", run), 0.1)
    end)

    it("goes through the hoarding at full throttle, and stays on all four wheels", function()
      local truck = play(joined(TO_THE_TRUCK, { { 200, forward = 1 } })).world:find "truck"
      assert.is_true(truck:position().z < 11 and truck:world_vector { 0, 1, 0 }.y > 0.95)
    end)

    it("walks on from where the truck was, if that is destroyed", function()
      local run = mortar.run(SCENE, { steps = 120, input = {
        [0] = { forward = 1 }, [40] = { forward = 0, enter = true },
        [50] = { { tool = "carve", position = { 0, 1, 32 }, radius = 3.5 } },
        [60] = { enter = true },
      } })
      assert.same({ 0, false }, { #run.world:vehicles(), run.measures.is_driving })
      assert.near_vec({ 0, 0.93, 30.8 }, position_of("player", run), 0.1)
    end)
  end)

  describe("is scored:", function()
    it("nothing once the time is up", function()
      local run = play({ { 70 } }, { time_limit = 1 })
      assert.same({ false, 0 }, { run.measures.is_won, run.measures.score })
      assert.is_true(is_shown(run, "Out of time"))
    end)

    it("1,000, and more for the seconds and charges that are left", function()
      local params = { line = 16, time_limit = 20, charges = 2 } -- under it from the first survey
      assert.is_nil(play({ { 180 } }, params).measures.score)
      local run = play({ { 200 } }, params)
      assert.equal(1000 + 198 + 2 * 250, run.measures.score)
      assert.is_true(is_shown(run, "Score 1698"))
    end)

    it("less for damage to the houses", function()
      local hole = { tool = "carve", position = { -5.3, 2, 26 }, radius = 1 }
      local measures = mortar.run(SCENE, { steps = 200, params = { line = 16, time_limit = 20 },
        input = { [0] = { retry = true }, [1] = { hole } } }).measures
      assert.is_true(measures.damage > 0.005)
      assert.near(1000 + 198 + 3 * 250 - 2000 * measures.damage, measures.score, 1)
    end)
  end)

  it("replays a player's attempt on request", function()
    local attempt = joined(TO_A_HOUSE, { { 40, hammer = true } })
    local run = play(joined(attempt, { { 245, replay = true } }), { time_limit = 4 })
    assert.same({ "replay", true }, { run.measures.mode, run.measures.is_replay_exact })
    assert.is_true(run.measures.damage > 0)
  end)

  it("is won by its demo, which is then replayed, much as it always was", function()
    local run = assert.matches_golden(GAME .. "spec/goldens/demo.txt", SCENE, {
      bodies = { "truck", "player" }, every = 300,
      tolerance = { position = 1, angle = 0.3, measures = { score = 50, height = 1.5 } },
    })
    assert.is_true(run.measures.is_won and run.measures.is_replay_exact)
    assert.is_true(run.measures.height < 5 and run.measures.damage < 0.05)
  end)

  it("goes the same way on other workers, after a rewind and from a replay file", function()
    assert.deterministic(SCENE, { steps = 400, input = { [360] = { retry = true } } })
  end)
end)
