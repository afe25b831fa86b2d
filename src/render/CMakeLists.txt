# The renderer: the Lua module mortar.gl, with the shaders compiled in. It has its own copy of the
# engine's code, which keeps nothing outside a world, and so can read the worlds of any other copy.

file(GLOB render_sources CONFIGURE_DEPENDS *.c)
mortar_embed(shaders.c ${CMAKE_CURRENT_SOURCE_DIR}/shaders render/programs.h m3ShaderFile)

find_package(Lua 5.4 EXACT REQUIRED)
add_library(mortar_gl MODULE ${render_sources} shaders.c)
target_include_directories(mortar_gl PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(mortar_gl SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(mortar_gl PRIVATE mortar PkgConfig::RENDER ${CMAKE_DL_LIBS})

# A driver's threads outlive its contexts, so its libraries must stay when Lua closes.
target_link_options(mortar_gl PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
set_target_properties(mortar_gl PROPERTIES PREFIX "" OUTPUT_NAME gl
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/5.4/mortar)
install(TARGETS mortar_gl DESTINATION lib/lua/5.4/mortar)
