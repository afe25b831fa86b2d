-- Checks that a folder of src/ includes only the folders below it, and that those outside the
-- engine use its public headers alone. Usage: lua5.4 scripts/check_layers.lua FILE...
local LAYERS = {
  "include", "core", "geometry", "voxel", "collision", "dynamics", "destruction", "systems",
  "world", "formats", "lua", "render", "viewer", "app",
}

local height = {}
for i, folder in ipairs(LAYERS) do
  height[folder] = i
end

---@param folder string
---@param header string
---@return string? fault
local function judge(folder, header)
  local target = header:match("^([^/]+)/") or folder
  if header:find("..", 1, true) then
    return "includes are written from src/"
  elseif not height[target] or target == folder then
    return nil
  elseif height[target] > height[folder] then
    return ("%s is above %s"):format(target, folder)
  elseif height[folder] > height.world and height[target] <= height.world then
    return folder .. " may use only the engine's public headers"
  end
  return nil
end

local faults = {}
for _, path in ipairs(arg) do
  local folder, number = path:match("^src/([^/]+)/"), 0
  assert(height[folder], path .. " is in no layer")
  for line in io.lines(path) do
    number = number + 1
    local header = line:match('^%s*#%s*include%s*["<](.-)[">]')
    local fault = header and judge(folder, header)
    faults[#faults + 1] = fault and ("%s:%d: %s: %s\n"):format(path, number, header, fault)
  end
end
io.stderr:write(table.concat(faults))
os.exit(#faults == 0)
