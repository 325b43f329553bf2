wafer_builtin_plugin(analyze SOURCES plugin.cpp COMMON save)
