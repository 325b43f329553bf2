# A library, so that the unit tests can link it too.
add_library(wafer_trace_model STATIC
            store/arguments.cpp store/arrange.cpp store/builder.cpp store/choose.cpp store/links.cpp store/load.cpp
            store/text_store.cpp sql/args.cpp sql/description_tables.cpp sql/engine.cpp sql/event_tables.cpp
            sql/functions.cpp sql/module.cpp sql/relatives.cpp sql/script.cpp sql/slice_table.cpp sql/table.cpp)
wafer_builtin(wafer_trace_model plugin)
target_include_directories(wafer_trace_model PUBLIC .)
target_link_libraries(wafer_trace_model PUBLIC wafer_common_loose_json wafer_common_names wafer_common_sqlite)

wafer_builtin_plugin(trace SOURCES export.cpp output.cpp plugin.cpp query.cpp summary.cpp summary_report.cpp
                     FILES schema.sql)
target_link_libraries(trace PRIVATE wafer_trace_model)
