find_package(GTest REQUIRED)
include(GoogleTest)

add_library(faulty_backends STATIC faulty_backends.cu)
target_link_libraries(faulty_backends PUBLIC cufft_bench_lib)

# The program with those back ends added, for tests/cli.
add_executable(faulty_bench faulty_main.cpp)
target_link_libraries(faulty_bench PRIVATE cufft_bench_program faulty_backends)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(cpp_tests ${test_sources} same_bits.cu)
target_link_libraries(cpp_tests PRIVATE faulty_backends GTest::gtest_main)
gtest_discover_tests(cpp_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
