local mortar = require "mortar"
require "mortar.spec"

local identity = mortar.quat()
local half_metre = { 0.5, 0.5, 0.5 }

local function refusal_code(result, message, code)
  assert.is_nil(result)
  assert.is_string(message)
  return code
end

describe("a body", function()
  local world
  before_each(function() world = mortar.world { gravity = { 0, 0, 0 } } end)

  -- A cube of 1 m and 6 kg, whose moments of inertia are 1.
  local function add_cube(def)
    def = def or {}
    def.type = def.type or "dynamic"
    local body = world:add_body(def)
    return body, body:add_box { half_extents = half_metre, density = 6 }
  end

  describe("has a mass that", function()
    it("is 1 kg with no shape, and none unless it is dynamic", function()
      assert.equal(1, world:add_body { type = "dynamic" }:mass())
      assert.equal(0, add_cube { type = "kinematic" }:mass())
    end)

    it("adds up its shapes about their offsets, and follows their changes", function()
      local body = add_cube()
      local far = body:add_box { half_extents = half_metre, density = 12,
        local_position = { 3, 0, 0 } }
      assert.near(18, body:mass(), 1e-5)
      assert.near_vec({ 2, 0, 0 }, body:local_center(), 1e-6)
      local inertia = body:central_inertia()
      assert.near(3, inertia.cx.x, 1e-4)
      assert.near(3 + 6 * 4 + 12 * 1, inertia.cy.y, 1e-4)

      far:set_density(6)
      assert.near_vec({ 1.5, 0, 0 }, body:world_center(), 1e-6)
      far:destroy()
      assert.near(6, body:mass(), 1e-5)
    end)

    it("may not pass the limit, which is no misuse", function()
      local body, made = world:add_body { type = "dynamic" }, 0
      local heaviest = { half_extents = { 1e4, 1e4, 1e4 }, density = 1e6 }
      while body:add_box(heaviest) do
        made = made + 1
      end
      assert.equal(12, made)
      assert.equal("limit", refusal_code(body:add_box(heaviest)))
      body:set_type "static"
      assert(body:add_box(heaviest))
      assert.equal("limit", refusal_code(body:set_type "dynamic"))
      assert.equal(0, world:counters().misuse_count)
    end)
  end)

  describe("takes", function()
    it("forces and torques through the next step only", function()
      local body = add_cube()
      body:apply_force { 180, 0, 0 }
      body:apply_force_at_point({ 180, 0, 0 }, { 0, 0.5, 0 })
      body:apply_torque { 0, 0, 30 }
      assert.near_vec({ 0, 0, 0 }, body:linear_velocity(), 0)
      world:run(2)
      assert.near_vec({ 1, 0, 0 }, body:linear_velocity(), 1e-5)
      assert.near_vec({ 0, 0, -1 }, body:angular_velocity(), 1e-5)
    end)

    it("impulses at once, with the arm from its centre of mass", function()
      local body = add_cube { position = { 1e9, 0, 0 } }
      body:apply_linear_impulse { 6, 0, 0 }
      body:apply_linear_impulse_at_point({ 0, 12, 0 }, { 1e9 + 0.25, 0, 0 })
      body:apply_angular_impulse { 2, 0, 0 }
      assert.near_vec({ 1, 2, 0 }, body:linear_velocity(), 1e-5)
      assert.near_vec({ 2, 0, 3 }, body:angular_velocity(), 1e-5)
    end)

    it("no impulse whose result would pass the speed limit", function()
      local body = add_cube { linear_velocity = { 9e4, 0, 0 } }
      local hash = world:hash()
      assert.equal("limit", refusal_code(body:apply_linear_impulse { 1.2e5, 0, 0 }))
      assert.equal("limit", refusal_code(body:apply_angular_impulse { 0, 2e5, 0 }))
      assert.equal(hash, world:hash())
      assert.equal(0, world:counters().misuse_count)
    end)

    it("no push unless it is dynamic, no velocity if static, and no force if disabled", function()
      local static = add_cube { type = "static", linear_velocity = { 1, 0, 0 } }
      local kinematic, disabled = add_cube { type = "kinematic" }, add_cube { is_enabled = false }
      local hash = world:hash()
      static:set_linear_velocity { 1, 0, 0 }
      for _, body in ipairs { static, kinematic } do
        body:apply_force { 1, 0, 0 }
        body:apply_linear_impulse { 1, 0, 0 }
      end
      disabled:apply_torque { 1, 0, 0 }
      assert.equal(hash, world:hash())
      assert.near_vec({ 0, 0, 0 }, static:linear_velocity(), 0)
    end)

    for way, stop_and_start in pairs {
      ["turned kinematic"] = function(b) b:set_type "kinematic"; b:set_type "dynamic" end,
      ["put to sleep"] = function(b) b:set_awake(false); b:set_awake(true) end,
      disabled = function(b) b:enable(false); b:enable(true) end,
    } do
      it("no force that it held when it was " .. way, function()
        local body = add_cube()
        body:apply_force { 100, 0, 0 }
        stop_and_start(body)
        world:step()
        assert.near_vec({ 0, 0, 0 }, body:linear_velocity(), 0)
      end)
    end
  end)

  it("keeps its velocities through a teleport, and loses them on turning static", function()
    local body = add_cube { linear_velocity = { 1, 0, 0 }, angular_velocity = { 0, 2, 0 } }
    local turn = mortar.quat.axis_angle({ 0, 0, 1 }, 1)
    body:set_transform({ 5, 6, 7 }, turn)
    assert.near_vec({ 5, 6, 7 }, body:position(), 0)
    assert.near_quat(turn, body:rotation(), 1e-6)
    assert.near_vec({ 0, 2, 0 }, body:angular_velocity(), 0)
    body:set_type "static"
    assert.near_vec({ 0, 0, 0 }, body:linear_velocity(), 0)
  end)

  it("lands on its target in one step if it is kinematic, and rests there", function()
    local body = add_cube { type = "kinematic" }
    local turn = mortar.quat.axis_angle({ 0, 1, 0 }, 2)
    assert.equal("limit", refusal_code(body:set_target_transform({ 0, 1.1e6, 0 }, identity)))
    assert.equal("state", refusal_code(add_cube():set_target_transform({ 0, 1, 0 }, identity)))
    body:set_target_transform({ 9e5, 0.1, 0 }, turn)
    for _ = 1, 2 do
      world:step()
      assert.near_vec({ 9e5, 0.1, 0 }, body:position(), 0)
      assert.near_quat(turn, body:rotation(), 1e-6)
    end
  end)

  it("stays static while it has a plane or a chunk", function()
    local grid = mortar.grid(1, 1, 1):set_voxel(0, 0, 0, 1)
    for _, add in ipairs {
      function(body) return body:add_plane {} end,
      function(body) return body:add_chunk { grid = grid, cell_size = 1 } end,
    } do
      local body = world:add_body {}
      local shape = add(body)
      assert.equal("state", refusal_code(body:set_type "kinematic"))
      shape:destroy()
      assert.is_true(body:set_type "dynamic")
      assert.has_error(function() add(body) end)
    end
  end)

  it("holds its locked axes still", function()
    local body = add_cube { motion_locks = { linear_y = true, angular_x = true } }
    body:apply_linear_impulse { 6, 6, 0 }
    body:apply_angular_impulse { 1, 0, 1 }
    assert.near_vec({ 1, 0, 0 }, body:linear_velocity(), 1e-6)
    assert.near_vec({ 0, 0, 1 }, body:angular_velocity(), 1e-5)
    body:set_motion_locks { linear_x = true, angular_z = true }
    assert.at_rest(body, 0)
    local locks = body:motion_locks()
    assert.same({ true, false, false, true },
      { locks.linear_x, locks.linear_y, locks.angular_x, locks.angular_z })
  end)

  it("sleeps on request, and wakes for anything that is not zero", function()
    local body = add_cube { linear_velocity = { 1, 0, 0 } }
    for _, push in ipairs { "apply_force", "apply_torque", "apply_linear_impulse",
      "apply_angular_impulse", "set_linear_velocity", "set_angular_velocity" } do
      body:set_awake(false)
      assert.at_rest(body, 0)
      body[push](body, { 0, 0, 0 })
      assert.is_false(body:is_awake())
      body[push](body, { 0, 1e-9, 0 })
      assert.is_true(body:is_awake())
    end
    for _, owner in ipairs { body, world } do
      body:set_awake(false)
      owner:enable_sleep(false)
      assert.is_true(body:is_awake())
    end
  end)

  it("may be made asleep, and its shapes do not wake it", function()
    assert.is_false(add_cube { is_awake = false }:is_awake())
  end)

  it("is always awake unless it is dynamic", function()
    local body = add_cube { type = "kinematic", is_awake = false }
    assert.equal("state", refusal_code(body:set_awake(false)))
    assert.is_true(body:is_awake())
  end)
end)
