-- Flat pyramids of unit cubes that never sleep: the solver's cost, and little else. The places and
-- sizes are those of Box3D's scenes of the same names, so that the times compare.
local common = require "mortar_app.scenes.common"

local WORLD = { enable_sleep = false, pair_capacity = 131072 }

local function add_pyramid(world, cubes, base, first_x, z)
  for row = 0, base - 1 do
    for column = 0, base - row - 1 do
      local position = { first_x + 0.5 * row + column, 0.5 + row, z }
      local cube = assert(world:add_body{ type = "dynamic", position = position })
      assert(cube:add_box{ half_extents = { 0.5, 0.5, 0.5 }, density = 100, friction = 0.6 })
      cubes[#cubes + 1] = cube
    end
  end
end

---@return mortar_app.Run
local function standing(cubes, height, tolerance)
  return {
    judge = function()
      local mean = common.heights(cubes)
      return { mean_height = mean }, common.off_target("the mean height", mean, height, tolerance)
    end,
  }
end

---@type table<string, mortar_app.Scene>
return {
  large = {
    name = "large_pyramid",
    summary = "One pyramid of 5,050 cubes.",
    steps = 200,
    skips_first_step = true,
    world = WORLD,
    build = function(world)
      local cubes = {}
      common.add_fixed_box(world, { 0, -1, 0 }, { 400, 1, 400 })
      add_pyramid(world, cubes, 100, -49.5, 0)
      return standing(cubes, 33.18, 0.1)
    end,
  },
  many = {
    name = "many_pyramids",
    summary = "196 pyramids of 55 cubes.",
    steps = 100,
    skips_first_step = true,
    world = WORLD,
    build = function(world)
      local cubes = {}
      common.add_fixed_box(world, { 0, -1, 0 }, { 77, 1, 77 })
      for row = 0, 13 do
        for column = 0, 13 do
          add_pyramid(world, cubes, 10, -76 + 11 * column, -76 + 152 * row / 13)
        end
      end
      return standing(cubes, 3.497, 0.005)
    end,
  },
}
