local mortar = require "mortar"
local shell = require "support.shell"

local FOLDER = shell.root .. "/examples/multiplayer/"

describe("the multiplayer example #lua54", function()
  -- What one process makes of both players' moves, with no network and no rollback.
  local function cold_run(joined_at)
    local bot = dofile(FOLDER .. "bot.lua")
    return mortar.run(FOLDER .. "duel.lua", {
      input = function(step)
        local one, two = bot(1, step), step >= joined_at and bot(2, step) or {}
        return { aim1 = one.aim, fire1 = one.fire, aim2 = two.aim, fire2 = two.fire }
      end,
    })
  end

  it("ends on a cold run's hash in two processes, one of which joins late", function()
    local folder <close> = shell.folder()
    local play = ("timeout 100 %s run %s -- --rate 150 --delay 40 --loss 0.3"):format(
      shell.quote(shell.mortar), shell.quote(FOLDER .. "play.lua"))
    shell.succeeds(folder:shell(([[
      %s host --port 0 > host & host=$!
      while ! grep -q "step 60" host && kill -0 $host; do sleep 0.01; done
      %s join --port "$(sed -n 's/listening on port //p' host)" > guest && wait $host
    ]]):format(play, play)))

    local joined_at = math.tointeger(tonumber(folder:read("host"):match("joined at step (%d+)")))
    assert.is_true(joined_at >= 60)
    local cold = cold_run(joined_at)
    assert.is_true(cold.measures.cells < 80 * 25 * 4 - 500)
    for _, name in ipairs { "host", "guest" } do
      assert.matches(("hash %s, the other's %s"):format(cold.hash, cold.hash), folder:read(name))
    end
  end)

  it("rolls back to the same hash when packets are late, lost and out of order", function()
    local Session, bot = dofile(FOLDER .. "session.lua"), dofile(FOLDER .. "bot.lua")
    local sessions, skies = {}, {}
    for player = 1, 2 do
      sessions[player] = Session.new(assert(mortar.open(FOLDER .. "duel.lua")), player)
      skies[player] = dofile(FOLDER .. "weather.lua")(8, 0.5)
    end
    math.randomseed(1)
    for tick = 1, 600 do
      if tick == 200 then
        sessions[1]:join(sessions[1].live.step)
      end
      for player, session in ipairs(sessions) do
        session:play(bot)
        if session.joined_at then
          skies[player]:send(tick, session:write())
        end
        skies[player]:deliver(tick, function(bytes) sessions[3 - player]:read(bytes) end)
      end
    end
    local hash = cold_run(199).hash
    assert.not_equal(cold_run(360).hash, hash)
    for player, session in ipairs(sessions) do
      assert.equal(hash, session:final_hash())
      assert.is_true(session.rollbacks > 0 and skies[player].lost > 100)
    end
    assert.error_matches(function() sessions[1]:read(("\255"):rep(21)) end, "past the scene's end")
  end)
end)
