-- Loads the description and links it: each field gets its type, and each list its count.
-- An item may use only the types declared before it, so the headers need no forward declarations.
local api = require "generator.dsl"

---@class api.Model
---@field topics api.Topic[] in the order of scripts/api/init.lua
---@field items table<string, api.Item> everything by its C name, built-in types included
---@field functions api.Item[] the ops, queries and calls, in order

local scalars = {
  "void", "bool", "char", "uint8_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t",
  "size_t", "float", "double",
}
local vectors = { m3Vec3 = { "float", 3 }, m3Pos3 = { "double", 3 }, m3Quat = { "float", 4 } }

---@return table<string, api.Item>
local function built_in_types()
  local items = {}
  for _, name in ipairs(scalars) do
    items[name] = { kind = "scalar", name = name, doc = "", fields = {} }
  end
  for name, parts in pairs(vectors) do
    items[name] =
      { kind = "vector", name = name, doc = "", fields = {}, element = parts[1], width = parts[2] }
  end
  return items
end

---@param model api.Model
---@param item api.Item
local function link(model, item)
  local function link_type(field)
    field.type = model.items[field.typeName]
      or error(("%s: the type %s is not declared before it"):format(item.name, field.typeName), 0)
  end
  for _, field in ipairs(item.fields) do
    link_type(field)
    for _, sibling in ipairs(item.fields) do
      if sibling.name == field.count then
        field.countField, sibling.counts = sibling, field
      end
    end
  end
  if item.kind == "op" then
    item.returns = "m3Result"
  end
  if item.returns and item.returns ~= "void" then
    item.result = api.field({ item.returns .. " result" }, true)
    link_type(item.result)
  end
end

---@return api.Model
local function load()
  local model = { topics = {}, items = built_in_types(), functions = {} }
  local codes = {}
  for _, name in ipairs((require "api")) do
    local topic = require("api." .. name)
    topic.name = name
    table.insert(model.topics, topic)
    for _, item in ipairs(topic.items) do
      assert(not model.items[item.name], item.name .. " is declared twice")
      item.topic = topic
      link(model, item)
      model.items[item.name] = item
      if item.kind == "op" then
        assert(item.code and not codes[item.code], item.name .. " needs a code of its own")
        codes[item.code] = true
      end
      if item.kind == "op" or item.kind == "query" or item.kind == "call" then
        table.insert(model.functions, item)
      end
    end
  end
  return model
end

return { load = load }
