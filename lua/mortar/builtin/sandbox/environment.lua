-- The globals of a scene's scripts. They are a copy, so a script cannot change the module's own.

local withheld_functions = {
  world = "a scene has one world, scene.world; to view or render a plain script, say --script",
  open = "a scene cannot open another",
  run = "a scene cannot run another",
}
local withheld_methods = {
  destroy = "the scene's world belongs to its host",
  record = "the host records a scene: mortar run --record",
  start_journal = "the host records a scene: mortar run --record",
  stop_journal = "the host records a scene: mortar run --record",
  replay_journal = "a tape can take any time, and a scene has a budget",
  memory_usage = "it differs between hosts, and a scene must not",
}

return function(mortar, core)
  local native, source = core.native, core.import "sandbox/source"
  local environment = core.copy(_G)
  environment._G = environment
  environment.setmetatable = native.set_script_metatable
  environment.getmetatable = native.get_script_metatable
  for _, name in ipairs { "coroutine", "math", "table", "utf8" } do
    environment[name] = core.copy(_G[name])
  end

  -- ---- The module, less what reaches outside or tells one host from another ----

  local function refusal(name, reason)
    return core.public(name, function() core.misuse(nil, reason) end)
  end
  for name, reason in pairs(withheld_functions) do
    mortar[name] = refusal("mortar." .. name, reason)
  end
  for name, reason in pairs(withheld_methods) do
    core.world_methods[name] = refusal("world:" .. name, reason)
  end
  mortar.replay, mortar.is_scene = nil, nil

  local World = core.world_methods
  local profile = World.profile
  core.method("checkpoint", World.snapshot) -- a string, and so inside the sandbox's memory
  core.method("simd", function() return "auto" end)
  core.method("profile", function(world)
    local times = profile(world)
    for phase in pairs(times) do
      times[phase] = 0.0
    end
    return times
  end)

  -- ---- Code and assets ----

  local function compile(text, name, globals)
    local chunk, problem = native.compile(text, name, globals)
    local exact = chunk and source.with_exact_powers(text)
    if not chunk or exact == text then
      return chunk, problem
    end
    return native.compile(exact, name, globals)
  end

  function environment.load(chunk, name, _, ...)
    if type(chunk) == "function" then
      local pieces = {}
      for piece in chunk do
        if piece == "" then
          break
        end
        pieces[#pieces + 1] = piece
      end
      chunk, name = table.concat(pieces), name or "=(load)"
    end
    return compile(chunk, name or chunk, select("#", ...) == 0 and environment or ...)
  end

  function environment.loadfile(path, _, ...)
    local bytes, message = native.read_file(path)
    if not bytes then
      return nil, message
    elseif bytes:find("^\xFF\xFE") or bytes:find("^\xFE\xFF") then
      return nil, path .. " is saved as UTF-16; save it as UTF-8"
    end
    return environment.load(source.of_file(bytes), "@" .. path, "t", ...)
  end

  function environment.dofile(path)
    local chunk, problem = environment.loadfile(path)
    return (chunk or error(problem, 0))()
  end

  local loading = {} -- stands in `loaded` for a module that has yet to return
  local loaded = { mortar = mortar }
  for _, name in ipairs { "coroutine", "math", "string", "table", "utf8" } do
    loaded[name] = environment[name]
  end

  environment.require = core.public("require", function(name)
    if type(name) ~= "string" then
      core.misuse(nil, "the name must be a string, not " .. core.describe(name))
    elseif loaded[name] == loading then
      core.misuse(nil, ("module '%s' requires itself, or failed earlier"):format(name))
    elseif loaded[name] ~= nil then
      return loaded[name]
    end
    local stem = name:gsub("%.", "/")
    for _, path in ipairs { stem .. ".lua", stem .. "/init.lua" } do
      if native.read_file(path) then
        loaded[name] = loading
        local chunk, problem = environment.loadfile(path)
        local module = (chunk or error(problem, 0))(name, path)
        loaded[name] = module == nil or module
        return loaded[name]
      end
    end
    core.misuse(nil, ("module '%s' not found: the scene's folder has no %s.lua"):format(name, stem))
  end)

  return environment
end
