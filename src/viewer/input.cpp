// Turns SDL's events into one frame's input. Dear ImGui sees only the state at a frame's start, so
// a frame takes events only while their order cannot matter, and leaves the rest for the next. A
// click, a drag or a tap of a key then means the same however slow the frames are.
#include "viewer/binding.h"

#include <SDL.h>
#include <backends/imgui_impl_sdl.h>
#include <bitset>
#include <cfloat>
#include <imgui.h>

namespace {

const char* const buttonNames[] = {"left", "right", "middle"}; // in Dear ImGui's order

struct Devices {
    ImVec2 pointer{-FLT_MAX, -FLT_MAX};
    bool buttons[3] = {};
    Uint16 modifiers = 0;
} devices;

struct Changes {
    bool hasMoved = false, hasClicked = false;
    std::bitset<SDL_NUM_SCANCODES> keys;
};

bool mustWait(const SDL_Event& event, const Changes& changes) {
    switch (event.type) {
    case SDL_MOUSEMOTION:
        return changes.hasClicked;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        return changes.hasClicked || changes.hasMoved || changes.keys.any();
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        return changes.hasClicked || (!event.key.repeat && changes.keys[event.key.keysym.scancode]);
    default:
        return false;
    }
}

void setBoolean(lua_State* L, const char* name, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, name);
}

void setNumber(lua_State* L, const char* name, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, name);
}

void appendKey(lua_State* L, const SDL_KeyboardEvent& key) {
    lua_getfield(L, -1, "keys");
    lua_newtable(L);
    lua_pushstring(L, SDL_GetKeyName(key.keysym.sym));
    lua_setfield(L, -2, "name");
    setBoolean(L, "is_down", key.type == SDL_KEYDOWN);
    setBoolean(L, "is_repeat", key.repeat != 0);
    setBoolean(L, "has_control", (key.keysym.mod & KMOD_CTRL) != 0);
    lua_rawseti(L, -2, luaL_len(L, -2) + 1);
    lua_pop(L, 1);
}

void take(lua_State* L, const SDL_Event& event, Changes& changes) {
    ImGui_ImplSDL2_ProcessEvent(&event);
    switch (event.type) {
    case SDL_QUIT:
        setBoolean(L, "wants_to_quit", true);
        break;
    case SDL_MOUSEMOTION:
        devices.pointer = ImVec2(float(event.motion.x), float(event.motion.y));
        changes.hasMoved = true;
        break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        if (event.button.button <= SDL_BUTTON_RIGHT) {
            int button = event.button.button == SDL_BUTTON_LEFT    ? ImGuiMouseButton_Left
                         : event.button.button == SDL_BUTTON_RIGHT ? ImGuiMouseButton_Right
                                                                   : ImGuiMouseButton_Middle;
            devices.pointer = ImVec2(float(event.button.x), float(event.button.y));
            devices.buttons[button] = event.type == SDL_MOUSEBUTTONDOWN;
            changes.hasClicked = true;
        }
        break;
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        devices.modifiers = event.key.keysym.mod;
        changes.keys[event.key.keysym.scancode] = true;
        appendKey(L, event.key);
        break;
    default:
        break;
    }
}

// The back end asks SDL for the present state, which may be ahead of the events that were taken.
void overrideBackEnd(ImGuiIO& io) {
    io.MousePos = devices.pointer;
    for (int button = 0; button < 3; ++button) {
        io.MouseDown[button] = devices.buttons[button];
    }
    io.KeyCtrl = (devices.modifiers & KMOD_CTRL) != 0;
    io.KeyShift = (devices.modifiers & KMOD_SHIFT) != 0;
}

void setButtons(lua_State* L, const char* name, const bool* states) {
    lua_newtable(L);
    for (int button = 0; button < 3; ++button) {
        setBoolean(L, buttonNames[button], states[button]);
    }
    lua_setfield(L, -2, name);
}

} // namespace

void m3BeginInputFrame(lua_State* L, int patienceMilliseconds) {
    lua_newtable(L);
    lua_newtable(L);
    lua_setfield(L, -2, "keys");

    SDL_WaitEventTimeout(nullptr, patienceMilliseconds);
    SDL_PumpEvents();
    Changes changes;
    SDL_Event event;
    while (SDL_PeepEvents(&event, 1, SDL_PEEKEVENT, SDL_FIRSTEVENT, SDL_LASTEVENT) > 0 &&
           !mustWait(event, changes)) {
        SDL_PeepEvents(&event, 1, SDL_GETEVENT, SDL_FIRSTEVENT, SDL_LASTEVENT);
        take(L, event, changes);
        setBoolean(L, "has_events", true);
    }

    ImGuiIO& io = ImGui::GetIO();
    ImGui_ImplSDL2_NewFrame();
    overrideBackEnd(io);
    ImGui::NewFrame();

    setNumber(L, "width", io.DisplaySize.x);
    setNumber(L, "height", io.DisplaySize.y);
    setNumber(L, "pixel_ratio", io.DisplayFramebufferScale.x);
    setNumber(L, "x", io.MousePos.x);
    setNumber(L, "y", io.MousePos.y);
    setNumber(L, "dx", io.MouseDelta.x);
    setNumber(L, "dy", io.MouseDelta.y);
    setNumber(L, "wheel", io.MouseWheel);
    setButtons(L, "held", io.MouseDown);
    setButtons(L, "clicked", io.MouseClicked);
    setBoolean(L, "has_shift", io.KeyShift);
    setBoolean(L, "is_on_panel", io.WantCaptureMouse);
    setBoolean(L, "is_typing", io.WantTextInput);
}
