# What the daemon's service needs: its page, and two libraries that it can do without.

set(page ${PROJECT_SOURCE_DIR}/src/service/page.html)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} page_bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," page_bytes "${page_bytes}")
file(CONFIGURE OUTPUT generated/service/page.html.inc CONTENT "${page_bytes}\n")
set_property(SOURCE src/service/pages.c APPEND PROPERTY
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)

pkg_check_modules(MICROHTTPD IMPORTED_TARGET libmicrohttpd>=0.9.71)
if(MICROHTTPD_FOUND)
  target_link_libraries(chirp PUBLIC PkgConfig::MICROHTTPD)
  set_property(SOURCE src/service/http.c APPEND PROPERTY COMPILE_DEFINITIONS CHIRP_HAVE_MICROHTTPD)
else()
  message(STATUS "Building without the daemon's status page and metrics (no libmicrohttpd)")
endif()

pkg_check_modules(SYSTEMD IMPORTED_TARGET libsystemd)
if(SYSTEMD_FOUND)
  target_link_libraries(chirp PUBLIC PkgConfig::SYSTEMD)
  set_property(SOURCE src/service/systemd.c APPEND PROPERTY COMPILE_DEFINITIONS CHIRP_HAVE_SYSTEMD)
else()
  message(STATUS "Building without systemd's readiness and watchdog (no libsystemd)")
endif()
