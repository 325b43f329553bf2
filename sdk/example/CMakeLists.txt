wafer_add_plugin(bandwidth SOURCES plugin.cpp)
