-- A roller is driven across a concrete bridge. A light one gets over. A heavy one makes the span
-- groan as it nears the middle, and then takes it down into the gorge.
local mortar = require "mortar"

local CELL, SPAN, WIDTH, DEPTH, BANK = 0.2, 64, 16, 30, 40 -- all but the first in cells
local DECK_TOP, SPEED = (DEPTH + 4) * CELL, 3

local DECK, GIRDER, RAIL, ROCK, GRASS = 1, 2, 3, 4, 5
local palette = {
  [DECK] = { material = "concrete", color = "#6c6c70" },
  [GIRDER] = { material = "concrete", color = "#cfc8b8" },
  [RAIL] = { material = "wood", color = "#c8452f" },
  [ROCK] = "rock",
  [GRASS] = "grass",
}

local function bridge()
  local last = SPAN + 3
  local grid = mortar.grid(last + 1, 9, WIDTH):fill_box({ 0, 3, 0 }, { last, 3, WIDTH - 1 }, DECK)
  for _, z in ipairs { 0, 7, WIDTH - 2 } do
    grid:fill_box({ 0, 0, z }, { last, 2, z + 1 }, GIRDER)
  end
  -- A railing in one length would be bent with the span, and crack first.
  for _, z in ipairs { 0, WIDTH - 1 } do
    for x = 2, last - 4, 6 do
      grid:fill_box({ x + 2, 4, z }, { x + 2, 7, z }, RAIL)
      grid:fill_box({ x, 8, z }, { x + 4, 8, z }, RAIL)
    end
  end
  return grid
end

-- The bridge lies on a ledge, two cells long, with a cell of play behind it.
local function add_bank(world, turn)
  local grid = mortar.grid(BANK, DEPTH + 4, 60)
    :fill_box({ 0, 0, 0 }, { BANK - 1, DEPTH - 1, 59 }, ROCK)
    :fill_box({ 3, DEPTH, 0 }, { BANK - 1, DEPTH + 3, 59 }, GRASS)
    :fill_box({ 3, DEPTH, 22 }, { BANK - 1, DEPTH + 3, 37 }, DECK)
  world:add_body { rotation = mortar.quat.axis_angle({ 0, 1, 0 }, turn) }:add_volume {
    grid = grid, cell_size = CELL, palette = palette, local_position = { SPAN * CELL / 2, 0, -6 },
  }
end

return mortar.scene {
  title = "Bridge under a load",
  steps = 540,
  camera = { position = { -5, 12, 24 }, target = { 0, 4.5, 0 } },
  params = { tonnes = { default = 30, min = 0.1, max = 100, unit = "t" } },

  setup = function(scene)
    local world, data = scene.world, scene.data
    world:add_body {}:add_plane {}
    add_bank(world, 0)
    add_bank(world, math.pi)
    local corner = { -(SPAN / 2 + 2) * CELL, DEPTH * CELL, -WIDTH * CELL / 2 }
    data.span = world:add_body { position = corner }:add_volume {
      grid = bridge(), cell_size = CELL, palette = palette, support = "touch", stress = true,
    }
    data.roller = world:add_body {
      type = "dynamic", position = { -SPAN * CELL / 2 - 3, DECK_TOP + 0.9, 0 },
      linear_velocity = { SPEED, 0, 0 }, tags = { "#e8b020" },
    }
    data.roller:add_capsule {
      radius = 0.9, center1 = { 0, 0, -0.4 }, center2 = { 0, 0, 0.4 },
      mass = 1000 * scene.params.tonnes,
    }
    data.greatest = 0
  end,

  tick = function(scene)
    local data = scene.data
    local position = data.roller:position()
    if not data.broke_at then
      local speed = position.x < SPAN * CELL / 2 + 3 and SPEED or 0
      data.roller:set_linear_velocity { speed, data.roller:linear_velocity().y, 0 }
      data.roller:set_angular_velocity { 0, 0, -speed / 0.9 }
      data.greatest = math.max(data.greatest, data.span:stress_summary().peak)
    end
    for _, event in ipairs(scene.world:stress_events()) do
      local key = event.type == "break" and "broke_at" or "warned_at"
      data[key] = data[key] or scene.time
    end
    scene:track("stress", data.span:stress_summary().peak)
  end,

  measure = function(scene)
    local data, position = scene.data, scene.data.roller:position()
    return {
      greatest_stress = data.greatest, warned_at = data.warned_at, broke_at = data.broke_at,
      load_x = position.x, load_y = position.y,
    }
  end,
}
