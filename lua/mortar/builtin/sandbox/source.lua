-- Prepares a script's text for the compiler. Lines keep their numbers.
local find, match, sub = string.find, string.match, string.sub

local is_keyword = {}
for word in string.gmatch([[and break do else elseif end for function goto if in local not or
    repeat return then until while]], "%a+") do
  is_keyword[word] = true
end

---@return integer? last the end of the long bracket that opens at a place, if one does
local function end_of_long_bracket(text, at)
  local level = match(text, "^%[(=*)%[", at)
  return level and (select(2, find(text, "]" .. level .. "]", at, true)) or #text)
end

local function end_of_quotation(text, at)
  local stop = "[\\" .. sub(text, at, at) .. "]"
  at = find(text, stop, at + 1)
  while at and sub(text, at, at) == "\\" do
    at = find(text, stop, at + 2)
  end
  return at or #text
end

local function end_of_number(text, at)
  local exponent = find(text, "^0[xX]", at) and "^[pP][+-]" or "^[eE][+-]"
  local last = match(text, "^[%w.]+()", at) - 1
  return find(text, exponent, last) and match(text, "^%w*()", last + 2) - 1 or last
end

---@return string kind "name", "string", "number", "comment", or a keyword or mark itself
---@return integer last
local function read_token(text, at)
  local word = match(text, "^[%a_][%w_]*", at)
  if word then
    return is_keyword[word] and word or "name", at + #word - 1
  elseif find(text, "^%.?%d", at) then
    return "number", end_of_number(text, at)
  elseif find(text, "^%-%-", at) then
    return "comment", end_of_long_bracket(text, at + 2) or find(text, "[\r\n]", at) or #text
  end
  local last = find(text, "^[\"']", at) and end_of_quotation(text, at)
    or end_of_long_bracket(text, at)
  if last then
    return "string", last
  end
  local mark = match(text, "^%.+", at) or match(text, "^::", at) or sub(text, at, at)
  return mark, at + #mark - 1
end

---Iterates over the kind, first place and last place of each token of a text that compiles.
local function tokens(text)
  local last = 0
  return function()
    local first, kind
    repeat
      first = find(text, "%S", last + 1)
      if not first then
        return nil
      end
      kind, last = read_token(text, first)
    until kind ~= "comment"
    return kind, first, last
  end
end

local opens = { ["("] = true, ["["] = true, ["{"] = true }
local closes = { [")"] = true, ["]"] = true, ["}"] = true }
local can_be_suffixed = { name = true, string = true, [")"] = true, ["]"] = true, ["}"] = true }
local is_suffix = { ["("] = true, ["["] = true, ["{"] = true, string = true, ["."] = true,
  [":"] = true }

---Rewrites each `a ^ b` as `(true ^ a) ^ b`, which src/lua/sandbox/math.c gives its meaning. The
---left operand is always a literal, or a name or bracket with its suffixes. `a ^ 2` stays, since
---the virtual machine multiplies.
local function rewrite_powers(text)
  local insertions = {}
  local starts, previous = { 1 }, nil -- where the latest operand began, at each depth of brackets
  for kind, first in tokens(text) do
    if kind == "^" and not find(text, "^%^ *2 *[-+*/),]%f[^-]", first) then
      insertions[starts[#starts]], insertions[first] = "(true^", ")"
    elseif closes[kind] then
      starts[#starts] = nil
    elseif not (is_suffix[kind] and can_be_suffixed[previous])
      and previous ~= "." and previous ~= ":" then
      starts[#starts] = first
    end
    starts[#starts + 1] = opens[kind] and first or nil
    previous = kind
  end
  local pieces, from = {}, 1
  for place, insertion in pairs(insertions) do -- which rises, in a sandbox
    pieces[#pieces + 1], from = sub(text, from, place - 1) .. insertion, place
  end
  return table.concat(pieces) .. sub(text, from)
end

return function()
  local source = {}

  ---Drops a byte order mark and a `#!` line.
  ---@param bytes string
  ---@return string
  function source.of_file(bytes)
    return sub(bytes, match(bytes, "^#[^\r\n]*()", match(bytes, "^\xEF\xBB\xBF()") or 1)
      or match(bytes, "^\xEF\xBB\xBF()") or 1)
  end

  ---@param text string which must compile
  ---@return string
  function source.with_exact_powers(text)
    return find(text, "^", 1, true) and rewrite_powers(text) or text
  end

  ---Whether the code, outside its strings and comments, names `mortar.scene` or calls a `.scene`.
  ---@param text string
  ---@return boolean
  function source.declares_scene(text)
    local recent = ""
    for kind, first, last in tokens(text) do
      recent = sub(recent, -32) .. " " .. (kind == "string" and "''" or sub(text, first, last))
      if find(recent, " mortar %. scene$") or find(recent, " require [(') ]+ %. scene$")
        or find(recent, " %. scene [({]$") then
        return true
      end
    end
    return false
  end

  ---Whether there is a `return` outside every function.
  ---@param text string
  ---@return boolean
  function source.can_return(text)
    local depths = { 0 } -- of functions, in each block that is open
    for kind in tokens(text) do
      local depth = depths[#depths] or 0
      if kind == "return" and depth == 0 then
        return true
      elseif kind == "function" or kind == "do" or kind == "if" then
        depths[#depths + 1] = depth + (kind == "function" and 1 or 0)
      elseif kind == "end" then
        table.remove(depths)
      end
    end
    return false
  end

  return source
end
