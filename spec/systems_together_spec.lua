-- Where the systems meet: one takes away what another stands on, holds or burns.
local mortar = require "mortar"
local dice = require "support.dice"
local scenery = require "support.scenery"

local vec3 = mortar.vec3

local function timber(body, x, y, z, fields)
  fields = fields or {}
  fields.grid = mortar.grid(x, y, z):fill_box({ 0, 0, 0 }, { x - 1, y - 1, z - 1 }, 1)
  fields.palette = fields.palette or { { material = "wood" } }
  fields.cell_size = 0.2
  return assert(body:add_volume(fields))
end

-- A slab of 1.6 by 0.4 by 2.4 m about `position`, with a wheel under each corner.
local function add_cart(world, position)
  local chassis = world:add_body { type = "dynamic", position = position }
  local slab = timber(chassis, 8, 2, 12,
    { local_position = { -0.8, -0.2, -1.2 }, impact_damage = true, stress = true })
  local wheels = {}
  for i, corner in ipairs { { -1, -1 }, { 1, -1 }, { -1, 1 }, { 1, 1 } } do
    wheels[i] = { position = { 0.7 * corner[1], -0.1, 1.1 * corner[2] }, radius = 0.3,
      drive = true, steer = i <= 2 }
  end
  return assert(world:add_vehicle { chassis = chassis, wheels = wheels }), slab
end

describe("a cut in a disabled body", function()
  it("takes off the wheel and puts out the flame that were there", function()
    local world = scenery.floored()
    local cart, slab = add_cart(world, { 0, 0.6, 0 })
    world:ignite { position = { -0.7, 0.5, -1.1 }, radius = 0.05 }
    assert.equal(1, #world:fires())
    cart:chassis():enable(false)
    slab:clear_box({ 0, 0, 0 }, { 1, 1, 1 })
    assert.is_false(cart:wheels()[1].is_attached)
    assert.is_true(cart:wheels()[2].is_attached)
    assert.equal(0, #world:fires())
    assert.is_true(world:restore(world:snapshot()))
  end)
end)

describe("a cart and a rope that sleep on a floor, with no contact,", function()
  local world, floor, chassis, rope
  before_each(function()
    world = mortar.world {}
    floor = select(2, scenery.box(world, { 20, 1, 20 }, { 0, -0.5, 0 }, { type = "static" }))
    chassis = add_cart(world, { 0, 0.6, 0 }):chassis()
    rope = world:add_rope { from = { 4, 0.1, 0 }, to = { 5, 0.1, 0 }, segments = 4 }
    world:run(300)
    assert.is_false(chassis:is_awake() or rope:is_awake())
  end)
  after_each(function() world:destroy() end)

  it("fall when its filter no longer meets them", function()
    floor:set_filter(0, 0, 0)
    world:run(60)
    assert.is_true(chassis:position().y < -3)
    assert.is_true(rope:particles()[1].y < -1)
  end)

  it("go along when it starts as a belt", function()
    floor:set_surface_velocity { 1, 0, 0 }
    world:run(60)
    assert.near(1, chassis:linear_velocity().x, 0.1)
    assert.near(5, rope:particles()[1].x, 0.3)
  end)
end)

describe("a character that rides", function()
  local function raft_and_rider(world, fields)
    local raft = scenery.box(world, { 6, 0.4, 6 }, { 0, 2, 0 }, fields, { mass = 1e5 })
    local rider = world:add_character { position = { 0, 3.2, 0 }, radius = 0.3, half_height = 0.6 }
    rider:move { 0, -1, 0 }
    assert.equal(raft, rider:ground().body)
    return raft, rider
  end

  it("is left in the air, where it was, by debris that goes during the step", function()
    local world = mortar.world { debris = { lifetime = 0.01 } }
    local raft, rider = raft_and_rider(world, { gravity_scale = 0, linear_velocity = { 3, 0, 0 } })
    local start = rider:position()
    raft:set_debris(true)
    world:step()
    assert.is_false(raft:is_valid() or rider:is_grounded())
    assert.near(0, rider:position():distance(start), 1e-6)
    assert.equal(vec3(0, 0, 0), rider:body():linear_velocity())
  end)

  it("slides along a wall that its platform passes under", function()
    local world = mortar.world {}
    local _, rider = raft_and_rider(world, { type = "kinematic", linear_velocity = { 2, 0, 1 } })
    scenery.box(world, { 0.2, 2, 20 }, { 1.1, 3.3, 0 }, { type = "static" })
    world:run(60)
    assert.near(1 - 0.3, rider:position().x, 0.02)
    assert.near(1, rider:position().z, 0.02)
    assert.is_true(rider:is_grounded())
  end)
end)

describe("a snapshot of vehicles", function()
  it("keeps the one that is left when another's chassis is blown away", function()
    local world = scenery.floored()
    local lost, kept = add_cart(world, { 0, 0.6, 0 }), add_cart(world, { 20, 0.6, 0 })
    kept:set_commands { throttle = 0.5 }
    world:blast { position = { 0, 0.6, 0 }, voxel_carve = 6 }
    assert.is_false(lost:is_valid())
    local twin = mortar.world { snapshot = world:snapshot() }
    assert.equal(1, #twin:vehicles())
    assert.equal(0.5, twin:vehicles()[1]:commands().throttle)
    world:run(30)
    twin:run(30)
    assert.equal(world:hash(), twin:hash())
  end)
end)

describe("a blast's dust", function()
  it("rises from a body that it leaves nothing of", function()
    local function dust_of(body_type)
      local world = scenery.weightless()
      timber(world:add_body { type = body_type }, 5, 5, 5)
      world:blast { position = { 0.5, 0.5, 0.5 }, voxel_carve = 3, dust = true }
      return world:smoke(), world:counters().body_count
    end
    local dust, bodies = dust_of("dynamic")
    assert.equal(0, bodies)
    assert.is_true(#dust > 10)
    assert.same((dust_of("static")), dust)
  end)

  it("does not depend on the carve events before it, which a restore forgets", function()
    local world = mortar.world { fragment_capacity = 2 }
    timber(world:add_body {}, 20, 5, 2, { support = "fixed" })
    for x = 1, 2 do
      world:carve { position = { x, 0.5, 0.2 }, radius = 0.3 }
    end
    local twin = mortar.world { snapshot = world:snapshot(), fragment_capacity = 2 }
    for _, each in ipairs { world, twin } do
      each:explode { position = { 3, 0.5, 0.2 }, voxel_carve = 1, dust = true }
    end
    assert.is_true(#world:smoke() > 0)
    assert.equal(world:hash(), twin:hash())
  end)
end)

describe("a burning bridge over water, with all that can be on it", function()
  local function build()
    local world = scenery.floored {
      body_capacity = 96, shape_capacity = 256, joint_capacity = 8, fragment_capacity = 12,
      brick_capacity = 512, fire_capacity = 24, smoke_capacity = 64,
      debris = { max_bodies = 12, lifetime = 1, min_cells = 2 },
    }
    world:add_water { lower = { -9, 0, -9 }, upper = { 9, 1, 9 }, flow = { 0.3, 0, 0 } }
    local bridge = world:add_body {}
    local breakable = function(fields)
      fields.stress, fields.impact_damage = true, true
      return fields
    end
    timber(bridge, 12, 10, 1, breakable { local_position = { -1.2, 0, -3 } })
    timber(bridge, 12, 10, 1, breakable { local_position = { -1.2, 0, 2.8 } })
    timber(bridge, 12, 1, 30, breakable { local_position = { -1.2, 2, -3 }, support = "touch",
      palette = { { material = "wood", strength = 2e6 } } }) -- little more than its load needs

    local cart = add_cart(world, { 0, 2.8, 1 })
    local walker = world:add_character { position = { 0, 3.2, -2 } }
    local load = world:add_body { type = "dynamic", position = { -1.6, 0.7, -0.4 } }
    timber(load, 3, 3, 3, breakable {})
    local rope = world:add_rope { from = { -1.1, 2, 0 }, to = { -1.1, 1.3, 0 }, segments = 3 }
    rope:attach(1, bridge)
    rope:attach(4, load)
    local sign = scenery.box(world, 0.3, { 1.1, 1.6, -1 })
    world:add_joint { type = "spherical", body_a = bridge, body_b = sign, anchor = { 1.1, 2, -1 } }
    for _, position in ipairs { { 0, 2.1, -2 }, { -1.1, 2, 0 }, { 0.7, 2.7, 2.1 } } do
      world:ignite { position = position, radius = 0.4 }
    end
    return world, cart, walker
  end

  local function mischief(world, roll)
    local bodies = world:bodies()
    local body = bodies[math.floor(roll(2, #bodies + 1))]
    local at = body:type() == "dynamic" and body:world_center()
      or vec3(roll(-1.2, 1.2), roll(1.5, 2.2), roll(-3, 3))
    at = at + vec3(roll(-0.7, 0.7), roll(-0.3, 0.3), roll(-1, 1))
    local acts = {
      function() world:ignite { position = at, radius = 0.6 } end,
      function() world:carve { position = at, radius = 0.4 } end,
      function()
        world:blast { position = at, voxel_carve = roll(0.3, 1), impulse_per_area = 500,
          shatter = 0.4, dust = true, occlusion = true }
      end,
      function()
        scenery.ball(world, 0.2, at + vec3(0, 3, 0), { linear_velocity = { 0, -30, 0 } },
          { mass = 300 }):set_debris(true)
      end,
      function() body:set_debris(body:type() == "dynamic") end,
      function()
        body:enable(false)
        for _, shape in ipairs(body:shapes()) do
          if shape:type() == "volume" then
            shape:clear_box({ 0, 0, 0 }, { 0, 0, 0 })
          end
        end
        return body:is_valid() and body:enable(true)
      end,
    }
    acts[math.floor(roll(1, #acts + 1))]()
  end

  -- Returns the hash at each pause, where `interrupt` is called: before and after each step.
  local function play(seed, interrupt)
    local world, cart, walker = build()
    local roll, hashes = dice.numbers(seed * 1000003, 48271), {}
    local function pause()
      hashes[#hashes + 1] = world:hash()
      interrupt(world, #hashes)
    end
    for _ = 1, 150 do
      if roll(0, 1) < 0.15 then
        mischief(world, roll)
      end
      if cart:is_valid() then
        cart:set_commands { throttle = 0.1, steer = 0.2 }
      end
      walker:walk({ 0, 0, 0.1 }, 0, 1 / 20)
      pause()
      world:step(1 / 20)
      pause()
      world:spawn_fragments()
    end
    world:destroy()
    return hashes
  end

  it("is refused, with nothing changed, by a world that has too little of any one pool", function()
    local world = build()
    for x = 5, 6 do
      local grid = mortar.grid(1, 1, 1):set_voxel(0, 0, 0, 1)
      world:add_body { position = { 4 * x, 0, 0 } }:add_chunk { grid = grid, cell_size = 1 }
      scenery.ball(world, 0.5, { 4 * x, 0.5, 9 })
    end
    world:emit_smoke { count = 5 }
    world:run(20)
    world:explode { position = { 0, 2.1, 2 }, voxel_carve = 1, shatter = 0.4 }
    local snapshot = world:snapshot()
    for pool, room in pairs {
      body = 1, shape = 1, pair = 1, voxel = 1, volume = 1, brick = 1, fragment = 1, fire = 1,
      smoke = 1, stress = 1, soft_particle = 1, soft_element = 1, soft_anchor = 1, soft_body = 0,
      character = 0, vehicle = 0, water = 0,
    } do
      local small <close> = mortar.world { [pool .. "_capacity"] = room }
      local empty = small:snapshot()
      local _, message, code = small:restore(snapshot)
      assert.equal("capacity", code, pool)
      assert.matches(pool:gsub("_", "") .. "capacity", (message:lower():gsub("_", "")))
      assert.equal(empty, small:snapshot())
    end
  end)

  local function restore(world)
    assert(world:restore(world:snapshot()))
  end

  local function take_a_detour(world, count)
    if count % 7 == 0 then
      local checkpoint = world:checkpoint()
      world:blast { position = { 0, 2, 0 }, voxel_carve = 1.5, impulse_per_area = 900, dust = true }
      world:run(2)
      assert(world:restore(checkpoint))
      checkpoint:destroy()
    end
  end

  it("is broken by blasts, blows, its load and its fire alike", function()
    local causes = {}
    for seed = 1, 2 do
      play(seed, function(world)
        for _, carve in ipairs(world:carve_events()) do
          causes[carve.cause] = true
        end
      end)
    end
    assert.same({ blast = true, edit = true, fire = true, impact = true, stress = true }, causes)
  end)

  for seed = 1, tonumber(os.getenv "MORTAR_WALKS") or 2 do
    it("runs the same through restores and rollbacks, with seed " .. seed, function()
      local straight = play(seed, function() end)
      for name, interrupt in pairs { restores = restore, rollbacks = take_a_detour } do
        for pause, hash in ipairs(play(seed, interrupt)) do
          assert.equal(straight[pause], hash, ("%s, at pause %d"):format(name, pause))
        end
      end
    end)
  end
end)
