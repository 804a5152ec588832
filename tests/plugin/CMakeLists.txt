# The plug-ins that tests/cli and tests/fftlab load.
enable_language(C)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/plugins")
set(example "${PROJECT_SOURCE_DIR}/examples/plugin")
add_subdirectory("${example}" example)

# It sees only its own copy of the header.
add_library(version_1 MODULE version_1/direct.c)
set_target_properties(version_1 PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(version_1 PRIVATE -Wall -Wextra -Wpedantic)
target_link_libraries(version_1 PRIVATE m)

include_directories("${example}")
add_library(broken MODULE broken.cpp "${example}/cpu_fft.cpp")
add_library(broken_gpu MODULE broken_gpu.cu "${example}/gpu_fft.cu")
foreach(plugin IN ITEMS broken broken_gpu)
  target_include_directories(${plugin} PRIVATE "${PROJECT_SOURCE_DIR}/include")
endforeach()

add_custom_target(test_plugins DEPENDS my_fft version_1 broken broken_gpu)
add_dependencies(tested_programs test_plugins)
