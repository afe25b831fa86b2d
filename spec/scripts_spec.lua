local shell = require "support.shell"

describe("the layering check", function()
  local function check(path, text)
    local folder <close> = shell.folder()
    folder:write(path, text)
    local status, _, errors = folder:run("lua5.4", shell.root .. "/scripts/check_layers.lua", path)
    return status == 0 or errors
  end

  it("lets a folder include itself, the folders below it and the public headers", function()
    assert.is_true(check("src/voxel/a.c", '#include "voxel/a.h"\n#include "core/math.h"\n'))
    assert.is_true(check("src/lua/a.c", "#include <mortar/mortar.h>\n#include <sys/stat.h>\n"))
  end)

  it("names a line that reaches upwards, or into the engine from outside it", function()
    assert.matches("a.c:2: world/world.h", check("src/core/a.c", '\n#include "world/world.h"\n'))
    assert.matches("public headers", check("src/formats/a.c", '#include "core/math.h"\n'))
    assert.matches("from src/", check("src/core/a.c", '#include "../world/world.h"\n'))
  end)
end)

describe("the comparison with a peer", function()
  local function compare(peer_output, ...)
    local folder <close> = shell.folder()
    folder:write("ours", [[echo '{ "seconds": 2, "worst_ms": 5, "figures": {} }']])
    folder:write("the peer", "echo " .. shell.quote(peer_output))
    shell.succeeds(folder:run("chmod", "+x", "ours", "the peer"))
    return (shell.succeeds(folder:mortar("run", shell.root .. "/scripts/compare.lua", "--",
      "rubble", "./the peer", "--mortar", "./ours", ...)))
  end

  it("reads the times that Box3D's benchmark and a rubble program print", function()
    assert.matches("rubble: 1.50 times", compare("run 0 : 3000 (ms)", "--workers", 2))
    assert.matches("rubble: 4.00 times.*worst step: 6.00 times",
      compare('{ "seconds": 8, "worst_ms": 30 }', "--scene", "pile"))
  end)
end)

describe("the chart of the benchmarks", function()
  it("has a bar for each row of its table, and is up to date", function()
    local folder <close> = shell.folder()
    local chart = shell.succeeds(folder:run("lua5.4", shell.root .. "/scripts/chart.lua"))
    assert.equal(6, select(2, chart:gsub('<rect x=', "")))
    assert.equal(chart, shell.read("docs/images/performance.svg"))
  end)
end)
