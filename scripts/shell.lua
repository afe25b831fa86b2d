-- Running other programs from the scripts.
local shell = {}

---@param word string|number
---@return string
function shell.quote(word)
  return "'" .. tostring(word):gsub("'", "'\\''") .. "'"
end

---@param words (string|number)[]
---@return string command
function shell.join(words)
  local quoted = {}
  for i, word in ipairs(words) do
    quoted[i] = shell.quote(word)
  end
  return table.concat(quoted, " ")
end

---Raises an error if the command fails.
---@param command string
---@return string
function shell.output_of(command)
  local pipe = assert(io.popen(command))
  local output = pipe:read("a")
  if not pipe:close() then
    error(("%s failed:\n%s"):format(command, output), 0)
  end
  return output
end

return shell
