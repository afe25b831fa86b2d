if(TARGET mortar_lua)
    add_executable(embed embed.c)
    target_link_libraries(embed PRIVATE mortar_lua)

    # The tower's top, 2.5 m tall, drops on to its stump of 1 m.
    add_test(NAME embed_example COMMAND embed)
    set_tests_properties(embed_example PROPERTIES
                         ENVIRONMENT "LUA_PATH=;LUA_CPATH="
                         PASS_REGULAR_EXPRESSION "rubble came to rest at y = 2\\.2[45]")
endif()

find_package(PkgConfig)
pkg_check_modules(ENET QUIET IMPORTED_TARGET libenet)
if(TARGET mortar_module AND ENET_FOUND)
    find_package(Lua 5.4 EXACT REQUIRED)
    add_library(multiplayer_link MODULE multiplayer/link.c)
    target_include_directories(multiplayer_link SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
    target_link_libraries(multiplayer_link PRIVATE PkgConfig::ENET)
    set_target_properties(multiplayer_link PROPERTIES PREFIX "" OUTPUT_NAME link
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/5.4)
endif()
