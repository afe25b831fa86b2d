# Each *_test.c is one cmocka program. It may include the engine's private headers.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB tests CONFIGURE_DEPENDS *_test.c)
if(NOT MORTAR_BUILD_LUA)
    list(FILTER tests EXCLUDE REGEX "/scene_test.c$")
endif()
foreach(source ${tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE mortar_objects PkgConfig::CMOCKA)
    add_test(NAME ${name} COMMAND ${name})
endforeach()

# The one test of the Lua module's C side.
if(MORTAR_BUILD_LUA)
    target_link_libraries(scene_test PRIVATE mortar_lua_objects mortar_formats_objects
                          ${LUA_LIBRARIES})
endif()

add_executable(reseal ../support/reseal.c)
target_link_libraries(reseal PRIVATE mortar_objects)

# The two halves of scripts/matrix. It builds the second for each platform.
add_executable(record_walks ../matrix/record_walks.c)
target_link_libraries(record_walks PRIVATE mortar_objects PkgConfig::CMOCKA)
add_executable(play EXCLUDE_FROM_ALL ../matrix/play.c)
target_link_libraries(play PRIVATE mortar)

# Never built here, since scripts/fuzz needs clang. It tells clang-tidy how to read them.
file(GLOB fuzzers CONFIGURE_DEPENDS ../fuzz/*.c)
add_library(fuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers})
target_link_libraries(fuzzers PRIVATE mortar_objects PkgConfig::CMOCKA)
