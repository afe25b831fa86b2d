-- Times one of `mortar bench`'s scenes against a peer, in turns, so that a machine whose speed
-- drifts slows both alike. Run it with the build to measure:
--
--   build/bin/mortar run scripts/compare.lua -- --help
local argparse = require "argparse"
local json = require "dkjson"

package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local shell = require "shell"
local quote, output_of = shell.quote, shell.output_of

local parser = argparse("compare.lua", "Time a scene against another engine, interleaved.")
parser:argument("name", "A scene of `mortar bench`.")
parser:argument("peer", "Box3D's `benchmark` program. For rubble, a program that takes the scene "
  .. "file and prints a line of JSON with `seconds`, `worst_ms` and `mean_height`.")
parser:option("--scene", "The rubble file for both engines, or the points of Box3D's hull.")
parser:option("--workers", "Threads for both engines. Each also runs on one, for its gain.", "1")
  :convert(math.tointeger)
parser:option("--rounds", "Runs of each engine.", "3"):convert(math.tointeger)
parser:option("--mortar", "The command to measure; by default, the one that runs this script.")
local options = parser:parse()
local is_rubble = options.name == "rubble" and options.scene
if options.rounds < 1 or is_rubble and options.workers > 1 then
  parser:error("--rounds must be at least 1, and a peer's rubble program has one worker")
end

---@class compare.Timing
---@field seconds number
---@field worst_ms? number
---@field mean_height? number

---@param workers integer
---@return compare.Timing
local function time_mortar(workers)
  local result = json.decode(output_of(("%s bench %s --json --workers %d %s"):format(
    quote(options.mortar or arg[-1]), quote(options.name), workers,
    options.scene and "--scene " .. quote(options.scene) or "")))
  result.mean_height = result.figures.mean_height
  return result
end

---Box3D prints wall time, and leaves a CSV file where it runs. For one worker the shell's count of
---its CPU time caps that, so that time lost to other programs is not held against it.
---@param workers integer
---@return compare.Timing
local function time_box3d(workers)
  local output = output_of(([[
    peer=$(realpath %s) && folder=$(mktemp -d) && cd "$folder" && "$peer" -b=%s -w=%d -r=1 &&
    times && rm -r "$folder"]]):format(quote(options.peer), quote(options.name), workers))
  local wall = assert(output:match("run 0 : (%S+)"), "the peer printed no time") / 1000
  local minutes, user, system_minutes, system = output:match("(%d+)m(%S+)s (%d+)m(%S+)s%s*$")
  local cpu = 60 * (minutes + system_minutes) + user + system
  return { seconds = workers == 1 and math.min(wall, cpu) or wall }
end

---@return compare.Timing
local function time_rubble_peer()
  local output = output_of(quote(options.peer) .. " " .. quote(options.scene))
  return assert(json.decode(output:match("{.*}") or ""), "the peer printed no JSON")
end

local function describe(timing)
  return ("%.2f s"):format(timing.seconds)
    .. (timing.worst_ms and (", worst %.1f ms"):format(timing.worst_ms) or "")
    .. (timing.mean_height and (", height %.4f"):format(timing.mean_height) or "")
end

local function print_ratios(title, ratios)
  if #ratios > 0 then
    table.sort(ratios)
    local median = (ratios[(#ratios + 1) // 2] + ratios[#ratios // 2 + 1]) / 2
    print(("%s: %.2f times as fast (median; %.2f to %.2f)"):format(
      title, median, ratios[1], ratios[#ratios]))
  end
end

local totals, worsts, our_gains, their_gains = {}, {}, {}, {}
for round = 1, options.rounds do
  local ours = time_mortar(options.workers)
  our_gains[round] = options.workers > 1 and time_mortar(1).seconds / ours.seconds or nil
  local theirs = is_rubble and time_rubble_peer() or time_box3d(options.workers)
  their_gains[round] = options.workers > 1 and time_box3d(1).seconds / theirs.seconds or nil
  print(("round %d: Mortar %s; peer %s"):format(round, describe(ours), describe(theirs)))
  totals[round] = theirs.seconds / ours.seconds
  worsts[round] = theirs.worst_ms and theirs.worst_ms / ours.worst_ms
end
print_ratios(options.name, totals)
print_ratios("its worst step", worsts)
print_ratios("Mortar against itself on one worker", our_gains)
print_ratios("the peer against itself on one worker", their_gains)
