file(GLOB templates RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS template/*.*)
wafer_builtin_plugin(gpumode SOURCES cases.cpp commands.cpp plugin.cpp problem.cpp FILES ${templates} COMMON problem)
