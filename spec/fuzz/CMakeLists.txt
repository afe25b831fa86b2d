# libFuzzer programs for the parsers. It is a project of its own, for clang; scripts/fuzz runs it.
cmake_minimum_required(VERSION 3.21)
project(mortar_fuzz LANGUAGES C)

set(sanitizers address,undefined,float-cast-overflow)
add_compile_options(-fsanitize=fuzzer-no-link,${sanitizers} -fno-sanitize-recover=all
                    -fno-sanitize-coverage=stack-depth,trace-cmp)
add_link_options(-fsanitize=${sanitizers})

set(MORTAR_BUILD_FORMATS ON)
add_subdirectory(../.. mortar EXCLUDE_FROM_ALL)

# These read no input, and with the sanitizers they take longer to build than all the rest.
set(kernels avx2 neon scalar sse2)
list(TRANSFORM kernels REPLACE "(.+)" "${mortar_SOURCE_DIR}/src/dynamics/solver/\\1.c")
set_source_files_properties(${kernels} TARGET_DIRECTORY mortar_objects
                            PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_executable(write_seeds write_seeds.c)
target_link_libraries(write_seeds PRIVATE mortar_objects mortar_formats_objects PkgConfig::CMOCKA)

foreach(kind snapshot tape replay vox)
    add_executable(${kind}_fuzz ${kind}_fuzz.c)
    target_link_libraries(${kind}_fuzz PRIVATE mortar_objects mortar_formats_objects PkgConfig::CMOCKA)
    target_link_options(${kind}_fuzz PRIVATE -fsanitize=fuzzer)
endforeach()
