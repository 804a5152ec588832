# cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_ONETRIP_IS_INSTALLED && cmake --build build
cmake_minimum_required(VERSION 3.24)
# Finding the toolkit takes C.
project(wave C Fortran)
find_package(CUDAToolkit REQUIRED)
find_package(onetrip REQUIRED)

add_executable(wave wave.f90)
target_link_libraries(wave PRIVATE onetrip::fortran CUDA::cudart)
