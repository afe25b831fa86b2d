-- A walk through a yard: up voxel stairs, over a gap on a moving platform, through a crawlway and a
-- heap of crates, and onto a floor that is blown away. It walks by itself until a key is pressed.
--
--   mortar view examples/character.lua
local mortar = require "mortar"

local vec3 = mortar.vec3
local SPEED, JUMP_SPEED = 3, 4.5
local BRICK, CONCRETE, WOOD = 1, 2, 3
local palette = { "brick", "concrete", "wood" }

-- In cells of 10 cm, along x: stairs and a landing, a gap, and a deck on posts with a crawlway.
local function yard()
  local grid = mortar.grid(170, 36, 20)
  for step = 0, 7 do
    grid:fill_box({ 3 * step, 2 * step, 0 }, { 39, 2 * step + 1, 19 }, CONCRETE)
  end
  grid:fill_box({ 90, 0, 0 }, { 119, 15, 19 }, CONCRETE)
  grid:fill_box({ 104, 16, 0 }, { 113, 33, 19 }, BRICK):clear_box({ 104, 16, 3 }, { 113, 27, 16 })
  grid:fill_box({ 120, 15, 0 }, { 169, 15, 19 }, WOOD)
  for _, z in ipairs { 0, 18 } do
    grid:fill_box({ 168, 0, z }, { 169, 14, z + 1 }, WOOD)
  end
  return grid
end

-- It rests for a second at each end.
local function ferry_x(time)
  local phase = math.abs((time + 1) % 6 - 3)
  return 5 + 3 * (1 - math.min(math.max((phase - 0.5) / 2, 0), 1))
end

local function tour(scene)
  local data, hero = scene.data, scene.data.hero
  local function walk_to(x)
    data.wish = vec3(1, 0, 0)
    scene:wait_until(function() return hero:position().x >= x end)
    data.wish = vec3(0, 0, 0)
  end
  walk_to(3.5)
  scene:wait_until(function() return data.ferry:position().x < 5.01 end)
  walk_to(5)
  scene:wait_until(function() return data.ferry:position().x > 7.99 end)
  walk_to(9.7)
  data.crouches = true
  walk_to(12)
  data.crouches = false
  walk_to(15)
  if not data.is_played then
    scene.world:blast { position = hero:position() - vec3(0, 0.9, 0), voxel_carve = 1.6,
      impulse_per_area = 60, shatter = 0.4 }
    data.lost_its_floor = not hero:is_grounded()
  end
  scene:wait(1)
  data.crouches = true
  walk_to(17.6)
  data.crouches = false
  walk_to(19)
end

return mortar.scene {
  title = "A walk through the yard",
  steps = 1020,
  input = {
    right = { default = 0, min = -1, max = 1, keys = { "a", "d" } },
    forward = { default = 0, min = -1, max = 1, keys = { "s", "w" } },
    jump = { default = false, key = "space", pulse = true },
    crouch = { default = false, key = "c" },
  },

  setup = function(scene)
    local world, data = scene.world, scene.data
    world:add_body {}:add_plane {}
    world:add_body { position = { 0, 0, -1 } }:add_volume { grid = yard(), palette = palette }
    data.ferry = world:add_body { type = "kinematic", position = { ferry_x(0), 1.5, 0 },
      tags = { "#d9a521" } }
    data.ferry:add_box { half_extents = { 0.98, 0.1, 1 } }
    for i = 0, 5 do
      local position = { 13.2 + i % 2 * 0.1, 1.8 + i // 3 * 0.4, i % 3 * 0.45 - 0.5 }
      world:add_body { type = "dynamic", position = position, tags = { "#a9793f" } }
        :add_box { half_extents = { 0.2, 0.2, 0.2 }, mass = 6 }
    end
    data.hero = world:add_character { position = { -2, 0.91, 0 } }
    data.hero:body():set_tags { "#2f6fd0" }
    data.wish, data.crouches, data.highest = vec3(0, 0, 0), false, 0
    scene:start(function() tour(scene) end)
  end,

  tick = function(scene, dt)
    local data, input, hero = scene.data, scene.input, scene.data.hero
    local keys = vec3(input.right, 0, -input.forward)
    data.is_played = data.is_played or keys:length() > 0 or input.jump or input.crouch
    local wish, crouches = data.wish, data.crouches
    if data.is_played then
      wish, crouches = keys / math.max(keys:length(), 1), input.crouch
    end

    hero:set_crouched(crouches) -- under a roof it is refused, and is asked again on the next tick
    local speed = hero:is_crouched() and SPEED / 2 or SPEED
    hero:walk(wish * speed, input.jump and JUMP_SPEED or 0, dt)
    data.ferry:set_target_transform({ ferry_x(scene.time), 1.5, 0 }, { 0, 0, 0, 1 })

    data.highest = math.max(data.highest, hero:position().y)
    scene:set_camera { position = hero:position() + vec3(-2, 2.5, 8), target = hero:position() }
  end,

  measure = function(scene)
    local data = scene.data
    return { x = data.hero:position().x, y = data.hero:position().y, highest = data.highest,
      lost_its_floor = data.lost_its_floor or false }
  end,
}
