#pragma once

#include "args.hpp"

namespace wafer::trace {

/// Builds a table that has a row for each of some slices. Its getters take the slice.
class SliceTable {
 public:
  /// With no test it has all slices. A test is first run when the table is first used.
  SliceTable(const Trace& trace, ArgumentValues& values, std::function<bool(Row)> test = {});

  /// Adds columns that any slice has, by name.
  SliceTable& with(std::initializer_list<std::string> names);

  /// Adds ROLE_id and ROLE_name for a slice that `find` leads to.
  SliceTable& link(const std::string& role, const std::function<Row(Row)>& find);

  /// Adds the hidden columns.
  std::shared_ptr<const Table> finish();

 private:
  template <typename Getter>
  void add(const std::string& name, const char* type, Spread spread, const Getter& get);
  void add_own(const std::string& name);
  void add_owners(const std::string& name);

  const Trace& trace_;
  ArgumentValues& values_;
  std::shared_ptr<std::optional<std::vector<Row>>> rows_;
  std::shared_ptr<ComputedTable> table_;
};

}  // namespace wafer::trace
