-- Workers on other machines, started by GNU parallel. It hands each pair of lines, a context and a
-- batch of runs, to the input of one worker, so no user's text is ever part of a command.
local json = require "dkjson"
local bytes = require "mortar_app.runs.bytes"
local console = require "mortar_app.console"
local failure = require "mortar_app.failure"
local uv = require("mortar_app.runs.processes").uv
local worker = require "mortar_app.worker"

local status, need = console.status, failure.need
local hosts = {}

local MOST_BATCHES = 128 -- each costs a connection, and a copy of the scene's files
local SECONDS_TO_ANSWER = 30

---@param processes mortar_app.Processes
---@param context string
---@param batches mortar_app.Run[][]
---@param flags string[]
---@return mortar_app.Child
local function start(processes, options, context, batches, flags)
  local arguments = {
    "--plain", "--pipe", "-N2", "--block", tostring(2 * #context + (1 << 20)), "--line-buffer",
    "--jobs", "100%", "--quote", table.unpack(flags),
  }
  table.move({ "--", options.remote_mortar or "mortar", "worker" }, 1, 3, #arguments + 1, arguments)
  local child = need(status.unusable, processes:start("parallel", arguments),
    "--hosts needs GNU parallel (Debian: parallel)")
  for _, batch in ipairs(batches) do
    child.input:write { context, "\n", json.encode(batch), "\n" }
  end
  child.input:shutdown()
  return child
end

---Greets every host at once, and leaves out, with a warning, those that cannot do our runs.
---@param processes mortar_app.Processes
---@param options table the command's
---@return string? logins with the number of jobs before each; nil if the user interrupted
function hosts.find_ready(processes, options)
  local greeting = json.encode { release = worker.release, is_greeting = true }
  local asked, ready, waiting = {}, {}, 0
  for entry in options.hosts:gmatch("[^,%s][^,]*") do
    local jobs, login = entry:match("^(%d+)/(.*)$")
    login = login or entry
    local child = start(processes, options, greeting, { {} },
      { "--timeout", tostring(SECONDS_TO_ANSWER), "--sshlogin", "1/" .. login })
    asked[child], waiting = { login = login, jobs = jobs or options.jobs }, waiting + 1
  end
  while waiting > 0 do
    local child, line = processes:next()
    local host = asked[child]
    if not child then
      return nil
    elseif host and line then
      host.cores = host.cores or (worker.read_answer(line) or {}).cores
    elseif host and host.cores then
      local jobs = host.jobs or math.max(1, host.cores // (options.workers or 1))
      ready[#ready + 1], waiting = ("%s/%s"):format(jobs, host.login), waiting - 1
    elseif host then
      console.fail(status.failed, "%s is left out: %s", host.login,
        child.errors:match("^%s*(.*%S)") or "it does not answer")
      waiting = waiting - 1
    end
  end
  need(status.failed, #ready > 0, "no host is ready")
  return table.concat(ready, ",")
end

---The context for a host that has none of the scene's files.
---@param context mortar_app.Context
---@param files table<string, string> that the scene is known to read
---@return string
function hosts.pack(context, files)
  local name = uv.fs_realpath(context.scene):match("[^/]*$")
  local bundle, input = {}, context.settings.input
  for _, file in ipairs { name, table.unpack(console.sorted_keys(files)) } do
    local data = console.read_file(context.folder .. "/" .. file)
    bundle["scene/" .. file] = data and bytes.to_base64(data)
  end
  bundle.input = input and bytes.to_base64(need(status.unusable, console.read_file(input)))
  return json.encode {
    release = context.release, scene = "scene/" .. name, settings = context.settings,
    bundle = bundle,
  }
end

---@param processes mortar_app.Processes
---@param logins string from find_ready
---@param context string from pack
---@param runs mortar_app.Run[]
---@param on_record mortar_app.OnRecord
---@return mortar_app.Run[]? unanswered nil if the user interrupted
function hosts.ask(processes, options, logins, context, runs, on_record)
  local batches, waiting, size = {}, {}, (#runs + MOST_BATCHES - 1) // MOST_BATCHES
  for first = 1, #runs, size do
    batches[#batches + 1] = table.move(runs, first, math.min(first + size - 1, #runs), 1, {})
  end
  for _, run in ipairs(runs) do
    waiting[run.id] = run
  end
  local parallel = start(processes, options, context, batches, { "--sshlogin", logins })
  repeat
    local child, line = processes:next()
    local record = child == parallel and line and worker.read_answer(line)
    if not child then
      return nil
    elseif record and waiting[record.id] then
      local run = waiting[record.id]
      waiting[record.id] = nil
      on_record(run, record)
    end
  until child == parallel and not line
  io.stderr:write(parallel.errors)
  local unanswered = {}
  for _, run in ipairs(runs) do
    unanswered[#unanswered + 1] = waiting[run.id]
  end
  return unanswered
end

return hosts
