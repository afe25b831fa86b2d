-- The sandbox's own versions of Lua's library, against the stock ones that run these specs.
local mortar = require "mortar"

describe("a careless scene #lua54", function()
  local scene_files = require "support.scene_files"
  local bench = scene_files.bench(before_each, after_each)
  local evaluate = bench.evaluate

  local function in_both(code)
    return assert(load(code))(), (evaluate(code))
  end

  it("walks numbers, strings and booleans in order, then objects from the oldest", function()
    local by_pairs, by_next = evaluate [[
      local objects =
        { {}, function() end, scene.world:add_body{}, mortar.vec3(), mortar.grid(1, 1, 1),
        coroutine.create(print), {}, scene.world:add_body{} }
      local keys = { -math.huge, -1, 1, 1.5, 2, 10, "", "B", "a", "ab", "b", false, true, math.sin,
        table.unpack(objects) }
      local places, by_pairs, by_next = {}, {}, {}
      for i = #keys, 1, -1 do places[keys[i] ] = i end
      for _, place in pairs(places) do by_pairs[#by_pairs + 1] = place end
      for _, place in next, places do by_next[#by_next + 1] = place end
      return by_pairs, by_next]]
    local expected = {}
    for i = 1, 22 do
      expected[i] = i
    end
    assert.same(expected, by_pairs)
    assert.same(expected, by_next)
  end)

  it("can clear, nest and resume its walks", function()
    assert.same({ "ace", 400, "c", 2 }, { evaluate [[
      local t, seen = { a = 1, b = 1, c = 1, d = 1, e = 1 }, ""
      for key in next, t do seen, t[key], t[string.char(key:byte() + 1)] = seen .. key, nil, nil end
      local grid, count = {}, 0
      for i = 1, 20 do grid["k" .. i] = i end
      for _ in next, grid do for _ in next, grid do count = count + 1 end end
      local custom = setmetatable({}, { __pairs = function() return next, { 2 } end })
      for _, value in pairs(custom) do
        return seen, count, (next({ a = 1, b = 1, c = 1 }, "b")), value
      end]] })
  end)

  it("sorts stably", function()
    local sorted = evaluate [[
      local list = {}
      for i = 1, 1000 do list[i] = i end
      table.sort(list, function(a, b) return a % 7 < b % 7 end)
      return list]]
    assert.equal(1000, #sorted)
    for i = 2, #sorted do
      assert.is_true(sorted[i - 1] % 7 * 1e4 + sorted[i - 1] < sorted[i] % 7 * 1e4 + sorted[i])
    end
  end)

  it("draws random numbers from the seed alone", function()
    local code = "math.randomseed() return math.random(1 << 40), scene.random(1 << 40)"
    assert.same({ evaluate(code) }, { evaluate(code, { seed = 0 }) })
    local a, b = evaluate(code)
    local c, d = evaluate(code, { seed = 1 })
    assert.is_true(a ~= c and b ~= d)
  end)

  it("prints numbers for addresses", function()
    assert.same({ "table: 0x00000001", "function: 0x00000002 0x00000001 100% nan" }, { evaluate [[
      local t = {}
      return tostring(t), ("%s %p %d%% %g"):format(print, t, 100, 0 / 0)]] })
  end)

  it("cannot see the collector through weak tables, early or late", function()
    assert.same({ true, true, "v", 0 }, { evaluate [[
      local early, late = setmetatable({ {} }, { __mode = "v" }), setmetatable({ {} }, {})
      getmetatable(late).__mode = "v"
      for _ = 1, 100 do local _ = ("x"):rep(1e5) end
      return early[1] ~= nil, late[1] ~= nil, getmetatable(late).__mode,
        collectgarbage("count")]] })
  end)

  it("keeps a destroyed body's data for the event that names it, whatever is collected", function()
    assert.equal("ball", evaluate [[
      local world = scene.world
      world:add_body{}:add_plane{}
      world:add_body{ type = "dynamic" }:add_sphere{ radius = 1 }:body().data.kind = "ball"
      world:step()
      world:bodies()[2]:destroy()
      world:add_body{}
      for _ = 1, 100 do local _ = ("x"):rep(1e5) end
      world:step()
      local event = world:contact_events()[1]
      return event.body_a.data.kind or event.body_b.data.kind]])
  end)

  it("has maths within a few bits of the C library's", function()
    local stock, own = in_both [[
      local results = {}
      for i = -200, 200 do
        local x = i * 0.0371 + 0.001
        for _, y in ipairs{ math.sin(x), math.cos(x), math.tan(x), math.asin(x / 8),
          math.acos(x / 8),
          math.atan(x), math.atan(x, -0.3), math.exp(x * 90), math.log(x * x), math.log(x * x, 7),
          math.abs(x) ^ x, x ^ 3, 1.0001 ^ (x * 1e5), math.log(1 + x * 1e-9) } do
          results[#results + 1] = y
        end
      end
      return results]]
    for i, expected in ipairs(stock) do
      assert.near(expected, own[i], 1e-15 * math.abs(expected), "result " .. i)
    end
  end)

  it("is exact where the answer is, and agrees on infinities, zeros and NaNs", function()
    assert.same(in_both [[
      local results =
        { math.log(8, 2), math.log(1000, 10), math.log(1), math.exp(0), 9 ^ 0.5, 2 ^ -1074 }
      for n = 0, 22 do results[#results + 1] = 10 ^ n end
      for n = -60, 60 do results[#results + 1] = 2 ^ n end
      local edges = { 0.0, -0.0, 1, -1, 4, -4, 0.25, -0.25, 1 / 0, -1 / 0, 0 / 0 }
      for _, x in ipairs(edges) do
        for _, y in ipairs{ 0, 1, -1, 3, -3, 0.5, 1e300, -1e300, 1 / 0, -1 / 0, 0 / 0 } do
          local power = x ^ y
          results[#results + 1] = power ~= power and "nan" or ("%a"):format(power)
        end
      end
      return results]])
  end)

  it("computes every `^` itself, with Lua's precedence and metamethods", function()
    assert.same(in_both [==[
      local t = { x = 4, f = function(...) return select("#", ...) + 1 end, [16] = 2 }
      local object = setmetatable({}, { __pow = function(a, b) return type(a) .. type(b) end })
      local s = "2 ^ 3" -- ^ "
      --[[ ^ ' ]]
      return { -2 ^ 4, 2 ^ -1, 2 ^ 3 ^ 2, 2 ^ 2 ^ 3, -t.x ^ -0.5, t[4 ^ 2] ^ 3, t:f() ^ 3,
        t.f{} ^ 3,
        t.f"^" ^ 4, t.f[[^]] ^ 5, (1 + 1) ^ (1 + 2), 2 * 3 ^ 3, 1e+1 ^ 3, 0x1p+1 ^ 3, 0xe+1 ^ 3,
          .5 ^ 3,
        "2" ^ "3", 1 .. 2 ^ 3, ("ab"):len() ^ 3, object ^ 3, 3 ^ object, object ^ object, s, '\'^',
        (function()
          return 2 end)() ^ 3, load("return 2 ^ 5")(), not pcall(function() return {} ^ 3
        end) }]==])

    -- Among so many, the C library rounds some the other way.
    assert.is_true(evaluate [[
      for i = 1, 3000 do
        local x, y = i / 7, i / 1001
        if x ^ y ~= math.pow(x, y) then return false end
      end
      return true]])
  end)

  it("matches patterns as Lua does", function()
    local stock, own = in_both [=[
      local parts = { "a", "b", ".", "%a", "%D", "%s", "%p", "[ab]", "[^a]", "[a-c%d]", "[]]",
        "[%]-]",
        "(", ")", "()", "(a*)", "(.-)", "*", "+", "-", "?", "^", "$", "%b()", "%f[%w]", "%1", "%",
          "[", "\0" }
      local letters, state = "aab b1(])-\0C", 1
      local function pick(count)
        state = state * 6364136223846793005 + 1442695040888963407
        return (state >> 33) % count + 1
      end
      local function show(ok, ...)
        local values = table.pack(...)
        for i = 1, values.n do values[i] = tostring(values[i]) end
        return ok and table.concat(values, "|") or "error"
      end
      local results = {}
      for _ = 1, 3000 do
        local pattern, subject, start = "", "", pick(9) - 4
        for _ = 2, pick(6) do pattern = pattern .. parts[pick(#parts)] end
        for _ = 2, pick(10) do
          local at = pick(#letters) subject = subject .. letters:sub(at, at)
        end
        results[#results + 1] = table.concat({ pattern, subject,
          show(pcall(string.find, subject, pattern, start)),
            show(pcall(string.find, subject, pattern, 1, true)),
          show(pcall(string.match, subject, pattern)),
            show(pcall(string.gsub, subject, pattern, "<%0%1%%>")),
          show(pcall(string.gsub, subject, pattern, { a = 1, b = false }, 2)),
          show(pcall(string.gsub, subject, pattern, function(_, b) return b end)),
          show(pcall(function()
            local found = ""
            for a, b in subject:gmatch(pattern, start) do
              found = found .. a .. "," .. (b or "") .. ";"
            end
            return found
          end)) }, " / ")
      end
      return results]=]
    for i = 1, 3000 do
      assert.equal(stock[i], own[i])
    end
  end)

  it("inserts, removes and moves as Lua does", function()
    assert.same(in_both [[
      local results = {}
      for size = 0, 3 do
        for place = -1, 5 do
          for _, edit in ipairs{
            function(t)
              return table.insert(t, place, 9) end, function(t) return table.remove(t, place)
            end,
            function(t) return table.remove(t) end, function(t) table.move(t, 1, 3, place) end,
            function(t) table.move({ 7, 8 }, place, 2, 2, t) end,
          } do
            local list = { table.unpack({ 1, 2, 3 }, 1, size) }
            local done, result = pcall(edit, list)
            results[#results + 1] = { done, done and result or false, list }
          end
        end
      end
      return results]])
  end)

  it("takes no notice of the host's locale", function()
    local shell = require "support.shell"
    bench.write [[params = { at = { 0.5, 1, 2 } },
      setup = function() print(1.5, ("%.1f"):format(2.5), "B" < "a", tonumber "1,5") end]]
    bench.folder:write("host.lua", [[
      assert(os.setlocale "de_DE")
      assert(require("mortar").open "mod/scene.lua"):save_preset "saved"
      print(1.5)]])
    assert.equal("1.5\t2.5\ttrue\tnil\n1,5\n", (shell.succeeds(bench.folder:shell(
      "localedef -i de_DE -f ISO-8859-1 ./de_DE && LOCPATH=$PWD " .. shell.quote(shell.mortar)
      .. " run host.lua"))))
    assert.equal("at = 0.5, 1.0, 2.0\n", bench.folder:read "saved")
  end)

  it("gives one hash in every process", function()
    local shell = require "support.shell"
    local path = bench.write [[steps = 40,
      setup = function(scene)
        scene.world:add_body{}:add_plane{}
        local names, bodies, order = {}, {}, {}
        for i = 1, 30 do names["crate" .. i] = { size = i % 3 } end
        for name, crate in pairs(names) do
          order[#order + 1], crate.name = crate, name .. tostring(crate)
        end
        table.sort(order, function(a, b) return a.size < b.size end)
        for i, crate in ipairs(order) do
          local position = { math.sin(crate.name:byte(-1)), i ^ 1.1, math.random() }
          bodies[scene.world:add_body{ type = "dynamic", position = position }] = crate
        end
        for body in next, bodies do body:add_sphere{ radius = 0.2 + math.random() / 4 } end
      end]]
    local hash = mortar.run(path).hash
    for _ = 1, 3 do
      assert.matches(hash, (shell.succeeds(bench.folder:mortar("run", path))))
    end
  end)
end)
