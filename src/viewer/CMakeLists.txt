# The viewer's window: the Lua module mortar_app.window, a thin binding of SDL2 and Dear ImGui.
# What the viewer does is in src/app/mortar_app/view.

find_package(Lua 5.4 EXACT REQUIRED)
add_library(mortar_window MODULE window.cpp fonts.cpp input.cpp widgets.cpp)
target_include_directories(mortar_window PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(mortar_window SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(mortar_window PRIVATE PkgConfig::VIEWER ${CMAKE_DL_LIBS})

# A driver's threads outlive its contexts, so its libraries must stay when Lua closes.
target_link_options(mortar_window PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
set_target_properties(mortar_window PROPERTIES PREFIX "" OUTPUT_NAME window
                      CXX_VISIBILITY_PRESET hidden CXX_STANDARD 17 CXX_EXTENSIONS OFF
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/5.4/mortar_app)
install(TARGETS mortar_window DESTINATION lib/lua/5.4/mortar_app)
