add_executable(wafer wafer/main.cpp)
target_link_libraries(wafer PRIVATE wafer_core)
set_target_properties(wafer PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
                      INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS wafer RUNTIME DESTINATION bin)

add_executable(wafer-compile-yaml compile_yaml/main.cpp)
target_link_libraries(wafer-compile-yaml PRIVATE wafer_documents)
