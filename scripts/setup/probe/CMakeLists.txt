# Looks for the libraries the way the real build does, but goes on after a miss and writes the hits to found.txt.
cmake_minimum_required(VERSION 3.24)
project(probe LANGUAGES CXX)

find_package(CUDAToolkit 12.2 QUIET)
find_package(benchmark 1.7.1 QUIET)
find_package(CLI11 2.1 QUIET)
find_package(fmt QUIET)
find_package(nlohmann_json 3.9 QUIET)
find_package(GTest QUIET)
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(fftw QUIET IMPORTED_TARGET fftw3 fftw3f fftw3l)
endif()

file(TOUCH ${CMAKE_BINARY_DIR}/found.txt)
foreach(library CUDA::cufft benchmark::benchmark CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json GTest::gtest
                PkgConfig::fftw)
  if(TARGET ${library})
    file(APPEND ${CMAKE_BINARY_DIR}/found.txt "${library}\n")
  endif()
endforeach()
