local mortar = require "mortar"

describe("a magnitude limit", function()
  local world, body, shape
  before_each(function()
    world = mortar.world {}
    body = world:add_body { type = "dynamic" }
    shape = body:add_sphere { radius = 1 }
  end)

  local function add_static(kind, def)
    local ground = world:bodies()[2]
    return ground["add_" .. kind](ground, def)
  end

  -- The field that the error names, its limit, and a call that passes it a value.
  local limits = {
    { "position", 1e15, function(v) return world:add_body { position = { 0, v, 0 } } end },
    { "position", 1e15, function(v) return body:set_transform({ -v, 0, 0 }, mortar.quat()) end },
    { "position", 1e15, function(v) return world:explode { position = { 0, 0, v } } end },
    { "velocity", 1e5, function(v) return body:set_linear_velocity { v, v, v } end },
    { "velocity", 1e5, function(v) return body:set_angular_velocity { 0, -v, 0 } end },
    { "force", 1e20, function(v) return body:apply_force { v, 0, 0 } end },
    { "torque", 1e20, function(v) return body:apply_torque { 0, 0, v } end },
    { "gravity", 1e4, function(v) return world:set_gravity { 0, -v, 0 } end },
    { "hertz", 1e5, function(v) return world:set_contact_tuning(v, 10, 3) end },
    { "damping", 1e4, function(v) return body:set_linear_damping(v) end },
    { "density", 1e6, function(v) return shape:set_density(v) end },
    { "radius", 1e4, function(v) return add_static("sphere", { radius = v }) end },
    { "half_extents", 1e4, function(v)
      return add_static("box", { half_extents = { 1, v, 1 } })
    end },
    { "local_position", 1e4, function(v)
      return add_static("sphere", { radius = 1, local_position = { v, 0, 0 } })
    end },
    { "offset", 1e8, function(v) return add_static("plane", { offset = -v }) end },
    { "cell_size", 1e5, function(v)
      local grid = mortar.grid(1, 1, 1):set_voxel(0, 0, 0, 1)
      return add_static("chunk", { grid = grid, cell_size = v })
    end },
    { "translation", 1e18, function(v) return world:cast_ray_all({ 0, 9, 0 }, { 0, -v, 0 }) end },
    { "impulse_per_area", 1e10, function(v)
      return world:explode { position = { 3, 0, 0 }, impulse_per_area = v }
    end },
    { "soft_push", 1e4, function(v) return world:explode { soft_push = v } end },
  }

  for _, entry in ipairs(limits) do
    local field, limit, call = entry[1], entry[2], entry[3]
    it(("of %g holds for %s, which may reach it"):format(limit, field), function()
      world:add_body {}
      local before = world:snapshot()
      for count, value in ipairs { limit * 1.001, math.huge, 0 / 0, 1e300 } do
        local succeeded, message = pcall(call, value)
        assert.is_false(succeeded)
        assert.matches(field, message)
        assert.equal(count, world:counters().misuse_count)
      end
      assert.is_true(before == world:snapshot())

      assert.is_truthy(call(limit))
      world:run(3)
      assert.is_true(world:restore(world:snapshot()))
    end)
  end
end)

describe("a capacity", function()
  local grid = mortar.grid(1, 1, 1):set_voxel(0, 0, 0, 1)
  local pools = {
    body_capacity = function(world) return world:add_body {} end,
    shape_capacity = function(_, ground) return ground:add_sphere { radius = 1 } end,
    voxel_capacity = function(_, ground) return ground:add_chunk { grid = grid, cell_size = 1 } end,
  }

  for name, create in pairs(pools) do
    it(name .. " allows exactly that many, then refuses with no misuse", function()
      local world = mortar.world { [name] = 3 }
      local ground = name ~= "body_capacity" and world:add_body {}
      local made = {}
      for i = 1, 3 do
        made[i] = assert(create(world, ground))
      end
      local hash = world:hash()
      local extra, message, code = create(world, ground)
      assert.same({ nil, "capacity" }, { extra, code })
      assert.matches(name, message)
      assert.equal(hash, world:hash())
      assert.equal(0, world:counters().misuse_count)
      assert.is_true(world:step())

      made[2]:destroy()
      assert.is_truthy(create(world, ground))
    end)
  end

  it("too large to set aside makes no world", function()
    local world, _, code = mortar.world { pair_capacity = 2 ^ 26 }
    assert.same({ nil, "capacity" }, { world, code })
  end)
end)
