-- Spells fields as the m3Field tables of src/world/schema.h.
local c = require "generator.c"

local schemas = {}

local scalar_types = {
  void = "uint8", bool = "bool", char = "text", uint8_t = "uint8", uint16_t = "uint16",
  int32_t = "int32", uint32_t = "uint32", int64_t = "int64", uint64_t = "uint64", size_t = "size",
  float = "float", double = "double",
}
local other_types = { enum = "int32", id = "id", struct = "record", opaque = "opaque" }
local forms = { pointer = "pointer", list = "pointer", text = "pointer", out = "out",
  outList = "outList" }

---@param id api.Item
---@return string name of its m3IdKind
function schemas.id_kind(id)
  return ("m3_%s%sKind"):format(id.name:sub(3, 3):lower(), id.name:sub(4))
end

---@param field api.Field
---@return boolean
local function is_input(field)
  return field.form ~= "host" and field.form ~= "out" and field.form ~= "outList"
end

---The structs that are checked: the defs, and those that an op or a query takes.
---@param model api.Model
---@return table<api.Item, boolean>
function schemas.checked_structs(model)
  local checked = {}
  local function visit(item)
    checked[item] = item.kind == "struct" or nil
    for _, field in ipairs(item.fields) do
      if is_input(field) then
        visit(field.type)
      end
    end
  end
  for _, item in pairs(model.items) do
    if item.isDef or item.kind == "op" or item.kind == "query" then
      visit(item)
    end
  end
  return checked
end

---@param item api.Item
---@param field api.Field
---@param set fun(name: string, value: any)
local function describe_values(item, field, set)
  local type = field.type
  if type.kind == "enum" then
    set("hasMin", true)
    set("hasMax", true)
    set("max", type.values[#type.values].name)
  elseif type.kind == "id" then
    set("idKind", schemas.id_kind(type))
    set("isUnchecked", field.unchecked)
  elseif type.kind == "struct" then
    set("record", ("&%sSchema"):format(type.name))
  elseif type.kind == "opaque" then
    assert(type.codec or item.kind ~= "op", type.name .. " needs a codec for " .. item.name)
    set("codec", type.codec and "&" .. type.codec)
  end
  local scalar = type.element or type.name
  if (scalar == "float" or scalar == "double") and type.name ~= "m3Quat" then
    assert(field.limit or field.max, ("%s: %s needs a limit"):format(item.name, field.name))
  end
  local min = field.min or field.above
  set("hasMin", min and true)
  set("excludesMin", field.above and true)
  set("min", min and c.literal(field, min))
  set("hasMax", field.max and true)
  set("max", field.max and c.literal(field, field.max))
  set("limit", field.limit and c.literal(field, field.limit))
end

---@param field api.Field
---@return string? size of an element; nil for an opaque one
local function size_of(field)
  if field.declaration:find("**", 1, true) then
    return "sizeof(void*)"
  elseif field.type.kind ~= "opaque" then
    return field.typeName == "void" and "1" or ("sizeof(%s)"):format(field.typeName)
  end
end

---@param item api.Item
---@param owner string the C type that holds the field
---@param array string the table's name
---@param places table<api.Field, integer>
---@param field api.Field
---@return string
local function describe(item, owner, array, places, field)
  local type = field.type
  local parts = { ('.name = "%s"'):format(field.name) }
  local function set(name, value)
    parts[#parts + 1] = value and (".%s = %s"):format(name, value) or nil
  end
  local kind = type.name == "m3Quat" and "rotation"
    or other_types[type.kind]
    or scalar_types[type.element or type.name]
  set("type", ("m3_%sField"):format(kind))
  set("form", forms[field.form] and ("m3_%sForm"):format(forms[field.form]))
  set("offset", ("offsetof(%s, %s)"):format(owner, field.name))
  set("size", size_of(field))
  set("count", not field.countField and (field.count or 1))
  set("countField", field.countField and ("&%s[%d]"):format(array, places[field.countField]))
  set("isCount", field.counts and true)
  set("isOptional", field.optional)
  if is_input(field) then
    describe_values(item, field, set)
  end
  return "{" .. table.concat(parts, ", ") .. "},"
end

---Writes the tables for an item's fields, and returns the initializer of its m3Schema.
---@param out fun(format?: string, ...: any)
---@param item api.Item
---@param owner string the C type that holds the fields
---@param prefix string starts the names of the tables
---@return string
function schemas.write(out, item, owner, prefix)
  local fields, places = {}, {}
  for _, field in ipairs(item.fields) do
    if field.form ~= "host" then
      places[field] = #fields
      table.insert(fields, field)
    end
  end
  if #fields == 0 then
    return ('{.name = "%s"}'):format(item.name)
  end

  out("static const m3Field %sFields[%d] = {", prefix, #fields)
  for _, field in ipairs(fields) do
    out(describe(item, owner, prefix .. "Fields", places, field))
  end
  out "};"
  local parts = {
    ('.name = "%s", .fields = %sFields'):format(item.name, prefix),
    (".fieldCount = %d, .size = sizeof(%s)"):format(#fields, owner),
  }
  local defaults = item.kind ~= "query" and c.initializer(item)
  if defaults or item.isDef then
    out("static const %s %sDefaults = %s;", owner, prefix, defaults or "{0}")
    table.insert(parts, (".defaults = &%sDefaults"):format(prefix))
  end
  if item.cookie then
    table.insert(parts, (".cookieOffset = offsetof(%s, cookie)"):format(owner))
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

return schemas
