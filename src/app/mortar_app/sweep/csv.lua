-- results.csv: a row for each run, in the grid's order, whatever order they ended in.
local csv = {}

-- A spreadsheet takes a cell that starts like a formula for one, even in quotes.
local function cell(value)
  local text = tostring(value or "")
  if text:find("^%s*[=+@-]") and not tonumber(text) or text:find("^[\t\r]") then
    text = "'" .. text
  end
  return text:find('[",;\t\r\n]') and '"' .. text:gsub('"', '""') .. '"' or text
end

---@param results mortar_app.Results
---@return string
function csv.encode(results)
  local header, readers, is_taken = {}, {}, {}
  local function add_column(name, prefix, read)
    while is_taken[name] do
      name = prefix .. name
    end
    header[#header + 1], readers[#readers + 1], is_taken[name] = cell(name), read, true
  end
  for _, axis in ipairs(results.axes) do
    add_column(axis.name, "", function(row) return row.params[axis.name] end)
  end
  add_column("seed", "run.", function(row) return row.seed end)
  for _, name in ipairs(results.measure_names) do
    add_column(name, "measure.", function(row) return (row.record.measures or {})[name] end)
  end
  for _, name in ipairs { "steps", "hash", "error" } do
    add_column(name, "run.", function(row) return row.record[name] end)
  end

  local lines = { table.concat(header, ",") }
  for _, row in ipairs(results.rows) do
    local cells = {}
    for i, read in ipairs(readers) do
      cells[i] = cell(read(row))
    end
    lines[#lines + 1] = table.concat(cells, ",")
  end
  return table.concat(lines, "\n") .. "\n"
end

return csv
