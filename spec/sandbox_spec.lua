local mortar = require "mortar"
local shell = require "support.shell"

describe("the sandbox #lua54", function()
  local scene_files = require "support.scene_files"
  local bench, error_of = scene_files.bench(before_each, after_each), scene_files.error_of
  local evaluate = bench.evaluate

  it("has no way to the host's files, processes or internals", function()
    for _, name in ipairs { "os", "io", "debug", "package", "string.dump", "mortar.replay" } do
      assert.equal("nil", evaluate("return type(" .. name .. ")"), name)
    end
    for _, name in ipairs { "os", "io", "debug", "mortar.ffi", "lfs" } do
      assert.matches("not found", error_of(evaluate, ("require '%s'"):format(name)))
    end
    for _, call in ipairs { "mortar.world{}", "mortar.run('scene.lua')", "scene.world:record()",
      "scene.world:destroy()", "local world <close> = scene.world" } do
      assert.matches("scene.lua:%d: .*scene", error_of(evaluate, call))
    end
    assert.is_true(evaluate "return getmetatable(scene.world) == nil and load 'return os'() == nil")
  end)

  it("shows only the methods of a task or a random stream", function()
    assert.same({}, { evaluate "return next(scene:start(function() end)) or next(scene.random)" })
    assert.matches("scene.lua:2: random:float: .*call methods with ':'",
      error_of(evaluate, "scene.random.float(1, 2)"))
  end)

  it("hands the host no measures that are endless or vast once written out", function()
    assert.same({ { 1 }, { 1 } }, evaluate "local twice = { 1 } return { twice, twice }")
    assert.matches("the measure '1' holds itself",
      error_of(evaluate, "local t = {} t.t = t return t"))
    assert.matches("time budget", error_of(evaluate,
      "local t = {} for _ = 1, 30 do t = { t, t } end return t",
      { budget = { instructions = 5e5 } }))
  end)

  it("takes no bytecode", function()
    local bytecode = string.dump(function() return 1 end)
    bench.folder:write("mod/compiled.lua", bytecode)
    assert.matches("binary chunk",
      evaluate(("return (select(2, load(%q, 'x', 'b')))"):format(bytecode)))
    assert.matches("binary chunk", error_of(evaluate, "require 'compiled'"))
  end)

  it("reads no file outside the scene's folder, by any spelling or link", function()
    local secret = bench.folder:write("secret.lua", "return 42")
    bench.folder:write("mod-other/secret.lua", "return 42")
    bench.folder:write("mod/lib/open.lua", "return 7")
    shell.succeeds(bench.folder:shell(
      "cd mod && ln -s ../secret.lua link.lua && ln -s .. up && ln -s ../mod-other other"))
    for _, path in ipairs { secret, "../secret.lua", "lib/../../secret.lua", "../absent.lua",
      "link.lua", "up/secret.lua", "other/secret.lua", "..\\secret.lua" } do
      for _, reader in ipairs { "dofile", "mortar.vox.load" } do
        local problem = error_of(evaluate, ("assert(%s(%q))"):format(reader, path))
        assert.matches("outside the scene's folder", problem)
      end
    end
    assert.matches("not found", error_of(evaluate, "require 'link'"))
    assert.matches("not found", error_of(evaluate, "require '../secret'"))
    assert.equal(7, evaluate "return dofile 'lib/../lib/open.lua'")
  end)

  it("keeps a script's changes to its libraries from the host and from the next run", function()
    evaluate "string.upper, math.pi, mortar.grid, leak = nil, 3, nil, 1"
    assert.same({ "A", math.pi, "nil" }, { evaluate "return ('a'):upper(), math.pi, type(leak)" })
    assert.equal("A", ("a"):upper())
  end)

  local spin = "function() while true do end end"
  for name, code in pairs {
    ["an endless loop"] = "while true do end",
    ["a tail call"] = "local function f() return f() end f()",
    pcall = "while true do pcall(" .. spin .. ") end",
    ["one pcall, and a quiet return"] = "return pcall(" .. spin .. ")",
    ["a message handler"] = ("xpcall(%s, %s)"):format(spin, spin),
    coroutines = "while true do coroutine.resume(coroutine.create(" .. spin .. ")) end",
    ["a closing variable"] = ("coroutine.wrap(function() local _ <close> = setmetatable({}, "
      .. "{ __close = %s }) while true do end end)()"):format(spin),
    ["a task"] = "pcall(scene.start, scene, " .. spin .. ")",
    ["a comparison"] = "table.sort({ 1, 2 }, " .. spin .. ")",
    ["a pattern"] = "(('a'):rep(50)):find(('a*'):rep(50) .. 'b')",
    ["a lazy pattern in gsub"] = "(('a'):rep(1e5)):gsub('.-.-.-b', '')",
    ["a balanced pattern"] = "for _ in (('('):rep(1e6)):gmatch('%b()') do end",
    ["a plain search"] = "(('a'):rep(4e6)):find(('a'):rep(2e6) .. 'b', 1, true)",
    ["table.move"] = "table.move({}, 1, 1 << 60, 1)",
    ["table.insert"] =
      "table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 1)",
    ["table.remove"] =
      "table.remove(setmetatable({}, { __len = function() return 1 << 60 end }), 1)",
    ["table.concat"] = "table.concat(setmetatable({}, { __index = {} }), '', 1, 1 << 60)",
    ["many vast arguments"] = "local t, s = {}, ('0'):rep(4e6) for i = 1, 1e4 do t[i] = s end "
      .. "string.char(table.unpack(t))",
    ["the compiler"] = "load('return ' .. ('a or '):rep(1e6) .. 'a')",
    ["a reader"] = "load(function() return ' ' end)",
    ["engine calls"] = "scene.world:run(1e15)",
    ["a pre-solve callback"] = "local w = scene.world w:add_body{}:add_plane{} "
      .. "w:add_body{ type = 'dynamic' }:add_sphere{ radius = 1, enable_pre_solve = true } "
      .. "w:set_pre_solve(" .. spin .. ") pcall(w.step, w)",
  } do
    it("stops " .. name .. " at the time budget", function()
      local problem = error_of(evaluate, code, { budget = { instructions = 5e5, seconds = 0.3 } })
      assert.matches("scene.lua:2: the script ran past its time budget", problem)
    end)
  end

  it("stops slow instructions by the clock", function()
    local code = "local a, b = ('x'):rep(1e6), ('x'):rep(1e6) while a <= b do end"
    assert.matches("time budget of 0.05 s",
      error_of(evaluate, code, { budget = { seconds = 0.05 } }))
  end)

  it("gives each step a budget of its own", function()
    local path = bench.write "steps = 30, tick = function() for _ = 1, 5e4 do end end"
    assert.equal(30, mortar.run(path, { budget = { instructions = 1e5 } }).steps)
  end)

  for name, code in pairs {
    ["a vast string"] = "local s = ('x'):rep(1e9)",
    ["a doubling string"] = "local s = 'x' while true do s = s .. s end",
    ["a growing table"] = "local t = {} while true do t[#t + 1] = {} end",
    ["a caught refusal"] = "pcall(string.rep, 'x', 1e9) return 1",
    ["a buffer"] = "pcall(string.gsub, ('x'):rep(1e4), '.', ('y'):rep(1e4))",
    ["deep recursion"] = "local function f() return 1 + f() end f()",
    grids = "local t = {} while true do "
      .. "t[#t + 1] = mortar.grid(64, 64, 64):fill_sphere({ 32, 32, 32 }, 30, 1) end",
  } do
    it("stops " .. name .. " at the memory budget", function()
      local problem = error_of(evaluate, code, { budget = { memory = 4 << 20 } })
      assert.matches("scene.lua:2: the script ran past its memory budget of 4 MiB", problem)
    end)
  end

  it("holds the world's bodies and bricks to the memory budget too", function()
    for _, code in ipairs {
      "while scene.world:add_body{} do end",
      "while scene.world:add_body{}:add_volume{ "
        .. "grid = mortar.grid(96, 96, 96):fill_sphere({ 48, 48, 48 }, 47, 1) } do end",
    } do
      assert.matches("the world ran past its memory budget of 8 MiB",
        error_of(evaluate, code, { budget = { memory = 8 << 20 } }))
    end
  end)

  it("does not count garbage against the memory budget", function()
    local code = "local n = 0 for i = 1, 100 do n = n + #(('x'):rep(5e5) .. i) end return n"
    assert.equal(5e7 + 9 + 180 + 3, evaluate(code, { budget = { memory = 4 << 20 } }))
  end)

  it("refuses a world whose capacities dwarf the memory budget", function()
    local path = bench.write "world = { brick_capacity = 1 << 22, recipe_capacity = 1 << 26 }"
    assert.matches("world: .*memory", error_of(mortar.run, path))
  end)

  it("returns at once from a repeat of nothing, and never runs a finalizer", function()
    assert.equal("", evaluate "return (''):rep(1 << 60)")
    assert.is_true(evaluate("setmetatable({}, { __gc = " .. spin .. " }) "
      .. "for _ = 1, 100 do local _ = ('x'):rep(1e5) end return true"))
  end)

  it("shows an error's file, line, step and traceback", function()
    bench.folder:write("mod/lib.lua",
      "local lib = {}\nfunction lib.fail()\n  error('boom')\nend\nreturn lib")
    local path = bench.write [[setup = function(scene)
      scene:start(function()
        scene:wait(0.5)
        require("lib").fail()
      end)
    end]]
    local folder = bench.folder.path .. "/mod/"
    assert.equal((([[
DIR/lib.lua:3: boom
at step 30
stack traceback:
	DIR/lib.lua:3: in function 'fail'
	DIR/scene.lua:5: in function <scene.lua:3>]]):gsub("DIR/", folder)), error_of(mortar.run, path))
  end)

  it("finds the line of an error that names none", function()
    for _, code in ipairs { "error('x', 0)", "error({})", "table.sort{ 1, 'a' }",
      "coroutine.yield()",
      "string.format('%d', 'x')", "scene.world:add_body{ mas = 1 }" } do
      assert.matches("^[^\n]*mod/scene.lua:3: ", error_of(evaluate, "\n" .. code))
    end
  end)
end)
