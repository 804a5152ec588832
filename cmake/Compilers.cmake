# The language, the optimisation and the warnings of every target.
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# The build's type belongs to a project that includes us. With none, planning would be many times slower.
add_compile_options($<$<CONFIG:>:-O2>)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  # This CMake does not know that nvcc has C++20.
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
  set(CMAKE_CUDA_STANDARD_DEFAULT "")
else()
  set(CMAKE_CUDA_STANDARD 20)
endif()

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
