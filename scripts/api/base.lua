local api = require "generator.dsl"

local offset = "M3_OFFSET_LIMIT"

-- base.h is written by hand, so that the lowest folders need nothing generated. Its results count
-- down from 0.
return api.topic {
  "Results, plain types, and the hooks for memory and threads.",

  api.enum { "m3Result", "What a call that can fail returns.", external = true,
    { "m3_success", "success" },
    { "m3_errorInvalid", "invalid", "A null pointer, a NaN, or a value outside its domain." },
    { "m3_errorLimit", "limit", "A value past one of the magnitude limits." },
    { "m3_errorCapacity", "capacity", "A full pool or buffer, or an allocator that refused." },
    { "m3_errorStale", "stale", "An id that names nothing." },
    { "m3_errorState", "state", "A call that the object's present state does not allow." },
    { "m3_errorFormat", "format", "Stored bytes that are cut short or damaged." },
    { "m3_errorVersion", "version", "Stored bytes from another release." },
    { "m3_errorMismatch", "mismatch", "A replay that left its recording." },
  },
  api.struct { "m3Mat3", "A matrix, by columns.", external = true,
    { "m3Vec3 cx" }, { "m3Vec3 cy" }, { "m3Vec3 cz" },
  },
  api.struct { "m3Pose", "A place and an orientation in the world.", external = true,
    { "m3Pos3 position", limit = "M3_POSITION_LIMIT" },
    { "m3Quat rotation" },
  },
  api.struct { "m3Bounds", "A box along the world's axes.", external = true,
    { "m3Pos3 lower", limit = "M3_CAST_LIMIT" },
    { "m3Pos3 upper", limit = "M3_CAST_LIMIT" },
  },
  api.struct { "m3Sphere", "A ball.", external = true,
    { "m3Vec3 center", limit = offset },
    { "float radius", above = 0, limit = offset },
  },
  api.struct { "m3Capsule", "The points within `radius` of a segment.", external = true,
    { "m3Vec3 center1", limit = offset },
    { "m3Vec3 center2", limit = offset },
    { "float radius", above = 0, limit = offset },
  },
  api.struct { "m3Plane", "Solid where dot(normal, p) < offset.", external = true,
    { "m3Vec3 normal", limit = offset, default = { 0, 1, 0 } },
    { "float offset", limit = "M3_STATIC_EXTENT_LIMIT" },
  },
  api.opaque { "m3Allocator", "Where memory comes from.", external = true },
  api.opaque { "m3TaskFn", "A share of a step's work.", external = true },
  api.opaque { "m3EnqueueTaskFn", "Has a task run once, on any thread.", external = true },
  api.opaque { "m3FinishTaskFn", "Returns when a task has run.", external = true },
}
