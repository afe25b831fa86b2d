-- A rope bridge hangs between two stone towers, with a crate on its deck and a flag in the wind. A
-- charge cuts one tower; the deck's ties ride the falling stone down, towards a mat of jelly.
local mortar = require "mortar"

local CELL, SPAN, HEIGHT = 0.25, 7, 4
local COLUMNS, ROWS = 21, 5

local function add_tower(world, x)
  local grid = mortar.grid(4, HEIGHT / CELL, 8)
  grid:fill_box({ 0, 0, 0 }, { 3, HEIGHT / CELL - 1, 7 }, 1)
  local tower = world:add_body { position = { x - 0.5, 0, -1 } }
  tower:add_volume {
    grid = grid, cell_size = CELL, palette = { { material = "brick", color = "#b9ad98" } },
  }
  return tower
end

local function add_deck(world, towers)
  local deck = world:add_cloth {
    position = { 0, HEIGHT - 0.1, 0 }, width = SPAN, length = 1.4, columns = COLUMNS, rows = ROWS,
    mass = 60, color = "#9a6b3f",
  }
  for row = 0, ROWS - 1 do
    deck:attach(row * COLUMNS + 1, towers[1])
    deck:attach(row * COLUMNS + COLUMNS, towers[2])
  end
  return deck
end

local function add_rails(world, towers)
  for _, z in ipairs { -0.9, 0.9 } do
    local rail = world:add_rope {
      from = { -SPAN / 2, HEIGHT, z }, to = { SPAN / 2, HEIGHT, z }, length = SPAN + 0.1,
      segments = 20, radius = 0.03, color = "#d8c48c",
    }
    rail:attach(1, towers[1])
    rail:attach(21, towers[2])
  end
end

local function add_flag(world, x)
  world:add_body { position = { x, HEIGHT, 0 } }
    :add_capsule { radius = 0.04, center1 = { 0, 0, 0 }, center2 = { 0, 2.4, 0 } }
  local flag = world:add_cloth {
    position = { x + 0.81, HEIGHT + 1.9, 0 }, rotation = mortar.quat.euler(math.pi / 2, 0, 0),
    width = 1.5, length = 0.9, columns = 11, rows = 7, mass = 0.15, color = "#2f6fc0",
  }
  for row = 0, 6 do
    flag:pin(row * 11 + 1)
  end
end

return mortar.scene {
  title = "Rope bridge",
  world = { wind = { 7, 0, 2 } },
  steps = 360,
  camera = { position = { 5, 6.5, 12 }, target = { 0, 2.8, 0 } },
  params = {
    load = { default = 80, min = 1, max = 1000, unit = "kg" },
    fuse = { default = 2.5, min = 0, max = 60, unit = "s" },
  },

  setup = function(scene)
    local world, data = scene.world, scene.data
    world:add_body {}:add_plane {}
    data.towers = { add_tower(world, -SPAN / 2 - 0.5), add_tower(world, SPAN / 2 + 0.5) }
    data.deck = add_deck(world, data.towers)
    add_rails(world, data.towers)
    add_flag(world, -SPAN / 2 - 0.5)
    world:add_jelly {
      position = { 0, 0.42, 0 }, half_extents = { 1.2, 0.4, 1.2 }, resolution = 6, density = 300,
      color = "#58b368",
    }
    data.crate = world:add_body { type = "dynamic", position = { 0, HEIGHT + 0.4, 0 } }
    data.crate:add_box { half_extents = { 0.4, 0.4, 0.4 }, mass = scene.params.load }

    scene:start(function()
      scene:wait(scene.params.fuse)
      data.borne_at = data.crate:position().y
      for _, z in ipairs { -0.6, 0.6 } do
        world:blast {
          position = { SPAN / 2 + 0.3, 1.2, z }, voxel_carve = 2.4, impulse_per_area = 400,
        }
      end
    end)
  end,

  measure = function(scene)
    local data = scene.data
    local holder = data.deck:attached_body(COLUMNS)
    return {
      borne_at = data.borne_at or 0,
      crate_height = data.crate:position().y,
      tie_height = data.deck:particle(COLUMNS).y,
      rides_rubble = holder and holder ~= data.towers[2] and 1 or 0,
    }
  end,
}
