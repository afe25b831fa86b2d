-- What a click in the picture does. All but `inspect` become the session's input, so they are
-- rewound, retuned and replayed with the rest.
local mortar = require "mortar"

local REACH = 1e4 -- m

---@class mortar_app.Ray
---@field origin mortar.Vec3
---@field direction mortar.Vec3 a unit

---@class mortar_app.Tool
---@field name string
---@field settings mortar.ValueSpec[]
---@field action? fun(values: table, hit: mortar.RayHit?, ray: mortar_app.Ray): table?
---@field paints? boolean it goes on while the pointer is dragged

local function radius(default)
  return { name = "radius", type = "number", default = default, min = 0.1, max = 4, unit = "m" }
end

local function brush(name, default_radius)
  return {
    name = name, paints = true, settings = { radius(default_radius) },
    action = function(values, hit)
      return hit and { tool = name, position = hit.point, radius = values.radius }
    end,
  }
end

---@type mortar_app.Tool[]
local KIT = {
  { name = "inspect", settings = {} },
  {
    name = "blast",
    settings = {
      radius(1),
      { name = "push", type = "number", default = 2000, min = 0, max = 20000, unit = "N s/m2" },
    },
    action = function(values, hit)
      return hit and {
        tool = "blast", position = hit.point + hit.normal * 0.05, voxel_carve = values.radius,
        radius = 1.5 * values.radius, falloff = 2 * values.radius, impulse_per_area = values.push,
        ragged = 0.4, shatter = 0.35 * values.radius, dust = true,
      }
    end,
  },
  brush("carve", 0.3),
  { name = "grab", settings = {} },
  brush("ignite", 0.4),
  brush("extinguish", 1),
  {
    name = "throw",
    settings = {
      radius(0.2),
      { name = "speed", type = "number", default = 30, min = 1, max = 150, unit = "m/s" },
    },
    action = function(values, _, ray)
      return {
        tool = "throw", position = ray.origin + ray.direction * (4 * values.radius),
        velocity = ray.direction * values.speed, radius = values.radius,
      }
    end,
  },
}

---@class mortar_app.Selection
---@field id integer of the body, which outlasts a retune as a handle does not
---@field point mortar.Vec3 in the body's frame
---@field body? mortar.Body
---@field revision? integer of the session, when the body was last looked for

---@class mortar_app.Tools
---@field session mortar_app.Session
---@field chosen mortar_app.Tool
---@field values table<string, table<string, number>> each tool's settings
---@field selection? mortar_app.Selection
---@field grip? { distance: number, target: mortar.Vec3? } the target is the one not yet sent
local Tools = { kit = KIT }
Tools.__index = Tools

---@param session mortar_app.Session
---@return mortar_app.Tools
function Tools.new(session)
  local self = setmetatable({ session = session, chosen = KIT[1], values = {} }, Tools)
  for _, tool in ipairs(KIT) do
    self.values[tool.name] = {}
    for _, spec in ipairs(tool.settings) do
      self.values[tool.name][spec.name] = spec.default
    end
  end
  table.insert(session.hands, self)
  return self
end

---@param place integer in the kit. A replay can only be inspected.
function Tools:choose(place)
  self.chosen = self.session:takes_input() and KIT[place] or self.chosen
end

local function cast(self, ray)
  return self.session.live.world:cast_ray(ray.origin, ray.direction * REACH)
end

-- While paused, one step shows what the tool did.
local function act(self, action)
  local session = self.session
  session:input { action }
  if session.file.is_still and session.live.step == 0 then
    session:play(true)
  elseif not session.is_playing then
    session:step()
  end
end

local function grab(self, ray, hit)
  if hit and hit.body:type() == "dynamic" then
    self.session:take_over()
    self.session:input {
      { tool = "grab", origin = ray.origin, translation = ray.direction * REACH },
    }
    self.session:play(true)
    self.grip = { distance = hit.distance }
  end
end

---@param ray mortar_app.Ray
function Tools:press(ray)
  local tool, hit, live = self.chosen, cast(self, ray), assert(self.session.live)
  if tool.name == "inspect" then
    local inside = hit and hit.body:local_point(hit.point - hit.normal * 1e-3)
    self.selection = hit and { id = hit.body:id(), point = inside } or nil
  elseif live.is_finished or live.step ~= self.session.goal or self.session.chore then
    return
  elseif tool.name == "grab" then
    grab(self, ray, hit)
  else
    local action = tool.action(self.values[tool.name], hit, ray)
    return action and act(self, action)
  end
end

---@param ray mortar_app.Ray
function Tools:drag(ray)
  if self.grip then
    self.grip.target = ray.origin + ray.direction * self.grip.distance
  elseif self.chosen.paints then
    self:press(ray)
  end
end

function Tools:before_step()
  local grip = self.grip
  if grip and grip.target then
    self.session:input { { tool = "drag", target = grip.target } }
    grip.target = nil
  elseif grip then
    self.session:extend()
  end
end

function Tools:let_go()
  if self.grip then
    self.session:input { { tool = "release" } }
    self.grip = nil
  end
end

---@return mortar.Body? body nil at a step where it does not exist
function Tools:selected_body()
  local selection, session = self.selection, self.session
  if not selection then
    return nil
  elseif not (selection.body and selection.body:is_valid())
    and selection.revision ~= session.revision then
    selection.body, selection.revision = nil, session.revision
    for _, body in ipairs(session.live.world:bodies()) do
      selection.body = body:id() == selection.id and body or selection.body
    end
  end
  return selection.body and selection.body:is_valid() and selection.body or nil
end

local function show(value)
  if getmetatable(value) == getmetatable(mortar.vec3()) then
    return ("%.2f %.2f %.2f"):format(value:unpack())
  end
  return math.type(value) == "float" and ("%.4g"):format(value) or tostring(value)
end

local function describe_cell(add, body, point)
  for _, shape in ipairs(body:shapes()) do
    local x, y, z
    if shape:type() == "volume" or shape:type() == "chunk" then
      x, y, z = shape:cell_at(point)
    end
    if x and shape:voxel(x, y, z) then
      local is_volume = shape:type() == "volume"
      add("cell", ("%d %d %d, of %d"):format(x, y, z, shape:voxel_count()))
      add("material", is_volume and shape:material(x, y, z).name)
      add("stress", is_volume and shape:is_stress_enabled() and shape:stress(x, y, z))
      return
    end
  end
end

---What there is to say of the selected body, and of the cell that was clicked.
---@return [string, string][] rows
function Tools:describe()
  local body, rows = self:selected_body(), {}
  local function add(name, value)
    rows[#rows + 1] = value and value ~= "" and { name, show(value) } or nil
  end
  if body then
    local moves, shapes = body:type() ~= "static", body:shapes()
    add("name", body:name())
    add("body", body:type() .. (moves and (body:is_awake() and ", awake" or ", asleep") or ""))
    add("tags", table.concat(body:tags(), " "))
    add("shapes", #shapes == 1 and shapes[1]:type() or #shapes)
    add("position", body:position())
    add("mass", body:type() == "dynamic" and show(body:mass()) .. " kg")
    add("velocity", moves and body:linear_velocity())
    add("spin", moves and body:angular_velocity())
    add("contacts", #body:contacts())
    add("joints", #body:joints())
    describe_cell(add, body, body:world_point(self.selection.point))
  end
  return rows
end

return Tools
