-- The two limits on lever ratios: mass times the squared arm, over the moment.
local mortar = require "mortar"
local rigs = require "spec.support.rigs"

describe("a lever ratio", function()
  local world, ground
  before_each(function()
    world = mortar.world {}
    ground = world:add_body {}
  end)
  after_each(function() world:destroy() end)

  local function assert_refused(call)
    local before = world:snapshot()
    local done, message, code = call()
    assert.same({ nil, "limit" }, { done, code })
    assert.matches("lever ratio", message)
    assert.equal(0, world:counters().misuse_count)
    assert.is_true(before == world:snapshot())
  end

  describe("of a joint", function()
    -- A ball of radius 0.01 reaches 1e10 on an arm of 632 m.
    local function hang(kind, arm, body)
      return world:add_joint { type = kind, body_a = ground, anchor = { 0, 0, 0 },
        body_b = body or rigs.ball(world, { arm, 0, 0 }, 1, 0.01) }
    end

    it("stops the types that hold a block of axes, and no others", function()
      for _, kind in ipairs { "spherical", "revolute", "prismatic", "weld", "wheel", "motor" } do
        assert(hang(kind, 630))
        local body = rigs.ball(world, { 635, 0, 0 }, 1, 0.01)
        assert_refused(function() return hang(kind, 635, body) end)
      end
      for _, kind in ipairs { "distance", "generic", "parallel", "gear", "pulley", "filter" } do
        assert(hang(kind, 635))
      end
    end)

    it("holds its body just inside the limit", function()
      for _, kind in ipairs { "spherical", "revolute" } do
        local body = rigs.ball(world, { 378, -504, 0 }, 1, 0.01)
        local joint = hang(kind, 630, body)
        world:run(300)
        assert.is_true(rigs.gap(joint) < 0.05)
        assert.near(30, body:linear_velocity():length(), 2)
        body:destroy()
      end
    end)

    it("stops each change to a body that would carry a joint past it", function()
      local body = world:add_body { type = "dynamic", position = { 1000, 0, 0 } }
      local function sphere(radius, mass)
        return body:add_sphere { radius = radius, mass = mass, mask_bits = 0 }
      end
      local shell, core = sphere(1, 1), sphere(0.01, 1)
      assert(hang("revolute", 1000, body))
      assert_refused(function() return shell:destroy() end)
      assert_refused(function() return shell:set_density(1e-9) end)
      assert_refused(function() return shell:set_sphere { radius = 0.01 } end)
      assert(shell:set_density(1e-4))
      assert_refused(function() return sphere(0.01, 4) end)
      assert(body:set_type "kinematic")
      assert(shell:destroy() and core:is_valid())
      assert_refused(function() return body:set_type "dynamic" end)
    end)

    it("counts both bodies, by their inverse masses", function()
      local speck = rigs.ball(world, { 800, 0, 0 }, 1, 0.01)
      local holder = rigs.ball(world, { 0, 0, 0 }, 1)
      rigs.join("spherical", holder, speck, { anchor = { 0, 0, 0 } })
      assert_refused(function() return holder:set_type "static" end)
    end)
  end)

  describe("of a colliding shape", function()
    local body
    before_each(function()
      body = world:add_body { type = "dynamic" }
      body:add_sphere { radius = 1, density = 1e6 }
    end)

    local function shell(distance, def)
      def.radius, def.density, def.local_position = 1, 0, { distance, 0, 0 }
      return body:add_sphere(def)
    end

    it("is reached near 630 m from a core of radius 1", function()
      assert(shell(628, {}))
      assert_refused(function() return shell(634, {}) end)
      assert_refused(function() return shell(634, { mask_bits = 0, group_index = 1 }) end)
    end)

    it("spares what collides with nothing, until its filter changes", function()
      assert(shell(5000, { is_sensor = true }))
      local ghost = assert(shell(5000, { mask_bits = 0 }))
      assert_refused(function() return ghost:set_filter(1, 1, 0) end)
    end)

    it("spares a body that is not dynamic, until it turns so", function()
      body:set_type "kinematic"
      assert(shell(5000, {}))
      assert_refused(function() return body:set_type "dynamic" end)
    end)

    it("stops a tape that passes it in the world where it is replayed", function()
      local other <close> = mortar.world { snapshot = world:snapshot() }
      other:bodies()[2]:shapes()[1]:set_sphere { radius = 0.5 }
      world:start_journal()
      assert(shell(600, {}))
      local hash = other:hash()
      local done, message = other:replay_journal(world:stop_journal())
      assert.is_nil(done)
      assert.matches("lever ratio", message)
      assert.equal(hash, other:hash())
    end)
  end)
end)
