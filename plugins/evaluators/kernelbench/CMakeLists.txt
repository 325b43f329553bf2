wafer_builtin_plugin(kernelbench SOURCES catalog.cpp commands.cpp plugin.cpp
                     FILES template/example_model.py template/example_model_new.py COMMON problem)
