-- Emits the tables of docs/limits.md. The rest of that page is written by hand.
local c = require "generator.c"
local hints = require "api.lua.hints"
local lua = require "generator.lua_model"

local PAGE = "docs/limits.md"

---@param model api.Model
---@return string[] rows
local function capacities(model)
  local for_lua = hints.items.m3WorldDef.fields or {}
  return c.map(model.items.m3WorldDef.fields, function(field)
    if not field.name:find "Capacity$" then
      return nil
    end
    local in_lua = (for_lua[field.name] or {}).default or field.default
    local meaning = field.doc:gsub("%l+Capacity", lua.snake_case)
    return ("| `%s` | %s | %s | %s |"):format(lua.snake_case(field.name), in_lua, field.default,
      meaning)
  end)
end

---@param model api.Model
---@return string[] rows
local function constants(model)
  local rows = {}
  for _, topic in ipairs(model.topics) do
    for _, item in ipairs(topic.items) do
      local name = item.name
      if item.value and (name:find "_LIMIT$" or name:find "^M3_MAX_" or name:find "^M3_MIN_") then
        local value = item.value:gsub("^%(1 << (%d+)%)$", "2^%1"):gsub("f$", "")
        table.insert(rows, ("| `%s` | %s | %s |"):format(name, value, item.doc))
      end
    end
  end
  return rows
end

---Replaces the table that follows the comment of that name.
---@param text string
---@param name string
---@param heading string
---@param rows string[]
---@return string
local function fill(text, name, heading, rows)
  local comment = ("<!-- scripts/generate.lua writes this table of %s. -->\n"):format(name)
  local _, last = text:find(comment, 1, true)
  local rest = assert(last and text:match("\n\n.*", last), PAGE .. " lacks " .. comment)
  return ("%s%s\n%s\n%s%s"):format(text:sub(1, last), heading, heading:gsub("[^|]+", "---"),
    table.concat(rows, "\n"), rest)
end

---@param model api.Model
---@param read fun(path: string): string?
---@return table<string, string>
return function(model, read)
  local text = assert(read(PAGE))
  text = fill(text, "capacities", "| field | in Lua | in C | meaning |", capacities(model))
  text = fill(text, "constants", "| constant | value | meaning |", constants(model))
  return { [PAGE] = text }
end
