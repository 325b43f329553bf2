set(aliases "${PROJECT_BINARY_DIR}/${WAFER_DATA_DIR}/aliases.json")
wafer_compile_yaml("${CMAKE_CURRENT_SOURCE_DIR}/aliases.yaml" "${aliases}")
add_custom_target(configs ALL DEPENDS "${aliases}")
install(FILES "${aliases}" DESTINATION "${WAFER_DATA_DIR}")
