# fuzz_NAME.c becomes the libFuzzer program fuzz_NAME, which scripts/fuzz seeds from seeds/NAME/.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${fuzz_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source} harness.c)
    target_link_libraries(${name} PRIVATE test_support)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
