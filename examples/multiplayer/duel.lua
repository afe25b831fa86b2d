-- Two gunners shell one brick wall from opposite sides. Each aims along it, and fires.
local mortar = require "mortar"

local SIDES = { -1, 1 }

---@param world mortar.World
---@param side number
---@param aim number metres along the wall
local function fire(world, side, aim)
  local hit = world:cast_ray({ aim, 0.7, 6 * side }, { 0, 0, -12 * side })
  if hit then
    world:blast { position = hit.point, voxel_carve = 0.9, shatter = 0.4, impulse_per_area = 3000 }
  end
end

return mortar.scene {
  title = "Duel",
  world = { debris = { max_bodies = 150, min_cells = 4 } },
  steps = 360,
  camera = { position = { 7, 4, 9 }, target = { 0, 1, 0 } },
  input = {
    aim1 = { default = 0, min = -4, max = 4 },
    aim2 = { default = 0, min = -4, max = 4 },
    fire1 = { default = false, pulse = true, key = "space" },
    fire2 = { default = false, pulse = true },
  },

  setup = function(scene)
    scene.world:add_body {}:add_plane {}
    scene.data.wall = scene.world:add_body { position = { -4, 0, -0.2 } }:add_volume {
      grid = mortar.grid(80, 25, 4):fill_box({ 0, 0, 0 }, { 79, 24, 3 }, 1),
      palette = { { material = "brick" } },
    }
  end,

  tick = function(scene)
    for player, side in ipairs(SIDES) do
      if scene.input["fire" .. player] then
        fire(scene.world, side, scene.input["aim" .. player])
      end
    end
  end,

  measure = function(scene)
    return { cells = scene.data.wall:voxel_count() }
  end,
}
