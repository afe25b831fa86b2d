-- Presets: parameter values in a text file, a `name = value` on each line. They are never run.
return function(_, core)
  local schema = core.import "scene/schema"
  local presets = {}

  local function escape(character)
    return ("\\%03d"):format(character:byte())
  end

  local function unescape(digits)
    return string.char(tonumber(digits) & 0xff)
  end

  ---A value's text, less its quotes and a comment after it.
  local function bare(text)
    local _, quoted, rest = text:match("^([\"'])(.-)%1%s*(.*)$")
    if quoted and (rest == "" or rest:find "^#") then
      return (quoted:gsub("\\(%d%d%d)", unescape))
    end
    return not quoted and text:gsub("%s+#%s.*$", "") or nil
  end

  ---@param description mortar.SceneDescription
  ---@param values table<string, mortar.Value>
  ---@return string
  function presets.encode(description, values)
    local lines = {}
    for i, spec in ipairs(description.params) do
      local value = values[spec.name]
      local text = type(value) == "string" and '"' .. value:gsub('[%c"\\]', escape) .. '"'
      lines[i] = ("%s = %s\n"):format(spec.name, text or schema.to_text(value))
    end
    return table.concat(lines)
  end

  ---@param description mortar.SceneDescription
  ---@param text string
  ---@param source string for messages
  ---@return table<string, mortar.Value>? values
  ---@return string? message
  ---@return mortar.Code?
  function presets.decode(description, text, source)
    local values, number = {}, 0
    if text:find("\0", 1, true) then
      return nil, source .. " is not a preset in UTF-8", "format"
    end
    text = text:gsub("^\xEF\xBB\xBF", ""):gsub("\r\n?", "\n")
    for line in (text .. "\n"):gmatch("([^\n]*)\n") do
      number = number + 1
      local name, word = line:match("^%s*([^%s=#]+)%s*=%s*(.*%S)")
      local value = name and bare(word)
      local problem
      if not name and line:find("^%s*[^%s#]") then
        problem = "expected NAME = VALUE"
      elseif name and not value then
        problem = "write a quote inside quotes as \\034"
      elseif name then
        values[name], problem = schema.accept_named(description.params, "parameter", name, value)
      end
      if problem then
        return nil, ("%s:%d: %s"):format(source, number, problem), "format"
      end
    end
    return values
  end

  ---@param description mortar.SceneDescription
  ---@param path string
  ---@return table<string, mortar.Value>? values
  ---@return string? message
  ---@return mortar.Code?
  function presets.read(description, path)
    local text, message, code = core.read_file(path)
    if not text then
      return nil, message, code
    end
    return presets.decode(description, text, path)
  end

  return presets
end
