# The Lua binding: mortar_lua for a host to link, and mortar.so for `require`. Both hold the Lua
# files of lua/mortar/builtin, so neither needs anything on package.path.

file(GLOB_RECURSE binding_sources CONFIGURE_DEPENDS *.c)
set(builtin_folder ${PROJECT_SOURCE_DIR}/lua/mortar/builtin)
file(GLOB builtin_files CONFIGURE_DEPENDS ${builtin_folder}/*.lua)
add_custom_command(OUTPUT builtins.c DEPENDS ${builtin_files} embed.cmake
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${builtin_folder} -DOUTPUT=builtins.c
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)

add_library(mortar_lua_objects OBJECT ${binding_sources} builtins.c)
target_include_directories(mortar_lua_objects PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(mortar_lua_objects SYSTEM PUBLIC ${LUA_INCLUDE_DIR})
target_compile_definitions(mortar_lua_objects PRIVATE MORTAR_VERSION="${PROJECT_VERSION}")
target_link_libraries(mortar_lua_objects PUBLIC mortar_formats)

add_library(mortar_lua STATIC)
target_link_libraries(mortar_lua PUBLIC mortar_lua_objects ${LUA_LIBRARIES})

# The interpreter that loads the module supplies Lua's own symbols.
add_library(mortar_module MODULE)
target_link_libraries(mortar_module PRIVATE mortar_lua_objects)
set_target_properties(mortar_module PROPERTIES PREFIX "" OUTPUT_NAME mortar
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/5.4)

install(TARGETS mortar_lua DESTINATION lib)
install(TARGETS mortar_module DESTINATION lib/lua/5.4)
