-- A fire starts in the hay, climbs the walls of a wooden barn, and brings its tin roof down.
local mortar = require "mortar"

local PLANK, BEAM, STONE, TIN, HAY = 1, 2, 3, 4, 5
local palette = {
  [PLANK] = { material = "wood", color = "#9c3b2a" },
  [BEAM] = { material = "wood", color = "#d8cdb8", flammability = 0.6 },
  [STONE] = { material = "rock" },
  [TIN] = { material = "metal", color = "#8d949a", density = 400 }, -- a sheet, in cells of 10 cm
  [HAY] = { material = "foliage", color = "#d2b04c" },
}

local WIDTH, LENGTH, EAVES = 48, 64, 30

local function barn()
  local right, back = WIDTH - 1, LENGTH - 1
  local grid = mortar.grid(WIDTH, EAVES + WIDTH // 4 + 2, LENGTH)
  grid:fill_box({ 0, 0, 0 }, { right, EAVES - 1, back }, PLANK)
  grid:fill_box({ 0, 0, 0 }, { right, 2, back }, STONE)
  grid:clear_box({ 1, 0, 1 }, { right - 1, EAVES - 1, back - 1 })
  for x = 0, right do
    local top = EAVES + math.min(x, right - x) // 2
    for _, z in ipairs { 0, back } do
      grid:fill_box({ x, EAVES - 1, z }, { x, top, z }, PLANK)
    end
    grid:fill_box({ x, top, 0 }, { x, top + 1, back }, TIN)
  end
  for z = 0, back, 21 do
    local far = math.min(z + 1, back)
    for _, x in ipairs { 0, right - 1 } do
      grid:fill_box({ x, 3, far - 1 }, { x + 1, EAVES - 1, far }, BEAM)
    end
    grid:fill_box({ 0, EAVES - 2, far - 1 }, { right, EAVES - 1, far }, BEAM)
  end
  grid:fill_box({ 13, 0, back }, { 34, 23, back }, BEAM)
  grid:clear_box({ 15, 0, back }, { 32, 21, back })
  return grid:fill_box({ 1, 0, 46 }, { 12, 9, 62 }, HAY)
end

return mortar.scene {
  title = "Burning barn",
  world = function(params)
    return { wind = params.wind, debris = { max_bodies = 200, min_cells = 4 } }
  end,
  steps = 2100,
  camera = { position = { -9, 4, 11 }, target = { 0, 2.4, 0 } },
  params = {
    wind = { default = { 1, 0, -2 }, unit = "m/s" },
    brigade = { default = 0, min = 0, max = 30, unit = "s", doc = "When it comes; 0 is never." },
  },

  setup = function(scene)
    local world = scene.world
    world:add_body {}:add_plane {}
    local shape = world:add_body { position = { -WIDTH / 20, 0, -LENGTH / 20 } }
      :add_volume { grid = barn(), palette = palette, stress = true }
    scene.data.roof = shape:pin(shape:cell_center(WIDTH // 2, EAVES + 11, LENGTH // 2))
    scene.data.most_flames = 0
    world:ignite { position = { -1.4, 0.9, 2.6 }, radius = 0.4 }

    if scene.params.brigade > 0 then
      scene:start(function()
        scene:wait(scene.params.brigade)
        world:extinguish { radius = 10 }
      end)
    end
  end,

  tick = function(scene)
    if scene.step % 30 == 0 then
      local flames = #scene.world:fires()
      scene.data.most_flames = math.max(scene.data.most_flames, flames)
      scene:track("flames", flames)
    end
  end,

  measure = function(scene)
    return {
      ridge_height = scene.data.roof:position().y,
      most_flames = scene.data.most_flames,
      flames = #scene.world:fires(),
    }
  end,
}
