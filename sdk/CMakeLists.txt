add_library(wafer_sdk STATIC src/boost_json.cpp)
add_library(Wafer::sdk ALIAS wafer_sdk)
target_include_directories(wafer_sdk PUBLIC include)
target_compile_features(wafer_sdk PUBLIC cxx_std_20)
target_compile_definitions(wafer_sdk PUBLIC BOOST_JSON_NO_LIB BOOST_CONTAINER_NO_LIB)
target_link_libraries(wafer_sdk PUBLIC Boost::headers)

include(cmake/WaferPlugin.cmake)
