-- mortar.run: a scene from start to end, with no checkpoints. A live scene starts as it does.

local option_names = {
  "params", "preset", "seed", "input", "workers", "simd", "budget", "print", "steps", "record",
  "attach", "watchdog",
}

return function(_, core)
  local takes, options = core.import "scene/take", core.import "scene/options"
  local presets, schema = core.import "scene/presets", core.import "scene/schema"
  local notes = core.import "scene/notes"
  local batch = {}

  ---Loads a scene and sets it up, as far as it can.
  ---@param path any
  ---@param given table
  ---@return { take: mortar.Take, problem: mortar.SceneError?, chosen: table, frames: table }?
  ---@return string? message
  ---@return mortar.Code?
  function batch.start(path, given)
    local settings, message, code = options.settings(path, given)
    if not settings then
      return nil, message, code
    end
    local take, problem = takes.load(settings)
    if problem then
      return { take = take, problem = problem }
    end
    local description = take.description
    local chosen = {} ---@type table?
    local input = type(given.input) ~= "function" and given.input or {} ---@type any
    if given.preset then
      chosen, message, code = presets.read(description, given.preset)
    end
    if chosen and type(input) == "string" then
      input, message, code = notes.read_input(input)
    end
    if not (chosen and input) then
      take:close()
      return nil, message, code
    end
    chosen = core.copy(chosen, options.params(description, given.params or {}))
    local frames = options.frames(description, input)
    problem = take:set_up(options.with_defaults(description, chosen), given.record)
    return { take = take, problem = problem, chosen = chosen, frames = frames }
  end

  ---The trial makes this true of every file that works as a scene, however it is written. The name
  ---makes it true of most that are broken.
  function batch.is_scene(path)
    local settings, source = options.settings(path, {}), core.import "sandbox/source"
    local text = settings and source.of_file(core.read_file(path) or "") or ""
    if source.declares_scene(text) then
      return true
    elseif not (settings and source.can_return(text)) then
      return false
    end
    local take, problem = takes.load(settings, true)
    take:close()
    return not problem
  end

  ---@param take mortar.Take that has been recording
  ---@param frames table<integer, mortar.InputFrame>
  ---@param path string|true where to save it, if anywhere
  ---@return mortar.Replay?
  ---@return string? message
  ---@return mortar.Code?
  function batch.end_recording(take, frames, path)
    notes.attach(take, frames)
    local replay, message, code = take.recording:stop()
    if replay and path ~= true then
      message, code = select(2, replay:save(path))
    end
    return not message and replay or nil, message, code
  end

  ---@param attachments any bytes by name
  ---@return string[] names in order, so that equal runs make equal files
  local function check_attachments(attachments)
    local names = {}
    for name, bytes in pairs(type(attachments) == "table" and attachments or { attachments }) do
      if type(name) ~= "string" or type(bytes) ~= "string" then
        core.misuse(nil, "attach must be a table of strings by name")
      end
      names[#names + 1] = name
    end
    table.sort(names)
    return names
  end

  ---@param take mortar.Take
  local function list_files(take)
    local names = {}
    for path in pairs(take.stamps) do
      names[#names + 1] = path:sub(#take.settings.folder + 2)
    end
    table.sort(names)
    return names
  end

  ---@return mortar.SceneError?
  local function play(take, frames, steps, feed)
    while take.step < steps and not take.is_finished do
      local fed = feed and feed(take.step, take.world)
      frames[take.step] = fed and options.frame(take.description, fed) or frames[take.step]
      local problem = take:advance(frames[take.step])
      if problem then
        return problem
      end
    end
  end

  function batch.run(path, given)
    given = core.check_options(nil, given, option_names)
    local steps = given.steps and schema.check_number(given.steps, "steps", 0, nil, "integer")
    if given.record and given.record ~= true and type(given.record) ~= "string" then
      core.misuse(nil, "record must be a path or true, not " .. core.describe(given.record))
    end
    local attached = check_attachments(given.attach)
    local start, message, code = batch.start(path, given)
    if not start then
      return nil, message, code
    end
    local take = start.take
    for _, name in ipairs(take.recording and attached or {}) do
      take.recording:attach(name, given.attach[name])
    end
    local problem = start.problem or play(take, start.frames, steps or take.description.steps,
      type(given.input) == "function" and given.input)

    -- The recording of a run that failed is saved too: it is the one that someone will want.
    local replay, measures
    if take.recording then
      replay, message, code = batch.end_recording(take, start.frames, given.record)
    end
    if not problem then
      measures, problem = take:measure()
    end
    if problem or message then
      take:close()
      return problem and error(problem.message, 0), message, code
    end
    local result = {
      world = take.world, steps = take.step, hash = take.world:hash(), measures = measures,
      params = take.params, input = start.frames, tracks = take:call("read", "tracks"),
      camera = take:call("read", "camera"), drawings = take:call("read", "drawings"),
      description = take.description, replay = replay, files = list_files(take),
    }
    take.sandbox:close()
    return result
  end

  return batch
end
