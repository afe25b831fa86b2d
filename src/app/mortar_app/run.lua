-- `mortar run`. A scene goes to run_scene.lua. A script runs as it would under lua5.4, and the
-- options act on the worlds that it makes; --record and --json are about the first of them.
local mortar = require "mortar"
local console = require "mortar_app.console"
local run_scene = require "mortar_app.run_scene"
local scene_options = require "mortar_app.scene_options"

local status = console.status
local run = {}

---@param parser table
function run.declare(parser)
  local command = parser:command("run", "Run a scene in its sandbox, or a plain Lua script.")
  command:argument("file", "The scene or script."):argname("FILE")
  command:argument("arguments", "For a script; put -- before any that starts with a dash.")
    :args("*"):argname("ARGUMENT")
  console.add_world_options(command)
  scene_options.declare(command)
  run_scene.declare(command)
  command:option("--record", "Save a replay of the scene, or of a script's first world.")
    :argname("OUT"):convert(console.output_file)
  command:flag("--json", "Print the steps, hash and measures; a script's measures are the table "
    .. "that it returns. The file's own output goes to standard error.")
end

local function load_script(path)
  local text, message = console.read_text(path)
  if not text then
    return nil, message, status.unusable
  end
  local script, syntax_error = load(text:gsub("^#[^\r\n]*", ""), "@" .. path, "t")
  if not script and text:find("\0", 1, true) then
    local hint = path:find("%.mreplay$") and "; see 'mortar replay --help'" or ""
    return nil, path .. " is not a Lua script" .. hint, status.unusable
  end
  return script, syntax_error, status.failed
end

-- A searcher rather than an entry in package.path, which a ';' or '?' in the folder would break.
local function search_beside(path)
  local folder = path:match("^.*/") or "./"
  table.insert(package.searchers, 2, function(name)
    local stem = folder .. name:gsub("%.", "/")
    for _, file in ipairs{ stem .. ".lua", stem .. "/init.lua" } do
      if name ~= "mortar" and console.read_file(file) then
        return assert(loadfile(file, "t")), file
      end
    end
    return ("no file '%s.lua'"):format(stem)
  end)
end

local function print_to_standard_error()
  io.output(io.stderr)
  function _G.print(...)
    local words = table.pack(...)
    for i = 1, words.n do
      words[i] = tostring(words[i])
    end
    io.stderr:write(table.concat(words, "\t"), "\n")
  end
end

---@class mortar_app.Watched
---@field world? mortar.World the first that the script made
---@field recording? mortar.Recording
---@field steps? integer
---@field hash? string

---@param watched mortar_app.Watched
local function note_state(watched)
  local world = watched.world
  if world and world:is_valid() then
    watched.steps, watched.hash = world:step_count(), world:hash()
  end
end

---Notes the world's last state before the script destroys it. A world has one recording at a time,
---so when the script starts its own, that one becomes the command's too.
---@param watched mortar_app.Watched
local function follow(watched, world)
  local destroy, record = world.destroy, world.record
  local methods = {}
  function methods.destroy(self)
    note_state(watched)
    return destroy(self)
  end
  local own = watched.recording
  methods.record = own and function(...)
    own:stop()
    watched.recording = assert(record(...))
    return watched.recording
  end

  local metatable = debug.getmetatable(world)
  local index, close = metatable.__index, metatable.__close
  function metatable.__close(self)
    note_state(watched)
    return close(self)
  end
  function metatable.__index(self, key)
    return self == world and methods[key] or index(self, key)
  end
end

---@return mortar_app.Watched
local function watch_worlds(options)
  local watched, make_world = {}, mortar.world
  local function with_options(def)
    if def ~= nil and type(def) ~= "table" then
      return def
    end
    local merged = { workers = options.workers, simd = options.simd }
    for field, value in pairs(def or {}) do
      if merged[field] == nil then
        merged[field] = value
      end
    end
    return merged
  end

  rawset(mortar, "world", function(def)
    local made, world, message, code = pcall(make_world, with_options(def))
    if not made then
      error(console.without_place(world), 2)
    elseif not world then
      return nil, message, code
    elseif not watched.world then
      watched.world = world
      -- A path that cannot be written is reported at the end, by the save.
      watched.recording = options.record
        and (world:record{ path = options.record } or assert(world:record()))
      follow(watched, world)
    end
    return world
  end)
  return watched
end

local function save_recording(watched, path)
  if not watched.recording then
    return console.fail(status.failed, "the script made no world, so there is nothing to record")
  end
  local saved, message = watched.recording:save(path)
  return saved and status.ok or console.fail(status.unusable, "%s", message)
end

local function print_result(watched, returned)
  note_state(watched)
  console.print_json{
    steps = watched.steps or 0,
    hash = watched.hash,
    measures = console.json_values(type(returned) == "table" and returned or {}),
  }
  return status.ok
end

-- The frames of this command are no help to a script's author.
local function describe_error(problem)
  local trace = debug.traceback(tostring(problem), 2)
    :gsub("\n[^\n]*'xpcall'\n[^\n]*mortar_app.*$", "")
    :gsub("\n\t[^\n]*mortar_app[^\n]*", "")
  return trace
end

---@param options table
---@return mortar_app.Status
function run.execute(options)
  if run_scene.is_wanted(options) then
    return run_scene.execute(options)
  end
  local script, message, load_status = load_script(options.file)
  if not script then
    return console.fail(load_status, "%s", message)
  end
  search_beside(options.file)
  _G.arg = table.move(options.arguments, 1, #options.arguments, 1, {
    [-1] = options.program, [0] = options.file,
  })
  package.loaded.argparse = nil -- it keeps the `arg` that it saw when it was loaded
  if options.seed then
    math.randomseed(options.seed)
  end
  if options.json then
    print_to_standard_error()
  end
  local needs_worlds = options.workers or options.simd or options.record or options.json
  local watched = needs_worlds and watch_worlds(options) or {}

  -- The recording of a run that failed is saved too: it is the one that someone will want.
  local function finish(outcome, returned)
    local saved = options.record and save_recording(watched, options.record) or status.ok
    if outcome ~= status.ok or saved ~= status.ok then
      return outcome ~= status.ok and outcome or saved
    end
    return options.json and print_result(watched, returned) or status.ok
  end
  local exit = os.exit
  rawset(os, "exit", function(code, close)
    exit(finish(math.tointeger(code) or code == false and status.failed or status.ok), close)
  end)

  local ran, result = xpcall(script, describe_error, table.unpack(options.arguments))
  if ran and getmetatable(result) == "mortar.scene" then -- it failed its trial, and this says why
    return run_scene.execute(options)
  end
  return ran and finish(status.ok, result) or finish(console.fail(status.failed, "%s", result))
end

return run
