-- Volumes against volumes, in the arrangements that voxel contact code tends to get wrong.
local mortar = require "mortar"

local vec3, quat = mortar.vec3, mortar.quat

local function block(sx, sy, sz)
  return mortar.grid(sx, sy, sz):fill_box({ 0, 0, 0 }, { sx - 1, sy - 1, sz - 1 }, 1)
end

describe("volumes in contact:", function()
  local world

  before_each(function() world = mortar.world{} end)
  after_each(function() world:destroy() end)

  -- The body's fields and the shape's, in one table.
  local function add(kind, grid, position, fields)
    fields = fields or {}
    local body = world:add_body{ type = kind, position = position, rotation = fields.rotation,
      linear_velocity = fields.velocity, angular_velocity = fields.spin }
    local shape = body:add_volume{ grid = grid, cell_size = fields.cell_size or 0.1,
      palette = fields.palette, friction = not fields.palette and 0.6 or nil,
      support = kind == "static" and "fixed" or nil }
    return body, shape
  end

  local function add_floor()
    return add("static", block(80, 4, 80), { -4, -0.4, -4 })
  end

  local function assert_rests_at(position, body, tolerance)
    assert.near(0, body:position():distance(vec3(position[1], position[2], position[3])), tolerance)
    assert.is_false(body:is_awake())
  end

  it("planks that cross rest on each other, though no corner touches", function()
    add("static", block(30, 1, 2), { -1.5, 0, -0.1 })
    local upper = add("dynamic", block(2, 1, 30), { -0.1, 0.15, -1.5 })
    world:run(180)
    assert_rests_at({ -0.1, 0.1, -1.5 }, upper, 0.003)
  end)

  it("rods that cross edge to edge do not pass through each other", function()
    local turn = math.pi / 4
    add("static", block(30, 1, 1), { -1.5, 0, 0 },
      { rotation = quat.axis_angle({ 1, 0, 0 }, -turn) })
    local rod = add("dynamic", block(1, 1, 30), { 0, 0.2, -1.5 },
      { rotation = quat.axis_angle({ 0, 0, 1 }, turn) })
    world:run(15)
    assert.near(0.1 * math.sqrt(2), rod:position().y, 0.005)
  end)

  it("equal boxes stack flush and stay so", function()
    add("static", block(8, 8, 8), { 0, 0, 0 })
    local boxes = {}
    for i = 1, 6 do
      boxes[i] = add("dynamic", block(8, 8, 8), { 0, 0.8 * i, 0 })
    end
    world:run(240)
    for i, box in ipairs(boxes) do
      assert_rests_at({ 0, 0.8 * i, 0 }, box, 0.02)
      assert.near(0, math.abs(box:position().x) + math.abs(box:position().z), 0.005)
    end
  end)

  it("a peg falls freely through its exact hole", function()
    local plate = block(20, 20, 20)
    plate:clear_box({ 6, 0, 6 }, { 9, 19, 9 })
    add("static", plate, { 0, 0, 0 })
    local peg = add("dynamic", block(4, 6, 4), { 0.6, 2.2, 0.6 })
    world:run(60)
    assert.near(-10, peg:linear_velocity().y, 0.05)
    assert.near(0, peg:position():distance(vec3(0.6, 2.2 - 5.02, 0.6)), 0.02)
  end)

  it("a sheet one cell thick does not pass another at speed, flat or tumbling", function()
    add("static", block(200, 1, 200), { -10, -0.1, -10 })
    for phase = 0, 9 do
      local sheet = add("dynamic", block(10, 1, 10), { 0, 3 + 0.17 * phase, 0 }, {
        velocity = { 0, -100, 0 }, spin = { 3 * phase, 0, phase },
        rotation = quat.euler(0.3 * phase, 0, 0.2 * phase) })
      world:run(20, { each = function() assert.is_true(sheet:world_center().y > 0) end })
      sheet:destroy()
    end
  end)

  it("a piece born in its own cavity lies still", function()
    local piece, rock = mortar.grid(16, 16, 16):fill_sphere({ 8, 8, 8 }, 5, 1), block(16, 16, 16)
    for i = 0, 16 * 16 * 16 - 1 do
      local x, y, z = i % 16, math.floor(i / 16) % 16, math.floor(i / 256)
      if piece:voxel(x, y, z) then
        rock:clear_voxel(x, y, z)
      end
    end
    add("static", rock, { 0, 0, 0 })
    local body = add("dynamic", piece, { 0, 0, 0 })
    world:run(120, { each = function() assert.near(0, body:linear_velocity():length(), 0.05) end })
    assert_rests_at({ 0, 0, 0 }, body, 0.002)
  end)

  it("a stepped piece drops out of its socket, however the two are turned", function()
    local function stepped(grid, write)
      for step = 0, 3 do
        write(grid, { 2 + step, 0, 2 + step }, { 11 - step, 2 + 2 * step, 10 - step }, 1)
      end
      return grid
    end
    local piece = stepped(mortar.grid(14, 12, 14), function(grid, ...) grid:fill_box(...) end)
    local roof = stepped(block(14, 12, 14), function(grid, a, b) grid:clear_box(a, b) end)
    for i = 0, 5 do
      local position = { 3.3 * i, 5, 100 * i }
      local fields = { rotation = quat.axis_angle({ 0, 1, 0 }, i) }
      add("static", roof, position, fields)
      local body = add("dynamic", piece, position, fields)
      world:run(45)
      assert.near(-7.5, body:linear_velocity().y, 0.1)
    end
  end)

  it("fine cells rest on coarse ones, and coarse on fine", function()
    add("static", block(4, 1, 4), { -2, -1, -2 }, { cell_size = 1 })
    local fine = add("dynamic", block(60, 10, 60), { -0.6, 0.05, -0.6 }, { cell_size = 0.02 })
    local coarse = add("dynamic", block(1, 1, 1), { -0.25, 0.3, -0.25 }, { cell_size = 0.5 })
    world:run(180)
    assert_rests_at({ -0.6, 0, -0.6 }, fine, 0.003)
    assert_rests_at({ -0.25, 0.2, -0.25 }, coarse, 0.005)
  end)

  it("a piece deep inside the ground comes up gently", function()
    add("static", block(100, 40, 100):clear_box({ 0, 0, 0 }, { 0, 0, 0 }), { -5, -4, -5 })
    local body = add("dynamic", block(6, 4, 5), { 0, -1.5, 0 },
      { rotation = quat.euler(0.3, 0.5, 0.1) })
    world:run(400, { each = function() assert.is_true(body:linear_velocity():length() < 5) end })
    assert.near(0.25, body:world_center().y, 0.055)
    assert.is_false(body:is_awake())
  end)

  it("two pieces made in the same place come apart gently", function()
    add_floor()
    local a = add("dynamic", block(6, 6, 6), { 0, 0, 0 })
    local b = add("dynamic", block(6, 6, 6), { 0.02, 0, 0.01 })
    world:run(300, { each = function() assert.is_true(b:linear_velocity():length() < 5) end })
    assert.is_true(a:world_center():distance(b:world_center()) > 0.59)
    assert.is_false(a:is_awake() or b:is_awake())
  end)

  it("a rod one cell thick lies still on a 20 degree slope, whichever way it points", function()
    world:destroy()
    world = mortar.world{ enable_sleep = false }
    local slope = quat.axis_angle({ 0, 0, 1 }, math.rad(20))
    add("static", block(120, 2, 40), { 0, 0, 0 }, { rotation = slope })
    local rods, starts = {}, {}
    for i, heading in ipairs{ 0, 0.6, math.pi / 2 } do
      starts[i] = slope * vec3(3 * i, 0.2, 1)
      rods[i] = add("dynamic", block(1, 1, 20), starts[i],
        { rotation = slope * quat.axis_angle({ 0, 1, 0 }, heading) })
    end
    world:run(300)
    for i, rod in ipairs(rods) do
      assert.near(0, rod:position():distance(starts[i]), 0.003)
    end
  end)

  it("a load does not creep on a moving volume", function()
    local velocity = { 3, 0.5, -2 }
    local deck = add("kinematic", block(40, 2, 40), { 0, 0, 0 },
      { velocity = velocity, rotation = quat.axis_angle({ 1, 0, 0 }, 0.15) })
    local load = add("dynamic", block(5, 3, 4), deck:world_point{ 2, 0.2, 2 },
      { velocity = velocity, rotation = deck:rotation() })
    world:run(1200)
    assert.near(0, deck:local_point(load:position()):distance(vec3(2, 0.2, 2)), 0.003)
  end)

  it("friction is that of the cell that is touched", function()
    local floor = block(100, 2, 40):fill_box({ 0, 1, 20 }, { 99, 1, 39 }, 2)
    add("static", floor, { 0, -0.2, 0 }, { palette = {
      { material = "concrete", friction = 0.6 }, { material = "concrete", friction = 0.15 } } })
    local rough = add("dynamic", block(4, 1, 4), { 1, 0, 1 }, { velocity = { 3, 0, 0 } })
    local smooth = add("dynamic", block(4, 1, 4), { 1, 0, 3 }, { velocity = { 3, 0, 0 } })
    world:run(120)
    assert.near(3 ^ 2 / (2 * 10 * 0.6), rough:position().x - 1, 0.03)
    assert.near(3 ^ 2 / (2 * 10 * math.sqrt(0.6 * 0.15)), smooth:position().x - 1, 0.05)
  end)
end)
