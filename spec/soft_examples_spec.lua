-- The examples of soft bodies and water do what they say, roll back and replay.
require "mortar.spec"

describe("the example #lua54", function()
  local function check(name, options)
    return assert.deterministic("examples/" .. name .. ".lua", options).measures
  end

  it("rope_bridge bears its crate, and then follows its tower down", function()
    local measures = check("rope_bridge", { steps = 210, params = { fuse = 1.25 } })
    assert.is_true(measures.borne_at > 3)
    assert.is_true(measures.tie_height < 2)
    assert.equal(1, measures.rides_rubble)
  end)

  it("river floats its raft and stone, turns its wheel, and then sinks the stone", function()
    local measures = check "river"
    assert.near(1, measures.displaced_over_mass, 0.01)
    assert.near(-3 + 0.22, measures.stone_height, 0.005)
    assert.is_true(measures.pieces_afloat >= 4)
    assert.is_true(measures.wheel_spin > 0.3 and measures.wheel_spin < 1.5)
  end)
end)
