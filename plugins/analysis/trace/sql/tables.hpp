#pragma once

#include "args.hpp"
#include "store/links.hpp"

namespace wafer::trace {

/// Publishes the large tables, which read the trace's own columns.
void publish_events(const sqlite::Database& database, const Trace& trace, const Links& links, ArgumentValues& values);

/// Adds short_name, percentile, median, stddev, str_split, trace_start, trace_end and trace_dur.
void add_functions(const sqlite::Database& database, const Trace& trace);

/// Fills the small tables of schema.sql.
void insert_descriptions(const sqlite::Database& database, const Trace& trace);

}  // namespace wafer::trace
