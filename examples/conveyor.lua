-- A conveyor carries crates to its end, where they drop through a sensor that counts them.
--
--   mortar run examples/conveyor.lua
local mortar = require "mortar"

local world = mortar.world{}
world:add_body{}:add_plane{}

-- The belt itself never moves: its surface does.
world:add_body{ position = { 4, 1.9, 0 } }:add_box{
  half_extents = { 4, 0.1, 0.5 }, friction = 0.9, surface_velocity = { 1.5, 0, 0 },
}
local counter = world:add_body{ position = { 8.8, 1.4, 0 } }:add_box{
  half_extents = { 0.8, 0.05, 1 }, is_sensor = true,
}

local delivered, hardest = 0, 0
world:run(720, {
  each = function(_, step)
    if step % 60 == 0 and step <= 300 then
      world:add_body{ type = "dynamic", position = { 0.5, 2.2, 0 } }:add_box{
        half_extents = { 0.15, 0.15, 0.15 }, mass = 8, enable_hit_events = true,
      }
    end
    for _, event in ipairs(world:sensor_events()) do
      if event.shape_a == counter and event.type == "begin" then
        delivered = delivered + 1
      end
    end
    for _, hit in ipairs(world:hit_events()) do
      hardest = math.max(hardest, hit.speed)
    end
  end,
})
print(("%d crates delivered; the hardest landing was at %.1f m/s"):format(delivered, hardest))
return delivered, hardest
