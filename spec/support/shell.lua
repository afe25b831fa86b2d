-- Running programs from specs, in a folder of their own.
local lfs = require "lfs"
local words = require "scripts.shell"

local shell = { quote = words.quote, join = words.join }

shell.root = lfs.currentdir()
local build = os.getenv("MORTAR_BUILD") or "build"
shell.build = build:find("^/") and build or shell.root .. "/" .. build
shell.mortar = shell.build .. "/bin/mortar"

function shell.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

function shell.cmake_setting(name)
  return shell.read(shell.build .. "/CMakeCache.txt"):match("\n" .. name .. ":%u+=([^\n]*)")
end

--- The compiler and flags for a program that links this build's libraries.
function shell.compiler()
  local sanitizers = shell.cmake_setting("MORTAR_SANITIZE")
  return shell.quote(shell.cmake_setting("CMAKE_C_COMPILER")) .. " -std=c17 -Wall -Werror"
    .. (sanitizers ~= "" and " -fsanitize=" .. sanitizers or "")
end

--- The command for busted. Stock Lua cannot load a module built with sanitizers; `mortar run` can.
function shell.busted()
  return shell.cmake_setting("MORTAR_SANITIZE") == "" and "command busted"
    or shell.quote(shell.mortar) .. ' run -- "$(which busted)" --ignore-lua'
end

local Folder = {}
Folder.__index = Folder

--- A new empty folder, which is removed when its variable closes.
function shell.folder()
  local pipe <close> = assert(io.popen("mktemp -d"))
  return setmetatable({ path = pipe:read("l") }, Folder)
end

function Folder:__close()
  os.execute("rm -rf " .. shell.quote(self.path))
end

function Folder:write(name, bytes)
  local path = self.path .. "/" .. name
  assert(os.execute("mkdir -p " .. shell.quote(path:match("^.*/"))))
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(bytes))
  assert(file:flush())
  return path
end

function Folder:read(name)
  return shell.read(self.path .. "/" .. name)
end

--- Runs a shell line here, with no Lua variables set. Returns its status, output and errors.
function Folder:shell(line)
  local _, how, status = os.execute((
    "cd %s && unset LUA_PATH LUA_CPATH LUA_PATH_5_4 LUA_CPATH_5_4 && (%s) >.out 2>.err </dev/null"
  ):format(shell.quote(self.path), line))
  return how == "exit" and status or how, self:read(".out"), self:read(".err")
end

function Folder:run(...)
  return self:shell(shell.join { ... })
end

function Folder:mortar(...)
  return self:run(shell.mortar, ...)
end

--- Takes what `run` returns, and gives the output of a program that succeeded.
function shell.succeeds(status, output, errors)
  if status ~= 0 then
    error(("the program ended with %s:\n%s%s"):format(status, output, errors), 2)
  end
  return output, errors
end

return shell
