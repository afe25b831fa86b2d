// The Lua module mortar_app.window: one window with an OpenGL 3.3 context, and its frames.
#include "viewer/binding.h"

#include <SDL.h>
#include <SDL_opengl.h>
#include <backends/imgui_impl_opengl3.h>
#include <backends/imgui_impl_sdl.h>
#include <cstring>
#include <imgui.h>
#include <initializer_list>

namespace {

SDL_Window* window;
SDL_GLContext context;
bool isInFrame;

// Nothing links to OpenGL, so that its absence is a message and not a failure to load.
template <typename Function> Function* glFunction(const char* name) {
    return reinterpret_cast<Function*>(SDL_GL_GetProcAddress(name));
}

// The renderer leaves whichever framebuffer it last drew into.
void bindWindowFramebuffer() {
    glFunction<void(GLenum, GLuint)>("glBindFramebuffer")(GL_FRAMEBUFFER, 0);
}

// With no display SDL falls back on a driver that shows nothing.
bool hasDisplay() {
    const char* driver = SDL_GetCurrentVideoDriver();
    for (const char* blind : {"offscreen", "dummy", "evdev"}) {
        if (std::strcmp(driver, blind) == 0) {
            SDL_SetError("neither X11 nor Wayland answers");
            return false;
        }
    }
    return true;
}

int closeWindow(lua_State*) {
    if (ImGui::GetCurrentContext()) {
        ImGui_ImplOpenGL3_Shutdown();
        ImGui_ImplSDL2_Shutdown();
        ImGui::DestroyContext();
    }
    if (context) {
        SDL_GL_DeleteContext(context);
    }
    if (window) {
        SDL_DestroyWindow(window);
    }
    SDL_Quit();
    window = nullptr;
    context = nullptr;
    isInFrame = false;
    return 0;
}

int refuse(lua_State* L, const char* lacking) {
    lua_pushnil(L);
    lua_pushstring(L, SDL_GetError());
    lua_pushstring(L, lacking);
    closeWindow(L);
    return 3;
}

void startImGui() {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowBorderSize = 0.0f;
    style.FrameRounding = style.GrabRounding = 3.0f;
    style.Colors[ImGuiCol_WindowBg] = ImVec4(0.09f, 0.1f, 0.11f, 1.0f);
    ImGui_ImplSDL2_InitForOpenGL(window, context);
    ImGui_ImplOpenGL3_Init("#version 330 core");
}

// open(title, width, height) -> true, or nil, SDL's message, and "display" or "opengl"
int openWindow(lua_State* L) {
    const char* title = luaL_checkstring(L, 1);
    int width = int(luaL_checkinteger(L, 2)), height = int(luaL_checkinteger(L, 3));
    if (window) {
        return luaL_error(L, "the window is open already");
    }
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1"); // the user comes from an editor
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    if (SDL_Init(SDL_INIT_VIDEO) != 0 || !hasDisplay()) {
        return refuse(L, "display");
    }
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    window = SDL_CreateWindow(title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width, height,
                              SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    context = window ? SDL_GL_CreateContext(window) : nullptr;
    if (!context) {
        return refuse(L, "opengl");
    }
    SDL_GL_SetSwapInterval(1);
    startImGui();
    lua_pushboolean(L, true);
    return 1;
}

// begin_frame(patience) -> input. With no input, it first waits for up to so many seconds.
int beginFrame(lua_State* L) {
    int patience = int(1000.0 * SDL_clamp(luaL_checknumber(L, 1), 0.0, 1.0));
    if (!window || isInFrame) {
        return luaL_error(L, "a frame cannot begin now");
    }
    bindWindowFramebuffer();
    glFunction<decltype(glClear)>("glClear")(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_NewFrame();
    m3BeginInputFrame(L, m3UpdateFont() ? 0 : patience);
    isInFrame = true;
    return 1;
}

// Draws the widgets over whatever is in the window's framebuffer, and shows it.
int endFrame(lua_State*) {
    ImGui::Render();
    bindWindowFramebuffer();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    SDL_GL_SwapWindow(window);
    isInFrame = false;
    return 0;
}

int callInFrame(lua_State* L) {
    return isInFrame ? lua_tocfunction(L, lua_upvalueindex(1))(L)
                     : luaL_error(L, "no frame has begun");
}

void addFrameFunction(lua_State* L, const luaL_Reg& entry) {
    lua_pushcfunction(L, entry.func);
    lua_pushcclosure(L, callInFrame, 1);
    lua_setfield(L, -2, entry.name);
}

} // namespace

extern "C" __attribute__((visibility("default"))) int luaopen_mortar_app_window(lua_State* L) {
    static const luaL_Reg functions[] = {
        {"open", openWindow}, {"close", closeWindow}, {"begin_frame", beginFrame}, {}};
    lua_newtable(L);
    luaL_setfuncs(L, functions, 0);
    addFrameFunction(L, {"end_frame", endFrame});
    for (const luaL_Reg* entry = m3WidgetFunctions; entry->name; ++entry) {
        addFrameFunction(L, *entry);
    }
    return 1;
}
