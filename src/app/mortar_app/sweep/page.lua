-- index.html: a sweep's plots, pictures and table in one file that loads nothing.
local console = require "mortar_app.console"
local figures = require "mortar_app.sweep.figures"
local markup = require "mortar_app.sweep.markup"
local study = require "mortar_app.runs.study"

local element = markup.element
local page = {}

local MOST_MEASURES, MOST_ROWS, MOST_CAPTIONED = 24, 1000, 4

local HEAD = [[
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content=
  "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --ink: #24292f; --soft: #656d76; --line: #dde2e7; --paper: #fff }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6edf3; --soft: #9ba4ae; --line: #39414b; --paper: #14181d }
}
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 1380px; margin: 0 auto; padding: 8px 24px 48px; overflow-wrap: anywhere }
h1 { margin-bottom: 4px } h2 { font-size: 18px; margin: 32px 0 8px }
p, figcaption { color: var(--soft); margin: 4px 0 } .alert { color: #d1402e }
.plots, .pictures { display: grid; gap: 16px }
.plots { grid-template-columns: repeat(auto-fill, minmax(min(360px, 100%), 1fr)) }
.pictures { grid-template-columns: repeat(auto-fill, minmax(220px, 1fr)) }
figure { margin: 0 } figcaption { font-size: 13px; text-align: center }
figcaption b { display: block; color: var(--ink); font-weight: 600 }
img { width: 100%; border-radius: 4px; display: block }
.key { margin-left: 10px; display: inline-block }
.key i { display: inline-block; width: 10px; height: 10px; margin-right: 4px; border-radius: 2px }
svg text { font-size: 11px; fill: var(--soft); text-anchor: middle; pointer-events: none }
svg .start { text-anchor: start } svg .end { text-anchor: end }
svg .name { font-size: 12px; fill: var(--ink) }
svg .dark { fill: #111 } svg .light { fill: #fff } .guide { stroke: var(--line) }
polyline { fill: none; stroke: currentColor; stroke-width: 1.8; stroke-linejoin: round }
polyline:hover { stroke-width: 4 } circle { fill: currentColor }
.spread { stroke: currentColor; stroke-width: 3; opacity: .35; stroke-linecap: round }
.runs { overflow: auto; max-height: 80vh; overflow-wrap: normal }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: 3px 12px; text-align: right; border-bottom: 1px solid var(--line) }
th { position: sticky; top: 0; background: var(--paper) } td.alert { text-align: left }
th button { all: unset; cursor: pointer } th button:focus-visible { outline: auto }
th[aria-sort=ascending]::after { content: " ▲" } th[aria-sort=descending]::after { content: " ▼" }
</style>]]

local SORTING = [[
<script>
document.querySelector("thead").onclick = ({ target }) => {
  const head = target.closest("th"), body = document.querySelector("tbody");
  const sign = head.ariaSort === "ascending" ? -1 : 1;
  for (const other of head.parentNode.cells) other.ariaSort = null;
  head.ariaSort = sign > 0 ? "ascending" : "descending";
  const text = row => row.cells[head.cellIndex].textContent;
  const order = (a, b) => text(a) - text(b) || text(a).localeCompare(text(b));
  body.append(...[...body.rows].sort((a, b) => sign * order(a, b)));
};
</script>]]

local function section(title, class, content, remark)
  return #content > 0 and {
    element("h2", { title }), remark and element("p", { remark }) or false,
    element("div", { class = class, content }),
  }
end

---@param results mortar_app.Results
local function summary(results)
  local context, varied, fixed = results.study.context, {}, {}
  for _, axis in ipairs(results.axes) do
    varied[axis.name] = true
  end
  for _, name in ipairs(console.sorted_keys(context.settings.params)) do
    fixed[#fixed + 1] = not varied[name] and ("%s=%s"):format(name, context.settings.params[name])
      or nil
  end
  local seeds = #results.study.seeds
  return {
    element("p", { ("%d runs of %s, with %d seed%s. Mortar %s."):format(
      #results.rows, context.scene, seeds, seeds > 1 and "s" or "", context.release) }),
    #fixed > 0 and element("p", { "Fixed: ", table.concat(fixed, "; ") }),
    element("p", { "A point is the mean of the runs that share it, and its bar their range." }),
    #results.rows < results.total and element("p", {
      class = "alert", ("Interrupted: %d runs are missing."):format(results.total - #results.rows),
    }),
    #results.failed > 0 and element("p", {
      class = "alert", ("%d failed, and are in no plot. The first: "):format(#results.failed),
      results.failed[1].record.error,
    }),
  }
end

---@param results mortar_app.Results
local function plots(results)
  local sections, axes = {}, figures.axes(results)
  for i = 1, math.min(#results.measure_names, MOST_MEASURES) do
    local name = results.measure_names[i]
    local list = figures.of_measure(results.rows, name, axes)
    sections[#sections + 1] = not axes[2] and list[1] or section(name, "plots", list) or nil
  end
  return {
    axes[2] and sections or section("Measures", "plots", sections), -- one each: side by side
    #results.measure_names > MOST_MEASURES and element("p", { "results.csv has more measures." }),
    section("Tracks", "plots", figures.of_tracks(results, axes[1])),
  }
end

---@param results mortar_app.Results
local function pictures(results)
  local list = {}
  for _, row in ipairs(results.rows) do
    if row.detail >= 2 and row.record.picture then
      local point, values = study.describe(results.axes, row.params), {}
      point = #results.study.seeds > 1 and ("%s seed=%s"):format(point, row.seed) or point
      for i = 1, math.min(#results.measure_names, MOST_CAPTIONED) do
        local name = results.measure_names[i]
        values[i] = ("%s %s"):format(name, study.show(row.record.measures[name] or "-"))
      end
      list[#list + 1] = element("figure", {
        element("img", { src = "data:image/png;base64," .. row.record.picture, alt = point }),
        element("figcaption", { element("b", { point }), table.concat(values, ", ") }),
      })
    end
  end
  return section("Last steps", "pictures", list,
    #list < #results.rows and ("%d of the runs."):format(#list))
end

---@param results mortar_app.Results
local function runs(results)
  local heads, rows = {}, {}
  local function add_head(name)
    heads[#heads + 1] = element("th", { element("button", { name }) })
  end
  for _, axis in ipairs(results.axes) do
    add_head(axis.name)
  end
  local names = { table.unpack(results.measure_names, 1, MOST_MEASURES) }
  for _, name in ipairs { "seed", table.unpack(names) } do
    add_head(name)
  end
  add_head("outcome")
  for i = 1, math.min(#results.rows, MOST_ROWS) do
    local row, cells = results.rows[i], {}
    local record = row.record
    for _, axis in ipairs(results.axes) do
      cells[#cells + 1] = element("td", { row.params[axis.name] })
    end
    cells[#cells + 1] = element("td", { row.seed })
    for _, name in ipairs(names) do
      cells[#cells + 1] = element("td", { study.show((record.measures or {})[name] or "") })
    end
    rows[i] = element("tr", { cells, element("td", {
      class = record.error and "alert",
      record.error or ("%d steps, hash %s"):format(record.steps, record.hash),
    }) })
  end
  return section("Runs", "runs", {
    element("table", { element("thead", { element("tr", heads) }), element("tbody", rows) }),
  }, #rows < #results.rows and ("The first %d; results.csv has them all."):format(#rows))
end

---@param results mortar_app.Results
---@return string
function page.encode(results)
  local title = results.study.live.description.title or results.study.context.scene:match("[^/]*$")
  return "<!doctype html>\n" .. element("html", {
    lang = "en",
    element("head", { markup.raw(HEAD), element("title", { title, ": a sweep" }) }),
    element("body", {
      element("h1", { title }), summary(results), plots(results), pictures(results), runs(results),
      markup.raw(SORTING),
    }),
  }).html .. "\n"
end

return page
