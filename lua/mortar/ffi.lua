-- The raw C API for LuaJIT: `local C = require("mortar.ffi").C`. See docs/luajit.md.
local cdef = require "mortar.cdef"
---@type boolean, table
local found, ffi = pcall(require, "ffi")
if not found then
  error('mortar.ffi needs LuaJIT; under Lua 5.4, use require "mortar"', 0)
end

ffi.cdef(cdef.declarations)

---@param namespace table
---@return boolean
local function holds_engine(namespace)
  return (pcall(function() return namespace.m3CreateWorld end))
end

---A copy of the engine that the process already uses comes first, so that worlds can be shared.
---@return table
local function find_engine()
  if holds_engine(ffi.C) then
    return ffi.C
  end
  local places, failures = {}, {}
  places[1] = package.searchpath("mortar", package.cpath)
  local prefix = debug.getinfo(1, "S").source:match "^@(.-)share/lua/5%.1/mortar/ffi%.lua$"
  places[#places + 1] = prefix and prefix .. "lib/libmortar.so"
  places[#places + 1] = ffi.os == "Windows" and "libmortar" or "mortar"
  for _, place in ipairs(places) do
    local loaded, library = pcall(ffi.load, place)
    if loaded and holds_engine(library) then
      return library
    end
    failures[#failures + 1] = loaded and place .. " does not hold the engine" or library
  end
  error("mortar.ffi finds neither the module on package.cpath nor libmortar:\n\t"
    .. table.concat(failures, "\n\t"), 0)
end

---@class mortar.Ffi
---@field C table The functions, enums and integer constants of mortar/mortar.h.
---@field constants table<string, number|string> Its other constants.
local engine = { C = find_engine(), constants = cdef.constants }

---Raises unless a call succeeded.
---@param result any what the call returned
---@param world? any the world that it was made on, which knows the cause
function engine.check(result, world)
  local C = engine.C
  if result ~= C.m3_success then
    local cause = world and C.m3World_GetLastError(world).message or C.m3GetResultName(result)
    error(ffi.string(cause), 2)
  end
end

return engine
