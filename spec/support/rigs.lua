-- Bodies for the specs of joints.
local rigs = {}

function rigs.ball(world, position, mass, radius)
  local body = world:add_body { type = "dynamic", position = position }
  assert(body:add_sphere { radius = radius or 0.1, mass = mass or 1 })
  return body
end

function rigs.block(world, position, half_extents, mass)
  local body = world:add_body { type = "dynamic", position = position }
  assert(body:add_box { half_extents = half_extents, mass = mass or 1 })
  return body
end

-- Joins two bodies, with the rest of the table given apart.
function rigs.join(kind, a, b, def)
  def = def or {}
  def.type, def.body_a, def.body_b = kind, a, b
  return assert(a:world():add_joint(def))
end

function rigs.gap(joint)
  return joint:anchor_a():distance(joint:anchor_b())
end

-- The mean time between a signal's rises through zero.
function rigs.period(world, steps, signal)
  local rises, before = {}, signal()
  for step = 1, steps do
    world:step()
    local now = signal()
    if before < 0 and now >= 0 then
      rises[#rises + 1] = (step - now / (now - before)) / 60
    end
    before = now
  end
  return (rises[#rises] - rises[1]) / (#rises - 1)
end

return rigs
