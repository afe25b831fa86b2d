-- Emits lua/mortar/cdef.lua: the public headers as LuaJIT's `ffi.cdef` takes them. It is cut from
-- their text, so the two cannot drift apart.
local c = require "generator.c"
local headers = require "generator.headers"

local base_header = assert(package.searchpath("generator.c", package.path))
  :gsub("scripts/generator/c%.lua$", "src/include/mortar/base.h")

---@param text string
---@return string text without comments, conditional parts or the export mark
local function bare(text)
  return (text:gsub(" *//[^\n]*", ""):gsub("\n#if.-\n#endif", ""):gsub("M3_API ", ""))
end

---The FFI has constants only for 32-bit integers.
---@param value string a C expression
---@return boolean
local function fits_an_enum(value)
  return not value:gsub("M3_[%u%d_]+", "1"):find "[^%d%s()<+*-]"
end

---@param value string a C literal
---@return string
local function lua_value(value)
  local single = tonumber(value:match "^(.*)f$" or "")
  if single then
    return ("%.17g"):format((("f"):unpack(("f"):pack(single))))
  end
  assert(tonumber(value) or value:find '^".*"$', "the FFI has no form for the constant " .. value)
  return value
end

---@param model api.Model
---@return table<string, string>
return function(model)
  local texts, declarations, constants = headers(model), c.lines(), c.lines()
  local base <close> = assert(io.open(base_header))
  texts["src/include/mortar/base.h"] = base:read "a"

  for _, topic in ipairs(model.topics) do
    local indent = ""
    for line in bare(texts[("src/include/mortar/%s.h"):format(topic.name)]):gmatch "%S[^\n]*" do
      local name, value = line:match "^#define (%S+) (.*)$"
      if name and fits_an_enum(value) then
        declarations("enum { %s = %s };", name, value)
      elseif name then
        constants("    %s = %s,", name, lua_value(value))
      elseif not line:find "^#" then
        declarations((line:find "^}" and "" or indent) .. line)
        indent = line:find "{$" and "  " or line:find "^}" and "" or indent
      end
    end
  end

  local out = c.lines()
  out("--%s\n-- luacheck: no max line length", c.banner:sub(3))
  out "return {\n  -- The macros that are no small integers. The others are among the declarations."
  out("  constants = {\n%s  },", constants)
  out("  declarations = [=[\n%s]=],\n}", declarations)
  return { ["lua/mortar/cdef.lua"] = tostring(out) }
end
