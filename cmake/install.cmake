# What `cmake --install` lays down. It all works from whatever prefix it is given.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# chirpd holds the library's code itself. Other programs get a shared library, so that they need
# neither the CUDA toolkit nor the headers of anything that libchirp uses.
add_library(chirp_shared SHARED $<TARGET_OBJECTS:chirp>)
target_link_libraries(chirp_shared PRIVATE chirp)
target_link_options(chirp_shared PRIVATE LINKER:--exclude-libs,ALL)
if(NOT CHIRP_SANITIZE) # Clang leaves the run-time of a sanitizer to the program
  target_link_options(chirp_shared PRIVATE LINKER:--no-undefined)
endif()
target_include_directories(chirp_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(chirp_shared PROPERTIES OUTPUT_NAME chirp EXPORT_NAME chirp
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/chirpd.1.gz ${generated}/chirpd.bash DEPENDS chirpd
  COMMAND chirpd --manual > chirpd.1
  COMMAND gzip -9nf chirpd.1
  COMMAND chirpd --completion > chirpd.bash
  WORKING_DIRECTORY ${generated} VERBATIM)
add_custom_target(product ALL DEPENDS chirp_shared ${generated}/chirpd.1.gz)

# A FrameL that is not the system's may lie in a build folder, so a copy is installed. cuFFT stays
# in its toolkit.
set(private_dir ${CMAKE_INSTALL_LIBDIR}/chirpd)
file(RELATIVE_PATH bindir_to_libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET chirpd APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bindir_to_libdir}/chirpd)
set_property(TARGET chirp_shared APPEND PROPERTY INSTALL_RPATH $ORIGIN/chirpd)
if(TARGET CUDA::cufft)
  get_filename_component(cufft_dir ${CUDA_cufft_LIBRARY} DIRECTORY)
  set_property(TARGET chirpd chirp_shared APPEND PROPERTY INSTALL_RPATH ${cufft_dir})
endif()
install(TARGETS chirpd RUNTIME_DEPENDENCY_SET needed)
install(RUNTIME_DEPENDENCY_SET needed DESTINATION ${private_dir}
  PRE_INCLUDE_REGEXES "^libframel" PRE_EXCLUDE_REGEXES "." POST_EXCLUDE_REGEXES "^(/usr)?/lib")

install(TARGETS chirp_shared EXPORT chirp)
install(DIRECTORY include/chirp TYPE INCLUDE)
install(EXPORT chirp NAMESPACE chirp:: FILE chirpConfig.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/chirp)
write_basic_package_version_file(${generated}/chirpConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/chirpConfigVersion.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/chirp)
file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/chirp.pc.in ${generated}/chirp.pc @ONLY)
install(FILES ${generated}/chirp.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES ${generated}/chirpd.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/chirpd.bash RENAME chirpd
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY config/ DESTINATION ${CMAKE_INSTALL_DATADIR}/chirpd FILES_MATCHING PATTERN *.cfg)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# The unit names the program by its full path, which is known only when it is installed.
install(CODE "set(unit [[${PROJECT_SOURCE_DIR}/config/chirpd.service]])
  set(bindir [[${CMAKE_INSTALL_BINDIR}]])")
install(SCRIPT cmake/install_unit.cmake)
