-- The page's plots, as SVG: lines with their spread, and heat maps.
local element = require("mortar_app.sweep.markup").element

local plots = {}

local WIDTH, HEIGHT = 440, 280
local LEFT, RIGHT, TOP, BOTTOM = 70, WIDTH - 16, 22, HEIGHT - 44
local MOST_LABELS, MOST_DOTS, LONGEST_LABEL = 7, 40, 10

-- From dark blue to yellow, rising in lightness, so that it reads without colour vision too.
local RAMP = {
  { 40, 42, 110 }, { 38, 110, 150 }, { 50, 165, 130 }, { 160, 200, 70 }, { 245, 220, 70 },
}

---@param t number from 0 to 1
---@return string
function plots.shade(t)
  local at = math.min(math.floor(t * (#RAMP - 1)), #RAMP - 2)
  local a, b, share = RAMP[at + 1], RAMP[at + 2], t * (#RAMP - 1) - at
  local function mix(i)
    return math.floor(a[i] + (b[i] - a[i]) * share)
  end
  return ("#%02x%02x%02x"):format(mix(1), mix(2), mix(3))
end

local function short(text)
  local length = utf8.len(text)
  return length and length > LONGEST_LABEL
    and text:sub(1, utf8.offset(text, LONGEST_LABEL) - 1) .. "…" or text
end

local function brief(number, digits)
  local is_whole = math.abs(number) >= 10 ^ digits and math.abs(number) < 1e7
  return (is_whole and "%.0f" or "%." .. digits .. "g"):format(number)
end

---@class mortar_app.Scale
---@field title string
---@field at fun(value: number): number from 0 to 1
---@field ticks { [1]: number, [2]: string }[]

---A scale that holds these numbers, with ticks at round ones.
---@param title string
---@param numbers number[]
---@param is_log? boolean
---@return mortar_app.Scale
function plots.scale(title, numbers, is_log)
  local warp = is_log and math.log or function(value) return value / 4 end -- so no span overflows
  local low, high = math.huge, -math.huge
  for _, number in ipairs(numbers) do
    low, high = math.min(low, number + 0.0), math.max(high, number + 0.0)
  end
  local ticks, span = {}, high / 4 - low / 4
  if span <= 1e-12 * math.abs(high) or span < 1e-300 then
    return { title = title, ticks = { { low, brief(low, 4) } }, at = function() return 0.5 end }
  elseif is_log and high >= 20 * low then
    local first, last = math.ceil(math.log(low, 10)), math.floor(math.log(high, 10))
    for power = first, last, (last - first) // MOST_LABELS + 1 do
      ticks[#ticks + 1] = { 10 ^ power, brief(10 ^ power, 3) }
    end
  else
    local unit = 10 ^ math.floor(math.log(span, 10))
    unit = unit * (span / unit > 6 and 5 or span / unit > 2 and 2 or 1)
    local digits = 2 + math.floor(math.log(math.max(-low, high) / unit + 1, 10))
    for i = math.ceil(low / unit - 1e-9), math.floor(high / unit + 1e-9) do
      ticks[#ticks + 1] = { i * unit, brief(i * unit, digits) }
    end
  end
  local function at(value)
    return 0.04 + 0.92 * (warp(value) - warp(low)) / (warp(high) - warp(low))
  end
  return { title = title, ticks = ticks, at = at }
end

---A scale with a slot for each label, which it numbers from 1.
---@param title string
---@param labels string[]
---@return mortar_app.Scale
function plots.slots(title, labels)
  local ticks = {}
  for i = 1, #labels, math.ceil(#labels / MOST_LABELS) do
    ticks[#ticks + 1] = { i, short(labels[i]) }
  end
  return { title = title, ticks = ticks, at = function(i) return (i - 0.5) / #labels end }
end

local function across(scale, value)
  return LEFT + (RIGHT - LEFT) * scale.at(value)
end

local function up(scale, value)
  return BOTTOM - (BOTTOM - TOP) * scale.at(value)
end

local function frame(x, y, marks, description)
  local guides = {}
  for _, tick in ipairs(y.ticks) do
    local level = up(y, tick[1])
    guides[#guides + 1] = {
      element("line", { class = "guide", x1 = LEFT, x2 = RIGHT, y1 = level, y2 = level }),
      element("text", { class = "end", x = LEFT - 6, y = level + 4, tick[2] }),
    }
  end
  for _, tick in ipairs(x.ticks) do
    guides[#guides + 1] = element("text", { x = across(x, tick[1]), y = BOTTOM + 16, tick[2] })
  end
  return element("svg", {
    viewBox = ("0 0 %d %d"):format(WIDTH, HEIGHT), role = "img", aria_label = description,
    guides, marks,
    element("text", { class = "name", x = (LEFT + RIGHT) / 2, y = HEIGHT - 8, x.title }),
    element("text", { class = "name start", x = LEFT, y = 14, y.title }),
  })
end

---@class mortar_app.Series
---@field color string
---@field label string
---@field points { x: number, y: number, low: number?, high: number?, note: string? }[]

---@param x mortar_app.Scale
---@param y mortar_app.Scale
---@param all_series mortar_app.Series[]
---@param is_joined boolean
---@return mortar_app.Markup
function plots.lines(x, y, all_series, is_joined)
  local marks = {}
  for index, series in ipairs(all_series) do
    local path, dots = {}, {}
    local nudge = is_joined and 0 or 7 * (index - (#all_series + 1) / 2)
    for i, point in ipairs(series.points) do
      local cx, cy = across(x, point.x) + nudge, up(y, point.y)
      path[i] = ("%.1f,%.1f"):format(cx, cy)
      dots[i] = point.note ~= nil and {
        point.low ~= point.high and element("line", {
          class = "spread", x1 = cx, x2 = cx, y1 = up(y, point.low), y2 = up(y, point.high),
        }),
        element("circle", {
          cx = cx, cy = cy, r = #series.points > MOST_DOTS and 1.5 or 3.5,
          element("title", { point.note }),
        }),
      }
    end
    marks[index] = element("g", {
      color = series.color,
      is_joined and element("polyline",
        { points = table.concat(path, " "), element("title", { series.label }) }),
      dots,
    })
  end
  return frame(x, y, marks, ("%s against %s"):format(y.title, x.title))
end

---@param x mortar_app.Scale of slots
---@param y mortar_app.Scale of slots
---@param cells { x: integer, y: integer, value: number, note: string }[]
---@param values mortar_app.Scale
---@return mortar_app.Markup
function plots.heat(x, y, cells, values)
  local width, height = across(x, 2) - across(x, 1), up(y, 1) - up(y, 2)
  local marks = {}
  for i, cell in ipairs(cells) do
    local cx, cy, t = across(x, cell.x), up(y, cell.y), values.at(cell.value)
    marks[i] = {
      element("rect", {
        x = cx - width / 2, y = cy - height / 2, width = width + 0.1, height = height + 0.1,
        fill = plots.shade(t), element("title", { cell.note }),
      }),
      width >= 40 and height >= 14 and element("text", {
        class = t > 0.55 and "dark" or "light", x = cx, y = cy + 4, brief(cell.value, 3),
      }),
    }
  end
  return frame(x, y, marks, ("%s over %s and %s"):format(values.title, x.title, y.title))
end

return plots
