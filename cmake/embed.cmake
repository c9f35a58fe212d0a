# kiln_embed(TARGET NAME FILE...) gives TARGET the string `const char NAME[]`, which holds the text
# files one after the other. A change to any of them is picked up by the next build.
function(kiln_embed target name)
    set(bytes "")
    foreach(file ${ARGN})
        file(READ ${file} hex HEX)
        string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${hex}")
        string(APPEND bytes "${characters}\n")
    endforeach()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
    set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.c)
    file(CONFIGURE OUTPUT ${source} CONTENT "const char @name@[] = {\n@bytes@0};\n" @ONLY)
    target_sources(${target} PRIVATE ${source})
endfunction()
