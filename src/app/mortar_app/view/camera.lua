-- The viewer's camera: a target, and where it is seen from. Orbiting keeps the target and flying
-- keeps the eye. While it follows a lead, it moves as that does, so the user's own turn is kept.
local mortar = require "mortar"
local render = require "mortar.render"

local vec3 = mortar.vec3
local RADIANS_PER_PIXEL = 0.006
local STEEPEST = 1.55
local NEAREST, FARTHEST = 0.05, 1e5
local ZOOM_PER_NOTCH = 0.87

---@class mortar_app.Pose
---@field target mortar.Vec3
---@field distance number
---@field yaw number
---@field pitch number
---@field fov? number

---@class mortar_app.Camera: mortar_app.Pose
---@field mode "follow"|"orbit"|"fly"
---@field lead? mortar_app.Pose as it last was
local Camera = { modes = { "follow", "orbit", "fly" } }
Camera.__index = Camera

local function clamp(value, low, high)
  return math.min(math.max(value, low), high)
end

---@param view mortar.render.Camera
---@return mortar_app.Pose
local function pose_of(view)
  local back = vec3(view.position) - vec3(view.target)
  return {
    target = vec3(view.target), distance = clamp(back:length(), NEAREST, FARTHEST), fov = view.fov,
    yaw = math.atan(back.x, back.z),
    pitch = clamp(math.atan(back.y, math.sqrt(back.x ^ 2 + back.z ^ 2)), -STEEPEST, STEEPEST),
  }
end

---@return mortar_app.Camera
function Camera.new()
  local self = setmetatable({ mode = "follow" }, Camera)
  self:place(render.frame {})
  return self
end

---@param view mortar.render.Camera
function Camera:place(view)
  local pose = pose_of(view)
  self.target, self.distance, self.fov = pose.target, pose.distance, pose.fov or self.fov
  self.yaw, self.pitch = pose.yaw, pose.pitch
end

---@return mortar.render.Camera
function Camera:view()
  return render.orbit(self.target, self.distance, self.yaw, self.pitch, self.fov)
end

-- What a lead leaves out stays as it was, so that only what it gives can move the camera.
local function complete(self, wanted, distance)
  local last = self.lead or self
  local target = wanted.target or last.target
  local yaw = distance and 0 or last.yaw
  local view = render.orbit(target, distance or last.distance, yaw, last.pitch, wanted.fov)
  view.position = wanted.position or view.position
  return view
end

---@param wanted mortar.SceneCamera the lead, any part of which may be missing
---@param distance? number chases a lead that has only a target, looking along -z at first
function Camera:follow(wanted, distance)
  if not (wanted.position or wanted.target) then
    self.fov = wanted.fov or self.fov
    return
  end
  local view = complete(self, wanted, distance)
  local last, lead = self.lead, pose_of(view)
  self.lead = lead
  if not last then
    return self:place(view)
  elseif wanted.position then
    self.distance = clamp(self.distance * (lead.distance / last.distance), NEAREST, FARTHEST)
    self.yaw = self.yaw + (lead.yaw - last.yaw)
    self.pitch = clamp(self.pitch + (lead.pitch - last.pitch), -STEEPEST, STEEPEST)
  end
  self.target, self.fov = self.target + (lead.target - last.target), lead.fov or self.fov
end

---@param mode "follow"|"orbit"|"fly" following starts from the lead's own view
function Camera:set_mode(mode)
  self.mode, self.lead = mode, nil
end

---@param dx number pixels
---@param dy number
function Camera:turn(dx, dy)
  local eye = vec3(self:view().position)
  self.yaw = self.yaw - dx * RADIANS_PER_PIXEL
  self.pitch = clamp(self.pitch + dy * RADIANS_PER_PIXEL, -STEEPEST, STEEPEST)
  if self.mode == "fly" then
    self.target = self.target + (eye - vec3(self:view().position))
  end
end

---@param offset mortar.Vec3 in metres: right, up and forward
function Camera:shift(offset)
  local right, up, forward = render.axes(self:view())
  self.target = self.target + right * offset.x + up * offset.y + forward * offset.z
end

---What is as far off as the target stays under the pointer.
---@param height number of the picture, in the pixels of dx and dy
function Camera:pan(dx, dy, height)
  self:shift(vec3(-dx, dy, 0) * (2 * self.distance * math.tan(self.fov / 2) / height))
end

---@param notches number
function Camera:zoom(notches)
  local distance = clamp(self.distance * ZOOM_PER_NOTCH ^ notches, NEAREST, FARTHEST)
  if self.mode == "fly" then
    self:shift(vec3(0, 0, self.distance - distance))
  else
    self.distance = distance
  end
end

return Camera
