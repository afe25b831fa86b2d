local lfs = require "lfs"
local shell = require "support.shell"

local succeeds = shell.succeeds

describe("mortar.ffi #luajit", function()
  local compiler = shell.compiler() .. " -I" .. shell.quote(shell.root .. "/src/include")
  local ffi, engine, C, cdef

  setup(function()
    ffi, engine, cdef = require "ffi", require "mortar.ffi", require "mortar.cdef"
    C = engine.C
  end)

  ---Compiles a program that prints each C expression, and compares it with what the FFI says.
  local function assert_compiler_agrees(claims)
    local folder <close> = shell.folder()
    local lines, expressions = {}, {}
    for expression in pairs(claims) do
      table.insert(expressions, expression)
      table.insert(lines, ('printf("%%.17g\\n", (double)(%s));'):format(expression))
    end
    folder:write("layout.c", "#include <mortar/mortar.h>\n#include <stdio.h>\nint main(void) {\n"
      .. table.concat(lines, "\n") .. "\n}\n")
    local answers = succeeds(folder:shell(compiler .. " layout.c && ./a.out")):gmatch "[^\n]+"
    for _, expression in ipairs(expressions) do
      assert.equal(tonumber(answers()), claims[expression], expression)
    end
    return #expressions
  end

  local function preprocessed_headers()
    local folder <close> = shell.folder()
    folder:write("all.c", "#include <mortar/mortar.h>\n")
    return (succeeds(folder:shell(compiler .. " -E -P -dD all.c")))
  end

  it("lays out every struct as the C compiler does", function()
    local claims = {}
    for name, body in preprocessed_headers():gmatch "typedef struct (m3%w+) (%b{})" do
      claims[("sizeof(%s)"):format(name)] = ffi.sizeof(name)
      claims[("_Alignof(%s)"):format(name)] = ffi.alignof(name)
      local plain = body:gsub("%(%*(%w+)%)%b()", " %1"):gsub("%b[]", "")
      for field in plain:gmatch "(%w+)[,;]" do
        claims[("offsetof(%s, %s)"):format(name, field)] = assert(ffi.offsetof(name, field))
      end
    end
    assert.is_true(assert_compiler_agrees(claims) > 500)
  end)

  it("has every function, enum and constant of the headers", function()
    local headers, claims = preprocessed_headers(), {}
    for name in headers:gmatch 'visibility%("default"%)%)%) [^(;#]-(m3[%w_]+)%(' do
      assert.equal("cdata", type(C[name]))
    end
    for name in headers:gmatch "%f[%w]m3_%w+" do
      claims[name] = C[name]
    end
    for name in headers:gmatch '#define (M3_[%w_]+) [^_"]' do
      claims[name] = cdef.constants[name] or C[name]
    end
    assert.is_true(assert_compiler_agrees(claims) > 100)
  end)

  it("raises the cause of a refusal", function()
    local made = ffi.new "m3World*[1]"
    engine.check(C.m3CreateWorld(C.m3DefaultWorldDef(), made))
    local world = ffi.gc(made[0], C.m3DestroyWorld)
    assert.error_matches(function() engine.check(C.m3World_Step(world, -1, 4), world) end, "dt")
  end)

  it("drops the example's top, 1.5 m of concrete, on to its stump of 1 m", function()
    local quiet = setmetatable({ print = function() end }, { __index = _G })
    local height, mass = assert(loadfile("examples/luajit/tower.lua", "t", quiet))()
    assert.near(1.75, height, 0.01)
    assert.near(1.5 * 2400, mass, 1)
  end)
end)

describe("the module under LuaJIT #luajit", function()
  local mortar = require "mortar"

  it("keeps all 64 bits of a filter, as a boxed integer where a number cannot", function()
    local world <close> = mortar.world {}
    local high = load "return 0x4000000000000001LL"()
    local shape = world:add_body {}:add_sphere { radius = 1, category_bits = high }
    assert.equal("4611686018427387905LL", tostring(shape:category_bits()))
    assert.equal(-1, shape:mask_bits())
    for _, other in ipairs { require "ffi".new "double[1]", load "return 1i"(), 0.5, 2 ^ 64 } do
      assert.error_matches(function() shape:set_filter(other, 1, 0) end, "64%-bit integer")
    end
  end)

  ---What a script prints under an interpreter, and then the hash of each world that it made.
  local function outcome(interpreter, version, path)
    local folder <close> = shell.folder()
    folder:write("run.lua", [[
      local mortar, worlds = require "mortar", {}
      local make = mortar.world
      function mortar.world(def)
        table.insert(worlds, make(def))
        return worlds[#worlds]
      end
      dofile(...)
      for _, world in ipairs(worlds) do
        io.stderr:write(world:is_valid() and world:hash() or "destroyed", "\n")
      end]])
    local _, hashes = succeeds(folder:run("env",
      ("LUA_CPATH=%s/lib/lua/%s/?.so"):format(shell.build, version), interpreter, "run.lua", path))
    assert.matches(("%x"):rep(16), hashes)
    return hashes
  end

  local function assert_same_hashes(path)
    assert.equal(outcome("lua5.4", "5.4", path), outcome("luajit", "5.1", path))
  end

  it("gives Lua 5.4's hash where only one of them has a negative zero", function()
    local folder <close> = shell.folder()
    assert_same_hashes(folder:write("zero.lua", [[
      local mortar, zero = require "mortar", 0
      mortar.world {}:add_body { position = { -zero, 1, 0 }, linear_damping = -zero }
        :set_transform(mortar.vec3(1, -zero, 1) * -zero, mortar.quat(-zero, 0, 0, 1))]]))
  end)

  for name in lfs.dir "examples" do
    local path = shell.root .. "/examples/" .. name
    if name:find "%.lua$" and not shell.read(path):find "mortar%.scene" then
      it("gives Lua 5.4's hashes in the example " .. name, function() assert_same_hashes(path) end)
    end
  end
end)
