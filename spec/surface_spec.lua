local shell = require "support.shell"

describe("the check of the public surface #lua54", function()
  local listing = "docs/reference/surface.txt"
  local copy

  -- A copy of all that the check reads. Its command answers with this build's help, kept in files.
  before_each(function()
    copy = shell.folder()
    copy:write("build/bin/mortar", ([[
#!/bin/sh
help="$(dirname "$0")/$*"
[ -f "$help" ] || %s "$@" >"$help"
cat "$help"
]]):format(shell.quote(shell.mortar)))
    shell.succeeds(copy:shell(("chmod +x build/bin/mortar && tar -cC %s %s | tar -x"):format(
      shell.quote(shell.root), "scripts lua src/include " .. listing)))
  end)
  after_each(function() local _ <close> = copy end)

  local function check(...)
    return copy:run("env", "MORTAR_BUILD=build", "lua5.4", "scripts/surface.lua", ...)
  end

  local function edit(path, old, new)
    local text, count = copy:read(path):gsub(old:gsub("%p", "%%%0"), new)
    assert(count > 0, old)
    copy:write(path, text)
  end

  it("names whatever goes or changes, and will not record that", function()
    shell.succeeds(check "--record")
    local before = copy:read(listing)
    local headers = "src/include/mortar/"
    local changes = {
      ["c function m3DestroyWater("] = { headers .. "water.h", "m3DestroyWater", "m3DrainWater" },
      ["c function m3Scene_Seek("] = { headers .. "scene.h", "int64_t step)", "int32_t step)" },
      ["c field m3Plane 02"] = { headers .. "base.h", "float offset;", "int pad; float offset;" },
      ["c enum m3BodyType m3_staticBody"] = { headers .. "body.h", "m3_static", "m3_a, m3_static" },
      ["c constant M3_MAX_WORKERS"] = { headers .. "base.h", "WORKERS 64", "WORKERS 32" },
      ["c op 270"] = { "scripts/api/fire.lua", "code = 270", "code = 289" },
      ["c default m3IgniteDef.radius"] = { "scripts/api/fire.lua", "default = 0.5", "default = 2" },
      ["lua call Shape:pin("] = { "scripts/api/lua/hints.lua", '"pin"', '"mark"' },
      ["lua field SmokeDef.spread?"] = { "scripts/api/fire.lua", "float spread", "float scatter" },
      ["lua call mortar.render.picture("] = { "lua/mortar/render.lua", ".picture(", ".photo(" },
      ["lua assertion at_rest"] = { "lua/mortar/spec.lua", '"at_rest"', '"still"' },
      ["flag mortar run --seed VALUE"] = { "build/bin/run --help", "--seed N", "--seed  " },
      ["command mortar replay diff"] = { "build/bin/replay diff --help", "FILE FILE", "FILE" },
    }
    for _, change in pairs(changes) do
      edit(table.unpack(change))
    end
    local status, output = check()
    assert.equal(1, status)
    for entry in pairs(changes) do
      assert.matches("\n- " .. entry, "\n" .. output, 1, true)
    end
    assert.same({ 1, before }, { check "--record", copy:read(listing) })
  end)

  it("says how to record an addition, and passes once it is recorded", function()
    shell.succeeds(check "--record")
    edit("src/include/mortar/base.h", "float offset;", "float offset; float thickness;")
    local status, output = check()
    assert.equal(1, status)
    assert.matches("^%+ c field m3Plane 03 float thickness\n[^\n]* %-%-record\n$", output)
    shell.succeeds(check "--record")
    assert.equal("", (shell.succeeds(check())))
  end)
end)
