#pragma once

#include "file.hpp"

namespace wafer::ncu {

/// One launch's result. It throws protozero::exception where it meets damage.
class Launch {
 public:
  Launch(const ReportFile& file, std::size_t index);
  Launch(const Launch&) = delete;

  const ReportFile& file() const { return file_; }

  std::size_t index;
  /// Code that is not C++ has no demangled name, and then `name` is that of the function.
  std::string name, function, mangled_name;
  Array grid, block;
  std::uint64_t source = 0, stream = 0;
  /// Those whose names were in a part of the file that is lost.
  std::size_t unnamed_metrics = 0;

  /// A number or a string. It is null if the metric was not collected, has only instances, or is not a number.
  Json value(std::string_view metric) const;
  /// The same as a double, or NaN.
  double number(std::string_view metric) const;
  /// Its values by instruction, opcode or unit.
  std::vector<std::pair<Json, Json>> instances(std::string_view metric) const;
  /// The names of its measurements that have this start and this end.
  std::vector<std::string_view> metrics(std::string_view prefix = {}, std::string_view suffix = {}) const;

  /// The messages of the stored rules: {"rule", "title", "section", "type", "name", "text", "speedup_type",
  /// "speedup_pct"}.
  Array rules() const;
  /// {"id", "title", "metrics": [{"label", "name", "value"}]}
  Array sections() const;
  /// The open ranges, outermost first. One of a named domain is DOMAIN:name.
  Array nvtx() const;

 private:
  std::string_view find(std::string_view metric) const;

  const ReportFile& file_;
  std::string bytes_;
  /// By the number of the name.
  std::vector<std::string_view> metrics_;
  std::vector<std::string_view> rules_, sections_;
  std::string_view nvtx_;
};

}  // namespace wafer::ncu
