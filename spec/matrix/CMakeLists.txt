# The engine and play.c alone, which is all that scripts/matrix builds for a platform.
cmake_minimum_required(VERSION 3.21)
project(matrix LANGUAGES C)

set(MORTAR_WERROR ON)
add_subdirectory(../.. mortar)

add_executable(play play.c)
if(WIN32)
    target_link_libraries(play PRIVATE mortar::shared)
    set_target_properties(mortar_shared PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
else()
    target_link_libraries(play PRIVATE mortar::mortar)
endif()
if(EMSCRIPTEN)
    target_link_options(play PRIVATE -sNODERAWFS -sSINGLE_FILE -sEXIT_RUNTIME -sTOTAL_STACK=2MB
                        -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB)
endif()
