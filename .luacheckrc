std = "max"
max_line_length = 100
include_files = { "**/*.lua", "*.rockspec", ".luacheckrc" }
exclude_files = { "build*/" }
files["spec"] = { std = "+busted" }
files["examples/demolition/spec"] = { std = "+busted" }
files["lua/mortar/builtin"] = { std = "min" } -- for LuaJIT as well
files["lua/mortar/builtin/scene/"] = { std = "lua54" }
files["lua/mortar/builtin/sandbox/"] = { std = "lua54" }
files["examples/love"] = { std = "luajit+love" }
