wafer_builtin_plugin(rocprof_sdk SOURCES commands.cpp csv_reader.cpp json_reader.cpp plugin.cpp records.cpp rocpd_reader.cpp
                     COMMON collect csv loose_json sqlite)
