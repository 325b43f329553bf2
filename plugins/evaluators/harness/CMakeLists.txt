file(GLOB_RECURSE python RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.py shim_*.hpp)
wafer_builtin_plugin(harness SOURCES mirror.cpp plugin.cpp FILES ${python} COMMON target)
