-- The scene of the retune benchmark: ten towers, blown up a second apart.
local mortar = require "mortar"

local tower_count, spacing = 10, 12

return mortar.scene{
  steps = 600,
  params = { last_power = { default = 3000, min = 0, max = 20000 } },
  setup = function(scene)
    local world = scene.world
    world:add_body{}:add_plane{}
    local grid = mortar.grid(16, 60, 16):fill_box({ 0, 0, 0 }, { 15, 59, 15 }, 1)
    for tower = 1, tower_count do
      world:add_body{ position = { spacing * tower - 0.8, 0, -0.8 } }:add_volume{ grid = grid }
    end
    scene:start(function()
      for tower = 1, tower_count do
        world:blast{
          position = { spacing * tower + 0.3, 0.8, 0 }, voxel_carve = 1.5, shatter = 0.3,
          impulse_per_area = tower < tower_count and 3000 or scene.params.last_power, seed = tower,
        }
        scene:wait(1)
      end
    end)
  end,
}
