cmake_minimum_required(VERSION 3.21)
project(mortar VERSION 0.1.0 LANGUAGES C)

option(MORTAR_BUILD_TESTS "Build the C tests" ${PROJECT_IS_TOP_LEVEL})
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

# Contraction would fuse a * b + c on some targets and not on others, and change the bits.
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -ffp-contract=off -fno-math-errno)
if(MORTAR_WERROR)
    add_compile_options(-Werror)
endif()
if(MORTAR_SANITIZE)
    add_compile_options(-fsanitize=${MORTAR_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${MORTAR_SANITIZE})
endif()

find_package(Threads REQUIRED)

set(engine_folders core geometry voxel collision dynamics destruction world)
list(TRANSFORM engine_folders REPLACE "(.+)" "src/\\1/*.c")
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS ${engine_folders})

add_library(mortar STATIC ${engine_sources})
target_include_directories(mortar PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/include>
                                  PRIVATE src)
target_link_libraries(mortar PUBLIC m Threads::Threads)

if(MORTAR_BUILD_TESTS)
    enable_testing()
    add_subdirectory(spec/c)
endif()
