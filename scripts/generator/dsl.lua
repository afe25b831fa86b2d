-- The language that scripts/api is written in. `generator.model` loads and links the result.
--
-- A topic becomes one public header. Each of its items is a table that starts with a C name and a
-- doc line, and goes on with its members:
--
--   api.constant{ "M3_NAME", doc, value = "31" }
--   api.enum{ "m3BodyType", doc, { "m3_staticBody", "static", doc }, ... }    numbered from 0
--   api.id{ "m3BodyId", doc }
--   api.struct{ "m3RayHit", doc, FIELD, ... }
--   api.def{ "m3BodyDef", doc, FIELD, ... }   a struct with m3DefaultBodyDef() and a cookie;
--                                             `cookie = false` leaves the cookie out
--   api.opaque{ "m3Grid", doc }               with `codec = "m3GridCodec"`, a hand-written m3Codec,
--                                             an op may take one
--   api.callback{ "m3WriteFn", doc, returns = "bool", FIELD, ... }
--   api.op{ "m3Body_SetName", doc, code = 40, FIELD, ... }
--   api.query{ "m3Body_GetMass", doc, returns = "float", FIELD, ... }
--   api.call{ "m3CreateWorld", doc, returns = "m3Result", FIELD, ... }
--
-- An op changes a world and returns an m3Result; a query reads one. Both take the world first,
-- unsaid. Their entry points are generated: they check the arguments, and then call a hand-written
-- function of the same name with `Op` or `Query` added, in which ids have become slots and no out
-- pointer is null. A refused query returns zeros, the identity or "". A call is all hand-written.
-- `sharesArguments = true` lets hand-written code record a call of an op, by declaring its
-- arguments' struct in the header. `external = true` marks a type that base.h declares.
--
-- Tapes name an op by its code and a field by its place. So a code is never used again, and fields
-- are only added at the end, with a default that keeps the old behaviour.
--
-- A FIELD is `{ "C declaration", doc, options }`, with the doc optional. Its form follows from it:
--
--   value    "float dt"
--   array    "int32_t cell[3]"                              inside a struct
--   pointer  "const m3BodyDef* def"                         to one
--   list     "const m3Vec3* points", count = "pointCount"   a sibling's name or a fixed number;
--            "const int32_t lower[3]"                       as a parameter
--   text     "const char* name", max = bytes                UTF-8
--   out      "m3BodyId* id"                                 zeroed first; replay checks an id
--   outList  "m3BodyId* bodies", count = "capacity"         not for ops
--   host     "void* context", host = true                   neither checked nor recorded
--
-- Options, in which a number may also be a C expression:
--
--   default            a number, boolean, list or C expression; on a parameter, for bindings
--   min, max, above    the domain, outside which a value is m3_errorInvalid
--   limit              the magnitude, past which it is m3_errorLimit; every float passed in has one
--   optional = true    the pointer may be null
--   unchecked = true   an id that may name nothing, and stays an id
--
-- Items and fields may carry `lua`, which only the Lua emitters read.
-- A parameter with `lua = "optional"` may be left out in Lua, and then takes its default.

---@class api.Field
---@field name string
---@field declaration string as C spells it
---@field doc? string
---@field typeName string without const, star or brackets
---@field type api.Item
---@field form "value"|"array"|"pointer"|"list"|"text"|"out"|"outList"|"host"
---@field count? integer|string
---@field countField? api.Field the sibling that `count` names
---@field counts? api.Field the list whose length this field is
---@field default? number|boolean|string|number[]
---@field min? number|string
---@field max? number|string
---@field above? number|string
---@field limit? number|string
---@field optional? boolean
---@field unchecked? boolean
---@field lua? any

---@class api.Value
---@field name string
---@field word string its name outside C
---@field doc? string

---@class api.Item
---@field sharesArguments? boolean
---@field kind string the function that made it, or "scalar" or "vector"; a def is a "struct"
---@field name string
---@field doc string
---@field topic? api.Topic
---@field fields api.Field[] a struct's fields or a function's parameters, without the world
---@field values? api.Value[]
---@field value? string
---@field isDef? boolean
---@field cookie? boolean
---@field external? boolean
---@field codec? string
---@field code? integer
---@field returns? string a C type
---@field result? api.Field `returns` as a field; nil for void
---@field element? string the scalar that a vector is made of
---@field width? integer how many of them
---@field lua? any

---@class api.Topic
---@field name string
---@field doc string
---@field items api.Item[]

local api = {}

---Copies the named options of `source`, and refuses any other.
---@param source table
---@param allowed string the options' names, with spaces between
---@param target table
local function copy_options(source, allowed, target)
  for key, value in pairs(source) do
    if type(key) == "string" then
      if not (" lua " .. allowed .. " "):find(" " .. key .. " ", 1, true) then
        error(("%s: unknown option '%s'"):format(source[1], key), 0)
      end
      target[key] = value
    end
  end
end

---@param source table
---@param is_parameter boolean
---@return api.Field
function api.field(source, is_parameter)
  local declaration = source[1]
  local const, rest = declaration:match "^(const )(.*)$"
  local type_name, stars, name, length = (rest or declaration):match "^([%w_]+)(%**) (%w+)(.*)$"
  assert(type_name, "cannot read the declaration " .. declaration)
  local field = { name = name, declaration = declaration, typeName = type_name, doc = source[2] }
  copy_options(source, "default min max above limit count optional unchecked host", field)

  length = length:match "^%[(.+)%]$"
  field.count = length and (tonumber(length) or length) or field.count
  if source.host then
    field.form = "host"
  elseif length and not is_parameter then
    field.form = "array"
  elseif stars == "" and not length then
    field.form = "value"
  elseif field.count then
    field.form = const and "list" or "outList"
  elseif const then
    field.form = type_name == "char" and "text" or "pointer"
  else
    field.form = "out"
  end
  return field
end

---@param kind string
---@param options string
---@param has_parameters? boolean
---@return fun(source: table): api.Item
local function item_maker(kind, options, has_parameters)
  return function(source)
    assert(type(source[2]) == "string", source[1] .. " needs a doc line")
    local item = { kind = kind, name = source[1], doc = source[2], fields = {} }
    copy_options(source, options, item)
    for i = 3, #source do
      item.fields[i - 2] = api.field(source[i], has_parameters or false)
    end
    return item
  end
end

api.constant = item_maker("constant", "value")
api.id = item_maker("id", "")
api.struct = item_maker("struct", "external cookie")
api.opaque = item_maker("opaque", "external codec")
api.callback = item_maker("callback", "external returns", true)
api.op = item_maker("op", "code sharesArguments", true)
api.query = item_maker("query", "returns", true)
api.call = item_maker("call", "returns", true)

---@param source table
---@return api.Item
function api.def(source)
  local item = api.struct(source)
  item.isDef, item.cookie = true, source.cookie ~= false
  return item
end

---@param source table
---@return api.Item
function api.enum(source)
  local item = { kind = "enum", name = source[1], doc = source[2], fields = {}, values = {} }
  copy_options(source, "external", item)
  for i = 3, #source do
    item.values[i - 2] = { name = source[i][1], word = source[i][2], doc = source[i][3] }
  end
  return item
end

---@param source table a doc line, then the items
---@return api.Topic
function api.topic(source)
  return { name = "", doc = source[1], items = { table.unpack(source, 2) } }
end

return api
