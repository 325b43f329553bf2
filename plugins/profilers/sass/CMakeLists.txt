wafer_builtin_plugin(sass SOURCES analyze.cpp cubins.cpp mix.cpp plugin.cpp COMMON cuda names roofline save)
