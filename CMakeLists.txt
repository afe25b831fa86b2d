cmake_minimum_required(VERSION 3.21)
project(mortar VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Voxel destruction and rigid-body physics that replays bit for bit")

option(MORTAR_BUILD_FORMATS "Build the .vox reader" ${PROJECT_IS_TOP_LEVEL})
option(MORTAR_BUILD_LUA "Build the Lua module, and the .vox reader with it" ${PROJECT_IS_TOP_LEVEL})
option(MORTAR_BUILD_COMMAND "Build the mortar command, which needs the module" ${MORTAR_BUILD_LUA})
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
add_compile_options(-ffp-contract=off -fno-math-errno)
if(MORTAR_WERROR)
    add_compile_options(-Werror)
endif()
if(MORTAR_SANITIZE)
    add_compile_options(-fsanitize=${MORTAR_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${MORTAR_SANITIZE})
endif()

find_package(Threads REQUIRED)

# The build tree has the layout of an install, so the command finds its files the same way in both.
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

function(mortar_install_scripts folder destination)
    get_filename_component(parent ${PROJECT_BINARY_DIR}/${destination} DIRECTORY)
    file(MAKE_DIRECTORY ${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/${destination} SYMBOLIC)
    install(DIRECTORY ${folder}/ DESTINATION ${destination} FILES_MATCHING PATTERN *.lua
            PATTERN builtin EXCLUDE)
endfunction()

# ---- The engine: compiled once, for the static and the shared library alike ----

set(engine_folders core geometry voxel collision dynamics destruction systems world)
list(TRANSFORM engine_folders REPLACE "(.+)" "src/\\1/*.c")
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS ${engine_folders})

add_library(mortar_objects OBJECT ${engine_sources})
target_include_directories(mortar_objects PRIVATE src src/include)
target_compile_options(mortar_objects PRIVATE -fno-semantic-interposition)

add_library(mortar STATIC $<TARGET_OBJECTS:mortar_objects>)
add_library(mortar_shared SHARED $<TARGET_OBJECTS:mortar_objects>)
set_target_properties(mortar_shared PROPERTIES OUTPUT_NAME mortar VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
foreach(library mortar mortar_shared)
    target_include_directories(${library} PUBLIC src/include)
    target_link_libraries(${library} PUBLIC m Threads::Threads)
endforeach()

configure_file(scripts/mortar.pc.in lib/pkgconfig/mortar.pc @ONLY)
install(TARGETS mortar mortar_shared DESTINATION lib)
install(DIRECTORY src/include/mortar DESTINATION include)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/mortar.pc DESTINATION lib/pkgconfig)

# ---- The .vox reader, the Lua module and the command ----

if(MORTAR_BUILD_FORMATS OR MORTAR_BUILD_LUA)
    find_package(ZLIB REQUIRED)
    file(GLOB format_sources CONFIGURE_DEPENDS src/formats/*.c)
    add_library(mortar_formats STATIC ${format_sources})
    target_include_directories(mortar_formats PRIVATE src)
    target_link_libraries(mortar_formats PUBLIC mortar PRIVATE ZLIB::ZLIB)
    install(TARGETS mortar_formats DESTINATION lib)
endif()

if(MORTAR_BUILD_LUA)
    find_package(Lua 5.4 EXACT REQUIRED)
    add_subdirectory(src/lua)
    mortar_install_scripts(lua/mortar share/lua/5.4/mortar)
endif()

if(MORTAR_BUILD_LUA AND MORTAR_BUILD_COMMAND)
    add_executable(mortar_command src/app/main.c)
    target_link_libraries(mortar_command PRIVATE mortar_lua)
    set_target_properties(mortar_command PROPERTIES OUTPUT_NAME mortar
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    install(TARGETS mortar_command DESTINATION bin)
    mortar_install_scripts(src/app/mortar_app share/lua/5.4/mortar_app)
endif()

if(MORTAR_BUILD_TESTS)
    enable_testing()
    add_subdirectory(spec/c)
    if(EXISTS ${PROJECT_SOURCE_DIR}/examples/CMakeLists.txt)
        add_subdirectory(examples)
    endif()
endif()
