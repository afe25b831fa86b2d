-- Writes the first .vox inputs into a folder. Between them they have every chunk that is read.
local vox = dofile "spec/support/vox_writer.lua"

local SIZE = { 3, 2, 4 }
local model = vox.block(SIZE, 12)
local order = {}
for i = 1, 256 do
  order[i] = i % 256
end

for number, chunks in ipairs {
  { vox.chunk("PACK", vox.words(2)), model, vox.block({ 1, 1, 1 }, 9) },
  { vox.compressed_model(SIZE, vox.deflate(("\0\7\9"):rep(8))), vox.scene { { 0, { _r = 105 } } } },
  {
    model, vox.layer(1, { _hidden = "1" }),
    vox.scene { { 0, { _t = "-9 2 3" }, attributes = { _name = "wall" } }, { 0, {}, layer = 1 } },
  },
  { model, vox.shape(1, { 0, 8 }, { 0, 3 }), vox.transform(0, 1, { { _f = 9 }, { _f = 2 } }) },
  {
    model, vox.chunk("RGBA", ("rgba"):rep(256)),
    vox.chunk("IMAP", string.char(table.unpack(order))),
    vox.surface(12, { _type = "_emit", _emit = "0.5", _flux = "3", _rough = "2.5e-1" }),
    vox.chunk("MATT", ("<i4i4fi4ff"):pack(13, 1, 0.5, 6, 0.25, 0.75)),
  },
} do
  local file <close> = assert(io.open(("%s/seed-%d"):format(arg[1], number), "wb"))
  assert(file:write(vox.file(chunks)))
end
