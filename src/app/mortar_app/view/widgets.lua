-- Widgets for typed values and plots, on the window's plain ones. It remembers where each named
-- widget is, which `--json` reports.
local mortar = require "mortar"
local window = require "mortar_app.window"

local widgets = { DIM = 0x9aa3ad, ACCENT = 0x6cb6ff, ALARM = 0xff8a80, MARK = 0xffd24a }

local LABEL_WIDTH, CHARACTER_WIDTH = 112, 7
local WIDEST_SLIDER = 1e15
local PLOT_HEIGHT, PLOT_BACKGROUND, GHOST_COLOR = 52, 0x0c0d0f, 0x6a717a

---@type table<string, number[]> x, y, width and height, in this frame
widgets.places = {}

---Names the last widget, and passes its result on.
---@generic T
---@param name string
---@param result? T
---@return T
function widgets.named(name, result)
  local x, y, width, height = window.last_item()
  widgets.places[name] = { x, y, width, height }
  return result
end

---@param title string
---@param tip? string
---@param width? number
---@return boolean was_clicked
function widgets.button(title, tip, width)
  local was_clicked = widgets.named(title, window.button(title, width))
  if tip then
    window.tooltip(tip)
  end
  return was_clicked
end

---@param name string
---@param text string
function widgets.row(name, text)
  window.label(name, LABEL_WIDTH)
  window.text(text, widgets.DIM)
end

-- A slider's pixel is coarser than four digits of its range, and presets read better without more.
local function tidy(spec, value)
  local step = spec.step and spec.step > 0 and spec.step
  if step then
    local origin = spec.min or 0
    value = tonumber(("%.12g"):format(origin + (value - origin + step / 2) // step * step)) or value
  elseif spec.type == "integer" then
    value = (value + 0.5) // 1
  elseif select(5, window.last_item()) then
    value = tonumber(("%.4g"):format(value)) or value
  end
  return math.min(math.max(value, spec.min or value), spec.max or value)
end

local editors = {}

function editors.number(id, spec, value)
  local is_whole = spec.type == "integer"
  local edited
  if spec.min and spec.max and math.max(-spec.min, spec.max) < WIDEST_SLIDER then
    edited = window.slider(id, value, is_whole, spec.min, spec.max)
  else
    local scale = type(spec.default) == "number" and math.abs(spec.default) or 0
    edited = window.drag(id, value, is_whole, math.max(scale, is_whole and 20 or 1) / 100)
  end
  return edited == value + 0.0 and value or tidy(spec, edited)
end
editors.integer = editors.number

function editors.boolean(id, _, value)
  return window.checkbox(id, value)
end

function editors.string(id, _, value)
  return window.field(id, value)
end

function editors.choice(id, spec, value)
  local texts, place = {}, 1
  for i, choice in ipairs(spec.choices) do
    texts[i], place = tostring(choice), choice == value and i or place
  end
  return spec.choices[window.combo(id, place, texts)]
end

function editors.vector(id, spec, value)
  local parts = { value:unpack() }
  for axis, name in ipairs { "x", "y", "z" } do
    window.label("  " .. name, LABEL_WIDTH)
    window.next_width(-1)
    parts[axis] = editors.number(id .. name, spec, parts[axis])
  end
  return mortar.vec3(parts)
end

---A labelled widget that suits a value's type.
---@param group string keeps it apart from others of its name
---@param spec mortar.ValueSpec
---@param value any
---@return any value as it now is
---@return boolean has_changed
function widgets.edit(group, spec, value)
  local name, title = group .. "." .. spec.name, spec.label or spec.name:gsub("_", " ")
  window.label(spec.unit and ("%s, %s"):format(title, spec.unit) or title,
    spec.type == "vector" and 0 or LABEL_WIDTH)
  if spec.doc then
    window.tooltip(spec.doc)
  end
  window.next_width(-1)
  local edited = widgets.named(name, editors[spec.type]("##" .. name, spec, value))
  return edited, edited ~= value
end

---@class mortar_app.Series
---@field steps integer[] rising
---@field values number[]

local function range_of(all_series)
  local low, high = math.huge, -math.huge
  for _, series in ipairs(all_series) do
    for _, value in ipairs(series.values) do
      if math.abs(value) < math.huge then
        low, high = math.min(low, value), math.max(high, value)
      end
    end
  end
  return low <= high and low or 0, low <= high and high or 0
end

-- Each column of pixels spans all its values, so a spike of one step is never lost.
local function draw_series(series, to_x, to_y, color)
  local column, top, bottom, last
  for i, step in ipairs(series.steps) do
    local x, y = math.floor(to_x(step)), to_y(series.values[i])
    if math.abs(y) < math.huge then
      if x ~= column then
        if column then
          window.draw_line(column, top, column, bottom, color)
          window.draw_line(column, last, x, y, color)
        end
        column, top, bottom = x, y, y
      end
      top, bottom, last = math.min(top, y), math.max(bottom, y), y
    end
  end
  if column then
    window.draw_line(column, top, column, bottom + 1, color)
  end
end

---Plots values against steps, with the last one beside the title.
---@param title string
---@param first integer the step at the left
---@param last integer and at the right
---@param series mortar_app.Series
---@param ghost? mortar_app.Series
function widgets.plot(title, first, last, series, ghost)
  local value = series.values[#series.values]
  widgets.row(title, value and ("%.4g"):format(value) or "")
  widgets.named("plot." .. title, window.canvas(PLOT_HEIGHT))
  local x, y, width, height = window.last_item()
  local low, high = range_of { series, ghost }
  local function to_x(step)
    return x + (width - 1) * (step - first) / math.max(last - first, 1)
  end
  local function to_y(number)
    return y + 2 + (height - 4) * (high - number) / (high > low and high - low or 1)
  end
  window.draw_box(x, y, x + width, y + height, PLOT_BACKGROUND)
  if ghost then
    draw_series(ghost, to_x, to_y, GHOST_COLOR)
  end
  draw_series(series, to_x, to_y, widgets.ACCENT)
  for top, bound in pairs { [y] = high, [y + height - 14] = low } do
    local text = ("%.3g"):format(bound)
    window.draw_text(x + width - 3 - CHARACTER_WIDTH * #text, top, text, widgets.DIM)
  end
end

return widgets
