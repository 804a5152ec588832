# Where the library and the programs are installed. In a wheel each has a prefix of its own inside its Python package,
# since only the paths between packages are the same wherever pip puts them.
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  set(library_prefix onetrip)
  set(programs_prefix fftlab)
  set(path_to_library "$ORIGIN/../../onetrip/lib")
else()
  set(library_prefix .)
  set(programs_prefix .)
  set(path_to_library "$ORIGIN/../lib")
endif()

# `folder` is bin or lib, and the other arguments are targets.
function(install_programs folder)
  set_target_properties(${ARGN} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON INSTALL_RPATH "${path_to_library}")
  install(TARGETS ${ARGN} DESTINATION "${programs_prefix}/${folder}")
endfunction()
