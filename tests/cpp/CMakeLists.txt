find_package(GTest REQUIRED)
include(GoogleTest)

add_library(faulty_backends STATIC faulty_backends.cu)
target_link_libraries(faulty_backends PUBLIC cufft_bench_lib)

# The program with those back ends added, for tests/cli.
add_executable(faulty_bench faulty_main.cpp)
target_link_libraries(faulty_bench PRIVATE cufft_bench_program faulty_backends)

add_executable(cpp_tests
  conformance_test.cpp energy_test.cpp fftmath_test.cpp measure_test.cpp parse_test.cpp passes_test.cpp
  planner_test.cpp routes_test.cpp same_bits.cu schedule_test.cpp sweep_test.cpp tuned_test.cpp verify_test.cpp)
target_link_libraries(cpp_tests PRIVATE faulty_backends GTest::gtest_main)
gtest_discover_tests(cpp_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
