-- `mortar sweep`: a scene at every point of a grid of parameters and seeds.
local axes = require "mortar_app.runs.axes"
local bytes = require "mortar_app.runs.bytes"
local console = require "mortar_app.console"
local csv = require "mortar_app.sweep.csv"
local failure = require "mortar_app.failure"
local log = require "mortar_app.sweep.log"
local page = require "mortar_app.sweep.page"
local progress = require "mortar_app.progress"
local study = require "mortar_app.runs.study"
local system = require "mortar_app.system"

local status, need = console.status, failure.need
local sweep = {}

local MOST_FEATURED = 48 -- runs whose tracks and pictures are on the page

---@class mortar_app.Row: mortar_app.Run
---@field record mortar_app.Record

---@class mortar_app.Results
---@field study mortar_app.Study
---@field axes mortar_app.Axis[]
---@field rows mortar_app.Row[] those that have ended, in the grid's order
---@field total integer of the whole grid
---@field failed mortar_app.Row[]
---@field measure_names string[]

---@param parser table
function sweep.declare(parser)
  local command = parser:command("sweep", "Run a scene over a grid of parameters and seeds.")
    :epilog("The same command resumes a sweep that was interrupted, and tries failed runs again.")
  study.declare(command)
  command:option("--vary", "A parameter and its values: NAME=FROM:TO:COUNT, with :log after it "
    .. "for equal ratios; NAME=A,B,C; or NAME alone for its declared range."):argname("NAME=VALUES")
    :count("*")
  command:option("-o --output", "The folder for results.csv and index.html."):argname("DIR")
    :count(1)
  command:flag("--no-pictures", "Draw no thumbnails.")
end

---The last axis varies fastest, and the seed faster still.
---@param grid mortar_app.Axis[]
---@return mortar_app.Row[]
local function list_runs(grid, seeds, featured_detail)
  local points = 1.0
  for _, axis in ipairs(grid) do
    points = points * #axis.values
  end
  need(status.unusable, points * #seeds <= study.most_runs,
    ("that is %.0f runs, and a sweep has at most %d"):format(points * #seeds, study.most_runs))
  local runs = {}
  for point = 0, math.tointeger(points) - 1 do
    local params, rest = {}, point
    for i = #grid, 1, -1 do
      local values = grid[i].values --[[@as string[] ]]
      params[grid[i].name], rest = values[rest % #values + 1], rest // #values
    end
    for _, seed in ipairs(seeds) do
      runs[#runs + 1] = { params = params, seed = seed, detail = 0 }
    end
  end

  -- Points at the first seed, evenly spread; or the seeds, if nothing else varies.
  local stride = points > 1 and #seeds or 1
  local candidates = #runs // stride
  local count = math.min(candidates, MOST_FEATURED)
  for i = 0, count - 1 do
    runs[1 + i * (candidates - 1) // math.max(count - 1, 1) * stride].detail = featured_detail
  end
  return runs
end

local function make_folders(path)
  for slash in (path .. "/"):gmatch(".()/") do
    system.make_folder(path:sub(1, slash - 1)) -- opening the log reports a failure
  end
end

---Replaces a file whole, or not at all.
local function write_file(path, text)
  local draft = path .. ".part"
  local file, message = io.open(draft, "wb")
  if file then
    local _, write_error = file:write(text)
    local _, close_error = file:close()
    message = write_error or close_error or select(2, os.rename(draft, path))
  end
  if message then
    os.remove(draft)
    failure.refuse("cannot write %s: %s", path, (message:gsub("^.*: ", "")))
  end
end

---@return mortar_app.Results
local function gather(opened, grid, runs)
  local results, names = { study = opened, axes = grid, rows = {}, failed = {}, total = #runs }, {}
  for _, run in ipairs(runs) do
    if run.record then
      table.insert(results.rows, run)
      results.failed[#results.failed + 1] = run.record.error and run
      for name in pairs(run.record.measures or {}) do
        names[name] = true
      end
    end
  end
  results.measure_names = console.sorted_keys(names)
  return results
end

---@return integer reused
local function perform(options, context, runs, clock)
  local kept <close> = log.open(options.output .. "/runs.jsonl", context)
  local wanted, done = {}, 0
  for _, run in ipairs(runs) do
    run.record = kept:find(run)
    wanted[#wanted + 1] = not run.record and run or nil
  end
  if #wanted > 0 then
    local runner <close> = study.runner(context, options)
    local bar <close> = progress.new("runs", #wanted, clock)
    bar:update(0)
    runner:run(wanted, function(run, record)
      kept:add(run, record)
      ---@cast run mortar_app.Row
      run.record, done = record, done + 1
      bar:update(done)
    end)
  end
  return #runs - #wanted
end

---@param results mortar_app.Results
---@return mortar_app.Status
local function conclude(results)
  local digests, picture_problem = bytes.digests_in(results.study.context.folder), nil
  for _, row in ipairs(results.rows) do
    picture_problem = picture_problem or row.record.picture_problem
    need(status.failed, bytes.are_unchanged(row.record, digests),
      "the scene's files changed during the sweep; run it again")
  end
  if picture_problem then
    console.fail(status.ok, "pictures are missing: %s", picture_problem)
  end
  local first = results.failed[1]
  if #results.rows < results.total then
    return console.fail(status.interrupted, "interrupted; the same command resumes it")
  elseif first then
    return console.fail(status.failed, "%d of %d runs failed. The first, %s seed=%s:\n%s",
      #results.failed, results.total, study.describe(results.axes, first.params), first.seed,
      first.record.error)
  end
  return status.ok
end

sweep.execute = failure.catching(function(options, clock)
  need(status.unusable, #options.vary > 0 or options.seeds, "a sweep needs --vary or --seeds")
  need(status.unusable, options.output ~= "", "-o needs a folder")
  local opened = study.open(options)
  local grid = axes.read(opened.live, options.vary, options.set)
  for _, axis in ipairs(grid) do
    axes.fill(axis, opened.live)
  end
  local runs = list_runs(grid, opened.seeds, options.no_pictures and 1 or 2)
  options.output = options.output:gsub("(.)/+$", "%1")
  make_folders(options.output)
  local reused = perform(options, opened.context, runs, clock)

  local results = gather(opened, grid, runs)
  local table_path, page_path = options.output .. "/results.csv", options.output .. "/index.html"
  write_file(table_path, csv.encode(results))
  write_file(page_path, page.encode(results))
  print(("%d of %d runs%s: %s, %s"):format(#results.rows, #runs,
    reused > 0 and (" (%d from before)"):format(reused) or "", table_path, page_path))
  return conclude(results)
end)

return sweep
