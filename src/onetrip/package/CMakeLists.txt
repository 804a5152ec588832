# Installs the library, with what CMake and pkg-config need to find it. Every path is relative, so the prefix can move.
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME onetrip)
cmake_path(SET lib NORMALIZE "${library_prefix}/lib")
cmake_path(SET include NORMALIZE "${library_prefix}/include")

# A target that links it compiles the module, since only the compiler that wrote a .mod file can read it.
add_library(onetrip_fortran INTERFACE)
add_library(onetrip::fortran ALIAS onetrip_fortran)
set_target_properties(onetrip_fortran PROPERTIES EXPORT_NAME fortran)
target_link_libraries(onetrip_fortran INTERFACE onetrip)
target_sources(onetrip_fortran INTERFACE "$<BUILD_INTERFACE:${public_headers}/onetrip/onetrip.f90>"
                                         "$<INSTALL_INTERFACE:${include}/onetrip/onetrip.f90>")

install(TARGETS onetrip onetrip_fortran EXPORT onetrip LIBRARY DESTINATION "${lib}" NAMELINK_SKIP
        INCLUDES DESTINATION "${include}")
install(DIRECTORY "${public_headers}/onetrip" DESTINATION "${include}")
if(SKBUILD)
  # A wheel holds no links, and a second copy would double its size.
  file(CONFIGURE OUTPUT libonetrip.so CONTENT "INPUT(libonetrip.so.0)\n")
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/libonetrip.so" DESTINATION "${lib}")
else()
  install(TARGETS onetrip LIBRARY DESTINATION "${lib}" NAMELINK_ONLY)
endif()

install(EXPORT onetrip NAMESPACE onetrip:: FILE onetripConfig.cmake DESTINATION "${lib}/cmake/onetrip")
write_basic_package_version_file(onetripConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/onetripConfigVersion.cmake" DESTINATION "${lib}/cmake/onetrip")
configure_file(onetrip.pc.in onetrip.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/onetrip.pc" DESTINATION "${lib}/pkgconfig")
