wafer_builtin_plugin(evaluate SOURCES batch.cpp charts.cpp compile.cpp evaluate.cpp events.cpp job.cpp journal.cpp
                                      options.cpp placement.cpp plugin.cpp profile.cpp ranking.cpp report.cpp roofs.cpp
                                      runs.cpp solutions.cpp store.cpp template.cpp watch.cpp
                     COMMON forms names problem roofline save target)
