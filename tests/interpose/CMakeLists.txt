# One file stands in for three libraries. The loader sees that the links are one, and loads it once.
set(folder "${PROJECT_BINARY_DIR}/stand_in")
file(STRINGS "${CUDA_cufft_LIBRARY}" soname REGEX "^libcufft\\.so\\.[0-9]+$" LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+$" cufft_major "${soname}")
add_library(stand_in SHARED stand_in.cpp)
target_include_directories(stand_in SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_include_directories(stand_in PRIVATE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
target_link_options(stand_in PRIVATE LINKER:--default-symver)
set_target_properties(stand_in PROPERTIES OUTPUT_NAME cufft SOVERSION ${cufft_major} LIBRARY_OUTPUT_DIRECTORY "${folder}")
file(MAKE_DIRECTORY "${folder}")
foreach(name IN ITEMS libcuda.so.1 libonetrip.so.0)
  file(CREATE_LINK libcufft.so "${folder}/${name}" SYMBOLIC)
endforeach()

# It runs on the real cuFFT, or on the stand-in where LD_LIBRARY_PATH says so.
add_executable(linked_program linked_program.cpp)
target_link_libraries(linked_program PRIVATE CUDA::cufft Threads::Threads ${CMAKE_DL_LIBS})

# Other people's libraries. Only `finder_owner` links cuFFT, and `finder` sees it through that.
add_library(wrapper SHARED wrapper.cpp)
add_library(finder SHARED finder.cpp)
add_library(finder_owner SHARED finder.cpp)
target_compile_definitions(finder_owner PRIVATE find=find_as_owner)
target_link_libraries(finder_owner PRIVATE -Wl,--no-as-needed finder stand_in)
foreach(library IN ITEMS wrapper finder finder_owner)
  target_link_libraries(${library} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${folder}")
endforeach()
add_dependencies(tested_programs stand_in linked_program wrapper finder_owner)
