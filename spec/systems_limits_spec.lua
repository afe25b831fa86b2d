-- Characters, vehicles, soft bodies and water, with each field at its least, its default or its
-- most, in seeded mixtures. Whatever they push stays finite and within the speed limit.
local cars = require "support.cars"
local dice = require "support.dice"
local scenery = require "support.scenery"
local sorted_keys = require "support.sorted_keys"

local SPEED_LIMIT = 1e5
local SEEDS = 150

-- Each field's ends. A third of the time it is left at its default.
local RATIO, STIFFNESS = { 0, 1e4 }, { 1e-30, 1e12 }
local FAST = { { 1e5, -1e5, 1e5 }, { 0, -1e5, 0 } }
local ENDS = {
  body = { linear_velocity = FAST, angular_velocity = FAST, gravity_scale = { -1e4, 1e4 } },
  character = { radius = { 0.01, 1e4 }, half_height = { 0, 1e4 }, mass = { 1e-6, 1e20 },
    step_height = { 0, 1e4 }, snap_distance = { 0, 1e4 }, push_force = { 0, 1e20 } },
  wheel = { radius = { 0.001, 1e4 }, suspension_length = { 1e-30, 1e4 },
    stiffness = { 1e-30, 1e20 }, damping_ratio = RATIO, friction = RATIO },
  vehicle = { type = { "tank", "bike" }, engine_torque = { 1e-30, 1e20 },
    brake_torque = { 1e-30, 1e20 }, final_drive = { 1e-30, 1e4 }, max_rpm = { 1, 1e6 },
    turn_rate = { 0, 1e5 }, leverage = { 0, 1 } },
  soft = { radius = { 0.001, 1e4 }, density = { 0.001, 1e6 }, mass = { 1e-6, 1e20 },
    friction = RATIO, damping = RATIO, air_drag = RATIO, gravity_scale = { -1e4, 1e4 },
    linear_velocity = FAST, stiffness = STIFFNESS },
  water = { density = { 1e-30, 1e6 }, flow = FAST, drag = RATIO, form_drag = RATIO,
    wave_drag = RATIO },
}

local function fields_of(pick, kind, base)
  local fields = base or {}
  for _, name in ipairs(sorted_keys(ENDS[kind])) do
    fields[name] = ENDS[kind][name][pick { 1, 2, 3 }]
  end
  return fields
end

local function add_crate(pick, world, position)
  local crate = pick {
    { 0.002, 1e-5 }, { 1, 1e-5 }, { 0.002, 0.004 }, { 1, 100 }, { 2, 4e6 }, { 1e4, 1e17 },
    { 1e4, 1 }, { { 0.002, 0.002, 0.5 }, 1e-5 },
  }
  return (scenery.box(world, crate[1], position, pick { {}, fields_of(pick, "body") },
    { mass = crate[2] }))
end

-- Each adds a system to a world with two crates, and may return what to do before every step.
local SYSTEMS = {}

function SYSTEMS.characters(pick, world)
  local fields = fields_of(pick, "character", { position = { 0, pick { 0.9, 2 }, 0.5 } })
  local character = assert(world:add_character(fields))
  return function(dt)
    character:walk(pick { { 0, 0, -2 }, { 0, 0, -1e5 }, { 1e5, 0, 1e5 } }, pick { 0, 1e5 }, dt)
  end
end

function SYSTEMS.vehicles(pick, world, _, upper)
  local wheels = cars.four_wheels(fields_of(pick, "wheel"))
  local vehicle =
    assert(world:add_vehicle(fields_of(pick, "vehicle", { chassis = upper, wheels = wheels })))
  return function()
    vehicle:set_commands { throttle = pick { -1, 1, 1 }, steer = pick { -1, 0, 1 },
      brake = pick { 0, 0, 1 } }
  end
end

SYSTEMS["soft bodies"] = function(pick, world, lower, upper)
  local kind = pick {
    { "add_rope", { from = { 0, 0.5, 0 }, to = { 0, pick { 1, 5e3 }, 0 }, segments = 4 } },
    { "add_cloth", { position = { 0, 1, 0 }, columns = 3, rows = 3 } },
    { "add_jelly", { position = { 0, 1, 0 }, resolution = 2 } },
  }
  local soft = assert(world[kind[1]](world, fields_of(pick, "soft", kind[2])))
  assert(soft:attach(1, lower))
  assert(soft:attach(soft:particle_count(), upper))
  return function()
    soft:apply_impulse(2, pick { { 0, 0, 0 }, { 0, 0, 0 }, { 1e25, -1e25, 1e25 } })
    for _, particle in ipairs(soft:particles()) do
      assert.is_true(particle:length() < math.huge)
    end
  end
end

function SYSTEMS.water(pick, world)
  local level = pick { 0.5, 1, 1e15 }
  assert(world:add_water(
    fields_of(pick, "water", { lower = { -1e15, -1e15, -1e15 }, upper = { 1e15, level, 1e15 } })))
end

local function is_held(v)
  return math.abs(v.x) <= SPEED_LIMIT and math.abs(v.y) <= SPEED_LIMIT
    and math.abs(v.z) <= SPEED_LIMIT
end

local function try(system, seed)
  local pick = dice.items(seed, 48271)
  local world = scenery.floored { max_linear_speed = SPEED_LIMIT, max_angular_speed = SPEED_LIMIT,
    wind = pick { { 0, 0, 0 }, FAST[1] } }
  local lower, upper = add_crate(pick, world, { 0, 0.5, 0 }), add_crate(pick, world, { 0, 1.6, 0 })
  local act = system(pick, world, lower, upper)
  local dt, substeps = pick { 1e-4, 1 / 60, 10 }, pick { 1, 4 }
  for _ = 1, 8 do
    if act then
      act(dt)
    end
    assert(world:step(dt, substeps))
    for _, crate in ipairs { lower, upper } do
      assert.is_true(is_held(crate:linear_velocity()) and is_held(crate:angular_velocity()))
      assert.is_true(crate:position():length() < math.huge)
    end
  end
  assert(world:restore(world:snapshot()))
  world:destroy()
end

describe("with fields at their limits, what is pushed stays within the speed limit, for", function()
  for _, name in ipairs { "characters", "vehicles", "soft bodies", "water" } do
    it(name, function()
      for seed = 1, SEEDS do
        local ok, problem = pcall(try, SYSTEMS[name], seed)
        assert(ok, ("seed %d: %s"):format(seed, tostring(problem)))
      end
    end)
  end
end)
