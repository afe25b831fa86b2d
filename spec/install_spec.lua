local shell = require "support.shell"

local succeeds = shell.succeeds

describe("an install that has been moved", function()
  local folder, prefix

  setup(function()
    folder = shell.folder()
    prefix = folder.path .. "/my tools é"
    succeeds(folder:run("cmake", "--install", shell.build, "--prefix", folder.path .. "/first"))
    assert(os.rename(folder.path .. "/first", prefix))
    folder:write("wall.lua", shell.read("examples/wall.lua"))
  end)
  teardown(function() folder:__close() end)

  it("runs the main job with no environment, and verifies it in another process", function()
    succeeds(folder:run("env", "-i", prefix .. "/bin/mortar", "run", "wall.lua", "a.mreplay"))
    succeeds(folder:run("env", "-i", prefix .. "/bin/mortar", "replay", "verify", "a.mreplay"))
  end)

  -- Stock Lua cannot load a module that was built with sanitizers.
  if shell.cmake_setting("MORTAR_SANITIZE") == "" then
    it("gives stock Lua the module and the spec helpers", function()
      succeeds(folder:run("env", "LUA_CPATH=" .. prefix .. "/lib/lua/5.4/?.so;;",
        "LUA_PATH=" .. prefix .. "/share/lua/5.4/?.lua;;",
        "lua5.4", "-l", "mortar.spec", "wall.lua", "b.mreplay"))
      succeeds(folder:run(prefix .. "/bin/mortar", "replay", "verify", "b.mreplay"))
    end)
  end

  if shell.cmake_setting("MORTAR_SANITIZE") == ""
    and shell.cmake_setting("MORTAR_BUILD_LUAJIT") == "ON" then
    local function luajit(...)
      return folder:run("env", "LUA_PATH=" .. prefix .. "/share/lua/5.1/?.lua", ...)
    end

    it("gives LuaJIT the module", function()
      local modules = "LUA_CPATH=" .. prefix .. "/lib/lua/5.1/?.so"
      succeeds(luajit(modules, "luajit", "wall.lua", "c.mreplay"))
      succeeds(folder:run(prefix .. "/bin/mortar", "replay", "verify", "c.mreplay"))
    end)

    it("gives LuaJIT's FFI the shared library, and a header that it takes as it is", function()
      local example = shell.root .. "/examples/luajit/tower.lua"
      assert.matches("y = 1.75", (succeeds(luajit("luajit", example))))
      folder:write("raw.lua", [[
        local ffi = require "ffi"
        ffi.cdef(io.open(... .. "/include/mortar/cdef.h"):read "*a")
        assert(ffi.load(... .. "/lib/libmortar.so").m3DefaultWorldDef().gravity.y == -10)]])
      succeeds(luajit("luajit", "raw.lua", prefix))
    end)
  end

  it("is found by CMake, for a C++ program that uses every header and library", function()
    local flags = shell.compiler():match "%-fsanitize=%S+" or ""
    succeeds(folder:run("cmake", "-GNinja", "-S", shell.root .. "/spec/host", "-B", "host",
      "-DCMAKE_PREFIX_PATH=" .. prefix, "-DCMAKE_CXX_FLAGS=" .. flags))
    succeeds(folder:run("cmake", "--build", "host"))
    for _, name in ipairs { "static", "shared" } do
      assert.matches("y = 1.75", (succeeds(folder:run("host/" .. name .. "_host"))))
    end
    succeeds(folder:run("host/lua_host", "wall.lua"))
  end)

  it("links a C program through pkg-config, to the shared or the static library", function()
    folder:write("host.c", [[
      #include <mortar/mortar.h>
      int main(void) {
          m3WorldDef def = m3DefaultWorldDef();
          m3World* world;
          int failed = m3CreateWorld(&def, &world) || m3World_Step(world, 0.01f, 4);
          m3DestroyWorld(world);
          return failed;
      }]])
    succeeds(folder:run("ln", "-s", prefix, "prefix"))
    succeeds(folder:shell(([[
      export PKG_CONFIG_PATH=prefix/lib/pkgconfig &&
      %s host.c $(pkg-config --cflags --libs mortar) && LD_LIBRARY_PATH=prefix/lib ./a.out &&
      %s host.c $(pkg-config --cflags --libs --static mortar | sed s/-lmortar/-l:libmortar.a/) &&
      ./a.out]]):format(shell.compiler(), shell.compiler())))
  end)

  it("exports from both libraries just the functions that the headers declare", function()
    local declared, exported = {}, {}
    folder:write("all.c", "#include <mortar/mortar.h>\n")
    local headers = succeeds(folder:shell(
      ("%s -E all.c -I%s"):format(shell.compiler(), shell.quote(prefix .. "/include"))))
    for name in headers:gmatch('visibility%("default"%)%)%)[^(;]-([%w_]+)%(') do
      declared[name] = true
    end
    local library = prefix .. "/lib/libmortar.so"
    local symbols = succeeds(folder:run("nm", "-D", "--defined-only", library))
    for name in symbols:gmatch(" %a (%a[%w_]*)\n") do
      exported[name] = true
    end
    assert.is_true(exported.m3World_Step)
    assert.same(declared, exported)

    if shell.cmake_setting("MORTAR_SANITIZE") == "" then -- a sanitizer's objects are not joined
      local linkable = {}
      symbols = succeeds(folder:run("nm", "-g", "--defined-only", prefix .. "/lib/libmortar.a"))
      for name in symbols:gmatch(" %a (%S+)\n") do
        linkable[name] = true
      end
      assert.same(declared, linkable)
    end
  end)
end)
