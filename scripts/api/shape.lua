local api = require "generator.dsl"

local body, shape = { "m3BodyId body" }, { "m3ShapeId shape" }
local def, id = { "const m3ShapeDef* def" }, { "m3ShapeId* id" }

local density = { "float density", "In kg/m^3.", default = 1, min = 0, limit = "M3_DENSITY_LIMIT" }
local friction = { "float friction", "A pair takes the geometric mean.",
  default = 0.6, min = 0, limit = "M3_RATIO_LIMIT" }
local restitution = { "float restitution", "A pair takes the larger.",
  min = 0, limit = "M3_RATIO_LIMIT" }
local category = { "uint64_t categoryBits", "What the shape is.", default = 1 }
local mask = { "uint64_t maskBits", "What it collides with.", default = "UINT64_MAX" }
local group = { "int32_t groupIndex",
  "Shapes that share a positive group always collide; a negative one, never." }

return api.topic {
  "Shapes: the geometry, material and filter that a body collides with.",

  api.constant { "M3_MAX_HULL_POINTS", "The most points that a hull is made from.", value = "256" },

  api.enum { "m3ShapeType", "A shape's kind of geometry.",
    { "m3_sphereShape", "sphere" },
    { "m3_capsuleShape", "capsule" },
    { "m3_boxShape", "box" },
    { "m3_hullShape", "hull" },
    { "m3_planeShape", "plane" },
    { "m3_voxelChunkShape", "chunk" },
    { "m3_volumeShape", "volume" },
  },
  api.def { "m3ShapeDef", "What every kind of shape is made from.",
    density, friction, restitution,
    { "bool isSensor", "It detects overlap and never pushes." },
    category, mask, group,
    { "m3Vec3 localPosition", "In the body's frame.", limit = "M3_OFFSET_LIMIT" },
    { "m3Quat localRotation" },
    { "float mass", "In kg. Above 0, it sets the density that gives this mass.",
      min = 0, limit = "M3_MASS_LIMIT" },
  },

  api.op { "m3CreateSphereShape", "Adds a sphere to a body.", code = 80,
    body, def, { "const m3Sphere* sphere" }, id,
  },
  api.op { "m3CreateCapsuleShape", "Adds a capsule to a body.", code = 81,
    body, def, { "const m3Capsule* capsule" }, id,
  },
  api.op { "m3CreateBoxShape", "Adds a box to a body.", code = 82,
    body, def, { "m3Vec3 halfExtents", above = 0, limit = "M3_OFFSET_LIMIT" }, id,
  },
  api.op { "m3CreateHullShape", "Adds the convex hull of some points to a body.", code = 83,
    body, def,
    { "const m3Vec3* points", count = "pointCount", limit = "M3_OFFSET_LIMIT" },
    { "int32_t pointCount", min = 4, max = "M3_MAX_HULL_POINTS" },
    id,
  },
  api.op { "m3CreatePlaneShape", "Adds a half-space to a static body.", code = 84,
    body, def, { "const m3Plane* plane" }, id,
  },
  api.op { "m3DestroyShape", "Removes a shape. Its body's mass follows.", code = 85, shape },

  api.op { "m3Shape_SetDensity", "Sets the density. The body's mass follows.", code = 86,
    shape, density,
  },
  api.op { "m3Shape_SetFriction", "Sets the friction.", code = 87, shape, friction },
  api.op { "m3Shape_SetRestitution", "Sets the bounce.", code = 88, shape, restitution },
  api.op { "m3Shape_SetFilter", "Sets what a shape collides with.", code = 89,
    shape, category, mask, group,
  },

  api.query { "m3Shape_IsValid", "Whether an id names a shape. Never a misuse.", returns = "bool",
    { "m3ShapeId shape", unchecked = true },
  },
  api.query { "m3Shape_GetType", "The shape's kind.", returns = "m3ShapeType", shape },
  api.query { "m3Shape_GetBody", "The body that carries it.", returns = "m3BodyId", shape },
  api.query { "m3Shape_GetBounds", "A box around it.", returns = "m3Bounds", shape },
  api.query { "m3Shape_GetMass", "Its mass at its density, in kg.", returns = "float", shape },
  api.query { "m3Shape_GetDensity", "Its density.", returns = "float", shape },
  api.query { "m3Shape_GetFriction", "Its friction.", returns = "float", shape },
  api.query { "m3Shape_GetRestitution", "Its bounce.", returns = "float", shape },
  api.query { "m3Shape_IsSensor", "Whether it is a sensor.", returns = "bool", shape },
  api.query { "m3Shape_GetCategoryBits", "What it is.", returns = "uint64_t", shape },
  api.query { "m3Shape_GetMaskBits", "What it collides with.", returns = "uint64_t", shape },
  api.query { "m3Shape_GetGroupIndex", "Its group.", returns = "int32_t", shape },
  api.query { "m3Shape_GetLocalPosition", "Its place on its body.", returns = "m3Vec3", shape },
  api.query { "m3Shape_GetLocalRotation", "Its turn on its body.", returns = "m3Quat", shape },
  api.query { "m3Shape_GetSphere", "A sphere's geometry.", returns = "m3Sphere", shape },
  api.query { "m3Shape_GetCapsule", "A capsule's geometry.", returns = "m3Capsule", shape },
  api.query { "m3Shape_GetHalfExtents", "A box's geometry.", returns = "m3Vec3", shape },
  api.query { "m3Shape_GetPlane", "A plane's geometry.", returns = "m3Plane", shape },
  api.query { "m3Shape_GetHullPoints", "Lists a hull's vertices. Returns the total.",
    returns = "int32_t",
    shape, { "m3Vec3* points", count = "capacity" }, { "int32_t capacity", min = 0 },
  },
}
