-- A scene for scripts/matrix: each kind of soft body and of floating shape, in wind and a blast.
local mortar = require "mortar"

local world = mortar.world{ wind = { 4, 0, 1 }, recipe = mortar.recipes.voxels{} }
local ground = world:add_body{}
ground:add_plane{ offset = -2 }
ground:add_volume{ grid = mortar.grid(3, 30, 3):fill_box({ 0, 0, 0 }, { 2, 29, 2 }, 1) }
world:add_water{ lower = { -9, -2, -9 }, upper = { 9, 0, 9 }, flow = { 0.5, 0, 0 } }

local floaters = {}
for i, shape in ipairs{
  { "add_box", { half_extents = { 0.5, 0.2, 0.4 } } },
  { "add_sphere", { radius = 0.3 } },
  { "add_capsule", { radius = 0.2, center1 = { 0, 0, 0 }, center2 = { 0.5, 0.3, 0 } } },
  { "add_cylinder", { radius = 0.3, half_height = 0.2, segments = 7 } },
  { "add_volume", { grid = mortar.grid(9, 9, 9):fill_sphere({ 4, 4, 4 }, 4, 1) } },
} do
  floaters[i] = world:add_body{ type = "dynamic", position = { 1 + i, 0.2, 0 } }
  shape[2].density = 300
  floaters[i][shape[1]](floaters[i], shape[2])
end

local rope = world:add_rope{ from = { 0.3, 2.9, 0.15 }, to = { 2, 0.4, 0 }, segments = 10 }
rope:attach(1, ground)
rope:attach(11, floaters[1])
world:add_cloth{ position = { 4, 1.2, 0 }, columns = 7, rows = 5 }
world:add_jelly{ position = { 2, 1, 2 }, resolution = 3, density = 500 }
world:add_soft_body{
  particles = { { 0, 1, 3 }, { 1, 1, 3 }, { 0, 2, 3 }, { 0, 1, 4 } }, pressure = 300,
  triangles = { { 1, 3, 2 }, { 1, 2, 4 }, { 1, 4, 3 }, { 2, 3, 4 } },
}

world:run(60)
world:blast{ position = { 0.15, 1.5, 0.15 }, voxel_carve = 0.8, impulse_per_area = 300 }
world:run(60)
assert(rope:attached_body(1) and rope:attached_body(1) ~= ground, "the rope left its cell")
assert(floaters[2]:position().y > -0.3, "the ball sank")
