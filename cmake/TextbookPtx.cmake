# Compiles the textbook's kernels to textbook.ptx, for the toolkit's default architecture, and embeds it in `target`.
function(embed_textbook_ptx target)
  add_library(textbook_ptx OBJECT src/textbook/kernels.cu)
  set_target_properties(textbook_ptx PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES OFF)
  target_include_directories(textbook_ptx PRIVATE src)

  set(ptx "${PROJECT_BINARY_DIR}/textbook.ptx")
  add_custom_command(OUTPUT "${ptx}" COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_OBJECTS:textbook_ptx> "${ptx}"
                     DEPENDS textbook_ptx $<TARGET_OBJECTS:textbook_ptx> VERBATIM)
  target_sources(${target} PRIVATE "${ptx}")
  set_source_files_properties(src/textbook/driver_machine.cpp PROPERTIES
    OBJECT_DEPENDS "${ptx}" COMPILE_DEFINITIONS "TEXTBOOK_PTX_FILE=\"${ptx}\"")
endfunction()
