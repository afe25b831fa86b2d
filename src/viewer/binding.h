// What the parts of mortar_app.window share. A Lua error unwinds with longjmp, so nothing that has
// a destructor is alive across a call of Lua.
#pragma once

#include <lua.hpp>

// Gives Dear ImGui the next frame's input, starts that frame, and pushes the input as a table.
// With nothing to read, it first waits so long for something.
void m3BeginInputFrame(lua_State* L, int patienceMilliseconds);

// A string argument that will be drawn. Its characters are in the font from the next frame on.
const char* m3CheckShownText(lua_State* L, int index);

// Between frames. False if the font had all that has been shown.
bool m3UpdateFont();

// Ends with a null entry. They may be called only inside a frame.
extern const luaL_Reg m3WidgetFunctions[];
