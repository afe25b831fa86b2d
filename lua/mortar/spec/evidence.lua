-- What a failed golden leaves beside itself: the run's replay, and a picture of each side.
local render = require "mortar.render"
local need = require("mortar.spec.report").need

local evidence = {}

local width, height = 640, 360

local function paths_beside(golden_path)
  local stem = golden_path:gsub("%.%w+$", "")
  return stem .. ".actual.mreplay", stem .. ".before.png", stem .. ".after.png"
end

---Removes what an earlier failure left.
---@param golden_path string
function evidence.clear(golden_path)
  for _, path in ipairs { paths_beside(golden_path) } do
    os.remove(path)
  end
end

---Draws both ends from one camera: where two runs first part, they differ by too little to see.
local function draw(run, before, before_path, after_path)
  local options = render.scene_options(run, width / height)
  options.camera = options.camera or render.frame(
    { render.subjects(run.world), before and render.subjects(before) }, { aspect = width / height })
  options.lines, options.points, options.labels = nil, nil, nil
  local renderer <close> =
    need(render.new { width = width, height = height, quality = "low", samples = 3, cut = true })
  if before then
    need(renderer:draw(before, options))
    need(renderer:save(before_path))
  end
  options.ghost = before
  need(renderer:draw(run.world, options))
  need(renderer:save(after_path))
end

---@param golden_path string
---@param golden? mortar.Replay if this release can play it
---@param run table from mortar.run, with a replay
---@param wants_pictures boolean
---@return string[] lines that say what was written
function evidence.write(golden_path, golden, run, wants_pictures)
  local replay_path, before_path, after_path = paths_beside(golden_path)
  local is_saved, message = run.replay:save(replay_path)
  local lines = { is_saved and "this run: " .. replay_path or message }
  if is_saved and wants_pictures then
    local before <close> = golden and golden:seek(golden.steps)
    local is_drawn, problem = pcall(draw, run, before, before_path, after_path)
    lines[2] = not is_drawn and "no pictures: " .. tostring(problem)
      or before and ("their last steps: %s, %s"):format(before_path, after_path)
      or "its last step: " .. after_path
  end
  return lines
end

return evidence
