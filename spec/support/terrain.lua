-- Meshes and height fields for specs.
local terrain = {}

--- The fields of a mesh over x and z from -half to half, with `cells` squares along each side.
function terrain.sheet(half, cells, height)
  local vertices, triangles = {}, {}
  for row = 0, cells do
    for column = 0, cells do
      local x, z = half * (2 * column / cells - 1), half * (2 * row / cells - 1)
      table.insert(vertices, { x, height and height(x, z) or 0, z })
      if row > 0 and column > 0 then
        local last = #vertices
        table.insert(triangles, { last - cells - 2, last - 1, last })
        table.insert(triangles, { last - cells - 2, last, last - cells - 1 })
      end
    end
  end
  return { vertices = vertices, triangles = triangles }
end

--- The same surface as the fields of a height field.
function terrain.field(half, cells, height)
  local rows = {}
  for row = 0, cells do
    rows[row + 1] = {}
    for column = 0, cells do
      local x, z = half * (2 * column / cells - 1), half * (2 * row / cells - 1)
      rows[row + 1][column + 1] = height and height(x, z) or 0
    end
  end
  return { heights = rows, cell_size = 2 * half / cells, local_position = { -half, 0, -half } }
end

--- The same mesh with three vertices of its own for each triangle.
function terrain.soup(mesh)
  local vertices, triangles = {}, {}
  for i, triangle in ipairs(mesh.triangles) do
    for _, vertex in ipairs(triangle) do
      table.insert(vertices, mesh.vertices[vertex])
    end
    triangles[i] = { 3 * i - 2, 3 * i - 1, 3 * i }
  end
  return { vertices = vertices, triangles = triangles }
end

--- A closed box about the origin.
function terrain.box(x, y, z)
  local vertices, triangles = {}, {}
  for i = 0, 7 do
    vertices[i + 1] = { i & 1 > 0 and x or -x, i & 2 > 0 and y or -y, i & 4 > 0 and z or -z }
  end
  for _, quad in ipairs { { 1, 5, 7, 3 }, { 2, 4, 8, 6 }, { 1, 2, 6, 5 }, { 3, 7, 8, 4 },
    { 1, 3, 4, 2 }, { 5, 6, 8, 7 } } do
    table.insert(triangles, { quad[1], quad[2], quad[3] })
    table.insert(triangles, { quad[1], quad[3], quad[4] })
  end
  return { vertices = vertices, triangles = triangles }
end

return terrain
