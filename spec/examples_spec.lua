local mortar = require "mortar"
require "mortar.spec"

-- Runs an example without its printing, and returns what it returns.
local function run(name, ...)
  local quiet = setmetatable({ print = function() end }, { __index = _G })
  return assert(loadfile("examples/" .. name .. ".lua", "t", quiet))(...)
end

describe("the example", function()
  it("tower throws the top of its tower to the ground", function()
    local world, top = run "tower"
    assert.near(80 * 0.125 * 2000, top:mass(), 1)
    assert.is_true(top:world_center().z > 2 and top:world_center().y < 1.3)
    assert.at_rest(world)
  end)

  it("wall makes 200 bodies or more of 32 chunks, and a replay that one worker verifies", function()
    local path = os.tmpname()
    finally(function() os.remove(path) end)
    local world = run("wall", path)
    local bricks = world:tagged "brick"
    assert.is_true(#bricks >= 200)
    for _, brick in ipairs(bricks) do
      assert.is_true(brick:position().y > 0)
    end
    local replay = assert(mortar.replay.open(path))
    assert.equal(world:hash(), replay.final_hash)
    assert.is_true(replay:verify { workers = 1 })
  end)

  it("conveyor delivers its five crates over a drop of 2 m", function()
    local delivered, hardest = run "conveyor"
    assert.equal(5, delivered)
    assert.near(math.sqrt(2 * 10 * 2), hardest, 0.5)
  end)

  it("house keeps its roof up until the last wall goes", function()
    local heights = run "house"
    assert.near(3.55, heights[1], 1e-5)
    assert.equal(heights[1], heights[4])
    assert.is_true(heights[5] < heights[1] - 0.8)
  end)

  it("bridge drops its deck as one piece when the last pier is cut", function()
    local standing, pieces, drop = run "bridge"
    assert.same({ true, true, true, true, false }, standing)
    assert.equal(1, pieces)
    assert.near(6, drop, 0.05)
  end)

  it("crane winches its ball up, and slews it through the wall", function()
    local height, load, angle, lost = run "crane"
    assert.near(0.7 + 1.5, height, 0.01)
    assert.near(30000, load, 300)
    assert.near(2, angle, 0.01)
    assert.is_true(lost > 200)
  end)

  it("door swings shut on its hinges, and is then blown off both", function()
    local widest, closed, broken, flight = run "door"
    assert.is_true(widest > 0.3)
    assert.near(0, closed, 0.01)
    assert.equal(2, broken)
    assert.is_true(flight > 5)
  end)

  it("pipe bears itself, bends under a weight, and stays bent", function()
    local bare, loaded, unloaded = run "pipe"
    assert.is_true(bare < 0.06 and loaded > 1.5)
    assert.near(loaded, unloaded, 0.1)
  end)

  it("rocket_launcher pierces two weak walls, and its charge rides a falling post", function()
    local pierced, stopper, stuck_at, went_off_at, carves = run "rocket_launcher"
    assert.same({ "plaster", "wood" }, pierced)
    assert.equal("concrete", stopper)
    assert.near_vec({ 6.2, 4.5, -3.6 }, stuck_at, 1e-4)
    assert.is_true(went_off_at.y < 0.5)
    assert.is_true(carves[1].count > 50)
  end)
end)
