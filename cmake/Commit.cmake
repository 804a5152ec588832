# The commit of the source in `folder`: from git, from the file COMMIT of a source distribution, or "unknown".
function(read_commit folder result)
  set(commit)
  if(EXISTS "${folder}/.git")
    execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=* WORKING_DIRECTORY "${folder}"
                    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  elseif(EXISTS "${folder}/COMMIT")
    file(READ "${folder}/COMMIT" commit)
  endif()
  if("${commit}" STREQUAL "")
    set(commit unknown)
  endif()
  set(${result} "${commit}" PARENT_SCOPE)
endfunction()
