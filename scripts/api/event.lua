local api = require "generator.dsl"

return api.topic {
  "What the last step did. The arrays last until the next step or restore.",

  api.struct { "m3MoveEvent", "A body that the step moved.",
    { "m3BodyId body" },
    { "m3Pos3 position" },
    { "m3Quat rotation" },
    { "bool fellAsleep" },
  },
  api.struct { "m3MoveEvents", "The last step's moves.",
    { "const m3MoveEvent* events", count = "count" }, { "int32_t count" },
  },
  api.enum { "m3TouchType", "Whether two shapes met or parted.",
    { "m3_touchBegin", "begin" },
    { "m3_touchEnd", "end" },
  },
  api.struct { "m3ContactEvent", "Two shapes that met or parted. The ids may be stale by now.",
    { "m3TouchType type" },
    { "m3ShapeId shapeA" },
    { "m3ShapeId shapeB" },
    { "m3BodyId bodyA" },
    { "m3BodyId bodyB" },
  },
  api.struct { "m3ContactEvents", "The last step's meetings and partings.",
    { "const m3ContactEvent* events", count = "count" }, { "int32_t count" },
  },

  api.query { "m3World_GetMoveEvents", "The bodies that moved.", returns = "m3MoveEvents" },
  api.query { "m3World_GetContactEvents", "The contacts that began or ended.",
    returns = "m3ContactEvents" },
}
