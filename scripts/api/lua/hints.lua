-- Where Lua departs from the one rule that maps C to it (see generator/lua_model.lua). A hook is a
-- hand-written C function in src/lua.

---@class lua.FieldHint
---@field name? string its name in Lua
---@field form? string one of `forms` below
---@field doc? string
---@field when? string the bool beside it without which it is nil
---@field default? number|boolean Lua's own default

---@class lua.Hint
---@field name? string its name in Lua
---@field doc? string its doc line, where the C one would mislead
---@field fields? table<string, lua.FieldHint|false> by C name; false hides one
---@field extra? string[][] more keys, as { name, type, doc }, that a hook or the caller handles
---@field read? string a hook that ends the reading of a table
---@field push? string a hook that ends the pushing of one
---@field prepare? string a hook that rearranges a call's arguments
---@field refuse? string a hook that reports a call's refusal
---@field result? string the form of a call's result
---@field may_be_nil? boolean that result may be the null id
---@field internal? boolean only the module's own Lua may call it

local tags, tag_array = { form = "Tags" }, { form = "TagArray" }
local cell_value = { name = "value", when = "hasCell", doc = "A payload or a palette index." }
local material = { "material?", "mortar.Material", "What that value stands for." }
local on_ground = { when = "isGrounded" }
local wheel_index = { fields = { wheel = { form = "WheelIndex" } } }
local spread_transform = { prepare = "m3LuaSpreadTransform" }
local of_particle = { fields = { particle = { form = "Particle" } } }

local hints = {
  -- Values whose reading or pushing is a hook.
  forms = {
    Tags = { c = "const char*", type = "string[]", read = "m3LuaReadTags", push = "m3LuaPushTags" },
    TagArray = { c = "char", type = "string[]", push = "m3LuaPushTagArray" },
    Color = { c = "uint32_t", type = "string", read = "m3LuaReadColor", push = "m3LuaPushColor" },
    Hash = { c = "uint64_t", type = "string", push = "m3LuaPushHash" },
    Triangle = { c = "m3MeshTriangle", type = "integer[]", read = "m3LuaReadTriangle",
      push = "m3LuaPushTriangle" },
    Particle = { c = "int32_t", type = "integer", read = "m3LuaReadParticle" },
    Link = { c = "m3SoftLink", type = "integer[]", read = "m3LuaReadLink", push = "m3LuaPushLink" },
    Tetrahedron = { c = "m3SoftTetrahedron", type = "integer[]", read = "m3LuaReadTetrahedron" },
    MaterialIndex = { c = "uint8_t", type = "integer", read = "m3LuaReadMaterialIndex" },
    WheelChoice = { c = "m3WheelChoice", type = "boolean", read = "m3LuaReadWheelChoice" },
    WheelIndex = { c = "int32_t", type = "integer", read = "m3LuaReadWheelIndex",
      push = "m3LuaPushWheelIndex" },
    Grid = { c = "const m3Grid*", type = "mortar.Grid", read = "m3LuaReadGrid" },
  },

  -- The structs that only hand-written calls read or push.
  inputs = { "m3WorldDef", "m3RecordingDef", "m3RollBackDef", "m3DrawDef", "m3Material" },
  outputs = {
    "m3Replay", "m3Attachment", "m3Material", "m3FragmentEvent", "m3FragmentPart",
  },

  -- The ops and queries whose methods are written by hand.
  by_hand = {
    "m3VoxelShape_GetVoxel", "m3VoxelShape_GetSize", "m3VoxelShape_GetCellAt",
    "m3VoxelShape_GetMaterial", "m3VoxelShape_CopyCells",
    "m3World_GetFragmentEvents", "m3World_GetFragmentCells",
    "m3World_Compare", "m3World_GetSnapshotSize", "m3World_Snapshot", "m3World_Restore",
    "m3World_Step", "m3World_Draw",
  },

  -- The public functions that no Lua call reaches, and why. spec/module_spec.lua checks the list.
  unbound = {
    m3CreateVoxelChunkShape = "`body:add_chunk` takes a grid instead of two arrays.",
    m3VoxelChunkShape_SetVoxel = "`shape:set_voxel` serves chunks and volumes alike.",
    m3VoxelChunkShape_ClearVoxel = "`shape:clear_voxel` serves both.",
    m3VoxelChunkShape_ClearBox = "`shape:clear_box` serves both.",
    m3VoxelChunkShape_SetFill = "`shape:set_fill` serves both.",
    m3Grid_WriteBox = "It takes raw bytes; `mortar.vox.load` uses it.",
    m3DefaultMaterial = "It is `mortar.materials.concrete`.",
    m3World_StartJournal = "`world:start_journal` has a tape that grows, not a fixed buffer.",
  },

  ---@type table<string, lua.Hint>
  items = {
    m3WorldDef = {
      fields = {
        bodyCapacity = { default = 32768 },
        shapeCapacity = { default = 32768 },
        jointCapacity = { default = 4096 },
        voxelCapacity = { default = 4096 },
        volumeCapacity = { default = 1 << 26 },
        fragmentCapacity = { default = 16384 },
        recipeCapacity = { default = 1 << 22 },
        brickCapacity = { default = 1 << 18 },
        meshCapacity = { default = 4096 },
        pinCapacity = { default = 4096 },
        fireCapacity = { default = 1024 },
        smokeCapacity = { default = 16384 },
        stressCapacity = { default = 1 << 16 },
        characterCapacity = { default = 4096 },
        vehicleCapacity = { default = 1024 },
        softBodyCapacity = { default = 1024 },
        softParticleCapacity = { default = 1 << 16 },
        softElementCapacity = { default = 1 << 19 },
        softAnchorCapacity = { default = 4096 },
        waterCapacity = { default = 256 },
        workerCount = { name = "workers" },
      },
      extra = {
        { "recipe?", "mortar.Recipe", "Spawns the fragments before and after each step." },
        { "snapshot?", "string", "Gives the state, the settings and the capacities." },
      },
    },

    m3BodyDef = { fields = { tags = tags } },
    m3Body_SetTags = { fields = { tags = tags } },
    m3Body_GetTags = { result = "Tags" },
    m3Body_SetTransform = spread_transform,
    m3Body_SetTargetTransform = spread_transform,

    m3ShapeDef = { read = "m3LuaFinishShapeDef" },
    m3CreateMeshShape = {
      fields = {
        triangles = { form = "Triangle", doc = "Triples of indices from 1, counter-clockwise." },
      },
    },
    m3HeightField = {
      fields = { heights = false, columnCount = false },
      extra = { { "heights", "number[][]", "Rows along z, each of samples along x." } },
      read = "m3LuaFinishHeightField",
    },
    m3MeshMaterial = { read = "m3LuaFinishMeshMaterial" },
    m3MeshShape_SetMaterials = { fields = { triangleMaterials = { form = "MaterialIndex" } } },

    m3QueryFilter = {
      name = "Filter",
      fields = {
        ignoreBodies = false, ignoreShapes = false,
        hasOnly = false, onlyBodies = false, onlyShapes = false,
      },
      extra = {
        { "ignore?", "(mortar.Body|mortar.Shape)[]", "These are passed over." },
        { "only?", "(mortar.Body|mortar.Shape)[]", "Only these are seen." },
      },
      read = "m3LuaFinishFilter",
    },
    m3RayHit = {
      fields = { hasCell = false, cell = { when = "hasCell" }, material = cell_value },
      extra = { material },
      push = "m3LuaAddMaterial",
    },
    m3TraceSpan = {
      fields = { hasCell = false, material = cell_value },
      extra = { material },
      push = "m3LuaAddMaterial",
    },

    m3Material = {
      fields = { kind = { name = "name" }, color = { form = "Color" } },
      extra = { { "material?", "mortar.MaterialKind|mortar.Material", "Stands for `name`." } },
      push = "m3LuaFinishMaterial",
    },
    m3VolumeDef = {
      fields = { palette = false, useShapeMaterial = false },
      extra = {
        { "palette?", "table<integer, mortar.MaterialKind|mortar.MaterialOptions>",
          "The material of each value. One that it lacks is concrete of toughness 1." },
      },
    },
    m3CreateVolumeShape = { read = "m3LuaFinishVolume", refuse = "m3LuaRefuseVolume" },
    m3CreateVoxelChunkShapeFromGrid = {
      name = "add_chunk", doc = "Adds a grid of up to 16 cells a side to a static body.",
    },
    m3CreatePin = { name = "pin" },
    m3Pin_GetShape = { may_be_nil = true },
    m3Pin_GetBody = { may_be_nil = true },

    m3CarveDef = {
      extra = { { "to?", "mortar.Vector", "The capsule's far end; stands for `translation`." } },
      read = "m3LuaFinishCarveDef",
    },
    m3World_GetCarveEvents = { doc = "What carves and blasts took since the last step began." },
    m3CarveEvent = {
      fields = { cellCount = { name = "count" }, material = { name = "value" } },
      extra = { material },
      push = "m3LuaAddMaterial",
    },
    m3FragmentEvent = {
      name = "Fragment",
      fields = {
        cellCount = { name = "count" }, tags = tag_array,
        recipeStart = false, firstPart = false, partCount = false,
        hasCells = { doc = "False past the world's `recipe_capacity`." },
        canAdopt = { doc = "The `voxels` recipe can take its cells with no copy." },
      },
      extra = { { "parts", "mortar.FragmentPart[]", "One for each shape that it came from." } },
    },
    m3FragmentPart = { fields = { cellCount = { name = "count" }, pose = { name = "transform" } } },
    m3Body_AdoptFragment = { internal = true },
    m3World_MarkFragmentSpawned = { internal = true },

    m3ShapeView = { fields = { contentHash = { form = "Hash" }, paletteHash = { form = "Hash" } } },
    m3BrickView = { fields = { hash = { form = "Hash" } } },

    m3WheelDef = {
      fields = {
        steer = { form = "WheelChoice", doc = "If no wheel says true, the front ones steer." },
        drive = { form = "WheelChoice", doc = "If no wheel says true, all are driven." },
      },
      read = "m3LuaFinishWheelDef",
    },
    m3WheelState = {
      fields = {
        shape = on_ground, point = on_ground, normal = on_ground, friction = on_ground,
      },
    },
    m3WheelEvent = wheel_index,
    m3Vehicle_DetachWheel = wheel_index,

    m3SoftBodyDef = { fields = { color = { form = "Color" } } },
    m3SoftMeshDef = {
      fields = {
        links = { form = "Link" }, triangles = { form = "Triangle" },
        tetrahedra = { form = "Tetrahedron" },
      },
    },
    m3SoftBody_Pin = of_particle,
    m3SoftBody_Attach = of_particle,
    m3SoftBody_Release = of_particle,
    m3SoftBody_SetParticle = of_particle,
    m3SoftBody_ApplyImpulse = of_particle,
    m3SoftBody_IsPinned = of_particle,
    m3SoftBody_GetParticle = of_particle,
    m3SoftBody_GetAttachedBody = { fields = of_particle.fields, may_be_nil = true },
    m3SoftBody_GetLinks = { fields = { links = { form = "Link" } } },
    m3SoftBody_GetTriangles = { fields = { triangles = { form = "Triangle" } } },
    m3SoftBody_GetColor = { result = "Color" },
    m3World_GetWaterAt = { may_be_nil = true },

    m3SmokeDef = { fields = { color = { form = "Color" } } },
    m3SmokeParticle = { fields = { color = { form = "Color" } } },

    m3World_Hash = { result = "Hash" },
    m3RecordingDef = {
      extra = { { "path?", "string", "A file to write as it goes, which a crash leaves usable." } },
    },
    m3Attachment = { extra = { { "data", "string" } } },
    m3Replay = { fields = { stepCount = { name = "steps" }, finalHash = { form = "Hash" } } },
  },
}

-- world:add_joint works out the extra keys, and then calls the create of the table's type.
for name in ("Spherical Revolute Prismatic Weld Distance Generic Wheel Filter Parallel Motor Gear "
  .. "Pulley"):gmatch "%a+" do
  local words = name == "Distance" and '"distance"|"rope"' or ('"%s"'):format(name:lower())
  local extra = {
    { "type", words },
    { "anchor?", "mortar.Vector", "In the world; stands for both local anchors." },
    { "anchor_a?", "mortar.Vector", "In the world; stands for `local_anchor_a`." },
    { "anchor_b?", "mortar.Vector", "Likewise." },
    { "axis?", "mortar.Vector", "In the world; stands for the local axes." },
  }
  if name == "Wheel" then
    extra[#extra][3] = "The suspension, in the world; stands for `local_axis_a`."
    table.insert(extra, { "axle?", "mortar.Vector", "In the world; stands for `local_axis_b`." })
  end
  hints.items[("m3Create%sJoint"):format(name)] = { internal = true }
  hints.items[("m3%sJointDef"):format(name)] = { extra = extra }
end

return hints
