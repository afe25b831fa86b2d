rockspec_format = "3.0"
package = "mortar"
version = "scm-1"

-- Built from a checkout, with `luarocks make`.
source = { url = "git+file://." }

description = {
  summary = "Voxel destruction and rigid-body physics that replays bit for bit",
  license = "MIT",
}

dependencies = { "lua >= 5.4, < 5.5" }
external_dependencies = { ZLIB = { header = "zlib.h" } }

build = {
  type = "command",
  build_command = 'cmake -S . -B build-rock -DLUA_INCLUDE_DIR="$(LUA_INCDIR)"'
    .. " -DMORTAR_BUILD_COMMAND=OFF -DMORTAR_BUILD_TESTS=OFF"
    .. " && cmake --build build-rock --target mortar_module --parallel 2",
  install = {
    lib = { mortar = "build-rock/lib/lua/5.4/mortar.so" },
    lua = { ["mortar.spec"] = "lua/mortar/spec.lua" },
  },
  copy_directories = {},
}
