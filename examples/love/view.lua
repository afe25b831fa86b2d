-- Draws a world's volumes in LÖVE: a mesh of each shape's open faces, made again when it changes.
local mortar = require "mortar"

local vec3 = mortar.vec3
local view = { eye = vec3(3.5, 2.8, 7) }

local zoom = 2.2
local forward = (vec3(0, 1.1, 0.5) - view.eye):normalized()
local right = forward:cross({ 0, 1, 0 }):normalized()
local up = right:cross(forward)

local shader = love.graphics.newShader([[
  vec4 effect(vec4 color, Image image, vec2 texel, vec2 pixel) { return color; }
]], [[
  uniform vec3 place, eye, right, up, forward;
  uniform vec4 turn;
  uniform vec2 zoom;
  attribute vec3 Normal;

  vec3 turned(vec3 v) { return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v); }

  vec4 position(mat4 unused, vec4 vertex) {
    VaryingColor.rgb *= 0.7 + 0.35 * dot(turned(Normal), vec3(0.36, 0.8, 0.48));
    vec3 seen = place + turned(vertex.xyz) - eye;
    float depth = dot(seen, forward);
    return vec4(zoom * vec2(dot(seen, right), dot(seen, up)), depth - 0.2, depth);
  }
]])

local format = {
  { "VertexPosition", "float", 3 }, { "Normal", "float", 3 }, { "VertexColor", "float", 3 },
}
local axes = { vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1) }
local corners = { { -1, -1 }, { 1, -1 }, { 1, 1 }, { -1, -1 }, { 1, 1 }, { -1, 1 } }

local function add_face(vertices, center, half, axis, side, color)
  local normal, u, v = axes[axis] * side, axes[axis % 3 + 1], axes[(axis + 1) % 3 + 1]
  for _, corner in ipairs(corners) do
    local p = center + (normal + u * corner[1] + v * corner[2]) * half
    table.insert(vertices,
      { p.x, p.y, p.z, normal.x, normal.y, normal.z, color[1], color[2], color[3] })
  end
end

---Each cell a little lighter or darker than its material, so that they can be told apart.
local function color_of(shape, x, y, z)
  local shade, color = 0.85 + 0.15 * love.math.noise(x * 0.37, y * 0.91, z * 0.53), {}
  for digits in shape:material(x, y, z).color:gmatch "%x%x" do
    table.insert(color, shade * tonumber(digits, 16) / 255)
  end
  return color
end

local function mesh_of(shape)
  local vertices, size = {}, shape:cell_size()
  for x, y, z in shape:grid():cells() do
    local cell, color = vec3(x, y, z), color_of(shape, x, y, z)
    for axis = 1, 3 do
      for side = -1, 1, 2 do
        if not shape:voxel((cell + axes[axis] * side):unpack()) then
          add_face(vertices, (cell + { 0.5, 0.5, 0.5 }) * size, size / 2, axis, side, color)
        end
      end
    end
  end
  return love.graphics.newMesh(format, vertices, "triangles", "static")
end

local lawn = {}
add_face(lawn, vec3(0, -40, 0), 40, 2, 1, { 0.42, 0.5, 0.38 })
local lawn_mesh = love.graphics.newMesh(format, lawn, "triangles", "static")

local function draw_mesh(mesh, position, rotation)
  shader:send("place", { position:unpack() })
  shader:send("turn", { rotation:unpack() })
  love.graphics.draw(mesh)
end

local function draw_volume(shape)
  local data, count = shape.data, shape:voxel_count()
  if data.count ~= count then
    data.count, data.mesh = count, count > 0 and mesh_of(shape)
  end
  if data.mesh then
    local body = shape:body()
    draw_mesh(data.mesh, body:world_point(shape:local_position()),
      body:rotation() * shape:local_rotation())
  end
end

---@param world mortar.World
function view.draw(world)
  local width, height = love.graphics.getDimensions()
  love.graphics.clear(0.45, 0.58, 0.74)
  love.graphics.push "all"
  love.graphics.setShader(shader)
  love.graphics.setDepthMode("less", true)
  shader:send("zoom", { zoom * height / width, zoom })
  for name, vector in pairs { eye = view.eye, right = right, up = up, forward = forward } do
    shader:send(name, { vector:unpack() })
  end
  draw_mesh(lawn_mesh, vec3(), mortar.quat())
  for _, body in ipairs(world:bodies()) do
    for _, shape in ipairs(body:shapes()) do
      if shape:type() == "volume" then
        draw_volume(shape)
      end
    end
  end
  love.graphics.pop()
end

---@return mortar.Vec3 direction from the eye through a pixel
function view.direction_at(x, y)
  local width, height = love.graphics.getDimensions()
  return forward + (right * (2 * x - width) + up * (height - 2 * y)) / (zoom * height)
end

return view
