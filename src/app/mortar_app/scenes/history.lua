-- What a rollback costs. Each step is taken twice: a checkpoint, the step, a hash, a restore, and
-- the step again. So the restore always has a whole step to undo, and the last few checkpoints are
-- kept, as a networked game would keep them.
local mortar = require "mortar"
local rubble = require "mortar_app.scenes.rubble"
local town = require "mortar_app.scenes.town"

local KEPT = 8

---@class mortar_app.Rollbacks
---@field before_step fun(step: integer)
---@field judge fun(): table<string, number>, string? the mean milliseconds of each part

---@param world mortar.World
---@param run mortar_app.Run
---@param clock fun(): number
---@return mortar_app.Rollbacks
local function roll_back_each_step(world, run, clock)
  local seconds = { checkpoint = 0, step = 0, hash = 0, restore = 0 }
  local kept, count, expected, fault = { world:checkpoint() }, 0, world:hash(), nil
  local function timed(part, action, ...)
    local start = clock()
    local result = assert(action(world, ...))
    seconds[part] = seconds[part] + clock() - start
    return result
  end
  local function replace_checkpoint(_, place)
    if kept[place] then
      kept[place]:destroy()
    end
    kept[place] = world:checkpoint()
    return kept[place]
  end

  return {
    before_step = function(step)
      if world:hash() ~= expected then
        fault = fault or ("step %d went another way after its restore"):format(step - 1)
      end
      run.before_step(step)
      local checkpoint = timed("checkpoint", replace_checkpoint, step % KEPT + 1)
      timed("step", world.step, 1 / 60, 4)
      expected = timed("hash", world.hash)
      timed("restore", world.restore, checkpoint)
      count = step
    end,
    judge = function()
      local means = {}
      for part, total in pairs(seconds) do
        means[part] = 1000 * total / count
      end
      means.rollback = means.checkpoint + means.hash + means.restore
      return means, fault
    end,
  }
end

local function measure_town(scene, setting, steps)
  local world <close> = assert(mortar.world(scene.world))
  local rollbacks = roll_back_each_step(world, scene.build(world, setting), setting.clock)
  for step = 1, steps do
    rollbacks.before_step(step)
    assert(world:step(1 / 60, 4))
  end
  return rollbacks.judge()
end

---@param world mortar.World
---@param setting mortar_app.Setting
local function build(world, setting)
  local run, message = rubble.pit.build(world, setting)
  if not run then
    return nil, message
  end
  local rollbacks = roll_back_each_step(world, run, setting.clock)
  return {
    before_step = rollbacks.before_step,
    judge = function()
      local figures, fault, steps = {}, nil, world:step_count()
      local function report(name, means, its_fault)
        for part, mean in pairs(means) do
          figures[("%s_%s_ms"):format(name, part)] = mean
        end
        fault = fault or its_fault
      end
      report("rubble", rollbacks.judge())
      report("town_tenth", measure_town(town.tenth, setting, steps))
      report("town", measure_town(town.whole, setting, steps))
      figures.share_of_rubble_step = figures.rubble_rollback_ms / figures.rubble_step_ms
      figures.growth_with_town = figures.town_rollback_ms / figures.town_tenth_rollback_ms
      return figures, fault
    end,
  }
end

---@type mortar_app.Scene
return {
  name = "history",
  summary = "A checkpoint, a hash and a restore on every step of rubble and of both towns.",
  steps = rubble.pit.steps,
  reads_file = true,
  world = rubble.pit.world,
  build = build,
}
