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
end)
