local mortar = require "mortar"
local scenery = require "spec.support.scenery"
local terrain = require "spec.support.terrain"
require "mortar.spec"

local upright = { 0, 0, 0, 1 }

local function with(fields, extra)
  for key, value in pairs(extra) do
    fields[key] = value
  end
  return fields
end

--- Fails unless the call raises with these words, counts one misuse and changes nothing.
local function assert_misuse(world, words, call)
  local hash, misuses = world:hash(), world:counters().misuse_count
  local ok, message = pcall(call)
  assert.is_false(ok)
  assert.is_truthy(tostring(message):find(words, 1, true), message)
  assert.equal(misuses + 1, world:counters().misuse_count)
  assert.equal(hash, world:hash())
end

local world, ground
before_each(function()
  world = mortar.world()
  ground = world:add_body{}
end)
after_each(function() world:destroy() end)

describe("a cylinder", function()
  it("is a prism of 3 to 32 segments about y, and weighs as one", function()
    for segments = 3, 32 do
      local body = world:add_body { type = "dynamic" }
      local shape = body:add_cylinder { radius = 2, half_height = 0.5, segments = segments }
      local points = shape:hull_points()
      assert.equal(2 * segments, #points)
      for _, point in ipairs(points) do
        assert.near(2, math.sqrt(point.x ^ 2 + point.z ^ 2), 1e-6)
        assert.equal(0.5, math.abs(point.y))
      end
      assert.near(segments * 2 * math.sin(2 * math.pi / segments), body:mass(), 1e-4)
      assert.near_vec({ 0, 0, 0 }, body:local_center(), 1e-6)
    end
  end)

  it("refuses other numbers of segments, and no size", function()
    for field, value in pairs { segments = 33, radius = 0, half_height = -1 } do
      assert_misuse(world, field, function()
        ground:add_cylinder(with({ radius = 1, half_height = 1 }, { [field] = value }))
      end)
    end
    assert_misuse(world, "segments", function()
      ground:add_cylinder { radius = 1, half_height = 1, segments = 2 }
    end)
  end)

  it("stands on its end, and rolls on its side", function()
    ground:add_plane{}
    local drum = { radius = 0.5, half_height = 1, segments = 32 }
    local standing = world:add_body { type = "dynamic", position = { 0, 1.2, -5 } }
    local rolling = world:add_body { type = "dynamic", position = { 0, 0.5, 0 },
      rotation = mortar.quat.axis_angle({ 1, 0, 0 }, math.pi / 2),
      linear_velocity = { 2, 0, 0 }, angular_velocity = { 0, 0, -4 } }
    standing:add_cylinder(drum)
    rolling:add_cylinder(drum)
    world:run(60)
    assert.near_vec({ 0, 1, -5 }, standing:position(), 0.002)
    assert.is_true(rolling:position().x > 1.5)
    assert.near(-2 * rolling:linear_velocity().x, rolling:angular_velocity().z, 0.1)
  end)
end)

describe("reshaping", function()
  it("turns a sphere into a capsule and back, and the mass follows", function()
    local body, shape = scenery.ball(world, 1, { 0, 0, 0 }, nil, { density = 3 })
    shape:set_capsule { radius = 0.5, center1 = { 0, 0, 0 }, center2 = { 0, 2, 0 } }
    assert.equal("capsule", shape:type())
    assert.near(3 * math.pi * (0.5 + 1 / 6), body:mass(), 1e-4)
    assert.near_vec({ 0, 1, 0 }, body:local_center(), 1e-6)
    assert.near(7.5, world:cast_ray({ 0, 10, 0 }, { 0, -20, 0 }).distance, 1e-4)
    shape:set_sphere { radius = 2 }
    assert.equal("sphere", shape:type())
    assert.near(32 * math.pi, body:mass(), 1e-3)
    assert.same_world(world, mortar.world { snapshot = world:snapshot() })
  end)

  it("wakes what is around the old bounds and the new, and nothing else", function()
    ground:add_plane{}
    local post = ground:add_sphere { radius = 1 }
    local above = scenery.box(world, 0.5, { 0, 1.25, 0 })
    local beside = scenery.box(world, 0.5, { 5, 0.25, 0 })
    local far = scenery.box(world, 0.5, { -5, 0.25, 0 })
    scenery.settle(world)
    post:set_sphere { radius = 0.3, center = { 5, -0.1, 0 } }
    assert.same({ true, true, false }, { above:is_awake(), beside:is_awake(), far:is_awake() })
    world:run(90)
    assert.near(0.25, above:position().y, 0.003)
  end)

  it("brings down a volume that stood on the old shape", function()
    local post = ground:add_sphere { radius = 1 }
    world:add_body { position = { -0.1, 1, -0.1 } }:add_volume {
      grid = mortar.grid(2, 4, 2):fill_box({ 0, 0, 0 }, { 1, 3, 1 }, 1), support = "touch",
    }
    post:set_sphere { radius = 0.5 }
    assert.equal(16, world:fragments()[1].count)
  end)

  it("is refused for other shapes, and for a mass past the limit", function()
    local box = ground:add_box { half_extents = { 1, 1, 1 } }
    assert_misuse(world, "is not a sphere or a capsule", function()
      box:set_sphere { radius = 1 }
    end)
    local body, ball = scenery.ball(world, 1, { 0, 0, 0 }, nil, { density = 1e6 })
    for _ = 1, 23 do
      body:add_sphere { radius = 1e4, density = 1e6 }
    end
    local hash = world:hash()
    assert.equal("limit", select(3, ball:set_sphere { radius = 1e4 }))
    assert.equal(hash, world:hash())
  end)
end)

describe("a mesh or a height field", function()
  local makers = {
    mesh = function(body, height) return body:add_mesh(terrain.sheet(4, 8, height)) end,
    height_field = function(body, height)
      return body:add_height_field(terrain.field(4, 8, height))
    end,
  }
  local function slope(x) return 0.75 * x end

  for kind, make in pairs(makers) do
    it(kind .. ": keeps its body static", function()
      assert.equal(kind, make(ground):type())
      for _, body_type in ipairs { "dynamic", "kinematic" } do
        assert.equal("state", select(3, ground:set_type(body_type)))
        local mover = world:add_body { type = body_type }
        assert_misuse(world, "must be static", function() make(mover) end)
      end
      ground:shapes()[1]:destroy()
      assert(ground:set_type "dynamic")
    end)

    it(kind .. ": answers every query from its front, wherever its body is", function()
      local shape = make(ground, slope)
      ground:set_transform({ 1e6, 0, 0 }, mortar.quat.axis_angle({ 0, 1, 0 }, math.pi))
      local above, below, down = { 1e6, 5, 1 }, { 1e6, -5, 1 }, { 0, -10, 0 }
      local lower, upper = shape:bounds()
      assert.near_vec({ 1e6 - 4, -3, -4 }, lower, 1e-4)
      assert.near_vec({ 1e6 + 4, 3, 4 }, upper, 1e-4)

      local corners = { { -0.5, -0.5, 0 }, { 0.5, -0.5, 0 }, { 0, 1, 0 } }
      for distance, hit in pairs {
        [5] = world:cast_ray(above, down),
        [5 - 0.5 / 0.8] = world:cast_sphere(above, 0.5, down),
        [3.375] = world:cast_capsule(above, { 1e6, 4, 1 }, 0.5, down),
        [4.125] = world:cast_box(above, upright, { 0.5, 0.5, 0.5 }, down),
        [4.1251] = world:cast_hull(above, upright, corners, down),
        [4] = world:closest_point(above, 10),
      } do
        assert.equal(shape, hit.shape)
        assert.near(distance, hit.distance, 1e-3)
        assert.near_vec({ 0.6, 0.8, 0 }, hit.normal, 1e-3)
      end
      assert.is_nil(world:cast_ray(below, { 0, 10, 0 }))
      assert.is_nil(world:cast_sphere(below, 0.5, { 0, 10, 0 }))
      assert.same({ shape }, world:overlap_sphere(above, 4.01))
      assert.same({}, world:overlap_sphere(above, 3.99))
      assert.is_nil(world:test_point { 1e6, -1, 1 })
      local span = world:trace(above, down)[1]
      assert.near_vec({ 5, 10, 0 }, { span.enter, span.exit, 0 }, 1e-4)
    end)

    it(kind .. ": lets a shape be cast along it over its seams", function()
      make(ground)
      assert.is_nil(world:cast_box({ -3, 0.5, 0 }, upright, { 0.5, 0.5, 0.5 }, { 6, 0, 1 }))
      assert.equal(0, world:cast_sphere({ -3, 0.2, 0 }, 0.5, { 6, -1, 1 }).fraction)
    end)

    it(kind .. ": holds up a volume, and drops it when it goes", function()
      local shape = make(ground)
      local pillar = world:add_body{}:add_volume {
        grid = mortar.grid(2, 8, 2):fill_box({ 0, 0, 0 }, { 1, 7, 1 }, 1), support = "touch",
      }
      pillar:clear_box({ 0, 7, 0 }, { 1, 7, 1 })
      assert.same({}, world:fragments())
      shape:destroy()
      assert.equal(28, world:fragments()[1].count)
    end)

    it(kind .. ": is sensed by a sensor that crosses it", function()
      make(ground)
      scenery.ball(world, 0.5, { 0, 1, 0 }, nil, { is_sensor = true })
      local types = {}
      for _ = 1, 60 do
        world:step()
        for _, event in ipairs(world:sensor_events()) do
          table.insert(types, event.type)
        end
      end
      assert.same({ "begin", "end" }, types)
    end)

    it(kind .. ": rolls back and replays bit for bit", function()
      world:start_journal()
      local shape = make(ground, function(x, z) return 0.3 * math.sin(2 * x + z) end)
      local paint = {}
      for i = 1, shape:triangle_count() do
        paint[i] = i % 2 + 1
      end
      shape:set_materials({ { friction = 0.1 }, { restitution = 0.7 } }, paint)
      for i = 1, 4 do
        scenery.box(world, 0.6, { i - 2, 1, 0 })
        scenery.ball(world, 0.3, { i - 2, 1, 1 })
      end
      world:run(30)
      local saved = world:snapshot()
      world:run(30)
      local replayed <close> = mortar.world()
      replayed:add_body{}
      assert(replayed:replay_journal(world:stop_journal()))
      assert.same_world(world, replayed)
      assert(world:restore(saved))
      world:run(30)
      assert.same_world(world, replayed)
    end)
  end

  it("is stored once for equal content, and counts once against mesh_capacity", function()
    local small <close> = mortar.world { mesh_capacity = 2 }
    local body, mesh = small:add_body{}, terrain.sheet(4, 30)
    local first = body:add_mesh(mesh)
    local bytes, size = small:memory_usage().persistent_bytes, #small:snapshot()
    local second = body:add_mesh(with(mesh, { local_position = { 0, 1, 0 } }))
    assert.equal(bytes, small:memory_usage().persistent_bytes)
    assert.is_true(#small:snapshot() < size + 500)

    assert(body:add_height_field(terrain.field(1, 1)))
    local made, message, code = body:add_mesh(terrain.sheet(1, 1))
    assert.same({ nil, "capacity", 0 }, { made, code, small:counters().misuse_count })
    assert.matches("mesh_capacity", message)
    first:destroy()
    assert.is_nil(body:add_mesh(terrain.sheet(1, 1)))
    second:destroy()
    assert(body:add_mesh(terrain.sheet(1, 1)))
  end)

  it("is in the hash, down to one vertex and one painted triangle", function()
    local hashes = {}
    for _, case in ipairs { { 0 }, { 1e-6 }, { 0, { 1, 1 } }, { 0, { 1, 2 } } } do
      local other <close> = mortar.world()
      local mesh = terrain.sheet(1, 1)
      mesh.vertices[4][2] = case[1]
      local shape = other:add_body{}:add_mesh(mesh)
      shape:set_materials(case[2] and { {}, { friction = 1 } } or {}, case[2] or {})
      assert.is_nil(hashes[other:hash()])
      hashes[other:hash()] = true
    end
  end)
end)

describe("a mesh", function()
  it("takes 65,535 vertices and triangles, and no more", function()
    local vertices, triangles = {}, {}
    for i = 1, 65535 do
      vertices[i] = { (i - 1) // 2, 0, (i - 1) % 2 }
      local k = math.min(i, 65533)
      triangles[i] = k % 2 == 1 and { k, k + 1, k + 2 } or { k, k + 2, k + 1 }
    end
    local mesh = { vertices = vertices, triangles = triangles }
    assert.equal(65535, ground:add_mesh(mesh):triangle_count())
    assert.near(1, world:cast_ray({ 32766.2, 1, 0.2 }, { 0, -2, 0 }).distance, 1e-6)
    table.insert(triangles, { 1, 2, 3 })
    assert_misuse(world, "65535", function() ground:add_mesh(mesh) end)
    triangles[65536], vertices[65536] = nil, { 0, 0, 0 }
    assert_misuse(world, "65535", function() ground:add_mesh(mesh) end)
  end)

  it("ignores triangles with no area", function()
    local mesh = terrain.sheet(2, 2)
    table.insert(mesh.triangles, 1, { 5, 5, 1 })
    table.insert(mesh.triangles, { 4, 5, 6 })
    assert.equal(10, ground:add_mesh(mesh):triangle_count())
    local ball = scenery.ball(world, 0.5, { 0, 1, 0 })
    scenery.settle(world)
    assert.near_vec({ 0, 0.5, 0 }, ball:position(), 0.002)
  end)

  it("names what is wrong with its lists", function()
    for words, fields in pairs {
      ["triangles[2] names a vertex past the last"] = { triangles = { { 1, 2, 3 }, { 1, 2, 5 } } },
      ["an index in triangles"] = { triangles = { { 0, 1, 2 } } },
      ["must list three vertices"] = { triangles = { { 1, 2, 3, 4 } } },
      ["no triangle has any area"] = { triangles = { { 1, 1, 2 } } },
      ["the number of triangles"] = { triangles = {} },
      ["vertices[2].y"] = { vertices = { { 0, 0, 0 }, { 0, 2e8, 0 }, { 1, 0, 0 }, { 0, 0, 1 } } },
      ["has no mass"] = { mass = 1 },
    } do
      assert_misuse(world, words, function() ground:add_mesh(with(terrain.sheet(1, 1), fields)) end)
    end
  end)

  it("that is closed is traced as a solid", function()
    for x = 0, 2, 2 do
      ground:add_mesh(with(terrain.box(0.5, 1, 1), { local_position = { x, 0, 0 } }))
    end
    local spans = world:trace({ 0, 0.2, 0.2 }, { 9, 0, 0 })
    assert.equal(2, #spans)
    assert.near_vec({ 0, 0.5, 0 }, { spans[1].enter, spans[1].exit, 0 }, 1e-5)
    assert.near_vec({ 1.5, 2.5, 0 }, { spans[2].enter, spans[2].exit, 0 }, 1e-5)
  end)
end)

describe("a height field", function()
  it("has rows along z of samples along x, from its origin", function()
    ground:add_height_field { heights = { { 1, 2, 3 }, { 4, 5, 6 } }, cell_size = 2 }
    for z = 0, 1 do
      for x = 0, 2 do
        local hit = world:cast_ray({ 2 * x, 10, 2 * z }, { 0, -10, 0 })
        assert.near(1 + x + 3 * z, hit.point.y, 1e-5)
      end
    end
  end)

  it("takes 2 to 255 samples a side, in rows of one length", function()
    local largest = terrain.field(127, 254, function(x) return x / 100 end)
    assert.equal(2 * 254 * 254, ground:add_height_field(largest):triangle_count())
    assert.near(1.26, world:cast_ray({ 126, 5, 126.5 }, { 0, -9, 0 }).point.y, 1e-4)
    for words, fields in pairs {
      ["2 to 255 rows, not 256"] = terrain.field(1, 255),
      ["2 to 255 rows, not 1"] = { heights = { { 0, 0, 0, 0 } } },
      ["2 to 255 samples, not 1"] = { heights = { { 0 }, { 0 }, { 0 }, { 0 } } },
      ["heights[2] must have 2 samples"] = { heights = { { 0, 0 }, { 0, 0, 0 } } },
      ["each of heights[2]"] = { heights = { { 0, 0 }, { 0, 0 / 0 } } },
      ["heights must be"] = {},
      ["cell_size"] = { heights = { { 0, 0 }, { 0, 0 } }, cell_size = 2e5 },
    } do
      assert_misuse(world, words, function() ground:add_height_field(fields) end)
    end
  end)
end)

describe("a painted mesh", function()
  -- Four lanes along x, 4 m wide: ice, tarmac, a belt, and soft rubber.
  local lanes, paint = { ice = -6, tarmac = -2, belt = 2, rubber = 6 }, {}
  local materials = { { friction = 0 }, {}, { surface_velocity = { 1.5, 0, 0 } },
    { restitution = 0.5, rolling_resistance = 0.2 } }
  for i = 1, 32 do
    paint[i] = (i - 1) // 8 + 1
  end
  local floor
  before_each(function()
    floor = ground:add_mesh(with(terrain.sheet(8, 4), { friction = 0.15 }))
    floor:set_materials(materials, paint)
  end)

  local function slide(lane)
    return scenery.box(world, { 1, 0.2, 1 }, { -6, 0.1, lanes[lane] },
      { linear_velocity = { 3, 0, 0 } })
  end

  it("gives each triangle its own friction and surface velocity", function()
    local ice, tarmac, belt = slide "ice", slide "tarmac", slide "belt"
    world:run(90)
    assert.near(3, ice:linear_velocity().x, 1e-3)
    assert.near(-6 + 9 / 12, tarmac:position().x, 0.03)
    assert.near(1.5, belt:linear_velocity().x, 0.01)
  end)

  it("gives each triangle its own bounce and rolling resistance", function()
    local speeds, bounces = {}, {}
    for lane, z in pairs { tarmac = lanes.tarmac, rubber = lanes.rubber } do
      local roller = scenery.ball(world, 0.25, { -6, 0.25, z },
        { linear_velocity = { 1, 0, 0 }, angular_velocity = { 0, 0, -4 } })
      local bouncer = scenery.ball(world, 0.25, { 5, 0.26, z }, { linear_velocity = { 0, -6, 0 } })
      world:run(2)
      bounces[lane] = bouncer:linear_velocity().y
      world:run(90)
      speeds[lane] = roller:linear_velocity().x
    end
    assert.near_vec({ 0, 3, 0 }, { bounces.tarmac, bounces.rubber, 0 }, 0.25)
    assert.near_vec({ 1, 0, 0 }, { speeds.tarmac, speeds.rubber, 0 }, 0.02)
  end)

  it("gives a contact on two materials just one of them", function()
    lanes.border = -4
    local box = slide "border"
    world:run(12)
    local speed = box:linear_velocity().x
    assert.is_true(math.abs(speed - 3) < 0.01 or math.abs(speed - (3 - 6 * 0.2)) < 0.05)
  end)

  it("leaves another shape with the same mesh alone, and can be stripped", function()
    world:add_body { position = { 0, 0, 20 } }:add_mesh(terrain.sheet(8, 4))
    floor:set_materials({}, {})
    lanes.next_door = 14
    local stripped, other = slide "ice", slide "next_door"
    world:run(90)
    assert.near(-6 + 9 / 6, stripped:position().x, 0.05)
    assert.near(-6 + 9 / 12, other:position().x, 0.03)
  end)

  it("wakes what a new belt must carry", function()
    local box = slide "tarmac"
    scenery.settle(world)
    floor:set_materials({ {}, materials[3], {}, {} }, paint)
    world:run(40)
    assert.near(1.5, box:linear_velocity().x, 0.01)
  end)

  it("takes up to 8 materials, and an index for each triangle", function()
    assert(floor:set_materials({ {}, {}, {}, {}, {}, {}, {}, {} }, paint))
    for words, lists in pairs {
      ["the number of materials"] = { { {}, {}, {}, {}, {}, {}, {}, {}, {} }, paint },
      ["triangle_materials[25] names a material past"] = { { {}, {}, {} }, paint },
      ["has 2 entries, but the shape has 32"] = { { {} }, { 1, 1 } },
      ["materials[1].friction"] = { { { friction = -1 } }, paint },
    } do
      assert_misuse(world, words, function() floor:set_materials(lists[1], lists[2]) end)
    end
    local ball = ground:add_sphere { radius = 1 }
    assert_misuse(world, "is not a mesh", function() ball:set_materials({}, {}) end)
  end)
end)
