local mortar = require "mortar"
local shell = require "support.shell"
local vox = require "support.vox_writer"
require "mortar.spec"

-- No two cells are alike under any turn or mirror, and the sides are odd and even.
local SIZE = { 5, 4, 7 }
local CELLS = { { 0, 0, 0, 1 }, { 2, 0, 0, 2 }, { 0, 1, 0, 3 }, { 4, 3, 6, 4 } }
local MODEL = vox.model(SIZE, CELLS)

local function load_bytes(bytes, options)
  local folder <close> = shell.folder()
  return mortar.vox.load(folder:write("model.vox", bytes), options)
end

local function load(chunks, options)
  return assert(load_bytes(vox.file(chunks), options))
end

local function value_at(instance, x, y, z)
  local offset = instance.offset
  return (instance.grid:voxel(x - offset[1], y - offset[2], z - offset[3]))
end

local function rotation_matrix(bits)
  local columns = { bits & 3, bits >> 2 & 3 }
  columns[3] = 3 - columns[1] - columns[2]
  local rows = {}
  for i = 1, 3 do
    rows[i] = { 0, 0, 0 }
    rows[i][columns[i] + 1] = bits >> (3 + i) & 1 == 1 and -1 or 1
  end
  return rows
end

--- Carries each cell's centre through the transforms, innermost first, by plain matrix products.
local function assert_placed(instance, transforms)
  assert.equal(#CELLS, instance.grid:voxel_count())
  for _, cell in ipairs(CELLS) do
    local p = {}
    for i = 1, 3 do
      p[i] = cell[i] + 0.5 - SIZE[i] // 2
    end
    for _, transform in ipairs(transforms) do
      local moved = {}
      for i, row in ipairs(rotation_matrix(transform.r)) do
        moved[i] = row[1] * p[1] + row[2] * p[2] + row[3] * p[3] + transform.t[i]
      end
      p = moved
    end
    assert.equal(cell[4], value_at(instance, p[1] // 1, p[3] // 1, -p[2] // 1))
  end
end

local ROTATIONS = {}
for bits = 0, 127 do
  local x, y = bits & 3, bits >> 2 & 3
  ROTATIONS[#ROTATIONS + 1] = x < 3 and y < 3 and x ~= y and bits or nil
end

describe("a .vox file", function()
  it("is turned to Y up, with a lone model's corner at the origin", function()
    local file = load{ MODEL }
    assert.same({ 5, 7, 4 }, { file.models[1]:size() })
    for _, cell in ipairs(CELLS) do
      assert.equal(cell[4], value_at(file.instances[1], cell[1], cell[3], -1 - cell[2]))
    end
  end)

  it("places a model in each of the 48 orientations", function()
    local placements = {}
    for i, bits in ipairs(ROTATIONS) do
      placements[i] = { 0, { _r = bits, _t = "10 -20 30" } }
    end
    local file = load{ MODEL, vox.scene(placements) }
    assert.equal(48, #file.instances)
    for i, bits in ipairs(ROTATIONS) do
      assert_placed(file.instances[i], { { r = bits, t = { 10, -20, 30 } } })
    end
  end)

  it("applies a parent's transform after its child's", function()
    for i, outer in ipairs(ROTATIONS) do
      local inner = ROTATIONS[i * 7 % 48 + 1]
      local file = load{
        vox.shape(9, 0), vox.transform(5, 9, { { _r = inner, _t = "1 2 3" } }),
        vox.group(70, { 5 }), vox.transform(0, 70, { { _r = outer, _t = "-40 50 6" } }),
        vox.cells(CELLS), vox.size(SIZE),
      }
      assert_placed(file.instances[1],
        { { r = inner, t = { 1, 2, 3 } }, { r = outer, t = { -40, 50, 6 } } })
    end
  end)

  it("leaves out what a hidden node or layer holds", function()
    local file = load{
      MODEL, vox.layer(1, { _hidden = "1" }), vox.layer(2, { _hidden = "0" }),
      vox.scene{
        { 0, attributes = { _name = "on a hidden layer" }, layer = 1 },
        { 0, attributes = { _name = "shown", _hidden = "0" }, layer = 2 },
        { 0, attributes = { _name = "hidden", _hidden = "1" } },
      },
    }
    assert.equal(1, #file.instances)
    assert.equal("shown", file.instances[1].name)
    assert.same({}, load{
      MODEL, vox.transform(0, 1, { attributes = { _hidden = "1" } }), vox.group(1, { 2 }),
      vox.transform(2, 3), vox.shape(3, 0),
    }.instances)
  end)

  it("takes the earliest keyframe, wherever it is listed", function()
    local file = load{
      vox.block({ 1, 1, 1 }, 9), MODEL, vox.shape(1, { 0, 8 }, { 1, 3 }),
      vox.transform(0, 1, { { _f = 9, _t = "90 0 0" }, { _f = 2, _t = "1 2 3" } }),
    }
    assert_placed(file.instances[1], { { r = 4, t = { 1, 2, 3 } } })
  end)

  it("keeps every frame of an old animation, and places the first", function()
    local file = load{ vox.chunk("PACK", vox.words(2)), MODEL, vox.block({ 1, 1, 1 }, 9) }
    assert.equal(2, #file.models)
    assert.equal(1, #file.instances)
    assert.equal(4, file.instances[1].grid:voxel_count())
  end)

  it("may hold empty models, air, sides of 256 and unknown chunks", function()
    local file = load{
      vox.chunk("NEW!", "abc", vox.size{ 1, 1, 1 }), vox.model({ 0, 0, 0 }, {}),
      vox.model({ 256, 256, 256 }, { { 255, 0, 255, 7 }, { 1, 1, 1, 0 } }), vox.scene{ { 1 } },
    }
    assert.equal(0, file.models[1]:voxel_count())
    assert.equal(1, file.models[2]:voxel_count())
    assert.equal(7, value_at(file.instances[1], 127, 127, 127))
  end)

  it("may hold Teardown's compressed models", function()
    local bytes = {}
    for i = 1, 5 * 4 * 7 do
      bytes[i] = 0
    end
    for _, cell in ipairs(CELLS) do
      bytes[1 + cell[1] + 5 * (cell[2] + 4 * cell[3])] = cell[4]
    end
    for _, deflate in ipairs{ vox.deflate, vox.deflate_open } do
      local stream = deflate(string.char(table.unpack(bytes)))
      local file = load{ vox.compressed_model(SIZE, stream), vox.scene{ { 0, { _r = 105 } } } }
      assert_placed(file.instances[1], { { r = 105, t = { 0, 0, 0 } } })
    end
  end)
end)

describe("a .vox palette", function()
  it("gives value i the colour of record i - 1, with or without the last record", function()
    for _, padding in ipairs{ "", "\0\0\0\0" } do
      local records = "\1\2\3\4" .. ("\9"):rep(4 * 253) .. "\xaa\xbb\xcc\xff" .. padding
      local file = load{ MODEL, vox.chunk("RGBA", records) }
      assert.equal("#010203", file.palette[1].color)
      assert.equal(4, file.looks[1].alpha)
      assert.equal("#aabbcc", file.palette[255].color)
    end
  end)

  it("is the editor's own when the file has none", function()
    local palette = load{ MODEL }.palette
    for index, color in pairs{
      [1] = "#ffffff", [2] = "#ffffcc", [37] = "#ccffff", [215] = "#000033", [216] = "#ee0000",
      [226] = "#00ee00", [245] = "#000011", [246] = "#eeeeee", [255] = "#111111",
    } do
      assert.equal(color, palette[index].color)
    end
  end)

  it("has the surfaces of new and old saves", function()
    local looks = load{
      MODEL, vox.surface(0, { _type = "_glass" }), vox.surface(256, { _rough = "0.1" }),
      vox.surface(12, { _type = "_emit", _emit = "0.5", _flux = "3", _rough = "nan" }),
      vox.surface(14, { _type = "_glass", _weight = "2.5e-1" }),
      vox.chunk("MATT", ("<i4i4fi4ff"):pack(13, 1, 0.5, 6, 0.25, 0.75)),
    }.looks
    assert.same({ slot = 12, alpha = 255, type = "emit", emit = 0.5, flux = 3 }, looks[12])
    assert.same({ slot = 13, alpha = 255, type = "metal", metal = 0.5, rough = 0.25, spec = 0.75 },
      looks[13])
    assert.same({ slot = 14, alpha = 255, type = "glass", trans = 0.25 }, looks[14])
  end)

  it("gives Teardown's materials by the slot that the artist saw, and only on request", function()
    local order = {}
    for slot = 1, 256 do
      order[slot] = slot % 256
    end
    order[3], order[60] = 60, 3
    local chunks = { MODEL, vox.chunk("IMAP", string.char(table.unpack(order))) }
    local palette = load(chunks, { materials = "teardown" }).palette
    assert.equal("glass", palette[60].material)
    assert.equal("wood", palette[3].material)
    assert.equal("brick", palette[104].material)
    assert.equal("plaster", palette[105].material)
    assert.is_nil(load(chunks).palette[60].material)
    assert.error_matches(function() load(chunks, { materials = "teardwon" }) end, "teardown")
  end)
end)

describe("a damaged .vox file", function()
  local function doubling(levels, leaf)
    local chunks = { MODEL, leaf }
    for id = 0, levels - 1 do
      chunks[#chunks + 1] = vox.group(id, { id + 1, id + 1 })
    end
    return chunks
  end
  local chain = { MODEL, vox.shape(300, 0) }
  for id = 0, 299 do
    chain[#chain + 1] = vox.transform(id, id + 1)
  end
  local scattered, turns = {}, {}
  for i = 0, 32767 do
    scattered[i + 1] = { i % 32 * 8, i // 32 % 32 * 8, i // 1024 * 8, 1 }
  end
  for i = 0, 95 do
    turns[i + 1] = { i // 48, { _r = ROTATIONS[i % 48 + 1] } }
  end
  local sparse = vox.model({ 256, 256, 256 }, scattered)

  for _, case in ipairs{
    { "no model", "MAIN", "format", {} },
    { "a size and no cells", "SIZE", "format", { MODEL, vox.size(SIZE) } },
    { "a negative size", "SIZE", "format", { vox.model({ -1, 1, 1 }, {}) } },
    { "a huge size", "SIZE", "limit", { vox.model({ 1, 1 << 30, 1 }, {}) } },
    { "a cell outside its model", "XYZI", "format", { vox.model(SIZE, { { 5, 0, 0, 1 } }) } },
    { "a false count", "XYZI", "format", { vox.size(SIZE), vox.chunk("XYZI", vox.words(-1)) } },
    { "too few colours", "RGBA", "format", { MODEL, vox.chunk("RGBA", "abcd") } },
    { "an index shown twice", "IMAP", "format", { MODEL, vox.chunk("IMAP", ("\1"):rep(256)) } },
    { "an endless dictionary", "MATL", "format", { MODEL, vox.chunk("MATL", vox.words(1, -1)) } },
    { "a broken stream", "TDCZ", "format", { vox.compressed_model(SIZE, "not zlib") } },
    { "a short stream", "TDCZ", "format", { vox.compressed_model(SIZE, vox.deflate("\1")) } },
    { "a short open stream", "TDCZ", "format",
      { vox.compressed_model(SIZE, vox.deflate_open("\1")) } },
    { "a long stream", "TDCZ", "format", { vox.compressed_model({ 1, 1, 1 }, vox.deflate("ab")) } },
    { "a huge stream", "TDCZ", "limit", { vox.compressed_model({ 4096, 4096, 4096 }, "") } },
    { "no rotation", "nTRN", "format", { MODEL, vox.scene{ { 0, { _r = 0 } } } } },
    { "no translation", "nTRN", "format", { MODEL, vox.scene{ { 0, { _t = "1 2" } } } } },
    { "a far translation", "nTRN", "format", { MODEL, vox.scene{ { 0, { _t = "1e30 0 0" } } } } },
    { "a missing node", "nTRN", "format", { MODEL, vox.transform(0, 1) } },
    { "a missing model", "nSHP", "format", { MODEL, vox.scene{ { 1 } } } },
    { "an id twice", "nSHP", "format", { MODEL, vox.shape(0, 0), vox.shape(0, 0) } },
    { "a cycle", "nGRP", "format", { MODEL, vox.transform(0, 1), vox.group(1, { 0 }) } },
    { "a deep chain", "nTRN", "limit", chain },
    { "2^60 instances", "nSHP", "limit", doubling(60, vox.shape(60, 0)) },
    { "2^60 empty groups", "nGRP", "limit", doubling(60, vox.group(60, {})) },
    { "too many turned bricks", "nSHP", "limit", { sparse, sparse, vox.scene(turns) } },
  } do
    it(("with %s is refused, and %s is named"):format(case[1], case[2]), function()
      local file, message, code = load_bytes(vox.file(case[4]))
      assert.is_nil(file)
      assert.matches("model%.vox.*" .. case[2], message)
      assert.equal(case[3], code)
    end)
  end

  local whole = vox.file{
    MODEL, vox.compressed_model({ 2, 1, 1 }, vox.deflate("\1\2")), vox.layer(0),
    vox.scene{ { 0, { _r = 17, _t = "1 2 3" } }, { 1, attributes = { _name = "b" } } },
    vox.surface(1, { _type = "_metal", _metal = "0.5" }),
  }

  local function load_each(count, make_bytes, check)
    local folder <close> = shell.folder()
    local path = folder:write("model.vox", "")
    for i = 1, count do
      local file = assert(io.open(path, "wb"))
      file:write(make_bytes(i))
      file:close()
      check(mortar.vox.load(path))
    end
  end

  it("is refused wherever it is cut", function()
    load_each(#whole, function(i) return whole:sub(1, i - 1) end, function(file, _, code)
      assert.is_nil(file)
      assert.equal("format", code)
    end)
    assert.matches("XYZI", select(2, load_bytes(whole:sub(1, 60))))
  end)

  it("is loaded or refused with a cause, whichever byte changes", function()
    load_each(3 * #whole, function(i)
      local at = (i - 1) // 3 + 1
      local byte = ({ 0, 0xff, whole:byte(at) ~ 1 })[i % 3 + 1]
      return whole:sub(1, at - 1) .. string.char(byte) .. whole:sub(at + 1)
    end, function(file, message)
      assert(file or message:find("chunk at byte %d+: .") or message:find("VOX header: ."), message)
    end)
  end)

  it("is told from a missing file, another format and a later version", function()
    assert.equal("io", select(3, mortar.vox.load("no such file.vox")))
    assert.equal("io", select(3, mortar.vox.load(".")))
    assert.matches("not a MagicaVoxel file", select(2, load_bytes("\x89PNG\r\n\x1a\n")))
    assert.equal("version", select(3, load_bytes(vox.file({ MODEL }, 300))))
    assert.truthy(load_bytes(vox.file({ MODEL }, 200)))
  end)
end)

describe("world:add_vox", function()
  -- A pillar whose model has two empty layers under it, a roof on top, and an empty model.
  local HUT = {
    vox.block({ 2, 2, 10 }, 90, 2), vox.block({ 6, 6, 2 }, 60), vox.model({ 2, 2, 2 }, {}),
    vox.scene{
      { 1, { _t = "0 0 9" }, attributes = { _name = "roof" } },
      { 2, { _t = "0 0 -50" } },
      { 0, { _t = "0 0 3" }, attributes = { _name = "pillar" } },
    },
  }

  it("hands impact_damage and stress to every volume", function()
    local world <close> = mortar.world{}
    local shapes = world:add_vox(load(HUT), { impact_damage = true, stress = true })
    assert.is_true(shapes[1]:is_impact_damage_enabled() and shapes[2]:is_impact_damage_enabled())
    world:run(30)
    assert.is_true(shapes[2]:stress(0, 0, 0) > 0)
  end)

  it("makes a shape of each instance with cells, the file's origin at `position`", function()
    local folder <close> = shell.folder()
    local world <close> = mortar.world{}
    local shapes = world:add_vox(folder:write("hut é.vox", vox.file(HUT)), {
      position = { 10, 20, 30 }, cell_size = 0.5, name = "hut",
    })
    assert.equal(2, #shapes)
    assert.equal("roof", shapes[1].data.name)
    assert.equal(world:find("hut"), shapes[1]:body())
    assert.equal("static", shapes[1]:body():type())
    assert.near_vec({ 8.75, 24.25, 28.75 }, shapes[1]:cell_center(0, 0, 0), 1e-5)
    assert.near_vec({ 9.75, 20.25, 29.75 }, shapes[2]:cell_center(0, 0, 0), 1e-5)
  end)

  it("stands the lowest instance on the ground, and drops the roof when it goes", function()
    local world <close> = mortar.world{}
    local roof, pillar = table.unpack(world:add_vox(load(HUT)))
    pillar:clear_voxel(0, 3, 0)
    assert.same({}, world:fragments())
    pillar:clear_box({ 0, 3, 0 }, { 1, 3, 1 })
    assert.equal(1, #world:fragments())
    assert.equal(72 + 16, world:fragments()[1].count)
    assert.equal(0, roof:voxel_count())
    assert.equal(12, pillar:voxel_count())
  end)

  it("makes one dynamic body, with the shape fields that it is given", function()
    local world <close> = mortar.world{}
    local body = world:add_vox(load(HUT), { type = "dynamic", density = 500 })[1]:body()
    assert.near((72 + 32) * 0.001 * 500, body:mass(), 1e-3)
  end)

  it("makes cells unbreakable or ghostly only with Teardown's materials", function()
    local file = load{
      vox.model({ 3, 1, 1 }, { { 0, 0, 0, 41 }, { 1, 0, 0, 60 }, { 2, 0, 0, 230 } }),
    }
    local world <close> = mortar.world{}
    local plain = world:add_vox(file)[1]
    local mapped = world:add_vox(file, { materials = "teardown" })[1]
    assert.equal(3, plain:voxel_count())
    assert.equal(2, mapped:voxel_count())
    world:explode{ position = { 0, 0, 0 }, radius = 1, voxel_carve = 50 }
    assert.equal(0, plain:voxel_count())
    assert.equal(1, mapped:voxel_count())
    assert.equal(41, (mapped:voxel(0, 0, 0)))
  end)

  it("adds nothing when the world has no room for all of it, or a field is wrong", function()
    local world <close> = mortar.world{ shape_capacity = 1 }
    local hash, recording = world:hash(), world:record()
    assert.equal("capacity", select(3, world:add_vox(load(HUT))))
    assert.error_matches(function() world:add_vox(load(HUT), { cel_size = 1 }) end, "cell_size")
    assert.error_matches(function() world:add_vox(load(HUT), { cell_size = -1 }) end, "cell_size")
    assert.equal("io", select(3, world:add_vox("no such file.vox")))
    assert.equal(0, world:counters().body_count)
    assert.equal(hash, world:hash())
    assert(recording:stop():verify())
  end)
end)
