cmake_minimum_required(VERSION 3.21)
project(mortar VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Voxel destruction and rigid-body physics that replays bit for bit")

find_path(LUAJIT_INCLUDE_DIR luajit.h PATH_SUFFIXES luajit-2.1)
set(has_luajit OFF)
if(PROJECT_IS_TOP_LEVEL AND LUAJIT_INCLUDE_DIR AND NOT CMAKE_CROSSCOMPILING)
    set(has_luajit ON)
endif()

option(MORTAR_BUILD_FORMATS "Build the .vox reader" ${PROJECT_IS_TOP_LEVEL})
option(MORTAR_BUILD_LUA "Build the Lua module, and the .vox reader with it" ${PROJECT_IS_TOP_LEVEL})
option(MORTAR_BUILD_LUAJIT "Build the module for LuaJIT" ${has_luajit})
option(MORTAR_BUILD_COMMAND "Build the mortar command, which needs the module" ${MORTAR_BUILD_LUA})
option(MORTAR_BUILD_RENDERER "Build the renderer, if its libraries are there" ${MORTAR_BUILD_LUA})
option(MORTAR_BUILD_VIEWER "Build the command's window, if its libraries are there" ON)
option(MORTAR_BUILD_TESTS "Build the C tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(MORTAR_WERROR "Treat warnings as errors" OFF)
set(MORTAR_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wno-psabi)

# Contraction would fuse a * b + c on some targets and not on others, and change the bits.
# These come after a host's own flags, and so undo them.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # GCC 12 turns a pair of (double)(float)x into x when it vectorizes them. Loops are not hit.
    add_compile_options(-fno-tree-slp-vectorize)
endif()
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # GCC bug 54412: on Windows it does not align the stack for the AVX2 values that it spills.
    add_compile_options(-Wa,-muse-unaligned-vector-move)
    add_compile_options(-Wno-float-conversion) # which its own isnan trips
    add_link_options(-static-libgcc) # so that the DLL needs no other beside it
endif()
if(MORTAR_WERROR)
    add_compile_options(-Werror)
endif()
if(MORTAR_SANITIZE)
    add_compile_options(-fsanitize=${MORTAR_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${MORTAR_SANITIZE})
endif()

# The build tree has the layout of an install, so the command finds its files the same way in both.
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
include(scripts/cmake/libraries.cmake)

# ---- The engine: compiled once, for the static and the shared library alike ----

set(engine_folders core geometry voxel collision dynamics destruction systems world)
list(TRANSFORM engine_folders REPLACE "(.+)" "src/\\1/*.c")
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS ${engine_folders})

set(system_libraries m)
if(UNIX AND NOT EMSCRIPTEN)
    find_package(Threads REQUIRED)
    list(APPEND system_libraries Threads::Threads)
endif()

# Tests link this one, in which the private functions can be reached.
add_library(mortar_objects OBJECT ${engine_sources})
target_include_directories(mortar_objects PUBLIC src src/include)
target_compile_definitions(mortar_objects PRIVATE M3_BUILD)
target_link_libraries(mortar_objects PUBLIC ${system_libraries})
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_compile_options(mortar_objects PRIVATE -fno-semantic-interposition)
endif()

mortar_add_static_library(mortar mortar_objects)
target_link_libraries(mortar PUBLIC ${system_libraries})
mortar_export(mortar mortar mortar)

if(NOT EMSCRIPTEN)
    add_library(mortar_shared SHARED $<TARGET_OBJECTS:mortar_objects>)
    set_target_properties(mortar_shared PROPERTIES OUTPUT_NAME mortar VERSION ${PROJECT_VERSION}
                          SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    target_link_libraries(mortar_shared PUBLIC ${system_libraries})
    mortar_export(mortar_shared shared mortar)
endif()

install(DIRECTORY src/include/mortar DESTINATION include)

# ---- The .vox reader, the Lua modules and the command ----

if(MORTAR_BUILD_FORMATS OR MORTAR_BUILD_LUA OR MORTAR_BUILD_LUAJIT)
    find_package(ZLIB REQUIRED)
    file(GLOB format_sources CONFIGURE_DEPENDS src/formats/*.c)
    add_library(mortar_formats_objects OBJECT ${format_sources})
    target_include_directories(mortar_formats_objects PUBLIC src src/include)
    target_compile_definitions(mortar_formats_objects PRIVATE M3_BUILD)
    target_link_libraries(mortar_formats_objects PUBLIC ZLIB::ZLIB)

    mortar_add_static_library(mortar_formats mortar_formats_objects)
    target_link_libraries(mortar_formats PUBLIC mortar PRIVATE ZLIB::ZLIB)
    mortar_export(mortar_formats formats formats)
endif()

add_subdirectory(src/lua)

if(MORTAR_BUILD_LUA AND MORTAR_BUILD_RENDERER)
    find_package(PkgConfig)
    if(PKG_CONFIG_FOUND)
        pkg_check_modules(RENDER IMPORTED_TARGET epoxy libpng fontconfig freetype2)
    endif()
    if(RENDER_FOUND)
        add_subdirectory(src/render)
    else()
        message(STATUS "The renderer is left out: it needs libepoxy-dev, libpng-dev and "
                       "libfontconfig-dev")
    endif()
endif()

if(MORTAR_BUILD_LUA AND MORTAR_BUILD_COMMAND)
    add_executable(mortar_command src/app/main.c)
    target_link_libraries(mortar_command PRIVATE mortar_lua_objects)
    set_target_properties(mortar_command PROPERTIES OUTPUT_NAME mortar
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    if(TARGET mortar_gl)
        add_dependencies(mortar_command mortar_gl)
    endif()
    install(TARGETS mortar_command DESTINATION bin)
    mortar_install_scripts(src/app/mortar_app share/lua/5.4/mortar_app)
endif()

if(MORTAR_BUILD_VIEWER AND TARGET mortar_command AND TARGET mortar_gl)
    include(CheckLanguage)
    check_language(CXX)
    pkg_check_modules(VIEWER IMPORTED_TARGET sdl2 imgui fontconfig)
    if(VIEWER_FOUND AND CMAKE_CXX_COMPILER)
        enable_language(CXX)
        add_subdirectory(src/viewer)
        add_dependencies(mortar_command mortar_window)
    else()
        message(STATUS "The viewer is left out: it needs g++, libsdl2-dev and libimgui-dev")
    endif()
endif()

if(MORTAR_BUILD_TESTS)
    enable_testing()
    add_subdirectory(spec)
    add_subdirectory(examples)
endif()

include(scripts/cmake/packages.cmake)
