-- Checks that a scene is exact: across rewinds, worker counts and its own replay file.
local mortar = require "mortar"
local shell = require "support.shell"

local rewinding = {}

local function expect(expected, actual, format, ...)
  if expected ~= actual then
    error(("%s: the hash is %s, not %s"):format(format:format(...), actual, expected), 3)
  end
end

--- Raises unless the scene at `path` gives the same hash at every step when it is run again from
--- checkpoints, and the same end on other worker counts and from its recording.
--- `options`: `steps`, `params`, `seed`, `input`; `workers` (a list; 3 by default), and `every`,
--- the steps between rewinds (a fifth of the run by default). Returns the cold run's result.
function rewinding.check(path, options)
  options = options or {}
  local function with(extra)
    extra.params, extra.seed, extra.input = options.params, options.seed, options.input
    extra.print = function() end
    return extra
  end

  local folder <close> = shell.folder()
  local replay = folder.path .. "/run.mreplay"
  local cold = assert(mortar.run(path, with { steps = options.steps, record = replay }))
  assert(assert(mortar.replay.open(replay)):verify())

  local every = options.every or math.max(1, cold.steps // 5)
  for _, workers in ipairs(options.workers or { 3 }) do
    local live <close> =
      assert(mortar.open(path, with { workers = workers, checkpoint_interval = every }))
    local hashes = { [0] = live.world:hash() }
    for step = 1, cold.steps do
      assert(live:advance())
      hashes[step] = live.world:hash()
    end
    expect(cold.hash, hashes[cold.steps], "%s on %d workers", path, workers)

    -- Backwards, so that each stretch starts from a checkpoint that is long past.
    for first = (cold.steps - 1) // every * every, 0, -every do
      for step = first, math.min(first + every - 1, cold.steps) do
        assert(live:seek(step))
        expect(hashes[step], live.world:hash(), "%s at step %d, rewound to %d", path, step, first)
      end
    end
  end
  return cold
end

return rewinding
