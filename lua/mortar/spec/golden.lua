-- assert.matches_golden: runs a scene, and compares it with a kept run. A golden is a replay that
-- has the run's landmarks attached, or a .txt file of those alone.
local mortar = require "mortar"
local evidence = require "mortar.spec.evidence"
local landmarks = require "mortar.spec.landmarks"
local report = require "mortar.spec.report"

local need = report.need
local default_every = 60
local how_to_update = "if this run is right, keep it with MORTAR_UPDATE_GOLDEN=1"

local function is_text(path)
  return path:lower():find("%.txt$") ~= nil
end

local function run_scene(scene_path, options, changes)
  changes.record, changes.workers = true, options.workers
  return need(mortar.run(scene_path, report.settings(options, changes)))
end

local function make_folders(path)
  local lfs = require "lfs" -- which comes with busted
  for slash in path:gmatch(".()/") do
    lfs.mkdir(path:sub(1, slash - 1))
  end
end

local function write_text(path, text)
  local draft = path .. ".part"
  local file = need(io.open(draft, "wb"))
  need(file:write(text))
  need(file:close())
  need(os.rename(draft, path))
end

---@param poses mortar.spec.Pose[]
---@param bodies string[]
---@return mortar.spec.Pose[]
local function poses_of(poses, bodies)
  local is_wanted, kept = {}, {}
  for _, name in ipairs(bodies) do
    is_wanted[name] = true
  end
  for _, pose in ipairs(poses) do
    kept[#kept + 1] = is_wanted[pose.label] and pose or nil
  end
  return kept
end

local function update(path, scene_path, options, run)
  local marks = landmarks.of(run, options.every or default_every)
  marks.poses = options.bodies and poses_of(marks.poses, options.bodies) or marks.poses
  local text = landmarks.encode(marks)
  make_folders(path)
  if is_text(path) then
    write_text(path, text)
  else -- The measures come after a recording's end, so it takes a second run to attach them.
    local again = run_scene(scene_path, options, { input = run.input, attach = { golden = text } })
    need(again.hash == run.hash, scene_path .. " does not run the same way twice")
    need(again.replay:save(path))
  end
end

---@class mortar.spec.Golden
---@field replay? mortar.Replay if this release can play it
---@field revision? integer of its simulation
---@field marks? mortar.spec.Landmarks

---@return mortar.spec.Golden?
---@return string? message
local function read(path)
  local file <close>, problem = io.open(path, "rb")
  if not file then
    return nil, "there is no golden: " .. problem
  elseif is_text(path) then
    local marks = landmarks.decode(file:read("a") or "")
    return marks and { marks = marks }, path .. " is not a golden"
  end
  local replay, message = mortar.replay.open(path)
  if not replay or replay.is_cut then
    return nil, message or path .. " is cut short"
  end
  local revision = replay.simulation_revision
  return {
    replay = revision == mortar.replay.simulation_revision and replay or nil, revision = revision,
    marks = landmarks.decode(replay:attachment("golden") or ""),
  }
end

local function left_at(step, fault)
  return ("the run leaves the golden at step %d: %s"):format(step, fault)
end

---@param golden mortar.spec.Golden
---@return string[] faults
local function compare_exactly(golden, run)
  if not golden.replay then
    return { ("the golden is of simulation revision %d, and this is %d: only a `tolerance` can "
      .. "compare them"):format(golden.revision, mortar.replay.simulation_revision) }
  end
  local marks = golden.marks
  local faults = marks and landmarks.compare_measures(marks, landmarks.of(run), 0) or {}
  local difference, message = golden.replay:diff(run.replay)
  if difference or message then
    table.insert(faults, 1, message or left_at(difference.step, report.describe(difference)))
  end
  return faults
end

---@param golden mortar.spec.Golden
---@return string[] faults
local function compare_within(golden, run, tolerance, bodies)
  if not golden.marks then
    return { "the golden is a plain replay, with no measures and poses to compare" }
  end
  local actual = landmarks.of(run, not (bodies and #bodies == 0) and golden.marks.every or nil)
  local faults = landmarks.compare_measures(golden.marks, actual, tolerance.measures)
  local step, fault = landmarks.compare_poses(golden.marks, actual, tolerance, bodies)
  if step then
    table.insert(faults, 1, left_at(step, fault))
  end
  return faults
end

---@param path string
---@param scene_path string
---@param given? table
---@param is_negated boolean the spec expects a difference, so nothing is written
---@return boolean holds
---@return string account
---@return table run as mortar.run gives it
return function(path, scene_path, given, is_negated)
  need(type(path) == "string", "the golden's path must be a string, not " .. tostring(path))
  local options =
    report.check_options(given, { "workers", "tolerance", "bodies", "every", "pictures" })
  local tolerance = (options.tolerance or options.bodies or is_text(path))
    and landmarks.read_tolerance(options.tolerance or {})
  need(type(options.bodies or {}) == "table", "bodies must be a list of names")
  local run = run_scene(scene_path, options, {})
  local switch = os.getenv("MORTAR_UPDATE_GOLDEN") or ""
  if not is_negated and switch ~= "" and switch ~= "0" and switch ~= "false" then
    update(path, scene_path, options, run)
    evidence.clear(path)
    return true, path .. " is written", run
  end

  local golden, problem = read(path)
  if not golden then -- which is no proof of a difference either
    return is_negated, ("%s\n  %s"):format(problem, how_to_update), run
  end
  local faults = tolerance and compare_within(golden, run, tolerance, options.bodies)
    or compare_exactly(golden, run)
  local account = ("%s against %s"):format(scene_path, path)
  if not is_negated then
    evidence.clear(path)
    if #faults > 0 then
      local written = evidence.write(path, golden.replay, run, options.pictures ~= false)
      account = table.concat(
        { account, table.concat(faults, "\n  "), table.concat(written, "\n  "), how_to_update },
        "\n  ")
    end
  end
  return #faults == 0, account, run
end
