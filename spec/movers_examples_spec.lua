local mortar = require "mortar"
require "mortar.spec"

describe("the example #lua54", function()
  it("character finds its way through the yard, and rolls back and replays", function()
    local measures = assert.deterministic("examples/character.lua", { steps = 840 }).measures
    assert.near(1.6 + 0.91, measures.highest, 0.3)
    assert.is_true(measures.lost_its_floor)
    assert.is_true(measures.x > 15 and measures.y < 1.5)
  end)

  it("character obeys the keys once one is pressed", function()
    local input = { [1] = { forward = 1 }, [61] = { forward = 0, right = -1 } }
    local measures = mortar.run("examples/character.lua", { steps = 121, input = input }).measures
    assert.near(-2 - 3, measures.x, 0.15)
  end)

  it("vehicle drives through the wall and loses a wheel, and rolls back and replays", function()
    local measures = assert.deterministic("examples/vehicle.lua", { steps = 540 }).measures
    assert.is_true(measures.z < -46)
    assert.equal(1, measures.lost_wheels)
  end)

  for kind, steps in pairs { tank = 470, bike = 360 } do
    it(("vehicle steers a %s onto the course and over the ramp"):format(kind), function()
      local options = { steps = steps, params = { kind = kind } }
      local measures = mortar.run("examples/vehicle.lua", options).measures
      assert.is_true(measures.z < -22)
      assert.near(0, measures.x, 1.5)
    end)
  end

  it("vehicle obeys the keys once one is pressed", function()
    local input = { [1] = { throttle = -1 } }
    local measures = mortar.run("examples/vehicle.lua", { steps = 120, input = input }).measures
    assert.is_true(measures.z > 30)
    assert.near(-8, measures.x, 0.05)
  end)
end)
