// Arguments as SQL sees them: the table `args` and the function extract_arg.
#pragma once

#include <string>
#include <vector>

#include "database.hpp"
#include "table.hpp"

namespace wafer::trace {

/// Turns tokens into values, and keeps their texts alive.
class ArgumentValues {
 public:
  /// How many keys may have a hidden column.
  static constexpr std::size_t kSlots = 16;

  explicit ArgumentValues(const Arguments& arguments) : arguments_(arguments) {}

  const Arguments& arguments() const { return arguments_; }
  std::uint32_t intern(std::string_view text) { return texts_.intern(text); }
  std::string_view text(std::uint32_t number) const { return texts_[number]; }
  std::string_view keep(std::string_view brief) { return text(intern(brief)); }

  /// As in Perfetto, true is 1.
  Value of_token(std::string_view token);
  Value find(Row set, std::string_view key) { return of_token(arguments_.find(set, key)); }

  /// The hidden column that holds a key, if one is free. A slice's argument can be indexed only as a column.
  std::optional<std::string> column_for(const std::string& key);
  static std::string column_name(std::size_t slot) { return "_arg" + std::to_string(slot); }
  Value in_slot(Row set, std::size_t slot) { return slot < keys_.size() ? find(set, keys_[slot]) : Value(); }

 private:
  const Arguments& arguments_;
  StringTable texts_;
  std::string room_;
  std::vector<std::string> keys_;
};

void publish_arguments(const sqlite::Database& database, ArgumentValues& values, std::function<bool()> cancelled);

}  // namespace wafer::trace
