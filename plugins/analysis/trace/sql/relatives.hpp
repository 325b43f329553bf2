#pragma once

#include "database.hpp"
#include "table.hpp"

namespace wafer::trace {

/// Publishes ancestor_slice and descendant_slice, with the columns of `table`, which has every slice.
void publish_relatives(const sqlite::Database& database, const Slices& slices,
                       const std::shared_ptr<const Table>& table);

}  // namespace wafer::trace
