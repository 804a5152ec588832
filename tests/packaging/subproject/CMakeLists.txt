# Someone's project in C and Fortran that takes onetrip from its source.
cmake_minimum_required(VERSION 3.24)
project(simulation C Fortran)
cmake_path(SET checkout NORMALIZE "${PROJECT_SOURCE_DIR}/../../..")

include(FetchContent)
FetchContent_Declare(onetrip SOURCE_DIR "${checkout}")
FetchContent_MakeAvailable(onetrip)

find_package(CUDAToolkit REQUIRED)
add_executable(volume "${checkout}/examples/library/volume.c")
target_link_libraries(volume PRIVATE onetrip::onetrip CUDA::cudart m)
add_executable(wave "${checkout}/examples/fortran/wave.f90")
target_link_libraries(wave PRIVATE onetrip::fortran CUDA::cudart)
