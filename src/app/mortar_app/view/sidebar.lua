-- The panel beside the picture: a section for each thing that can be set or read.
local mortar = require "mortar"
local render = require "mortar.render"
local console = require "mortar_app.console"
local Camera = require "mortar_app.view.camera"
local Keyboard = require "mortar_app.view.keyboard"
local widgets = require "mortar_app.view.widgets"
local window = require "mortar_app.window"

local PROFILE_STEPS = 240
local TOOLS_IN_A_ROW = 3

local HELP = {
  { "left click", "use the tool" }, { "right drag", "turn" }, { "shift+drag", "pan" },
  { "wheel", "zoom" }, { "w a s d q e", "fly" }, { "f", "frame the world" }, { "c", "next camera" },
  { "space, p", "pause" }, { ", .", "step back, on" }, { "[ ]", "slower, faster" },
  { "home, end", "ends of the run" }, { "1 to 7", "choose a tool" }, { "v", "next view" },
  { "ctrl+click", "type in a slider" }, { "tab", "hide this panel" }, { "ctrl+q", "quit" },
}

---Something costly to read from the scene, kept until the session changes.
local function cached(viewer, name, read)
  local entry = viewer.cache[name]
  if not entry or entry.revision ~= viewer.session.revision then
    entry = { revision = viewer.session.revision, read() }
    viewer.cache[name] = entry
  end
  return entry[1], entry[2]
end

local function parameters(viewer, live)
  local session, tuner = viewer.session, viewer.tuner
  for _, spec in ipairs(live.description.params) do
    local value, has_changed = widgets.edit("param", spec, tuner:value(spec.name))
    if has_changed then
      tuner:ask(spec.name, value)
    end
  end
  if widgets.button("Defaults") then
    tuner:reset()
  end
  window.same_line()
  session.wants_ghost = widgets.named("ghost", window.checkbox("ghost", session.wants_ghost))
  window.tooltip("Show the run from before the last change.")
  if not (session.wants_ghost or session.chore) then
    session:drop_ghost()
  end
  local path, has_path = widgets.edit("preset", {
    name = "load", type = "string", label = "load preset", doc = "Type a path, then Enter.",
  }, "")
  if has_path then
    tuner:apply("load_preset", path)
  end
end

local function value_in_force(frames, spec, step)
  local value, since = spec.default, spec.pulse and step - 1 or -1
  for at, frame in pairs(frames) do
    if since < at and at <= step and frame[spec.name] ~= nil then
      value, since = frame[spec.name], at
    end
  end
  return spec.type == "vector" and mortar.vec3(value) or value
end

local function input(viewer, live)
  for _, spec in ipairs(live.description.input) do
    local keys = Keyboard.keys_of(spec)
    if keys[1] then
      widgets.row(spec.label or spec.name, table.concat(keys, " / "))
      if spec.doc then
        window.tooltip(spec.doc)
      end
    else
      local frames = cached(viewer, "input", function() return viewer.session:recorded_input() end)
      local value, has_changed =
        widgets.edit("input", spec, value_in_force(frames or {}, spec, live.step))
      if has_changed then
        viewer:attempt(viewer.session.input, viewer.session, { [spec.name] = value })
      end
    end
  end
end

local function tools(viewer)
  local own, session = viewer.tools, viewer.session
  for place, tool in ipairs(session:takes_input() and own.kit or {}) do
    if (place - 1) % TOOLS_IN_A_ROW > 0 then
      window.same_line()
    end
    if widgets.named("tool." .. tool.name, window.radio(tool.name, tool == own.chosen)) then
      own:choose(place)
    end
  end
  if next(session.marks) then
    window.same_line()
    if widgets.button("Clear input", "Forget every click and key of this run.") then
      session:clear_input()
    end
  end
  local values = own.values[own.chosen.name]
  for _, spec in ipairs(own.chosen.settings) do
    values[spec.name] = widgets.edit(own.chosen.name, spec, values[spec.name])
  end
  if own.chosen.name == "inspect" then
    local rows = own:describe()
    for _, row in ipairs(rows) do
      widgets.row(row[1], row[2])
    end
    if not rows[1] then
      window.text(own.selection and "It is not in this step." or "Click a body.", widgets.DIM)
    elseif widgets.button("Follow", "The camera stays with this body.") then
      viewer:follow_selection()
    end
  end
end

local function read_tracks(viewer)
  local session = viewer.session
  return cached(viewer, "tracks", function()
    return session.live:tracks(), session.ghost and session.ghost.live:tracks() or {}
  end)
end

local function tracks(viewer)
  local own, ghost = read_tracks(viewer)
  for _, name in ipairs(console.sorted_keys(own)) do
    widgets.plot(name, 0, viewer.session:length(), own[name], ghost[name])
  end
  if not next(own) then
    window.text("scene:track(name, value) plots here.", widgets.DIM)
  end
end

local function measures(viewer, live)
  if viewer.session:is_moving() or viewer.session:is_catching_up() then
    return window.text("They are taken when it stops.", widgets.DIM)
  end
  local values, problem = cached(viewer, "measures", function() return live:measures() end)
  for _, name in ipairs(console.sorted_keys(values or {})) do
    local value = values[name]
    widgets.row(tostring(name), (math.type(value) == "float" and "%.6g" or "%s"):format(value))
  end
  if problem then
    window.text(problem:match("[^\n]*"), widgets.DIM)
  end
end

local function profile(viewer, live)
  local first = math.max(live.step - PROFILE_STEPS, 0)
  local series, sums = { steps = {}, values = {} }, {}
  for step = first, live.step do
    for phase, milliseconds in pairs(viewer.session.profiles[step] or {}) do
      sums[phase] = (sums[phase] or 0) + milliseconds
      if phase == "step" then
        table.insert(series.steps, step)
        table.insert(series.values, milliseconds)
      end
    end
  end
  widgets.plot("step, ms", first, first + PROFILE_STEPS, series)
  for _, phase in ipairs(console.sorted_keys(sums)) do
    widgets.row("  " .. phase, ("%.3f ms"):format(sums[phase] / #series.steps))
  end
  local counters = live.world:counters()
  widgets.row("bodies", ("%d, %d awake"):format(counters.body_count, counters.awake_body_count))
  widgets.row("contacts", tostring(counters.contact_count))
  widgets.row("frame", ("%.0f ms"):format(1000 * viewer.frame_seconds))
  widgets.row("hash", live.world:hash())
end

local function picture(viewer)
  local own = viewer.picture
  local function choose(name, choices, value)
    return widgets.edit("picture", { name = name, type = "choice", choices = choices }, value)
  end
  local mode, is_new = choose("camera", Camera.modes, viewer.camera.mode)
  if is_new then
    viewer:set_camera_mode(mode)
  end
  own.view = choose("view", render.views, own.view)
  own.quality = choose("quality", render.qualities, own.quality)
  own.scale = widgets.edit("picture",
    { name = "resolution", type = "number", min = 0.1, max = 1, step = 0.05 }, own.scale)
end

local function save(viewer)
  for i, kind in ipairs(viewer.session:takes_input() and { "Screenshot", "Preset", "Replay" }
    or { "Screenshot" }) do
    if i > 1 then
      window.same_line()
    end
    if widgets.button(kind, ({ "F12", "Ctrl+S", "Ctrl+R: the run up to this step" })[i]) then
      viewer:save(kind:lower())
    end
  end
end

local function output(viewer)
  local lines = viewer.session.printed
  for i = #lines, 1, -1 do
    window.text(lines[i], widgets.DIM)
  end
end

local function help()
  for _, row in ipairs(HELP) do
    widgets.row(row[1], row[2])
  end
end

---@param viewer mortar_app.Viewer
return function(viewer)
  local session = viewer.session
  local live = assert(session.live)
  local function section(title, draw, is_present, starts_open)
    if is_present and widgets.named(title, window.section(title, starts_open)) then
      draw(viewer, live)
    end
  end
  window.text(live.description.title or session.file.path:match("[^/]*$"))
  section("Parameters", parameters, live.description.params[1], true)
  section("Input", input, live.description.input[1], true)
  section("Tools", tools, true, true)
  section("Tracks", tracks, session:takes_input(), true)
  section("Measures", measures, session:takes_input())
  section("Profile", profile, true)
  section("Picture", picture, true)
  section("Save", save, true, true)
  section("Output, newest first", output, session.printed[1], true)
  section("Keys", help, true)
end
