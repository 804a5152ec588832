# Settles CMAKE_CUDA_ARCHITECTURES.

# Acquiring and releasing loads and stores came with sm_70.
set(too_old "^[1-6][0-9]($|-)")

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
  list(FILTER known EXCLUDE REGEX "${too_old}")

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

if(NOT PROJECT_IS_TOP_LEVEL)
  # The project that includes us may serve older cards, as CUDA 12's own default does.
  list(FILTER CMAKE_CUDA_ARCHITECTURES EXCLUDE REGEX "${too_old}")
endif()
if(NOT architectures_chosen OR CMAKE_CUDA_ARCHITECTURES STREQUAL "")
  default_cuda_architectures(CMAKE_CUDA_ARCHITECTURES)
endif()
if(NOT architectures_chosen AND PROJECT_IS_TOP_LEVEL)
  # Out of the cache, so that the next configuration looks at the card again.
  unset(CMAKE_CUDA_ARCHITECTURES CACHE)
elseif(NOT architectures_chosen)
  # The other project needs an entry there if it enables CUDA later.
  set_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY VALUE "${CMAKE_CUDA_ARCHITECTURES}")
endif()
message(STATUS "CUDA architectures: ${CMAKE_CUDA_ARCHITECTURES}")
