# Writes OUTPUT, a C file that holds each Lua file of FOLDER in m3LuaBuiltins, by order of name.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.lua)
set(arrays "")
set(entries "")
foreach(name ${names})
    string(MAKE_C_IDENTIFIER ${name} array)
    file(READ ${FOLDER}/${name} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
    string(REPLACE "0x0a," "0x0a,\n" bytes ${bytes})
    string(APPEND arrays "static const unsigned char ${array}[] = {\n${bytes}};\n")
    string(APPEND entries "    {\"${name}\", ${array}, sizeof(${array})},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"lua/module.h\"\n${arrays}"
                     "const m3LuaBuiltin m3LuaBuiltins[] = {\n${entries}    {0},\n};\n")
