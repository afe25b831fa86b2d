-- `mortar replay`: checks, describes and compares replay files. With several files, the exit status
-- is the gravest of theirs.
local mortar = require "mortar"
local console = require "mortar_app.console"

local status = console.status
local replay = {}

local GRAVITY = {
  [status.ok] = 0, [status.other_revision] = 1, [status.failed] = 2, [status.unusable] = 3,
}
local STATUS_OF_CODE = { mismatch = status.failed, version = status.other_revision }
local SUMMARY = {
  "steps", "duration", "op_count", "keyframe_count", "final_hash", "size", "format_version",
  "simulation_revision", "is_cut",
}

---@param parser table
function replay.declare(parser)
  local command = parser:command("replay", "Check, describe or compare replay files.")
    :command_target("action")
    :epilog("Exit status: 0 if all is well, 1 on a mismatch, 2 if a file cannot be read,\n"
      .. "3 if it comes from another simulation revision.")
  for _, action in ipairs{
    { "verify", "Run each file again, and check the hash after every step.", "+" },
    { "info", "Describe each file without running it.", "+" },
    { "diff", "Name the first step, body and field at which two files differ.", 2 },
  } do
    local subcommand = command:command(action[1], action[2])
    subcommand:argument("files", "Replay files."):args(action[3]):argname("FILE")
    subcommand:flag("--json", "Print each result as a line of JSON.")
    if action[1] == "verify" then
      console.add_world_options(subcommand)
    end
  end
end

local function refuse(path, message, refusal)
  local is_named = message:find(path, 1, true)
  return console.fail(refusal, "%s", is_named and message or path .. ": " .. message)
end

local function verify(path, opened, options)
  local ran, verified, message, code, step = pcall(opened.verify, opened, {
    workers = options.workers, simd = options.simd,
  })
  if not ran then
    return console.fail(status.unusable, "%s", console.without_place(verified))
  elseif options.json then
    console.print_json{
      file = path, steps = opened.steps, verified = verified or false, code = code, step = step,
    }
  elseif verified then
    print(("%s: ok, %d steps verified%s"):format(
      path, opened.steps, opened.is_cut and "; the file is cut short after them" or ""))
  end
  return verified and status.ok or refuse(path, message, STATUS_OF_CODE[code] or status.unusable)
end

local function info(path, opened, options)
  local summary, lines = { file = path }, { path }
  for i, field in ipairs(SUMMARY) do
    summary[field] = opened[field]
    lines[i + 1] = ("  %-21s%s"):format(field, opened[field])
  end
  local sizes = {}
  for _, attachment in ipairs(opened:attachments()) do
    sizes[attachment.name] = (sizes[attachment.name] or 0) + attachment.size
  end
  for _, name in ipairs(console.sorted_keys(sizes)) do
    lines[#lines + 1] = ("  %-21s%s, %d bytes"):format("attachment", name, sizes[name])
  end
  summary.attachment_bytes = next(sizes) and sizes
  if options.json then
    console.print_json(summary)
  else
    print(table.concat(lines, "\n"))
  end
  if opened.simulation_revision ~= mortar.replay.simulation_revision then
    return console.fail(status.other_revision,
      "%s: its simulation revision is %d and this one is %d: it seeks, but cannot be verified",
      path, opened.simulation_revision, mortar.replay.simulation_revision)
  end
  return status.ok
end

local function describe_body(difference)
  local name = difference.name:gsub("%c", "?")
  return ("body %d%s"):format(difference.body, name ~= "" and (" '%s'"):format(name) or "")
end

local function diff(paths, first, second, options)
  local difference, message, code = first:diff(second)
  if message then
    return console.fail(STATUS_OF_CODE[code] or status.unusable, "%s", message)
  elseif options.json then
    console.print_json{ same = not difference, difference = difference }
  elseif difference then
    print(("first difference at step %d: %s%s"):format(difference.step, difference.field,
      difference.body and " of " .. describe_body(difference) or ""))
    if difference.a then
      for i, value in ipairs{ difference.a, difference.b } do
        print(("  %s: %s"):format(paths[i], math.tointeger(value) or value))
      end
    end
  else
    print(("the same for all %d steps"):format(first.steps))
  end
  return difference and status.failed or status.ok
end

---@param options table
---@return mortar_app.Status
function replay.execute(options)
  local each = ({ verify = verify, info = info })[options.action]
  local gravest, pair = status.ok, {}
  for i, path in ipairs(options.files) do
    local opened, message = mortar.replay.open(path)
    local outcome = status.ok
    if not opened then
      outcome = refuse(path, message, status.unusable)
    elseif each then
      outcome = each(path, opened, options)
    else
      pair[i] = opened
    end
    gravest = GRAVITY[outcome] > GRAVITY[gravest] and outcome or gravest
  end
  return pair[1] and pair[2] and diff(options.files, pair[1], pair[2], options) or gravest
end

return replay
