cmake_minimum_required(VERSION 3.24)

if(SKBUILD_STATE STREQUAL "sdist")
  # A source distribution has no git history, so it carries its commit in a file.
  project(cufft_bench NONE)
  include(cmake/Commit.cmake)
  read_commit("${PROJECT_SOURCE_DIR}" commit)
  file(WRITE "${PROJECT_SOURCE_DIR}/COMMIT" "${commit}")
  return()
endif()

# Enabling CUDA fills in a default, so note first whether the user chose.
if(CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  set(architectures_chosen TRUE)
endif()
project(cufft_bench VERSION 0.1.0 LANGUAGES CXX CUDA)

include(CMakeDependentOption)
cmake_dependent_option(ONETRIP_ONLY "Build the library onetrip alone" OFF PROJECT_IS_TOP_LEVEL ON)
option(CUFFT_BENCH_WERROR "Treat compiler warnings as errors" OFF)
option(CUFFT_BENCH_SANITIZE "Check host code with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

find_package(CUDAToolkit 12.2 REQUIRED)
find_package(Threads REQUIRED)
include(cmake/Compilers.cmake)
include(cmake/Architectures.cmake)
include(cmake/Places.cmake)
include(cmake/Precompiled.cmake)

add_subdirectory(src/onetrip)
if(ONETRIP_ONLY)
  return()
endif()

option(BUILD_TESTING "Build the tests" ON)
find_package(benchmark 1.7.1 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3 fftw3f fftw3l)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)
# Headers alone: conda-forge ships them without Boost's CMake files.
find_path(BOOST_INCLUDE_DIR boost/tokenizer.hpp REQUIRED)

include(cmake/Backends.cmake)
include(cmake/Cufftdx.cmake)
include(cmake/Folders.cmake)
include(cmake/TextbookPtx.cmake)

add_folder(core LINKS fmt::fmt)
add_folder(fftmath)
add_folder(formats USES core LINKS PkgConfig::SNDFILE)
target_include_directories(cufft_bench_formats SYSTEM PRIVATE "${BOOST_INCLUDE_DIR}")
add_folder(cuda USES core LINKS CUDA::cudart_static ${CMAKE_DL_LIBS})
add_folder(textbook USES cuda fftmath)
embed_textbook_ptx(cufft_bench_textbook)
add_folder(verify USES cuda fftmath LINKS PkgConfig::FFTW Threads::Threads)
add_folder(workloads USES verify USES_PRIVATELY textbook)
# For the vocabulary of a fusion. Only a back end calls the library.
target_include_directories(cufft_bench_workloads PUBLIC "${PROJECT_SOURCE_DIR}/include")
add_folder(timing USES workloads LINKS CUDA::cufft)
add_folder(conformance USES timing)
add_subdirectory(src/plugin)
add_folder(backends USES workloads USES_PRIVATELY textbook LINKS onetrip::onetrip CUDA::cufft PkgConfig::FFTW
           SOURCES "${PROJECT_BINARY_DIR}/generated/all_backends.cpp")

# Not the target CUDA::nvrtc, which some versions of CMake make depend on the driver.
target_link_libraries(cufft_bench_backends PRIVATE "${CUDA_nvrtc_LIBRARY}")

find_path(VKFFT_INCLUDE_DIR vkFFT.h HINTS "${PROJECT_SOURCE_DIR}/.vkfft" PATH_SUFFIXES vkFFT
          DOC "The folder of vkFFT.h, for the optional back end vkfft")
if(VKFFT_INCLUDE_DIR)
  set(vkfft_if_found vkfft.cpp)
  target_include_directories(cufft_bench_backends SYSTEM PRIVATE "${VKFFT_INCLUDE_DIR}")
  # CMake never passes /usr/include on, and conda's compilers do not look there.
  set_source_files_properties(src/backends/vkfft.cpp PROPERTIES COMPILE_OPTIONS "-idirafter${VKFFT_INCLUDE_DIR}")
endif()
find_cufftdx(cufft_bench_backends cufftdx_if_found)
add_backends(cufft_bench_backends
  cufft.cpp
  fftw.cpp
  radix2.cpp
  driver.cpp
  tuned.cpp
  cufft_jit.cpp
  ${vkfft_if_found}
  ${cufftdx_if_found}
  shift.cpp)

list(JOIN CMAKE_CUDA_ARCHITECTURES "," architectures_text)
add_custom_target(build_info
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DHEADER=${PROJECT_BINARY_DIR}/generated/build_info.hpp"
          "-DVERSION=${PROJECT_VERSION}" "-DBUILD_TYPE=$<CONFIG>" "-DARCHITECTURES=${architectures_text}"
          "-DHOST_COMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
          "-DCUDA_COMPILER=${CMAKE_CUDA_COMPILER_ID} ${CMAKE_CUDA_COMPILER_VERSION}"
          -P "${PROJECT_SOURCE_DIR}/cmake/WriteBuildInfo.cmake"
  BYPRODUCTS generated/build_info.hpp VERBATIM)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS suites/cases/applications.txt)
file(READ suites/cases/applications.txt application_cases)
file(CONFIGURE OUTPUT generated/application_cases.hpp
     CONTENT "inline constexpr const char* application_cases = R\"(@application_cases@)\";\n" @ONLY)

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
list(FILTER bench_sources EXCLUDE REGEX "/main.cpp$")
add_library(cufft_bench_program STATIC ${bench_sources})
add_dependencies(cufft_bench_program build_info)
target_include_directories(cufft_bench_program PUBLIC "${PROJECT_SOURCE_DIR}" PRIVATE "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(cufft_bench_program PUBLIC cufft_bench_backends cufft_bench_timing benchmark::benchmark
                      nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)
target_link_libraries(cufft_bench_program PUBLIC cufft_bench_conformance cufft_bench_plugin)

add_executable(cufft_bench bench/main.cpp)
target_link_libraries(cufft_bench PRIVATE cufft_bench_program)

add_executable(fft_apply apply/convolve.cpp apply/engine.cpp apply/filter.cpp apply/main.cpp apply/poisson.cpp
               apply/scaling.cpp)
add_dependencies(fft_apply build_info)
target_include_directories(fft_apply PRIVATE "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(fft_apply PRIVATE cufft_bench_backends cufft_bench_formats CLI11::CLI11)

share_precompiled_headers(cufft_bench_formats cufft_bench_cuda cufft_bench_textbook cufft_bench_verify
  cufft_bench_workloads cufft_bench_timing cufft_bench_conformance cufft_bench_plugin cufft_bench_backends
  cufft_bench_program fft_apply)

add_custom_target(programs DEPENDS cufft_bench fft_apply)
add_subdirectory(src/interpose)

install_programs(bin cufft_bench fft_apply)

add_executable(survey_routes tools/survey_routes.cpp)
target_link_libraries(survey_routes PRIVATE cufft_bench_workloads onetrip_internals)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests/cpp)
  add_subdirectory(tests/interpose)
  add_subdirectory(tests/plugin)
endif()
