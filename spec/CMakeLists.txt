add_subdirectory(c)

# Each file of specs is a test of its own, so that CTest can run several at once.
function(add_specs suffix files)
    foreach(file ${files})
        get_filename_component(name ${file} NAME_WE)
        add_test(NAME ${name}${suffix} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                 COMMAND sh -c [["$@" "$(command -v busted)" --ignore-lua -o plainTerminal "$0"]]
                         ${file} ${ARGN})
        set_tests_properties(${name}${suffix} PROPERTIES
                             ENVIRONMENT MORTAR_BUILD=${PROJECT_BINARY_DIR})
    endforeach()
endfunction()

file(GLOB specs CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     *_spec.lua ../examples/*/spec/*_spec.lua)
if(TARGET mortar_command AND MORTAR_SANITIZE)
    # Stock Lua cannot load a module built with sanitizers, so the command stands in for it.
    add_specs("" "${specs}" $<TARGET_FILE:mortar_command> run --)
elseif(TARGET mortar_command)
    add_specs("" "${specs}" lua5.4)
endif()

if(MORTAR_BUILD_LUAJIT AND TARGET mortar_command AND NOT MORTAR_SANITIZE)
    list(FILTER specs EXCLUDE REGEX "/(command|docs|install|scripts)_") # as .busted does
    add_specs(.luajit "${specs}" luajit)
endif()
