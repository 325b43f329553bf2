file(GLOB contents RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS problems/*.* starters/*.in)
wafer_builtin_plugin(challenges SOURCES bests.cpp challenge.cpp plugin.cpp submit.cpp FILES ${contents} COMMON problem)
