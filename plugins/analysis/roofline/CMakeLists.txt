wafer_builtin_plugin(roofline SOURCES gpu_commands.cpp measure.cpp plot.cpp plugin.cpp COMMON roofline)
