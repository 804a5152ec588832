# Writes the definitions of jit/sources.hpp into OUTPUT. KERNEL and PLANNER are lists of files under ROOT.
foreach(name IN LISTS KERNEL)
  file(READ "${ROOT}/${name}" text)
  string(REPLACE "../include/" "" name "${name}")
  string(APPEND files "{\"${name}\", R\"source(${text})source\"},\n")
  string(SHA256 kernel "${kernel}${text}")
endforeach()
foreach(name IN LISTS PLANNER)
  file(SHA256 "${ROOT}/${name}" own)
  string(SHA256 planner "${planner}${own}")
endforeach()
file(WRITE "${OUTPUT}" "#include \"onetrip/jit/sources.hpp\"
namespace onetrip {
static constexpr SourceFile files[] = {\n${files}};
std::span<const SourceFile> kernel_sources() { return files; }
const char* kernel_digest() { return \"${kernel}\"; }
const char* planner_digest() { return \"${planner}\"; }
}
")
