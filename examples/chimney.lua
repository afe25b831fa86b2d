-- A brick chimney is felled like a tree. A notch is cut in one side, a course at a time, until the
-- brick that is left gives way; the stack then falls towards the notch.
local mortar = require "mortar"

local CELL, HEIGHT, FOOT, TOP, WALL = 0.2, 140, 8.5, 5.5, 2 -- all but the first in cells
local MIDDLE, NOTCH_BOTTOM, NOTCH_TOP = 9, 4, 14

local BRICK, BAND, SOOT = 1, 2, 3
local function hard_brick(color)
  return { material = "brick", strength = 12e6, color = color }
end
local palette = {
  [BRICK] = hard_brick "#a8553c", [BAND] = hard_brick "#e2d8c4", [SOOT] = hard_brick "#3a3230",
}

local function chimney()
  local grid = mortar.grid(2 * MIDDLE + 1, HEIGHT, 2 * MIDDLE + 1)
  for y = 0, HEIGHT - 1 do
    local is_crown = y >= HEIGHT - 4
    local inner = FOOT + (TOP - FOOT) * y / HEIGHT - WALL
    local outer = inner + WALL + (is_crown and 1 or 0)
    local value = is_crown and SOOT or y % 30 >= 27 and BAND or BRICK
    for x = -MIDDLE, MIDDLE do
      for z = -MIDDLE, MIDDLE do
        local radius = math.sqrt(x * x + z * z)
        if inner < radius and radius <= outer then
          grid:set_voxel(MIDDLE + x, y, MIDDLE + z, value)
        end
      end
    end
  end
  return grid
end

return mortar.scene {
  title = "Felling a chimney",
  world = { recipe = mortar.recipes.voxels { min_cells = 3 }, debris = { max_bodies = 500 } },
  steps = 720,
  camera = { position = { 8, 9, 56 }, target = { 12, 13, 0 } },
  params = {
    depth = { default = 13, min = 0, max = 16, type = "integer", unit = "cells",
      doc = "The cutting stops here, if the chimney still stands." },
  },

  setup = function(scene)
    local world, data = scene.world, scene.data
    local corner = -(MIDDLE + 0.5) * CELL
    world:add_body {}:add_plane {}
    local stack = world:add_body { position = { corner, 0, corner } }:add_volume {
      grid = chimney(), cell_size = CELL, palette = palette, stress = true, impact_damage = true,
    }
    data.stack, data.depth = stack, 0

    scene:start(function()
      while data.depth < scene.params.depth and stack:voxel(MIDDLE, HEIGHT - 1, MIDDLE + 5) do
        local x = MIDDLE + 8 - data.depth
        stack:clear_box({ x, NOTCH_BOTTOM, 0 }, { x, NOTCH_TOP, 2 * MIDDLE })
        data.depth = data.depth + 1
        scene:wait(0.2)
      end
    end)
  end,

  tick = function(scene)
    scene:track("stress", scene.data.stack:stress_summary().peak)
  end,

  measure = function(scene)
    local moment, mass, top = mortar.vec3(), 0, 0
    for _, body in ipairs(scene.world:bodies()) do
      if body:type() == "dynamic" then
        moment, mass = moment + body:world_center() * body:mass(), mass + body:mass()
        top = math.max(top, body:world_center().y)
      end
    end
    local center = mass > 0 and moment / mass or moment
    return {
      notch_depth = scene.data.depth, fallen_tonnes = mass / 1000, highest_piece = top,
      rubble_x = center.x, rubble_z = center.z,
    }
  end,
}
