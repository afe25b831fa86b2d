-- One small job alone, and then among a million static shapes and a hundred thousand sleepers, in a
-- world with twice that room. What stands by should add nothing to a step.
local common = require "mortar_app.scenes.common"

local BALLS, RADIUS = 100, 0.25
local SIDE = 1000 -- static boxes along each edge of their field
local SLEEPERS = 100000

---Perfectly elastic, and so far apart that they never meet.
local function add_balls(world, balls, first, last)
  for i = first, last do
    balls[i] = assert(world:add_body{
      type = "dynamic", enable_sleep = false,
      position = { -2 - 2 * (i % 10), 1 + i % 7 / 4, 2 * (i // 10) },
    })
    assert(balls[i]:add_sphere{ radius = RADIUS, restitution = 1 })
  end
end

local function add_field(world)
  for i = 0, SIDE * SIDE - 1 do
    common.add_fixed_box(world, { 2 + 2 * (i % SIDE), 0.5, 2 * (i // SIDE) }, { 0.5, 0.5, 0.5 })
  end
  for i = 0, SLEEPERS - 1 do
    local body = assert(world:add_body{
      type = "dynamic", position = { 2 + 2 * (i % SIDE), 1.25, 2 * (i // SIDE) },
    })
    assert(body:add_box{ half_extents = { 0.25, 0.25, 0.25 } })
  end
end

---@param add_scenery? fun(world: mortar.World)
---@return mortar_app.Run
local function bounce(world, add_scenery)
  common.add_fixed_box(world, { -12, -1, 10 }, { 12, 1, 12 })
  -- Half on either side of the scenery's slots, which is the worst place for them.
  local balls = {}
  add_balls(world, balls, 1, BALLS // 2)
  if add_scenery then
    add_scenery(world)
  end
  add_balls(world, balls, BALLS // 2 + 1, BALLS)
  assert(world:run(60)) -- the sleepers fall asleep
  return {
    judge = function()
      local mean, lowest = common.heights(balls)
      local awake = world:counters().awake_body_count
      return { mean_height = mean, lowest = lowest, awake = awake },
        awake ~= BALLS and ("%d bodies are awake, not %d"):format(awake, BALLS)
          or lowest < 0.8 * RADIUS and ("a ball has sunk to %.3f"):format(lowest)
          or nil
    end,
  }
end

---@type table<string, mortar_app.Scene>
return {
  none = {
    name = "balls",
    summary = "100 bouncing balls, in a world with just the room for them.",
    steps = 3000,
    world = { body_capacity = 128, shape_capacity = 128 },
    build = function(world)
      return bounce(world)
    end,
  },
  million = {
    name = "balls_in_scenery",
    summary = "The same, beside a million static boxes and 100,000 sleeping ones.",
    steps = 3000,
    world = { body_capacity = 2200000, shape_capacity = 2200000, pair_capacity = 1 << 20 },
    build = function(world)
      return bounce(world, add_field)
    end,
  },
}
