-- A wall to blow holes in, inside LÖVE. Click to blast, and hold the space bar to run time back.
--
--   love examples/love
--   love examples/love picture.png    fires once by itself, saves a picture and quits
local mortar = require "mortar"
local view = require "view"

local longest_rewind = 600 -- steps
local picture

local world = mortar.world { recipe = mortar.recipes.voxels { min_cells = 4 } }
local ground = world:add_body {}
ground:add_plane {}

local wall = mortar.grid(60, 30, 2):fill_box({ 0, 0, 0 }, { 59, 29, 1 }, 1)
wall:fill_box({ 0, 27, 0 }, { 59, 29, 1 }, 2)
world:add_body { position = { -3, 0, 0 } }:add_volume {
  grid = wall, palette = { { material = "brick" }, { material = "concrete" } },
}

local past = {}

function love.load(arguments)
  picture = arguments[1]
end

function love.mousepressed(x, y)
  local hit = world:cast_ray(view.eye, view.direction_at(x, y) * 50)
  if hit then
    world:blast {
      position = hit.point + { 0, 0, -0.4 }, radius = 1.5, impulse_per_area = 2500,
      voxel_carve = 1.1 * mortar.materials.brick.toughness, shatter = 0.3, ragged = 0.5,
    }
  end
end

local function tick()
  if love.keyboard.isDown "space" then
    if #past > 0 then
      world:restore(table.remove(past))
    end
    return
  end
  table.insert(past, world:checkpoint())
  if #past > longest_rewind then
    table.remove(past, 1)
  end
  world:step()
end

local owed = 0

-- Every step is a sixtieth of a second, whatever the frame rate.
function love.update(dt)
  owed = math.min(owed + dt, 0.1)
  while owed >= 1 / 60 do
    owed = owed - 1 / 60
    tick()
    if picture and world:step_count() == 5 then
      love.mousepressed(480, 260)
    end
  end
end

function love.draw()
  view.draw(world)
  love.graphics.print(("step %d, %d bodies, hash %s"):format(
    world:step_count(), world:counters().body_count, world:hash()), 12, 12)
  if picture and world:step_count() >= 40 then
    love.graphics.captureScreenshot(function(image)
      local file = assert(io.open(picture, "wb"))
      file:write(image:encode("png"):getString())
      file:close()
      love.event.quit()
    end)
  end
end
