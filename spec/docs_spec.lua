-- Runs each C and Lua snippet of the manual alone, in an empty folder. A C snippet with no main is
-- the body of a function, and a Lua snippet starts with `mortar` loaded.
local lfs = require "lfs"
local shell = require "support.shell"

local C_PRELUDE = [[
#include <assert.h>
#include <math.h>
#include <mortar/mortar.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
]]

local run = {}

function run.c(folder, code, place)
  code = ('#line %d "%s"\n%s'):format(place.line, place.page, code)
  if not code:find("%f[%w]main%s*%(") then
    code = "static void snippet(void) {\n" .. code .. "}\nint main(void) { snippet(); }\n"
  end
  folder:write("snippet.c", C_PRELUDE .. code)
  shell.succeeds(folder:shell(([[
    %s -Wno-unused snippet.c -I%s -L%s $(pkg-config --cflags lua5.4) -l:libmortar_lua.a \
      -l:libmortar_formats.a -l:libmortar.a $(pkg-config --libs lua5.4) -lz -lm -pthread &&
    ./a.out]]):format(shell.compiler(), shell.quote(shell.root .. "/src/include"),
      shell.quote(shell.build .. "/lib"))))
end

-- A spec runs in a new scene's folder, first to write its goldens and then to check them.
local function run_spec(folder, code)
  shell.succeeds(folder:mortar("new", "mod"))
  folder:write("mod/spec/scene_spec.lua", code)
  shell.succeeds(folder:shell("cd mod && MORTAR_UPDATE_GOLDEN=1 busted"
    .. (code:find("golden") and " && MORTAR_UPDATE_GOLDEN=0 busted" or "")))
end

function run.lua(folder, code, place)
  if code:find("\ndescribe%(") then
    return run_spec(folder, code)
  end
  local name = place.page:match("[^/]*$")
  folder:write(name, 'local mortar = require "mortar"' .. ("\n"):rep(place.line - 1) .. code)
  shell.succeeds(folder:mortar("run", name))
end

local pages = { "README.md" }
for name in lfs.dir("docs") do
  pages[#pages + 1] = name:find("%.md$") and "docs/" .. name or nil
end
table.sort(pages)

for _, page in ipairs(pages) do
  describe(page, function()
    local text = shell.read(page)
    for language, start, code in text:gmatch("\n```(%w*)\n()(.-\n)```") do
      local line = select(2, text:sub(1, start - 1):gsub("\n", "")) + 1
      if run[language] then
        it(("has a %s snippet at line %d that runs"):format(language, line), function()
          local folder <close> = shell.folder()
          run[language](folder, code, { page = page, line = line })
        end)
      end
    end

    it("links only to files that exist", function()
      for target in text:gsub("```.-```", ""):gmatch("%]%(([^):#]+)[)#]") do
        assert(lfs.attributes((page:match("^.*/") or "") .. target), "no file " .. target)
      end
    end)
  end)
end
