-- Everything that a script can name, generated or hand-written, as one list of classes and one of
-- aliases. The annotations and the reference are two spellings of it.
local c = require "generator.c"
local lua = require "generator.lua_model"

local by_hand = { (require "api.lua.by_hand"), (require "api.lua.scenes") }

---@class lua.Member a field or a parameter
---@field name string with a `?` if it may be nil
---@field type string
---@field doc? string

---@class lua.Function
---@field name string with a `:` before a method's
---@field doc string
---@field parameters lua.Member[]
---@field results string[]

---@class lua.Class
---@field name string with its namespace
---@field doc string
---@field path? string where a table of functions is
---@field call? string its type as a function
---@field parents string[]
---@field operators string[]
---@field fields lua.Member[]
---@field functions lua.Function[]

---@param text string
---@return string
local function qualified(text)
  return (text:gsub("%f[%w_.]%u%w*", "mortar.%0"))
end

---A doc line with the names of fields as Lua spells them, and of C functions left alone.
---@param doc? string
---@return string?
local function translated(doc)
  return doc and (doc:gsub("%f[%w_]%l+%u%a*", lua.snake_case):gsub("the null id", "nil")
    :gsub("m3_error(%a+)", function(code) return ('refused with "%s"'):format(code:lower()) end)
    :gsub("0xRRGGBB", '"#rrggbb"'))
end

---@param value any a default or a bound, perhaps a C expression
---@param items table<string, api.Item>
---@return string
local function value_text(value, items)
  if type(value) == "table" then
    return "{" .. table.concat(value, ", ") .. "}"
  elseif type(value) == "string" then
    local text = value:gsub("M3_[%u%d_]+", function(name)
      return items[name] and value_text(items[name].value, items)
    end)
    return (text:gsub("^UINT64_MAX$", "-1"):gsub("(%d)f%f[%W]", "%1"):gsub("^%((.*)%)$", "%1"))
  end
  return math.type(value) == "float" and ("%.6g"):format(value) or tostring(value)
end

---@param field lua.Field
---@param items table<string, api.Item>
---@return string? doc with the default and the range
local function input_doc(field, items)
  local source, notes = field.source or {}, { translated(field.doc) }
  local function note(format, value)
    notes[#notes + 1] = value and format:format(value_text(value, items))
  end
  local words = field.form and field.form.kind == "Enum" and field.form.item.values
  if field.form and field.form.name == "Color" then
    return notes[1]
  end
  note("Default `%s`.", field.default or words and ('"%s"'):format(words[1].word)
    or field.form and source.default or nil)
  note("Above %s.", source.above)
  note("At least %s.", source.min)
  note(source.form == "text" and "At most %s bytes." or "At most %s.", source.max)
  note("Limit %s.", source.limit)
  return #notes > 0 and table.concat(notes, " ") or nil
end

---@param field lua.Field
---@param is_input boolean
---@return string
local function type_of(field, is_input)
  return field.type or (is_input and field.form.input_type or field.form.type)
    .. (field.kind == "List" and "[]" or "")
end

---@param signature string
---@param doc string
---@return lua.Function
local function parse_function(signature, doc)
  local name, parameters, results = signature:match "^([:%w_]+)(%b()):?(.*)$"
  local parsed = { name = name, doc = doc, parameters = {}, results = {} }
  for parameter, kind in parameters:sub(2, -2):gmatch "([%w_?.]+): ([^,]+)" do
    table.insert(parsed.parameters, { name = parameter, type = qualified(kind) })
  end
  for result in results:gmatch "[^, ]+" do
    table.insert(parsed.results, qualified(result))
  end
  return parsed
end

---@param method lua.Method
---@return string[]
local function results_of(method)
  if method.shape == "command" then
    return { "true" }
  elseif method.result and method.result.name == "Bounds" then
    return { "mortar.Vec3", "mortar.Vec3" }
  elseif method.result then
    return { method.result.type .. (method.shape == "events" and "[]" or "") }
  end
  return c.map(method.outputs, function(output)
    return type_of(output, false) .. (method.shape == "maybe" and "?" or "")
  end)
end

---@class lua.Surface
---@field classes lua.Class[]
---@field aliases lua.Member[]
---@field items table<string, api.Item>
---@field by_name table<string, lua.Class>
local Surface = {}
Surface.__index = Surface

---Finds or adds a class.
---@param name string
---@param doc? string
---@return lua.Class
function Surface:class(name, doc)
  if not self.by_name[name] then
    self.by_name[name] =
      { name = name, doc = "", parents = {}, operators = {}, fields = {}, functions = {} }
    table.insert(self.classes, self.by_name[name])
  end
  local class = self.by_name[name]
  class.doc = class.doc == "" and doc or class.doc
  return class
end

---@param source table a class of by_hand.lua
function Surface:add_by_hand(source)
  local class = self:class(qualified(source[1]), type(source[2]) == "string" and source[2] or nil)
  class.path, class.call = source.path, source.call and qualified(source.call)
  class.parents = c.map(source.parents or {}, qualified)
  class.operators = c.map(source.operators or {}, qualified)
  for _, field in ipairs(source.fields or {}) do
    table.insert(class.fields, { name = field[1], type = qualified(field[2]), doc = field[3] })
  end
  for _, entry in ipairs(source) do
    if type(entry) == "table" then
      table.insert(class.functions, parse_function(entry[1], entry[2]))
    end
  end
end

---@param class lua.Class
---@param fields lua.Field[]
---@param is_input boolean
function Surface:add_fields(class, fields, is_input)
  for _, field in ipairs(fields) do
    if field.kind == "Merged" then
      table.insert(class.parents, field.form.input_type)
    else
      local may_be_nil = is_input or field.kind == "Maybe" or field.optional
      table.insert(class.fields, {
        name = field.name .. (may_be_nil and "?" or ""), type = type_of(field, is_input),
        doc = is_input and input_doc(field, self.items) or translated(field.doc),
      })
    end
  end
end

---@param form lua.Form
function Surface:add_form(form)
  if form.kind == "Enum" then
    local words = c.map(form.item.values, function(value)
      return ('"%s"'):format(value.word)
    end)
    local notes = c.map(form.item.values, function(value)
      return value.doc and (" `%s`: %s"):format(value.word, value.doc)
    end)
    table.insert(self.aliases, { name = form.type, type = table.concat(words, "|"),
      doc = form.item.doc .. table.concat(notes) })
  elseif form.kind == "Record" and form.name ~= "Bounds" then
    if form.is_output then
      self:add_fields(self:class(form.type, translated(form.item.doc)), form.fields, false)
    end
    if form.is_input then
      self:add_fields(self:class(form.input_type, translated(form.item.doc)), form.fields, true)
    end
  end
end

---@param method lua.Method
---@return lua.Member[]
function Surface:parameters_of(method)
  if not method.takes_table then
    return c.map(method.inputs, function(input)
      local is_spread = method.hint.prepare and input.name
      return {
        name = input.name .. ((input.optional or is_spread == "rotation") and "?" or ""),
        type = type_of(input, true) .. (is_spread == "position" and "|mortar.Transform" or ""),
        doc = translated(input.doc),
      } --[[@as any]]
    end)
  elseif #method.inputs == 1 then
    return { { name = "def", type = method.inputs[1].form.input_type } }
  end
  local word = method.name:gsub("^add", ""):gsub("_(%l)", string.upper)
  local class = self:class("mortar." .. word .. "Table", ("The table of `%s`."):format(method.name))
  self:add_fields(class, method.inputs, true)
  return { { name = "def", type = class.name } }
end

---@param method lua.Method
function Surface:add_method(method)
  local doc = translated(method.item.doc) --[[@as string]]
  local class = ("_" .. method.owner):gsub("_(%l)", string.upper)
  table.insert(self:class(qualified(class)).functions, {
    name = ":" .. method.name,
    doc = method.hint.doc or doc:gsub(" Returns the total%.", ""):gsub(", until the world.*", "."),
    parameters = self:parameters_of(method),
    results = method.hint.may_be_nil and { method.result.type .. "?" } or results_of(method),
  })
end

---@param api_model api.Model
---@return lua.Surface
return function(api_model)
  local model = lua.load(api_model)
  local surface =
    setmetatable({ classes = {}, aliases = {}, by_name = {}, items = api_model.items }, Surface)
  for _, file in ipairs(by_hand) do
    for _, alias in ipairs(file.aliases) do
      table.insert(surface.aliases,
        { name = qualified(alias[1]), type = qualified(alias[2]), doc = alias[3] })
    end
    for _, class in ipairs(file) do
      surface:add_by_hand(class)
    end
  end
  for _, form in ipairs(model.forms) do
    surface:add_form(form)
  end
  for _, method in ipairs(model.methods) do
    if not method.hint.internal then
      surface:add_method(method)
    end
  end
  return surface
end
