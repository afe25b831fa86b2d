-- `mortar new`: a folder with a working scene, its spec, and settings for busted and editors.
local json = require "dkjson"
local console = require "mortar_app.console"
local system = require "mortar_app.system"

local status = console.status
local new = {}

local SCENE = [[
-- A brick tower, and a charge at its foot. Try: mortar run scene.lua --watch
local mortar = require "mortar"

local function height_of(world)
  local top = 0
  for _, body in ipairs(world:bodies()) do
    for _, shape in ipairs(body:name() ~= "floor" and body:shapes() or {}) do
      local _, upper = shape:bounds()
      top = math.max(top, upper.y)
    end
  end
  return top
end

return mortar.scene{
  steps = 300,
  camera = { position = { 5, 3, 7 }, target = { 0, 1.5, 0 } },
  params = {
    charge = { default = 0.9, min = 0, max = 2, unit = "m", doc = "The radius that it breaks." },
    power = { default = 3000, min = 0, max = 20000, doc = "How hard it pushes." },
    fuse = { default = 1, min = 0, max = 4, unit = "s" },
  },

  setup = function(scene)
    local world = scene.world
    world:add_body{ name = "floor" }:add_plane{}
    world:add_body{ name = "tower", position = { -0.4, 0, -0.4 } }:add_volume{
      grid = mortar.grid(8, 40, 8):fill_box({ 0, 0, 0 }, { 7, 39, 7 }, 1),
      palette = { { material = "brick", color = "#b0553a", toughness = 1 } },
    }

    scene:start(function()
      scene:wait(scene.params.fuse)
      world:blast{
        position = { 0.2, 0.4, 0 }, voxel_carve = scene.params.charge, shatter = 0.3,
        impulse_per_area = scene.params.power, seed = scene.random:integer(1000),
      }
    end)
  end,

  tick = function(scene)
    scene:track("awake", scene.world:counters().awake_body_count)
  end,

  measure = function(scene)
    return { pieces = scene.world:counters().body_count - 2, height = height_of(scene.world) }
  end,
}
]]

local SPEC = [[
-- Run with `busted`, from the folder above this one.
local mortar = require "mortar"
require "mortar.spec"

describe("the tower", function()
  it("stands when there is no charge", function()
    local run = mortar.run("scene.lua", { params = { charge = 0 } })
    assert.equal(0, run.measures.pieces)
    assert.near(4, run.measures.height, 0.1)
    assert.at_rest(run.world)
  end)

  it("comes down in pieces", function()
    local run = mortar.run("scene.lua")
    assert.is_true(run.measures.pieces > 5)
    assert.is_true(run.measures.height < 3.5)
  end)

  it("falls the same way on other workers, after a rewind and in a replay", function()
    assert.deterministic("scene.lua", { steps = 120 })
  end)

  -- Once you like it, keep it: add this line, and run `MORTAR_UPDATE_GOLDEN=1 busted` once.
  -- it("falls as it did", function() assert.matches_golden("spec/tower.mreplay", "scene.lua") end)
end)
]]

local BUSTED = [[
return {
  _all = {
    lua = "lua5.4",
    lpath = %q,
    cpath = %q,
  },
}
]]

---@param parser table
function new.declare(parser)
  parser:command("new", "Start a scene, with a spec and editor settings.")
    :argument("name", "The folder to make."):argname("NAME")
end

---@return string[][] files the name and text of each
local function list_files()
  local scripts = system.prefix .. "/share/lua/5.4"
  local editor = json.encode({
    ["runtime.version"] = "Lua 5.4",
    ["workspace.library"] = { scripts .. "/mortar/annotations", "${3rd}/busted/library" },
    ["workspace.checkThirdParty"] = false,
  }, {
    indent = true, keyorder =
      { "runtime.version", "workspace.library", "workspace.checkThirdParty" },
  })
  return {
    { "scene.lua", SCENE },
    { "spec/scene_spec.lua", SPEC },
    { ".busted", BUSTED:format(scripts .. "/?.lua", system.prefix .. "/lib/lua/5.4/?.so") },
    { ".gitignore", "*.actual.mreplay\n*.before.png\n*.after.png\n" },
    { ".luarc.json", editor .. "\n" },
  }
end

---@return boolean? written
---@return string? message
local function write_file(path, text)
  local file, message = io.open(path, "wb")
  if not file then
    return nil, message
  end
  file:write(text)
  return file:close()
end

---@param options table
---@return mortar_app.Status
function new.execute(options)
  local folder = options.name:gsub("(.)/+$", "%1")
  local done, message = system.make_folder(folder) -- which refuses one that exists
  if done then
    done, message = system.make_folder(folder .. "/spec")
  end
  for _, file in ipairs(list_files()) do
    if done then
      done, message = write_file(folder .. "/" .. file[1], file[2])
    end
  end
  if not done then
    return console.fail(status.unusable, "cannot make %s", message)
  end
  print(("Made %s. From there:\n  mortar run scene.lua --watch\n  busted"):format(folder))
  return status.ok
end

return new
