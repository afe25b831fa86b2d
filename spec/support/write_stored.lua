-- Writes a snapshot, a tape and a replay file of the present format version into spec/stored, where
-- spec/stored_spec.lua opens those of every version. Once a release has them, they never change.
-- Usage, from the repository's root: build/bin/mortar run spec/support/write_stored.lua
local mortar = require "mortar"

local function add_body(world, name, position, kind)
  return world:add_body { name = name, position = position, type = kind or "dynamic" }
end

local function add_solids(world)
  local ground = add_body(world, "ground", { 0, 0, 0 }, "static")
  ground:add_plane {}
  ground:add_height_field {
    heights = { { 0, 1 }, { 1, 0 } }, cell_size = 1, local_position = { 9, 0, 9 },
  }
  ground:add_chunk { grid = mortar.grid(2, 2, 2):set_voxel(1, 0, 1, 700), cell_size = 0.5 }

  local ball = add_body(world, "ball", { -5, 20, 0 })
  ball:add_sphere { radius = 0.5, mass = 3 }
  ball:set_tags { "toy", "red" }
  local door = add_body(world, "door", { 5, 1.1, 0 })
  door:add_cylinder { radius = 0.3, half_height = 1, segments = 6 }
  world:add_joint {
    type = "revolute", body_a = ground, body_b = door, anchor = { 5, 1, 0 }, axis = { 0, 1, 0 },
  }
  return add_body(world, "post", { 0, 0, -5 }, "static"):add_volume {
    grid = mortar.grid(3, 10, 3):fill_box({ 0, 0, 0 }, { 2, 9, 2 }, 1),
    palette = { { material = "wood" } }, stress = true,
  }
end

local function add_systems(world)
  local chassis = add_body(world, "cart", { 0, 0.6, 5 })
  chassis:add_box { half_extents = { 0.5, 0.1, 0.5 }, mass = 50 }
  world:add_vehicle { chassis = chassis, wheels = { { position = { 0, 0, 0 }, radius = 0.3 } } }
  world:add_character { position = { -3, 0.91, 3 } }
  world:add_rope { from = { 0, 9, 0 }, to = { 0.5, 9, 0 } }
  world:add_water { lower = { 20, 0, 0 }, upper = { 22, 1, 2 } }
  world:ignite { position = { 0.15, 0.15, -4.85 }, radius = 0.2 }
end

local world = mortar.world {}
local recording = world:record { keyframe_interval = 4 }
recording:attach("note", "kept")
world:start_journal()
local post = add_solids(world)
add_systems(world)
world:run(6)
post:clear_box({ 0, 6, 0 }, { 2, 6, 2 })

local replay = recording:stop()
local stem = ("spec/stored/v%d"):format(replay.format_version)
for extension, bytes in pairs { mtape = world:stop_journal(), msnap = world:snapshot() } do
  local file <close> = assert(io.open(stem .. "." .. extension, "wb"))
  assert(file:write(bytes))
end
assert(replay:save(stem .. ".mreplay"))
