// `require "mortar.gl"`: the renderer for lua/mortar/render, which checks what scripts give it. So
// the tables that arrive here are whole, and their vectors are lists.
#include "render/context.h"
#include "render/failure.h"
#include "render/renderer.h"

#include <epoxy/gl.h>
#include <lauxlib.h>
#include <lua.h>
#include <math.h>
#include <mortar/lua.h>
#include <png.h>

#define TYPE_NAME "mortar.gl"

enum {
    maxSide = 8192,
    maxTextSize = 256
};

typedef struct Device {
    m3Renderer* renderer;  // null once closed
    m3Context context;     // all null if it is the host's
    int32_t width, height; // of the last picture, or zero
} Device;

static int refuse(lua_State* L, const char* message) {
    lua_pushnil(L);
    lua_pushstring(L, message);
    return 2;
}

static Device* useDevice(lua_State* L, bool needsPicture) {
    Device* device = luaL_checkudata(L, 1, TYPE_NAME);
    if (!device->renderer || (needsPicture && device->width == 0)) {
        luaL_error(L, device->renderer ? "nothing has been drawn yet" : "the renderer is closed");
    }
    m3Context_MakeCurrent(&device->context);
    return device;
}

static int closeDevice(lua_State* L) {
    Device* device = luaL_checkudata(L, 1, TYPE_NAME);
    if (device->renderer) {
        m3Context_MakeCurrent(&device->context);
        m3DestroyRenderer(device->renderer);
        device->renderer = NULL;
    }
    m3Context_Destroy(&device->context);
    return 0;
}

// open(uses_current_context)
static int openDevice(lua_State* L) {
    bool isHosted = lua_toboolean(L, 1);
    Device* device = lua_newuserdatauv(L, sizeof *device, 0);
    *device = (Device){0};
    luaL_setmetatable(L, TYPE_NAME);
    const char* lack = isHosted ? m3CheckCurrentContext() : m3Context_Create(&device->context);
    device->renderer = lack ? NULL : m3CreateRenderer();
    if (!device->renderer) {
        return refuse(L, lack ? lack : "the renderer is out of memory");
    }
    lua_pushstring(L, (const char*)glGetString(GL_RENDERER));
    return 2;
}

// The readers take a field of the table on top.
static double number(lua_State* L, const char* name) {
    lua_getfield(L, -1, name);
    double value = lua_tonumber(L, -1);
    lua_pop(L, 1);
    return value;
}

static int32_t integer(lua_State* L, const char* name, int32_t low, int32_t high) {
    return (int32_t)fmin(fmax(number(L, name), low), high);
}

static bool flag(lua_State* L, const char* name) {
    lua_getfield(L, -1, name);
    bool value = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return value;
}

static m3Pos3 position(lua_State* L, const char* name) {
    double parts[3];
    lua_getfield(L, -1, name);
    for (int i = 0; i < 3; ++i) {
        lua_geti(L, -1, i + 1);
        parts[i] = lua_tonumber(L, -1);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return (m3Pos3){parts[0], parts[1], parts[2]};
}

static m3Vec3 vector(lua_State* L, const char* name) {
    m3Pos3 value = position(L, name);
    return (m3Vec3){(float)value.x, (float)value.y, (float)value.z};
}

static const m3World* toWorld(lua_State* L, int index) {
    lua_getfield(L, LUA_REGISTRYINDEX, M3_LUA_TO_WORLD);
    lua_pushvalue(L, index);
    lua_call(L, 1, 1);
    const m3World* world = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return world;
}

static int isWorld(lua_State* L) {
    luaL_checkany(L, 1);
    lua_pushboolean(L, toWorld(L, 1) != NULL);
    return 1;
}

static void readLamp(lua_State* L, void* item) {
    *(m3Lamp*)item =
        (m3Lamp){position(L, "position"), vector(L, "light"), (float)number(L, "radius")};
}

static void readStroke(lua_State* L, void* item) {
    *(m3Stroke*)item =
        (m3Stroke){position(L, "from"), position(L, "to"),
                   (uint32_t)integer(L, "color", 0, 0xffffff), (float)number(L, "width")};
}

// The shot's table keeps the text alive.
static void readLabel(lua_State* L, void* item) {
    lua_getfield(L, -1, "text");
    const char* text = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "";
    lua_pop(L, 1);
    *(m3Label*)item = (m3Label){.text = text,
                                .x = integer(L, "x", -maxSide, maxSide),
                                .y = integer(L, "y", -maxSide, maxSide),
                                .size = integer(L, "size", 1, maxTextSize),
                                .color = (uint32_t)integer(L, "color", 0, 0xffffff),
                                .isCaption = flag(L, "is_caption")};
}

// The items are in a userdata, which is left under the table on top.
static void* readList(lua_State* L, const char* name, size_t size,
                      void (*readItem)(lua_State*, void*), int32_t* count) {
    lua_getfield(L, -1, name);
    *count = (int32_t)luaL_len(L, -1);
    char* items = lua_newuserdatauv(L, (size_t)*count * size, 0);
    lua_insert(L, -3);
    for (int32_t i = 0; i < *count; ++i) {
        lua_geti(L, -1, i + 1);
        readItem(L, items + (size_t)i * size);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return items;
}

static m3Shot readShot(lua_State* L) {
    m3Shot shot = {
        .camera = {position(L, "position"), position(L, "target"), (float)number(L, "fov")},
        .quality = {.skyRays = integer(L, "sky_rays", 1, 16),
                    .traceSteps = integer(L, "trace_steps", 1, 1024),
                    .denoiseRounds = integer(L, "denoise_rounds", 0, 5),
                    .volumeDetail = (float)integer(L, "volume_detail", 1, 1024),
                    .hasBounce = flag(L, "bounce"),
                    .hasRounding = flag(L, "rounding"),
                    .hasBlur = flag(L, "blur")},
        .view = (m3View)(integer(L, "view", 1, m3_stressView + 1) - 1),
        .samples = integer(L, "samples", 1, 1024),
        .isCut = flag(L, "cut"),
        .isTimed = flag(L, "timed"),
        .sunDirection = vector(L, "sun_direction"),
        .sunLight = vector(L, "sun_light"),
        .sunSpread = (float)number(L, "sun_spread"),
        .skyStrength = (float)number(L, "sky"),
        .exposure = (float)number(L, "exposure"),
        .shutter = (float)number(L, "shutter")};
    shot.lamps = readList(L, "lamps", sizeof(m3Lamp), readLamp, &shot.lampCount);
    shot.strokes = readList(L, "strokes", sizeof(m3Stroke), readStroke, &shot.strokeCount);
    shot.labels = readList(L, "labels", sizeof(m3Label), readLabel, &shot.labelCount);
    return shot;
}

typedef struct Drawing {
    Device* device;
    m3Shot shot;
} Drawing;

static void drawShot(void* context) {
    const Drawing* drawing = context;
    m3Renderer_Draw(drawing->device->renderer, &drawing->shot, drawing->device->width,
                    drawing->device->height);
}

// device:draw(world, ghost, shot). A failure closes it.
static int draw(lua_State* L) {
    lua_settop(L, 4);
    luaL_checktype(L, 4, LUA_TTABLE);
    int32_t width = integer(L, "width", 1, maxSide), height = integer(L, "height", 1, maxSide);
    Drawing drawing = {.shot = readShot(L)};
    drawing.shot.world = toWorld(L, 2);
    drawing.shot.ghost = toWorld(L, 3);
    luaL_argexpected(L, drawing.shot.world, 2, "world");
    drawing.device = useDevice(L, false);
    drawing.device->width = width;
    drawing.device->height = height;
    char message[m3_failureSize];
    if (!m3Attempt(drawShot, &drawing, message)) {
        closeDevice(L);
        return refuse(L, message);
    }
    lua_pushboolean(L, true);
    return 1;
}

// Pushes the last picture, bottom row first.
static const uint8_t* pushColors(lua_State* L, const Device* device) {
    uint8_t* rgb = lua_newuserdatauv(L, 3 * (size_t)device->width * (size_t)device->height, 0);
    m3Renderer_ReadColors(device->renderer, rgb);
    return rgb;
}

static int pixels(lua_State* L) {
    const Device* device = useDevice(L, true);
    const char* rgb = (const char*)pushColors(L, device);
    size_t rowSize = 3 * (size_t)device->width;
    luaL_Buffer rows;
    luaL_buffinit(L, &rows);
    for (size_t y = (size_t)device->height; y-- > 0;) {
        luaL_addlstring(&rows, rgb + y * rowSize, rowSize);
    }
    luaL_pushresult(&rows);
    return 1;
}

static int png(lua_State* L) {
    const Device* device = useDevice(L, true);
    const uint8_t* rgb = pushColors(L, device);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)device->width,
                       .height = (png_uint_32)device->height,
                       .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = 4 * (size_t)(device->width + 1) * (size_t)device->height + 1024;
    char* bytes = lua_newuserdatauv(L, size, 0);
    if (!png_image_write_to_memory(&image, bytes, &size, 0, rgb, -3 * device->width, NULL)) {
        return luaL_error(L, "cannot encode a PNG: %s", image.message);
    }
    lua_pushlstring(L, bytes, size);
    return 1;
}

// device:surface(x, y), from the top left: the depth, and the normal's three parts.
static int surface(lua_State* L) {
    const Device* device = useDevice(L, true);
    lua_Integer x = luaL_checkinteger(L, 2), y = luaL_checkinteger(L, 3);
    luaL_argcheck(L, x >= 0 && x < device->width && y >= 0 && y < device->height, 2,
                  "the pixel is outside the picture");
    float values[4];
    m3Renderer_ReadSurface(device->renderer, (int32_t)x, device->height - 1 - (int32_t)y, values);
    for (int i = 0; i < 4; ++i) {
        lua_pushnumber(L, values[i]);
    }
    return 4;
}

static int present(lua_State* L) {
    const Device* device = useDevice(L, true);
    luaL_argcheck(L, !device->context.context, 1, "the renderer has no window");
    int32_t rectangle[4] = {0, 0, device->width, device->height};
    for (int i = 0; i < 4; ++i) {
        rectangle[i] =
            (int32_t)fmin(fmax(luaL_optnumber(L, 2 + i, rectangle[i]), -65536.0), 65536.0);
    }
    m3Renderer_Present(device->renderer, rectangle);
    return 0;
}

static void setInteger(lua_State* L, const char* name, int64_t value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, name);
}

static int stats(lua_State* L) {
    m3RenderStats figures = m3Renderer_GetStats(useDevice(L, true)->renderer);
    lua_newtable(L);
    setInteger(L, "samples", figures.samples);
    setInteger(L, "tiles", figures.tiles);
    setInteger(L, "bricks", figures.bricks);
    setInteger(L, "stored_bricks", figures.storedBricks);
    setInteger(L, "brick_uploads", figures.brickUploads);
    setInteger(L, "pages", figures.pages);
    setInteger(L, "texture_bytes", (int64_t)figures.textureBytes);
    lua_pushnumber(L, figures.volumeCellSize);
    lua_setfield(L, -2, "volume_cell_size");
    lua_newtable(L);
    for (int pass = 0; pass < m3_passCount; ++pass) {
        lua_pushnumber(L, figures.milliseconds[pass]);
        lua_rawseti(L, -2, pass + 1);
    }
    lua_setfield(L, -2, "milliseconds");
    return 1;
}

M3_API int luaopen_mortar_gl(lua_State* L) {
    static const luaL_Reg methods[] = {
        {"draw", draw},         {"pixels", pixels},    {"png", png},
        {"surface", surface},   {"present", present},  {"stats", stats},
        {"close", closeDevice}, {"__gc", closeDevice}, {NULL, NULL}};
    static const luaL_Reg functions[] = {{"open", openDevice}, {"is_world", isWorld}, {NULL, NULL}};
    luaL_newmetatable(L, TYPE_NAME);
    luaL_setfuncs(L, methods, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    lua_newtable(L);
    luaL_setfuncs(L, functions, 0);
    return 1;
}
