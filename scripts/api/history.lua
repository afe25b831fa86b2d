local api = require "generator.dsl"

local world = { "m3World* world", host = true }
local data, size = { "const void* data", count = "size" }, { "size_t size" }

return api.topic {
  "Hashes, snapshots and the journal.",

  api.constant { "M3_SIMULATION_REVISION",
    "Rises with each release in which the same calls may give other bits.", value = "1" },

  api.struct { "m3BodyDifference", "How a body differs between two worlds.",
    { "m3BodyId body" },
    { "char name[32]", "The body's name." },
    { "char field[32]", "The first of its fields that differs, or `exists`." },
    { "int32_t width", "How many numbers the field has, at most four of which follow." },
    { "double a[4]", "The field in the first world." },
    { "double b[4]", "The field in the second." },
    { "double distance", "Between its two positions, in m; infinite if it is in only one world." },
  },

  api.query { "m3World_Hash", "A hash of the state, without names, tags or the step count.",
    returns = "uint64_t" },
  api.query { "m3World_Compare", "Lists the bodies that differ, farthest first. Returns the total.",
    returns = "int32_t",
    { "const m3World* other" },
    { "m3BodyDifference* differences", count = "capacity" }, { "int32_t capacity", min = 0 },
  },

  api.query { "m3World_GetSnapshotSize", "The bytes that a snapshot takes now.",
    returns = "size_t" },
  api.query { "m3World_Snapshot", "Writes the state, or nothing if the buffer is too small.",
    returns = "m3Result",
    { "void* buffer", count = "size" }, size, { "size_t* written" },
  },
  api.op { "m3World_Restore",
    "Goes back to a snapshot that fits the world's capacities, and clears the events.",
    code = 32, data, size,
  },
  api.call { "m3CreateWorldFromSnapshot",
    "Makes a world with a snapshot's state and capacities. The def gives the rest.",
    returns = "m3Result", { "const m3WorldDef* def" }, data, size, { "m3World** world" },
  },

  api.call { "m3World_StartJournal", "Writes each op that succeeds from now on into a buffer.",
    returns = "m3Result", world, { "void* buffer", count = "capacity" }, { "size_t capacity" },
  },
  api.callback { "m3WriteFn", "Takes the next bytes of a stream. False means that it could not.",
    returns = "bool", data, size, { "void* context", host = true },
  },
  api.call { "m3World_StartJournalStream", "Starts a journal whose tape goes to a callback.",
    returns = "m3Result",
    world, { "m3WriteFn* write", host = true }, { "void* context", host = true },
  },
  api.call { "m3World_StopJournal",
    "Ends the tape and gives its size. A tape that ran out of room is m3_errorCapacity.",
    returns = "m3Result", world, { "size_t* size", optional = true },
  },
  api.call { "m3World_ReplayJournal",
    "Applies a tape's ops, all or none, to a world in the state that the tape began in.",
    returns = "m3Result", world, data, size,
  },
}
