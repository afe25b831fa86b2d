local api = require "generator.dsl"

return api.topic {
  "The debris budget, which removes bodies that were made for fragments.",

  api.op { "m3World_SetDebrisBudget", "Sets the budget, which the next step applies.", code = 290,
    { "const m3DebrisBudget* def" },
  },
  api.query { "m3World_GetDebrisBudget", "The budget.", returns = "m3DebrisBudget" },
  api.op { "m3World_TrimDebris", "Applies the budget now, as each step does at its end.",
    code = 291,
  },
  api.op { "m3Body_SetDebris", "Puts a body under the budget, from now, or takes it out.",
    code = 292, { "m3BodyId body" }, { "bool isDebris" },
  },
  api.query { "m3Body_IsDebris", "Whether the budget may remove it.", returns = "bool",
    { "m3BodyId body" },
  },
}
