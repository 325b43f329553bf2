// The bridge from a Table to SQLite's virtual tables.
#pragma once

#include "database.hpp"
#include "table.hpp"

namespace wafer::trace {

/// Makes a table known to a database by a name.
void publish(const sqlite::Database& database, const std::string& name, std::shared_ptr<const Table> table);

Value to_value(sqlite3_value* value);
void set_result(sqlite3_context* context, const Value& value);

}  // namespace wafer::trace
