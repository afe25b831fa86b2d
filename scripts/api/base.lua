local api = require "generator.dsl"

local offset = "M3_OFFSET_LIMIT"

return api.topic {
  "The plain types of the hand-written base.h.",

  api.enum { "m3Result", "What a call that can fail returns.", external = true },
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
