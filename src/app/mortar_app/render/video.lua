-- Video, GIF and JPEG files, written by piping frames to ffmpeg.
local console = require "mortar_app.console"

local video = {}

local EVEN_SIDES = "pad=ceil(iw/2)*2:ceil(ih/2)*2"
local H264 = { "-vf", EVEN_SIDES, "-c:v", "libx264", "-crf", "18", "-pix_fmt", "yuv420p" }

-- By extension: ffmpeg's name for the container, and how to encode.
video.FORMATS = {
  jpg = { "mjpeg", { "-q:v", "3", "-pix_fmt", "yuvj444p" } },
  mp4 = { "mp4", H264 },
  mov = { "mov", H264 },
  mkv = { "matroska", H264 },
  webm = { "webm", { "-c:v", "libvpx-vp9", "-crf", "28", "-b:v", "0", "-pix_fmt", "yuv420p" } },
  webp = { "webp", { "-c:v", "libwebp", "-quality", "80", "-loop", "0" } },
  gif = { "gif", {
    "-filter_complex", "split[a][b];[a]palettegen[palette];"
      .. "[b][palette]paletteuse=dither=bayer:bayer_scale=5:diff_mode=rectangle",
  } },
}

---@class mortar_app.Video
---@field package path string
---@field package draft string written first, so that a failure leaves what was at the path
---@field package pipe? file*
local Video = {}
Video.__index = Video

-- If ffmpeg stops early, `cat` takes the rest of the frames, or the broken pipe would end us.
local function start_ffmpeg(draft, format, width, height, rate)
  local words = {
    "ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24",
    "-s", ("%dx%d"):format(width, height), "-r", ("%.6f"):format(rate), "-i", "-",
  }
  table.move(format[2], 1, #format[2], #words + 1, words)
  table.move({ "-f", format[1], "file:" .. draft }, 1, 3, #words + 1, words)
  local line = console.command_line(words) .. "; status=$?; cat >/dev/null; exit $status"
  return assert(io.popen(line, "w"))
end

---It encodes one black frame first, so that what ffmpeg cannot do is known before the drawing.
---@param path string
---@param extension string a key of FORMATS
---@param rate number frames a second
---@return mortar_app.Video?
---@return string? message
function video.open(path, extension, width, height, rate)
  if not os.execute("command -v ffmpeg >/dev/null") then
    return nil, ("a .%s file needs ffmpeg (Debian: ffmpeg); a .png does not"):format(extension)
  end
  local draft, format = path .. ".part", video.FORMATS[extension]
  local trial = start_ffmpeg(draft, format, width, height, rate)
  trial:write(("\0"):rep(3 * width * height))
  if not trial:close() then
    os.remove(draft)
    return nil, "ffmpeg cannot write " .. path
  end
  local pipe = start_ffmpeg(draft, format, width, height, rate)
  local file = setmetatable({ path = path, draft = draft, pipe = pipe }, Video)
  return file
end

---@param pixels string
function Video:add(pixels)
  self.pipe:write(pixels)
end

---@return boolean?
---@return string? message
function Video:finish()
  local is_encoded = self.pipe:close()
  self.pipe = nil
  if not is_encoded then
    return nil, "ffmpeg cannot write " .. self.path
  end
  local is_moved, message = os.rename(self.draft, self.path)
  return is_moved, message and ("cannot write %s: %s"):format(self.path, message)
end

function Video:__close()
  if self.pipe then
    self.pipe:close()
  end
  os.remove(self.draft)
end

return video
