# cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_ONETRIP_IS_INSTALLED && cmake --build build
cmake_minimum_required(VERSION 3.24)
project(spectrum C)
find_package(CUDAToolkit REQUIRED)
find_package(onetrip REQUIRED)

foreach(program spectrum spectrogram volume)
  add_executable(${program} ${program}.c)
  set_target_properties(${program} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  target_link_libraries(${program} PRIVATE onetrip::onetrip CUDA::cudart m)
endforeach()
