local mortar = require "mortar"
require "mortar.spec"

local vec3, quat, transform = mortar.vec3, mortar.quat, mortar.transform

describe("a vec3", function()
  it("is made from numbers, a list, named components or another vec3", function()
    local v = vec3(1, 2, 3)
    assert.equal(v, vec3{ 1, 2, 3 })
    assert.equal(v, vec3{ x = 1, y = 2, z = 3 })
    assert.equal(v, vec3(v))
    assert.equal(vec3(0, 0, 0), vec3())
  end)

  it("gives its components by name, by position and unpacked", function()
    local v = vec3(1, 2, 3)
    assert.same({ 1, 2, 3 }, { v.x, v.y, v.z })
    assert.same({ 1, 2, 3 }, { v[1], v[2], v[3] })
    assert.same({ 1, 2, 3 }, { v:unpack() })
    assert.equal(3, #v)
    assert.is_nil(v.w)
    assert.is_nil(v[0])
    assert.is_nil(v[4])
    assert.equal("vec3(1, 2.5, -3)", tostring(vec3(1, 2.5, -3)))
  end)

  it("holds doubles", function()
    assert.equal(1e15 + 0.125, vec3(1e15 + 0.125, 0, 0).x)
    assert.equal(0.1, vec3(0, 0.1, 0).y)
  end)

  it("cannot be changed", function()
    local v = vec3(1, 2, 3)
    assert.error_matches(function() v.x = 5 end, "immutable")
    assert.error_matches(function() v[1] = 5 end, "immutable")
    assert.equal(1, v.x)
  end)

  it("does arithmetic with vectors, tables and numbers", function()
    local v = vec3(2, 4, 6)
    assert.equal(vec3(3, 5, 7), v + { 1, 1, 1 })
    assert.equal(vec3(-1, -3, -5), { 1, 1, 1 } - v)
    assert.equal(vec3(4, 8, 12), 2 * v)
    assert.equal(vec3(2, 8, 18), v * vec3(1, 2, 3))
    assert.equal(vec3(1, 2, 3), v / 2)
    assert.equal(vec3(-2, -4, -6), -v)
    assert.is_false(v == vec3(2, 4, 7))
    assert.is_false(v == quat())
  end)

  it("measures", function()
    local v = vec3(2, 3, 6)
    assert.equal(7, v:length())
    assert.equal(49, v:length_squared())
    assert.equal(vec3(2 / 7, 3 / 7, 6 / 7), v:normalized())
    assert.equal(vec3(), vec3():normalized())
    assert.equal(26, v:dot{ 1, 2, 3 })
    assert.equal(vec3(0, 0, 1), vec3(1, 0, 0):cross{ 0, 1, 0 })
    assert.equal(5, v:distance{ 5, 7, 6 })
    assert.equal(vec3(2.5, 3, 4.5), v:lerp({ 4, 3, 0 }, 0.25))
    assert.equal(vec3(2, 1, 6), v:min{ 9, 1, 9 })
    assert.equal(vec3(9, 3, 9), v:max{ 9, 1, 9 })
    assert.near(3 * math.pi / 4, vec3(1, 0, 0):angle{ -1, 1, 0 }, 1e-15)
  end)

  it("refuses what is not three numbers", function()
    for _, bad in ipairs{ { 1, 2 }, { 1, 2, 3, 4 }, { x = 1, y = 2 }, { 1, "2", 3 }, "up" } do
      assert.error_matches(function() return vec3(1, 1, 1) + bad end, "three numbers")
    end
    assert.error_matches(function() return vec3(1, 2) end, "z must be a number, not nil")
  end)
end)

describe("a quat", function()
  local quarter = math.pi / 2

  it("is made from components, and is the identity by default", function()
    local q = quat(0, 0.6, 0, 0.8)
    assert.equal(q, quat{ 0, 0.6, 0, 0.8 })
    assert.equal(q, quat{ x = 0, y = 0.6, z = 0, w = 0.8 })
    assert.same({ 0, 0.6, 0, 0.8 }, { q.x, q.y, q[3], q.w })
    assert.same({ 0, 0, 0, 1 }, { quat():unpack() })
    assert.error_matches(function() q.w = 1 end, "immutable")
  end)

  it("turns by the right-hand rule about an axis of any length", function()
    assert.near_vec({ 0, 0, -1 }, quat.axis_angle({ 0, 5, 0 }, quarter) * vec3(1, 0, 0), 1e-15)
    assert.near_vec({ 0, 1, 0 }, quat.axis_angle({ 0, 0, 1 }, quarter) * { 1, 0, 0 }, 1e-15)
    assert.error_matches(function() quat.axis_angle({ 0, 0, 0 }, 1) end, "axis must have a length")
  end)

  it("agrees with the C library's sine and cosine, and finds its angle again", function()
    for i = -2000, 2000 do
      local angle = i * i * i * 1e-4
      local q = quat.axis_angle({ 1, 0, 0 }, 2 * angle)
      assert.is_true(math.abs(q.x - math.sin(angle)) + math.abs(q.w - math.cos(angle)) < 1e-15)
    end
    for i = 1, 314 do
      local axis, angle = quat.axis_angle({ 2, 3, 6 }, i / 100):to_axis_angle()
      assert.near(i / 100, angle, 4e-15)
      assert.near_vec(vec3(2, 3, 6) / 7, axis, 1e-15)
    end
  end)

  it("applies the right factor of a product first, and has an inverse", function()
    local a, b = quat.axis_angle({ 1, 2, 3 }, 0.7), quat.axis_angle({ -1, 0, 2 }, 2.1)
    local v = vec3(3, -4, 5)
    assert.near_vec(a * (b * v), (a * b) * v, 1e-14)
    assert.near_vec(v, a:inverse() * (a * v), 1e-14)
  end)

  it("takes Euler angles as roll, then pitch, then yaw", function()
    local yaw, pitch = quat.axis_angle({ 0, 1, 0 }, 2), quat.axis_angle({ 1, 0, 0 }, -0.4)
    local q = quat.euler(-0.4, 2, 0.9)
    assert.near_quat(yaw * pitch * quat.axis_angle({ 0, 0, 1 }, 0.9), q, 1e-15)
    assert.near_vec({ -0.4, 2, 0.9 }, { q:to_euler() }, 1e-14)
    local locked = quat.euler(quarter, 0.5, 0.2)
    assert.near_quat(locked, quat.euler(locked:to_euler()), 1e-7)
  end)

  it("looks along a direction with -z, level unless it looks straight up", function()
    for _, direction in ipairs{ { 1, 0, 0 }, { 0, 0, 1 }, { 0, 0, -1 }, { -3, 2, 1 } } do
      local q = quat.look_at(direction, { 0, 1, 0 })
      assert.near_vec(vec3(direction):normalized(), q * { 0, 0, -1 }, 1e-15)
      assert.near(0, (q * { 1, 0, 0 }).y, 1e-15)
      assert.is_true((q * { 0, 1, 0 }).y > 0)
    end
    assert.near_vec({ 0, 1, 0 }, quat.look_at{ 0, 2, 0 } * { 0, 0, -1 }, 1e-15)
    assert.near_vec({ 0, -1, 0 }, quat.look_at({ 0, 0, 1 }, { 0, -1, 0 }) * { 0, 1, 0 }, 1e-15)
  end)

  it("interpolates at a steady rate, the shorter way round", function()
    local up = { 0, 1, 0 }
    local from = quat.axis_angle(up, 0.2)
    assert.near_quat(quat.axis_angle(up, 0.7), from:slerp(quat.axis_angle(up, 2.2), 0.25), 1e-14)
    local far = quat.axis_angle(up, 2 * math.pi - 0.6)
    assert.near_quat(quat.axis_angle(up, -0.2), from:slerp(far, 0.5), 1e-14)
    assert.near_quat(from, from:slerp(from, 0.3), 1e-15)
  end)
end)

describe("a transform", function()
  local t = transform({ 1, 2, 3 }, quat.axis_angle({ 0, 1, 0 }, math.pi / 2))

  it("turns a point and then moves it", function()
    assert.near_vec({ 1, 2, 2 }, t * { 1, 0, 0 }, 1e-15)
    assert.equal(vec3(1, 2, 3), t.position)
    assert.equal(quat(), transform({ 1, 2, 3 }).rotation)
  end)

  it("composes and inverts", function()
    local u, p = transform({ -4, 0, 1 }, quat.euler(1, 2, 3)), vec3(5, 6, 7)
    assert.near_vec(t * (u * p), (t * u) * p, 1e-14)
    assert.near_vec(p, u:inverse() * (u * p), 1e-14)
    assert.equal(t, transform(t:unpack()))
  end)
end)

describe("the assertions of mortar.spec", function()
  it("fail on a miss and on NaN", function()
    assert.error_matches(function() assert.near_vec({ 0, 0, 0 }, { 0, 2, 0 }, 1) end, "is 2 from")
    assert.has_error(function() assert.near_vec({ 0, 0, 0 }, { 0, 0 / 0, 0 }, 1) end)
    assert.has_error(function() assert.near_quat(quat(), quat.euler(0.2, 0, 0), 0.1) end)
    assert.has_error(function() assert.near_quat(quat(), { 0 / 0, 0, 0, 1 }, 4) end)
    assert.has_error(function() assert.near_quat(quat(), { 0, 0, 0, 0 }, 4) end)
    assert.has_error(function() assert.near_quat({ 0, 0, 0, 0 }, quat(), 4) end)
  end)
end)
