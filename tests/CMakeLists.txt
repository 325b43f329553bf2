# `ninja test-parts` builds all that the tests need. None of it is part of the default build.
find_package(GTest)
if(NOT GTest_FOUND)
  return()
endif()

add_executable(unit-tests
               core/json_text_test.cpp core/option_test.cpp core/render_test.cpp core/settings_edit_test.cpp
               core/suggest_test.cpp core/unicode_test.cpp core/yaml_test.cpp plugins/common/process_test.cpp
               plugins/common/expression_test.cpp plugins/common/formula_test.cpp plugins/common/parsers_test.cpp
               plugins/analysis/align_test.cpp ../plugins/analysis/trace/compare/align.cpp plugins/analysis/store_test.cpp
               plugins/common/shell_test.cpp plugins/remote/listing_test.cpp ../plugins/remote/transfer/listing.cpp
               plugins/pipelines/expression_test.cpp plugins/pipelines/matrix_test.cpp plugins/pipelines/shell_line_test.cpp
               sdk/abi_test.cpp)
target_include_directories(unit-tests PRIVATE support ../plugins/remote/transfer)
target_sources(unit-tests PRIVATE plugins/common/http_test.cpp plugins/targets/units_test.cpp
               ../plugins/targets/workspaces/units.cpp)
set_property(SOURCE plugins/targets/units_test.cpp PROPERTY INCLUDE_DIRECTORIES
             "${PROJECT_SOURCE_DIR}/plugins/targets/workspaces")
target_link_libraries(unit-tests PRIVATE wafer_common_http)
target_sources(unit-tests PRIVATE plugins/agent/agent_test.cpp ../plugins/agent/chat/history.cpp
               ../plugins/agent/templates/ask_docs/citations.cpp)
target_include_directories(unit-tests PRIVATE ../plugins/agent)
target_link_libraries(unit-tests PRIVATE wafer_common_model_api)
target_sources(unit-tests PRIVATE plugins/agent/corpus_text_test.cpp)
target_link_libraries(unit-tests PRIVATE wafer_corpus_text)
target_compile_options(unit-tests PRIVATE -O0)
target_precompile_headers(unit-tests PRIVATE <boost/json.hpp> <gtest/gtest.h>)
target_link_libraries(unit-tests PRIVATE wafer_core wafer_common_process wafer_common_shell wafer_common_csv
                      wafer_common_roofline wafer_trace_model fmt::fmt GTest::gtest_main)
target_link_libraries(unit-tests PRIVATE wafer_pipeline_language)
target_sources(unit-tests PRIVATE plugins/common/trim_test.cpp plugins/agent/optimize_test.cpp)
target_link_libraries(unit-tests PRIVATE wafer_common_tools wafer_optimize_parts)

add_subdirectory(fuzz)
add_subdirectory(sdk)
add_subdirectory(fixtures/probe_plugin)
add_subdirectory(fixtures/keyed_plugin)
add_dependencies(probe keyed)

# A stand-in for NVIDIA's management library.
add_library(stand_in_nvml MODULE fixtures/stand_in_nvml.c)
add_library(no_unnamed_files MODULE fixtures/no_unnamed_files.c)
add_executable(empty bench/empty.cpp)

add_custom_target(test-parts DEPENDS unit-tests bandwidth probe c-plugins stand_in_nvml no_unnamed_files empty)
