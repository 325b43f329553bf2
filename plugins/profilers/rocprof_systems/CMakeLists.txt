wafer_builtin_plugin(rocprof_systems SOURCES plugin.cpp timing.cpp COMMON collect loose_json)
