find_package(GTest REQUIRED)
include(GoogleTest)

# Tests spend longer compiling than running.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O1>)

add_library(faulty_backends STATIC faulty_backends.cu)
target_link_libraries(faulty_backends PUBLIC cufft_bench_backends cufft_bench_timing)

# The program with those back ends added, for tests/cli.
add_executable(faulty_bench faulty_main.cpp)
target_link_libraries(faulty_bench PRIVATE cufft_bench_program faulty_backends)

# The program as if built for a Turing card alone, and a driver that is too old for any build.
add_executable(turing_bench ${PROJECT_SOURCE_DIR}/bench/main.cpp ${PROJECT_SOURCE_DIR}/src/cuda/card_probe.cu)
set_target_properties(turing_bench PROPERTIES CUDA_ARCHITECTURES 75-real)
target_link_libraries(turing_bench PRIVATE cufft_bench_program)
add_library(old_driver SHARED old_driver.cpp)
set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/old_driver)
add_custom_target(tested_programs DEPENDS programs faulty_bench turing_bench old_driver)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(cpp_tests ${test_sources} drawn_fusion.cpp drawn_transform.cpp route_emulator.cpp steps_emulator.cpp
               same_bits.cu)
# Optimising a butterfly for every radix would take minutes.
set_source_files_properties(route_emulator.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(cpp_tests PRIVATE ${standard_headers} <gtest/gtest.h>)
target_link_libraries(cpp_tests PRIVATE faulty_backends cufft_bench_formats cufft_bench_textbook onetrip_internals
                      GTest::gtest_main)
add_library(fake_nvml MODULE fake_nvml.cpp)
add_dependencies(cpp_tests fake_nvml)
set_source_files_properties(measure_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            "FAKE_NVML=\"${CMAKE_CURRENT_BINARY_DIR}/libfake_nvml.so\"")
add_library(fake_nvrtc MODULE fake_nvrtc.cpp)
add_library(fake_nvrtc_builtins SHARED fake_nvrtc.cpp)
set_target_properties(fake_nvrtc_builtins PROPERTIES OUTPUT_NAME nvrtc-builtins SOVERSION 99.0)
add_dependencies(cpp_tests fake_nvrtc fake_nvrtc_builtins)
set_source_files_properties(compiling_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            "FAKE_NVRTC=\"${CMAKE_CURRENT_BINARY_DIR}/libfake_nvrtc.so\"")
gtest_discover_tests(cpp_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
