rockspec_format = "3.0"
package = "mortar"
version = "scm-1"

-- Built from a checkout, with `luarocks make`.
source = { url = "git+file://." }

description = {
  summary = "Voxel destruction and rigid-body physics that replays bit for bit",
  license = "MIT",
}

-- Lua 5.4, or LuaJIT, which LuaRocks calls 5.1.
dependencies = { "lua >= 5.1, ~= 5.2, ~= 5.3, < 5.5" }
external_dependencies = { ZLIB = { header = "zlib.h" } }

build = {
  type = "command",
  install_command = 'scripts/rock "$(LUA)" "$(LUA_INCDIR)" "$(LIBDIR)" "$(LUADIR)"',
  copy_directories = {},
}
