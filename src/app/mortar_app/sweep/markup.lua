-- HTML and SVG in which a string is always text: only what `element` and `raw` make is markup.
local markup = {}

---@class mortar_app.Markup
---@field html string

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["\0"] = "" }

local function to_html(content)
  if type(content) ~= "table" then
    local text = math.type(content) == "float" and ("%.1f"):format(content) or content or ""
    return (tostring(text):gsub('[&<>"\0]', ENTITIES))
  elseif content.html then
    return content.html
  end
  local pieces = {}
  for i, item in ipairs(content) do
    pieces[i] = to_html(item)
  end
  return table.concat(pieces)
end

---@param html string which no user has written
---@return mortar_app.Markup
function markup.raw(html)
  return { html = html }
end

---@param tag string
---@param parts table attributes by name, with `_` for `-`; and children, or lists of them, in order
---@return mortar_app.Markup
function markup.element(tag, parts)
  local attributes = {}
  for name, value in pairs(parts) do
    if type(name) == "string" and value then
      attributes[#attributes + 1] = (' %s="%s"'):format(name:gsub("_", "-"), to_html(value))
    end
  end
  table.sort(attributes)
  local ending = tag == "img" and "" or ("%s</%s>"):format(to_html(parts), tag)
  return { html = ("<%s%s>%s"):format(tag, table.concat(attributes), ending) }
end

return markup
