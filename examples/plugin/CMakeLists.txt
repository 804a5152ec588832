# A plug-in for cufft_bench, to copy and change:
#   cmake -S . -B build && cmake --build build && cufft_bench --plugin=build/libmy_fft.so --sizes=64..4096
cmake_minimum_required(VERSION 3.24)
project(my_fft CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# An installed cufft_bench is found through PATH or CMAKE_PREFIX_PATH. The hint serves this folder in a checkout.
find_package(cufft_bench CONFIG REQUIRED HINTS "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")

option(MY_FFT_GPU "Build the GPU's back end, if there is a CUDA compiler" ON)
# NVIDIA's installers leave nvcc off the PATH.
find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc PATHS "$ENV{CUDA_HOME}/bin" /usr/local/cuda/bin)
if(MY_FFT_GPU AND CMAKE_CUDA_COMPILER)
  # The code is for nvcc's default card, and newer ones compile it as they load it. Before you tune a kernel, name
  # your own card, as in -DCMAKE_CUDA_ARCHITECTURES=90.
  enable_language(CUDA)
  add_compile_definitions(MY_FFT_GPU)
  set(gpu_sources gpu_fft.cu)
else()
  message(STATUS "Building only the CPU's back end")
endif()

add_library(my_fft MODULE plugin.cpp cpu_fft.cpp ${gpu_sources})
target_link_libraries(my_fft PRIVATE cufft_bench::plugin)
target_compile_features(my_fft PRIVATE cxx_std_17)
set_target_properties(my_fft PROPERTIES CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
