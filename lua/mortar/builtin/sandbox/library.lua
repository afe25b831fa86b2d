-- Makes a fresh state's standard library safe and repeatable. It runs before the module loads.

---@type table
local globals = _ENV
local most_nested_closes = 8 -- Lua 5.4.4 does not count the C stack that these use

---A stable merge sort. The stock one picks its pivots by the clock.
---@param list any[]
---@param less? fun(a: any, b: any): boolean
local function sort(list, less)
  if type(list) ~= "table" then
    error("bad argument #1 to 'sort' (table expected, got " .. type(list) .. ")", 2)
  end
  less = less or function(a, b) return a < b end
  local count = #list
  local from, to, width = table.move(list, 1, count, 1, {}), {}, 1
  while width < count do
    for first = 1, count, 2 * width do
      local middle = math.min(first + width, count + 1)
      local last = math.min(middle + width - 1, count)
      local left, right = first, middle
      for place = first, last do
        if left < middle and (right > last or not less(from[right], from[left])) then
          to[place], left = from[left], left + 1
        else
          to[place], right = from[right], right + 1
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  table.move(from, 1, count, 1, list)
end

---Objects are numbered as they are first shown, in place of their addresses.
local function hide_addresses(native)
  local plain_tostring, plain_format = tostring, string.format
  local is_object = { table = true, ["function"] = true, thread = true, userdata = true }
  local numbers, count = setmetatable({}, { __mode = "k" }), 0

  local function address_of(value)
    if not numbers[value] then
      count = count + 1
      numbers[value] = count
    end
    return plain_format("0x%08x", numbers[value])
  end

  function globals.tostring(value)
    if is_object[type(value)] and not native.metafield(value, "__tostring") then
      local name = native.metafield(value, "__name")
      return (type(name) == "string" and name or type(value)) .. ": " .. address_of(value)
    end
    -- The sign of a NaN depends on the processor.
    return type(value) == "number" and value ~= value and "nan" or plain_tostring(value)
  end

  function globals.string.format(format, ...)
    local values, index = table.pack(...), 0
    format = string.gsub(format, "%%([^%a%%]*)(.?)", function(flags, conversion)
      index = index + (conversion == "%" and 0 or 1)
      local value = values[index]
      if conversion == "p" then
        values[index] = is_object[type(value)] and address_of(value) or "(null)"
        return "%" .. flags .. "s"
      elseif conversion == "s" and index <= values.n then
        values[index] = tostring(value)
      elseif value ~= value then
        values[index] = math.abs(value)
      end
    end)
    return plain_format(format, table.unpack(values, 1, values.n))
  end
end

-- The error of a spent budget is raised inside the hook, so what Lua runs before unwinding runs
-- unhooked: a message handler, or the `__close`s of a wrapped coroutine. Here a charge comes first.
local function guard_unhooked_code(native)
  local plain_xpcall, close, resume = xpcall, coroutine.close, coroutine.resume
  function globals.xpcall(body, handler, ...)
    return plain_xpcall(body, function(problem)
      native.charge(0)
      return handler(problem)
    end, ...)
  end

  local nesting = 0
  function globals.coroutine.close(thread)
    if nesting == most_nested_closes then
      error("C stack overflow", 2)
    end
    nesting = nesting + 1
    local called, closed, problem = pcall(close, thread)
    nesting = nesting - 1
    if not called then
      error(closed, 2)
    end
    return closed, problem
  end

  local function unwrap(thread, resumed, ...)
    if resumed then
      return ...
    elseif coroutine.status(thread) == "dead" then
      coroutine.close(thread)
    end
    error((...), 0)
  end

  function globals.coroutine.wrap(body)
    local thread = coroutine.create(body)
    return function(...) return unwrap(thread, resume(thread, ...)) end
  end
end

-- These read many items in one call, and a chain of `__index` tables can make each one slow. So the
-- items of a table with a metatable are first copied, which is paid for.
local function guard_list_readers()
  local concat, unpack = table.concat, table.unpack

  local function plain(list, first, last)
    if type(list) ~= "table" or getmetatable(list) == nil then
      return list, first, last
    end
    first, last = first or 1, last or #list
    return table.move(list, first, last, first, {}), first, last
  end

  function globals.table.concat(list, separator, first, last)
    list, first, last = plain(list, first, last)
    return concat(list, separator, first, last)
  end

  function globals.table.unpack(list, first, last)
    return unpack(plain(list, first, last))
  end
end

local function settle_math(native)
  local exp, log, seed = native.math.exp, native.math.log, math.randomseed
  local changes = {
    log10 = function(x) return log(x, 10) end,
    cosh = function(x) return (exp(x) + exp(-x)) / 2 end,
    sinh = function(x) return (exp(x) - exp(-x)) / 2 end,
    tanh = function(x) return 1 - 2 / (exp(2 * x) + 1) end,
    randomseed = function(first, second)
      first = first or math.random(0)
      return seed(math.tointeger(first) or string.unpack("<i8", string.pack("<d", first)), second)
    end,
  }
  for name, replacement in native.pairs(changes) do
    globals.math[name] = replacement
  end
end

return function(native)
  for _, name in ipairs { "math", "string", "table" } do
    for key, replacement in native.pairs(native[name]) do
      globals[name][key] = replacement
    end
  end
  for _, name in ipairs { "pairs", "next", "setmetatable" } do
    globals[name] = native[name]
  end
  for _, name in ipairs { "dofile", "loadfile", "load", "warn" } do
    globals[name] = nil
  end
  globals.string.dump, globals.table.sort = nil, sort
  hide_addresses(native)
  guard_unhooked_code(native)
  guard_list_readers()
  settle_math(native)

  local plain_rep = string.rep
  function globals.string.rep(text, count, separator)
    local is_empty = text == "" and (separator or "") == "" -- else the memory budget bounds it
    return plain_rep(text, is_empty and 0 or count, separator)
  end

  function globals.print(...)
    local words = table.pack(...)
    for i = 1, words.n do
      words[i] = tostring(words[i])
    end
    native.emit(table.concat(words, "\t") .. "\n")
  end

  function globals.collectgarbage()
    return 0
  end

  for _, library in ipairs { globals, coroutine, math, string, table, utf8 } do
    for name, value in pairs(library) do
      library[name] = native.closure(value)
    end
  end
end
