local mortar = require "mortar"
require "mortar.spec"

describe("a query", function()
  local world
  before_each(function() world = mortar.world {} end)

  local function add_ball(position, def)
    def = def or {}
    def.radius = 0.5
    return world:add_body { position = position }:add_sphere(def)
  end

  local function shapes_of(hits)
    local shapes = {}
    for i, hit in ipairs(hits) do
      shapes[i] = hit.shape
    end
    return shapes
  end

  it("gives a ray's point, normal, fraction and distance on a turned shape", function()
    local body = world:add_body { position = { 4, 0, 0 },
      rotation = mortar.quat.axis_angle({ 0, 0, 1 }, math.pi / 2) }
    local box = body:add_box { half_extents = { 3, 1, 1 }, local_position = { 0, -1, 0 } }
    local hit = world:cast_ray({ 0, 2, 0 }, { 10, 0, 0 })
    assert.is_true(hit.shape == box and hit.body == body)
    assert.near_vec({ 4, 2, 0 }, hit.point, 1e-5)
    assert.near_vec({ -1, 0, 0 }, hit.normal, 1e-6)
    assert.near(0.4, hit.fraction, 1e-6)
    assert.near(4, hit.distance, 1e-5)
    assert.is_nil(world:cast_ray({ 0, 2, 0 }, { 3.9, 0, 0 }))
    assert.is_nil(world:cast_ray({ 5, 2, 0 }, { 10, 0, 0 }))
    assert.is_nil(world:cast_ray({ 0, 2, 0 }, { 0, 0, 0 }))
  end)

  it("keeps a plane's solid where it was said to be, whatever its normal's length", function()
    world:add_body {}:add_plane { normal = { 0, 4, 0 }, offset = 2 }
    assert.near_vec({ 1e9, 0.5, 0 }, world:cast_ray({ 1e9, 3, 0 }, { 0, -1e18, 0 }).point, 1e-5)
  end)

  it("stays exact along a very long ray", function()
    add_ball { 1e9, 0, 0 }
    local hit = world:cast_ray({ 0, 0.3, 0 }, { 1e18, 0, 0 })
    assert.near_vec({ 1e9 - 0.4, 0.3, 0 }, hit.point, 1e-4)
    assert.near_vec({ -0.8, 0.6, 0 }, hit.normal, 1e-4)
  end)

  it("orders hits by distance and then by slot, and overlaps by slot", function()
    local made, expected = {}, {}
    for i = 1, 200 do
      local place = i * 37 % 100
      made[i] = add_ball { 2 * place, 0, 0 }
      expected[2 * place + (i <= 100 and 1 or 2)] = made[i]
    end
    for _ = 1, 2 do
      assert.same(expected, shapes_of(world:cast_ray_all({ -5, 0, 0 }, { 300, 0, 0 })))
      assert.same(expected, shapes_of(world:trace({ -5, 0, 0 }, { 300, 0, 0 })))
      assert.equal(expected[1], world:cast_ray({ -5, 0, 0 }, { 300, 0, 0 }).shape)
      assert.same(made, world:overlap_aabb({ -1, -1, -1 }, { 300, 1, 1 }))
      world:rebuild_broadphase()
    end
  end)

  it("traces from inside a shape, in metres", function()
    add_ball { 0, 0, 0 }
    add_ball { 2, 0, 0 }
    local spans = world:trace({ 0, 0, 0 }, { 2, 0, 0 })
    assert.same({ 0, 0.5 }, { spans[1].enter, spans[1].exit })
    assert.same({ 1.5, 2 }, { spans[2].enter, spans[2].exit })
  end)

  it("overlaps by a shape's own bounds, and not by the broad phase's", function()
    local ball = world:add_body { type = "dynamic" }:add_sphere { radius = 0.5 }
    assert.same({ ball }, world:overlap_aabb({ 0.499, 0, 0 }, { 1, 1, 1 }))
    assert.same({}, world:overlap_aabb({ 0.501, 0, 0 }, { 1, 1, 1 }))
    assert.has_error(function() world:overlap_aabb({ 1, 1, 1 }, { 0, 2, 2 }) end)
  end)

  it("sees a shape that collides with nothing, unless it asks for bits", function()
    local ghost = add_ball({ 2, 0, 0 }, { category_bits = 0, mask_bits = 0 })
    assert.equal(ghost, world:cast_ray({ 0, 0, 0 }, { 9, 0, 0 }).shape)
    assert.is_nil(world:cast_ray({ 0, 0, 0 }, { 9, 0, 0 }, { mask_bits = 1 }))
  end)

  it("sees sensors, follows filters and teleports, and misses disabled bodies", function()
    local near = add_ball({ 2, 0, 0 }, { is_sensor = true, category_bits = 2, mask_bits = 4 })
    local far = add_ball { 4, 0, 0 }
    local function first(filter)
      return world:cast_ray({ 0, 0, 0 }, { 9, 0, 0 }, filter).shape
    end
    assert.equal(near, first())
    assert.equal(far, first { mask_bits = 1 })
    assert.equal(far, first { category_bits = 3 })
    near:body():enable(false)
    assert.equal(far, first())
    near:body():enable(true)
    far:body():set_transform({ 1, 0, 0 }, mortar.quat())
    assert.equal(far, first())
  end)

  describe("that casts a shape", function()
    local identity, down = mortar.quat(), { 0, -10, 0 }
    local tilt = mortar.quat.axis_angle({ 0, 0, 1 }, math.pi / 4)
    local spike = { { 0, -0.7, 0 }, { 0.2, 0, 0 }, { -0.2, 0, 0.1 }, { 0, 0, -0.2 } }

    -- How far each reaches below its position, and its cast.
    local casters = {
      sphere = { 0.3, function(at, way) return world:cast_sphere(at, 0.3, way) end },
      capsule = { 0.6, function(at, way)
        return world:cast_capsule(mortar.vec3(at) + { 0.3, 0.2, 0 },
          mortar.vec3(at) - { 0, 0.4, 0 }, 0.2, way)
      end },
      box = { 0.25 * math.sqrt(2), function(at, way)
        return world:cast_box(at, tilt, { 0.25, 0.25, 0.25 }, way)
      end },
      hull = { 0.7, function(at, way) return world:cast_hull(at, identity, spike, way) end },
    }

    -- Each has its top at y = 1, for x from 0 to 8 at least.
    local grid = mortar.grid(16, 4, 16):fill_box({ 0, 0, 0 }, { 15, 3, 15 }, 7)
    local floors = {
      plane = function(ground) ground:add_plane { offset = 1 } end,
      ["row of boxes"] = function(ground)
        for x = 0, 8 do
          ground:add_box { half_extents = { 0.5, 1, 4 }, local_position = { x, 0, 0 } }
        end
      end,
      ["pair of chunks"] = function(ground)
        ground:add_chunk { grid = grid, cell_size = 0.25 }
        ground:add_chunk { grid = grid, cell_size = 0.25, local_position = { 4, 0, 0 } }
      end,
    }

    for kind, caster in pairs(casters) do
      for floor, build in pairs(floors) do
        local depth, cast = caster[1], caster[2]
        it(("lands a %s on a %s, slides it along, and finds it buried"):format(kind, floor),
          function()
            build(world:add_body {})
            local hit = cast({ 2.1, 5, 2.1 }, down)
            assert.near(4 - depth, hit.distance, 1e-4)
            assert.near_vec({ 0, 1, 0 }, hit.normal, 1e-3)
            assert.near(1, hit.point.y, 1e-4)
            assert.is_nil(cast({ 2.1, 5, 2.1 }, { 0, depth - 3.999, 0 }))
            assert.near(4 - depth, cast({ 2.1, 5, 2.1 }, { 0, -1e18, 0 }).distance, 1e-4)

            local resting = { 1, 1 + depth - 0.0003, 2 }
            assert.is_nil(cast(resting, { 6, 0, 0 }))
            assert.is_nil(cast(resting, { 0, 1, 0 }))
            hit = cast(resting, { 1, -1, 0 })
            assert.equal(0, hit.fraction)
            assert.near_vec({ 0, 1, 0 }, hit.normal, 1e-3)

            hit = cast({ 1, 0.9, 2 }, { 3, 0, 0 })
            assert.equal(0, hit.fraction)
            assert.near_vec({ -1, 0, 0 }, hit.normal, 1e-6)
          end)
      end
    end

    it("meets a ball and an edge where the closed forms say", function()
      add_ball { 5, 0.6, 0 }
      local hit = world:cast_sphere({ 0, 0, 0 }, 0.5, { 10, 0, 0 })
      assert.near(4.2, hit.distance, 1e-4)
      assert.near_vec({ 4.6, 0.3, 0 }, hit.point, 1e-4)
      world:add_body { position = { 3, -1.3, 0 } }:add_box { half_extents = { 1, 1, 1 } }
      hit = world:cast_sphere({ 0, 0, 0 }, 0.5, { 10, 0, 0 })
      assert.near(1.6, hit.distance, 1e-4)
      assert.near_vec({ -0.8, 0.6, 0 }, hit.normal, 1e-3)
    end)

    it("passes through a hole that it fits, and names the cell that stops it", function()
      local wall = mortar.grid(1, 30, 30):fill_box({ 0, 0, 0 }, { 0, 29, 29 }, 3)
      wall:clear_box({ 0, 10, 10 }, { 0, 19, 19 })
      world:add_body {}:add_volume { grid = wall, support = "fixed" }
      local half = { 0.5, 0.5, 0.5 }
      assert.is_nil(world:cast_box({ -3, 1.5, 1.5 }, identity, half, { 6, 0, 0 }))
      local hit = world:cast_box({ -3, 1.51, 1.5 }, identity, half, { 6, 0, 0 })
      assert.near(2.5, hit.distance, 1e-4)
      hit = world:cast_sphere({ -3, 0.55, 2.25 }, 0.2, { 6, 0, 0 })
      assert.same({ 0, 5, 22, 3 }, { hit.cell[1], hit.cell[2], hit.cell[3], hit.value })
    end)
  end)

  it("finds the shape at a point, the nearest point, and what a ball touches", function()
    local ground = world:add_body {}
    local floor = ground:add_plane { offset = -50 }
    local corner = mortar.grid(4, 4, 1):fill_box({ 0, 0, 0 }, { 3, 3, 0 }, 9)
    local chunk = ground:add_chunk { grid = corner, cell_size = 1 }
    chunk:clear_box({ 1, 1, 0 }, { 3, 3, 0 })
    local ball = add_ball { -3, 0, 0 }

    assert.equal(chunk, world:test_point { 0.5, 3.5, 0.5 })
    assert.equal(floor, world:test_point { 0, -51, 0 })
    assert.is_nil(world:test_point { 2, 2, 0.5 })
    assert.is_nil(world:test_point { -3.4, 0.4, 0 })

    local near = world:closest_point({ 2.5, 3.5, 0.5 }, 1e18)
    assert.near_vec({ 1, 3.5, 0.5 }, near.point, 1e-6)
    assert.near_vec({ 1, 0, 0 }, near.normal, 1e-6)
    assert.same({ 0, 3, 0 }, { near.cell[1], near.cell[2], near.cell[3] })
    assert.is_nil(world:closest_point({ 2.5, 3.5, 0.5 }, 1.49))
    assert.near(40, world:closest_point({ 900, -10, 0 }, 1e3).distance, 1e-4)
    assert.equal(0, world:closest_point({ -3, 0, 0 }, 0).distance)

    assert.same({}, world:overlap_sphere({ 3, 3, 0.5 }, 1.99))
    assert.same({ chunk }, world:overlap_sphere({ 3, 3, 0.5 }, 2.01))
    assert.same({ floor, chunk, ball }, world:overlap_sphere({ 0, 0, 0 }, 51))
  end)

  it("lists a body's points of contact, which carry its weight", function()
    local floor = world:add_body {}:add_plane {}
    local crate = world:add_body { type = "dynamic", position = { 0, 0.5, 0 } }
    crate:add_box { half_extents = { 1, 0.5, 2 }, mass = 12 }
    assert.same({}, crate:contacts())
    world:run(20)
    local load, corners = 0, {}
    for _, contact in ipairs(crate:contacts()) do
      assert.equal(floor, contact.other_shape)
      assert.near_vec({ 0, 1, 0 }, contact.normal, 1e-6)
      assert.near(0, contact.point.y, 0.005)
      corners[("%.1f %.1f"):format(contact.point.x, contact.point.z)] = true
      load = load + contact.impulse * 60
    end
    assert.same({ ["1.0 2.0"] = true, ["-1.0 2.0"] = true, ["1.0 -2.0"] = true,
      ["-1.0 -2.0"] = true }, corners)
    assert.near(120, load, 1)
    assert.near_vec({ 0, -1, 0 }, floor:body():contacts()[1].normal, 1e-6)
  end)
end)
