-- What a scene's replay file says of how it was made, beside the engine's own tape: the attachments
-- `scene` (the file, seed and parameters, as text) and `input`.
--
-- The input is a value in a tagged form: `t` and `f`; `i` and `d` before eight bytes; `s` before a
-- counted string; `v` before three doubles; `{` before keys and values in order, up to a `}`.

local formats = { i = "<i8", d = "<d", s = "<s4" }
local tags = { integer = "i", float = "d" }
local deepest = 16

local function is_before(a, b)
  if type(a) ~= type(b) then
    return type(a) < type(b)
  end
  return type(a) == "boolean" and b and not a or type(a) ~= "boolean" and a < b
end

local function encode(value, pieces)
  if type(value) == "table" then
    local keys = {}
    for key in pairs(value) do
      keys[#keys + 1] = key
    end
    table.sort(keys, is_before)
    pieces[#pieces + 1] = "{"
    for _, key in ipairs(keys) do
      encode(value[key], encode(key, pieces))
    end
    pieces[#pieces + 1] = "}"
  elseif type(value) == "userdata" then
    pieces[#pieces + 1] = "v" .. string.pack("<ddd", value:unpack())
  elseif type(value) == "boolean" then
    pieces[#pieces + 1] = value and "t" or "f"
  else
    local tag = tags[math.type(value) or ""] or "s"
    pieces[#pieces + 1] = tag .. string.pack(formats[tag], value)
  end
  return pieces
end

---Raises if the bytes are damaged.
---@return any value
---@return integer next
local function decode(bytes, at, depth)
  local tag = bytes:sub(at, at)
  if tag == "t" or tag == "f" then
    return tag == "t", at + 1
  elseif tag == "v" then
    local x, y, z, next = string.unpack("<ddd", bytes, at + 1)
    return { x, y, z }, next
  elseif tag ~= "{" or depth > deepest then
    return string.unpack(formats[tag], bytes, at + 1)
  end
  local map = {}
  at = at + 1
  while bytes:sub(at, at) ~= "}" do
    local key, value_at = decode(bytes, at, depth + 1)
    map[key], at = decode(bytes, value_at, depth + 1)
  end
  return map, at + 1
end

return function(mortar, core)
  local presets = core.import "scene/presets"
  local notes = {}

  ---@param take mortar.Take that has been recording
  ---@param frames table<integer, mortar.InputFrame>
  function notes.attach(take, frames)
    local recording, settings = assert(take.recording), take.settings
    recording:attach("scene", ("# %s, seed %d\n%s"):format(settings.file:gsub("%c", "?"),
      settings.seed, presets.encode(take.description, take.params)))
    recording:attach("input", table.concat(encode(frames, {})))
  end

  ---@param path string of a replay file
  ---@return table<integer, mortar.InputFrame>? frames unchecked
  ---@return string? message
  ---@return mortar.Code?
  function notes.read_input(path)
    local replay, message, code = mortar.replay.open(path)
    if not replay then
      return nil, message, code
    end
    local is_whole, frames = pcall(decode, replay:attachment("input"), 1, 1)
    if not is_whole or type(frames) ~= "table" then
      return nil, path .. " holds no scene's input", "format"
    end
    return frames
  end

  return notes
end
