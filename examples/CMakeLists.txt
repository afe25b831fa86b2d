if(TARGET mortar_lua)
    add_executable(embed embed.c)
    target_link_libraries(embed PRIVATE mortar_lua)

    # The tower's top, 2.5 m tall, drops on to its stump of 1 m.
    add_test(NAME embed_example COMMAND embed)
    set_tests_properties(embed_example PROPERTIES
                         ENVIRONMENT "LUA_PATH=;LUA_CPATH="
                         PASS_REGULAR_EXPRESSION "rubble came to rest at y = 2\\.2[45]")
endif()
