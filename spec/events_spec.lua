local mortar = require "mortar"
local scenery = require "spec.support.scenery"
require "mortar.spec"

local box, ball = scenery.box, scenery.ball
local floored, weightless = scenery.floored, scenery.weightless

-- Runs the world, and returns the events of one stream, each with its step.
local function collect(world, stream, steps)
  local events = {}
  for step = 1, steps do
    world:step()
    for _, event in ipairs(world[stream](world)) do
      event.step = step
      events[#events + 1] = event
    end
  end
  return events
end

local function types(events)
  local list = {}
  for i, event in ipairs(events) do
    list[i] = event.type
  end
  return list
end

describe("contact events", function()
  it("tell of a touch once when it begins, and once when it ends", function()
    local world, floor = floored()
    local cube, shape = box(world, 1, { 0, 1, 0 })
    local events = collect(world, "contact_events", 120)
    assert.same({ "begin" }, types(events))
    assert.near(60 * math.sqrt(2 * 0.5 / 10), events[1].step, 1.5)
    assert.is_true(events[1].shape_a == floor and events[1].shape_b == shape)
    assert.is_true(events[1].body_a == floor:body() and events[1].body_b == cube)
    cube:set_linear_velocity{ 0, 5, 0 }
    assert.same({ "end" }, types(collect(world, "contact_events", 10)))
  end)

  it("tell of the end of a shape that was destroyed, in the next step", function()
    local world = floored()
    local cube, shape = box(world, 1, { 0, 0.5, 0 })
    world:run(5)
    cube:destroy()
    local events = collect(world, "contact_events", 2)
    assert.same({ "end" }, types(events))
    assert.equal(shape, events[1].shape_b)
  end)

  it("do not tell of a fast body that only passes near another", function()
    local world = weightless()
    ball(world, 0.5, { 0, 0, 0 })
    ball(world, 0.5, { -3, 1.1, 0 }, { linear_velocity = { 30, 0, 0 } })
    assert.same({}, collect(world, "contact_events", 12))
  end)
end)

describe("a sensor", function()
  it("tells of a body that passes through it, and leaves its motion alone", function()
    local world = weightless()
    local body = ball(world, 0.5, { -3, 0, 0 }, { linear_velocity = { 6, 0, 0 } })
    local _, sensor = box(world, 2, { 0, 0, 0 }, { type = "static" }, { is_sensor = true })
    local events = collect(world, "sensor_events", 60)
    assert.same({ "begin", "end" }, types(events))
    assert.near(15 + 1, events[1].step, 1)
    assert.near(45 + 1, events[2].step, 1)
    assert.is_true(events[1].shape_a == sensor and events[2].body_b == body)
    assert.near_vec({ 3, 0, 0 }, body:position(), 1e-5)
    assert.same({}, world:contact_events())
  end)

  it("is shape_a on a moving body too, and senses static and kinematic shapes", function()
    local world = weightless()
    local _, sensor = ball(world, 0.5, { 0, 0, 0 }, { linear_velocity = { 6, 0, 0 } },
      { is_sensor = true })
    local wall = box(world, 1, { 2, 0, 0 }, { type = "static" })
    local lift = box(world, 1, { 5, 0, 0 }, { type = "kinematic" })
    local events = collect(world, "sensor_events", 70)
    assert.same({ "begin", "end", "begin", "end" }, types(events))
    assert.is_true(events[1].shape_a == sensor and events[1].body_b == wall)
    assert.is_true(events[3].shape_a == sensor and events[3].body_b == lift)
  end)

  it("senses a sleeper without waking it, as it comes and goes", function()
    local world = floored()
    local cube = box(world, 1, { 0, 0.5, 0 })
    scenery.settle(world)
    local zone = box(world, 3, { 0, 2, 0 }, { type = "static" }, { is_sensor = true })
    assert.same({ "begin" }, types(collect(world, "sensor_events", 3)))
    local saved = world:snapshot()
    zone:set_transform({ 0, 2.51, 0 }, { 0, 0, 0, 1 })
    assert.same({ "end" }, types(collect(world, "sensor_events", 3)))
    assert(world:restore(saved))
    assert.same({}, collect(world, "sensor_events", 3))
    zone:destroy()
    assert.same({ "end" }, types(collect(world, "sensor_events", 3)))
    assert.is_false(cube:is_awake())
  end)

  it("does not sense another sensor, or what its filter leaves out", function()
    local world = weightless()
    box(world, 4, { 0, 0, 0 }, { type = "static" }, { is_sensor = true, mask_bits = 1 })
    ball(world, 0.2, { 1, 0, 0 }, {}, { is_sensor = true })
    ball(world, 0.2, { -1, 0, 0 }, {}, { category_bits = 2 })
    assert.same({}, collect(world, "sensor_events", 3))
  end)

  it("stops no bullet", function()
    local world = weightless()
    box(world, 1, { 2, 0, 0 }, { type = "static" }, { is_sensor = true })
    local shot = ball(world, 0.05, { 0, 0, 0 },
      { linear_velocity = { 300, 0, 0 }, enable_bullet = true })
    world:step()
    assert.near(5, shot:position().x, 1e-4)
  end)
end)

describe("hit events", function()
  local function drop(height, shape_fields, world_fields)
    local world = floored(world_fields)
    shape_fields.mass = 3
    ball(world, 0.5, { 2, 0.5 + height, 0 }, {}, shape_fields)
    return collect(world, "hit_events", 90)
  end

  it("give the point, the normal, the speed and the impulse", function()
    local hits = drop(5, { enable_hit_events = true })
    assert.equal(1, #hits)
    assert.near_vec({ 2, 0, 0 }, hits[1].point, 0.02)
    assert.near_vec({ 0, 1, 0 }, hits[1].normal)
    assert.near(10, hits[1].speed, 0.2)
    assert.near(3 * 10, hits[1].impulse, 1)
  end)

  it("count a bounce in the impulse", function()
    assert.near(3 * 15, drop(5, { enable_hit_events = true, restitution = 0.5 })[1].impulse, 1.5)
  end)

  it("come only when asked for, and above the threshold", function()
    assert.same({}, drop(5, {}))
    assert.same({}, drop(0.03, { enable_hit_events = true }))
    assert.equal(1, #drop(0.03, { enable_hit_events = true }, { hit_event_threshold = 0.5 }))
  end)
end)

describe("a vetoed contact", function()
  it("gives no impulse in that step, and replays", function()
    local world, floor = floored()
    local cube, shape = box(world, 1, { 0, 0.5, 0 })
    local other = box(world, 1, { 3, 0.5, 0 })
    world:run(10)
    local recording = world:record()
    for _ = 1, 10 do
      world:step_with_vetoes(1 / 60, 4, { shape, floor })
    end
    assert.near(0.5 - scenery.fall(10), cube:position().y, 0.001)
    assert.near(0.5, other:position().y, 0.001)
    world:run(60)
    assert.near(0.5, cube:position().y, 0.002)
    local replay = recording:stop()
    assert.equal(70, replay.steps)
    assert.is_true(replay:verify())
  end)
end)

describe("a heap of 400 cubes with a blast midway", function()
  local function history(fields)
    local world, log = floored(fields), {}
    for i = 0, 399 do
      box(world, 0.5, { i % 8 * 0.52 + i // 64 * 0.05, 0.3 + i // 64 * 0.55, i // 8 % 8 * 0.52 })
    end
    for step = 1, 120 do
      if step == 60 then
        world:explode{ position = { 2, 0.5, 2 }, radius = 3, impulse_per_area = 3 }
      end
      world:step()
      local line = { world:hash(), world:counters().pairs_dropped }
      for _, event in ipairs(world:contact_events()) do
        line[#line + 1] = event.type .. event.shape_a:id() .. "/" .. event.shape_b:id()
      end
      log[step] = table.concat(line, " ")
    end
    return log, world:counters().pairs_dropped
  end

  for _, capacity in ipairs{ 0, 900 } do
    it("has the same hashes and events on any workers, with pair_capacity " .. capacity, function()
      local expected, dropped = history{ pair_capacity = capacity }
      assert.equal(capacity > 0, dropped > 0)
      for _, workers in ipairs{ 2, 3, 8 } do
        assert.same(expected, (history{ pair_capacity = capacity, workers = workers }))
      end
    end)
  end
end)

describe("a full pair table", function()
  it("keeps the pairs of the lowest shapes, and counts the rest in each step", function()
    local world, cubes = floored{ pair_capacity = 3, enable_sleep = false }, {}
    for i = 1, 5 do
      cubes[i] = box(world, 1, { 3 * i, 0.5, 0 })
    end
    world:run(10)
    assert.equal(2 * 10, world:counters().pairs_dropped)
    for i, cube in ipairs(cubes) do
      assert.near(i <= 3 and 0.5 or 0.5 - scenery.fall(10), cube:position().y, 0.001)
    end
    cubes[1]:destroy()
    world:run(60)
    assert.near(0.5, cubes[4]:position().y, 0.002)
    assert.is_true(cubes[5]:position().y < -5)
  end)
end)

describe("rebuilding the broad phase", function()
  it("changes no result", function()
    local worlds = { floored(), (floored()) }
    for which, world in ipairs(worlds) do
      for i = 0, 59 do
        ball(world, 0.3, { i % 3 * 0.5 + i * 0.01, 0.4 + i // 3 * 0.6, i % 2 * 0.2 })
      end
      world:run(90, { each = which == 2 and function()
        world:rebuild_broadphase()
      end or nil })
    end
    assert.same_world(worlds[1], worlds[2])
    assert.not_equal(mortar.world{}:hash(), worlds[1]:hash())
  end)
end)
