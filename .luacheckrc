std = "max"
max_line_length = 100
include_files = { "**/*.lua", "*.rockspec", ".luacheckrc" }
exclude_files = { "build*/" }
files["spec"] = { std = "+busted" }
