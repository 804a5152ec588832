add_folder(plugin USES core LINKS ${CMAKE_DL_LIBS})
target_include_directories(cufft_bench_plugin PRIVATE "${PROJECT_SOURCE_DIR}/include")

# All that the author of a plug-in needs. None of it is built.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME plugin)
if(SKBUILD)
  set(prefix "${SKBUILD_DATA_DIR}/")
endif()
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/cufft_bench" DESTINATION "${prefix}include")
install(FILES "${PROJECT_SOURCE_DIR}/cmake/cufft_benchConfig.cmake" DESTINATION "${prefix}lib/cmake/cufft_bench")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/examples/plugin" DESTINATION "${prefix}share/cufft_bench"
        PATTERN "build*" EXCLUDE)
