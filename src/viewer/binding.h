// What the parts of mortar_app.window share. A Lua error unwinds with longjmp, so nothing in them
// has a destructor.
#pragma once

#include <lua.hpp>

// Gives Dear ImGui the next frame's input, starts that frame, and pushes the input as a table.
// With nothing to read, it first waits so long for something.
void m3BeginInputFrame(lua_State* L, int patienceMilliseconds);

// Ends with a null entry. They may be called only inside a frame.
extern const luaL_Reg m3WidgetFunctions[];
