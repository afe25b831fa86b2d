-- Gets runs done: by worker processes here, or through GNU parallel on other hosts. A process
-- apiece keeps one run's crash from the others.
local json = require "dkjson"
local bytes = require "mortar_app.runs.bytes"
local console = require "mortar_app.console"
local failure = require "mortar_app.failure"
local hosts = require "mortar_app.runs.hosts"
local processes = require "mortar_app.runs.processes"
local worker = require "mortar_app.worker"

local status, need, uv = console.status, failure.need, processes.uv

---@alias mortar_app.OnRecord fun(run: mortar_app.Run, record: mortar_app.Record)

---@class mortar_app.Runner
---@field package context mortar_app.Context
---@field package options table the command's
---@field package processes mortar_app.Processes
---@field package idle mortar_app.Child[]
---@field package files? table<string, string> that the scene is known to read
---@field package logins? string of the hosts that are ready
local Runner = {}
Runner.__index = Runner

local function send(child, message)
  child.input:write(json.encode(message) .. "\n")
end

---@param child mortar_app.Child
---@return table record
local function describe_death(child)
  local last_words = child.errors:gsub("%s+", " "):gsub(" $", "")
  return { error = ("its process ended with %s. %s"):format(child.ending, last_words) }
end

---@package
---@return mortar_app.Child
function Runner:take_worker()
  local child = table.remove(self.idle)
  if child and child.ending then
    return self:take_worker()
  elseif not child then
    child = need(status.failed, self.processes:start(uv.exepath(), { "worker" }))
    send(child, self.context)
  end
  return child
end

---@package
---@param on_record mortar_app.OnRecord
---@return boolean is_whole
function Runner:run_here(runs, on_record)
  local cores = uv.available_parallelism and uv.available_parallelism() or #uv.cpu_info()
  local jobs = self.options.jobs or math.max(1, cores // (self.options.workers or 1))
  local sent, done = 0, 0
  while done < #runs do
    while sent < #runs and sent - done < jobs do
      local child = self:take_worker()
      sent = sent + 1
      child.run = runs[sent]
      send(child, { child.run })
    end
    local child, line = self.processes:next()
    if not child then
      return false
    end
    local record = line and worker.read_answer(line) or not line and describe_death(child)
    if record and child.run then
      self.files = self.files or record.files
      on_record(child.run, record)
      child.run, done = nil, done + 1
      self.idle[#self.idle + 1] = child
    end
  end
  return true
end

---One run here shows which files the scene reads. A run that fails on a host, or asks there for a
---file that was not sent, is done again here.
---@package
---@param on_record mortar_app.OnRecord
---@return boolean is_whole
function Runner:run_on_hosts(runs, on_record)
  local scouts = self.files and 0 or 1
  local left = self:run_here({ table.unpack(runs, 1, scouts) }, on_record)
    and table.move(runs, scouts + 1, #runs, 1, {}) or nil
  local digests, doubtful = bytes.digests_in(self.context.folder), {}
  local function on_answer(run, record)
    if record.error or not bytes.are_unchanged(record, digests) then
      doubtful[#doubtful + 1] = run
    else
      on_record(run, record)
    end
  end
  while left and #left > 0 do
    self.logins = self.logins or hosts.find_ready(self.processes, self.options)
    local unanswered = self.logins and hosts.ask(self.processes, self.options, self.logins,
      hosts.pack(self.context, self.files or {}), left, on_answer)
    need(status.failed, not unanswered or #unanswered < #left,
      ("the hosts answered none of %d runs"):format(#left))
    left = unanswered
    self.logins = left and #left == 0 and self.logins or nil -- one may have gone down
  end
  return left ~= nil and self:run_here(doubtful, on_record)
end

---Calls `on_record` for each run as it ends, in any order.
---@param runs mortar_app.Run[]
---@param on_record mortar_app.OnRecord
---@return boolean is_whole false if the user interrupted
function Runner:run(runs, on_record)
  for i, run in ipairs(runs) do
    run.id = i
  end
  return (self.options.hosts and self.run_on_hosts or self.run_here)(self, runs, on_record)
end

function Runner:__close()
  local _ <close> = self.processes
end

local runner = {}

---@param context mortar_app.Context
---@param options table the command's
---@return mortar_app.Runner
function runner.new(context, options)
  return setmetatable(
    { context = context, options = options, processes = processes.new(), idle = {} }, Runner)
end

return runner
