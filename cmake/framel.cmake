# GWF frames need FrameL: the system's, one under CMAKE_PREFIX_PATH, or the one in build-framel/.
option(CHIRP_FRAMEL "Read and write GWF frames when FrameL is found" ON)
if(CHIRP_FRAMEL)
  find_path(FRAMEL_INCLUDE_DIR FrameL.h
    PATHS ${PROJECT_SOURCE_DIR}/build-framel/include PATH_SUFFIXES framel)
  find_library(FRAMEL_LIBRARY framel PATHS ${PROJECT_SOURCE_DIR}/build-framel/lib)
endif()
if(CHIRP_FRAMEL AND FRAMEL_INCLUDE_DIR AND FRAMEL_LIBRARY)
  target_include_directories(chirp SYSTEM PUBLIC ${FRAMEL_INCLUDE_DIR})
  target_link_libraries(chirp PUBLIC ${FRAMEL_LIBRARY})
  target_compile_definitions(chirp PUBLIC CHIRP_HAVE_FRAMEL)
else()
  message(STATUS "Building without GWF frames (no FrameL: see docs/install.md)")
endif()
