# Much of the time to compile a file goes into the same standard headers.
if(CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache would pass over every file that uses a precompiled header.
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()
if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
  # In a precompiled header, g++ forgets the pragmas by which std::string silences these false alarms.
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-stringop-overflow;-Wno-stringop-overread;-Wno-array-bounds>")
endif()
set(standard_headers <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory> <optional> <set>
                     <span> <sstream> <string> <variant> <vector>)

# Precompiles those and fmt's once for all the targets given, which must have the same flags.
function(share_precompiled_headers)
  if(CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()
  file(CONFIGURE OUTPUT generated/empty.cpp CONTENT "")
  add_library(precompiled OBJECT "${CMAKE_CURRENT_BINARY_DIR}/generated/empty.cpp")
  target_link_libraries(precompiled PRIVATE fmt::fmt)
  target_precompile_headers(precompiled PRIVATE ${standard_headers} <fmt/format.h>)
  foreach(target IN LISTS ARGN)
    target_precompile_headers(${target} REUSE_FROM precompiled)
  endforeach()
endfunction()
