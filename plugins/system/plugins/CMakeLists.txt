wafer_builtin_plugin(plugins
                     SOURCES catalog.cpp install.cpp new.cpp plugin.cpp show.cpp check/apart.cpp check/command.cpp
                             check/commands.cpp check/interfaces.cpp check/library.cpp check/manifest.cpp
                             check/subject.cpp check/suite.cpp
                     COMMON elf forms input process shell)
target_include_directories(plugins PRIVATE .)
target_link_libraries(plugins PRIVATE ${CMAKE_DL_LIBS})
