wafer_builtin_plugin(gpumode SOURCES cases.cpp plugin.cpp problem.cpp
                     FILES template/kernel.py template/reference.py template/test_cases.json)
