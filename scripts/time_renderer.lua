-- Times the renderer's passes on the `town` benchmark, for docs/performance.md: a street under
-- fire, one sample a frame, and then the whole level from above.
-- Usage: mortar run scripts/time_renderer.lua [FOLDER for the pictures]
local mortar = require "mortar"
local render = require "mortar.render"
local town = require("mortar_app.scenes.town").whole

local WARM_STEPS, FRAMES = 60, 8
local STREET = { position = { 66, 17, -17 }, target = { 40, 2, 8 } }

local world = assert(mortar.world(town.world))
local run = assert(town.build(world, { clock = os.clock }))

local function step()
  run.before_step(world:step_count() % 600)
  world:step()
end

local function report(renderer, name)
  local stats = renderer:stats()
  print(("%s: %d bricks, %d stored, %d tiles, %d pages of %.2f m cells, %.1f MiB of textures")
    :format(name, stats.bricks, stats.stored_bricks, stats.tiles, stats.pages,
      stats.volume_cell_size, stats.texture_bytes / 2 ^ 20))
  if arg[1] then
    assert(renderer:save(("%s/%s.png"):format(arg[1], name)))
  end
end

for _ = 1, WARM_STEPS do
  step()
end

local renderer <close> = assert(render.new { width = 640, height = 360, timed = true })
print(renderer.name)
local means = {}
for _, quality in ipairs(render.qualities) do
  means[quality] = {}
  for frame = -1, FRAMES do -- the first two load the level and compile the shaders
    step()
    assert(renderer:draw(world, { camera = STREET, quality = quality }))
    for pass, milliseconds in pairs(renderer:stats().milliseconds) do
      means[quality][pass] = frame > 0 and means[quality][pass] + milliseconds / FRAMES or 0
    end
  end
end
report(renderer, "street")
assert(renderer:draw(world, { cut = true, samples = 4 }))
report(renderer, "whole")

print(("%-12s%9s%9s%9s"):format("ms", table.unpack(render.qualities)))
for _, pass in ipairs(render.passes) do
  print(("%-12s%9.1f%9.1f%9.1f"):format(pass, means.low[pass], means.medium[pass],
    means.high[pass]))
end
