#!/usr/bin/env lua5.4
-- Prints the chart of docs/performance.md, from the first table on that page:
--
--   scripts/chart.lua > docs/images/performance.svg
local root = (arg[0]:match "^(.*)/" or ".") .. "/.."

local WIDTH, LEFT, RIGHT, TOP, PITCH, BAR = 720, 250, 60, 48, 32, 20
local INK, FAINT, OURS = "#24292f", "#d0d7de", "#c4572e"

---@return { label: string, ratio: number }[]
local function read_rows()
  local file <close> = assert(io.open(root .. "/docs/performance.md"))
  local rows = {}
  for line in file:read("a"):match("\n(|.-)\n\n"):gmatch("[^\n]+") do
    local scene, peer, ratio = line:match("^| `([%w_]+)`[^|]*|[^|]+| (%w+) [^|]+| ([%d.]+)")
    if scene then
      local part = line:find("worst step") and ", worst step" or ""
      rows[#rows + 1] = { label = ("%s%s (%s)"):format(scene, part, peer), ratio = tonumber(ratio) }
    end
  end
  return rows
end

---@param format string
local function put(format, ...)
  io.write(format:format(...), "\n")
end

local rows, most = read_rows(), 1
for _, row in ipairs(rows) do
  most = math.max(most, row.ratio)
end
local scale, bottom = (WIDTH - LEFT - RIGHT) / most, TOP + PITCH * #rows

put('<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" '
  .. 'font-size="14" fill="%s">', WIDTH, bottom + 28, INK)
put('<rect width="100%%" height="100%%" fill="white"/>')
put('<text x="%d" y="26" font-weight="bold">Times as fast as the peer, on one thread</text>', LEFT)
for i, row in ipairs(rows) do
  local y, length = TOP + PITCH * (i - 1), scale * row.ratio
  put('<text x="%d" y="%d" text-anchor="end">%s</text>', LEFT - 10, y + 15, row.label)
  put('<rect x="%d" y="%d" width="%.1f" height="%d" fill="%s"/>', LEFT, y, length, BAR, OURS)
  put('<text x="%.1f" y="%d">%.1f</text>', LEFT + length + 6, y + 15, row.ratio)
end
put('<path d="M%d %dV%d" stroke="%s"/>', LEFT, TOP - 6, bottom, FAINT)
put('<path d="M%.1f %dV%d" stroke="%s" stroke-dasharray="3"/>', LEFT + scale, TOP - 6, bottom, INK)
put('<text x="%.1f" y="%d" text-anchor="middle">the peer</text>', LEFT + scale, bottom + 16)
put("</svg>")
