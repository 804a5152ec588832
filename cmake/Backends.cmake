# Adds those files of src/backends to `target`, and writes generated/all_backends.cpp, whose all_backends() joins
# NAME_backends() of each, in order.
function(add_backends target)
  foreach(file IN LISTS ARGN)
    target_sources(${target} PRIVATE src/backends/${file})
    cmake_path(GET file STEM name)
    string(APPEND declarations "std::vector<Backend> ${name}_backends();\n")
    string(APPEND calls "${name}_backends(), ")
  endforeach()
  file(CONFIGURE OUTPUT generated/all_backends.cpp CONTENT [[
#include "backends/backends.hpp"
namespace cufft_bench {
@declarations@
std::vector<Backend> all_backends() {
  std::vector<Backend> all;
  for (const auto& some : {@calls@}) all.insert(all.end(), some.begin(), some.end());
  return all;
}
}
]] @ONLY)
endfunction()
