cmake_minimum_required(VERSION 3.22)
project(chirpd VERSION 0.2.1 LANGUAGES C DESCRIPTION "Gravitational-wave matched-filter search")

option(CHIRP_CUDA "Build the GPU engines when nvcc is found" ON)
option(CHIRP_TESTS "Build the tests" OFF)
option(CHIRP_WERROR "Treat compiler warnings as errors" OFF)
set(CHIRP_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # the same objects make chirpd and libchirp.so
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${CHIRP_WERROR})

# Neither maths flag changes a result; both are needed for loops to vectorise.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wvla;-Wstrict-prototypes;-Wmissing-prototypes>"
  "$<$<COMPILE_LANGUAGE:C>:-fno-math-errno;-fno-trapping-math;-ffp-contract=fast>")
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fno-semantic-interposition>") # inline as in a program
add_compile_definitions(_GNU_SOURCE CHIRP_VERSION="${PROJECT_VERSION}")
if(CHIRP_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C>:-g;-fsanitize=${CHIRP_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=${CHIRP_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
pkg_check_modules(DEPS REQUIRED IMPORTED_TARGET fftw3 fftw3f hdf5 libconfig jansson zlib libpng)
pkg_check_modules(EXPAT IMPORTED_TARGET expat)

# A target takes its architectures and standard when it is made, so these come first.
if(CHIRP_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(CHIRP_CUDA AND CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90-real CACHE STRING "GPUs to compile for")
  endif()
  set(CMAKE_CUDA_STANDARD 17)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB program_sources CONFIGURE_DEPENDS src/cli/*.c)
list(REMOVE_ITEM library_sources ${program_sources})

add_library(chirp STATIC ${library_sources})
target_include_directories(chirp PUBLIC include src ${PROJECT_SOURCE_DIR})
target_link_libraries(chirp PUBLIC PkgConfig::DEPS OpenMP::OpenMP_C Threads::Threads resolv m)
if(EXPAT_FOUND)
  target_link_libraries(chirp PUBLIC PkgConfig::EXPAT)
  target_compile_definitions(chirp PUBLIC CHIRP_HAVE_EXPAT)
else()
  message(STATUS "Building without LIGO_LW XML banks (no expat)")
endif()
include(cmake/service.cmake)
include(cmake/framel.cmake)

if(CHIRP_CUDA AND CMAKE_CUDA_COMPILER)
  file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*.cu)
  target_sources(chirp PRIVATE ${kernel_sources})
  target_compile_definitions(chirp PUBLIC CHIRP_HAVE_CUDA)
  target_compile_options(chirp PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xcompiler=-Wall>")
  # Never libcuda: the binary must start on a machine with no driver.
  target_link_libraries(chirp PUBLIC CUDA::cudart_static CUDA::cufft)
else()
  message(STATUS "Building for the CPU only (no nvcc, or CHIRP_CUDA is off)")
endif()

add_executable(chirpd ${program_sources})
target_link_libraries(chirpd PRIVATE chirp)

include(cmake/install.cmake)
include(cmake/package.cmake)

if(CHIRP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
