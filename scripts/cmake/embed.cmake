# Writes OUTPUT, a C file that holds each file of FOLDER, by order of name, in an array of TYPE.
# The array is named by the type's plural, and HEADER declares both.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.*)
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
file(WRITE ${OUTPUT} "#include \"${HEADER}\"\n${arrays}"
                     "const ${TYPE} ${TYPE}s[] = {\n${entries}    {0},\n};\n")
