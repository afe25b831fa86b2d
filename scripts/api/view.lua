local api = require "generator.dsl"

local shape, capacity = { "m3ShapeId shape" }, { "int32_t capacity", min = 0 }

return api.topic {
  "What a renderer reads. A hash follows from contents alone, so it holds across a restore.",

  api.constant { "M3_BRICK_SIDE", "The cells along a brick's side.", value = "8" },
  api.constant { "M3_BRICK_CELLS", "The cells of a brick, at x + 8 * (y + 8 * z).", value = "512" },

  api.struct { "m3ShapeView", "Where a shape is, and what its looks depend on.",
    shape, { "m3BodyId body" }, { "m3ShapeType type" },
    { "m3Pos3 position", "Of the shape's own frame, in the world." },
    { "m3Quat rotation" },
    { "uint64_t contentHash", "Of its cells or its triangles; zero for other shapes." },
    { "uint64_t paletteHash", "Zero unless it is a volume." },
  },
  api.query { "m3World_GetShapeViews",
    "Lists the shapes of the enabled bodies, in slot order. Returns the total.",
    returns = "int32_t", { "m3ShapeView* views", count = "capacity" }, capacity,
  },

  api.struct { "m3BrickView", "A brick that has a solid cell. Its first cell is 8 times its place.",
    { "int32_t place[3]" },
    { "uint64_t hash", "Of what its cells hold, wherever it is." },
  },
  api.query { "m3VoxelShape_GetBricks",
    "Lists the bricks, those of each aligned cube of 4 a side together. Returns the total.",
    returns = "int32_t", shape, { "m3BrickView* bricks", count = "capacity" }, capacity,
  },
  api.query { "m3VoxelShape_GetBrickVoxels",
    "Lists the solid cells of the brick at a place. Returns the total.", returns = "int32_t",
    shape, { "const int32_t place[3]" }, { "m3PlacedVoxel* voxels", count = "capacity" }, capacity,
  },

  api.struct { "m3JointView", "Where a joint runs, in the world.",
    { "m3JointId joint" }, { "m3JointType type" }, { "m3Pos3 anchorA" }, { "m3Pos3 anchorB" },
    { "m3Pos3 groundAnchorA", "A pulley's." }, { "m3Pos3 groundAnchorB" },
    { "float slackLength", "A rope's length; zero for a joint that cannot go slack." },
  },
  api.query { "m3World_GetJointViews",
    "Lists the joints that hold two enabled bodies, in slot order. Returns the total.",
    returns = "int32_t", { "m3JointView* views", count = "capacity" }, capacity,
  },

  api.query { "m3Shape_GetTriangleCorners",
    "Lists three corners, counter-clockwise, for each triangle of a hull, mesh or height field.",
    returns = "int32_t", shape, { "m3Vec3* corners", count = "capacity" }, capacity,
  },
}
