# The Lua binding, for each interpreter: a library for a host to link, and mortar.so for `require`.
# Both hold the Lua files of lua/mortar/builtin, so neither needs anything on package.path.

file(GLOB_RECURSE binding_sources CONFIGURE_DEPENDS *.c)
mortar_embed(builtins.c ${PROJECT_SOURCE_DIR}/lua/mortar/builtin lua/module.h m3LuaBuiltin)
add_custom_target(mortar_builtins DEPENDS builtins.c)

function(mortar_add_binding name module version headers libraries)
    set(objects mortar_${name}_objects)
    add_library(${objects} OBJECT ${binding_sources} builtins.c)
    add_dependencies(${objects} mortar_builtins)
    target_include_directories(${objects} PUBLIC ${PROJECT_SOURCE_DIR}/src)
    target_include_directories(${objects} SYSTEM PUBLIC ${headers})
    target_compile_definitions(${objects} PRIVATE M3_BUILD MORTAR_VERSION="${PROJECT_VERSION}")
    target_link_libraries(${objects} PUBLIC mortar_formats ${libraries})

    mortar_add_static_library(mortar_${name} ${objects})
    target_include_directories(mortar_${name} SYSTEM INTERFACE $<BUILD_INTERFACE:${headers}>)
    target_link_libraries(mortar_${name} PUBLIC mortar_formats "$<BUILD_INTERFACE:${libraries}>")
    mortar_export(mortar_${name} ${name} ${name})

    # The interpreter that loads the module supplies Lua's own symbols. The whole engine goes in,
    # so that mortar.ffi finds all of it there.
    add_library(${module} MODULE $<TARGET_OBJECTS:${objects}> $<TARGET_OBJECTS:mortar_objects>)
    target_link_libraries(${module} PRIVATE mortar_formats)
    set_target_properties(${module} PROPERTIES PREFIX "" OUTPUT_NAME mortar
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/${version})
    install(TARGETS ${module} DESTINATION lib/lua/${version})
endfunction()

if(MORTAR_BUILD_LUA)
    find_package(Lua 5.4 EXACT REQUIRED)
    mortar_add_binding(lua mortar_module 5.4 ${LUA_INCLUDE_DIR} "${LUA_LIBRARIES}")
    mortar_install_scripts(lua/mortar share/lua/5.4/mortar)
endif()

if(MORTAR_BUILD_LUAJIT)
    find_path(LUAJIT_INCLUDE_DIR luajit.h PATH_SUFFIXES luajit-2.1 REQUIRED)
    find_library(LUAJIT_LIBRARY luajit-5.1)
    list(FILTER binding_sources EXCLUDE REGEX "/src/lua/(scene|sandbox)/") # these need 5.4
    mortar_add_binding(luajit mortar_luajit_module 5.1 ${LUAJIT_INCLUDE_DIR}
                       "$<$<BOOL:${LUAJIT_LIBRARY}>:${LUAJIT_LIBRARY}>")
    # One command for each file, or clang-tidy would read each twice.
    set_target_properties(mortar_luajit_objects PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

# mortar.ffi needs only the shared library, so it is there even where LuaJIT's headers are not.
if(PROJECT_IS_TOP_LEVEL OR MORTAR_BUILD_LUAJIT)
    mortar_install_scripts(lua/mortar share/lua/5.1/mortar)
endif()
