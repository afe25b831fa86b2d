local mortar = require "mortar"
local shell = require "support.shell"

describe("the soak #lua54", function()
  local script = shell.root .. "/scripts/soak.lua"
  local checks = dofile "scripts/soak/checks.lua"

  it("wrecks the town for some seconds, and leaves a replay of that", function()
    local folder <close> = shell.folder()
    local output = shell.succeeds(
      folder:mortar("run", script, "--", "--steps", 660, "--replay", "soak.mreplay"))
    assert.matches("done: %a+ %d+, ", output)
    assert.matches("growth is not judged", output)
    local replay = assert(mortar.replay.open(folder.path .. "/soak.mreplay"))
    assert.equal(replay.final_hash, output:match "660 steps verifies: .* hash (%x+)")
  end)

  it("notices a body that is under the ground, far away, gone or over the budget", function()
    local world = mortar.world { debris = { max_bodies = 1 } }
    local crate = world:add_body { type = "dynamic", position = { 0, 1, 0 } }
    assert.is_nil(checks.world(world, 1))
    assert.matches("1 bodies are not debris, and 2 should be", checks.world(world, 2))
    for _, place in ipairs { { 0, -1, 0 }, { 2000, 1, 0 } } do
      crate:set_transform(place)
      assert.matches("is lost", checks.world(world, 1))
    end
    crate:destroy()
    for _ = 1, 2 do
      world:add_body { type = "dynamic" }:set_debris(true)
    end
    assert.matches("past the budget", checks.world(world, 0))
  end)

  it("notices a NaN, and what the engine had to leave out", function()
    local world = mortar.world { debris = { max_bodies = 1 } }
    local crate = world:add_body { type = "dynamic" }
    local spoilt = setmetatable({ mass = function() return 0 / 0 end }, {
      __index = function(_, name) return function() return crate[name](crate) end end,
    })
    assert.matches("not finite", checks.world({ bodies = function() return { spoilt } end }, 1))
    assert.has_error(function() crate:set_linear_damping(-1) end)
    assert.equal("misuse_count is 1", checks.world(world, 1))
  end)

  it("takes a steady rise for growth, but not one spike", function()
    assert.is_nil(checks.growth("time", { 1, 2, 2, 2, 2, 2, 2, 9, 2 }, 1.5))
    assert.equal("time grew from 2 to 8", checks.growth("time", { 1, 2, 3, 4, 5, 6, 7, 8, 9 }, 1.5))
  end)
end)
