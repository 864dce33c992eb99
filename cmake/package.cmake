# The Debian package: chirpd, or chirpd-cuda from a build with the GPU engines.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME chirpd)
set(CPACK_PACKAGE_CONTACT "The chirpd developers" CACHE STRING "The package's maintainer")
string(JOIN "\n" CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Searches archived or live strain for merging neutron stars and black holes."
  "Holds the chirpd program, and the libchirp library with its headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)

if(TARGET CUDA::cufft)
  set(CPACK_PACKAGE_NAME chirpd-cuda)
  set(CPACK_DEBIAN_PACKAGE_PROVIDES chirpd)
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS chirpd)
  set(CPACK_DEBIAN_PACKAGE_REPLACES chirpd)

  # dpkg-shlibdeps passes over a library whose package does not describe it, so cuFFT's is named
  # here. A toolkit that came from no package can satisfy no dependency: NVIDIA's is recommended.
  file(REAL_PATH ${CUDA_cufft_LIBRARY} cufft_file)
  execute_process(COMMAND dpkg-query --search ${cufft_file} OUTPUT_VARIABLE owner ERROR_QUIET)
  if(owner MATCHES "^([^:]+):")
    set(CPACK_DEBIAN_PACKAGE_DEPENDS ${CMAKE_MATCH_1})
  else()
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
      libcufft-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
  endif()
endif()

include(CPack)
