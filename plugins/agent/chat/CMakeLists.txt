wafer_builtin_plugin(agent
                     SOURCES agent.cpp backend.cpp command.cpp consent.cpp files.cpp folder.cpp history.cpp input.cpp plugin.cpp
                             question.cpp session.cpp templates.cpp toolbox.cpp yaml_template.cpp
                     FILES assistant.md rules.md COMMON forms model names process tools)
