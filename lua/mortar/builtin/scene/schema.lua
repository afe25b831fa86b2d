-- Typed values: how a scene declares its parameters and input, and what each accepts.

local types = { "number", "integer", "boolean", "choice", "vector", "string" }
local spec_fields = {
  "default", "type", "min", "max", "step", "choices", "integer", "label", "doc", "unit",
}
local input_fields = { "key", "keys", "pulse", table.unpack(spec_fields) }
local words_for_booleans = {
  ["true"] = true, on = true, yes = true, ["1"] = true,
  ["false"] = false, off = false, no = false, ["0"] = false,
}

local function is_finite(value)
  return type(value) == "number" and value > -math.huge and value < math.huge
end

return function(_, core)
  local schema = {}

  ---@return mortar.Vec3? vector if the value is a finite one, or the text of one
  local function to_vector(value)
    if type(value) == "string" then
      -- Commas or spaces part the numbers, but not both: "1,5 2" may mean one and a half.
      local text = value:gsub("[][(){}]", " ")
      value = {}
      for word in text:gmatch(text:find "," and "[^,]*" or "%S+") do
        value[#value + 1] = tonumber(word) or false
      end
    end
    local is_vector, vector = pcall(core.check_vector, nil, value, "")
    return is_vector and is_finite(vector:length()) and vector or nil
  end

  ---The shortest text that reads back as the same value.
  ---@param value any a mortar.Value
  ---@return string
  function schema.to_text(value)
    if type(value) == "userdata" then
      return ("%s, %s, %s"):format(schema.to_text(value.x), schema.to_text(value.y),
        schema.to_text(value.z))
    end
    local text = tostring(value)
    if math.type(value) ~= "float" then
      return text
    end
    text = tonumber(text) == value and text or ("%.17g"):format(value)
    return (text:gsub(",", ".")) -- whatever the host's locale
  end

  local function is_in_range(spec, number)
    return is_finite(number) and number >= (spec.min or number) and number <= (spec.max or number)
  end

  local function range_of(spec)
    return spec.min and spec.max and (" from %s to %s"):format(spec.min, spec.max)
      or spec.min and (" of %s or more"):format(spec.min)
      or spec.max and (" of %s or less"):format(spec.max) or ""
  end

  -- Each gives a value in its one form, or nil; and then what it wants. Text is read as typed.
  local accept = {}

  -- 4000 and 4000.0 print differently, so both become what the default is.
  function accept.number(spec, value)
    local number = type(value) == "string" and tonumber(value) or value
    return is_in_range(spec, number)
      and (math.type(spec.default) == "integer" and math.tointeger(number) or number + 0.0) or nil,
      "a number" .. range_of(spec)
  end

  function accept.integer(spec, value)
    local number = type(value) == "string" and tonumber(value) or value
    return is_in_range(spec, number) and math.tointeger(number) or nil,
      "a whole number" .. range_of(spec)
  end

  function accept.boolean(_, value)
    if type(value) == "boolean" then
      return value
    end
    return words_for_booleans[type(value) == "string" and value:lower() or ""], "true or false"
  end

  function accept.choice(spec, value)
    local names = {}
    for i, choice in ipairs(spec.choices) do
      names[i] = schema.to_text(choice)
      if value == choice or value == names[i] then
        return choice
      end
    end
    return nil, "one of " .. table.concat(names, ", ")
  end

  function accept.vector(spec, value)
    local vector = to_vector(value)
    for axis = 1, 3 do
      vector = vector and is_in_range(spec, vector[axis]) and vector or nil
    end
    return vector, "a vector of three numbers" .. range_of(spec)
  end

  function accept.string(_, value)
    return type(value) == "string" and value or nil, "a string"
  end

  ---@param spec mortar.ValueSpec
  ---@param value any
  ---@return mortar.Value? value
  ---@return string? problem
  function schema.accept(spec, value)
    local accepted, wanted = accept[spec.type](spec, value)
    if accepted == nil then
      return nil, ("%s must be %s, not %s"):format(spec.name, wanted, core.describe(value))
    end
    return accepted
  end

  ---@param specs mortar.ValueSpec[]
  ---@param what string
  ---@param name any
  ---@param value any
  ---@return mortar.Value? value
  ---@return string? problem
  function schema.accept_named(specs, what, name, value)
    local names = {}
    for i, spec in ipairs(specs) do
      if spec.name == name then
        return schema.accept(spec, value)
      end
      names[i] = spec.name
    end
    return nil, ("the scene has no %s %s%s"):format(
      what, core.describe(name), core.suggest(tostring(name), names))
  end

  ---@param value any
  ---@return string
  function schema.type_of(value)
    return (type(value) == "table" or type(value) == "userdata") and "vector" or type(value)
  end

  local function complain(name, format, ...)
    core.misuse(nil, ("%s: " .. format):format(name, ...))
  end

  local function check_spec_fields(name, spec, known)
    for field in pairs(spec) do
      if not core.contains(known, field) then
        complain(name, "unknown field %s%s", core.describe(field),
          core.suggest(tostring(field), known))
      end
    end
    for _, field in ipairs { "min", "max", "step" } do
      if spec[field] ~= nil and not is_finite(spec[field]) then
        complain(name, "%s must be a number, not %s", field, core.describe(spec[field]))
      end
    end
    for _, field in ipairs { "label", "doc", "unit", "key" } do
      if spec[field] ~= nil and type(spec[field]) ~= "string" then
        complain(name, "%s must be a string, not %s", field, core.describe(spec[field]))
      end
    end
    local keys = spec.keys or { "", "" }
    if type(keys) ~= "table" or type(keys[1]) ~= "string" or type(keys[2]) ~= "string" then
      complain(name, "keys must be two names: the key for less, and the key for more")
    end
  end

  local function check_choices(name, choices)
    if type(choices) ~= "table" or #choices == 0 then
      complain(name, "choices must be a list of strings or numbers")
    end
    for _, choice in ipairs(choices) do
      if type(choice) ~= "string" and not is_finite(choice) then
        complain(name, "a choice must be a string or a number, not %s", core.describe(choice))
      end
    end
  end

  local function read_spec(name, declared, known)
    local is_bare = type(declared) ~= "table" or to_vector(declared)
    local spec = is_bare and { default = declared } or core.copy(declared)
    check_spec_fields(name, spec, known)
    if spec.choices or spec.type == "choice" then
      check_choices(name, spec.choices)
      spec.default = spec.default or spec.choices[1]
    end
    if spec.default == nil then
      complain(name, "it needs a default")
    end
    spec.type = spec.type or spec.choices and "choice" or spec.integer and "integer"
      or schema.type_of(spec.default)
    if not accept[spec.type] then
      complain(name, "unknown type %s%s", core.describe(spec.type),
        core.suggest(tostring(spec.type), types))
    end
    spec.name, spec.integer = name, nil
    local default, problem = schema.accept(spec, spec.default)
    if problem then
      core.misuse(nil, "the default of " .. problem)
    end
    spec.default = default
    return spec
  end

  ---Raises unless a scene's `params` or `input` is well declared.
  ---@param declared any
  ---@param what "params"|"input"
  ---@return mortar.ValueSpec[] specs by name
  function schema.read_specs(declared, what)
    if declared ~= nil and type(declared) ~= "table" then
      core.misuse(nil, ("%s must be a table, not %s"):format(what, core.describe(declared)))
    end
    local specs = {}
    for name, spec in pairs(declared or {}) do
      if type(name) ~= "string" or not name:find("^[%a_\x80-\xFF][%w_\x80-\xFF]*$") then
        complain(what, "%s is not a name of letters, digits and '_'", core.describe(name))
      end
      specs[#specs + 1] = read_spec(name, spec, what == "input" and input_fields or spec_fields)
    end
    table.sort(specs, function(a, b) return a.name < b.name end)
    return specs
  end

  ---@param value any
  ---@param name string
  ---@param min? number
  ---@param max? number
  ---@param kind? "number"|"integer"
  ---@return any
  function schema.check_number(value, name, min, max, kind)
    local spec = { name = name, type = kind or "number", min = min, max = max }
    local number, problem = schema.accept(spec, value)
    return number or core.misuse(nil, problem)
  end

  ---@param color any "#rrggbb", an integer, or three numbers from 0 to 1
  ---@return integer rgb
  function schema.check_color(color)
    local channels = type(color) == "table" and accept.vector({ min = 0, max = 1 }, color)
    if channels then
      local r, g, b = (channels * 255.999):unpack()
      return math.floor(r) << 16 | math.floor(g) << 8 | math.floor(b)
    end
    local digits = type(color) == "string" and color:match("^#(%x%x%x%x%x%x)$")
    return digits and tonumber(digits, 16) or math.type(color) == "integer" and color & 0xffffff
      or core.misuse(nil, 'color must be like "#b0553a", not ' .. core.describe(color))
  end

  ---@param camera any
  ---@return mortar.SceneCamera
  function schema.check_camera(camera)
    camera = core.check_options(nil, camera, { "position", "target", "fov" })
    return {
      position = camera.position and core.check_vector(nil, camera.position, "camera.position"),
      target = camera.target and core.check_vector(nil, camera.target, "camera.target"),
      fov = camera.fov and schema.check_number(camera.fov, "camera.fov (radians)", 0.01, 3.1),
    }
  end

  return schema
end
