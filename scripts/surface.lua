#!/usr/bin/env lua5.4
-- Holds the public surface to its listing, which has one promised fact a line. With --record it
-- adds what is new to the listing. It never takes a line out.
local root = (arg[0]:match "^(.*)/" or ".") .. "/.."
package.path = ("%s/scripts/?.lua;%s/scripts/?/init.lua;%s"):format(root, root, package.path)

local LISTING = "docs/reference/surface.txt"
local HEADING = "# What programs may rely on. See 'Two promises' in docs/contributing.md."

---@class surface.Source
---@field model api.Model
---@field root string
---@field read fun(path: string): string a file of the repository
---@field add fun(format: string, ...: any) notes an entry

---@param path string
---@return string
local function read(path)
  local file <close> = assert(io.open(root .. "/" .. path, "rb"))
  return (file:read("a"):gsub("\r\n", "\n"))
end

---@return table<string, true>
local function present_entries()
  local entries = {}
  local source = { model = require("generator.model").load(), root = root, read = read }
  function source.add(format, ...)
    entries[format:format(...)] = true
  end
  for _, part in ipairs { "c", "lua", "command" } do
    require("surface." .. part)(source)
  end
  return entries
end

---@return table<string, true>
local function listed_entries()
  local entries = {}
  for line in read(LISTING):gmatch "[^\n]+" do
    entries[line] = not line:find "^#" or nil
  end
  return entries
end

---@param entries table<string, true>
---@param excluded table<string, true>
---@return string[] rest sorted
local function without(entries, excluded)
  local rest = {}
  for entry in pairs(entries) do
    rest[#rest + 1] = not excluded[entry] and entry or nil
  end
  table.sort(rest)
  return rest
end

---@param mark string
---@param entries string[]
---@param advice string
local function report(mark, entries, advice)
  if #entries > 0 then
    print(mark .. table.concat(entries, "\n" .. mark) .. "\n" .. advice)
  end
end

local is_recording = arg[1] == "--record"
if #arg > (is_recording and 1 or 0) then
  io.stderr:write "usage: lua5.4 scripts/surface.lua [--record]\n"
  os.exit(2)
end

local present, listed = present_entries(), listed_entries()
local gone, added = without(listed, present), without(present, listed)
report("- ", gone, "These promises have gone or changed. Bring them back, and add beside them.")
if is_recording and #gone == 0 then
  local file <close> = assert(io.open(root .. "/" .. LISTING, "wb"))
  assert(file:write(HEADING, "\n", table.concat(without(present, {}), "\n"), "\n"))
  assert(file:flush())
  report("+ ", added, "These are now in " .. LISTING .. ".")
  os.exit(true)
end
report("+ ", added, "These are new. To promise them, run: lua5.4 scripts/surface.lua --record")
os.exit(#gone + #added == 0)
