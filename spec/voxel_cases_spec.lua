-- Faults that other engines have with voxel scenery, each on chunks and on volumes.
local mortar = require "mortar"

local vec3, quat = mortar.vec3, mortar.quat
local AXES = { vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1) }

local function block(sx, sy, sz)
  return mortar.grid(sx, sy, sz):fill_box({ 0, 0, 0 }, { sx - 1, sy - 1, sz - 1 }, 1)
end

local function cube(size, fields)
  fields = fields or {}
  fields.half_extents = { size / 2, size / 2, size / 2 }
  return fields
end

local function add_volume(world, grid, position, fields)
  fields.grid, fields.support = grid, "fixed"
  world:add_body{ position = position }:add_volume(fields)
end

-- The same cells as a row of welded chunks.
local function add_chunks(world, grid, position, fields)
  local sx, sy, sz = grid:size()
  for x0 = 0, sx - 1, 16 do
    for y0 = 0, sy - 1, 16 do
      for z0 = 0, sz - 1, 16 do
        fields.grid = mortar.grid(16, 16, 16)
        for i = 0, 16 * 16 * 16 - 1 do
          local x, y, z = i % 16, math.floor(i / 16) % 16, math.floor(i / 256)
          if x0 + x < sx and y0 + y < sy and z0 + z < sz and grid:voxel(x0 + x, y0 + y, z0 + z) then
            fields.grid:set_voxel(x, y, z, 1)
          end
        end
        local offset = vec3(x0, y0, z0) * fields.cell_size
        world:add_body{ position = position + offset }:add_chunk(fields)
      end
    end
  end
end

-- A level top, six cells up, over an underside that is different in every column.
local function ragged_floor(sx, sz)
  local grid = mortar.grid(sx, 6, sz)
  for x = 0, sx - 1 do
    for z = 0, sz - 1 do
      grid:fill_box({ x, (x * x + 3 * z * z + x * z) % 6, z }, { x, 5, z }, 1)
    end
  end
  return grid
end

for _, kind in ipairs{ { "chunks", add_chunks }, { "a volume", add_volume } } do
  local add_scenery = kind[2]

  describe("on " .. kind[1] .. ",", function()
    local sliders = {
      { "ball", 0.1, function(body) body:add_sphere{ radius = 0.1, friction = 0 } end },
      { "cube", 0.2, function(body) body:add_box(cube(0.4, { friction = 0 })) end },
      { "capsule", 0.1, function(body)
        body:add_capsule{ radius = 0.1, center1 = { -0.2, 0, -0.1 }, center2 = { 0.2, 0, 0.1 },
          friction = 0 }
      end },
      { "hull", 0.1, function(body)
        body:add_hull{ friction = 0, points = { { -0.3, -0.1, -0.2 }, { 0.3, -0.1, -0.2 },
          { 0.2, -0.1, 0.3 }, { -0.2, -0.1, 0.3 }, { 0, 0.2, 0 } } }
      end },
      { "voxel block", 0, function(body)
        body:add_volume{ grid = block(4, 4, 4), friction = 0 }
      end },
    }
    for _, slider in ipairs(sliders) do
      it("a " .. slider[1] .. " glides over every seam without a bump", function()
        for _, along in ipairs{ AXES[1], AXES[3] } do
          local world = mortar.world{ enable_sleep = false }
          local grid = along.x == 1 and ragged_floor(48, 16) or ragged_floor(16, 48)
          add_scenery(world, grid, vec3(0, 0, 0), { cell_size = 0.25, friction = 0 })
          local height = 1.5 + slider[2]
          local body = world:add_body{ type = "dynamic", linear_velocity = along * 4.9,
            position = vec3(2, height, 2) - along }
          slider[3](body)
          world:run(120, { each = function()
            assert.near(height, body:position().y, 0.002)
            assert.near(0, body:linear_velocity().y, 0.05)
            assert.near(4.9, body:linear_velocity():dot(along), 0.02)
            assert.near(0, body:angular_velocity():length(), 0.05)
          end })
          assert.near(10.8, body:position():dot(along), 0.02)
          world:destroy()
        end
      end)
    end

    local shots = {
      { "ball", function(body) body:add_sphere{ radius = 0.05 } end },
      { "cube", function(body) body:add_box(cube(0.1)) end },
      { "pair of cubes", function(body)
        body:add_box(cube(0.1, { local_position = { 0, 0.1, 0 } }))
        body:add_box(cube(0.1, { local_position = { 0, -0.1, 0 } }))
      end },
      { "sheet one cell thick", function(body)
        body:add_volume{ grid = block(1, 5, 5), cell_size = 0.04,
          local_position = { -0.02, -0.1, -0.1 } }
      end },
    }
    for _, shot in ipairs(shots) do
      it("a wall one cell thick stops a fast " .. shot[1], function()
        local world = mortar.world{ gravity = { 0, 0, 0 } }
        add_scenery(world, block(1, 32, 32), vec3(0, 0, 0), { cell_size = 0.05 })
        for _, speed in ipairs{ 30, 100, 300 } do
          for phase = 0, 6 do
            local body = world:add_body{ type = "dynamic", linear_velocity = { speed, 0, 0 },
              position = { -(2 + phase / 7) * speed / 60, 0.8, 0.74 + 0.02 * phase } }
            shot[2](body)
            local farthest = -math.huge
            world:run(10, { each = function()
              assert.is_true(body:world_center().x < 0)
              farthest = math.max(farthest, body:world_center().x)
            end })
            assert.near(-0.04, farthest, 0.04)
            body:destroy()
          end
        end
        world:destroy()
      end)
    end

    local pieces = {
      { "plank", vec3(2, 0.02, 0.2), 1, quat.euler(0.2, 0.3, 0.4) },
      { "post", vec3(0.05, 2, 0.05), 1, quat.axis_angle(AXES[3], math.rad(10)) },
      { "tile", vec3(0.3, 0.01, 0.3), 1, quat.euler(0.5, 0.1, 0.3) },
    }
    for _, piece in ipairs(pieces) do
      it("a thin " .. piece[1] .. " falls flat, gains no height, and sleeps", function()
        local size, height = piece[2], piece[3]
        local world = mortar.world{}
        add_scenery(world, ragged_floor(32, 32), vec3(-4, -1.5, -4), { cell_size = 0.25 })
        local body = world:add_body{ type = "dynamic", position = { 0, height, 0 },
          rotation = piece[4] }
        body:add_box{ half_extents = size / 2 }
        world:run(600, { each = function()
          assert.is_true(body:position().y <= height + 0.01)
        end })
        assert.near(math.min(size:unpack()) / 2, body:position().y, 0.006)
        assert.is_false(body:is_awake())
        world:destroy()
      end)
    end

    -- Returns how far the ball is from the middle of the first 8 m cube after three seconds.
    local function free_ball(grid, corner, outwards)
      local world = mortar.world{ gravity = { 0, 0, 0 } }
      add_scenery(world, grid, corner, { cell_size = 0.5 })
      local last = vec3(4, 4, 4) + outwards * 3.4
      local ball = world:add_body{ type = "dynamic", position = last }
      ball:add_sphere{ radius = 0.2 }
      world:run(180, { each = function()
        assert.is_true(ball:position():distance(last) <= 1)
        assert.is_true(ball:linear_velocity():length() <= 5)
        last = ball:position()
      end })
      world:destroy()
      return last - vec3(4, 4, 4)
    end

    it("a buried ball leaves by the nearest face", function()
      for _, axis in ipairs(AXES) do
        for _, outwards in ipairs{ axis, -axis } do
          local offset = free_ball(block(16, 16, 16), vec3(0, 0, 0), outwards)
          assert.is_true(offset:dot(outwards) > 4.19)
          assert.near(0, offset:cross(outwards):length(), 0.05)
        end
      end
    end)

    it("a buried ball does not leave by a face that more solid covers", function()
      for _, axis in ipairs(AXES) do
        local grid = block((vec3(16, 16, 16) + axis * 16):unpack())
        for _, side in ipairs{ { axis, vec3(0, 0, 0) }, { -axis, axis * -8 } } do
          local offset = free_ball(grid, side[2], side[1])
          assert.near(3.4, offset:dot(side[1]), 0.05)
          assert.is_true(offset:cross(axis):length() > 4.19)
        end
      end
    end)
  end)
end
