# Writes a YAML file as JSON, which the host reads several times quicker at start-up.
function(wafer_compile_yaml source output)
  add_custom_command(OUTPUT "${output}" COMMAND wafer-compile-yaml "${source}" "${output}"
                     DEPENDS "${source}" wafer-compile-yaml VERBATIM)
endfunction()

# wafer_add_plugin(NAME SOURCES file... [FILES file...] [FOLDER dir] [INSTALL dir])
#
# Builds a plugin folder: plugin.so from SOURCES, plugin.json from plugin.yaml, and a copy of FILES.
function(wafer_add_plugin name)
  cmake_parse_arguments(ARG "" "FOLDER;INSTALL" "SOURCES;FILES" ${ARGN})
  if(NOT ARG_FOLDER)
    set(ARG_FOLDER "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  endif()

  set(contents "${ARG_FOLDER}/plugin.json")
  wafer_compile_yaml("${CMAKE_CURRENT_SOURCE_DIR}/plugin.yaml" "${contents}")
  foreach(file IN LISTS ARG_FILES)
    add_custom_command(OUTPUT "${ARG_FOLDER}/${file}" DEPENDS "${file}" VERBATIM
                       COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/${file}" "${ARG_FOLDER}/${file}")
    list(APPEND contents "${ARG_FOLDER}/${file}")
  endforeach()
  add_custom_target(${name}_contents DEPENDS ${contents})

  add_library(${name} MODULE ${ARG_SOURCES})
  add_dependencies(${name} ${name}_contents)
  target_link_libraries(${name} PRIVATE Wafer::sdk)
  target_link_options(${name} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map")
  set_target_properties(${name} PROPERTIES PREFIX "" OUTPUT_NAME plugin LIBRARY_OUTPUT_DIRECTORY "${ARG_FOLDER}"
                        CXX_VISIBILITY_PRESET hidden)

  if(ARG_INSTALL)
    install(TARGETS ${name} LIBRARY DESTINATION "${ARG_INSTALL}")
    foreach(file IN ITEMS plugin.json ${ARG_FILES})
      get_filename_component(subfolder "${file}" DIRECTORY)
      install(FILES "${ARG_FOLDER}/${file}" DESTINATION "${ARG_INSTALL}/${subfolder}")
    endforeach()
  endif()
endfunction()
