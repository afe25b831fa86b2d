-- Runs each C and Lua snippet of the manual alone, in an empty folder. A C snippet with no main is
-- the body of a function, and a Lua snippet starts with `mortar` loaded. The tutorial is followed
-- from top to bottom instead.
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

local TUTORIAL = "docs/tutorial.md"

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
  shell.succeeds(folder:shell("cd mod && MORTAR_UPDATE_GOLDEN=1 " .. shell.busted()
    .. (code:find("golden") and " && MORTAR_UPDATE_GOLDEN=0 " .. shell.busted() or "")))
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

local function prose_of(page)
  return (shell.read(page):gsub("```.-```", ""))
end

local function anchors_of(page)
  local anchors = {}
  for heading in prose_of(page):gmatch("\n#+ ([^\n]+)") do
    anchors[heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-")] = true
  end
  return anchors
end

for _, page in ipairs(pages) do
  describe(page, function()
    local text = shell.read(page)
    for language, start, code in text:gmatch("\n```(%w*)\n()(.-\n)```") do
      local line = select(2, text:sub(1, start - 1):gsub("\n", "")) + 1
      if run[language] and page ~= TUTORIAL then
        it(("has a %s snippet at line %d that runs"):format(language, line), function()
          local folder <close> = shell.folder()
          run[language](folder, code, { page = page, line = line })
        end)
      end
    end

    it("links only to files and headings that exist", function()
      for target, anchor in prose_of(page):gmatch("%]%(([^):#]*)#?([^):]*)%)") do
        local path = target == "" and page or (page:match("^.*/") or "") .. target
        assert(lfs.attributes(path), "no file " .. target)
        assert(anchor == "" or anchors_of(path)[anchor], ("no %s#%s"):format(path, anchor))
      end
    end)
  end)
end

describe("the manual", function()
  it("has every page in the README's table", function()
    local readme = shell.read("README.md")
    for _, page in ipairs(pages) do
      assert(page == "README.md" or readme:find("(" .. page .. ")", 1, true), "no " .. page)
    end
  end)

  -- Its commands make one script, in which a Lua snippet is saved as the file that it names.
  it("has a tutorial that can be followed #gl", function()
    local script = {
      "set -e", ("busted() { %s; }"):format(shell.busted()),
      ("ln -s %s build"):format(shell.quote(shell.build)),
    }
    for language, code in shell.read(TUTORIAL):gmatch("\n```(%w+)\n(.-\n)```") do
      if language == "lua" then
        table.insert(script, ("cat >%s <<'END'\n%sEND"):format(code:match("^%-%- (%S+)"), code))
      elseif language == "sh" then
        table.insert(script, code)
      end
    end
    local folder <close> = shell.folder()
    folder:write("tutorial.sh", table.concat(script, "\n"))
    assert.matches("3 successes / 0 failures", (shell.succeeds(folder:run("sh", "tutorial.sh"))))
    assert.equal("\137PNG", folder:read("felling/felled.png"):sub(1, 4))
  end)

  it("offers Teardown's modders only calls and fields that exist", function()
    local mortar = require "mortar"
    local world <close> = mortar.world{}
    local body = world:add_body{ type = "dynamic" }
    local owners = {
      mortar = mortar, vec3 = mortar.vec3(), world = world, body = body,
      shape = body:add_sphere{ radius = 1 }, character = world:add_character{},
      joint = world:add_joint{ type = "weld", body_a = body, body_b = world:add_body{} },
      vehicle = world:add_vehicle{ chassis = body, wheels = { {}, { position = { 0, 0, 1 } } } },
    }
    local in_scene = {}
    for name in shell.read("docs/teardown.md"):gmatch("`(%l%w*[.:][%w_.]+)`") do
      local owner, path = name:match("^(%w+)(.*)")
      if owner == "scene" then
        table.insert(in_scene, ("assert(scene.%s, %q)"):format(path:sub(2), "no " .. name))
      else
        local value = owners[owner]
        for key in path:gmatch("[%w_]+") do
          value = value and value[key]
        end
        assert(value, "no " .. name)
      end
    end
    assert.is_true(#in_scene > 0)
    local folder <close> = shell.folder()
    local scene = 'return require("mortar").scene{ steps = 1, tick = function(scene) %s end }'
    mortar.run(folder:write("names.lua", scene:format(table.concat(in_scene, "\n"))))
  end)
end)
