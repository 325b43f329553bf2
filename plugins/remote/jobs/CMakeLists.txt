wafer_builtin_plugin(jobs SOURCES detached.cpp ending.cpp plugin.cpp run.cpp store.cpp COMMON target)
