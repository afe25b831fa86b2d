-- The renderer, on whatever OpenGL the machine has: in CI, Mesa's llvmpipe.
local mortar = require "mortar"

local vec3, quat = mortar.vec3, mortar.quat
local WIDTH, HEIGHT = 64, 48
local STONE = { { material = "plaster" }, { material = "glass" } }

local function block(x, y, z, value)
  return mortar.grid(x, y, z):fill_box({ 0, 0, 0 }, { x - 1, y - 1, z - 1 }, value or 1)
end

local function on_ground()
  local world = mortar.world { recipe = mortar.recipes.voxels {} }
  world:add_body {}:add_plane {}
  return world
end

describe("the renderer #lua54 #gl", function()
  local render, renderer

  setup(function()
    render = require "mortar.render"
    renderer = assert(render.new { width = WIDTH, height = HEIGHT, cut = true, quality = "low" })
  end)
  teardown(function() renderer:close() end)

  local function picture(world, options)
    assert(renderer:draw(world, options))
    return renderer:pixels()
  end

  local function color_at(pixels, x, y)
    local at = 3 * (math.floor(y) * WIDTH + math.floor(x))
    return pixels:byte(at + 1, at + 3)
  end

  local function color_of(pixels, camera, point)
    return color_at(pixels, render.project(camera, WIDTH, HEIGHT, point))
  end

  local function brightness(pixels)
    local sum = 0
    for i = 1, #pixels do
      sum = sum + pixels:byte(i)
    end
    return sum / #pixels
  end

  describe("has in its G-buffer", function()
    --- A ray that grazes an edge may fall on either side, so a few pixels in a thousand may differ.
    local function compare_with_casts(world, camera)
      assert(renderer:draw(world, { camera = camera }))
      local _, _, forward = render.axes(camera)
      local wrong, seen = {}, {}
      for y = 0, HEIGHT - 1 do
        for x = 0, WIDTH - 1 do
          local ray = render.ray(camera, WIDTH, HEIGHT, x + 0.5, y + 0.5)
          local hit = world:cast_ray(camera.position, ray * 1e5)
          local depth, normal = renderer:surface(x, y)
          local is_same = not hit and not depth
          if hit and depth then
            is_same = math.abs(depth - hit.distance * ray:dot(forward)) < 5e-3 + 1e-3 * depth
              and hit.normal:distance(normal) < 0.02
            seen[hit.shape] = true
          end
          wrong[#wrong + 1] = not is_same and ("%d,%d"):format(x, y) or nil
        end
      end
      assert(#wrong <= 0.003 * WIDTH * HEIGHT, table.concat(wrong, " "))
      return seen
    end

    local function gallery(origin)
      local world, shapes = mortar.world {}, {}
      local turn = quat.euler(0.4, 0.9, 0.2)
      local function at(x, y, rotation)
        return world:add_body { position = origin + vec3(x, y, 0), rotation = rotation or turn }
      end
      local ball = mortar.grid(21, 21, 21):fill_sphere({ 10, 10, 10 }, 10, 1)
        :clear_box({ 6, 6, 0 }, { 13, 13, 20 })
      local long = block(300, 3, 3):fill_box({ 120, 0, 0 }, { 135, 2, 2 }, 7)
      shapes[1] = at(0, 0, quat(0, 0, 0, 1)):add_plane { offset = -0.5 }
      shapes[2] = at(-4, 0):add_volume { grid = ball, support = "fixed" }
      shapes[3] = at(-4, 5, quat.euler(0, 0.1, 0.05))
        :add_volume { grid = long, cell_size = 0.05, support = "fixed" }
      shapes[4] = at(3, 0):add_chunk {
        grid = block(5, 4, 3, 0):clear_voxel(0, 3, 2), cell_size = 0.3,
      }
      shapes[5] = at(0, 1):add_box {
        half_extents = { 0.5, 0.7, 0.9 }, local_position = { 0.2, 0, 0 },
      }
      shapes[6] = at(-3, 3.5):add_sphere { radius = 0.8, center = { 0.2, 0, 0 } }
      shapes[7] = at(0, 3.5):add_capsule {
        radius = 0.5, center1 = { -1, 0, 0 }, center2 = { 1, 0.3, 0 },
      }
      shapes[8] = at(3, 3.5):add_cylinder { radius = 0.8, half_height = 0.6, segments = 7 }
      shapes[9] = at(-1, -0.4, quat(0, 0, 0, 1)):add_height_field {
        heights = { { 0, 0.1, 0 }, { 0.1, 0.4, 0.1 }, { 0, 0.1, 0 } }, cell_size = 2,
      }
      return world, shapes, {
        position = origin + vec3(1.3, 4.1, 13), target = origin + vec3(0, 2, 0),
      }
    end

    for name, origin in pairs { ["the origin"] = vec3(0, 0, 0), ["1e9 m"] = vec3(1e9, 0, -1e9) } do
      it("the depths and normals of the engine's ray casts, at " .. name, function()
        local world, shapes, camera = gallery(origin)
        local seen = compare_with_casts(world, camera)
        for i, shape in ipairs(shapes) do
          assert(seen[shape], ("shape %d is out of view"):format(i))
        end
      end)
    end

    it("the rubble of a blast, and the wall again after a restore", function()
      local world = on_ground()
      world:add_body {}:add_volume { grid = block(40, 30, 4), palette = { "brick" } }
      local camera = { position = { 3.1, 2.3, 6 }, target = { 2, 1.2, 0 } }
      local intact, snapshot = picture(world, { camera = camera }), world:snapshot()
      world:blast {
        position = { 2, 1.5, -0.3 }, voxel_carve = 2, shatter = 0.3, impulse_per_area = 900,
      }
      world:run(10)
      assert.is_true(#world:bodies() > 30)
      compare_with_casts(world, camera)
      assert(world:restore(snapshot))
      assert.is_true(intact == picture(world, { camera = camera }))
    end)

    it("the inside of a volume that the camera is in", function()
      local world = mortar.world {}
      world:add_body {}:add_volume {
        grid = block(150, 30, 40):clear_box({ 1, 1, 1 }, { 148, 28, 38 }),
      }
      compare_with_casts(world, {
        position = { 2.03, 1.41, 1.77 }, target = { 9, 1, 2.5 }, fov = 1.4,
      })
    end)
  end)

  describe("lights", function()
    local INSIDE = { position = { 0.5, 1.5, 3.5 }, target = { 2, 0.5, 1 }, fov = 1.3 }

    local function closed_room(rotation)
      local world = on_ground()
      local shell = block(40, 30, 40):clear_box({ 2, 2, 2 }, { 37, 27, 37 })
      local body = world:add_body { rotation = rotation }
      return world, body:add_volume { grid = shell, palette = STONE, support = "fixed" }
    end

    for _, quality in ipairs { "low", "high" } do
      it("a closed room only when it has a hole or a window, at quality " .. quality, function()
        local world, room = closed_room()
        local options = {
          camera = INSIDE, quality = quality, samples = 3, sun = { direction = { 0, 1, 0 } },
        }
        assert.is_true(brightness(picture(world, options)) < 12)
        for _, open in ipairs { room.clear_box, room.fill_box } do
          open(room, { 15, 28, 10 }, { 24, 29, 19 }, open == room.fill_box and 2 or nil)
          local pixels = picture(world, options)
          assert.is_true(color_of(pixels, INSIDE, { 2, 0.2, 1.5 }) > 200)
          assert.is_true(color_of(pixels, INSIDE, { 0.8, 0.2, 1 }) < 120)
        end
        room:fill_box({ 15, 28, 10 }, { 24, 29, 19 }, 1)
        assert.is_true(brightness(picture(world, options)) < 12)
      end)
    end

    it("no room through walls that are turned", function()
      local turn = quat.euler(0, 0.6, 0)
      local camera = {
        position = turn * vec3(INSIDE.position), target = turn * vec3(INSIDE.target),
      }
      assert.is_true(brightness(picture(closed_room(turn), { camera = camera, samples = 3 })) < 12)
    end)

    it("a room with a lamp, but not with one outside", function()
      local world = closed_room()
      local function with_lamp(y)
        return brightness(picture(world, {
          camera = INSIDE, lamps = { { position = { 2, y, 2 } } },
        }))
      end
      assert.is_true(with_lamp(2) > 100)
      assert.is_true(with_lamp(3.5) < 12)
    end)

    it("a cell that glows, in the dark", function()
      local world = closed_room()
      world:add_body { position = { 1.8, 0.3, 0.8 } }:add_volume {
        grid = block(4, 4, 4), palette = { { color = "#20ff20", emission = 0.5 } },
      }
      local red, green = color_of(picture(world, { camera = INSIDE }), INSIDE, { 2, 0.5, 1 })
      assert.is_true(green > 180 and red < green - 60)
    end)

    it("the ground except where each kind of shape hides the sun, as it moves", function()
      local camera = { position = { 0, 6, 8 }, target = { 0, 0, 0 } }
      local options = { camera = camera, view = "shadow", sun = { direction = { 1, 2, 0 } } }
      for method, def in pairs {
        add_sphere = { radius = 1 },
        add_box = { half_extents = { 1, 0.01, 1 } },
        add_cylinder = { radius = 1, half_height = 0.2 },
        add_volume = { grid = block(20, 1, 20), local_position = { -1, 0, -1 } },
        add_chunk = {
          grid = block(1, 1, 1), cell_size = 1.6, local_position = { -0.8, -0.8, -0.8 },
        },
        add_mesh = {
          vertices = { { -2, 0, -1 }, { 0, 0, 2 }, { 2, 0, -1 } }, triangles = { { 1, 2, 3 } },
        },
      } do
        local world = on_ground()
        local body = world:add_body {}
        assert(body[method](body, def))
        for _, x in ipairs { -2, 2 } do
          body:set_transform({ x + 2, 4, 0 }, { 0, 0, 0, 1 })
          local pixels = picture(world, options)
          assert(color_of(pixels, camera, { x, 0, 0 }) < 30, method .. " casts no shadow")
          assert(color_of(pixels, camera, { -x, 0, 0 }) > 225, method .. " leaves a shadow")
        end
      end
    end)
  end)

  it("never changes a world's hash or its future, in any view", function()
    local function wrecked()
      local world = on_ground()
      world:add_body {}:add_volume { grid = block(20, 20, 3), palette = { "wood" }, stress = true }
      world:blast {
        position = { 1, 0.5, -0.2 }, voxel_carve = 0.8, shatter = 0.3, impulse_per_area = 300,
      }
      world:ignite { position = { 1, 1.8, 0 }, radius = 0.5 }
      world:run(30)
      return world
    end
    local drawn, unseen, pictures = wrecked(), wrecked(), {}
    for _, view in ipairs(render.views) do
      local hash = drawn:hash()
      local pixels = picture(drawn, { view = view, ghost = unseen, quality = "high" })
      assert.equal(hash, drawn:hash())
      assert(not pictures[pixels], view)
      pictures[pixels] = true
      drawn:step()
      unseen:step()
    end
    assert.equal(unseen:hash(), drawn:hash())
    assert.equal(0, drawn:counters().misuse_count)
  end)

  it("uploads only the bricks that changed, and lets go of those that went", function()
    local world, grid = mortar.world {}, block(64, 8, 64)
    for i = 0, 63 do
      grid:set_voxel(8 * (i % 8), 0, 8 * (i // 8), 2 + i)
    end
    local body = world:add_body {}
    local shape = body:add_volume { grid = grid, support = "fixed" }
    local function uploads()
      local before = renderer:stats().brick_uploads
      assert(renderer:draw(world))
      return renderer:stats().brick_uploads - before
    end
    assert(renderer:draw(world))
    body:set_transform({ 1, 2, 3 }, quat.euler(0, 1, 0))
    world:add_body {}:add_volume { grid = grid, support = "fixed" }
    assert.equal(0, uploads())
    shape:clear_box({ 7, 3, 3 }, { 8, 3, 3 })
    assert.equal(2, uploads())
    assert.same({ 128, 66 }, { renderer:stats().bricks, renderer:stats().stored_bricks })
    body:destroy()
    assert.equal(0, uploads())
    assert.equal(64, renderer:stats().stored_bricks)
  end)

  it("draws the largest volume in the memory of its few bricks", function()
    local world = mortar.world {}
    local grid = mortar.grid(8192, 8192, 8192):set_voxel(0, 0, 0, 1):set_voxel(8191, 8191, 8191, 1)
    world:add_body {}:add_volume { grid = grid, support = "fixed" }
    local camera = { position = { 819.15, 819.15, 821.2 }, target = { 819.15, 819.15, 819.2 } }
    assert(renderer:draw(world, { camera = camera }))
    assert.near(2, renderer:surface(WIDTH // 2, HEIGHT // 2), 1e-3)
    assert.same({ 2, 2 }, { renderer:stats().tiles, renderer:stats().stored_bricks })
  end)

  it("refines a still picture, and forgets most of it when the world moves", function()
    local world = on_ground()
    world:add_body { type = "dynamic", position = { 0, 2, 0 } }:add_sphere { radius = 0.5 }
    local options = { camera = render.frame(world), cut = false, samples = 10 }
    assert(renderer:draw(world, { camera = options.camera }))
    assert(renderer:draw(world, options))
    assert.equal(11, renderer:stats().samples)
    world:step()
    options.samples = 1
    assert(renderer:draw(world, options))
    assert.equal(5, renderer:stats().samples)
  end)

  it("blurs what moves along its path, while the shutter is open", function()
    local world = mortar.world { gravity = { 0, 0, 0 } }
    local body = world:add_body { type = "dynamic", tags = { "#000000" } }
    body:add_box { half_extents = { 0.5, 0.5, 0.01 } }
    local options = {
      camera = { position = { 0, 0, 3 }, target = { 0, 0, 0 } }, quality = "high", height = 200,
    }
    local sharp = picture(world, options)
    body:set_linear_velocity { 0, 40, 0 }
    assert.is_false(sharp == picture(world, options))
    options.shutter = 0
    assert.is_true(math.abs(brightness(sharp) - brightness(picture(world, options))) < 0.05)
  end)

  describe("shows", function()
    local CAMERA = { position = { 0, 1, 8 }, target = { 0, 1, 0 } }

    local function seen(world, point, options)
      options = options or {}
      options.camera = CAMERA
      return vec3(color_of(picture(world, options), CAMERA, point))
    end

    local function add_crate(world, x, y)
      local body = world:add_body { type = "dynamic", position = { x, y, 0 }, tags = { "#ff0000" } }
      body:add_box { half_extents = { 0.5, 0.5, 0.5 } }
      return body
    end

    it("each plane in the colour of its tag", function()
      local world = mortar.world {}
      world:add_body { tags = { "#20c020" } }:add_plane {}
      world:add_body { tags = { "#c02020" } }:add_plane { normal = { 0, 0, 1 } }
      local floor, wall = seen(world, { 0, 0, 3 }), seen(world, { 0, 2, 0 })
      assert.is_true(floor.y > floor.x + 50 and wall.x > wall.y + 50)
    end)

    it("a body in the colour of its tag, through glass too", function()
      local world = on_ground()
      add_crate(world, 0, 1)
      local bare = seen(world, { 0, 1, 0.5 })
      world:add_body { position = { -1, 0, 2 } }
        :add_volume { grid = block(20, 20, 1, 2), palette = STONE }
      local glazed = seen(world, { 0, 1, 0.5 })
      assert.is_true(bare.x > 200 and bare.z < 80)
      assert.is_true(glazed.x > glazed.z + 30 and glazed.z > bare.z + 20)
    end)

    it("sleep, islands and contacts", function()
      local world = on_ground()
      add_crate(world, -2, 0.5)
      add_crate(world, -2, 1.5)
      local alone = add_crate(world, 2, 0.5)
      world:run(120)
      alone:set_awake(true)
      local low, high, apart = { -2, 0.5, 0.5 }, { -2, 1.5, 0.5 }, { 2, 0.5, 0.5 }
      local asleep, awake =
        seen(world, low, { view = "sleep" }), seen(world, apart, { view = "sleep" })
      assert.is_true(asleep.z > asleep.x and awake.x > awake.z)
      local island = seen(world, low, { view = "islands" })
      assert.is_true(island:distance(seen(world, high, { view = "islands" })) < 20)
      assert.is_true(island:distance(seen(world, apart, { view = "islands" })) > 40)
      local corner = seen(world, { 2.5, 0, 0.5 }, { view = "contacts" })
      assert.is_true(corner.x > corner.z + 100)
    end)

    it("stress, highest at a cantilever's root", function()
      local world = on_ground()
      local grid = mortar.grid(56, 16, 4):fill_box({ 0, 0, 0 }, { 7, 15, 3 }, 1)
        :fill_box({ 8, 12, 0 }, { 55, 15, 3 }, 1)
      local beam = world:add_body { position = { -2.8, 0, 0 } }
        :add_volume { grid = grid, palette = { "concrete" }, stress = true }
      world:run(30)
      assert.is_true(beam:stress(8, 15, 1) > 0.35)
      local root = seen(world, { -1.6, 1.4, 0.4 }, { view = "stress" })
      local tip = seen(world, { 2.5, 1.4, 0.4 }, { view = "stress" })
      assert.is_true(tip.z > tip.y and root.y > root.z)
    end)

    it("lines, points, and the ghost of another world only where it differs", function()
      local world, other = on_ground(), on_ground()
      add_crate(world, -2, 1)
      add_crate(other, -2, 1)
      add_crate(other, 2, 1)
      local same, moved = { -2, 1, 0.5 }, { 2, 0.8, 0.5 }
      assert.is_true(seen(world, same):distance(seen(world, same, { ghost = other })) < 3)
      assert.is_true(seen(world, moved):distance(seen(world, moved, { ghost = other })) > 15)
      local line = { from = { -9, 2, 0 }, to = { 9, 2, 0 }, color = "#00ff00", width = 3 }
      assert.equal(vec3(0, 255, 0), seen(world, { 1, 2, 0 }, { lines = { line } }))
      local mark = { point = { 1, 2, 0 }, color = "#0000ff" }
      assert.equal(vec3(0, 0, 255), seen(world, { 1, 2, 0 }, { points = { mark } }))
    end)

    it("a slack rope, a wheel, and soft bodies from both sides", function()
      local world = mortar.world {}
      local function depth_at(point, camera)
        assert(renderer:draw(world, { camera = { position = vec3(point) + (camera or vec3(0, 0, 2)),
          target = point }, width = 1, height = 1 }))
        return renderer:surface(0, 0)
      end
      local ends = { world:add_body {}, add_crate(world, 4.5, 0) }
      world:add_joint { type = "rope", body_a = ends[1], body_b = ends[2], anchor_a = { 0, 0, 0 },
        anchor_b = { 4, 0, 0 }, length = 4.1 }
      assert.is_nil(depth_at { 2, 0, 0 })
      assert.near(2, depth_at { 2, -0.39, 0 }, 0.03) -- a catenary of that length sags 0.39 m

      local car = world:add_vehicle { chassis = add_crate(world, 0, 10),
        wheels = { { position = { 0.9, -0.5, 0 }, radius = 0.4 } } }
      local wheel = car:wheels()[1]
      assert.near(1.6, depth_at(wheel.position), 0.01)

      local cloth = world:add_cloth {
        position = { 0, 20, 0 }, rotation = quat.euler(math.pi / 2, 0, 0),
      }
      local middle = cloth:particles()[1]:lerp(cloth:particles()[#cloth:particles()], 0.45)
      assert.near(2, depth_at(middle), 1e-3)
      assert.near(2, depth_at(middle, vec3(0, 0, -2)), 1e-3)
      local rope = world:add_rope { from = { 0, 30, 0 }, to = { 2, 30, 0 }, radius = 0.05 }
      assert.near(2 - rope:radius(), depth_at { 0.77, 30, 0 }, 1e-3)
    end)

    it("water, smoke and fire", function()
      local world = on_ground()
      local plank = world:add_body { position = { 1.7, 0, 0 } }
      plank:add_volume {
        grid = block(6, 10, 1), palette = { { material = "wood", color = "#202020" } },
      }
      local pond, puff, flame = { -2, 0.3, 1 }, { 0, 2, 0 }, { 2, 0.7, 0 }
      local dry, clear, cold = seen(world, pond), seen(world, puff), seen(world, flame)
      world:add_water { lower = { -3, 0, -3 }, upper = { -1, 0.6, 1 } }
      world:ignite { position = { 2, 0.5, 0 }, radius = 0.5 }
      world:run(60)
      world:emit_smoke { position = puff, color = "#000000", count = 64 }
      world:run(20)
      assert.is_true(seen(world, pond).x < dry.x - 30)
      assert.is_true(seen(world, puff).y < clear.y - 30)
      assert.is_true(seen(world, flame).x > cold.x + 80)
    end)
  end)

  it("frames what matters, without the terrain or a piece that flew far", function()
    local world = on_ground()
    world:add_body {}:add_box { half_extents = { 500, 0.1, 500 } }
    local tower = world:add_body { position = { 40, 0, 0 } }:add_volume { grid = block(30, 90, 20) }
    world:add_body { type = "dynamic", position = { 300, 5, 0 } }:add_sphere { radius = 0.1 }
    local camera, top, bottom = render.frame(world, { aspect = WIDTH / HEIGHT }), math.huge, 0
    local box = { tower:bounds() }
    for i = 0, 7 do
      local corner = { box[i % 2 + 1].x, box[i // 2 % 2 + 1].y, box[i // 4 + 1].z }
      local x, y = render.project(camera, WIDTH, HEIGHT, corner)
      assert.is_true(x > 0 and x < WIDTH and y > 0 and y < HEIGHT)
      top, bottom = math.min(top, y), math.max(bottom, y)
    end
    assert.is_true(bottom - top > 0.8 * HEIGHT)

    world = on_ground()
    world:add_cloth { position = { 70, 5, 0 } }
    assert.is_true(render.frame(world).target:distance { 70, 5, 0 } < 1)
  end)

  it("frames the ramp that a ball rolls on, and a chunk of any size, but not the floor", function()
    local function holds(world, point)
      local camera = render.frame(world, { aspect = WIDTH / HEIGHT })
      local x, y = render.project(camera, WIDTH, HEIGHT, point)
      return x ~= nil and x > 0 and x < WIDTH and y > 0 and y < HEIGHT
    end
    local world = mortar.world {}
    local ground = world:add_body {}
    ground:add_box { half_extents = { 10, 0.1, 10 } }
    ground:add_box {
      half_extents = { 4, 0.1, 1 }, local_rotation = quat.axis_angle({ 0, 0, 1 }, 0.3),
    }
    world:add_body { type = "dynamic", position = { 3, 1.5, 0 } }:add_sphere { radius = 0.3 }
    assert.is_true(holds(world, { -3.8, -1.1, 0 }))
    assert.is_false(holds(world, { -10, 0, 10 }))
    ground:add_chunk { grid = block(16, 1, 16), cell_size = 5 }
    assert.is_true(holds(world, { 80, 0, 80 }))
  end)

  it("writes labels at their points, and captions under one another", function()
    local world = mortar.world {}
    local camera = { position = { 0, 0, 5 }, target = { 0, 0, 0 } }
    local function red_box(labels)
      local pixels, box = picture(world, { camera = camera, labels = labels }), nil
      for y = 0, HEIGHT - 1 do
        for x = 0, WIDTH - 1 do
          local red, green = color_at(pixels, x, y)
          if red > 150 and green < 80 then
            box = box or { left = x, top = y }
            box.left, box.bottom = math.min(box.left, x), y
          end
        end
      end
      return box
    end
    local label = red_box { { text = "Ж", color = "#ff0000", position = { 0, 0, 0 } } }
    assert.near(WIDTH / 2, label.left, 3)
    assert.near(HEIGHT / 2 + 14, label.bottom, 2)
    assert.is_nil(red_box { { text = "H", color = "#ff0000", position = { 0, 0, 6 } } })

    local first = red_box { { text = "H", color = "#ff0000" } }
    local second = red_box { { text = "\xff" }, { text = "H", color = "#ff0000" } }
    assert.is_true(second.left == first.left and second.top > first.bottom)
    assert.same(second.bottom, red_box { { text = "HHH HHH", color = "#ff0000" } }.bottom)
  end)

  it("shows a script only its public fields", function()
    for name in pairs(renderer) do
      assert.truthy(({ name = 1, is_software = 1, width = 1, height = 1 })[name], name)
    end
    assert.error_matches(function() renderer.pixels() end, "call methods with ':'", nil, true)
  end)

  it("names a wrong option, and goes on drawing", function()
    local world = on_ground()
    for words, options in pairs {
      ["unknown option 'veiw'"] = { veiw = "depth" },
      ["view must be one of lit, albedo"] = { view = "x-ray" },
      ["width must be a whole number from 1 to 8192, not 0"] = { width = 0 },
      ["camera.position must be a vector"] = {
        camera = { position = { 0 / 0, 0, 0 }, target = { 0, 0, 0 } },
      },
      ["camera.target must be a vector"] = { camera = { position = { 0, 0, 0 } } },
      ["are in one place"] = { camera = { position = { 1, 1, 1 }, target = { 1, 1, 1 } } },
      ["lamps[1].color must be like"] = { lamps = { { position = { 0, 0, 0 }, color = "red" } } },
      ["ghost must be a world"] = { ghost = {} },
    } do
      local _, message = pcall(function() renderer:draw(world, options) end)
      assert.matches("render_spec.lua", message, 1, true)
      assert.matches(words, message, 1, true)
    end
    assert(renderer:draw(world))
    assert.has_error(function() renderer:surface(WIDTH, 0) end)
    world:destroy()
    assert.error_matches(function() renderer:draw(world) end, "needs a world")
  end)
end)
