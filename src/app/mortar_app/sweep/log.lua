-- DIR/runs.jsonl: a line for each run that has ended, written as it ends, so that a sweep can
-- resume. A line is reused only if all that decides its result is as it was. None is ever removed.
local json = require "dkjson"
local render = require "mortar.render"
local bytes = require "mortar_app.runs.bytes"
local console = require "mortar_app.console"
local failure = require "mortar_app.failure"

local status, need = console.status, failure.need

---@class mortar_app.Log
---@field package path string
---@field package file file*
---@field package context mortar_app.Context
---@field package shared string what every key depends on
---@field package records table<string, table> by key
---@field package has_renderer? boolean
local Log = {}
Log.__index = Log

---Of every parameter, so that a value is reused whether it was set or varied.
---@package
---@param run mortar_app.Run
function Log:key_of(run)
  local words, params = { self.shared, run.seed }, self.context.settings.params
  for _, name in ipairs(console.sorted_keys(params)) do
    words[#words + 1] = ("%s=%q"):format(name, run.params[name] or params[name])
  end
  return bytes.digest(table.concat(words, "\n"))
end

---@package
---@return boolean
function Log:can_draw()
  if self.has_renderer == nil then
    local renderer <close> = render.new()
    self.has_renderer = renderer ~= nil
  end
  return self.has_renderer
end

---@param run mortar_app.Run
---@return mortar_app.Record?
function Log:find(run)
  local record = self.records[self:key_of(run)]
  local has_enough = record and (run.detail < 1 or record.tracks)
    and (run.detail < 2 or record.picture or record.picture_problem and not self:can_draw())
  return has_enough and record or nil
end

---@param run mortar_app.Run
---@param record table
function Log:add(run, record)
  record.id, record.key, record.params, record.seed = nil, self:key_of(run), run.params, run.seed
  local _, write_error = self.file:write(json.encode(record), "\n")
  local _, flush_error = self.file:flush()
  need(status.unusable, not (write_error or flush_error),
    ("cannot write %s: %s"):format(self.path, write_error or flush_error))
end

function Log:__close()
  self.file:close()
end

local function is_result(record)
  return type(record) == "table" and type(record.key) == "string" and not record.error
    and type(record.measures) == "table" and type(record.files) == "table"
end

local log = {}

---@param path string
---@param context mortar_app.Context
---@return mortar_app.Log
function log.open(path, context)
  local settings, digests = context.settings, bytes.digests_in(context.folder)
  local file, message = io.open(path, "a+b")
  local self = setmetatable({
    path = path, file = need(status.unusable, file, "cannot write " .. tostring(message)),
    context = context, records = {},
    shared = ("%s\n%s\n%s\n%s"):format(context.release, context.scene:match("[^/]*$"),
      settings.steps, settings.input and bytes.digest(console.read_file(settings.input) or "")),
  }, Log)
  local last = "\n"
  self.file:seek("set")
  for line in self.file:lines("L") do
    local _, record = pcall(json.decode, line)
    if is_result(record) and bytes.are_unchanged(record, digests) then
      self.records[record.key] = record
    end
    last = line
  end
  self.file:seek("end")
  self.file:write(last:sub(-1) == "\n" and "" or "\n") -- a crash may have torn the last line
  return self
end

return log
