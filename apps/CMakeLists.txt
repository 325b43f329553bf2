add_executable(wafer wafer/main.cpp)
target_link_libraries(wafer PRIVATE wafer_core)
# For a quick start. Plugins use the system's C++ runtime, which is safe because only C crosses to them.
target_link_options(wafer PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
set_target_properties(wafer PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(NOT WAFER_YAML MATCHES "\\.a$")
  set_target_properties(wafer PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
endif()
install(TARGETS wafer RUNTIME DESTINATION bin)

add_executable(wafer-compile-yaml compile_yaml/main.cpp)
target_link_libraries(wafer-compile-yaml PRIVATE wafer_documents)
