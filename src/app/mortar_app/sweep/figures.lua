-- Which plots a sweep's results call for, and the means that go into them.
local measures = require "mortar.measures"
local console = require "mortar_app.console"
local element = require("mortar_app.sweep.markup").element
local plots = require "mortar_app.sweep.plots"
local study = require "mortar_app.runs.study"

local figures = {}

local MOST_SERIES, MOST_CELLS, MOST_POINTS = 8, 2500, 500
local OWN = "#c4572e" -- the colour of a lone series

local function label_of(axis, value)
  return axis.is_numeric and study.show(value) or value
end

local function title_of(axis)
  return axis.name .. (axis.spec and axis.spec.unit and (" (%s)"):format(axis.spec.unit) or "")
end

local function slots_of(axis)
  local labels = {}
  for i, value in ipairs(axis.values) do
    labels[i] = label_of(axis, value)
  end
  return plots.slots(title_of(axis), labels)
end

---The axes with more than one value, each with the `place` of a row on it; or else the seeds.
---@param results mortar_app.Results
---@return table[]
function figures.axes(results)
  local list = {}
  for _, axis in ipairs(results.axes) do
    list[#list + 1] = #axis.values > 1 and setmetatable({}, { __index = axis }) or nil
  end
  list[1] = list[1] or { name = "seed", values = results.study.seeds, is_seed = true }
  for _, axis in ipairs(list) do
    local places = {}
    for i, value in ipairs(axis.values) do
      places[value] = i
    end
    axis.place = function(row) return places[axis.is_seed and row.seed or row.params[axis.name]] end
  end
  return list
end

---A measure's mean and range at each place on one axis, or two.
---@return { x: integer, y: integer, value: number, low: number, high: number, note: string }[]
local function summarise(rows, name, first, second)
  local cells, by_place = {}, {}
  for _, row in ipairs(rows) do
    local value = measures.to_number(row.record.measures and row.record.measures[name])
    if value then
      local x, y = first.place(row), second and second.place(row) or 1
      local place = y * #first.values + x
      local cell = by_place[place]
        or { x = x, y = y, count = 0, value = 0, low = value, high = value }
      cells[#cells + 1], by_place[place] = not by_place[place] and cell or nil, cell
      cell.low, cell.high = math.min(cell.low, value), math.max(cell.high, value)
      cell.count = cell.count + 1
      cell.value = cell.value + (value / cell.count - cell.value / cell.count)
    end
  end
  for _, cell in ipairs(cells) do
    cell.note = ("%s=%s%s: %s%s"):format(first.name, label_of(first, first.values[cell.x]),
      second and (" %s=%s"):format(second.name, label_of(second, second.values[cell.y])) or "",
      study.show(cell.value), cell.count == 1 and "" or (" (%s to %s in %d runs)"):format(
        study.show(cell.low), study.show(cell.high), cell.count))
  end
  return cells
end

local function color_at(axis, place)
  return plots.shade(0.12 + 0.76 * (place - 1) / math.max(#axis.values - 1, 1))
end

local function key(color, label)
  return element("span", { class = "key", element("i", { style = "background:" .. color }), label })
end

local function legend(axis)
  local keys, count = { axis.name }, math.min(#axis.values, MOST_SERIES)
  for i = 0, count - 1 do
    local place = 1 + i * (#axis.values - 1) // math.max(count - 1, 1)
    keys[#keys + 1] = key(color_at(axis, place), label_of(axis, axis.values[place]))
  end
  return keys
end

local function figure(plot, caption)
  return element("figure", { plot, element("figcaption", { caption }) })
end

---@param split? table the axis that gets a line for each of its values
local function against(rows, name, axis, split)
  local all_series, xs, ys = {}, {}, {}
  for i, value in ipairs(split and split.values or { name }) do
    all_series[i] = { color = split and color_at(split, i) or OWN, label = value, points = {} }
  end
  local stride = math.ceil(#axis.values / MOST_POINTS)
  for _, cell in ipairs(summarise(rows, name, axis, split)) do
    local x = axis.is_numeric and tonumber(axis.values[cell.x]) or cell.x
    table.move({ cell.low, cell.high }, 1, 2, #ys + 1, ys)
    xs[#xs + 1] = x
    if (cell.x - 1) % stride == 0 then
      table.insert(all_series[cell.y].points,
        { x = x, y = cell.value, low = cell.low, high = cell.high, note = cell.note })
    end
  end
  for _, series in ipairs(all_series) do
    table.sort(series.points, function(a, b) return a.x < b.x end)
  end
  local x = axis.is_numeric and plots.scale(title_of(axis), xs, axis.is_log) or slots_of(axis)
  return #xs > 0 and figure(plots.lines(x, plots.scale(name, ys), all_series, axis.is_numeric),
    { split and legend(split) or false, stride > 1 and (" 1 point in %d."):format(stride) })
end

local function over(rows, name, first, second)
  local cells, values, low, high = summarise(rows, name, first, second), {}, math.huge, -math.huge
  for i, cell in ipairs(cells) do
    values[i], low, high = cell.value, math.min(low, cell.value), math.max(high, cell.value)
  end
  local scale = #cells > 0 and plots.scale(name, values)
  return scale and figure(plots.heat(slots_of(first), slots_of(second), cells, scale), {
    name, key(plots.shade(scale.at(low)), study.show(low)),
    key(plots.shade(scale.at(high)), study.show(high)),
  })
end

---A measure against each axis, and over the first two. It is empty if the measure is no number.
---@param rows mortar_app.Row[]
---@param name string
---@param axes table[] from figures.axes
---@return mortar_app.Markup[]
function figures.of_measure(rows, name, axes)
  local list = {}
  for _, axis in ipairs(axes) do
    local split
    for _, other in ipairs(axes) do
      split = split or other ~= axis and #other.values <= MOST_SERIES and other or nil
    end
    list[#list + 1] = against(rows, name, axis, split) or nil
  end
  if axes[2] and #axes[1].values * #axes[2].values <= MOST_CELLS then
    list[#list + 1] = over(rows, name, axes[1], axes[2]) or nil
  end
  return list
end

---Each track over time, with a line for each run that kept it.
---@param results mortar_app.Results
---@param axis table whose values colour the lines
---@return mortar_app.Markup[]
function figures.of_tracks(results, axis)
  local tracks, list, dt = {}, {}, results.study.live.description.dt
  for _, row in ipairs(results.rows) do
    for name, numbers in pairs(row.detail > 0 and row.record.tracks or {}) do
      local track, points = tracks[name] or { xs = {}, ys = {} }, {}
      for i = 1, #numbers // 2 do
        points[i] = { x = numbers[2 * i - 1] * dt, y = numbers[2 * i] }
        track.xs[#track.xs + 1], track.ys[#track.ys + 1] = points[i].x, points[i].y
      end
      track[#track + 1] = {
        color = color_at(axis, axis.place(row)), points = points,
        label = ("%s seed=%s"):format(study.describe(results.axes, row.params), row.seed),
      }
      tracks[name] = #track.xs > 0 and track or nil
    end
  end
  for i, name in ipairs(console.sorted_keys(tracks)) do
    local track = tracks[name]
    local x, y = plots.scale("time (s)", track.xs), plots.scale(name, track.ys)
    list[i] = figure(plots.lines(x, y, track, true), legend(axis))
  end
  return list
end

return figures
