// Wheels as a script writes and counts them.
#include "lua/generated/forms.h"
#include "lua/values.h"

// The items of a list start as zeros, so the defaults that are not zero are filled in here.
void m3LuaFinishWheelDef(const m3LuaCall* call, int index, const char* name, void* value) {
    (void)name;
    m3WheelDef *wheel = value, plain = m3DefaultWheelDef();
    if (!m3LuaHasField(call->L, index, "radius")) {
        wheel->radius = plain.radius;
    }
    if (!m3LuaHasField(call->L, index, "damping_ratio")) {
        wheel->dampingRatio = plain.dampingRatio;
    }
    if (!m3LuaHasField(call->L, index, "friction")) {
        wheel->friction = plain.friction;
    }
}

void m3LuaReadWheelChoice(const m3LuaCall* call, int index, const char* name, void* value) {
    *(m3WheelChoice*)value = m3LuaCheckBool(call->L, index, name) ? m3_wheelYes : m3_wheelNo;
}

void m3LuaReadWheelIndex(const m3LuaCall* call, int index, const char* name, void* value) {
    *(int32_t*)value =
        (int32_t)m3LuaCheckInteger(call->L, index, name, 1, M3_MAX_VEHICLE_WHEELS) - 1;
}

void m3LuaPushWheelIndex(const m3LuaCall* call, const void* value) {
    lua_pushinteger(call->L, *(const int32_t*)value + 1);
}
