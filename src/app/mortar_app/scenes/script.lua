-- What the calls that scripts make most cost, in time and in garbage.
local mortar = require "mortar"
local common = require "mortar_app.scenes.common"

local CALLS = 200000
local CALLS_UNCOLLECTED = 1000

---@param world mortar.World
---@param body mortar.Body
---@param volume mortar.Shape
---@return table<string, fun(): any>
local function calls_on(world, body, volume)
  local a, b = mortar.vec3(1, 2, 3), mortar.vec3(4, 5, 6)
  local turn = mortar.quat.axis_angle({ 0, 1, 0 }, 1)
  local above, down, none = mortar.vec3(0, 5, 0), mortar.vec3(0, -10, 0), mortar.vec3(0, 0, 0)
  return {
    empty_function = function() end,
    vec3_add = function() return a + b end,
    vec3_dot = function() return a:dot(b) end,
    vec3_field = function() return a.x end,
    quat_rotate = function() return turn * a end,
    body_pose = function() return body:pose() end,
    body_position = function() return body:position() end,
    body_apply_force = function() return body:apply_force(none) end,
    shape_voxel = function() return volume:voxel(1, 2, 3) end,
    world_cast_ray = function() return world:cast_ray(above, down) end,
  }
end

---@param call fun(): any
---@param clock fun(): number
---@return number nanoseconds with the collector's share
---@return integer bytes
local function cost_of(call, clock)
  local start = clock()
  for _ = 1, CALLS do
    call()
  end
  local seconds = clock() - start

  collectgarbage("stop")
  local before = collectgarbage("count")
  for _ = 1, CALLS_UNCOLLECTED do
    call()
  end
  local bytes = 1024 * (collectgarbage("count") - before)
  collectgarbage("restart")
  return 1e9 * seconds / CALLS, math.floor(bytes / CALLS_UNCOLLECTED + 0.5)
end

---@type mortar_app.Scene
return {
  name = "script",
  summary = "The time and the garbage of common Lua calls.",
  steps = 60,
  world = {},
  build = function(world, setting)
    common.add_fixed_box(world, { 0, -1, 0 }, { 10, 1, 10 })
    local body = assert(world:add_body{ type = "dynamic", position = { -0.4, 0, -0.4 } })
    local grid = mortar.grid(8, 8, 8):fill_box({ 0, 0, 0 }, { 7, 7, 7 }, 1)
    local volume = assert(body:add_volume{ grid = grid })
    return {
      judge = function()
        local calls, figures = calls_on(world, body, volume), {}
        for name, call in pairs(calls) do
          figures[name .. "_ns"], figures[name .. "_bytes"] = cost_of(call, setting.clock)
        end
        local hit = calls.world_cast_ray()
        return figures, not (hit and hit.shape == volume) and "the ray missed its volume" or nil
      end,
    }
  end,
}
