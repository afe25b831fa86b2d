local api = require "generator.dsl"

local offset, effort, speed = "M3_OFFSET_LIMIT", "M3_FORCE_LIMIT", "M3_SPEED_LIMIT"
local x_axis, y_axis, z_axis = { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 }

---@param name string
---@param doc? string
---@return table
local function coordinate(name, doc)
  return { "float " .. name, doc, limit = offset }
end

---@param name string
---@param doc string
---@return table
local function length(name, doc)
  return { "float " .. name, doc, min = 0, limit = offset }
end

---@param name string
---@param doc string
---@return table
local function budget(name, doc)
  return { "float " .. name, doc, min = 0, limit = effort }
end

local joint, enable = { "m3JointId joint" }, { "bool enable" }
local break_force = budget("breakForce", "A greater reaction breaks it, in N; 0 is never.")
local break_torque = budget("breakTorque", "Likewise, in N m.")

local enable_limit = { "bool enableLimit" }
local lower_angle = coordinate("lowerAngle", "From -pi up.")
local upper_angle = coordinate("upperAngle", "Up to pi.")
local lower_translation = coordinate "lowerTranslation"
local upper_translation = coordinate "upperTranslation"

local enable_motor = { "bool enableMotor" }
local motor_speed = { "float motorSpeed", "Of B against A, in rad/s or m/s.", limit = speed }
local max_motor_effort = budget("maxMotorEffort", "In N m or N.")

local enable_spring = { "bool enableSpring" }
local hertz = { "float hertz", "The spring's frequency.",
  default = 1, min = 0, limit = "M3_FREQUENCY_LIMIT" }
local damping_ratio = { "float dampingRatio", "1 is critical damping.",
  min = 0, limit = "M3_RATIO_LIMIT" }
local target_translation = coordinate("targetTranslation", "Where the spring rests.")

local cone_angle = { "float coneAngle", "The most that the axes part, up to pi.",
  min = 0, limit = offset }
local steering_angle = coordinate("steeringAngle", "About the suspension, within pi / 2.")
local max_steering_torque = budget("maxSteeringTorque", "In N m.")
local target_position = { "m3Vec3 targetPosition", "Of B's anchor from A's, in A's frame.",
  limit = offset }
local target_rotation = { "m3Quat targetRotation", "Of B, in A's frame." }
local max_force, max_torque = budget("maxForce", "In N."), budget("maxTorque", "In N m.")
local ratio = { "float ratio", "Not zero.", default = 1, limit = "M3_RATIO_LIMIT" }

---@param name string
---@return table
local function freedom(name)
  return { "m3AxisRange " .. name }
end

-- Each type: its name, what it holds, its default axes, and the rest of its def.
local types = {
  { "Spherical", "Holds two points together.", z_axis, z_axis,
    { "bool enableLimit", "On the twist about the axes." }, lower_angle, upper_angle,
    { "bool enableCone" }, cone_angle, enable_spring, hertz, damping_ratio },
  { "Revolute", "A hinge: leaves one turn, about the axes.", z_axis, z_axis,
    enable_limit, lower_angle, upper_angle, enable_motor, motor_speed, max_motor_effort,
    enable_spring, hertz, damping_ratio, coordinate("targetAngle", "Where the spring rests.") },
  { "Prismatic", "A slider: leaves one translation, along the axes.", x_axis, x_axis,
    enable_limit, lower_translation, upper_translation, enable_motor, motor_speed, max_motor_effort,
    enable_spring, hertz, damping_ratio, target_translation },
  { "Weld", "Holds the relative pose that the bodies have when it is made.", x_axis, x_axis },
  { "Distance", "Holds the anchors at a length, or within a range: a rod, a spring or a rope.",
    x_axis, x_axis,
    length("length", "Of the rod, or of the spring at rest; 0 is the anchors' present distance."),
    length("minLength", "Above 0, either bound frees the length within the range."),
    length("maxLength", "0 is no bound."), enable_spring, hertz, damping_ratio },
  { "Generic", "Locks, frees or limits each of six axes. Its x is A's axis.", x_axis, x_axis,
    { "m3Vec3 localNormalA", "Its y, in A's frame.", default = y_axis, limit = offset },
    freedom "linearX", freedom "linearY", freedom "linearZ",
    freedom "angularX", freedom "angularY", freedom "angularZ",
    enable_motor, { "m3JointAxis motorAxis" }, motor_speed, max_motor_effort },
  { "Wheel", "B slides along A's axis, the suspension, and spins about its own, the axle.",
    y_axis, z_axis,
    enable_limit, lower_translation, upper_translation, enable_motor, motor_speed, max_motor_effort,
    { "bool enableSpring", default = true }, hertz,
    { "float dampingRatio", damping_ratio[2], default = 0.7, min = 0, limit = "M3_RATIO_LIMIT" },
    target_translation, { "bool enableSteering" }, steering_angle, max_steering_torque },
  { "Filter", "Holds nothing, and only keeps the bodies from colliding.", x_axis, x_axis },
  { "Parallel", "Holds the two axes parallel.", z_axis, z_axis },
  { "Motor", "Drives B to a pose against A, within a force and a torque.", x_axis, x_axis,
    target_position, target_rotation, max_force, max_torque, enable_spring, hertz, damping_ratio },
  { "Gear", "Holds spinA + ratio * spinB at zero, each about its own axis.", z_axis, z_axis,
    ratio },
  { "Pulley", "Holds lengthA + ratio * lengthB as it is when the joint is made.", x_axis, x_axis,
    { "m3Pos3 groundAnchorA", "Where A's length starts, in the world.",
      limit = "M3_POSITION_LIMIT" },
    { "m3Pos3 groundAnchorB", limit = "M3_POSITION_LIMIT" }, ratio },
}

local joint_type = { "m3JointType", "What a joint holds." }
for _, entry in ipairs(types) do
  table.insert(joint_type, { ("m3_%sJoint"):format(entry[1]:lower()), entry[1]:lower() })
end

local topic = api.topic {
  "Joints: what holds two bodies together. Angles are zero in the pose that a joint is made in.",

  api.id { "m3JointId", "Names a joint in its world. All zeros is the null id." },
  api.enum(joint_type),
  api.enum { "m3JointAxis", "One of a generic joint's six axes.",
    { "m3_angularXAxis", "angular_x" }, { "m3_angularYAxis", "angular_y" },
    { "m3_angularZAxis", "angular_z" }, { "m3_linearXAxis", "linear_x" },
    { "m3_linearYAxis", "linear_y" }, { "m3_linearZAxis", "linear_z" },
  },
  api.enum { "m3AxisMode", "What a generic joint does with an axis.",
    { "m3_lockedAxis", "locked" }, { "m3_freeAxis", "free" }, { "m3_limitedAxis", "limited" },
  },
  api.struct { "m3AxisRange", "How far a generic joint lets an axis move, in m or rad.",
    { "m3AxisMode mode" }, coordinate "lower", coordinate "upper",
  },
}

---@param items api.Item[]
local function add(items)
  table.move(items, 1, #items, #topic.items + 1, topic.items)
end

for i, entry in ipairs(types) do
  local name = entry[1]
  add {
    api.def { ("m3%sJointDef"):format(name), entry[2],
      { "m3BodyId bodyIdA" }, { "m3BodyId bodyIdB" },
      { "m3Vec3 localAnchorA", "From A's origin, in its frame.", limit = offset },
      { "m3Vec3 localAnchorB", limit = offset },
      { "m3Vec3 localAxisA", "In A's frame, of any length.", default = entry[3], limit = offset },
      { "m3Vec3 localAxisB", default = entry[4], limit = offset },
      { "bool collideConnected", "The two bodies still collide." },
      break_force, break_torque, table.unpack(entry, 5),
    },
    api.op { ("m3Create%sJoint"):format(name), ("Makes a %s joint."):format(name:lower()),
      code = 199 + i, { ("const m3%sJointDef* def"):format(name) }, { "m3JointId* id" },
    },
  }
end

add {
  api.op { "m3DestroyJoint", "Removes a joint, and wakes its bodies.", code = 212, joint },

  api.op { "m3Joint_EnableLimit", "Turns its limit on or off.", code = 213, joint, enable },
  api.op { "m3Joint_SetLimits", "Sets the range of its angle, translation or length.", code = 214,
    joint, coordinate "lower", coordinate "upper",
  },
  api.op { "m3Joint_EnableMotor", "Turns its motor on or off.", code = 215, joint, enable },
  api.op { "m3Joint_SetMotorSpeed", "Sets the speed that its motor aims for.", code = 216,
    joint, motor_speed,
  },
  api.op { "m3Joint_SetMaxMotorEffort", "Sets its motor's greatest torque or force.", code = 217,
    joint, max_motor_effort,
  },
  api.op { "m3Joint_EnableSpring", "Turns its spring on or off.", code = 218, joint, enable },
  api.op { "m3Joint_SetSpring", "Tunes its spring.", code = 219, joint, hertz, damping_ratio },
  api.op { "m3Joint_SetSpringTarget", "Sets where a hinge's, slider's or wheel's spring rests.",
    code = 220, joint, coordinate "target",
  },
  api.op { "m3Joint_SetLength", "Sets a rod's or a spring's length, or winches a rope.", code = 221,
    joint, length("length", "In m."),
  },
  api.op { "m3Joint_EnableCone", "Turns a spherical joint's cone on or off.", code = 230,
    joint, enable,
  },
  api.op { "m3Joint_SetConeAngle", "Sets how wide its cone is.", code = 222, joint, cone_angle },
  api.op { "m3Joint_SetSteering", "Turns a wheel's steering on, and aims it.", code = 223,
    joint, steering_angle, max_steering_torque,
  },
  api.op { "m3Joint_SetTarget", "Sets the pose that a motor joint drives to.", code = 224,
    joint, target_position, target_rotation,
  },
  api.op { "m3Joint_SetBudgets", "Sets the most that a motor joint exerts.", code = 225,
    joint, max_force, max_torque,
  },
  api.op { "m3Joint_SetRatio", "Sets a gear's or a pulley's ratio, from the present pose on.",
    code = 226, joint, ratio,
  },
  api.op { "m3Joint_SetAxisRange", "Locks, frees or limits an axis of a generic joint.", code = 227,
    joint, { "m3JointAxis axis" }, freedom "range",
  },
  api.op { "m3Joint_SetBreakLimits", "Sets the reactions that break it.", code = 228,
    joint, break_force, break_torque,
  },
  api.op { "m3Joint_SetCollideConnected", "Lets its bodies collide, or not.", code = 229,
    joint, { "bool collide" },
  },

  api.query { "m3Joint_IsValid", "Whether an id names a joint. Never a misuse.", returns = "bool",
    { "m3JointId joint", unchecked = true },
  },
  api.query { "m3Joint_GetType", "What it holds.", returns = "m3JointType", joint },
  api.query { "m3Joint_GetBodyA", "Its first body.", returns = "m3BodyId", joint },
  api.query { "m3Joint_GetBodyB", "Its second body.", returns = "m3BodyId", joint },
  api.query { "m3Joint_GetAnchorA", "Its anchor on A, in the world.", returns = "m3Pos3", joint },
  api.query { "m3Joint_GetAnchorB", "Its anchor on B, in the world.", returns = "m3Pos3", joint },
  api.query { "m3Joint_GetReactionForce", "Its force on B as the last step ended, in N.",
    returns = "m3Vec3", joint },
  api.query { "m3Joint_GetReactionTorque", "Its torque on B about the anchor, in N m.",
    returns = "m3Vec3", joint },
  api.query { "m3Joint_GetAngle", "B's turn against A about the axis or the axle, within pi.",
    returns = "float", joint },
  api.query { "m3Joint_GetSwingAngle", "The angle between its axes.", returns = "float", joint },
  api.query { "m3Joint_GetSteeringAngle", "How far a wheel is steered.", returns = "float", joint },
  api.query { "m3Joint_GetTranslation",
    "B's travel along A's axis; a distance joint's present length; a pulley's length on B's side.",
    returns = "float", joint },
  api.query { "m3Joint_GetLength", "The length that a distance joint is set to.",
    returns = "float", joint },
  api.query { "m3Joint_GetMotorSpeed", "The speed that its motor aims for.",
    returns = "float", joint },
  api.query { "m3Joint_GetMotorEffort", "Its motor's torque or force as the last step ended.",
    returns = "float", joint },
  api.query { "m3Joint_IsLimitEnabled", "Whether its limit is on.", returns = "bool", joint },
  api.query { "m3Joint_IsMotorEnabled", "Whether its motor is on.", returns = "bool", joint },
  api.query { "m3Joint_IsSpringEnabled", "Whether its spring is on.", returns = "bool", joint },
  api.query { "m3Body_GetJoints", "Lists its joints in slot order. Returns the total.",
    returns = "int32_t", { "m3BodyId body" },
    { "m3JointId* joints", count = "capacity" }, { "int32_t capacity", min = 0 },
  },
  api.query { "m3World_GetJoints", "Lists the joints in slot order. Returns the total.",
    returns = "int32_t",
    { "m3JointId* joints", count = "capacity" }, { "int32_t capacity", min = 0 },
  },

  api.enum { "m3BreakCause", "Why a joint broke.",
    { "m3_overloadBreak", "overload", "Its reaction passed a limit." },
    { "m3_lostCellBreak", "lost_cell", "A cell that it was anchored in is gone." },
  },
  api.struct { "m3JointEvent", "A joint that broke. It is destroyed, so its id is stale.",
    joint, { "m3BodyId bodyA" }, { "m3BodyId bodyB" }, { "m3BreakCause cause" },
    { "m3Vec3 force", "The reaction that it would have needed; zero for a lost cell." },
    { "m3Vec3 torque" },
  },
  api.struct { "m3JointEvents", "The last step's broken joints.",
    { "const m3JointEvent* events", count = "count" }, { "int32_t count" },
  },
  api.query { "m3World_GetJointEvents", "The joints that broke in the last step.",
    returns = "m3JointEvents" },
}

return topic
