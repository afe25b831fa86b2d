-- Demolition: bring the clock tower below the line. README.md has the keys and the rules.
--
--   mortar view examples/demolition/scene.lua
local mortar = require "mortar"
local Game = require "game"
local display = require "display"

local CONTROLS = { "forward", "turn", "jump", "hammer", "plant", "detonate", "enter" }

---@param input table<string, any>
---@return demolition.Controls controls only those that are in use
local function read_controls(input)
  local controls = {}
  for _, name in ipairs(CONTROLS) do
    controls[name] = input[name] ~= 0 and input[name] or nil
  end
  return controls
end

-- Left alone, the demo plays, and is then replayed.
---@param scene mortar.Scene
---@param game demolition.Game
local function present_demo(scene, game)
  scene:wait_until(function() return game.result end)
  scene:wait(1)
  game:restart "replay"
end

return mortar.scene {
  title = "Demolition",
  steps = 2700,
  world = { recipe = mortar.recipes.voxels { min_cells = 4 }, debris = { max_bodies = 250 } },
  camera = { position = { -2, 3.5, 43.5 }, target = { -2.8, 2.9, 37 }, fov = 1.1 },
  params = {
    line = { default = 5, min = 1, max = 20, unit = "m", doc = "The height to get under." },
    charges = { default = 3, min = 0, max = 20, type = "integer" },
    time_limit = { default = 90, min = 1, max = 600, unit = "s" },
  },
  input = {
    forward = { default = 0, min = -1, max = 1, keys = { "s", "w" } },
    turn = { default = 0, min = -1, max = 1, keys = { "a", "d" } },
    jump = { default = false, key = "space", doc = "In the truck, it brakes." },
    hammer = { default = false, key = "f" },
    plant = { default = false, key = "c", pulse = true },
    detonate = { default = false, key = "x", pulse = true },
    enter = { default = false, key = "e", pulse = true, doc = "Into the truck, or out of it." },
    replay = { default = false, key = "r", pulse = true },
    retry = { default = false, key = "n", pulse = true },
  },

  setup = function(scene)
    local game = Game.new(scene.world, scene.random, scene.params)
    scene.data.game, scene.data.demo = game, scene:start(present_demo, scene, game)
  end,

  tick = function(scene, dt)
    local data, game = scene.data, scene.data.game
    local controls = read_controls(scene.input)
    if scene.input.retry or not data.is_played and next(controls) then
      data.demo:cancel()
      data.is_played = true
      game:restart "play"
    elseif scene.input.replay and game.result then
      game:restart "replay"
    end
    game:update(controls, dt)
    scene:track("height", game.attempt.height)
    display.draw(scene, game)
  end,

  measure = function(scene)
    local game = scene.data.game
    local attempt, result = game.attempt, game.result or {}
    return {
      mode = game.mode, height = attempt.height, damage = attempt:damage(),
      charges_left = attempt.player.charges_left, is_driving = attempt.player.is_driving,
      is_won = result.is_won, score = result.score, seconds = result.seconds,
      is_replay_exact = result.is_replay_exact,
    }
  end,
}
