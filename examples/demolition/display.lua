-- What the player sees: the camera, the line, the charges and the captions.
local mortar = require "mortar"
local town = require "town"

local vec3 = mortar.vec3
local display = {}

local RED, GREEN = "#ff3b30", "#34c759"
local LINE_CORNERS = { { -4, -4 }, { 4, -4 }, { 4, 4 }, { -4, 4 } }
local CAPTIONS = {
  demo = "DEMO  Press a key to play",
  play = "W S A D move   Space jump or brake   E truck   F hammer   C charge   X detonate",
  replay = "REPLAY  N to try again",
}

---Trails the player, and comes closer rather than look through a wall.
---@param scene mortar.Scene
---@param player demolition.Player
local function chase(scene, player)
  local target = player:position() + vec3(0, 2, 0)
  local back = player:rotation() * (player.is_driving and vec3(0, 1.5, 10) or vec3(0.8, 0.6, 6.5))
  local hit = scene.world:cast_sphere(target, 0.3, back, { mask_bits = ~town.PLAYER })
  scene:set_camera { target = target,
    position = target + back * math.max(hit and hit.fraction or 1, 0.1) }
end

---@param scene mortar.Scene
---@param attempt demolition.Attempt
local function draw_marks(scene, attempt)
  local y, style = attempt.job.line, { color = attempt.down_since and GREEN or RED, size = 3 }
  for i, from in ipairs(LINE_CORNERS) do
    local to = LINE_CORNERS[i % #LINE_CORNERS + 1]
    scene:draw_line({ from[1], y, from[2] }, { to[1], y, to[2] }, style)
  end
  for _, charge in ipairs(attempt.player.planted) do
    scene:draw_point(charge:position(), { color = RED, size = 12 })
  end
end

---@param scene mortar.Scene
---@param game demolition.Game
function display.draw(scene, game)
  local attempt = game.attempt
  if game.mode == "replay" then
    local position = mortar.quat.axis_angle({ 0, 1, 0 }, 0.5 - attempt.time / 30) * vec3(0, 17, 36)
    scene:set_camera { position = position, target = { 0, 4, 2 } }
  else
    chase(scene, attempt.player)
  end
  draw_marks(scene, attempt)

  scene:draw_text(("Tower %.1f m, line %.1f m   Charges %d   Time %.0f s"):format(
    attempt.height, attempt.job.line, attempt.player.charges_left,
    math.max(attempt.job.time_limit - attempt.time, 0)))
  scene:draw_text(CAPTIONS[game.mode])
  local result = game.result
  if result then
    local verdict = result.is_won and "Down! Score " .. result.score or "Out of time"
    scene:draw_text(verdict .. "   R replay   N try again", result.is_won and GREEN or RED)
  end
end

return display
