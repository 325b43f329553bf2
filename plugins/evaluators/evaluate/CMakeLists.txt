wafer_builtin_plugin(evaluate SOURCES evaluate.cpp job.cpp plugin.cpp report.cpp runs.cpp store.cpp template.cpp watch.cpp
                     COMMON shell)
