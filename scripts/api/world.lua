local api = require "generator.dsl"

local speed = "M3_SPEED_LIMIT"

-- Each setting is a field of the def and the argument of its setter.
local gravity = { "m3Vec3 gravity", "In m/s^2.",
  default = { 0, -10, 0 }, limit = "M3_ACCELERATION_LIMIT" }
local wind = { "m3Vec3 wind", "The air's velocity, in m/s. It carries soft bodies and smoke.",
  limit = speed }
local contact_hertz = { "float contactHertz", "Contact stiffness; doubled against static bodies.",
  default = 30, above = 0, limit = "M3_FREQUENCY_LIMIT" }
local contact_damping = { "float contactDampingRatio", "1 is critical damping.",
  default = 10, min = 0, limit = "M3_RATIO_LIMIT" }
local contact_push = { "float contactPushSpeed", "The fastest that overlap is undone, in m/s.",
  default = 3, min = 0, limit = speed }
local restitution = { "float restitutionThreshold", "Slower impacts do not bounce, in m/s.",
  default = 1, min = 0, limit = speed }
local hit = { "float hitEventThreshold", "Slower impacts are no hits, in m/s.",
  default = 1, min = 0, limit = speed }
local max_linear = { "float maxLinearSpeed", "In m/s.", default = 400, above = 0, limit = speed }
local max_angular = { "float maxAngularSpeed", "In rad/s.",
  default = 800, above = 0, limit = speed }

local dt = { "float dt", "In seconds.",
  default = 1 / 60, min = "M3_MIN_TIME_STEP", max = "M3_MAX_TIME_STEP" }
local substeps = { "int32_t substeps", "More make stacks steadier.",
  default = 4, min = 1, max = "M3_MAX_SUBSTEPS" }

---@param name string
---@param doc string
---@param default integer
---@param min integer
---@return table
local function capacity(name, doc, default, min)
  return { "int32_t " .. name, doc, default = default, min = min }
end

return api.topic {
  "Worlds: making them, stepping them and their settings.",

  api.constant { "M3_MIN_TIME_STEP", "The shortest step, in seconds.", value = "1e-4f" },
  api.constant { "M3_MAX_TIME_STEP", "The longest step, in seconds.", value = "10.0f" },
  api.constant { "M3_MAX_SUBSTEPS", "The most substeps in a step.", value = "256" },
  api.constant { "M3_MAX_CAPACITY", "The most that any pool holds.", value = "(1 << 26)" },
  api.constant { "M3_MAX_WATERS", "The most that waterCapacity may be.", value = "1024" },

  api.enum { "m3Simd", "A back end of the solver. All give the same bits.",
    { "m3_simdAuto", "auto", "The widest that the processor runs." },
    { "m3_simdScalar", "scalar" },
    { "m3_simdSse2", "sse2" },
    { "m3_simdAvx2", "avx2" },
    { "m3_simdNeon", "neon" },
  },

  api.def { "m3DebrisBudget", "Limits on the bodies that are made for fragments. None by default.",
    cookie = false,
    { "int32_t maxBodies", "Past this many, the least noticeable go.", default = 0x7fffffff,
      min = 0 },
    { "float lifetime", "In seconds of steps; 0 is for ever.", min = 0, limit = "M3_FORCE_LIMIT" },
    { "int32_t minCells", "A piece of fewer cells goes.", min = 0 },
    { "double killY", "A piece whose centre of mass is lower goes.",
      default = "-M3_POSITION_LIMIT", limit = "M3_POSITION_LIMIT" },
  },

  api.def { "m3WorldDef", "What a world is made from. Its pools never grow.",
    gravity, wind, contact_hertz, contact_damping, contact_push, restitution, hit,
    max_linear, max_angular,
    { "bool enableSleep", "Bodies at rest fall asleep.", default = true },
    { "bool enableContinuous", "Fast bodies are swept.", default = true },
    { "m3DebrisBudget debris" },

    capacity("bodyCapacity", "The most bodies.", 1024, 1),
    capacity("shapeCapacity", "The most shapes.", 2048, 1),
    capacity("jointCapacity", "The most joints.", 64, 0),
    capacity("pairCapacity", "The most pairs of nearby shapes; 0 is 8 a shape.", 0, 0),
    capacity("manifoldCapacity", "Manifolds beyond each pair's first; 0 is an eighth of the pairs "
      .. "and 2 for each brick, or half the pairs if that is fewer.", 0, 0),
    capacity("voxelCapacity", "The most chunks.", 4, 0),
    capacity("volumeCapacity", "The most volumes. More than shapeCapacity cost nothing.", 240, 0),
    capacity("fragmentCapacity", "The most fragments reported between two steps.", 256, 0),
    capacity("recipeCapacity", "The most cells listed for those fragments.", 8192, 0),
    capacity("brickCapacity", "The most bricks of volumes that are neither empty nor uniform.",
      512, 0),
    capacity("meshCapacity", "The most meshes and height fields. Equal ones count once.", 64, 0),
    capacity("pinCapacity", "The most pins.", 64, 0),
    capacity("fireCapacity", "The most flames.", 64, 0),
    capacity("smokeCapacity", "The most particles of smoke and dust.", 256, 0),
    { "int32_t stressCapacity", "The most bricks, or separate groups in them, of one structure.",
      default = 48, min = 0, max = 1 << 22 },
    capacity("characterCapacity", "The most characters. Each takes a body and a shape.", 16, 0),
    capacity("vehicleCapacity", "The most vehicles.", 4, 0),
    capacity("softBodyCapacity", "The most soft bodies.", 8, 0),
    capacity("softParticleCapacity", "The most particles, in all soft bodies.", 512, 0),
    capacity("softElementCapacity", "The most links, bends, tetrahedra and triangles.", 6144, 0),
    capacity("softAnchorCapacity", "The most particles that are attached to bodies.", 48, 0),
    { "int32_t waterCapacity", "The most boxes of water.",
      default = 8, min = 0, max = "M3_MAX_WATERS" },

    { "m3Simd simd", "One that the processor lacks is refused." },
    { "int32_t workerCount", "The most tasks that share a step, the caller included.",
      default = 1, min = 1, max = "M3_MAX_WORKERS" },
    { "m3EnqueueTaskFn* enqueueTask", "Without it, the caller does all the work.", host = true },
    { "m3FinishTaskFn* finishTask", "Goes with enqueueTask.", host = true },
    { "void* userTaskContext", "Handed to both.", host = true },
    { "m3Allocator allocator", "The source of all the world's memory.", host = true },
    { "m3Error* error", "If set, it learns why the world was not made.", host = true },
  },

  api.struct { "m3Counters", "What a world holds now, then totals over its life.",
    { "int32_t bodyCount" },
    { "int32_t awakeBodyCount" },
    { "int32_t shapeCount" },
    { "int32_t contactCount" },
    { "int32_t jointCount" },
    { "uint64_t misuseCount", "Calls that a correct program never makes." },
    { "uint64_t pairsDropped", "Pairs past pairCapacity, once for each step." },
    { "uint64_t manifoldsDropped", "Manifolds past manifoldCapacity, once for each step." },
    { "uint64_t fragmentsDropped", "Fragments removed but not reported." },
    { "uint64_t fragmentsUnspawned", "Fragments that no body was made for." },
    { "uint64_t voxelEditsRefused", "Edits that had no room." },
    { "uint64_t voxelCarvesDropped", "Carves of a blast that had no room." },
    { "uint64_t softTouchesDropped", "Touches past the four for each particle of a soft body." },
    { "uint64_t firesDropped", "Flames past fireCapacity, once for each try." },
    { "uint64_t smokeDropped", "Particles past smokeCapacity." },
    { "uint64_t structuresSkipped", "Analyses of stress that had no room, or no answer." },
    { "uint64_t heldPushRetakeCount",
      "Pushes of a character or a soft body that only a double could hold. Wheels use forces." },
  },
  api.struct { "m3Profile", "The last step's wall time, in milliseconds.",
    { "float step", "The whole step." },
    { "float serial", "The part of the whole that more workers cannot shorten." },
    { "float pairs" },
    { "float collide" },
    { "float solve" },
    { "float finalize" },
    { "float continuous" },
    { "float sleep" },
    { "float stress" },
  },
  api.struct { "m3MemoryUsage", "What a world has asked of its allocator, in bytes.",
    { "size_t persistentBytes", "Pools, tables and geometry." },
    { "size_t scratchCapacity", "Set aside for the step's own use." },
    { "size_t usedBytes", "The part of the persistent bytes that holds the world's state now." },
  },

  api.call { "m3CreateWorld", "Makes a world, or sets it to null.", returns = "m3Result",
    { "const m3WorldDef* def" }, { "m3World** world" },
  },
  api.call { "m3DestroyWorld", "Frees a world and all that is in it. Null is ignored.",
    returns = "void", { "m3World* world", host = true },
  },
  api.call { "m3World_GetLastError", "The latest refusal. The pointer lasts as long as the world.",
    returns = "const m3Error*", { "const m3World* world" },
  },
  api.call { "m3World_ReportMisuse", "Counts a misuse that a binding found by itself.",
    returns = "void", { "const m3World* world" }, { "const char* message", optional = true },
  },

  api.op { "m3World_Step", "Advances the world.", code = 1, dt, substeps },
  api.op { "m3World_StepWithVetoes",
    "A step that asks no callback, and leaves out the contacts of these pairs of shapes.",
    code = 10, sharesArguments = true,
    dt, substeps,
    { "const m3ShapeId* shapes", "Two for each pair.", count = "shapeCount" },
    { "int32_t shapeCount", min = 0 },
  },
  api.op { "m3World_RebuildBroadphase", "Balances the broad phase. No result changes.", code = 2 },

  api.op { "m3World_SetGravity", "Sets gravity.", code = 3, gravity },
  api.op { "m3World_SetWind", "Sets the wind.", code = 360, wind },
  api.op { "m3World_SetContactTuning", "Sets how contacts undo overlap.", code = 4,
    contact_hertz, contact_damping, contact_push,
  },
  api.op { "m3World_SetRestitutionThreshold", "Sets the slowest impact that bounces.", code = 5,
    restitution,
  },
  api.op { "m3World_SetHitEventThreshold", "Sets the slowest impact that is a hit.", code = 11,
    hit,
  },
  api.op { "m3World_SetMaxLinearSpeed", "Sets the cap on speed.", code = 6, max_linear },
  api.op { "m3World_SetMaxAngularSpeed", "Sets the cap on spin.", code = 7, max_angular },
  api.op { "m3World_EnableSleep", "Allows sleep, or wakes every body.", code = 8,
    { "bool enable" },
  },
  api.op { "m3World_EnableContinuous", "Turns the sweep of fast bodies on or off.", code = 9,
    { "bool enable" },
  },

  api.query { "m3World_GetGravity", "Gravity, in m/s^2.", returns = "m3Vec3" },
  api.query { "m3World_GetWind", "The wind, in m/s.", returns = "m3Vec3" },
  api.query { "m3World_GetContactHertz", "Contact stiffness, in Hz.", returns = "float" },
  api.query { "m3World_GetContactDampingRatio", "Contact damping.", returns = "float" },
  api.query { "m3World_GetContactPushSpeed", "The cap on push-out, in m/s.", returns = "float" },
  api.query { "m3World_GetRestitutionThreshold", "The slowest bounce, in m/s.", returns = "float" },
  api.query { "m3World_GetHitEventThreshold", "The slowest hit, in m/s.", returns = "float" },
  api.query { "m3World_GetMaxLinearSpeed", "The cap on speed, in m/s.", returns = "float" },
  api.query { "m3World_GetMaxAngularSpeed", "The cap on spin, in rad/s.", returns = "float" },
  api.query { "m3World_IsSleepEnabled", "Whether bodies may sleep.", returns = "bool" },
  api.query { "m3World_IsContinuousEnabled", "Whether fast bodies are swept.", returns = "bool" },

  api.query { "m3World_GetStepCount", "The steps taken so far.", returns = "uint64_t" },
  api.query { "m3World_GetSimd", "The back end that runs.", returns = "m3Simd" },
  api.query { "m3World_GetCounters", "The counters, which no snapshot or hash holds.",
    returns = "m3Counters" },
  api.query { "m3World_GetProfile", "Where the last step's time went.", returns = "m3Profile" },
  api.query { "m3World_GetMemoryUsage", "The memory set aside.", returns = "m3MemoryUsage" },
}
