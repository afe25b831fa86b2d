-- Assertions for testing physics with busted: `require "mortar.spec"` adds them to `assert`.
-- Every comparison fails on NaN. See docs/testing.md.
local assert = require "luassert"
local mortar = require "mortar"
local say = require "say"

local default_tolerance = 1e-6

---Registers an assertion whose check also gives the words for its failure, and perhaps a result.
---@param name string
---@param check fun(a: any, b: any, c: any, is_negated: boolean): boolean, string, any
local function register(name, check)
  local key = "assertion.mortar." .. name
  say:set(key .. ".positive", "Expected " .. name .. " to hold: %s")
  say:set(key .. ".negative", "Expected " .. name .. " not to hold: %s")
  assert:register("assertion", name, function(state, arguments)
    local holds, account, result = check(arguments[1], arguments[2], arguments[3], not state.mod)
    if arguments[4] then
      state.failure_message = arguments[4] -- as for luassert's own
    end
    arguments[1], arguments.n, arguments.nofmt = account, 1, { true }
    return holds, result and { result }
  end, key .. ".positive", key .. ".negative")
end

-- assert.near_vec(expected, actual, tolerance): the tolerance is a distance.
register("near_vec", function(expected, actual, tolerance)
  expected, actual = mortar.vec3(expected), mortar.vec3(actual)
  local distance = expected:distance(actual)
  return distance <= (tolerance or default_tolerance),
    ("%s is %g from %s"):format(tostring(actual), distance, tostring(expected))
end)

-- assert.near_quat(expected, actual, tolerance): the tolerance is an angle, and q equals -q.
register("near_quat", function(expected, actual, tolerance)
  expected, actual = mortar.quat(expected), mortar.quat(actual)
  local turn = expected:inverse() * actual
  local _, angle = turn:to_axis_angle()
  if turn == mortar.quat(0, 0, 0, 0) then
    return false, "a quaternion of zeros is no rotation"
  end
  return angle <= (tolerance or default_tolerance),
    ("%s is %g rad from %s"):format(tostring(actual), angle, tostring(expected))
end)

-- assert.at_rest(world_or_body, speed): nothing moves faster than a body that may sleep.
register("at_rest", function(subject, speed)
  speed = speed or 0.05
  for _, body in ipairs(subject.bodies and subject:bodies() or { subject }) do
    local linear, angular = body:linear_velocity():length(), body:angular_velocity():length()
    if not (linear <= speed and angular <= speed) then
      return false, ("%s moves at %g m/s and %g rad/s"):format(tostring(body), linear, angular)
    end
  end
  return true, "nothing moves"
end)

-- assert.same_world(a, b): the two hold the same state, bit for bit.
register("same_world", function(a, b)
  local account = ("the hashes are %s and %s"):format(a:hash(), b:hash())
  local farthest = a:hash() ~= b:hash() and a:compare(b)[1]
  return a:hash() == b:hash(),
    farthest and account .. "; " .. require("mortar.spec.report").describe(farthest) or account
end)

-- assert.deterministic(scene_path, options) and matches_golden(golden_path, scene_path, options)
-- give the run. They are loaded on first use, since scenes need Lua 5.4.
for name, file in pairs { deterministic = "deterministic", matches_golden = "golden" } do
  register(name, function(...)
    if _VERSION ~= "Lua 5.4" then
      error(("assert.%s runs a scene, and scenes need Lua 5.4"):format(name), 0)
    end
    return require("mortar.spec." .. file)(...)
  end)
end

return assert
