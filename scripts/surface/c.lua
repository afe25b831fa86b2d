-- The entries of the C API. They are read from the headers, some of which are written by hand.
local c = require "generator.c"
local shell = require "shell"

-- The macros whose values a release may change.
local UNPROMISED = { "^M3_API$", "^M3_VERSION", "_VERSION$", "_REVISION$" }

---@param text string
---@return string
local function squeezed(text)
  return (text:gsub("%s+", " "):gsub("%( ", "("):match "^ ?(.-) ?$")
end

---@param add function
---@param name string
---@param value string
local function add_macro(add, name, value)
  for _, pattern in ipairs(UNPROMISED) do
    if name:find(pattern) then
      return add("c constant %s", name)
    end
  end
  add("c constant %s = %s", name, squeezed(value))
end

---@param add function
---@param name string
---@param body string
local function add_enum(add, name, body)
  local number = -1
  for value in body:gmatch "[%a_][^,]*" do
    number = tonumber(value:match "=(.*)" or number + 1) or error("cannot read " .. value)
    add("c enum %s %s = %d", name, value:match "[%w_]+", number)
  end
end

---A field's place is promised too: tapes and initializers go by it. The cookie is private.
---@param add function
---@param name string
---@param body string
local function add_struct(add, name, body)
  local place = 0
  for field in body:gmatch "%s*([^;]+);" do
    place = place + 1
    if field ~= "uint32_t cookie" then
      add("c field %s %02d %s", name, place, field)
    end
  end
end

---@param add function
---@param header string its text
local function add_header(add, header)
  local text = header:gsub("\\\n", " "):gsub("//[^\n]*", "")
  for name, value in text:gmatch "#define ([%w_]+)([^\n]*)" do
    add_macro(add, name, value)
  end
  text = squeezed((text:gsub("#[^\n]*", "")))
  for kind, name, body in text:gmatch "typedef (%l+) ([%w_]+) (%b{})" do
    (kind == "enum" and add_enum or add_struct)(add, name, body:sub(2, -2))
  end
  for declaration in text:gmatch "typedef ([^;{]+);" do
    add("c type %s", declaration)
  end
  for result, name, parameters in text:gmatch "M3_API ([^;(]-) ([%w_]+)(%b());" do
    add("c function %s%s -> %s", name, parameters, result)
  end
end

---@param source surface.Source
return function(source)
  local folder = "src/include/mortar/"
  for name in shell.output_of(shell.join { "ls", source.root .. "/" .. folder }):gmatch "[^\n]+" do
    source.add("c header mortar/%s", name)
    add_header(source.add, source.read(folder .. name))
  end
  for name, item in pairs(source.model.items) do
    if item.kind == "op" then
      source.add("c op %03d %s", item.code, name)
    end
    for _, field in ipairs(item.isDef and item.fields or {}) do
      local default = field.type.isDef and c.default_function(field.type) .. "()"
      source.add("c default %s.%s = %s", name, field.name, default or c.default_of(field) or 0)
    end
  end
end
