-- A hanging net of spheres that never touch: the cost of joints, and little else. It is Box3D's
-- scene of the same name, so that the times compare.
local common = require "mortar_app.scenes.common"

local SIDE = 100

local function join(world, first, second)
  local anchor = first:position():lerp(second:position(), 0.5)
  assert(world:add_joint{ type = "spherical", body_a = first, body_b = second, anchor = anchor })
end

---@type table<string, mortar_app.Scene>
return {
  grid = {
    name = "joint_grid",
    summary = "A net of 10,000 spheres and 19,800 joints.",
    steps = 100,
    skips_first_step = true,
    world = { enable_sleep = false, joint_capacity = 2 * SIDE * SIDE },
    build = function(world)
      local knots, hanging = {}, {}
      for column = 0, SIDE - 1 do
        for row = 0, SIDE - 1 do
          local knot = assert(world:add_body{
            type = row == 0 and "static" or "dynamic", position = { column, -row, 0 },
          })
          assert(knot:add_sphere{ radius = 0.4, category_bits = 2, mask_bits = ~2 })
          if row > 0 then
            hanging[#hanging + 1] = knot
            join(world, knots[#knots], knot)
          end
          if column > 0 then
            join(world, knots[#knots + 1 - SIDE], knot)
          end
          knots[#knots + 1] = knot
        end
      end
      return {
        judge = function()
          local mean = common.heights(hanging)
          return { mean_height = mean }, common.off_target("the mean height", mean, -50.1, 0.2)
        end,
      }
    end,
  },
}
