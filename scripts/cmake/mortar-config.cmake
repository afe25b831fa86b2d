# find_package(mortar) gives mortar::mortar and mortar::shared. The component `formats` adds
# mortar::formats, and `lua` or `luajit` adds that and the binding of the same name.
include(CMakeFindDependencyMacro)
if(UNIX AND NOT EMSCRIPTEN)
    find_dependency(Threads)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/mortar-targets.cmake)

foreach(mortar_component ${mortar_FIND_COMPONENTS})
    if(mortar_component MATCHES "^(formats|lua|luajit)$"
       AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/${mortar_component}-targets.cmake)
        find_dependency(ZLIB)
        include(${CMAKE_CURRENT_LIST_DIR}/formats-targets.cmake)
        include(${CMAKE_CURRENT_LIST_DIR}/${mortar_component}-targets.cmake)
        set(mortar_${mortar_component}_FOUND TRUE)
    elseif(mortar_FIND_REQUIRED_${mortar_component})
        set(mortar_FOUND FALSE)
        set(mortar_NOT_FOUND_MESSAGE "This install has no component '${mortar_component}'.")
    endif()
endforeach()
