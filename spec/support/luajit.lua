-- Lets LuaJIT load the specs, which are written in Lua 5.4. It rewrites the operators and
-- attributes that LuaJIT lacks, line for line, and gives those files the libraries of compat53.
-- The module and the examples get no such help.
local bit = require "bit"
local busted = require "busted"
local compat = require "compat53.module"
local decoder = require "luacheck.decoder"
local ffi = require "ffi"
local parser = require "luacheck.parser"

local newer = { math = compat.math, os = compat.os, table = compat.table, utf8 = compat.utf8 }
package.loaded["support.newer"] = newer
rawset(string, "pack", compat.string.pack) -- they are called as methods of strings
rawset(string, "unpack", compat.string.unpack)
newer.math.mininteger, newer.math.maxinteger = -2 ^ 63, 2 ^ 63 - 1024

function newer.idiv(a, b)
  return math.floor(a / b)
end

for operator, name in pairs {
  band = "band", bor = "bor", bxor = "bxor", bnot = "bnot", shl = "lshift", shr = "rshift",
} do
  newer[operator] = function(a, b)
    return tonumber(bit[name](ffi.new("int64_t", a), b))
  end
end

-- A <close> variable is closed when its spec ends, rather than its block.
local open = {}

function newer.closing(value)
  open[#open + 1] = value
  return value
end

busted.subscribe({ "test", "end" }, function()
  while #open > 0 do
    local value = table.remove(open)
    local close = io.type(value) == "file" and io.close or getmetatable(value).__close
    local _ = close and close(value)
  end
  return nil, true
end)

local tokens = { idiv = "//", band = "&", bor = "|", bxor = "~", shl = "<<", shr = ">>" }

local function lower(source)
  local characters = decoder.decode(source)
  local pieces = {}
  for i = 1, characters:get_length() do
    pieces[i] = characters:get_substring(i, i)
  end

  -- Blanks the first match at or after a place, and puts `text` there.
  local function replace(from, pattern, text)
    local first, last = table.concat(pieces, "", from, math.min(from + 200, #pieces)):find(pattern)
    for i = first, last do
      pieces[from + i - 1] = i == first and text or ""
    end
  end

  local function wrap(node, name)
    pieces[node.offset] = (" newer.%s(%s"):format(name, pieces[node.offset])
    pieces[node.end_offset] = pieces[node.end_offset] .. ")"
  end

  local wraps = {}
  local function visit(node)
    if node.tag == "Op" and tokens[node[1]] then
      replace(node[2].end_offset + 1, tokens[node[1]], ",")
    elseif node.tag == "Op" and node[1] == "bnot" then
      pieces[node.offset] = ""
    elseif node.tag == "Local" then
      for i, name in ipairs(node[1]) do
        local after = characters:get_substring(name.end_offset + 1,
          math.min(name.end_offset + 8, #pieces))
        if after == " <close>" or after == " <const>" then
          replace(name.end_offset + 1, "%b<>", "")
          wraps[#wraps + 1] = after == " <close>" and { node[2][i], "closing" } or nil
        end
      end
    end
    wraps[#wraps + 1] = node.tag == "Op" and newer[node[1]] and { node, node[1] } or nil
    for _, child in ipairs(node) do
      local _ = type(child) == "table" and visit(child)
    end
  end
  visit((parser.parse(characters)))
  for i = #wraps, 1, -1 do -- from the inside out
    wrap(wraps[i][1], wraps[i][2])
  end
  return 'local newer = require "support.newer"; '
    .. "local math, os, table, utf8 = newer.math, newer.os, newer.table, newer.utf8; "
    .. table.concat(pieces)
end

local load_as_it_is = loadfile

rawset(_G, "loadfile", function(path, ...)
  local file = path:find "%f[%w]spec/" and io.open(path, "rb")
  if not file then
    return load_as_it_is(path, ...)
  end
  local source = file:read "*a"
  file:close()
  return load(lower(source), "@" .. path, ...)
end)

table.insert(rawget(package, "loaders"), 2, function(name)
  local path = name:find "%f[%w]support%." and package.searchpath(name, package.path)
  return path and assert(loadfile(path)) or nil
end)
