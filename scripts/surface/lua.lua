-- The entries of the Lua modules. What a script may leave out has an entry of its own, so that a
-- new optional argument, result or choice changes no old entry.
local c = require "generator.c"
local load_surface = require "generator.lua_surface"

---@param text string
---@return string
local function short(text)
  return (text:gsub("mortar%.(%u)", "%1"))
end

---@param add function
---@param name string
---@param fn lua.Function
local function add_call(add, name, fn)
  local required = c.map(fn.parameters, function(parameter)
    return not parameter.name:find "%?$" and parameter.name or nil
  end)
  add("lua call %s(%s)", name, table.concat(required, ", "))
  for place, parameter in ipairs(fn.parameters) do
    add("lua call %s argument %d %s: %s", name, place, parameter.name, short(parameter.type))
  end
  for place, result in ipairs(fn.results) do
    add("lua call %s result %d: %s", name, place, short(result))
  end
end

---@param add function
---@param class lua.Class
local function add_class(add, class)
  local name = class.path or short(class.name)
  for _, parent in ipairs(class.parents) do
    add("lua field %s has those of %s", name, short(parent))
  end
  for _, field in ipairs(class.fields) do
    local default = (field.doc or ""):match "Default `(.-)`"
    add("lua field %s.%s: %s%s", name, field.name, short(field.type),
      default and " = " .. default or "")
  end
  for _, operator in ipairs(class.operators) do
    add("lua operator %s %s", name, short(operator))
  end
  if class.call then
    add("lua call %s %s", name, short(class.call))
  end
  for _, fn in ipairs(class.functions) do
    add_call(add, name .. fn.name:gsub("^%f[%w]", "."), fn)
  end
end

---@param add function
---@param alias lua.Member
local function add_alias(add, alias)
  local is_plain_union = not alias.type:find "[({<]"
  for choice in alias.type:gmatch(is_plain_union and "[^|]+" or ".+") do
    add("lua type %s may be %s", short(alias.name), short(choice))
  end
end

---The public fields that a file's annotations declare.
---@param add function
---@param text string
---@param classes string[]
local function add_annotated(add, text, classes)
  for _, class in ipairs(classes) do
    local block = assert(text:match("@class " .. class .. "\n(.-)\n%f[^\n][^-]"), class)
    for name in block:gmatch "@field (%S+)" do
      if name ~= "package" and name ~= "private" then
        add("lua field %s.%s", short(class), name)
      end
    end
  end
end

---@param source surface.Source
local function add_render(source)
  local add, text = source.add, source.read "lua/mortar/render.lua"
  for name in text:match("\nlocal render = (%b{})"):gmatch "([%w_]+) =" do
    add("lua field mortar.render.%s", name)
  end
  for name, parameters in text:gmatch "\nfunction render%.([%w_]+)(%b())" do
    add("lua call mortar.render.%s%s", name, parameters)
  end
  for name, parameters in text:gmatch "\nfunction Renderer:([%w_]+)(%b())" do
    add("lua call mortar.render.Renderer:%s%s", name, parameters)
  end
  add_annotated(add, text, { "mortar.render.Renderer", "mortar.render.Stats" })
  add_annotated(add, source.read "lua/mortar/render/options.lua", { "mortar.render.Options" })
  add_annotated(add, source.read "lua/mortar/render/camera.lua",
    { "mortar.render.Camera", "mortar.render.Framing" })
end

---@param source surface.Source
local function add_ffi(source)
  local text = source.read "lua/mortar/ffi.lua"
  add_annotated(source.add, text, { "mortar.Ffi" })
  for name, parameters in text:gmatch "\nfunction engine%.([%w_]+)(%b())" do
    source.add("lua call mortar.ffi.%s%s", name, parameters)
  end
end

---Loads mortar.spec beside stand-ins for the modules that it needs, to see what it registers.
---@param source surface.Source
local function add_assertions(source)
  local stand_in = { set = function() end }
  function stand_in.register(_, _, name)
    source.add("lua assertion %s", name)
  end
  local globals = setmetatable({ require = function() return stand_in end }, { __index = _G })
  assert(load(source.read "lua/mortar/spec.lua", "=mortar.spec", "t", globals))()
end

---@param source surface.Source
return function(source)
  local surface = load_surface(source.model)
  for _, class in ipairs(surface.classes) do
    add_class(source.add, class)
  end
  for _, alias in ipairs(surface.aliases) do
    add_alias(source.add, alias)
  end
  add_render(source)
  add_ffi(source)
  add_assertions(source)
end
