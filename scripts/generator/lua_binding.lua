-- Emits src/lua/generated: the forms, and a C function for each regular method.
local c = require "generator.c"
local lua = require "generator.lua_model"

local folder = "src/lua/generated/"

---@param form lua.Form
---@return string
local function address_of(form)
  return ("&m3Lua%sForm"):format(form.name)
end

---@param name string
---@return string
local function camel_case(name)
  return (name:gsub("^m3", ""):gsub("_", ""):gsub("^%u", string.lower))
end

---@param out function
---@param name string of the array
---@param struct string the C type that holds the fields
---@param fields lua.Field[]
local function write_fields(out, name, struct, fields)
  out("static const m3LuaField %s[] = {", name)
  for _, field in ipairs(fields) do
    local function offset(member)
      return member and ("offsetof(%s, %s)"):format(struct, member) or "0"
    end
    out('{"%s", m3_lua%sField, %s, %s, %s},', field.name, field.kind,
      field.form and address_of(field.form) or "NULL",
      offset(field.source and field.source.name), offset(field.other))
  end
  out "{0},\n};"
end

---@param form lua.Form
---@return boolean
local function has_own_defaults(form)
  return #c.map(form.fields or {}, function(field)
    return field.default and field.name
  end) > 0
end

---@param out function
---@param form lua.Form
local function write_form(out, form)
  local name = camel_case(form.name)
  local parts = { ".kind = m3_lua" .. form.kind, (".size = sizeof(%s)"):format(form.c) }
  if form.kind == "Enum" then
    local words = c.map(form.item.values, function(value)
      return ('"%s", '):format(value.word)
    end)
    out('_Static_assert(sizeof(%s) == sizeof(int), "enums are read as ints");', form.c)
    out("static const char* const %sWords[] = {%sNULL};", name, table.concat(words))
    table.insert(parts, (".words = %sWords"):format(name))
  elseif form.kind == "Handle" then
    table.insert(parts, (".handle = &m3LuaHandleKinds[m3_lua%s]"):format(lua.id_word(form.item)))
  elseif form.kind == "Record" then
    write_fields(out, name .. "Fields", form.c, form.fields)
    table.insert(parts, (".fields = %sFields"):format(name))
  end
  parts[#parts + 1] = form.read and ".read = " .. form.read
  parts[#parts + 1] = form.push and ".push = " .. form.push
  out("const m3LuaForm m3Lua%sForm = {%s};\n", form.name, table.concat(parts, ", "))

  if has_own_defaults(form) then
    out("%s m3LuaDefault%s(void) {", form.c, form.name)
    out("%s def = %s();", form.c, c.default_function(form.item))
    for _, field in ipairs(form.fields) do
      if field.default then
        out("def.%s = %s;", field.source.name, c.literal(field.source, field.default))
      end
    end
    out "return def;\n}\n"
  end
end

---@param out function
---@param model lua.Model
local function write_list_names(out, model)
  local seen = {}
  local function write(fields)
    for _, field in ipairs(fields or {}) do
      local count = field.kind == "List" and field.source.countField
      if count and not seen[count.name] then
        seen[count.name] = true
        out('{"%s", "%s"},', count.name, field.name)
      end
    end
  end
  out "const char* const m3LuaListNames[][2] = {"
  for _, method in ipairs(model.methods) do
    write(method.inputs)
  end
  for _, form in ipairs(model.forms) do
    write(form.is_input and form.fields or nil)
  end
  out "{NULL, NULL},\n};\n"
end

---@param model lua.Model
---@return string
local function forms_source(model)
  local out = c.lines()
  out('%s\n#include "lua/generated/forms.h"\n', c.banner)
  for _, id in ipairs(model.ids) do
    local word = lua.id_word(id)
    out("static bool is%sValid(const m3World* world, m3LuaId id) {", word)
    out("return m3%s_IsValid(world, (%s){id.index1, id.generation});\n}\n", word, id.name)
  end
  out "const m3LuaHandleKind m3LuaHandleKinds[] = {"
  for _, id in ipairs(model.ids) do
    out('{{"%s"}, is%sValid},', lua.snake_case(lua.id_word(id)), lua.id_word(id))
  end
  out "};\n\nconst char* const m3LuaMergedNames[] = {"
  local seen = {}
  for _, method in ipairs(model.methods) do
    for _, input in ipairs(method.inputs) do
      if input.kind == "Merged" and not seen[input.name] then
        seen[input.name] = true
        out('"%s",', input.source.name)
      end
    end
  end
  out "NULL,\n};\n"
  write_list_names(out, model)
  for _, form in ipairs(model.forms) do
    write_form(out, form)
  end
  return tostring(out)
end

---The defs that a method merges into its table.
---@param method lua.Method
---@param text_of fun(source: api.Field): string
---@return string
local function merged_list(method, text_of)
  return table.concat(c.map(method.inputs, function(input)
    return input.kind == "Merged" and ", " .. text_of(input.source) or nil
  end))
end

---@param source api.Field
---@return string
local function address_in_table(source)
  return "&table." .. source.name
end

---@param model lua.Model
---@return string
local function forms_header(model)
  local out, declared = c.lines(), {}
  local function declare(hook, format, ...)
    if hook and not declared[hook] then
      declared[hook] = true
      out(format, hook, ...)
    end
  end
  out('%s\n#pragma once\n\n#include "lua/form.h"\n\nenum {', c.banner)
  for _, id in ipairs(model.ids) do
    out("m3_lua%s,", lua.id_word(id))
  end
  out "M3_LUA_HANDLE_KIND_COUNT,\n};\n"
  out "extern const m3LuaHandleKind m3LuaHandleKinds[M3_LUA_HANDLE_KIND_COUNT];\n"
  out "// The C parameters whose fields go in a call's one table. The list ends with null."
  out "extern const char* const m3LuaMergedNames[];\n"
  out "// The name of each C count, and that of the list that it counts. It ends with nulls."
  out "extern const char* const m3LuaListNames[][2];\n"
  for _, form in ipairs(model.forms) do
    out("extern const m3LuaForm m3Lua%sForm;", form.name)
    if has_own_defaults(form) then
      out("%s m3LuaDefault%s(void);", form.c, form.name)
    end
  end
  out "\n// The hooks that scripts/api/lua/hints.lua names, which are written by hand."
  for _, form in ipairs(model.forms) do
    declare(form.read, "m3LuaReadFn %s;")
    declare(form.push, "m3LuaPushFn %s;")
  end
  for _, method in ipairs(model.methods) do
    declare(method.hint.prepare, "void %s(const m3LuaCall* call);")
    declare(method.hint.read, "void %s(const m3LuaCall* call, int index%s);",
      merged_list(method, function(source)
        return ("%s* %s"):format(source.typeName, source.name)
      end))
    declare(method.hint.refuse, "int %s(const m3LuaCall* call%s);",
      merged_list(method, function(source)
        return source.declaration
      end))
  end
  return tostring(out)
end

---A parameter as a variable or member of its own, which holds what a pointer would point to.
---@param source api.Field
---@return string declaration
---@return string value what it starts as
local function storage_of(source)
  if source.count == 3 then
    return ("%s %s[3]"):format(source.typeName, source.name), "{0}"
  elseif source.form == "text" or source.form == "list" or source.type.kind == "opaque" then
    return source.declaration, "NULL"
  end
  local start = source.type.isDef and c.default_function(source.type) .. "()"
    or source.form == "pointer" and c.initializer(source.type)
    or source.form == "value" and c.default_of(source)
    or (source.type.kind == "scalar" or source.type.kind == "enum") and "0"
  return ("%s %s"):format(source.typeName, source.name), start or "{0}"
end

---The parameters that the script gives, with the counts of their lists.
---@param method lua.Method
---@return api.Field[]
local function given(method)
  local sources = {}
  for _, input in ipairs(method.inputs) do
    sources[#sources + 1] = input.source
    sources[#sources + 1] = input.source.countField
  end
  return sources
end

---@param out function
---@param method lua.Method
local function write_table_form(out, method)
  local struct, name = method.item.name:sub(3) .. "Table", camel_case(method.item.name)
  out("typedef struct %s {", struct)
  for _, source in ipairs(given(method)) do
    out("%s;", (storage_of(source)))
  end
  out("} %s;", struct)
  write_fields(out, name .. "Fields", struct, method.inputs)
  out("static const m3LuaForm %sForm = {.kind = m3_luaRecord, .fields = %sFields};\n", name, name)
end

---@param out function
---@param method lua.Method
local function write_table_reading(out, method)
  local starts = c.map(given(method), function(source)
    local _, start = storage_of(source)
    return start ~= "{0}" and (".%s = %s"):format(source.name, start) or nil
  end)
  out("%sTable table = {%s};", method.item.name:sub(3), table.concat(starts, ", "))
  out('m3LuaReadTable(&call, 2, &%sForm, &table);', camel_case(method.item.name))
  if method.hint.read then
    out("%s(&call, 2%s);", method.hint.read, merged_list(method, address_in_table))
  end
end

---@param out function
---@param method lua.Method
local function write_argument_reading(out, method)
  for _, source in ipairs(given(method)) do
    out("%s = %s;", storage_of(source))
  end
  for i, input in ipairs(method.inputs) do
    local name, form = input.source.name, address_of(input.form)
    if input.kind == "List" then
      out('%s = m3LuaReadList(&call, %d, "%s", %s, &%s);', name, i + 1, input.name, form,
        input.other)
    else
      out('m3LuaRead%s(&call, %d, "%s", %s, (void*)&%s);', input.optional and "Optional" or "",
        i + 1, input.name, form, name)
    end
  end
end

---@param method lua.Method
---@return string
local function call_of(method)
  local arguments = c.map(method.item.fields, function(source)
    local is_out = source.form:find "^out" or source.counts and source.counts.form == "outList"
    local in_table = method.takes_table and source ~= method.self and not is_out
    local by_address = source.form == "out"
      or source.form == "pointer" and source.type.kind ~= "opaque"
    return (by_address and "&" or "") .. (in_table and "table." or "") .. source.name
  end)
  table.insert(arguments, 1, "call.world")
  return ("%s(%s)"):format(method.item.name, table.concat(arguments, ", "))
end

---@param method lua.Method
---@return string
local function refusal_of(method)
  local hook = method.hint.refuse
  return ("if (m3LuaErrorOf(&call)) {\nreturn %s(&call%s);\n}"):format(
    hook or "m3LuaFinishCommand", hook and merged_list(method, address_in_table) or "")
end

---Asks once with room on the C stack, and again if the answer is longer.
---@param out function
---@param method lua.Method
local function write_list_call(out, method)
  local list = method.outputs[1]
  local name, element = list.source.name, list.source.typeName
  out("%s few[m3_luaShortList];\n%s* %s = few;", element, element, name)
  out("int32_t %s = m3_luaShortList;", list.other)
  out("int32_t total = %s;\n%s", call_of(method), refusal_of(method))
  out("if (total > %s) {\n%s = total;", list.other, list.other)
  out("%s = m3LuaPushScratch(L, (size_t)total, sizeof(%s));", name, element)
  out("total = %s;\n}", call_of(method))
  out("return m3LuaPushList(&call, %s, %s, total < %s ? total : %s);", address_of(list.form), name,
    list.other, list.other)
end

---@param out function
---@param method lua.Method
local function write_outs_call(out, method)
  for _, output in ipairs(method.outputs) do
    out("%s = %s;", storage_of(output.source))
  end
  out("%s%s;", method.shape == "maybe" and "bool found = " or "", call_of(method))
  out(refusal_of(method))
  if method.shape == "maybe" then
    out "if (!found) {\nlua_pushnil(L);\nreturn 1;\n}"
  end
  for _, output in ipairs(method.outputs) do
    if method.item.kind == "op" and output.form.kind == "Handle" then
      out("m3LuaPushNewHandle(&call, m3Lua%sForm.handle, &%s);", output.form.name,
        output.source.name)
    else
      out("m3LuaPush(&call, %s, &%s);", address_of(output.form), output.source.name)
    end
  end
  out("return %d;", #method.outputs)
end

---@param out function
---@param method lua.Method
local function write_call(out, method)
  if method.shape == "command" then
    out("%s;\nreturn m3LuaFinishCommand(&call);", call_of(method))
  elseif method.shape == "list" then
    write_list_call(out, method)
  elseif not method.result then
    write_outs_call(out, method)
  else
    out("%s result = %s;\n%s", method.item.returns, call_of(method), refusal_of(method))
    if method.shape == "events" then
      out("return m3LuaPushList(&call, %s, result.events, result.count);",
        address_of(method.result))
    elseif method.result.name == "Bounds" then
      out "m3LuaPushVector(L, result.lower);\nm3LuaPushVector(L, result.upper);\nreturn 2;"
    else
      out("return m3LuaPush(&call, %s, (const void*)&result);", address_of(method.result))
    end
  end
end

---@param out function
---@param method lua.Method
local function write_method(out, method)
  if method.takes_table then
    write_table_form(out, method)
  end
  out("static int %s(lua_State* L) {", camel_case(method.item.name))
  if method.self then
    out("%s;\nm3LuaCall call = m3LuaBeginHandle(L, m3Lua%sForm.handle, &%s);",
      method.self.declaration, method.self.typeName:sub(3), method.self.name)
  else
    out "m3LuaCall call = m3LuaBeginWorld(L);"
  end
  if #method.inputs > 0 then
    out("lua_settop(L, %d);", 1 + (method.takes_table and 1 or #method.inputs))
  end
  if method.hint.prepare then
    out("%s(&call);", method.hint.prepare)
  end
  (method.takes_table and write_table_reading or write_argument_reading)(out, method)
  write_call(out, method)
  out "}\n"
end

---@param topic api.Topic
---@return string
local function opener_of(topic)
  return "m3LuaAdd" .. ("_" .. topic.name):gsub("_(%l)", string.upper) .. "Methods"
end

---@param topic api.Topic
---@param methods lua.Method[]
---@return string
local function topic_source(topic, methods)
  local out, owners, entries = c.lines(), {}, {}
  out('%s\n#include "lua/generated/methods.h"\n', c.banner)
  for _, method in ipairs(methods) do
    write_method(out, method)
    local owner = method.hint.internal and "core" or method.owner
    if not entries[owner] then
      entries[owner] = {}
      table.insert(owners, { name = owner, self = method.self })
    end
    table.insert(entries[owner], ('{"%s", %s},'):format(method.name, camel_case(method.item.name)))
  end
  out("void %s(lua_State* L) {", opener_of(topic))
  for _, owner in ipairs(owners) do
    local list = owner.name .. "Methods"
    out("static const luaL_Reg %s[] = {%s{NULL, NULL},};", list, table.concat(entries[owner.name]))
    if owner.name == "core" then
      out('m3LuaAddFunctions(L, "", %s);', list)
    elseif owner.self then
      out("m3LuaAddMethods(L, &m3Lua%sForm.handle->type, %s);", owner.self.typeName:sub(3), list)
    else
      out("m3LuaAddMethods(L, &m3LuaWorldType, %s);", list)
    end
  end
  out "}"
  return tostring(out)
end

---@param api_model api.Model
---@return table<string, string>
return function(api_model)
  local model = lua.load(api_model)
  local files = {
    [folder .. "forms.h"] = forms_header(model),
    [folder .. "forms.c"] = forms_source(model),
  }
  local declarations, calls = c.lines(), c.lines()
  for _, topic in ipairs(model.topics) do
    local methods = {}
    for _, method in ipairs(model.methods) do
      methods[#methods + 1] = method.item.topic == topic and method or nil
    end
    if #methods > 0 then
      files[folder .. topic.name .. "_methods.c"] = topic_source(topic, methods)
      declarations("void %s(lua_State* L);", opener_of(topic))
      calls("%s(L);", opener_of(topic))
    end
  end
  files[folder .. "methods.h"] = ([[
%s
#pragma once

#include "lua/generated/forms.h"
#include "lua/values.h"

%s
// Internal calls go into the table on top.
static inline void m3LuaAddGeneratedMethods(lua_State* L) {
%s}
]]):format(c.banner, tostring(declarations), tostring(calls))
  return files
end
