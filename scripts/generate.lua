#!/usr/bin/env lua5.4
-- Writes every file that is made from the API description in scripts/api.
-- With --check it writes nothing, and fails if one of them is stale.
local root = (arg[0]:match "^(.*)/" or ".") .. "/.."
package.path = ("%s/scripts/?.lua;%s/scripts/?/init.lua;%s"):format(root, root, package.path)
local shell = require "shell"

-- Each is a function from the model, and a reader of the tree's files, to a table of texts by path.
local emitters = {
  "generator.headers",
  "generator.cdef",
  "generator.entry_points",
  "generator.c_reference",
  "generator.lua_binding",
  "generator.lua_docs",
  "generator.limits",
}

---@param path string
---@param text string
local function write_file(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
end

---@param path string
---@return string?
local function read_file(path)
  local file <close> = io.open(path, "rb")
  return file and file:read "a"
end

---@param path string
---@param text string
---@return string
local function clang_format(path, text)
  local input = os.tmpname()
  write_file(input, text)
  local command = "clang-format --assume-filename=%s < %s"
  local pipe = assert(io.popen(command:format(shell.quote(path), shell.quote(input))))
  local formatted = pipe:read "a"
  local succeeded = pipe:close()
  os.remove(input)
  assert(succeeded, "clang-format failed on " .. path)
  return formatted
end

if #arg > 1 or (arg[1] and arg[1] ~= "--check") then
  io.stderr:write "usage: lua5.4 scripts/generate.lua [--check]\n"
  os.exit(2)
end

---@param name string
---@return string?
local function read_in_tree(name)
  return read_file(root .. "/" .. name)
end

local model = require("generator.model").load()
local stale = {}
for _, emitter in ipairs(emitters) do
  for name, text in pairs(require(emitter)(model, read_in_tree)) do
    local path = root .. "/" .. name
    local wanted = name:match "%.[ch]$" and clang_format(path, text) or text
    if read_file(path) ~= wanted then
      table.insert(stale, name)
      if not arg[1] then
        assert(os.execute("mkdir -p " .. shell.quote(path:match "^(.*)/")))
        write_file(path, wanted)
      end
    end
  end
end

table.sort(stale)
for _, name in ipairs(stale) do
  print(arg[1] and name .. " is stale: run scripts/generate.lua" or "wrote " .. name)
end
os.exit(not arg[1] or #stale == 0)
