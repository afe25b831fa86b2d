-- A bad network on a good one: it delays, reorders and loses what is sent through it.
local Weather = {}
Weather.__index = Weather

---@class duel.Weather
---@field delay number in milliseconds; a packet takes from half of that to half as much again
---@field loss number the share of packets that are lost
---@field in_flight { due: number, bytes: string }[]
---@field lost integer
---@field send fun(self: duel.Weather, now: number, bytes: string)
---@field deliver fun(self: duel.Weather, now: number, send: fun(bytes: string))

function Weather:send(now, bytes)
  if math.random() < self.loss then
    self.lost = self.lost + 1
  else
    table.insert(self.in_flight, { due = now + self.delay * (0.5 + math.random()), bytes = bytes })
  end
end

function Weather:deliver(now, send)
  for i = #self.in_flight, 1, -1 do
    if self.in_flight[i].due <= now then
      send(table.remove(self.in_flight, i).bytes)
    end
  end
end

---@param delay number
---@param loss number
---@return duel.Weather
return function(delay, loss)
  return setmetatable({ delay = delay, loss = loss, in_flight = {}, lost = 0 }, Weather)
end
