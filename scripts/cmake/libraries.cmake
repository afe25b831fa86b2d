# What the folders' CMakeLists share.

# A static library of an object library's code, in which only the public API can be linked to. An
# archive ignores visibility, so on ELF its objects are joined into one and the rest made local.
function(mortar_add_static_library name objects)
    set(contents $<TARGET_OBJECTS:${objects}>)
    string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
    set(flags "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${type}}")
    if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_OBJCOPY AND NOT MORTAR_SANITIZE
       AND NOT CMAKE_INTERPROCEDURAL_OPTIMIZATION AND NOT flags MATCHES "-flto|-fsanitize")
        set(joined ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
        add_custom_command(OUTPUT ${joined} DEPENDS ${objects} ${contents} COMMAND_EXPAND_LISTS
                           COMMAND ${CMAKE_LINKER} -r -o ${joined} ${contents}
                           COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${joined} VERBATIM)
        set(contents ${joined})
    endif()
    add_library(${name} STATIC ${contents})
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
endfunction()

# Installs a library, and names it mortar::ALIAS for find_package and FetchContent alike. Each
# export set is a file of its own, so that a host finds only the dependencies of what it asks for.
function(mortar_export target alias set)
    add_library(mortar::${alias} ALIAS ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${alias})
    target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:include>
                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/include>)
    install(TARGETS ${target} EXPORT ${set} ARCHIVE DESTINATION lib LIBRARY DESTINATION lib
            RUNTIME DESTINATION bin)
    if(alias STREQUAL set)
        install(EXPORT ${set} NAMESPACE mortar:: DESTINATION lib/cmake/mortar
                FILE ${set}-targets.cmake)
    endif()
endfunction()

# The build tree has the layout of an install, so the command finds its files the same way in both.
function(mortar_install_scripts folder destination)
    get_filename_component(parent ${PROJECT_BINARY_DIR}/${destination} DIRECTORY)
    file(MAKE_DIRECTORY ${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/${destination} SYMBOLIC
         COPY_ON_ERROR)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/ DESTINATION ${destination}
            FILES_MATCHING PATTERN *.lua PATTERN builtin EXCLUDE)
endfunction()

# Compiles a folder's files into a C file of the current build folder: see embed.cmake.
function(mortar_embed output folder header type)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.*)
    add_custom_command(OUTPUT ${output} DEPENDS ${files} ${script}
                       COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DOUTPUT=${output}
                               -DHEADER=${header} -DTYPE=${type} -P ${script})
endfunction()
