-- Bytes as text, and digests that tell whether a file has changed.
local console = require "mortar_app.console"

local bytes = {}

local ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
local LETTERS, VALUES = {}, {}
for i = 0, 63 do
  LETTERS[i] = ALPHABET:sub(i + 1, i + 1)
  VALUES[LETTERS[i]] = i
end

---@param data string
---@return string
function bytes.to_base64(data)
  return (data:gsub("..?.?", function(group)
    local n = string.unpack(">I3", group .. "\0\0")
    local text = LETTERS[n >> 18] .. LETTERS[n >> 12 & 63] .. LETTERS[n >> 6 & 63]
      .. LETTERS[n & 63]
    return text:sub(1, #group + 1) .. ("="):rep(3 - #group)
  end))
end

---@param text string
---@return string
function bytes.from_base64(text)
  return (text:gsub("(.)(.)(.)(.)", function(a, b, c, d)
    local n = VALUES[a] << 18 | VALUES[b] << 12 | (VALUES[c] or 0) << 6 | (VALUES[d] or 0)
    return string.pack(">I3", n):sub(1, c == "=" and 1 or d == "=" and 2 or 3)
  end))
end

---It guards against accidents, not forgery.
---@param data string
---@return string
function bytes.digest(data)
  local hash, padded = #data, data .. ("\0"):rep(8)
  for at = 1, #data, 8 do
    hash = (hash ~ string.unpack("<i8", padded, at)) * 0x9e3779b97f4a7c15 + 1
    hash = hash ~ hash >> 29
  end
  return ("%016x"):format(hash)
end

---The digests of a folder's files by name, each taken when it is first asked for.
---@param folder string
---@return table<string, string>
function bytes.digests_in(folder)
  return setmetatable({}, {
    __index = function(digests, name)
      local data = console.read_file(folder .. "/" .. name)
      digests[name] = data and bytes.digest(data) or "missing"
      return digests[name]
    end,
  })
end

---Whether each file that a run has read is as it was then.
---@param record mortar_app.Record
---@param digests table<string, string>
---@return boolean
function bytes.are_unchanged(record, digests)
  for name, digest in pairs(record.files or {}) do
    if digests[name] ~= digest then
      return false
    end
  end
  return true
end

return bytes
