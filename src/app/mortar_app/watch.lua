-- `mortar run --watch`: keeps a scene open, and brings it up to date after every save.
local mortar = require "mortar"
local console = require "mortar_app.console"
local scene_options = require "mortar_app.scene_options"
local system = require "mortar_app.system"

local seconds_between_looks = 0.1

---@class mortar_app.Watch
---@field options table
---@field settings table
---@field live? mortar.Live nil until the scene first loads
---@field problem? mortar.SceneError why it has not
---@field preset? string the preset's text, as it was last applied
---@field result? table of the last good run
local Watch = {}
Watch.__index = Watch

function Watch:read_preset()
  return self.options.preset and console.read_file(self.options.preset)
end

---@return string? message
---@return mortar_app.Status?
function Watch:bring_up_to_date()
  local live, preset = self.live, self:read_preset()
  if not live then
    local message, failure
    self.preset = preset
    self.live, message, failure, self.problem =
      scene_options.call(mortar.open, self.options.file, self.settings)
    return message, failure
  end
  local message = (live:is_stale() or live.error) and select(2, live:reload()) or nil
  if not message and preset ~= self.preset then
    self.preset = preset
    message = select(2, live:load_preset(self.options.preset, self.settings.params))
  end
  return message
end

---@return table? result
---@return string? message
function Watch:conclude()
  local live = self.live --[[@as mortar.Live]]
  local reached, message = live:seek(self.options.steps or live.description.steps)
  local measures
  if reached then
    measures, message = live:measures()
  end
  if measures and self.options.record then
    message = select(2, live:save_replay(self.options.record))
  end
  if message then
    return nil, message
  end
  return { steps = live.step, hash = live.world:hash(), measures = measures }
end

function Watch:await_change()
  local watched = self.live or self.problem --[[@as mortar.Live]]
  repeat
    system.sleep(seconds_between_looks)
  until watched:is_stale() or self:read_preset() ~= self.preset
  system.sleep(seconds_between_looks) -- editors save in stages
end

---Returns only if the command line is at fault.
---@param options table
---@param settings table for mortar.open
---@param show fun(result: table, earlier: table?)
---@return mortar_app.Status
return function(options, settings, show)
  local self = setmetatable({ options = options, settings = settings }, Watch)
  while true do
    local message, failure = self:bring_up_to_date()
    if message and failure == console.status.unusable then
      return console.fail(console.status.unusable, "%s", message)
    end
    local result
    if not message then
      result, message = self:conclude()
    end
    if result then
      show(result, self.result)
      self.result = result
    else
      console.fail(console.status.failed, "%s\n%s", message,
        self.result and "The last good run is kept." or "Waiting for a fix.")
    end
    self:await_change()
  end
end
