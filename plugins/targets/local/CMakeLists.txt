wafer_builtin_plugin(local SOURCES plugin.cpp python.cpp FILES find_torch.py COMMON process target)
