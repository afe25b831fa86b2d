-- Plays duel.lua against another process, over ENet. See docs/multiplayer.md.
local argparse = require "argparse"
local mortar = require "mortar"

local folder = arg[0]:match("^(.*)/") or "."
package.path = folder .. "/?.lua;" .. package.path
local bot, link, Session = require "bot", require "link", require "session"

local PATIENCE = 30000 -- milliseconds without a word from the other player

local parser = argparse("play.lua", "Play a duel with rollback.")
parser:argument("role"):choices { "host", "join" }
parser:option("--address", "Where the host listens.", "127.0.0.1")
parser:option("--port", "0 lets the host's system pick.", "7640"):convert(math.tointeger)
parser:option("--delay", "Added to each packet, in milliseconds.", "80"):convert(tonumber)
parser:option("--loss", "The share of packets to lose.", "0.2"):convert(tonumber)
parser:option("--rate", "Steps a second.", "60"):convert(tonumber)
local options = parser:parse()
if options.rate < 1 or options.loss >= 1 then
  parser:error("--rate must be at least 1, and --loss under 1")
end

local is_host = options.role == "host"
local live = assert(mortar.open(folder .. "/duel.lua", { checkpoint_interval = 4 }))
local session = Session.new(live, is_host and 1 or 2)
local weather = require "weather" (options.delay, options.loss)
local wire, port = (is_host and link.listen or link.connect)(options.address, options.port)
io.stdout:setvbuf("line")
if is_host then
  print("listening on port " .. port)
end

local ours, theirs, is_over
local next_step, last_word = link.milliseconds(), link.milliseconds()

-- A packet's first byte says whether it holds moves or the final hash.
local function listen()
  local event, bytes = wire:poll(1)
  while event do
    last_word, is_over = link.milliseconds(), is_over or event == "disconnect"
    if event == "connect" and is_host then
      session:join(live.step)
    elseif event == "receive" and bytes:sub(1, 1) == "M" then
      session:read(bytes:sub(2))
    elseif event == "receive" then
      theirs = bytes:match("^H(%x+)$")
    end
    event, bytes = wire:poll(0)
  end
end

local function play(now)
  local before = live.step
  session:play(bot)
  if live.step // 60 > before // 60 then
    print("step " .. live.step)
  end
  local moves = session:write()
  if moves then
    weather:send(now, "M" .. moves)
  end
  if not ours and session:final_hash() then
    ours = session:final_hash()
    wire:send("H" .. ours, true)
  end
end

while not is_over and link.milliseconds() - last_word < PATIENCE do
  listen()
  local now = link.milliseconds()
  if now >= next_step then
    next_step = math.max(next_step + 1000 / options.rate, now - 100)
    play(now)
  end
  weather:deliver(now, function(bytes) wire:send(bytes) end)
  if ours and theirs then
    wire:hang_up()
  end
end

if not (ours and theirs) then
  io.stderr:write("the other player is gone\n")
  os.exit(2, true)
end
print(("joined at step %d; %d moves came late; %d packets lost"):format(
  session.joined_at, session.rollbacks, weather.lost))
print(("hash %s, the other's %s"):format(ours, theirs))
os.exit(ours == theirs, true)
