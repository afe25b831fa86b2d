-- Emits src/world/generated: the schemas, the default defs, the public functions that lead through
-- the door, and the prototypes of the hand-written functions behind it.
local c = require "generator.c"
local schemas = require "generator.schemas"

local folder = "src/world/generated/"

-- What a refused query returns, where that is not zeros.
local refused_values = {
  ["const char*"] = '""',
  m3Quat = "{.w = 1.0f}",
  m3Pose = "{.rotation.w = 1.0f}",
}

---@param item api.Item
---@return string type_name, string prefix such as "BodySetName" and "bodySetName"
local function local_names(item)
  local name = item.name:sub(3):gsub("_", "")
  return name, name:sub(1, 1):lower() .. name:sub(2)
end

---@param field api.Field
---@return boolean
local function becomes_slot(field)
  return field.type.kind == "id" and field.form == "value" and not field.unchecked
end

---@param item api.Item
---@return string
local function inner_name(item)
  return item.name .. (item.kind == "op" and "Op" or "Query")
end

---@param item api.Item
---@return string
local function inner_prototype(item)
  local parameters = c.parameters(item, function(field)
    return becomes_slot(field) and "int32_t " .. field.name or field.declaration
  end)
  return ("%s %s(%s);"):format(item.returns, inner_name(item), parameters)
end

---@param item api.Item
---@param access string what stands before an argument's name
---@return string
local function inner_call(item, access)
  local arguments = c.map(item.fields, function(field)
    return access .. field.name .. (becomes_slot(field) and ".index1 - 1" or "")
  end)
  table.insert(arguments, 1, "world")
  return ("%s(%s)"):format(inner_name(item), table.concat(arguments, ", "))
end

---@param item api.Item
---@return string
local function arguments_name(item)
  return (item.sharesArguments and "m3" or "") .. local_names(item) .. "Arguments"
end

---@param item api.Item
---@return string
local function arguments_struct(item)
  local members = c.map(item.fields, function(field)
    return field.declaration:gsub(" (%w+)%[.*%]$", "* %1") .. ";\n"
  end)
  local name = arguments_name(item)
  return ("typedef struct %s {\n%s} %s;"):format(name, table.concat(members), name)
end

---Writes the struct of a function's arguments, and returns the initializer of its schema.
---@return string
local function write_arguments(out, item)
  if #item.fields > 0 and not item.sharesArguments then
    out("%s", arguments_struct(item))
  end
  return schemas.write(out, item, arguments_name(item), select(2, local_names(item)))
end

---Opens a public function and gathers its arguments. Returns their address.
---@return string
local function open_entry(out, item)
  out("\n%s {", c.signature(item))
  if #item.fields == 0 then
    return "NULL"
  end
  local values = c.map(item.fields, function(field)
    if field.form == "out" and field.optional then
      out("%s %sSpare;", field.typeName, field.name)
      return ("%s ? %s : &%sSpare"):format(field.name, field.name, field.name)
    end
    return field.name
  end)
  out("%s arguments = {%s};", arguments_name(item), table.concat(values, ", "))
  return "&arguments"
end

local function write_op(out, item)
  local name = local_names(item)
  local schema = write_arguments(out, item)
  out("\nstatic m3Result apply%s(m3World* world, const void* record) {", name)
  if #item.fields > 0 then
    out("const %s* arguments = record;", arguments_name(item))
  else
    out "(void)record;"
  end
  out("return %s;\n}\n", inner_call(item, "arguments->"))
  out("const m3Op %sEntry = {%d, apply%s, %s};", item.name, item.code, name, schema)
  out("return m3RunOp(world, &%sEntry, %s);\n}", item.name, open_entry(out, item))
end

local function write_query(out, item)
  local _, prefix = local_names(item)
  out("static const m3Schema %sSchema = %s;", prefix, write_arguments(out, item))
  local admit = ("m3Admit(world, &%sSchema, %s)"):format(prefix, open_entry(out, item))
  out "m3FloatMode hostMode = m3EnterFloatMode();"
  if item.returns == "m3Result" then
    out("m3Result answer = %s;\nif (answer == m3_success) {", admit)
  else
    local kind = item.result.type.kind
    local is_plain = kind == "scalar" or kind == "enum" or item.result.form ~= "value"
    out("%s answer = %s;", item.returns, refused_values[item.returns] or is_plain and "0" or "{0}")
    out("if (%s == m3_success) {", admit)
  end
  out("answer = %s;\n}", inner_call(item, "arguments."))
  out "m3LeaveFloatMode(hostMode);\nreturn answer;\n}"
end

local function write_struct(out, item)
  local _, prefix = local_names(item)
  out("const m3Schema %sSchema = %s;", item.name, schemas.write(out, item, item.name, prefix))
  if item.isDef then
    out("\n%s %s(void) {\nreturn %sDefaults;\n}", item.name, c.default_function(item), prefix)
  end
end

---@param topic api.Topic
---@param checked table<api.Item, boolean>
---@return string? source, string? header nil when the topic needs neither
local function files_of(topic, checked)
  local source, declarations = c.lines(), {}
  source('%s\n#include "world/world.h"', c.banner)
  for _, item in ipairs(topic.items) do
    local write = checked[item] and write_struct
      or ({ op = write_op, query = write_query })[item.kind]
    if write then
      source()
      write(source, item)
    end
    if checked[item] then
      table.insert(declarations, ("extern const m3Schema %sSchema;"):format(item.name))
    elseif item.codec then
      table.insert(declarations, ("extern const m3Codec %s;"):format(item.codec))
    elseif write then
      table.insert(declarations, inner_prototype(item))
    end
    if item.sharesArguments then
      table.insert(declarations, arguments_struct(item))
    end
  end
  if #declarations == 0 then
    return nil
  end
  local header = '%s\n#pragma once\n\n#include "world/schema.h"\n\n%s\n'
  return tostring(source), header:format(c.banner, table.concat(declarations, "\n"))
end

---@param model api.Model
---@param includes string[]
---@return string source, string header
local function index_of(model, includes)
  local source, header = c.lines(), c.lines()
  header("%s\n#pragma once\n\n%s\n", c.banner, table.concat(includes, "\n"))
  header "typedef enum m3IdKind {"
  for _, topic in ipairs(model.topics) do
    for _, item in ipairs(topic.items) do
      if item.kind == "id" then
        header("%s,", schemas.id_kind(item))
      end
    end
  end
  header "} m3IdKind;\n"

  source('%s\n#include "world/world.h"\n\nconst m3Op* const m3_ops[M3_OP_CODE_END] = {', c.banner)
  local last_code = 0
  for _, item in ipairs(model.functions) do
    if item.kind == "op" then
      header("extern const m3Op %sEntry;", item.name)
      source("[%d] = &%sEntry,", item.code, item.name)
      last_code = math.max(last_code, item.code)
    end
  end
  source "};"
  header("\n// The ops by code, with null for a code that is not in use.")
  header("#define M3_OP_CODE_END %d", last_code + 1)
  header "extern const m3Op* const m3_ops[M3_OP_CODE_END];"
  return tostring(source), tostring(header)
end

---@param model api.Model
---@return table<string, string>
return function(model)
  local files, includes = {}, {}
  local checked = schemas.checked_structs(model)
  for _, topic in ipairs(model.topics) do
    local path = folder .. topic.name .. "_api"
    files[path .. ".c"], files[path .. ".h"] = files_of(topic, checked)
    if files[path .. ".h"] then
      table.insert(includes, ('#include "%s.h"'):format(path:sub(#"src/" + 1)))
    end
  end
  files[folder .. "index.c"], files[folder .. "index.h"] = index_of(model, includes)
  return files
end
