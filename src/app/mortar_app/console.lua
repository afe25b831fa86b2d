-- What the commands share: exit statuses, complaints, JSON and the reading of options.
local json = require "dkjson"
local mortar = require "mortar"
local measures = require "mortar.measures"

local console = {}

---@enum mortar_app.Status
console.status = { ok = 0, failed = 1, unusable = 2, other_revision = 3, interrupted = 130 }

---Writes a complaint to standard error, and passes its exit status on.
---@param status mortar_app.Status
---@param format string
---@return mortar_app.Status
function console.fail(status, format, ...)
  io.stdout:flush()
  io.stderr:write("mortar: ", format:format(...), "\n")
  return status
end

---An error's message, less the line of this command that it blames.
---@param problem any
---@return string
function console.without_place(problem)
  return (tostring(problem):gsub("^.-%.lua:%d+: ", ""))
end

---@param map table
---@return any[]
function console.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
  return keys
end

local function collect_names(value, names, seen)
  if type(value) == "table" and not seen[value] then
    seen[value] = true
    for key, item in pairs(value) do
      names[key] = type(key) == "string" or nil
      collect_names(item, names, seen)
    end
  end
  return names
end

---One line of JSON with sorted keys, so that equal results are equal text. A value that
---JSON has no form for, such as a vector or a handle, is written as its `tostring`.
---@param value table
---@return string
function console.encode_json(value)
  return json.encode(value, {
    keyorder = console.sorted_keys(collect_names(value, {}, {})),
    exception = function(_, item) return json.quotestring(tostring(item)) end,
  }) --[[@as string]]
end

---@param value table
function console.print_json(value)
  io.stdout:write(console.encode_json(value), "\n")
end

---Marks a table as a JSON object, which an empty one would not be taken for.
---@param map table
---@return table
function console.json_object(map)
  return setmetatable(map, { __jsontype = "object" })
end

local exact_number = { __tojson = function(self) return measures.to_text(self[1]) end }

local function to_exact(value, copies)
  if type(value) == "userdata" and pcall(mortar.vec3, value) then
    value = { value:unpack() }
  end
  if math.type(value) == "float" and math.abs(value) < math.huge then
    return setmetatable({ value }, exact_number)
  elseif type(value) == "table" and not copies[value] then
    copies[value] = {}
    for key, item in pairs(value) do
      copies[value][key] = to_exact(item, copies)
    end
  end
  return copies[value] or value
end

---Measures or parameters for JSON: numbers keep all their digits, and a vector is a list.
---@param values table
---@return table
function console.json_values(values)
  return next(values) and to_exact(values, {}) or console.json_object {}
end

---An argparse converter for a whole number within bounds.
---@param option string
---@param low integer
---@param high integer
---@return fun(text: string): integer?, string?
function console.whole_number(option, low, high)
  return function(text)
    local number = math.tointeger(tonumber(text))
    if number and number >= low and number <= high then
      return number
    end
    return nil, ("%s takes a whole number from %d to %d, not '%s'"):format(option, low, high, text)
  end
end

---An argparse converter for a file to write. A slip in the order of words must not cost a script.
---@param path string
---@return string? path
---@return string? message
function console.output_file(path)
  if path:lower():find("%.lua$") then
    return nil, ("'%s' is the name of a script, so it is not written"):format(path)
  end
  return path
end

---An argparse converter for the WxH of --size.
---@param low integer
---@param high integer
---@return fun(text: string): integer[]?, string?
function console.size(low, high)
  return function(text)
    local width, height = text:match("^(%d+)[xX](%d+)$")
    width, height = tonumber(width), tonumber(height)
    if width and math.min(width, height) >= low and math.max(width, height) <= high then
      return { width, height }
    end
    return nil, ("--size takes WxH, each from %d to %d, not '%s'"):format(low, high, text)
  end
end

---The options that choose how a world is stepped. Neither changes what it computes.
---@param command table an argparse command
function console.add_world_options(command)
  command:option("--workers", "Threads that share each step.")
    :argname("N"):convert(console.whole_number("--workers", 1, 64))
  command:option("--simd", "The back end: auto, scalar, sse2, avx2, ..."):argname("NAME")
end

---Words as a line for the shell, in which each stays one word whatever it holds.
---@param words string[]
---@return string
function console.command_line(words)
  local quoted = {}
  for i, word in ipairs(words) do
    quoted[i] = "'" .. word:gsub("'", "'\\''") .. "'"
  end
  return table.concat(quoted, " ")
end

---@param path string
---@return string? bytes
---@return string? message
function console.read_file(path)
  local file, open_error = io.open(path, "rb")
  if not file then
    return nil, "cannot open " .. open_error
  end
  local bytes, read_error = file:read("a")
  file:close()
  if not bytes then
    return nil, ("cannot read %s: %s"):format(path, read_error)
  end
  return bytes
end

---A text file's contents, less the byte order mark that Windows editors put first.
---@param path string
---@return string? text
---@return string? message
function console.read_text(path)
  local bytes, message = console.read_file(path)
  if not bytes then
    return nil, message
  elseif bytes:find("^\xFF\xFE") or bytes:find("^\xFE\xFF") then
    return nil, path .. " is saved as UTF-16; save it as UTF-8"
  end
  return (bytes:gsub("^\xEF\xBB\xBF", ""))
end

return console
