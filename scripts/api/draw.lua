local api = require "generator.dsl"

local color, context = { "uint32_t color", "0xRRGGBB." }, { "void* context", host = true }

return api.topic {
  "Debug drawing: a world as lines and points, for any renderer.",

  api.callback { "m3DrawLineFn", "Draws a line. It may read the world, but not change it.",
    returns = "void", { "m3Pos3 from" }, { "m3Pos3 to" }, color, context,
  },
  api.callback { "m3DrawPointFn", "Draws a point. It may read the world, but not change it.",
    returns = "void", { "m3Pos3 point" }, color, context,
  },
  api.def { "m3DrawDef", "What to draw, and where to.",
    { "m3DrawLineFn* drawLine", "Null for no lines.", host = true },
    { "m3DrawPointFn* drawPoint", "Null for no points.", host = true },
    context,
    { "m3Pos3 center", "Only what is near it is drawn.", limit = "M3_POSITION_LIMIT" },
    { "float range", "How near, along each axis, in m.",
      default = 1000, min = 0, limit = "M3_STATIC_EXTENT_LIMIT" },
    { "bool shapes", "Outlines, coloured by the body's type and sleep.", default = true },
    { "bool bounds", "Each shape's box." },
    { "bool centers", "The axes of each dynamic body, at its centre of mass." },
    { "bool contacts", "Each point of contact, and its normal." },
    { "bool joints", "Lines from each body's centre through the joint's two anchors." },
  },
  api.query { "m3World_Draw", "Draws the enabled bodies, in slot order.", returns = "m3Result",
    { "const m3DrawDef* def" },
  },
}
