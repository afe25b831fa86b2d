-- Landmarks: the measures and poses of a run, as text that any release can read and compare.
--
-- After the heading, a line is `steps N`, `every N`, `measure NAME VALUE`, or `pose STEP BODY` and
-- seven numbers, with tabs between.
local mortar = require "mortar"
local measures = require "mortar.measures"
local report = require "mortar.spec.report"

local landmarks = {}

local heading = "# Mortar golden"

---@class mortar.spec.Pose
---@field step integer
---@field label string
---@field position mortar.Vec3
---@field rotation mortar.Quat

---@class mortar.spec.Landmarks
---@field steps integer
---@field every? integer the steps between poses
---@field measures table<string, string> by their paths, such as `wall.height`
---@field poses mortar.spec.Pose[] in order of step

local function on_one_line(text)
  return (text:gsub("%c", " "))
end

local function sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---Gives a function that notes a world's poses. It follows the bodies that it sees first, and later
---ones that bring a new name. Fragments are left out: no other release would make the same ones.
local function follow_bodies(poses)
  local labels, uses, is_first = {}, {}, true
  return function(step, world)
    for _, body in ipairs(world:bodies()) do
      local id, name = body:id(), on_one_line(body:name())
      if not labels[id] and (is_first or name ~= "" and not uses[name]) then
        uses[name] = (uses[name] or 0) + 1
        labels[id] = name == "" and "unnamed #" .. uses[name]
          or uses[name] > 1 and ("%s #%d"):format(name, uses[name]) or name
      end
      poses[#poses + 1] = labels[id] and {
        step = step, label = labels[id], position = body:position(), rotation = body:rotation(),
      }
    end
    is_first = false
  end
end

---@param run table from mortar.run, with a replay
---@param every? integer steps between poses; nil for no poses
---@return mortar.spec.Landmarks
function landmarks.of(run, every)
  local marks = { steps = run.steps, every = every, measures = {}, poses = {} }
  for path, text in pairs(measures.flatten(run.measures)) do
    marks.measures[on_one_line(path)] = on_one_line(text)
  end
  local note = follow_bodies(marks.poses)
  if every and run.steps > 1 then
    local world <close> = run.replay:seek(1)
    note(1, world)
    for step = every == 1 and 2 or every, run.steps - 1, every do
      report.need(run.replay:advance(world, step))
      note(step, world)
    end
  end
  if every then
    note(run.steps, run.world)
  end
  return marks
end

---@param marks mortar.spec.Landmarks
---@return string
function landmarks.encode(marks)
  local lines = { heading, "steps\t" .. marks.steps, "every\t" .. marks.every }
  for _, name in ipairs(sorted_keys(marks.measures)) do
    lines[#lines + 1] = ("measure\t%s\t%s"):format(name, marks.measures[name])
  end
  for _, pose in ipairs(marks.poses) do
    local p, q = pose.position, pose.rotation
    lines[#lines + 1] = ("pose\t%d\t%s" .. ("\t%.17g"):rep(7)):format(
      pose.step, pose.label, p.x, p.y, p.z, q.x, q.y, q.z, q.w)
  end
  return table.concat(lines, "\n") .. "\n"
end

local function read_line(marks, kind, ...)
  if kind == "steps" or kind == "every" then
    marks[kind] = assert(math.tointeger(tonumber((...))))
  elseif kind == "measure" then
    marks.measures[...] = assert((select(2, ...)))
  else
    local fields, n = { ... }, {}
    assert(kind == "pose" and #fields == 9)
    for i = 1, 7 do
      n[i] = assert(tonumber(fields[i + 2]))
    end
    marks.poses[#marks.poses + 1] = {
      step = assert(math.tointeger(tonumber(fields[1]))), label = fields[2],
      position = mortar.vec3(n[1], n[2], n[3]), rotation = mortar.quat(n[4], n[5], n[6], n[7]),
    }
  end
end

---@param text string
---@return mortar.spec.Landmarks? marks nil if the text is damaged
function landmarks.decode(text)
  local marks = { measures = {}, poses = {} }
  for line in text:gsub("^\xEF\xBB\xBF", ""):gmatch("[^\r\n]+") do
    local fields = {}
    for field in (line .. "\t"):gmatch("([^\t]*)\t") do
      fields[#fields + 1] = field
    end
    if not line:find("^#") and not pcall(read_line, marks, table.unpack(fields)) then
      return nil
    end
  end
  return marks.steps and (marks.every or 0) > 0 and marks or nil
end

---@class mortar.spec.Tolerance
---@field position number in m
---@field angle number in radians
---@field measures number|table<string, number> a table leaves the others unchecked

---@param given any a number for all three, or a table
---@return mortar.spec.Tolerance
function landmarks.read_tolerance(given)
  local function check(name, value)
    return type(value) == "number" and value >= 0 and value
      or error(("%s must be a number of 0 or more, not %s"):format(name, tostring(value)), 0)
  end
  if type(given) ~= "table" then
    return { position = check("tolerance", given), angle = given, measures = given }
  end
  report.check_fields("tolerance", given, { "position", "angle", "measures" })
  local by_name = type(given.measures) == "table" and given.measures
  for name, value in pairs(by_name or {}) do
    check("the tolerance of " .. tostring(name), value)
  end
  return {
    position = check("tolerance.position", given.position or 0.01),
    angle = check("tolerance.angle", given.angle or 0.01),
    measures = by_name or check("tolerance.measures", given.measures or 0.01),
  }
end

---The allowance of each measure that is checked. That of `wall` also covers `wall.height`.
local function allowances(kept, tolerance)
  local allowed = {}
  for _, name in ipairs(sorted_keys(type(tolerance) == "table" and tolerance or kept)) do
    local is_found = false
    for path in pairs(kept) do
      if path == name or path:sub(1, #name + 1) == name .. "." then
        allowed[path], is_found = type(tolerance) == "table" and tolerance[name] or tolerance, true
      end
    end
    report.need(is_found, ("the golden has no measure '%s'"):format(name))
  end
  return allowed
end

---@param expected mortar.spec.Landmarks
---@param actual mortar.spec.Landmarks
---@param tolerance number|table<string, number>
---@return string[] faults
function landmarks.compare_measures(expected, actual, tolerance)
  local faults, allowed = {}, allowances(expected.measures, tolerance)
  for _, name in ipairs(sorted_keys(allowed)) do
    local old, new = expected.measures[name], actual.measures[name]
    local is_near = tonumber(old) and tonumber(new or "")
      and math.abs(tonumber(old) - tonumber(new)) <= allowed[name]
    if not is_near and (old ~= new or old == "nan") then
      faults[#faults + 1] = ("the measure '%s' is %s, not %s%s"):format(name, new or "missing", old,
        allowed[name] > 0 and (" within %g"):format(allowed[name]) or "")
    end
  end
  return faults
end

---@return string? fault
local function compare_pose(old, new, tolerance)
  if not (old and new) then
    return old and "is missing" or "is not in the golden"
  end
  local distance = old.position:distance(new.position)
  local _, angle = (old.rotation:inverse() * new.rotation):to_axis_angle()
  local is_in_place = distance <= tolerance.position
  local is_aligned = old.rotation == new.rotation or angle <= tolerance.angle
  return not is_in_place and ("is at %s, %g m from %s"):format(new.position, distance, old.position)
    or not is_aligned and ("is turned by %g rad"):format(angle) or nil
end

---The earliest pose that is out of tolerance.
---@param expected mortar.spec.Landmarks
---@param actual mortar.spec.Landmarks
---@param tolerance mortar.spec.Tolerance
---@param bodies? string[] the names to check; all by default
---@return integer? step
---@return string? fault
function landmarks.compare_poses(expected, actual, tolerance, bodies)
  local paired, seen = {}, {}
  for side, marks in ipairs { expected, actual } do
    for _, pose in ipairs(marks.poses) do
      -- The ends are compared with each other, even if one run is longer.
      local key = ("%12s %s"):format(pose.step == marks.steps and "end" or pose.step, pose.label)
      paired[key] = paired[key] or {}
      paired[key][side], seen[pose.label] = pose, true
    end
  end
  local wanted = bodies and {} or seen
  for _, name in ipairs(bodies or {}) do
    wanted[name] = report.need(seen[name], ("neither run has a body named '%s'"):format(name))
  end
  local step, fault
  for _, key in ipairs(sorted_keys(paired)) do
    local old, new = paired[key][1], paired[key][2]
    local pose = new or old
    local is_shared = key:find("^ *end") or pose.step < math.min(expected.steps, actual.steps)
    local problem = wanted[pose.label] and is_shared and compare_pose(old, new, tolerance)
    if problem and pose.step < (step or math.huge) then
      step, fault = pose.step, ("body '%s' %s"):format(pose.label, problem)
    end
  end
  return step, fault
end

return landmarks
