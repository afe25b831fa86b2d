-- `mortar sweep` and `mortar tune`, on scenes whose measures have closed forms.
describe("the command #lua54", function()
  local json, mortar, shell = require "dkjson", require "mortar", require "support.shell"
  local bench = require("support.scene_files").bench(before_each, after_each)
  local succeeds, MORTAR = shell.succeeds, shell.quote(shell.mortar)
  local folder

  local SUMS = [[
    steps = 3,
    params = {
      a = { default = 1, min = 0, max = 10 }, b = { default = 2, min = -5, max = 5 },
      n = { default = 1, type = "integer", min = 1, max = 3 }, on = false, word = "plain",
      kind = { choices = { "wood", "steel" } }, at = { 0, 0, 0 }, fail = -1,
    },
    setup = function(scene)
      scene.world:add_body{ type = "dynamic", position = { scene.params.a, 0, 0 } }
        :add_sphere{ radius = 1 }
    end,
    tick = function(scene)
      assert(scene.params.a ~= scene.params.fail, "<b>bad</b>")
      scene:track("rise", scene.step * scene.params.a)
    end,
    measure = function(scene)
      local p = scene.params
      return { sum = p.a + 10 * p.b + require "offset", luck = scene.random:float() }
    end]]

  before_each(function()
    folder = bench.folder
    bench.write(SUMS)
    folder:write("mod/offset.lua", "return 0")
  end)

  local function sweep(...)
    return folder:mortar("sweep", "mod/scene.lua", "-o", "out", "--no-pictures", ...)
  end

  local function assert_fails(expected, pattern, status, _, errors)
    assert.matches(pattern, errors)
    assert.equal(expected, status)
  end

  --- The cells of one column of results.csv, which must hold no quotes.
  local function column(name, file)
    local cells, place = {}, nil
    for line in folder:read(file or "out/results.csv"):gmatch("[^\n]+") do
      local index, is_header = 0, not place
      for cell in (line .. ","):gmatch("([^,]*),") do
        index = index + 1
        place = is_header and cell == name and index or place
        cells[#cells + 1] = not is_header and index == place and (tonumber(cell) or cell) or nil
      end
    end
    return cells
  end

  local function count(text, pattern)
    return select(2, text:gsub(pattern, ""))
  end

  describe("sweep", function()
    it("runs every point and seed as mortar.run would, in the grid's order", function()
      succeeds(sweep("--vary", "a=0:1:3", "--vary", "b=-1,2", "--seeds", 2, "--seed", 7))
      assert.matches("^a,b,seed,luck,sum,steps,hash,error\n", folder:read "out/results.csv")
      assert.same({ -10, -10, 20, 20, -9.5, -9.5, 20.5, 20.5, -9, -9, 21, 21 }, column "sum")
      local last = mortar.run(folder.path .. "/mod/scene.lua", { params = { a = 1 }, seed = 8 })
      assert.equal(last.measures.luck, column("luck")[12])
      assert.matches(last.hash .. ",\n$", folder:read "out/results.csv")

      succeeds(folder:mortar("sweep", "mod/scene.lua", "-o", "deep/er/", "--no-pictures",
        "--vary", "a=0:1:3", "--vary", "b=-1,2", "--seeds", 2, "--seed", 7, "--jobs", 5))
      assert.equal(folder:read "out/results.csv", folder:read "deep/er/results.csv")
      assert.equal(folder:read "out/index.html", folder:read "deep/er/index.html")
    end)

    it("takes every form of --vary", function()
      for text, expected in pairs {
        ["a=0.1:0.4:4"] = { 0.1, 0.2, 0.3, 0.4 }, ["b=0.3:-0.1:5"] = { 0.3, 0.2, 0.1, 0, -0.1 },
        ["a=0.01:10:4:log"] = { 0.01, 0.1, 1, 10 }, ["a=3:9:1"] = { 3 }, ["n=1:3:9"] = { 1, 2, 3 },
        a = { 0, 2.5, 5, 7.5, 10 }, on = { "false", "true" }, kind = { "wood", "steel" },
      } do
        succeeds(sweep("--vary", text))
        assert.same(expected, column(text:match "%a+"))
      end
      succeeds(sweep("--vary", "at=0,0,0:2,4,0:3"))
      assert.matches('\n"1.0, 2.0, 0.0",', folder:read "out/results.csv")
    end)

    it("refuses a wrong command line before it writes anything", function()
      for text, pattern in pairs {
        ["kid=1"] = "no parameter.*kind", ["a=0:11:2"] = "from 0 to 10", ["a=0:1:0"] = "COUNT",
        ["a=0:1:3:log"] = "above 0", ["kind=tin"] = "one of wood", word = "no range",
        ["a=0:1:1e12"] = "at most", ["a=1,,2"] = "a must be", ["a=nan:1:2"] = "a must be",
      } do
        assert_fails(2, pattern, sweep("--vary", text))
      end
      assert_fails(2, "1000000 runs", sweep("--vary", "a=0:1:1000", "--vary", "b=0:1:1000"))
      assert_fails(2, "varied twice", sweep("--vary", "a", "--vary", "a"))
      assert_fails(2, "both set and varied", sweep("--vary", "a", "--set", "a=1"))
      assert_fails(2, "needs %-%-vary", sweep())
      assert.is_nil(io.open(folder.path .. "/out"))
      folder:write("out", "mine")
      assert_fails(2, "cannot write out/", sweep("--vary", "a"))
    end)

    it("goes on past a run that fails, and says so", function()
      assert_fails(1, "1 of 3 runs failed.*a=1 seed=0:\nmod/scene.lua:%d+: <b>bad</b> at step 0",
        sweep("--vary", "a=0:2:3", "--set", "fail=1"))
      assert.same({ 20, "", 22 }, column "sum")
      assert.matches("&lt;b&gt;bad", folder:read "out/index.html")
    end)

    it("reuses a run only while its files and options are the same", function()
      local function reused(...)
        return tonumber(succeeds(sweep(...)):match "(%d+) from before") or 0
      end
      assert.equal(0, reused("--vary", "a=0:2:3"))
      assert.equal(3, reused("--vary", "a=0:4:5"))
      folder:write("out/runs.jsonl", folder:read("out/runs.jsonl"):sub(1, -30)) -- a torn line
      assert.equal(4, reused("--vary", "a=0:4:5"))
      assert.equal(5, reused("--vary", "a=0:4:5"))
      assert.equal(0, reused("--vary", "a=0:2:3", "--steps", 4))
      assert.equal(0, reused("--vary", "a=0:2:3", "--set", "b=3"))
      folder:write("mod/offset.lua", "return 5")
      assert.equal(0, reused("--vary", "a=0:2:3"))
      assert.same({ 25, 26, 27 }, column "sum")
    end)

    -- With a = 2 the scene never ends, so the sweep is always there to be stopped.
    local function stop_at_third_run(kill)
      bench.write [[steps = 1 << 30, params = { a = 0 },
        tick = function(scene) if scene.params.a ~= 2 then scene:finish() end end,
        measure = function(scene) return { twice = 2 * scene.params.a } end]]
      return folder:shell(([[
        %s sweep mod/scene.lua -o out --no-pictures --jobs 1 --vary a=0:3:4 & pid=$!
        for i in $(seq 400); do
          [ "$(grep -cs . out/runs.jsonl)" = 2 ] && break || sleep 0.05
        done
        %s; wait $pid]]):format(MORTAR, kill))
    end

    it("keeps what it has when it is interrupted, and resumes", function()
      assert_fails(130, "the same command resumes", stop_at_third_run "kill -INT $pid")
      assert.same({ 0, 2 }, column "twice")
      assert.matches("2 runs are missing", folder:read "out/index.html")
      assert.matches("3 of 3 runs %(2 from before%)", (succeeds(sweep("--vary", "a=0,1,3"))))
    end)

    it("outlives a worker that dies", function()
      assert_fails(1, "ended with signal 9", stop_at_third_run "kill -KILL $(pgrep -P $pid)")
      assert.same({ 0, 2, "", 6 }, column "twice")
    end)

    it("keeps a user's text as text in the table and the page", function()
      local text = [[=1+"</td><script>alert(1)</script>$(touch x) é]]
      bench.write(([[title = %q, steps = 1, params = { word = "" },
        tick = function(scene) scene:track(%q, 1) end,
        measure = function(scene)
          return { word = scene.params.word, [%q] = 1, hash = -1, odd = 0 / 0 }
        end]]):format(text, text, text))
      succeeds(sweep("--vary", "word=@a\nb," .. text))
      local quoted = [["'=1+""</td><script>alert(1)</script>$(touch x) é"]]
      assert.equal(("word,seed,%s,hash,odd,measure.word,steps,run.hash,error\n"):format(quoted)
        .. '"\'@a\nb",0,1,-1,nan,"\'@a\nb",1,H,\n' .. ("%s,0,1,-1,nan,%s,1,H,\n"):format(
          quoted, quoted), (folder:read("out/results.csv"):gsub(("%x"):rep(16), "H")))
      local page = folder:read "out/index.html"
      assert.equal(0, count(page, "<script>alert") + count(page, '1%+"'))
      assert.matches("<h1>=1+&quot;&lt;/td&gt;&lt;script&gt;", page, 1, true)
    end)

    it("plots means and ranges on a page that loads nothing", function()
      succeeds(sweep("--vary", "a=0:4:2", "--vary", "b=0,1", "--vary", "fail=-3,-2"))
      local page = folder:read "out/index.html"
      assert.equal(2 * (3 + 1) + 1, count(page, "<svg")) -- each axis and a map; and the track
      assert.matches("<title>fail=-2 a=4: 9 (4 to 14 in 2 runs)</title>", page, 1, true)
      assert.equal(0, count(page, "src=") + count(page, "href=") + count(page, '="%-?nan'))
    end)

    it("puts a picture of each point on the page #gl", function()
      succeeds(folder:mortar("sweep", "mod/scene.lua", "-o", "out", "--vary", "on", "--jobs", 1))
      local _, picture = folder:read("out/index.html"):match(('.-;base64,([^"]+)'):rep(2))
      folder:write("picture", picture)
      assert.matches("^.PNG.*IEND....$", (succeeds(folder:shell "base64 -d picture")))
    end)
  end)

  describe("sweep --hosts", function()
    local has_tools = os.execute "test -x /usr/sbin/sshd && command -v parallel >/dev/null"
    local it = has_tools and it or pending -- `scripts/setup ci` installs them

    local function free_port()
      local uv = require "luv"
      local socket = uv.new_tcp()
      assert(socket:bind("127.0.0.1", 0))
      local port = socket:getsockname().port
      socket:close()
      uv.run()
      return port
    end

    -- The host `near` is an sshd that lives for one command. The host `down` reaches nothing.
    local function with_hosts(command)
      local places = { here = folder.path, port = free_port(), mortar = MORTAR, command = command }
      local function filled(text)
        return (text:gsub("@(%a+)@", places))
      end
      folder:write("sshd_config", filled [[
        ListenAddress 127.0.0.1:@port@
        HostKey @here@/host_key
        AuthorizedKeysFile @here@/key.pub
        AuthenticationMethods publickey
        PidFile none
        StrictModes no
        PermitUserRC no
        SetEnv HOME=@here@]])
      folder:write("ssh_config", filled [[
        Host down
          ProxyCommand false
        Host *
          HostName 127.0.0.1
          Port @port@
          HostKeyAlias near
          UserKnownHostsFile @here@/known
          IdentityFile @here@/key
          IdentitiesOnly yes
          BatchMode yes]])
      folder:write("its 'own' $name", filled [[#!/bin/sh
        [ "$SSH_CONNECTION" ] && echo >>@here@/visits && cd / && exec @mortar@ "$@"]])
      return folder:shell(filled [[
        chmod +x its*
        ssh-keygen -q -t ed25519 -N '' -f key && ssh-keygen -q -t ed25519 -N '' -f host_key
        echo "near $(cat host_key.pub)" >known
        [ "$(id -u)" != 0 ] || mkdir -p /run/sshd # which sshd wants when it is root
        /usr/sbin/sshd -D -f @here@/sshd_config -E @here@/sshd.log & trap "kill $!" EXIT
        for i in $(seq 200); do grep -qs listening sshd.log && break || sleep 0.05; done
        export HOME=@here@ PARALLEL_SSH="ssh -F @here@/ssh_config"
        @command@]])
    end

    it("sends the scene's files to the hosts that are up, and gets the same results", function()
      bench.write [[steps = 1, params = { word = "", base = 0 }, measure = function(scene)
        local word = scene.params.word
        return {
          size = #word + require "lib.é" + (word == "rare" and require "offset" or 0),
          given = scene.params.base + (scene.input.push or 0),
        }
      end]]
      folder:write("p", "base = 20")
      folder:write("mod/lib/é.lua", "return 100")
      mortar.run(folder.path .. "/mod/scene.lua",
        { input = { push = 3 }, record = folder.path .. "/play" })
      local vary = "word=first,{} $(touch x) {= die =} '\"\\,rare"
      local _, errors = succeeds(with_hosts(([[%s sweep mod/scene.lua -o far --no-pictures \
        --preset p --input play --vary %s --hosts near,3/down --remote-mortar "$PWD"/its*]]):format(
        MORTAR, shell.quote(vary))))
      assert.matches("down is left out", errors)
      succeeds(sweep("--vary", vary, "--preset", "p", "--input", "play"))
      assert.same({ 23, 23, 23 }, column "given")
      assert.equal(folder:read "out/results.csv", folder:read "far/results.csv")
      assert.equal(3, #folder:read "visits") -- a greeting, and each run but the first
    end)

    it("sends a run out again when a host drops it", function()
      folder:write("flaky", ([[#!/bin/sh
        cd %s; echo >>calls; [ "$(wc -l <calls)" != 2 ] && exec ./its* "$@"]]):format(folder.path))
      succeeds(with_hosts(([[chmod +x flaky; %s sweep mod/scene.lua -o out --no-pictures \
        --vary a=0:2:3 --hosts 1/near --remote-mortar "$PWD/flaky"]]):format(MORTAR)))
      assert.same({ 20, 21, 22 }, column "sum")
      assert.equal(5, #folder:read "calls") -- a greeting and two runs; a greeting and one
    end)

    it("says so when no host answers", function()
      assert_fails(1, "near is left out: .*nowhere.*no host is ready", with_hosts(MORTAR
        .. " sweep mod/scene.lua -o far --no-pictures --vary on --hosts 1/near"
        .. " --remote-mortar /nowhere"))
    end)
  end)

  describe("tune", function()
    before_each(function()
      bench.write [[
        steps = 0,
        params = {
          x = { default = 1, min = 0, max = 100 }, y = { default = 1, min = 0, max = 10 },
          kind = { choices = { "wood", "cast iron" } },
          notch = { default = 0, min = 0, max = 2, step = 0.25 },
        },
        measure = function(scene)
          local x, y = scene.params.x, scene.params.y
          assert(x < 95)
          return {
            cube = x ^ 3, stairs = x * x // 7, area = x * y, gap = x - y, hump = x * (100 - x),
            weight = scene.params.kind == "wood" and 1 or 8, notched = scene.params.notch,
            noisy = x + 10 * scene.random:float(),
          }
        end]]
    end)

    local function tune(...)
      return folder:mortar("tune", "mod/scene.lua", ...)
    end

    local function found(...)
      return json.decode((succeeds(tune("--json", ...))))
    end

    it("finds a value in a few tries, past runs that fail, and saves a preset", function()
      local result = found("--target", "cube=1000", "--vary", "x", "--tolerance", "0.1%", "-o", "p")
      assert.near(10, result.params.x, 0.004)
      assert.is_true(result.tries <= 48)
      local run = mortar.run(folder.path .. "/mod/scene.lua", { preset = folder.path .. "/p" })
      assert.equal(result.params.x, run.params.x)
    end)

    it("hits a step of a staircase, and the top of a hump", function()
      assert.equal(200, found("--target", "stairs=200", "--tolerance", 0).params.x ^ 2 // 7)
      assert.near(50, found("--target", "hump=2499.9:").params.x, 0.32)
    end)

    it("meets two targets at once, in the same way on any number of jobs", function()
      local result = found("--target", "area=120", "--target", "gap=26", "--jobs", 1)
      assert.near(30, result.params.x, 0.6)
      assert.near(4, result.params.y, 0.2)
      assert.same(result, found("--target", "area=120", "--target", "gap=26", "--jobs", 3))
    end)

    it("aims at the mean over seeds", function()
      local x, sum = found("--target", "noisy=50", "--seeds", 3, "--tolerance", 0.05).params.x, 0
      for seed = 0, 2 do
        sum = sum + mortar.run(folder.path .. "/mod/scene.lua", { params = { x = x }, seed = seed })
          .measures.noisy
      end
      assert.near(50, sum / 3, 0.05)
    end)

    it("searches choices, and prints them ready for a shell", function()
      assert.matches("Met after 2 tries.*\nwith %-%-set 'kind=cast iron'\n",
        (succeeds(tune("--target", "weight=5:", "--vary", "kind"))))
    end)

    it("gives the nearest when a target is out of reach, and writes no preset", function()
      local status, output, errors = tune("--target", "notched=0.6", "--vary", "notch", "-o", "p")
      assert_fails(1, "no try met notched=0.6, so p is not written", status, output, errors)
      assert.matches("nearest after 9 tries.*notch=0.5\n", output)
      assert.is_nil(io.open(folder.path .. "/p"))
    end)

    it("refuses what it cannot search for", function()
      assert_fails(2, "no number 'cub'; it has area, cube", tune("--target", "cub=1"))
      assert_fails(2, "NAME=LOW:HIGH, not 'cube=2:1'", tune("--target", "cube=2:1"))
      assert_fails(2, "NAME=VALUE", tune("--target", "cube"))
      assert_fails(1, "assertion failed", tune("--target", "cube=1", "--vary", "x=96:99"))
      bench.write "params = { x = 1 }"
      assert_fails(2, "nothing to search", tune("--target", "cube=1"))
    end)
  end)
end)
