-- The mortar command: reads the command line and hands it to one of the commands.
for module, package in pairs{ argparse = "lua-argparse", dkjson = "lua-dkjson" } do
  if not pcall(require, module) then
    error(("the command needs the Lua module '%s' (Debian: %s)"):format(module, package), 0)
  end
end

local argparse = require "argparse"
local mortar = require "mortar"
local console = require "mortar_app.console"

---@class mortar_app.Command
---@field declare fun(parser: table) adds the command and its options to an argparse parser
---@field execute fun(options: table, wall_seconds: fun(): number): mortar_app.Status

local COMMANDS = { "run", "view", "render", "sweep", "tune", "new", "replay", "bench", "worker" }

local function make_parser()
  local parser = argparse("mortar", "Voxel destruction and rigid-body physics, driven from Lua.")
    :command_target("command"):help_max_width(100):usage_max_width(100)
  parser:flag("--version", "Show the version and exit."):action(function()
    print("mortar " .. mortar._VERSION)
    os.exit(console.status.ok)
  end)
  for _, name in ipairs(COMMANDS) do
    require("mortar_app." .. name).declare(parser)
  end
  return parser
end

-- argparse would take the value in `--camera -3,1,2` for an option.
local function join_negative_values(arguments)
  local joined, is_ended = {}, false
  for _, word in ipairs(arguments) do
    local last = joined[#joined] or ""
    is_ended = is_ended or word == "--"
    if not is_ended and word:find("^%-%.?%d") and last:find("^%-%-[%w-]+$") then
      joined[#joined] = last .. "=" .. word
    else
      joined[#joined + 1] = word
    end
  end
  return joined
end

---@param arguments string[] with the program at 0
---@param wall_seconds fun(): number a steady clock
---@return mortar_app.Status
return function(arguments, wall_seconds)
  -- argparse would exit with 1 by itself, which `mortar replay` keeps for a mismatch.
  local parsed, options =
    make_parser():pparse(#arguments > 0 and join_negative_values(arguments) or { "--help" })
  if not parsed then
    local help = "mortar --help"
    for _, name in ipairs(COMMANDS) do
      help = arguments[1] == name and ("mortar %s --help"):format(name) or help
    end
    return console.fail(console.status.unusable, "%s\nSee '%s'.", options, help)
  end
  options.program = arguments[0]
  return require("mortar_app." .. options.command).execute(options, wall_seconds)
end
