-- Cameras: placing one, and going between pixels and the world. Pixels count from the top left.
local mortar = require "mortar"

local vec3 = mortar.vec3
local cameras = {}

---@class mortar.render.Camera
---@field position mortar.Vector
---@field target mortar.Vector what it looks at; shadows are finest around there
---@field fov? number from the bottom of the picture to its top, in radians

cameras.FOV = 0.66
local YAW, PITCH = 0.55, 0.3
local MARGIN = 1.14 -- of the view over what is framed
local STRAYS = 0.02 -- the share of the moving things that may be left out, on each side
local FLAT = 0.2 -- a shape whose height is under this share of its width and length is a floor
local BACKDROP = 30 -- any other static shape is left out if it is so many times the rest's size

---@param camera mortar.render.Camera
---@return mortar.Vec3 right
---@return mortar.Vec3 up
---@return mortar.Vec3 forward
function cameras.axes(camera)
  local forward = (vec3(camera.target) - vec3(camera.position)):normalized()
  local right = vec3(-forward.z, 0, forward.x)
  right = right:length() > 1e-6 and right:normalized() or vec3(1, 0, 0)
  return right, right:cross(forward), forward
end

---The unit direction through a place in the picture. A pixel's centre is half a pixel in.
---@param camera mortar.render.Camera
---@return mortar.Vec3
function cameras.ray(camera, width, height, x, y)
  local right, up, forward = cameras.axes(camera)
  local slope = math.tan((camera.fov or cameras.FOV) / 2) / height
  return (forward + right * (slope * (2 * x - width)) + up * (slope * (height - 2 * y)))
    :normalized()
end

---Where a point is in the picture, or nil if it is behind the camera.
---@param camera mortar.render.Camera
---@param point mortar.Vector
---@return number? x
---@return number? y
function cameras.project(camera, width, height, point)
  local right, up, forward = cameras.axes(camera)
  local offset = vec3(point) - vec3(camera.position)
  if offset:dot(forward) <= 0 then
    return nil, nil
  end
  local scale = height / math.tan((camera.fov or cameras.FOV) / 2) / offset:dot(forward)
  return (width + scale * offset:dot(right)) / 2, (height - scale * offset:dot(up)) / 2
end

---A camera at a distance from its target. At a yaw of 0 it looks along -z.
---@param target mortar.Vector
---@param fov? number
---@return mortar.render.Camera
function cameras.orbit(target, distance, yaw, pitch, fov)
  local level = math.cos(pitch)
  local back = vec3(math.sin(yaw) * level, math.sin(pitch), math.cos(yaw) * level)
  return { position = vec3(target) + back * distance, target = vec3(target), fov = fov }
end

---The camera, carried round its target about the vertical.
---@param camera mortar.render.Camera
---@param angle number
---@return mortar.render.Camera
function cameras.turn(camera, angle)
  local target = vec3(camera.target)
  local arm = mortar.quat.axis_angle({ 0, 1, 0 }, angle) * (vec3(camera.position) - target)
  return { position = target + arm, target = target, fov = camera.fov }
end

---The way to a sun that lights a view from its left, so that shapes stand out and shadows show.
---@param camera? mortar.render.Camera by default, as `frame` turns it
---@return mortar.Vec3
function cameras.side_light(camera)
  local right = cameras.axes(camera or cameras.orbit({ 0, 0, 0 }, 1, YAW, PITCH))
  return right * -0.8 + vec3(-right.z, 0, right.x) * 0.22 + vec3(0, 0.5, 0)
end

---@class mortar.render.Box
---@field lower mortar.Vec3
---@field upper mortar.Vec3

local function size_of(box)
  return (box.upper - box.lower):length()
end

---@param boxes mortar.render.Box[]
---@return mortar.render.Box
local function join(boxes)
  local lower, upper = { math.huge, math.huge, math.huge }, { -math.huge, -math.huge, -math.huge }
  for _, box in ipairs(boxes) do
    for axis = 1, 3 do
      lower[axis] = math.min(lower[axis], box.lower[axis])
      upper[axis] = math.max(upper[axis], box.upper[axis])
    end
  end
  return { lower = vec3(lower), upper = vec3(upper) }
end

-- Marks the outermost boxes on each of the six sides, up to a share of their areas.
local function find_strays(boxes)
  local total, strays = 0, {}
  for _, box in ipairs(boxes) do
    total = total + size_of(box) ^ 2
  end
  for axis = 1, 3 do
    table.sort(boxes, function(a, b) return a.lower[axis] < b.lower[axis] end)
    for _, walk in ipairs { { 1, #boxes, 1 }, { #boxes, 1, -1 } } do
      local dropped = 0
      for i = walk[1], walk[2], walk[3] do
        dropped = dropped + size_of(boxes[i]) ^ 2
        strays[boxes[i]] = strays[boxes[i]] or dropped < STRAYS * total and boxes[i].moves
      end
    end
  end
  return strays
end

local function is_floor(box)
  local sides = box.upper - box.lower
  return sides.y < FLAT * math.min(sides.x, sides.z)
end

---Boxes around what is worth seeing in a world: not its ground, nor debris that flew far.
---@param world mortar.World
---@return mortar.render.Box[]
function cameras.subjects(world)
  local main, scenery = {}, {}
  for _, view in ipairs(world:shape_views()) do
    if view.type ~= "plane" and not view.shape:is_sensor() then
      local lower, upper = view.shape:bounds()
      local moves = view.body:type() ~= "static"
      local is_main = moves or view.type == "volume" or view.type == "chunk"
      table.insert(is_main and main or scenery, { lower = lower, upper = upper, moves = moves })
    end
  end
  for _, soft_body in ipairs(world:soft_bodies()) do
    local lower, upper = soft_body:bounds()
    main[#main + 1] = { lower = lower, upper = upper, moves = true }
  end
  local strays, kept = find_strays(main), {}
  for _, box in ipairs(main) do
    kept[#kept + 1] = not strays[box] and box or nil
  end
  local size = kept[1] and size_of(join(kept)) or math.huge
  for _, box in ipairs(scenery) do
    kept[#kept + 1] = size_of(box) <= (is_floor(box) and 1 or BACKDROP) * size and box or nil
  end
  if #kept == 1 and kept[1].moves then -- alone, it would fill the picture and hide where it is
    local room = vec3(size, size, size) / 3
    kept[1] = { lower = kept[1].lower - room, upper = kept[1].upper + room }
  end
  return kept
end

---Along one axis of the picture: the middle and depth of the nearest view that holds the boxes.
local function fit(boxes, across, forward, slope)
  local reach = {}
  for side, normal in ipairs { across - forward * slope, across * -1 - forward * slope } do
    reach[side] = -math.huge
    for _, box in ipairs(boxes) do
      local farthest = 0
      for axis = 1, 3 do
        farthest = farthest + normal[axis] * (normal[axis] > 0 and box.upper or box.lower)[axis]
      end
      reach[side] = math.max(reach[side], farthest)
    end
  end
  return (reach[1] - reach[2]) / 2, -(reach[1] + reach[2]) / (2 * slope)
end

---@class mortar.render.Framing
---@field aspect? number width over height
---@field yaw? number
---@field pitch? number
---@field fov? number
---@field all_round? boolean it must hold them at every yaw

---A camera that holds a world in view, or all of a list of worlds or of their `subjects`.
---@param worlds mortar.World|(mortar.World|mortar.render.Box[])[]
---@param options? mortar.render.Framing
---@return mortar.render.Camera
function cameras.frame(worlds, options)
  options = options or {}
  local boxes = {}
  for _, world in ipairs(type(worlds) == "table" and worlds or { worlds }) do
    for _, box in ipairs(type(world) == "table" and world or cameras.subjects(world)) do
      boxes[#boxes + 1] = box
    end
  end
  boxes[1] = boxes[1] or { lower = vec3(-2, 0, -2), upper = vec3(2, 2, 2) }

  local fov, aspect, whole = options.fov or cameras.FOV, options.aspect or (16 / 9), join(boxes)
  local yaw, pitch = options.yaw or YAW, options.pitch or PITCH
  if options.all_round then
    local sine = math.sin(math.atan(math.tan(fov / 2) * math.min(aspect, 1)))
    return cameras.orbit(whole.lower:lerp(whole.upper, 0.5), size_of(whole) / 2 / sine, yaw, pitch,
      fov)
  end
  local right, up, forward = cameras.axes(cameras.orbit({ 0, 0, 0 }, 1, yaw, pitch))
  local slope = math.tan(fov / 2) / MARGIN
  local x, depth_for_width = fit(boxes, right, forward, slope * aspect)
  local y, depth_for_height = fit(boxes, up, forward, slope)
  local middle = whole.lower:lerp(whole.upper, 0.5):dot(forward)
  local distance = math.max(middle - math.min(depth_for_width, depth_for_height), 0.05)
  local target = right * x + up * y + forward * middle
  return { position = target - forward * distance, target = target, fov = fov }
end

return cameras
