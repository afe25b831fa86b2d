// world:draw: the engine's debug drawing as lists. No Lua may run inside the engine's callbacks,
// so one pass counts the strokes and a second copies them.
#include "lua/generated/forms.h"
#include "lua/module.h"
#include "lua/values.h"

typedef struct Stroke {
    m3Pos3 from;
    m3Pos3 to;
    uint32_t color;
    bool isLine;
} Stroke;

typedef struct Sketch {
    Stroke* strokes;
    size_t capacity;
    size_t count; // may pass the capacity
} Sketch;

static void addStroke(Sketch* sketch, Stroke stroke) {
    if (sketch->count < sketch->capacity) {
        sketch->strokes[sketch->count] = stroke;
    }
    sketch->count += 1;
}

static void addLine(m3Pos3 from, m3Pos3 to, uint32_t color, void* context) {
    addStroke(context, (Stroke){from, to, color, true});
}

static void addPoint(m3Pos3 point, uint32_t color, void* context) {
    addStroke(context, (Stroke){point, point, color, false});
}

static void pushStrokes(const m3LuaCall* call, const Sketch* sketch, bool lines) {
    lua_State* L = call->L;
    lua_newtable(L);
    int64_t count = 0;
    for (size_t i = 0; i < sketch->count && i < sketch->capacity; ++i) {
        const Stroke* stroke = &sketch->strokes[i];
        if (stroke->isLine != lines) {
            continue;
        }
        lua_createtable(L, 0, 3);
        m3LuaPushVector(L, stroke->from);
        lua_setfield(L, -2, lines ? "from" : "point");
        if (lines) {
            m3LuaPushVector(L, stroke->to);
            lua_setfield(L, -2, "to");
        }
        m3LuaPushColor(call, &stroke->color);
        lua_setfield(L, -2, "color");
        m3LuaSetItem(L, -2, ++count);
    }
}

static int draw(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    lua_settop(L, 2);
    m3DrawDef def = m3DefaultDrawDef();
    m3LuaReadTable(&call, 2, &m3LuaDrawDefForm, &def);
    Sketch sketch = {0};
    def.drawLine = addLine;
    def.drawPoint = addPoint;
    def.context = &sketch;
    if (m3World_Draw(call.world, &def) != m3_success) {
        return m3LuaFinishCommand(&call);
    }
    sketch = (Sketch){m3LuaPushScratch(L, sketch.count, sizeof(Stroke)), sketch.count, 0};
    m3World_Draw(call.world, &def);
    pushStrokes(&call, &sketch, true);
    pushStrokes(&call, &sketch, false);
    return 2;
}

void m3LuaOpenDraw(lua_State* L) {
    static const luaL_Reg methods[] = {{"draw", draw}, {NULL, NULL}};
    m3LuaAddMethods(L, &m3LuaWorldType, methods);
}
