-- What a viewer's tools do. They arrive as input and run in the sandbox, so they are recorded and
-- rewound with the rest, and their fragments meet the scene's own recipe.

local grip_rate = 12 -- 1/s: the share of the gap to the target that a held point closes
local grip_gain = 0.3 -- of the error in velocity, in a step; under 1/3, so a rod's end is stable
local grip_acceleration = 200 -- m/s^2 at most
local grip_spin_kept = 0.9 -- in a step

return function(mortar, core)
  local tools, use = {}, {}
  local grips = {} -- by the name of the hand

  for _, name in ipairs { "carve", "ignite", "extinguish" } do
    use[name] = function(world, fields) return world[name](world, fields) end
  end

  function use.blast(world, fields)
    return world:blast(core.copy({ voxel_carve = 1, impulse_per_area = 4000 }, fields))
  end

  function use.throw(world, fields)
    local body = world:add_body {
      type = "dynamic", position = fields.position, linear_velocity = fields.velocity,
      enable_bullet = true,
    }
    return body and body:add_sphere { radius = fields.radius or 0.2,
      density = fields.density or 7800 }
  end

  local function pick(world, fields)
    local hit = world:cast_ray(fields.origin, fields.translation)
    return hit and hit.body:type() == "dynamic" and hit or nil
  end

  function use.push(world, fields)
    local hit = pick(world, fields)
    if hit then
      local velocity = mortar.vec3(fields.translation):normalized() * (fields.speed or 5)
      hit.body:apply_linear_impulse_at_point(velocity * hit.body:mass(), hit.point)
    end
  end

  function use.grab(world, fields)
    local hit = pick(world, fields)
    grips[fields.hand or 1] = hit
      and { body = hit.body, anchor = hit.body:local_point(hit.point), target = hit.point }
  end

  function use.drag(world, fields)
    local target = core.check_vector(world, fields.target, "target")
    local grip = grips[fields.hand or 1]
    if grip then
      grip.target = target
    end
  end

  function use.release(_, fields)
    grips[fields.hand or 1] = nil
  end

  ---A bad action is reported and skipped: it is no fault of the scene's.
  ---@param world mortar.World
  ---@param action mortar.Action
  function tools.use(world, action)
    local fields = core.copy(action)
    fields.tool = nil
    local used, problem = pcall(use[action.tool], world, fields)
    if not used then
      print(("the tool '%s' failed: %s"):format(action.tool, problem))
    end
  end

  local function pull(world, grip, dt)
    local body = grip.body
    local point, spin = body:world_point(grip.anchor), body:angular_velocity()
    local velocity = body:linear_velocity() + spin:cross(point - body:world_center())
    local change = ((grip.target - point) * grip_rate - velocity) * grip_gain - world:gravity() * dt
    change = change:normalized() * math.min(change:length(), grip_acceleration * dt)
    body:set_angular_velocity(spin * grip_spin_kept)
    body:apply_linear_impulse_at_point(change * body:mass(), point)
  end

  ---Pulls each held body towards its target.
  ---@param world mortar.World
  ---@param dt number
  function tools.hold(world, dt)
    for hand, grip in pairs(grips) do
      if grip.body:is_valid() and grip.body:type() == "dynamic" then
        pull(world, grip, dt)
      else
        grips[hand] = nil
      end
    end
  end

  return tools
end
