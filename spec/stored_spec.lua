-- The files that spec/support/write_stored.lua wrote in each format version must go on opening.
local mortar = require "mortar"
local shell = require "support.shell"
require "mortar.spec"

local function assert_is_the_scene(world, post_cells)
  assert.equal(6, world:step_count())
  local ball = world:find "ball"
  assert.same({ ball }, world:tagged "red")
  assert.near(3, ball:mass(), 1e-5)
  assert.near_vec({ 0, -1, 0 }, ball:linear_velocity(), 1e-4)
  assert.equal(1, #world:find("door"):joints())
  assert.equal(700, (world:find("ground"):shapes()[3]:voxel(1, 0, 1)))
  local post = world:find("post"):shapes()[1]
  assert.same({ post_cells, "wood" }, { post:voxel_count(), post:material(0, 0, 0).name })
  assert.same({ 1, 1, 1, 1 },
    { #world:vehicles(), #world:characters(), #world:soft_bodies(), #world:waters() })
  assert.is_true(#world:fires() > 0)
end

local function assert_is_its_end(world)
  assert_is_the_scene(world, 3 * 6 * 3)
  assert.equal(3 * 3 * 3, world:fragments()[1].count)
  assert.is_true(world:run(10))
end

for version = 1, mortar.world {}:record():stop().format_version do
  local stem = ("spec/stored/v%d"):format(version)

  describe("format version " .. version, function()
    it("has a snapshot that opens", function()
      assert_is_its_end(assert(mortar.world { snapshot = shell.read(stem .. ".msnap") }))
    end)

    it("has a tape that plays", function()
      local world = mortar.world {}
      assert(world:replay_journal(shell.read(stem .. ".mtape")))
      assert_is_its_end(world)
    end)

    it("has a replay file that seeks, and verifies unless the simulation was revised", function()
      local replay = assert(mortar.replay.open(stem .. ".mreplay"))
      assert.same({ version, "kept" }, { replay.format_version, replay:attachment "note" })
      assert_is_the_scene(assert(replay:seek(6)), 3 * 10 * 3)
      local is_ours = replay.simulation_revision == mortar.replay.simulation_revision
      assert.equal(not is_ours and "version" or nil, (select(3, replay:verify())))
    end)
  end)
end
