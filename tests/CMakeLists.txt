pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC chirp PkgConfig::CMOCKA)

# Each test_*.c is one cmocka program, run from the top of the source tree.
file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT CHIRPD=$<TARGET_FILE:chirpd>)
endforeach()

# The manual's example checks its own answer.
add_executable(find_chirp ${PROJECT_SOURCE_DIR}/docs/example/find_chirp.c)
target_link_libraries(find_chirp PRIVATE chirp)
add_test(NAME find_chirp COMMAND find_chirp)

# chirpd with a device that hangs or fails when it is told to.
add_executable(faulty_chirpd faulty_device.c $<TARGET_OBJECTS:chirpd>)
target_link_libraries(faulty_chirpd PRIVATE chirp)
target_link_options(faulty_chirpd PRIVATE -Wl,--wrap=chirp_worker_wait)
add_dependencies(test_operations faulty_chirpd)
target_compile_definitions(test_operations PRIVATE FAULTY_CHIRPD="$<TARGET_FILE:faulty_chirpd>")

# Times the library's calls. It is not a test.
file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.c)
add_executable(time_calls ${bench_sources})
target_link_libraries(time_calls PRIVATE chirp)
