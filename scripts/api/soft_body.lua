local api = require "generator.dsl"

local soft, particle = { "m3SoftBodyId softBody" }, { "int32_t particle", min = 0 }
local def, id = { "const m3SoftBodyDef* def" }, { "m3SoftBodyId* id" }
local room = { "int32_t capacity", min = 0 }
local rotation = { "m3Quat rotation" }
local pressure = { "float pressure",
  "Of a gas in a closed skin, in Pa above the air's, at the volume that it was made with.",
  min = 0, limit = "M3_STIFFNESS_LIMIT" }

---@param name string
---@param doc? string
---@param default? number[]
---@return table
local function point(name, doc, default)
  return { "m3Pos3 " .. name, doc, default = default, limit = "M3_POSITION_LIMIT" }
end

---@param name string
---@param doc string
---@param default number
---@return table
local function stiffness(name, doc, default)
  return { "float " .. name, doc, default = default, min = 0, limit = "M3_STIFFNESS_LIMIT" }
end

---@param name string
---@param doc string
---@param default number
---@return table
local function ratio(name, doc, default)
  return { "float " .. name, doc, default = default, min = 0, limit = "M3_RATIO_LIMIT" }
end

---@param name string
---@param doc string
---@param default number
---@return table
local function extent(name, doc, default)
  return { "float " .. name, doc, default = default, min = 0.001, limit = "M3_OFFSET_LIMIT" }
end

---@param name string
---@param doc string
---@param default integer
---@return table
local function side(name, doc, default)
  return { "int32_t " .. name, doc, default = default, min = 2, max = "M3_MAX_SOFT_PARTICLES" }
end

return api.topic {
  "Soft bodies: ropes, cloth and jelly, made of particles. C counts those from 0, and Lua from 1.",

  api.constant { "M3_MAX_SOFT_PARTICLES", "The most particles in one soft body.", value = "65535" },
  api.constant { "M3_STIFFNESS_LIMIT", "The limit of a stiffness or a pressure.", value = "1e12f" },
  api.id { "m3SoftBodyId", "Names a soft body in its world. All zeros is the null id." },

  api.def { "m3SoftBodyDef", "What every kind of soft body is made from.",
    extent("radius", "Of a particle, for collision and for blasts, in m.", 0.02),
    { "float density", "In kg/m^3. A surface counts as 0.5 mm thick.",
      default = 1000, min = 0.001, limit = "M3_DENSITY_LIMIT" },
    { "float mass", "In kg. Above 0, it sets the density that gives this mass.",
      min = 0, limit = "M3_MASS_LIMIT" },
    ratio("friction", "A pair takes the geometric mean.", 0.6),
    ratio("damping", "Slows particles towards what holds them, or else their mean, in 1/s.", 1),
    ratio("airDrag", "Scales the grip of the air and the wind.", 1),
    { "float gravityScale", "Its share of gravity.", default = 1, limit = "M3_RATIO_LIMIT" },
    { "m3Vec3 linearVelocity", "Of every particle, in m/s.", limit = "M3_SPEED_LIMIT" },
    { "uint64_t categoryBits", "What it is.", default = 1 },
    { "uint64_t maskBits", "The shapes that it collides with.", default = "UINT64_MAX" },
    { "uint32_t color", "For whoever draws it.", default = 0xc8553d, max = 0xffffff },
    { "bool enableSleep", "It falls asleep at rest.", default = true },
  },

  api.def { "m3RopeDef", "A line of particles, from the first to the last.",
    point("from"), point("to", nil, { 4, 0, 0 }),
    { "float length", "Unstretched, in m; 0 is the distance between the ends. Any slack sags.",
      min = 0, limit = "M3_OFFSET_LIMIT" },
    { "int32_t segments", "One fewer than the particles.",
      default = 32, min = 1, max = "M3_MAX_SOFT_PARTICLES - 1" },
    stiffness("stiffness", "The pull that would double its length, in N.", 1e6),
    stiffness("bendStiffness", "The moment that curves it to a radius of 1 m, in N m^2.", 0.01),
  },
  api.op { "m3CreateRope", "Adds a rope.", code = 361, def, { "const m3RopeDef* rope" }, id },

  api.def { "m3ClothDef", "A level sheet: rows along z, each of particles along x.",
    point("position", "Of its middle."), rotation,
    extent("width", "Along x, in m.", 2), extent("length", "Along z, in m.", 2),
    side("columns", "The particles in a row.", 17), side("rows", "The rows.", 17),
    stiffness("stiffness", "Along its threads, in N/m.", 1e5),
    stiffness("shearStiffness", "Across them, in N/m.", 200),
    stiffness("bendStiffness", "In N m.", 0.001),
  },
  api.op { "m3CreateCloth", "Adds a cloth.", code = 362, def, { "const m3ClothDef* cloth" }, id },

  api.def { "m3JellyDef", "A solid block, whose particles count along x, then y, then z.",
    point("position", "Of its middle."), rotation,
    { "m3Vec3 halfExtents", "To the centres of the outer particles.",
      default = { 0.5, 0.5, 0.5 }, min = 0.001, limit = "0.5f * M3_OFFSET_LIMIT" },
    { "int32_t resolution", "The particles along its longest edge.",
      default = 6, min = 2, max = "M3_MAX_SOFT_PARTICLES" },
    stiffness("stiffness", "Young's modulus, in Pa.", 1e5),
  },
  api.op { "m3CreateJelly", "Adds a jelly.", code = 363, def, { "const m3JellyDef* jelly" }, id },

  api.struct { "m3SoftLink", "Two particles that keep their distance.",
    { "uint16_t particles[2]" },
  },
  api.struct { "m3SoftTetrahedron", "Four particles that keep their volume.",
    { "uint16_t particles[4]" },
  },
  api.def { "m3SoftMeshDef", "Any soft body, at rest as it is given.",
    { "const m3Pos3* particles", count = "particleCount", limit = "M3_POSITION_LIMIT" },
    { "int32_t particleCount", min = 0, max = "M3_MAX_SOFT_PARTICLES" },
    { "const m3SoftLink* links", "Beside the edges of the triangles and tetrahedra.",
      count = "linkCount" },
    { "int32_t linkCount", min = 0, max = "M3_MAX_CAPACITY" },
    { "const m3MeshTriangle* triangles", "Its skin, counter-clockwise from outside.",
      count = "triangleCount" },
    { "int32_t triangleCount", min = 0, max = "M3_MAX_CAPACITY" },
    { "const m3SoftTetrahedron* tetrahedra", count = "tetrahedronCount" },
    { "int32_t tetrahedronCount", min = 0, max = "M3_MAX_CAPACITY" },
    stiffness("stiffness", "Of each link and edge, in N/m.", 1e4),
    stiffness("bendStiffness", "Between two triangles that share an edge, in N/m.", 1),
    stiffness("volumeStiffness", "The bulk modulus of the tetrahedra, in Pa.", 1e5),
    pressure,
  },
  api.op { "m3CreateSoftBody", "Adds a soft body of any form.", code = 364,
    def, { "const m3SoftMeshDef* mesh" }, id,
  },
  api.op { "m3DestroySoftBody", "Removes it, and wakes what it held.", code = 365, soft },

  api.op { "m3SoftBody_Pin", "Fixes a particle where it is.", code = 366, soft, particle },
  api.op { "m3SoftBody_Attach",
    "Ties a particle to a body, both ways. On or next to a solid cell, it follows that cell.",
    code = 367, soft, particle, { "m3BodyId body" },
  },
  api.op { "m3SoftBody_Release", "Frees a particle from its pin or its body.", code = 368,
    soft, particle,
  },
  api.op { "m3SoftBody_SetParticle", "Puts a particle somewhere. One that is attached lets go.",
    code = 369, soft, particle, point("position"),
  },
  api.op { "m3SoftBody_ApplyImpulse", "Kicks a particle, on the next step.", code = 370,
    soft, particle, { "m3Vec3 impulse", "In N s.", limit = "M3_IMPULSE_LIMIT" },
  },
  api.op { "m3SoftBody_SetPressure", "Inflates or deflates a closed skin.", code = 371,
    soft, pressure,
  },

  api.query { "m3SoftBody_IsValid", "Whether an id names a soft body. Never a misuse.",
    returns = "bool", { "m3SoftBodyId softBody", unchecked = true },
  },
  api.query { "m3SoftBody_IsAwake", "Whether it is being stepped.", returns = "bool", soft },
  api.query { "m3SoftBody_IsPinned", "Whether a particle is fixed in the world.", returns = "bool",
    soft, particle,
  },
  api.query { "m3SoftBody_GetAttachedBody", "The body that a particle is tied to, or the null id.",
    returns = "m3BodyId", soft, particle,
  },
  api.query { "m3SoftBody_GetParticleCount", "Its particles.", returns = "int32_t", soft },
  api.query { "m3SoftBody_GetParticle", "Where a particle is.", returns = "m3Pos3",
    soft, particle,
  },
  api.query { "m3SoftBody_GetParticles", "Lists where its particles are. Returns the total.",
    returns = "int32_t", soft, { "m3Pos3* positions", count = "capacity" }, room,
  },
  api.query { "m3SoftBody_GetVelocities", "Lists their velocities. Returns the total.",
    returns = "int32_t", soft, { "m3Vec3* velocities", count = "capacity" }, room,
  },
  api.query { "m3SoftBody_GetLinks", "Lists its links. Returns the total.",
    returns = "int32_t", soft, { "m3SoftLink* links", count = "capacity" }, room,
  },
  api.query { "m3SoftBody_GetTriangles", "Lists its skin; a rope has none. Returns the total.",
    returns = "int32_t", soft, { "m3MeshTriangle* triangles", count = "capacity" }, room,
  },
  api.query { "m3SoftBody_GetBounds", "A box around its particles.", returns = "m3Bounds", soft },
  api.query { "m3SoftBody_GetMass", "In kg.", returns = "float", soft },
  api.query { "m3SoftBody_GetVolume", "What its skin encloses, in m^3, or 0 if that is open.",
    returns = "float", soft,
  },
  api.query { "m3SoftBody_GetPressure", "As it was set, in Pa.", returns = "float", soft },
  api.query { "m3SoftBody_GetRadius", "Of a particle, in m.", returns = "float", soft },
  api.query { "m3SoftBody_GetColor", "As its def gave it.", returns = "uint32_t", soft },
  api.query { "m3World_GetSoftBodies", "Lists the soft bodies in slot order. Returns the total.",
    returns = "int32_t", { "m3SoftBodyId* softBodies", count = "capacity" }, room,
  },
}
