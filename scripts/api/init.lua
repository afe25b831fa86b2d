-- The topics of the API, each before those that use its types. The language that they are written
-- in is described in scripts/generator/dsl.lua; after a change, run scripts/generate.lua.
--
-- Op codes go by topic: world 1-31, history 32-39, body 40-79, shape 80-119, voxels 120-199,
-- joints 200-239.
return {
  "base",
  "common",
  "world",
  "body",
  "shape",
  "mesh",
  "query",
  "event",
  "joint",
  "grid",
  "voxel",
  "explosion",
  "fire",
  "debris",
  "stress",
  "character",
  "vehicle",
  "soft_body",
  "water",
  "draw",
  "view",
  "history",
  "replay",
  "thread_pool",
}
