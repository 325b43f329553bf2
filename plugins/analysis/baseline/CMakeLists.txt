wafer_builtin_plugin(baseline SOURCES cache.cpp dispatch.cpp plugin.cpp problem.cpp report.cpp run.cpp shapes.cpp
                     FILES kernel.py.in kernels.sql operators.sql reference.py.in COMMON names problem roofline target)
