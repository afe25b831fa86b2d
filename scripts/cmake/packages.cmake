# The ways to find an install, and the Debian package: `cpack` in the build folder.
include(CMakePackageConfigHelpers)

configure_file(${CMAKE_CURRENT_LIST_DIR}/mortar.pc.in lib/pkgconfig/mortar.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/mortar.pc DESTINATION lib/pkgconfig)

write_basic_package_version_file(mortar-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/mortar-config.cmake
              ${PROJECT_BINARY_DIR}/mortar-config-version.cmake DESTINATION lib/cmake/mortar)

# The FFI's declarations as a header, for a host that hands them to ffi.cdef itself.
set(cdef_module ${PROJECT_SOURCE_DIR}/lua/mortar/cdef.lua)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${cdef_module})
file(READ ${cdef_module} cdef)
string(REGEX REPLACE "^.*\\[=\\[\n(.*)\\]=\\].*$" "\\1" cdef "${cdef}")
file(CONFIGURE OUTPUT include/mortar/cdef.h CONTENT "${cdef}" @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/include/mortar/cdef.h DESTINATION include/mortar)

install(FILES LICENSE DESTINATION share/doc/mortar RENAME copyright)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The Mortar authors" CACHE STRING "The package's maintainer")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake)
    set(CPACK_MORTAR_ARCHITECTURE ${CMAKE_LIBRARY_ARCHITECTURE})
    if(TARGET mortar_command)
        set(CPACK_DEBIAN_PACKAGE_DEPENDS "lua-argparse, lua-dkjson, lua-luv")
    endif()
    if(TARGET mortar_gl) # loaded or started while it runs, so no scan of its links finds them
        set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libegl1, libgl1, ffmpeg")
    endif()
    include(CPack)
endif()
