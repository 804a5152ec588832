# The card that is present. With none, sm_90 plus PTX for the oldest architecture that both the toolkit and our
# kernels have, which runs on any later card.
function(default_cuda_architectures result)
  set(probe "${CMAKE_CURRENT_BINARY_DIR}/list_cards.cpp")
  file(WRITE "${probe}" [[
    #include <cuda_runtime_api.h>
    #include <cstdio>
    int main() {
      cudaDeviceProp card;
      for (int ordinal = 0; cudaGetDeviceProperties(&card, ordinal) == cudaSuccess; ++ordinal)
        std::printf("%d%d;", card.major, card.minor);
    }]])
  try_run(status compiled "${CMAKE_CURRENT_BINARY_DIR}" "${probe}"
          LINK_LIBRARIES CUDA::cudart RUN_OUTPUT_VARIABLE cards)
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-arch OUTPUT_VARIABLE listed COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" known "${listed}")
  list(SORT known COMPARE NATURAL)
  # Acquiring and releasing loads and stores came with sm_70.
  list(FILTER known EXCLUDE REGEX "^[1-6].$")

  set(present)
  foreach(architecture IN LISTS known)
    if(architecture IN_LIST cards)
      list(APPEND present ${architecture})
    endif()
  endforeach()
  list(GET known 0 oldest)
  if(present)
    set(${result} "${present}" PARENT_SCOPE)
  else()
    set(${result} "90-real;${oldest}-virtual" PARENT_SCOPE)
  endif()
endfunction()
