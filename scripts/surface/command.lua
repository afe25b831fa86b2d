-- The entries of the mortar command, read from the help of the one in $MORTAR_BUILD.
local shell = require "shell"

---The terms of one section of a help text, without what is said of them.
---@param help string
---@param title string
---@return string[]
local function terms_of(help, title)
  local terms = {}
  local section = (help .. "\n"):match("\n" .. title .. ":(\n.-)\n\n") or ""
  for indent, line in section:gmatch "\n( +)([^\n]+)" do
    terms[#terms + 1] = #indent < 20 and line:gsub("  .*", "") or nil
  end
  return terms
end

---@param add function
---@param program string
---@param words string the command and its subcommands, each after a space
local function add_command(add, program, words)
  local help = shell.output_of(shell.quote(program) .. words .. " --help")
  local usage = help:match("^Usage: (.-)\n\n"):gsub("%s+", " "):gsub(" %b[]", function(optional)
    return optional:find "^ %[%-" and "" or nil
  end)
  add("command %s", usage)
  for _, term in ipairs(terms_of(help, "Options")) do
    for flag, value in term:gmatch "(%-[%w-]+)( ?[%u<{]?)%S*" do
      add("flag mortar%s %s%s", words, flag, #value == 2 and " VALUE" or "")
    end
  end
  for _, name in ipairs(terms_of(help, "Commands")) do
    add_command(add, program, words .. " " .. name)
  end
end

---@param source surface.Source
return function(source)
  local build = os.getenv "MORTAR_BUILD" or "build"
  local folder = build:find "^/" and build or source.root .. "/" .. build
  add_command(source.add, folder .. "/bin/mortar", "")
end
