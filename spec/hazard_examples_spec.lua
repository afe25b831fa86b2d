local mortar = require "mortar"
require "mortar.spec"

describe("the scene #lua54", function()
  it("wrecking_ball goes through the house, and rolls back from any step", function()
    local run = assert.deterministic("examples/wrecking_ball.lua", { workers = { 4 }, every = 37 })
    assert.is_true(run.measures.reach > 3.5 and run.measures.cells_lost > 700)
    assert.is_true(run.measures.stack_height < 3)
  end)

  it("wrecking_ball does nothing with a ball of 10 kg", function()
    local run = mortar.run("examples/wrecking_ball.lua", { params = { mass = 10 }, steps = 200 })
    assert.equal(0, run.measures.cells_lost)
  end)

  it("barn burns down to its roof, and rolls back from any step", function()
    local run = assert.deterministic("examples/barn.lua", { workers = { 2 }, every = 149 })
    assert.is_true(run.measures.ridge_height < 2 and run.measures.most_flames > 50)
  end)

  it("barn stands if the fire is put out in time", function()
    local run = mortar.run("examples/barn.lua", { params = { brigade = 4 }, steps = 600 })
    assert.equal(0, run.measures.flames)
    assert.is_true(run.measures.ridge_height > 4)
  end)
end)
