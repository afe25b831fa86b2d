-- Compares two builds of the command by the instructions that their steps take, which valgrind
-- counts alike however busy the machine is. It is blind to cache misses and to waiting.
--
--   mortar run scripts/instructions.lua -- OLD/bin/mortar NEW/bin/mortar
local argparse = require "argparse"
local json = require "dkjson"

package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local shell = require "shell"

-- Steps enough to bring each scene's bodies together, within a minute or so under valgrind.
local STEPS = {
  large_pyramid = 10, many_pyramids = 10, joint_grid = 10, convex_pile = 100, rubble = 80,
}
local USUAL_STEPS = 60

local parser = argparse("instructions.lua", "Count the instructions of two builds' steps.")
parser:argument("old", "One `mortar` program.")
parser:argument("new", "The other.")
parser:argument("names", "Scenes of `mortar bench`; five by default."):args("*")
parser:option("--steps", "Run this many steps of each."):convert(math.tointeger)
parser:option("--tolerance", "Fail if the new one takes this many percent more.", "2")
  :convert(tonumber)
local options = parser:parse()

---@param program string
---@param name string
---@return integer instructions
---@return string hash
local function count(program, name)
  local path = os.tmpname()
  local output = shell.output_of(shell.join{
    "valgrind", "--quiet", "--tool=callgrind", "--toggle-collect=m3World_Step",
    "--callgrind-out-file=" .. path, program, "bench", name, "--json",
    "--steps", options.steps or STEPS[name] or USUAL_STEPS,
  })
  local file <close> = assert(io.open(path))
  local total = math.tointeger(tonumber(file:read("a"):match("\ntotals: (%d+)")))
  os.remove(path)
  assert(total and total > 0, program .. " has no symbol m3World_Step: was it stripped?")
  return total, json.decode(output).hash
end

local names = options.names
if #names == 0 then
  for name in pairs(STEPS) do
    names[#names + 1] = name
  end
  table.sort(names)
end

local is_slower = false
print(("%-18s%16s%16s%10s"):format("scene", "old", "new", "change"))
for _, name in ipairs(names) do
  local old, old_hash = count(options.old, name)
  local new, new_hash = count(options.new, name)
  local change = 100 * (new / old - 1)
  is_slower = is_slower or change > options.tolerance
  print(("%-18s%16d%16d%+9.2f%%%s"):format(name, old, new, change,
    old_hash == new_hash and "" or "  (the runs differ)"))
end
os.exit(not is_slower)
