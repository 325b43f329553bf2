wafer_builtin_plugin(plugins SOURCES plugin.cpp)
