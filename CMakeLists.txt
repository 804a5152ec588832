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

option(CUFFT_BENCH_WERROR "Treat compiler warnings as errors" OFF)
option(CUFFT_BENCH_SANITIZE "Check host code with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BUILD_TESTING "Build the tests" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  # This CMake does not know that nvcc has C++20.
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
  set(CMAKE_CUDA_STANDARD_DEFAULT "")
else()
  set(CMAKE_CUDA_STANDARD 20)
endif()

find_package(CUDAToolkit 12.2 REQUIRED)
find_package(Threads REQUIRED)
find_package(benchmark 1.7.1 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3 fftw3f fftw3l)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)
# Headers alone: conda-forge ships them without Boost's CMake files.
find_path(BOOST_INCLUDE_DIR boost/tokenizer.hpp REQUIRED)

include(cmake/Architectures.cmake)
include(cmake/Backends.cmake)
include(cmake/Cufftdx.cmake)
include(cmake/Folders.cmake)
include(cmake/TextbookPtx.cmake)
if(NOT architectures_chosen)
  default_cuda_architectures(CMAKE_CUDA_ARCHITECTURES)
  # Out of the cache, so that the next configuration looks at the card again.
  unset(CMAKE_CUDA_ARCHITECTURES CACHE)
endif()
message(STATUS "CUDA architectures: ${CMAKE_CUDA_ARCHITECTURES}")

set(CMAKE_COMPILE_WARNING_AS_ERROR ${CUFFT_BENCH_WERROR})
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wno-psabi>"
                    # g++ 12 finds overlaps that are not there inside std::string.
                    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra;--expt-relaxed-constexpr;-Wno-deprecated-gpu-targets;-lineinfo>")

if(CUFFT_BENCH_SANITIZE)
  set(checks -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
  list(JOIN checks "," checks_for_nvcc)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${checks}>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${checks_for_nvcc}>")
  add_link_options(${checks})
endif()

# With RUNPATH and not RPATH, LD_LIBRARY_PATH can choose another cuFFT.
add_link_options(LINKER:--enable-new-dtags)

add_subdirectory(src/onetrip)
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

add_custom_target(programs DEPENDS cufft_bench fft_apply)
add_subdirectory(src/interpose)

set_target_properties(cufft_bench fft_apply PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON INSTALL_RPATH "$ORIGIN/../lib")
if(SKBUILD)
  install(TARGETS cufft_bench fft_apply DESTINATION "${SKBUILD_SCRIPTS_DIR}")
else()
  install(TARGETS cufft_bench fft_apply)
endif()

add_executable(survey_routes tools/survey_routes.cpp)
target_link_libraries(survey_routes PRIVATE cufft_bench_workloads onetrip_internals)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests/cpp)
  add_subdirectory(tests/interpose)
  add_subdirectory(tests/plugin)
endif()
