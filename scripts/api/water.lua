local api = require "generator.dsl"

local water = { "m3WaterId water" }
local lower = { "m3Pos3 lower", "The box's least corner.",
  default = { -50, -10, -50 }, limit = "M3_POSITION_LIMIT" }
local upper = { "m3Pos3 upper", "Its greatest, which sets the level.",
  default = { 50, 0, 50 }, limit = "M3_POSITION_LIMIT" }
local density = { "float density", "In kg/m^3.",
  default = 1000, min = 0, limit = "M3_DENSITY_LIMIT" }
local flow = { "m3Vec3 flow", "The current, in m/s.", limit = "M3_SPEED_LIMIT" }

---@param name string
---@param doc string
---@return table
local function drag(name, doc)
  return { "float " .. name, doc, default = 1, min = 0, limit = "M3_RATIO_LIMIT" }
end

return api.topic {
  "Water: boxes of fluid that float, slow and carry what is in them.",

  api.id { "m3WaterId", "Names a box of water in its world. All zeros is the null id." },
  api.def { "m3WaterDef", "A box along the world's axes. Where two overlap, the lower slot counts.",
    lower, upper, density, flow,
    drag("drag", "Resists with this much of the displaced fluid's momentum each second."),
    drag("formDrag", "The coefficient of the drag that grows with the square of speed."),
    drag("waveDrag", "Scales the damping of bobbing and rolling at the surface."),
  },
  api.op { "m3CreateWater", "Adds a box of water, and wakes what is in it.", code = 400,
    { "const m3WaterDef* def" }, { "m3WaterId* id" },
  },
  api.op { "m3DestroyWater", "Removes it, and wakes what was in it.", code = 401, water },
  api.op { "m3Water_SetBounds", "Moves or resizes it, as for a tide or a flood.", code = 402,
    water, { lower[1], limit = lower.limit }, { upper[1], limit = upper.limit },
  },
  api.op { "m3Water_SetFlow", "Sets its current.", code = 403, water, flow },
  api.op { "m3Water_SetDensity", "Sets its density.", code = 404, water, density },

  api.query { "m3Water_IsValid", "Whether an id names water. Never a misuse.", returns = "bool",
    { "m3WaterId water", unchecked = true },
  },
  api.query { "m3Water_GetBounds", "Its box.", returns = "m3Bounds", water },
  api.query { "m3Water_GetFlow", "Its current, in m/s.", returns = "m3Vec3", water },
  api.query { "m3Water_GetDensity", "Its density, in kg/m^3.", returns = "float", water },
  api.query { "m3World_GetWaters", "Lists the boxes of water in slot order. Returns the total.",
    returns = "int32_t",
    { "m3WaterId* waters", count = "capacity" }, { "int32_t capacity", min = 0 },
  },
  api.query { "m3World_GetWaterAt", "The water that a point is in, or the null id.",
    returns = "m3WaterId", { "m3Pos3 point", limit = "M3_POSITION_LIMIT" },
  },
  api.query { "m3Body_GetSubmergedVolume",
    "The water that its shapes displace, in m^3. Zero for a static body.",
    returns = "float", { "m3BodyId body" },
  },
}
