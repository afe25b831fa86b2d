-- The API as Lua sees it, for the emitters of the binding, the annotations and the reference.
--
-- The rule: an op or query is a method of its first argument if that is an id, and else of the
-- world. Its name is what follows the underscore, in snake_case and without `Get`; m3CreateX is
-- `add_x`, and m3DestroyX is `destroy`. A call with a def takes all its arguments in one table.
-- What it writes through pointers are its results. scripts/api/lua/hints.lua has the exceptions.
local hints = require "api.lua.hints"

---@class lua.Form how a C type looks in Lua
---@field name string unique; the C table is m3Lua<name>Form
---@field kind string of m3LuaFormKind, without the prefix
---@field c string the C type
---@field type string the annotation of a value that comes out
---@field input_type string the annotation of one that goes in
---@field item? api.Item
---@field fields? lua.Field[]
---@field read? string
---@field push? string
---@field is_input? boolean
---@field is_output? boolean

---@class lua.Field
---@field name string in Lua
---@field kind "Value"|"List"|"Maybe"|"Merged"|"Extra"
---@field form? lua.Form
---@field source? api.Field
---@field other? string the C name of its count or condition
---@field type? string an extra field's annotation
---@field doc? string
---@field default? any Lua's own default
---@field optional? boolean

---@class lua.Method
---@field item api.Item
---@field hint lua.Hint
---@field owner string "world", "body", ...
---@field name string
---@field self? api.Field
---@field inputs lua.Field[]
---@field takes_table boolean
---@field outputs lua.Field[]
---@field shape "command"|"value"|"outs"|"maybe"|"list"|"events" how its results are made
---@field result? lua.Form

---@class lua.Model
---@field forms lua.Form[] each after those that it uses
---@field ids api.Item[]
---@field methods lua.Method[]
---@field topics api.Topic[]

local plain_forms = {
  bool = { "Bool", "boolean" },
  uint8_t = { "Uint8", "integer" },
  uint16_t = { "Uint16", "integer" },
  int32_t = { "Int32", "integer" },
  uint32_t = { "Uint32", "integer" },
  int64_t = { "Int64", "integer" },
  uint64_t = { "Int64", "integer" },
  size_t = { "Size", "integer" },
  float = { "Float", "number" },
  double = { "Double", "number" },
  m3Vec3 = { "Vec3", "mortar.Vec3", "mortar.Vector" },
  m3Pos3 = { "Pos3", "mortar.Vec3", "mortar.Vector" },
  m3Quat = { "Quat", "mortar.Quat", "mortar.Rotation" },
  m3Pose = { "Pose", "mortar.Transform" },
  ["int32_t[3]"] = { "Cell", "mortar.Vec3", "mortar.Vector" },
  ["const char*"] = { "Text", "string" },
  char = { "Chars", "string" },
}

local lua = {}

---@param name string
---@return string
function lua.snake_case(name)
  return (name:gsub("(%w)(%u)", "%1_%2"):gsub("(%u)(%u)", "%1_%2"):lower())
end

---@param id api.Item
---@return string word such as "Body"
function lua.id_word(id)
  return id.name:match "^m3(.*)Id$"
end

---@param item api.Item
---@return lua.Hint
local function hint_of(item)
  return hints.items[item.name] or {}
end

-- Collects the forms in use.
---@class lua.Builder
---@field forms lua.Form[]
---@field by_name table<string, lua.Form>
local Builder = {}
Builder.__index = Builder

---@param form table
---@return lua.Form
function Builder:add(form)
  if not self.by_name[form.name] then
    form.input_type = form.input_type or form.type
    self.by_name[form.name] = form
    table.insert(self.forms, form)
  end
  return self.by_name[form.name]
end

---@param name string
---@return lua.Form
function Builder:custom_form(name)
  local custom = hints.forms[name]
  return self:add { name = name, kind = "Custom", c = custom.c, type = custom.type,
    read = custom.read, push = custom.push }
end

---@param item api.Item
---@param role "is_input"|"is_output"
---@return lua.Form
function Builder:item_form(item, role)
  local name, hint = item.name:sub(3), hint_of(item)
  local form = { name = name, c = item.name, item = item, type = "mortar." .. (hint.name or name) }
  if item.kind == "opaque" then
    return self:custom_form(name)
  elseif item.kind == "id" then
    form.kind, form.type = "Handle", "mortar." .. lua.id_word(item)
  elseif item.kind == "enum" then
    form.kind = "Enum"
  else
    form.kind, form.read, form.push = "Record", hint.read, hint.push
    form.fields = self:fields(item, item.fields, role)
  end
  form = self:add(form)
  form[role] = true
  if form.kind == "Record" and form.is_input and form.is_output then
    form.input_type = form.type .. "Options"
  end
  return form
end

---@param field api.Field
---@param role "is_input"|"is_output"
---@return lua.Form
function Builder:field_form(field, role)
  local c_type = field.form == "text" and "const char*" or field.typeName
  c_type = c_type == "int32_t" and field.count == 3 and "int32_t[3]" or c_type
  local plain = plain_forms[c_type]
  if not plain then
    return self:item_form(field.type, role)
  end
  return self:add { name = plain[1], kind = plain[1], c = c_type, type = plain[2],
    input_type = plain[3] }
end

---@param item api.Item
---@param sources api.Field[] some of the item's fields
---@param role "is_input"|"is_output"
---@return lua.Field[]
function Builder:fields(item, sources, role)
  local fields, hint = {}, hint_of(item)
  for _, source in ipairs(sources) do
    local own = (hint.fields or {})[source.name]
    if own ~= false and source.form ~= "host" and not source.counts then
      own = own or {}
      table.insert(fields, {
        name = own.name or lua.snake_case((source.name:gsub("Id(%u)$", "%1"))),
        kind = source.countField and "List" or own.when and "Maybe" or "Value",
        form = own.form and self:custom_form(own.form) or self:field_form(source, role),
        other = source.countField and source.countField.name or own.when,
        source = source, doc = own.doc or source.doc, default = own.default,
      })
    end
  end
  for _, extra in ipairs(hint.extra or {}) do
    local name, optional = extra[1]:match "^([%w_]+)(%??)$"
    table.insert(fields,
      { name = name, kind = "Extra", type = extra[2], doc = extra[3], optional = optional ~= "" })
  end
  return fields
end

---@param item api.Item
---@return string
local function method_name(item)
  local made = item.name:match "^m3Create(%w+)$"
  if made then
    return "add_" .. lua.snake_case((made:gsub("(.)Shape$", "%1")))
  elseif item.name:find "^m3Destroy" then
    return "destroy"
  end
  return lua.snake_case((item.name:match("_(%w+)$"):gsub("^Get", "")))
end

---Decides what the method returns.
---@param method lua.Method
function Builder:add_results(method)
  local item, first = method.item, method.outputs[1]
  local events = item.result.type.fields[1]
  if first and first.kind == "List" then
    method.shape = "list"
  elseif first then
    method.shape = item.returns == "bool" and "maybe" or "outs"
  elseif item.returns == "m3Result" then
    method.shape = "command"
  elseif events and events.name == "events" then
    method.shape, method.result = "events", self:field_form(events, "is_output")
  else
    method.shape = "value"
    method.result = method.hint.result and self:custom_form(method.hint.result)
      or self:field_form(item.result, "is_output")
  end
end

---@param item api.Item
---@return lua.Method
function Builder:method(item)
  local hint, first = hint_of(item), item.fields[1]
  local own = first and first.form == "value" and first.type.kind == "id" and first or nil
  local inputs, outputs, takes_table = {}, {}, false
  for i = own and 2 or 1, #item.fields do
    local field = item.fields[i]
    table.insert(field.form:find "^out" and outputs or inputs, field)
    takes_table = takes_table or field.name == "def"
  end
  local method = {
    item = item, hint = hint, self = own, takes_table = takes_table,
    owner = own and lua.snake_case(lua.id_word(own.type)) or "world",
    name = hint.name or method_name(item),
    inputs = self:fields(item, inputs, "is_input"),
    outputs = self:fields(item, outputs, "is_output"),
    shape = "command",
  }
  for _, input in ipairs(method.inputs) do
    local is_struct = input.source.form == "pointer" and input.form.kind == "Record"
    input.kind = takes_table and is_struct and "Merged" or input.kind
    input.optional = input.source.unchecked or input.source.type.isDef
      or input.source.lua == "optional"
  end
  self:add_results(method)
  return method
end

---@param model api.Model
---@return lua.Model
function lua.load(model)
  for name in pairs(hints.items) do
    assert(model.items[name], "there is a hint for " .. name .. ", which is not declared")
  end
  local skipped = setmetatable({}, { __index = hints.unbound }) ---@type table<string, any>
  for _, name in ipairs(hints.by_hand) do
    skipped[name] = true
  end
  local builder = setmetatable({ forms = {}, by_name = {} }, Builder)
  local result = { forms = builder.forms, ids = {}, methods = {}, topics = model.topics }
  for _, topic in ipairs(model.topics) do
    for _, item in ipairs(topic.items) do
      local is_entry = item.kind == "op" or item.kind == "query"
      if item.kind == "id" then
        table.insert(result.ids, item)
        builder:item_form(item, "is_output")
      elseif is_entry and not skipped[item.name] and not item.name:find "_IsValid$" then
        table.insert(result.methods, builder:method(item))
      end
    end
  end
  for _, name in ipairs(hints.inputs) do
    builder:item_form(model.items[name], "is_input")
  end
  for _, name in ipairs(hints.outputs) do
    builder:item_form(model.items[name], "is_output")
  end
  return result
end

return lua
