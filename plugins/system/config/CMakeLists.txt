wafer_builtin_plugin(config SOURCES plugin.cpp)
