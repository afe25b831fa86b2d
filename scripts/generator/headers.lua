-- Emits the public headers: one for each topic, and mortar.h, which includes them all.
local c = require "generator.c"

local declare = {}

---@param doc? string
---@return string
local function trailing(doc)
  return doc and " ///< " .. doc or ""
end

function declare.constant(out, item)
  out("#define %s %s", item.name, item.value)
end

function declare.enum(out, item)
  out("typedef enum %s {", item.name)
  for _, value in ipairs(item.values) do
    out("%s,%s", value.name, trailing(value.doc))
  end
  out("} %s;", item.name)
end

function declare.id(out, item)
  out("typedef struct %s {", item.name)
  out "int32_t index1; ///< The slot plus one."
  out "uint32_t generation;"
  out("} %s;", item.name)
end

function declare.opaque(out, item)
  out("typedef struct %s %s;", item.name, item.name)
end

function declare.struct(out, item)
  out("typedef struct %s {", item.name)
  for _, field in ipairs(item.fields) do
    -- A comment that would not fit beside its field goes above it.
    if field.doc and #field.doc > 56 then
      out("/// %s\n%s;", field.doc, field.declaration)
    else
      out("%s;%s", field.declaration, trailing(field.doc))
    end
  end
  if item.cookie then
    out "uint32_t cookie; ///< Private: set by the default function."
  end
  out("} %s;", item.name)
  if item.isDef then
    out "\n/// The defaults to start from."
    out("M3_API %s %s(void);", item.name, c.default_function(item))
  end
end

function declare.callback(out, item)
  out("typedef %s;", c.signature(item))
end

function declare.call(out, item)
  for _, field in ipairs(item.fields) do
    if field.doc then
      out("/// @param %s %s", field.name, field.doc)
    end
  end
  out("M3_API %s;", c.signature(item))
end

declare.op, declare.query = declare.call, declare.call

---@param model api.Model
---@param topic api.Topic
---@return string[] includes one for each earlier topic whose types it uses
local function includes_of(model, topic)
  local used = { base = true, common = true }
  for _, item in ipairs(topic.items) do
    for _, field in ipairs { item.result or { type = item }, table.unpack(item.fields) } do
      used[field.type.topic and field.type.topic.name or "base"] = true
    end
  end
  return c.map(model.topics, function(other)
    return other ~= topic and used[other.name] and ("#include <mortar/%s.h>"):format(other.name)
      or nil
  end)
end

---@param model api.Model
---@param topic api.Topic
---@return string
local function header_of(model, topic)
  local out = c.lines()
  out("// %s\n//\n%s\n#pragma once\n", topic.doc, c.banner)
  out(table.concat(includes_of(model, topic), "\n"))
  out '\n#ifdef __cplusplus\nextern "C" {\n#endif'
  for _, item in ipairs(topic.items) do
    out("\n/// %s", item.doc)
    declare[item.kind](out, item)
  end
  out "\n#ifdef __cplusplus\n}\n#endif"
  return tostring(out)
end

---@param model api.Model
---@return table<string, string>
return function(model)
  local files, all = {}, c.lines()
  all("// Mortar: voxel destruction and rigid-body physics.\n//\n%s\n#pragma once\n", c.banner)
  for _, topic in ipairs(model.topics) do
    all("#include <mortar/%s.h>", topic.name)
    if topic.name ~= "base" then
      files[("src/include/mortar/%s.h"):format(topic.name)] = header_of(model, topic)
    end
  end
  files["src/include/mortar/mortar.h"] = tostring(all)
  return files
end
