-- Writes .vox files chunk by chunk, so that a spec can make odd and damaged ones too.
local vox = {}

local function words(...)
  return (("<i4"):rep(select("#", ...))):pack(...)
end
vox.words = words

local function dictionary(map)
  local entries = {}
  for key, value in pairs(map or {}) do
    entries[#entries + 1] = ("<s4s4"):pack(key, value)
  end
  table.sort(entries)
  return words(#entries) .. table.concat(entries)
end

function vox.chunk(id, content, children)
  children = children or ""
  return id .. words(#content, #children) .. content .. children
end

function vox.file(chunks, version)
  return "VOX " .. words(version or 150) .. vox.chunk("MAIN", "", table.concat(chunks))
end

function vox.size(size)
  return vox.chunk("SIZE", words(table.unpack(size)))
end

--- Each cell is { x, y, z, value }.
function vox.cells(cells)
  local records = {}
  for i, cell in ipairs(cells) do
    records[i] = string.char(table.unpack(cell))
  end
  return vox.chunk("XYZI", words(#cells) .. table.concat(records))
end

function vox.model(size, cells)
  return vox.size(size) .. vox.cells(cells)
end

function vox.block(size, value, lowest_z)
  local cells = {}
  for i = (lowest_z or 0) * size[1] * size[2], size[1] * size[2] * size[3] - 1 do
    cells[#cells + 1] = { i % size[1], i // size[1] % size[2], i // (size[1] * size[2]), value }
  end
  return vox.model(size, cells)
end

--- A zlib stream of one stored block.
function vox.deflate(bytes)
  local a, b = 1, 0
  for i = 1, #bytes do
    a = (a + bytes:byte(i)) % 65521
    b = (b + a) % 65521
  end
  return "\x78\x01\x01" .. ("<I2I2"):pack(#bytes, #bytes ~ 0xffff) .. bytes .. (">I2I2"):pack(b, a)
end

--- The same as Teardown writes it: flushed by an empty block, and never ended.
function vox.deflate_open(bytes)
  return "\x78\x01\0" .. ("<I2I2"):pack(#bytes, #bytes ~ 0xffff) .. bytes .. "\0\0\0\xff\xff"
end

function vox.compressed_model(size, stream)
  return vox.size(size) .. vox.chunk("TDCZ", words(table.unpack(size)) .. stream)
end

--- `options` has `attributes`, `layer`, and the keyframes as its list.
function vox.transform(id, child, options)
  options = options or {}
  local content = words(id) .. dictionary(options.attributes)
    .. words(child, -1, options.layer or -1, math.max(#options, 1))
  for i = 1, math.max(#options, 1) do
    content = content .. dictionary(options[i])
  end
  return vox.chunk("nTRN", content)
end

function vox.group(id, children)
  return vox.chunk("nGRP", words(id) .. dictionary() .. words(#children, table.unpack(children)))
end

--- Each keyframe is a model's number, or { model, frame }.
function vox.shape(id, ...)
  local content = words(id) .. dictionary() .. words(select("#", ...))
  for _, key in ipairs{ ... } do
    key = type(key) == "table" and key or { key }
    content = content .. words(key[1]) .. dictionary{ _f = key[2] }
  end
  return vox.chunk("nSHP", content)
end

function vox.layer(id, attributes)
  return vox.chunk("LAYR", words(id) .. dictionary(attributes) .. words(-1))
end

function vox.surface(id, properties)
  return vox.chunk("MATL", words(id) .. dictionary(properties))
end

--- A root and a group over one transform for each placement, { model, keyframe, ... }.
function vox.scene(placements)
  local children, chunks = {}, {}
  for i, placement in ipairs(placements) do
    children[i] = 2 * i
    chunks[i] = vox.transform(2 * i, 2 * i + 1, {
      placement[2], layer = placement.layer, attributes = placement.attributes,
    }) .. vox.shape(2 * i + 1, placement[1])
  end
  return vox.transform(0, 1) .. vox.group(1, children) .. table.concat(chunks)
end

return vox
