# Runs on every build, since a commit read at configure time would go stale. The header changes only with its content.
include("${CMAKE_CURRENT_LIST_DIR}/Commit.cmake")
read_commit("${SOURCE}" COMMIT)
configure_file("${CMAKE_CURRENT_LIST_DIR}/build_info.hpp.in" "${HEADER}" @ONLY)
