-- Fragments as a script sees them, and the loop that offers them to a recipe.

-- A part of up to this many cells is copied as it is listed, so that a script can keep it for
-- later. A larger one is read from the engine on demand.
local most_cells_copied = 4096

---A table that does not keep its keys alive.
---@return table
local function side_table()
  return setmetatable({}, { __mode = "k" })
end

return function(mortar, core)
  local World = core.world_methods
  local Fragment, Part = {}, {}
  local fragment_metatable = { __name = "fragment", __index = Fragment }
  local part_metatable = { __name = "fragment part", __index = Part }

  local readers = side_table() -- for each part, a function that gives its list of cells or nil
  local spawning = side_table() -- the worlds in which a recipe is running
  local refused_ids = side_table() -- for each world, the fragments that it last had no room for

  ---@param world mortar.World
  ---@param fragment mortar.Fragment
  ---@param copy_cells boolean
  ---@return mortar.Fragment
  local function equip(world, fragment, copy_cells)
    local id, has_cells = fragment.id, fragment.has_cells
    for index, part in ipairs(fragment.parts) do
      local copied = copy_cells and has_cells and part.count <= most_cells_copied
        and core.fragment_cells(world, id, index)
      readers[setmetatable(part, part_metatable)] = function()
        return copied or has_cells and core.fragment_cells(world, id, index)
      end
    end
    return setmetatable(fragment, fragment_metatable)
  end

  ---@param part? mortar.FragmentPart
  ---@return function
  local function cells(part)
    if not readers[part] then
      core.misuse(nil, "self must be a fragment or one of its parts (call methods with ':')")
    end
    local list = readers[part]()
    return list and list:each() or function() end
  end

  Part.cells = core.public("part:cells", cells)

  Fragment.cells = core.public("fragment:cells", function(fragment)
    return cells(getmetatable(fragment) == fragment_metatable and fragment.parts[1] or nil)
  end)

  ---@param value any
  ---@return boolean
  function core.is_fragment(value)
    return getmetatable(value) == fragment_metatable
  end

  core.method("fragments", function(world)
    local fragments = core.fragments(world, false)
    for _, fragment in ipairs(fragments) do
      equip(world, fragment, true)
    end
    return fragments
  end)

  ---Runs a recipe on one fragment. A body that a full pool left with no shape is taken back.
  ---@param world mortar.World
  ---@param recipe mortar.Recipe
  ---@param fragment mortar.Fragment
  ---@return mortar.Body? body
  ---@return boolean refused
  local function offer(world, recipe, fragment)
    local serial_before = core.last_refusal(world)
    local body = recipe(fragment, world)
    if body and not (core.kind_of(body) == "body" and body:world() == world) then
      core.misuse(world, "a recipe must return a body of its world or nil, not "
        .. core.describe(body))
    end
    local serial, lacked_room = core.last_refusal(world)
    lacked_room = lacked_room and serial ~= serial_before
    if body and not body:is_valid() then
      body = nil
    elseif body and lacked_room and #body:shapes() == 0 then
      body:destroy()
      body = nil
    end
    if body or not lacked_room then
      core.mark_fragment_spawned(world, fragment.id, body or nil, fragment.count)
    end
    return body or nil, lacked_room and not body
  end

  ---Goes round until the recipe's own edits make no more fragments.
  ---@param world mortar.World
  ---@param recipe mortar.Recipe
  ---@param bodies mortar.Body[] gets what is made
  ---@param refused integer[] gets the ids of what is not
  local function offer_all(world, recipe, bodies, refused)
    local offered = {}
    repeat
      local found = false
      for _, fragment in ipairs(core.fragments(world, true)) do
        if not offered[fragment.id] then
          offered[fragment.id], found = true, true
          equip(world, fragment, not core.is_built_in_recipe[recipe])
          local body, was_refused = offer(world, recipe, fragment)
          bodies[#bodies + 1] = body
          refused[#refused + 1] = was_refused and fragment.id or nil
        end
      end
    until not found
  end

  ---@param world mortar.World
  ---@param recipe? mortar.Recipe
  ---@return mortar.Body[] bodies
  ---@return integer refused
  function core.spawn_fragments(world, recipe)
    local bodies, refused = {}, {}
    if not spawning[world] then -- else a recipe has set off a blast, and the outer loop sees to it
      spawning[world], refused_ids[world] = true, refused
      recipe = recipe or world:recipe() or mortar.recipes.voxels {}
      local finished, problem = pcall(offer_all, world, recipe, bodies, refused)
      spawning[world] = nil
      if not finished then
        error(problem, 0)
      end
    end
    return bodies, #refused
  end

  core.method("spawn_fragments", function(world, recipe)
    core.check_function(world, recipe, "recipe")
    return core.spawn_fragments(world, recipe)
  end)

  -- The engine counts a fragment as unspawned when the next step drops it. One that has just been
  -- refused shows at once.
  local engine_counters = World.counters
  core.method("counters", function(world)
    local counters = engine_counters(world)
    local refused = refused_ids[world]
    if refused and #refused > 0 then
      local waiting = {}
      for _, fragment in ipairs(core.fragments(world, true)) do
        waiting[fragment.id] = 1
      end
      for _, id in ipairs(refused) do
        counters.fragments_unspawned = counters.fragments_unspawned + (waiting[id] or 0)
      end
    end
    return counters
  end)
end
