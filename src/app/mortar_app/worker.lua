-- `mortar worker`, which `sweep` and `tune` start here and on other hosts. It reads lines of JSON:
-- a context, and then lists of runs. It answers each run with a line. Values travel as text, since
-- JSON would round them.
local json = require "dkjson"
local mortar = require "mortar"
local measures = require "mortar.measures"
local render = require "mortar.render"
local bytes = require "mortar_app.runs.bytes"
local console = require "mortar_app.console"
local failure = require "mortar_app.failure"
local scene_options = require "mortar_app.scene_options"
local system = require "mortar_app.system"

local status, need = console.status, failure.need
local worker = {}

local WIDTH, HEIGHT = 320, 200
local MOST_TRACKS, TRACK_POINTS = 8, 150

---@class mortar_app.Context what all of a study's runs share
---@field release string
---@field scene string its path
---@field folder string the real one
---@field settings table for mortar.run
---@field bundle? table<string, string> files by name, in base64, to run in place of `folder`

---@class mortar_app.Run
---@field id? integer its place in the list that it was sent in
---@field params table<string, string> those that differ from the context's
---@field seed string
---@field detail integer 1 adds the tracks, and 2 a picture too

---@class mortar_app.Record
---@field id? integer
---@field error? string in place of all the rest
---@field steps integer
---@field hash string
---@field measures table<string, string>
---@field files table<string, string> the digest of each that the scene asked for
---@field tracks? table<string, number[]> steps and values in turn
---@field picture? string a PNG, in base64
---@field picture_problem? string

worker.release = ("%s, simulation revision %d"):format(
  mortar._VERSION, mortar.replay.simulation_revision)

---@param parser table
function worker.declare(parser)
  parser:command("worker", "Do runs for `mortar sweep`, which starts it."):hidden(true)
end

---@param line string that a worker has written
---@return table? answer nil for what a login script or a graphics driver printed
function worker.read_answer(line)
  local answer = line:find("^{") and json.decode(line)
  return type(answer) == "table" and answer.id and answer or nil
end

local function greet()
  local pipe <close> = assert(io.popen("nproc 2>/dev/null || getconf _NPROCESSORS_ONLN"))
  console.print_json { id = 0, cores = pipe:read("n") or 1 }
end

---Writes a bundle into a new folder, which is removed when the result closes.
local function unpack_bundle(context)
  local root = os.tmpname()
  os.remove(root)
  need(status.unusable, system.make_folder(root))
  local made = setmetatable({ root }, {
    __close = function(paths)
      for i = #paths, 1, -1 do
        os.remove(paths[i])
      end
    end,
  })
  for name, text in pairs(context.bundle) do
    local path, depth = root, 0
    for part, slash in name:gmatch("([^/]+)(/?)") do
      path, depth = path .. "/" .. part, depth + (part == ".." and -1 or part == "." and 0 or 1)
      need(status.unusable, depth >= 0, name .. " is outside the scene's folder")
      made[#made + 1] = (slash == "" or system.make_folder(path)) and path or nil
    end
    local file <close> = need(status.unusable, io.open(path, "wb"))
    need(status.unusable, file:write(bytes.from_base64(text)))
  end
  context.scene, context.folder = root .. "/" .. context.scene, root .. "/scene"
  context.settings.input = context.settings.input and root .. "/input"
  return made
end

local function thin_tracks(tracks)
  local thinned = {}
  for i, name in ipairs(console.sorted_keys(tracks)) do
    local track, points = tracks[name], {}
    local count = math.min(#track.steps, TRACK_POINTS)
    for point = 0, count - 1 do
      local at = 1 + point * (#track.steps - 1) // math.max(count - 1, 1)
      if math.abs(track.values[at]) < math.huge then
        table.move({ track.steps[at], track.values[at] }, 1, 2, #points + 1, points)
      end
    end
    thinned[name] = i <= MOST_TRACKS and points or nil
  end
  return thinned
end

local renderer, renderer_problem -- made once, since its shaders take longer than most runs

local function draw(result)
  if not (renderer or renderer_problem) then
    renderer, renderer_problem = render.new {
      width = WIDTH, height = HEIGHT, quality = "low", samples = 3, cut = true,
    }
  end
  local ready = renderer or error(renderer_problem, 0)
  local options = render.scene_options(result, WIDTH / HEIGHT)
  options.labels = nil -- they would cover a thumbnail
  assert(ready:draw(result.world, options))
  return bytes.to_base64(ready:png())
end

---@param context mortar_app.Context
---@param run mortar_app.Run
---@return table record
local function perform(context, run, digests)
  local settings = { params = {}, seed = run.seed, print = function() end }
  -- A worker on another host has a batch of runs to answer, and a folder to remove.
  settings.watchdog = not context.bundle and scene_options.watchdog(context.scene) or nil
  for name, value in pairs(context.settings) do
    settings[name] = settings[name] or value
  end
  for _, params in ipairs { context.settings.params, run.params } do
    for name, value in pairs(params) do
      settings.params[name] = value
    end
  end
  local returned, result, message = pcall(mortar.run, context.scene, settings)
  if not (returned and result) then
    return { error = tostring(message or result):gsub("\nstack traceback:.*", ""):gsub("\n", " ") }
  end
  local world <close> = result.world
  local record = {
    steps = result.steps, hash = world:hash(), measures = measures.flatten(result.measures),
    files = {}, tracks = run.detail >= 1 and thin_tracks(result.tracks) or nil,
  }
  for _, name in ipairs(result.files) do
    record.files[name] = digests[name]
  end
  if run.detail >= 2 then
    local is_drawn, outcome = pcall(draw, result)
    record.picture = is_drawn and outcome or nil
    record.picture_problem = not is_drawn and console.without_place(outcome) or nil
  end
  return record
end

local function read_message()
  local line = io.read("l")
  local message = line and json.decode(line)
  need(status.unusable, not line or type(message) == "table", "a worker reads lines of JSON")
  return message
end

worker.execute = failure.catching(function()
  local context = read_message()
  if not context then
    return
  end
  need(status.other_revision, context.release == worker.release,
    ("this host has Mortar %s, not %s"):format(worker.release, context.release))
  if context.is_greeting then
    return greet()
  end
  local _ <close> = context.bundle and unpack_bundle(context)
  local digests = bytes.digests_in(context.folder)
  for runs in read_message do
    for _, run in ipairs(runs) do
      local record = perform(context, run, digests)
      record.id = run.id
      console.print_json(record)
      io.stdout:flush()
    end
  end
end)

return worker
