wafer_builtin_plugin(doctor SOURCES plugin.cpp survey.cpp FILES probe.sh probe_torch.py tools.yaml COMMON target)
