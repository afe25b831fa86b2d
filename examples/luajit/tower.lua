-- Cuts a tower through and drops its top, with nothing but the C API and LuaJIT's FFI.
--
--   luajit examples/luajit/tower.lua
local ffi = require "ffi" --[[@as table]]
---@diagnostic disable-next-line: different-requires -- the checker takes "ffi" for this file
local engine = require "mortar.ffi"

local C, check = engine.C, engine.check

-- A struct is passed where C wants a pointer to one, so an id is filled in where it lies.
local made = ffi.new "m3World*[1]"
check(C.m3CreateWorld(C.m3DefaultWorldDef(), made))
local world = ffi.gc(made[0], C.m3DestroyWorld)

local ground, floor, tower = ffi.new "m3BodyId", ffi.new "m3ShapeId", ffi.new "m3ShapeId"
local shape_def = C.m3DefaultShapeDef()
check(C.m3CreateBody(world, C.m3DefaultBodyDef(), ground), world)
check(C.m3CreatePlaneShape(world, ground, shape_def, ffi.new("m3Plane", { { 0, 1, 0 } }), floor),
  world)

---@return any
local function cell(x, y, z)
  return ffi.new("int32_t[3]", x, y, z)
end

-- 1 by 3 by 1 m, in cells of 0.1 m.
local grids = ffi.new "m3Grid*[1]"
check(C.m3CreateGrid(10, 30, 10, nil, grids))
check(C.m3Grid_FillBox(grids[0], cell(0, 0, 0), cell(9, 29, 9), 1))
check(C.m3CreateVolumeShape(world, ground, shape_def, C.m3DefaultVolumeDef(), grids[0], tower),
  world)
C.m3DestroyGrid(grids[0])

local cleared = ffi.new "int64_t[1]"
check(C.m3VoxelShape_ClearBox(world, tower, cell(0, 10, 0), cell(9, 14, 9), cleared), world)

-- The engine reports what came loose, and the host gives it a body.
local fragment = C.m3World_GetFragmentEvents(world).events[0]
local top, top_def = ffi.new "m3BodyId", C.m3DefaultBodyDef()
top_def.type, top_def.position = "m3_dynamicBody", fragment.center
check(C.m3CreateBody(world, top_def, top), world)
check(C.m3Body_AdoptFragment(world, top, fragment.id), world)

for _ = 1, 120 do
  check(C.m3World_Step(world, 1 / 60, 4), world)
end

local height, mass = C.m3Body_GetWorldCenter(world, top).y, C.m3Body_GetMass(world, top)
print(("The top, %.0f kg, came to rest on its stump at y = %.2f m."):format(mass, height))

return height, mass
