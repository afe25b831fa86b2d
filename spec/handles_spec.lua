local mortar = require "mortar"
require "mortar.spec"

local function add_ball(world, position)
  local body = world:add_body { type = "dynamic", position = position }
  return body, body:add_sphere { radius = 0.25 }
end

local function collect()
  collectgarbage()
  collectgarbage()
end

describe("a handle", function()
  local world
  before_each(function() world = mortar.world {} end)
  after_each(function() world:destroy() end)

  it("is the same value however it is reached", function()
    local body, shape = add_ball(world, { 0, 0, 0 })
    assert.is_true(rawequal(body, world:bodies()[1]))
    assert.is_true(rawequal(body, shape:body()))
    assert.is_true(rawequal(shape, world:cast_ray({ 0, 2, 0 }, { 0, -4, 0 }).shape))
    assert.is_true(rawequal(world, shape:world()))
  end)

  it("prints its kind, id, name and staleness", function()
    local body = world:add_body { name = "crate" }
    assert.equal("body 1:0 'crate'", tostring(body))
    body:destroy()
    assert.equal("body 1:0 (stale)", tostring(body))
  end)

  it("keeps its object and its data when the script drops it", function()
    add_ball(world).data.health = 7
    local hash = world:hash()
    collect()
    assert.equal(7, world:bodies()[1].data.health)
    world:bodies()[1].data = { health = 8 }
    assert.equal(8, world:bodies()[1].data.health)
    assert.equal(hash, world:hash())
    assert.error_matches(function() world:bodies()[1].health = 1 end, "in %.data")
  end)

  it("stays dead while its slot is used a thousand times", function()
    local ground = world:add_body {}
    local function add_welded_ball()
      local body, shape = add_ball(world, { 1, 2, 3 })
      return body, shape, world:add_joint { type = "weld", body_a = ground, body_b = body }
    end
    local old, old_shape, old_joint = add_welded_ball()
    old:destroy()
    for _ = 1, 999 do
      add_welded_ball():destroy()
    end
    local tenant = add_welded_ball()
    assert.is_false(old:is_valid() or old_shape:is_valid() or old_joint:is_valid() or old == tenant)
    assert.error_matches(function() old_joint:destroy() end, "stale joint")
    assert.error_matches(function() old:set_transform { 9, 9, 9 } end, "stale body")
    assert.error_matches(function() old_shape:destroy() end, "stale shape")
    assert.equal(mortar.vec3(1, 2, 3), tenant:position())
    assert.same({ 1, 1 }, { #tenant:shapes(), #tenant:joints() })
  end)

  it("gives an error once its world is gone", function()
    local body, shape = add_ball(world)
    world:destroy()
    assert.is_false(body:is_valid())
    assert.error_matches(function() body:position() end, "its world was destroyed")
    assert.error_matches(function() shape:body() end, "its world was destroyed")
    assert.error_matches(function() world:step() end, "the world was destroyed")
  end)

  it("means nothing to another world", function()
    local other <close> = mortar.world {}
    add_ball(world)
    local foreign = add_ball(other)
    assert.error_matches(function()
      world:cast_ray({ 0, 0, 0 }, { 1, 0, 0 }, { ignore = { foreign } })
    end, "ignore is a body of another world")
  end)

  it("lets a script destroy and create while it walks the events", function()
    world:add_body {}:add_plane {}
    for i = 1, 20 do
      add_ball(world, { i, 0.5, 0 }).data.number = i
    end
    local seen, survivors, newcomers = {}, {}, {}
    world:run(120, { each = function()
      for _, event in ipairs(world:contact_events()) do
        assert.is_nil(newcomers[event.body_a] or newcomers[event.body_b])
        local ball = event.body_a.data.number and event.body_a or event.body_b
        if event.type == "begin" then
          seen[#seen + 1] = ball.data.number
          if #seen % 2 == 0 then
            ball:destroy()
            newcomers[world:add_body { position = { 0, 50, 0 } }] = true
          else
            survivors[#survivors + 1] = ball
          end
        end
      end
    end })
    table.sort(seen)
    assert.same({ 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20 }, seen)
    for _, ball in ipairs(survivors) do
      assert.near(0.25, ball:position().y, 0.01)
    end
  end)

  for _, save in ipairs { "snapshot", "checkpoint" } do
    describe("across the restore of a " .. save, function()
      it("revives with its object, while one that is removed is stale for good", function()
        local a, a_shape = add_ball(world, { 1, 2, 3 })
        local saved = world[save](world)
        a:destroy()
        local b = add_ball(world)
        local hash = world:hash()
        assert.is_true(world:restore(saved))
        assert.is_true(a:is_valid() and a_shape:is_valid() and a == world:bodies()[1])
        assert.equal(mortar.vec3(1, 2, 3), a:position())
        assert.error_matches(function() b:position() end, "a restore removed it")

        a:destroy()
        assert.is_false(b:is_valid())
        local again = add_ball(world)
        assert.equal(b:id(), again:id())
        assert.equal(hash, world:hash())
        assert.is_false(b == again or b:is_valid())
      end)

      it("stays stale if it came and went since, even when its id comes again", function()
        local saved = world[save](world)
        local gone = add_ball(world)
        gone:destroy()
        world:restore(saved)
        assert.equal(gone:id(), add_ball(world):id())
        assert.is_false(gone:is_valid())
      end)

      it("tells apart two objects that had one id in different pasts", function()
        local empty = world[save](world)
        local first = add_ball(world, { 1, 0, 0 })
        local with_first = world[save](world)
        first:destroy()
        world:restore(empty)
        local second = add_ball(world, { 2, 0, 0 })
        world:restore(with_first)
        assert.is_false(second:is_valid())
        assert.equal(first, world:bodies()[1])
      end)

      it("comes back with its data, though the script had dropped it", function()
        add_ball(world).data.health = 7
        local saved = world[save](world)
        world:bodies()[1]:destroy()
        add_ball(world)
        collect()
        world:restore(saved)
        assert.equal(7, world:bodies()[1].data.health)
      end)
    end)
  end

  it("is not revived by a tape that makes its id again", function()
    local saved = world:snapshot()
    world:start_journal()
    local body = add_ball(world)
    local tape = world:stop_journal()
    world:restore(saved)
    assert.is_true(world:replay_journal(tape))
    assert.equal(body:id(), world:bodies()[1]:id())
    assert.is_false(body:is_valid())
  end)

  it("is untouched by a restore that is refused", function()
    local saved = world:snapshot()
    local body = add_ball(world)
    assert.is_nil(world:restore(saved:sub(1, -2)))
    assert.is_true(body:is_valid())
  end)

  it("is collected once its slot has moved on", function()
    local watched = setmetatable({}, { __mode = "k" })
    for _ = 1, 100 do
      local body = add_ball(world)
      watched[body.data] = true
      body:destroy()
    end
    add_ball(world)
    collect()
    assert.is_nil(next(watched))
  end)
end)

describe("a world", function()
  it("is freed at the end of a <close> block #lua54", function()
    local body
    do
      local world <close> = mortar.world {}
      body = add_ball(world)
    end
    assert.is_false(body:is_valid())
  end)

  it("lives as long as one of its handles does, and no longer", function()
    local watched = setmetatable({}, { __mode = "k" })
    local holder = { add_ball(mortar.world {}, { 0, 5, 0 }) }
    watched[holder[1]:world()] = true
    collect()
    assert.equal(5, holder[1]:position().y)
    holder[1], holder[2] = nil, nil
    collect()
    assert.is_nil(next(watched))
  end)

  it("does not pile up when dropped", function()
    local watched, most = setmetatable({}, { __mode = "v" }), 0
    for i = 1, 100 do
      watched[i] = mortar.world { workers = 2 }
      local count = 0
      for _ in pairs(watched) do
        count = count + 1
      end
      most = math.max(most, count)
    end
    assert.is_true(most < 50)
  end)

  it("can be destroyed by a script's finalizer", function()
    local world = mortar.world {}
    local function destroy() world:destroy() end
    if jit then -- it finalizes only userdata
      getmetatable(newproxy(true)).__gc = destroy
    else
      setmetatable({}, { __gc = destroy })
    end
    collect()
    assert.is_false(world:is_valid())
  end)
end)
