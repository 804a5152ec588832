# For each of record and accelerate: a preloaded library, and the module that it loads at the first call of cuFFT.
# The first needs only libc, so it brings no libstdc++, fmt or CUDA into a program that has versions of its own.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set_target_properties(cufft_bench_core PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_folder(interpose USES core LINKS ${CMAKE_DL_LIBS} Threads::Threads SOURCES decode.cpp ledger.cpp tracker.cpp)
target_include_directories(cufft_bench_interpose SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
# It shares a header with the back end `tuned`, and none of the back ends' libraries.
target_include_directories(cufft_bench_interpose PUBLIC "${PROJECT_SOURCE_DIR}/include"
                           PRIVATE "${PROJECT_BINARY_DIR}/folders/backends/src")

add_library(interpose_hooks OBJECT preload/hooks.cpp preload/linking.cpp preload/objects.cpp)
target_include_directories(interpose_hooks PRIVATE "${PROJECT_BINARY_DIR}/folders/interpose/src")
# In every type of build, dlsym must end in a jump, and a shell without a sanitizer must be able to load it.
target_compile_options(interpose_hooks PRIVATE -O2 -fno-exceptions -fno-sanitize=all)

foreach(name IN ITEMS record accelerate)
  add_library(fftlab_${name} SHARED $<TARGET_OBJECTS:interpose_hooks>)
  target_link_libraries(fftlab_${name} PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
  target_link_options(fftlab_${name} PRIVATE -fno-sanitize=all LINKER:--as-needed
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/preload/exports.map")

  add_library(fftlab_${name}_module MODULE)
  target_link_libraries(fftlab_${name}_module PRIVATE cufft_bench_interpose)
  target_link_options(fftlab_${name}_module PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

  add_dependencies(programs fftlab_${name} fftlab_${name}_module)
  install_programs(lib fftlab_${name} fftlab_${name}_module)
endforeach()
target_sources(fftlab_record_module PRIVATE record.cpp)

# The kernels of accelerate, for every card that the toolkit knows, so that no driver has to compile them.
set(image "${CMAKE_CURRENT_BINARY_DIR}/jobs.fatbin")
separate_arguments(nvcc_flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS}")
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND nvcc_flags -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
endif()
add_custom_command(OUTPUT "${image}"
  COMMAND "${CMAKE_CUDA_COMPILER}" ${nvcc_flags} -std=c++20 -fatbin -arch=all-major -Wno-deprecated-gpu-targets
          "-I${PROJECT_SOURCE_DIR}/src" "-I${PROJECT_SOURCE_DIR}/include" -MD -MF "${image}.d" -o "${image}"
          "${CMAKE_CURRENT_SOURCE_DIR}/accelerate/jobs.cu"
  DEPENDS accelerate/jobs.cu DEPFILE "${image}.d" VERBATIM)
set_source_files_properties(accelerate/side.cpp PROPERTIES OBJECT_DEPENDS "${image}"
                            COMPILE_DEFINITIONS "JOBS_IMAGE_FILE=\"${image}\"")

# Verdicts and claims lie in onetrip's cache, which the library does not export.
add_library(interpose_cache STATIC ../onetrip/jit/cache.cpp)
target_include_directories(interpose_cache PUBLIC "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include")

file(GLOB accelerate_sources CONFIGURE_DEPENDS accelerate/*.cpp)
target_sources(fftlab_accelerate_module PRIVATE ${accelerate_sources} "${image}")
target_link_libraries(fftlab_accelerate_module PRIVATE interpose_cache onetrip::onetrip)

# The module starts it, and looks for it beside itself.
add_executable(fftlab_compile compiler/main.cpp)
target_link_libraries(fftlab_compile PRIVATE interpose_cache onetrip::onetrip Threads::Threads)
add_dependencies(fftlab_accelerate_module fftlab_compile)
install_programs(lib fftlab_compile)
