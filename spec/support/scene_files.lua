-- Scenes written into a folder of their own, for the specs of the sandbox.
local mortar = require "mortar"
local shell = require "support.shell"

local scene_files = {}

--- Call it in a `describe`, with busted's `before_each` and `after_each`. Each test gets a folder.
function scene_files.bench(before_each, after_each)
  local bench = {}
  before_each(function() bench.folder = shell.folder() end)
  after_each(function() local _ <close> = bench.folder end)

  --- Writes a scene with these fields, which start on line 2, and gives its path.
  function bench.write(fields, name)
    return bench.folder:write(name or "mod/scene.lua",
      'local mortar = require "mortar" return mortar.scene{\n' .. fields .. "\n}\n")
  end

  --- Runs a function's body in a sandbox, from line 2, and gives what it returns.
  function bench.evaluate(body, options)
    local path = bench.write(
      "steps = 0, measure = function(scene) return { (function() " .. body .. "\nend)() } end")
    return table.unpack(assert(mortar.run(path, options)).measures)
  end

  return bench
end

--- The message of the error that a call must raise.
function scene_files.error_of(action, ...)
  local succeeded, problem = pcall(action, ...)
  return succeeded and error("the call raised no error", 2) or problem
end

return scene_files
