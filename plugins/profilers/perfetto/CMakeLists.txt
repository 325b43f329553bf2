wafer_builtin_plugin(perfetto SOURCES annotations.cpp clocks.cpp framing.cpp packets.cpp plugin.cpp track_event.cpp tracks.cpp
                     COMMON protobuf input)
