# Adds those files of src/backends to `target`, with an all_backends() that calls NAME_backend() of each, in order.
function(add_backends target)
  foreach(file IN LISTS ARGN)
    target_sources(${target} PRIVATE src/backends/${file})
    cmake_path(GET file STEM name)
    string(APPEND declarations "Backend ${name}_backend();\n")
    string(APPEND calls "${name}_backend(), ")
  endforeach()
  file(CONFIGURE OUTPUT generated/all_backends.cpp CONTENT [[
#include "backends/backend.hpp"
namespace cufft_bench {
@declarations@
std::vector<Backend> all_backends() { return {@calls@}; }
}
]] @ONLY)
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated/all_backends.cpp")
endfunction()
