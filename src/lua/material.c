// mortar.materials, a volume's palette, and the material in a query's result.
#include "lua/errors.h"
#include "lua/generated/forms.h"
#include "lua/module.h"
#include "lua/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    paletteSize = 255
};

void m3LuaReadColor(const m3LuaCall* call, int index, const char* name, void* value) {
    lua_State* L = call->L;
    if (lua_type(L, index) == LUA_TNUMBER) {
        *(uint32_t*)value = (uint32_t)m3LuaCheckInteger(L, index, name, 0, 0xffffff);
        return;
    }
    const char* text = lua_type(L, index) == LUA_TSTRING ? lua_tostring(L, index) : "";
    if (text[0] != '#' || m3LuaLength(L, index) != 7 ||
        strspn(text + 1, "0123456789abcdefABCDEF") != 6) {
        m3LuaMisuse(L, "%s must be like '#b0553a', not %s", name, m3LuaDescribe(L, index));
    }
    *(uint32_t*)value = (uint32_t)strtoul(text + 1, NULL, 16);
}

void m3LuaPushColor(const m3LuaCall* call, const void* value) {
    m3LuaPushFormatted(call->L, "#%06" PRIx32, *(const uint32_t*)value);
}

// With its name under both keys, a material that is read back can serve as a palette's entry.
void m3LuaFinishMaterial(const m3LuaCall* call, const void* value) {
    (void)value;
    m3LuaGetField(call->L, -1, "name");
    lua_setfield(call->L, -2, "material");
}

// Adds `material` to the result on top, if it has a `value` and a `shape` that still lives.
void m3LuaAddMaterial(const m3LuaCall* call, const void* value) {
    m3ShapeId shape = *(const m3ShapeId*)value;
    lua_State* L = call->L;
    bool hasCell = m3LuaGetField(L, -1, "value") != LUA_TNIL;
    int32_t cellValue = (int32_t)lua_tointeger(L, -1);
    lua_pop(L, 1);
    if (hasCell && m3Shape_IsValid(call->world, shape)) {
        m3Material material = m3VoxelShape_GetMaterial(call->world, shape, cellValue);
        m3LuaPush(call, &m3LuaMaterialForm, &material);
        lua_setfield(L, -2, "material");
    }
}

_Static_assert(offsetof(m3RayHit, shape) + offsetof(m3TraceSpan, shape) +
                       offsetof(m3CarveEvent, shape) ==
                   0,
               "m3LuaAddMaterial finds the shape first");

static m3Material builtIn(lua_State* L, int index) {
    int kind = m3LuaCheckChoice(L, index, "material", m3LuaMaterialKindForm.words);
    return m3GetMaterial((m3MaterialKind)kind);
}

// An entry is a name, or a table that overrides the fields of its `material`.
static m3Material readEntry(const m3LuaCall* call, int entry, const char* name, m3Material plain) {
    lua_State* L = call->L;
    if (lua_type(L, entry) == LUA_TSTRING) {
        return builtIn(L, entry);
    }
    m3Material material = plain;
    if (lua_istable(L, entry) && (m3LuaGetField(L, entry, "material") != LUA_TNIL ||
                                  m3LuaGetField(L, entry, "name") != LUA_TNIL)) {
        int base = lua_gettop(L);
        if (lua_istable(L, base)) {
            m3LuaRead(call, base, name, &m3LuaMaterialForm, &material);
        } else {
            material = builtIn(L, base);
        }
    }
    m3LuaRead(call, entry, name, &m3LuaMaterialForm, &material);
    return material;
}

// Entries go in order of index, so that the same table always records the same bytes.
static void readPalette(const m3LuaCall* call, int palette, m3Material plain, m3VolumeDef* volume) {
    lua_State* L = call->L;
    if (!lua_istable(L, palette)) {
        m3LuaMisuse(L, "palette must be a table, not %s", m3LuaDescribe(L, palette));
    }
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, palette); lua_pop(L, 1)) {
        m3LuaCheckInteger(L, -2, "each index of palette", 1, paletteSize);
        count += 1;
    }
    m3PaletteEntry* entries = m3LuaPushScratch(L, count, sizeof(m3PaletteEntry));
    volume->palette = entries;
    int top = lua_gettop(L);
    for (int32_t index = 1; (size_t)volume->paletteCount < count && index <= paletteSize; ++index) {
        if (m3LuaGetItem(L, palette, index) != LUA_TNIL) {
            const char* name = lua_pushfstring(L, "palette[%d]", (int)index);
            entries[volume->paletteCount++] =
                (m3PaletteEntry){index, readEntry(call, top + 1, name, plain)};
        }
        lua_settop(L, top);
    }
}

// A shape def's own density is 1, so a volume takes concrete's for what its table leaves out.
void m3LuaFinishVolume(const m3LuaCall* call, int index, m3ShapeDef* def, m3VolumeDef* volume) {
    lua_State* L = call->L;
    m3Material plain = m3GetMaterial(m3_concreteMaterial);
    plain.toughness = 1.0f;
    def->density = plain.density =
        m3LuaHasField(L, index, "density") ? def->density : plain.density;
    def->friction = plain.friction =
        m3LuaHasField(L, index, "friction") ? def->friction : plain.friction;
    def->restitution = plain.restitution =
        m3LuaHasField(L, index, "restitution") ? def->restitution : plain.restitution;
    volume->useShapeMaterial = true;
    if (m3LuaGetField(L, index, "palette") != LUA_TNIL) {
        readPalette(call, lua_gettop(L), plain, volume);
    }
}

// The engine names an entry by its place in the list, and a script by its index.
int m3LuaRefuseVolume(const m3LuaCall* call, const m3ShapeDef* def, const m3VolumeDef* volume) {
    (void)def;
    static const char start[] = "volume.palette[";
    static const char middle[] = "].material";
    m3Error error = *m3LuaErrorOf(call);
    const char* rest = strstr(error.message, middle);
    if (rest && strncmp(error.message, start, strlen(start)) == 0) {
        int index = volume->palette[strtol(error.message + strlen(start), NULL, 10)].index;
        rest = lua_pushfstring(call->L, "%s", rest + strlen(middle));
        (void)snprintf(error.message, sizeof(error.message), "palette[%d]%s", index - 1, rest);
    }
    return m3LuaReport(call->L, &error);
}

void m3LuaOpenMaterials(lua_State* L) {
    lua_newtable(L);
    for (int kind = 0; m3LuaMaterialKindForm.words[kind]; ++kind) {
        m3Material material = m3GetMaterial((m3MaterialKind)kind);
        m3LuaPush(&(m3LuaCall){.L = L}, &m3LuaMaterialForm, &material);
        lua_setfield(L, -2, m3LuaMaterialKindForm.words[kind]);
    }
    lua_setfield(L, -2, "materials");
}
