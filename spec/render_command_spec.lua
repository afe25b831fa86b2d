local mortar = require "mortar"

local SCENE = [[
local mortar = require "mortar"
return mortar.scene {
  steps = 30,
  params = { color = { default = "#ff0000", choices = { "#ff0000", "#0000ff" } } },
  camera = { position = { 0, 1, 3 }, target = { 0, 1, 0 } },
  setup = function(scene)
    scene.world:add_body {}:add_plane {}
    scene.world:add_body {
      type = "dynamic", position = { 0, 2.2, 0 }, tags = { scene.params.color },
    }
      :add_box { half_extents = { 0.4, 0.4, 0.4 } }
  end,
}
]]

describe("mortar render #lua54 #gl", function()
  local shell, folder

  setup(function()
    shell = require "support.shell"
    folder = shell.folder()
    folder:write("drop.lua", SCENE)
  end)
  teardown(function() getmetatable(folder).__close(folder) end)

  local function render(file, output, ...)
    return folder:mortar("render", file, "--output=" .. output, "--size", "33x21",
      "--quality", "low", "--samples", "1", ...)
  end

  --- The colour in the middle of each frame, as ffmpeg decodes it.
  local function middles(name)
    local bytes = shell.succeeds(folder:run("ffmpeg", "-v", "error", "-i", "file:" .. name, "-vf",
      "format=rgb24,crop=1:1:16:10", "-fps_mode", "passthrough", "-f", "rawvideo", "-"))
    local colors = {}
    for i = 1, #bytes, 3 do
      local red, _, blue = bytes:byte(i, i + 2)
      colors[#colors + 1] = red > blue + 60 and "red" or blue > red + 60 and "blue" or "grey"
    end
    return colors
  end

  it("draws a scene through its own camera, at any step and with any parameters", function()
    local _, errors = shell.succeeds(render("drop.lua", "end.png"))
    assert.matches("1/1 samples", errors)
    assert.same({ 33, 21, 25 }, { (">I4I4"):unpack(folder:read("end.png"), 17) })
    assert.same({ "red" }, middles("end.png")) -- by then it has fallen 1.2 m
    shell.succeeds(render("drop.lua", "start.png", "--step", "0"))
    assert.same({ "grey" }, middles("start.png"))
    shell.succeeds(render("drop.lua", "aimed.png", "--step", "0", "--target", "-.1,2.2,0", "--set",
      "color=#0000ff"))
    assert.same({ "blue" }, middles("aimed.png"))
  end)

  it("makes a video of a scene and a GIF of its replay, whatever they are called", function()
    shell.succeeds(folder:mortar("run", "drop.lua", "--record", "drop.mreplay"))
    for name, file in pairs { ["-it's $(a) b:.mp4"] = "drop.lua", ["é.gif"] = "drop.mreplay" } do
      shell.succeeds(render(file, name, "--from", "0", "--fps", "6", "--camera", "0,1,3",
        "--target", "0,1,0"))
      assert.same({ "grey", "grey", "grey", "red" }, middles(name))
    end
  end)

  it("frames a plain script's world by itself", function()
    folder:write("plain.lua", [[
      local world = require("mortar").world {}
      world:add_body { position = { 500, 40, -9 }, tags = { "#ff0000" } }:add_sphere { radius = 3 }
      world:step()
    ]])
    assert.matches("say --script", select(3, render("plain.lua", "plain.jpg")), 1, true)
    shell.succeeds(render("plain.lua", "plain.jpg", "--script", "--step", "0"))
    assert.same({ "red" }, middles("plain.jpg"))
  end)

  it("draws a .vox file", function()
    local writer = require "support.vox_writer"
    folder:write("cell.vox", writer.file { writer.block({ 2, 2, 2 }, 216) }) -- red by default
    shell.succeeds(render("cell.vox", "cell.png"))
    assert.same({ "red" }, middles("cell.png"))
  end)

  it("draws a district of the town in memory that follows its bricks", function()
    folder:write("town.lua", [[
      local town = require("mortar_app.scenes.town").tenth
      local world = require("mortar").world(town.world)
      town.build(world, { clock = os.clock })
      local renderer = assert(require("mortar.render").new {
        width = 32, height = 18, quality = "low",
      })
      assert(renderer:draw(world, {
        camera = { position = { 20, 30, -30 }, target = { 20, 0, -30 } },
      }))
      local stats = renderer:stats()
      print(renderer:surface(16, 9), stats.bricks, stats.texture_bytes)
    ]])
    local output = shell.succeeds(folder:mortar("run", "town.lua"))
    local depth, bricks, bytes = output:match("(%S+)%s+(%d+)%s+(%d+)")
    assert.near(30 - 0.7, tonumber(depth), 1e-3) -- to the hall's floor
    assert.is_true(tonumber(bricks) > 40000)
    assert.is_true(tonumber(bytes) < 512 * tonumber(bricks))
  end)

  it("says what to install where there is no OpenGL driver, no renderer or no ffmpeg", function()
    local function with(setting, output)
      return folder:run("env", setting, shell.mortar, "render", "drop.lua", "-o", output)
    end
    local status, _, errors = with("__EGL_VENDOR_LIBRARY_FILENAMES=/nowhere", "a.png")
    assert.equal(2, status)
    assert.matches("install libegl1", errors)

    status, _, errors = with("PATH=/nowhere", "a.mp4")
    assert.equal(2, status)
    assert.matches("needs ffmpeg", errors)

    shell.succeeds(folder:shell(("mkdir -p bare/bin && cp %s bare/bin && ln -s %s bare/share")
      :format(shell.quote(shell.mortar), shell.quote(shell.build .. "/share"))))
    shell.succeeds(folder:run("bare/bin/mortar", "run", "drop.lua"))
    status, _, errors = folder:run("bare/bin/mortar", "render", "drop.lua", "-o", "a.png")
    assert.equal(2, status)
    assert.matches("install libepoxy-dev", errors, 1, true)
  end)

  it("refuses what it cannot draw, and leaves the old file", function()
    folder:write("old.gif", "old")
    folder:write("broken.lua", SCENE:gsub("steps = 30,", "%0 tick = function() error 'snap' end,"))
    assert(mortar.world {}:record():save(folder.path .. "/empty.mreplay"))
    folder:write("still.lua", 'require("mortar").world {}:add_body {}:add_plane {}')
    for words, case in pairs {
      ["still.lua takes no step"] = { 2, "still.lua", "old.gif", "--script" },
      ["the kinds are .png, .gif"] = { 2, "drop.lua", "a.bmp" },
      ["cannot write nowhere/a.png"] = { 2, "drop.lua", "nowhere/a.png" },
      ["missing.vox: No such file"] = { 2, "missing.vox", "old.gif" },
      ["--camera takes X,Y,Z"] = { 2, "drop.lua", "old.gif", "--camera", "1,nan,2" },
      ["--from is past"] = { 2, "drop.lua", "old.gif", "--from", "31" },
      ["has only 0 steps"] = { 2, "empty.mreplay", "old.gif", "--step", "1" },
      ["snap"] = { 1, "broken.lua", "old.gif" },
    } do
      local status, _, errors = render(table.unpack(case, 2))
      assert.matches(words, errors, 1, true)
      assert.equal(case[1], status, words)
    end
    assert.equal("old", folder:read("old.gif"))
    assert.equal("", (shell.succeeds(folder:shell("find . -name '*.part'"))))
  end)
end)
