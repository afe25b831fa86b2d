-- mortar.scene, mortar.open and mortar.run. The work is in scene/ and sandbox/, which need Lua 5.4
-- and are loaded on first use.
return function(mortar, core)
  local imported = {}

  ---What a file under this folder makes of `mortar` and `core`.
  ---@param name string
  ---@return any
  function core.import(name)
    if not core.builtin then
      core.misuse(nil, "scenes need Lua 5.4")
    end
    imported[name] = imported[name] or core.builtin(name .. ".lua")(mortar, core)
    return imported[name]
  end

  local files = { scene = "definition", open = "live", run = "batch", is_scene = "batch" }
  for name, file in pairs(files) do
    mortar[name] = core.public("mortar." .. name, function(...)
      return core.import("scene/" .. file)[name](...)
    end)
  end
end
