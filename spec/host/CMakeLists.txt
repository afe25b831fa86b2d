# A game's build, in C++: it finds an install of Mortar, or fetches MORTAR_URL if that is given.
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 11)

if(MORTAR_URL)
    include(FetchContent)
    set(MORTAR_BUILD_LUA ON)
    set(MORTAR_BUILD_COMMAND OFF)
    FetchContent_Declare(mortar GIT_REPOSITORY ${MORTAR_URL} GIT_TAG ${MORTAR_TAG})
    FetchContent_MakeAvailable(mortar)
else()
    find_package(mortar 0.1 REQUIRED COMPONENTS lua)
endif()
find_package(Lua 5.4 EXACT REQUIRED)

add_compile_options(-Wall -Wextra -Wpedantic -Werror)

add_executable(static_host tower.cpp)
target_link_libraries(static_host PRIVATE mortar::mortar)

add_executable(shared_host tower.cpp)
target_link_libraries(shared_host PRIVATE mortar::shared)

add_executable(lua_host script.cpp)
target_include_directories(lua_host SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(lua_host PRIVATE mortar::lua ${LUA_LIBRARIES})
