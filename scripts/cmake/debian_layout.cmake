# Run by CPack on the files of the .deb. Debian's LuaJIT looks for modules only in the folder of its
# architecture.
set(libraries ${CPACK_TEMPORARY_DIRECTORY}/usr/lib)
if(CPACK_MORTAR_ARCHITECTURE AND EXISTS ${libraries}/lua/5.1)
    file(MAKE_DIRECTORY ${libraries}/${CPACK_MORTAR_ARCHITECTURE}/lua)
    file(RENAME ${libraries}/lua/5.1 ${libraries}/${CPACK_MORTAR_ARCHITECTURE}/lua/5.1)
endif()
