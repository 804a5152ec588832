# Sets `result` to the source of the optional back end cufftdx if its headers are found, and prepares `target` for it.
# NVRTC compiles its kernels while it plans, so the program holds their text and the folders of the headers.
function(find_cufftdx target result)
  find_path(CUFFTDX_INCLUDE_DIR cufftdx.hpp PATHS "${PROJECT_SOURCE_DIR}/.cufftdx" NO_DEFAULT_PATH
            DOC "The folder of cufftdx.hpp, for the optional back end cufftdx")
  if(NOT CUFFTDX_INCLUDE_DIR)
    return()
  endif()
  set(kernels "${PROJECT_SOURCE_DIR}/src/backends/cufftdx_kernels.cuh")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${kernels}")
  file(READ "${kernels}" source)
  # CUDA 13 keeps its C++ library in a folder of its own.
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE folders)
  list(PREPEND folders "${CUFFTDX_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
  list(JOIN folders "\", \"" folders)
  file(CONFIGURE OUTPUT generated/cufftdx/cufftdx_source.hpp CONTENT [[
inline constexpr const char* cufftdx_source = R"source(@source@)source";
inline constexpr const char* cufftdx_folders[]{"@folders@"};
]] @ONLY)
  target_include_directories(${target} SYSTEM PRIVATE "${CUFFTDX_INCLUDE_DIR}" "${PROJECT_BINARY_DIR}/generated/cufftdx")
  target_sources(${target} PRIVATE src/backends/cufftdx_compiler.cpp)
  set(${result} cufftdx.cpp PARENT_SCOPE)
endfunction()
