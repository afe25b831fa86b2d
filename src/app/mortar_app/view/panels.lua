-- The window's layout: the sidebar, the timeline under the picture, and the text over it.
local render = require "mortar.render"
local sidebar = require "mortar_app.view.sidebar"
local widgets = require "mortar_app.view.widgets"
local window = require "mortar_app.window"

local panels = {}

local SIDEBAR_WIDTH, TIMELINE_HEIGHT = 280, 58
local MARGIN, LINE_HEIGHT, LEADING = 8, 15, 2
local SMALLEST_TEXT, LARGEST_TEXT = 13, 104
local LONGEST_PROBLEM = 1500 -- bytes; standard error has all of it

---Where the picture goes, from the window's top left.
---@param viewer mortar_app.Viewer
---@param input mortar_app.Input
---@return mortar_app.Area
function panels.picture_area(viewer, input)
  local x = viewer.shows_sidebar and math.min(SIDEBAR_WIDTH, input.width // 2) or 0
  return {
    x = x, y = 0, width = math.max(input.width - x, 1),
    height = math.max(input.height - TIMELINE_HEIGHT, 1),
  }
end

local function scrubber(session)
  local length = math.max(session:length(), session.goal)
  window.next_width(-1)
  local wanted = window.slider("##timeline", session.goal, true, 0, length)
  widgets.named("timeline")
  wanted = math.floor(math.min(math.max(wanted, 0), length) + 0.5)
  local x, y, width, height, is_held = window.last_item()
  if wanted ~= session.goal or is_held and session.is_playing then
    session:play(false)
    session:seek(wanted)
  end

  local inset, columns = 7, {} -- half of the slider's grip
  local function to_x(step)
    return math.floor(x + inset + (width - 2 * inset) * math.min(step / math.max(length, 1), 1))
  end
  window.draw_box(x + inset, y + height - 2, to_x(session.live.step), y + height, widgets.ACCENT)
  for step in pairs(session.marks) do
    columns[to_x(step)] = true
  end
  for column in pairs(columns) do
    window.draw_box(column - 1, y, column + 1, y + 5, widgets.MARK)
  end
end

local function timeline(viewer)
  local session = viewer.session
  scrubber(session)
  for _, button in ipairs {
    { "|<", "To the start (Home)", "home" }, { "<", "One step back (,)", "," },
    { session:is_moving() and "Pause" or "Play", "Space, or P", "p", 48 },
    { ">", "One step on (.)", "." },
  } do
    if widgets.button(button[1], button[2], button[4]) then
      viewer:command(button[3])
    end
    window.same_line()
  end
  local texts, place = {}, 1
  for i, speed in ipairs(viewer.speeds) do
    texts[i] = speed < 1 and ("1/%.0fx"):format(1 / speed) or speed .. "x"
    place = speed == session.speed and i or place
  end
  window.next_width(66)
  session.speed = viewer.speeds[widgets.named("speed", window.combo("##speed", place, texts))]
  window.same_line()
  session.loops = widgets.named("loop", window.checkbox("loop", session.loops))
  window.same_line()
  window.label(("| %.2f s"):format(session.live.step * session.live.description.dt), 0)
end

local function captions(viewer, area)
  local y, camera = area.y + MARGIN, viewer.camera:view()
  for _, drawing in ipairs(viewer.session.live and viewer.session.live:drawings() or {}) do
    local size = drawing.size and math.min(math.max(drawing.size, SMALLEST_TEXT), LARGEST_TEXT)
    local color = tonumber(drawing.color:sub(2), 16)
    if drawing.type == "text" and drawing.position then
      local left, top = render.project(camera, area.width, area.height, drawing.position)
      if left then
        window.draw_text(area.x + left, area.y + top, drawing.text, color, size)
      end
    elseif drawing.type == "text" then
      y = y + LEADING + window.draw_text(area.x + MARGIN, y, drawing.text, color, size,
        area.width - 2 * MARGIN)
    end
  end
  local notice = viewer:current_notice()
  if notice then
    window.draw_text(area.x + MARGIN, area.y + area.height - MARGIN - LINE_HEIGHT, notice)
  end
end

---@param viewer mortar_app.Viewer
---@param input mortar_app.Input
function panels.draw(viewer, input)
  local area = panels.picture_area(viewer, input)
  widgets.places = { picture = { area.x, area.y, area.width, area.height } }
  window.begin_panel("captions", area.x, area.y, area.width, area.height, 0)
  captions(viewer, area)
  window.end_panel()

  if viewer.shows_sidebar then
    window.begin_panel("sidebar", 0, 0, area.x, input.height)
    if viewer.session.live then
      sidebar(viewer)
    else
      window.text("It will start when the file is saved without that error.", widgets.DIM)
    end
    window.end_panel()
  end
  window.begin_panel("timeline", area.x, area.height, area.width, TIMELINE_HEIGHT)
  if viewer.session.live then
    timeline(viewer)
  end
  window.end_panel()

  local problem = viewer:problem()
  if problem then
    window.begin_panel("problem", area.x + MARGIN, MARGIN, area.width - 2 * MARGIN, 0, 0.9)
    widgets.named("problem", window.text(problem:sub(1, LONGEST_PROBLEM), widgets.ALARM))
    window.end_panel()
  end
end

return panels
