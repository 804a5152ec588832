# libonetrip. It links the CUDA runtime and nothing else, and loads the driver and NVRTC when it needs them.
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH source_root)
cmake_path(SET public_headers NORMALIZE "${source_root}/../include")

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
file(GLOB planner_files CONFIGURE_DEPENDS RELATIVE "${source_root}" planner/*)
file(GLOB kernel_headers CONFIGURE_DEPENDS RELATIVE "${source_root}" kernels/*)
list(FILTER kernel_headers EXCLUDE REGEX main.cuh)
set(kernel_files
  onetrip/kernels/main.cuh ${kernel_headers} ../include/onetrip/operations.h
  fftmath/bits.hpp fftmath/butterfly.hpp fftmath/complex.hpp fftmath/portable.hpp fftmath/prime_sums.hpp
  fftmath/radices.hpp fftmath/real_radices.hpp fftmath/register_fft.hpp fftmath/roots.hpp fftmath/twiddles.hpp)
set(embedded ${kernel_files} ${planner_files})
list(TRANSFORM embedded PREPEND "${source_root}/")
add_custom_command(OUTPUT generated/sources.cpp
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${source_root}" "-DKERNEL=${kernel_files}" "-DPLANNER=${planner_files}"
          "-DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/generated/sources.cpp" -P "${CMAKE_CURRENT_SOURCE_DIR}/jit/WriteSources.cmake"
  DEPENDS ${embedded} jit/WriteSources.cmake VERBATIM)

# Everything but the C interface, for the tests and the survey. The slowest to compile come first.
file(GLOB device_sources CONFIGURE_DEPENDS */*.cu)
file(GLOB host_sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER host_sources EXCLUDE REGEX "/api/onetrip.cpp$")
add_library(onetrip_internals STATIC ${device_sources} ${host_sources} generated/sources.cpp)
target_include_directories(onetrip_internals PUBLIC "${source_root}" "${public_headers}")
target_link_libraries(onetrip_internals PUBLIC CUDA::cudart_static Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(onetrip_internals PRIVATE ${standard_headers})
set(ONETRIP_NVRTC_FOLDER "" CACHE STRING "Where NVRTC is looked for first, if not in the toolkit. It may start with $ORIGIN")
if(NOT ONETRIP_NVRTC_FOLDER)
  set(ONETRIP_NVRTC_FOLDER "${CUDAToolkit_LIBRARY_DIR}")
endif()
set_source_files_properties(jit/nvrtc.cpp PROPERTIES COMPILE_DEFINITIONS
  "ONETRIP_NVRTC_FOLDER=\"${ONETRIP_NVRTC_FOLDER}\"")
set_source_files_properties(generated/sources.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

add_library(onetrip SHARED api/onetrip.cpp)
add_library(onetrip::onetrip ALIAS onetrip)
target_link_libraries(onetrip PRIVATE onetrip_internals)
target_include_directories(onetrip PUBLIC "$<BUILD_INTERFACE:${public_headers}>")
target_compile_definitions(onetrip PRIVATE "ONETRIP_VERSION=\"${PROJECT_VERSION}\"")
# Its threads may be compiling when a program closes it.
target_link_options(onetrip PRIVATE LINKER:-z,nodelete "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(onetrip PROPERTIES SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_subdirectory(package)
