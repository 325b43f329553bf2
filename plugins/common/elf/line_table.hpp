#pragma once

#include <span>

#include "elf_file.hpp"

namespace wafer::elf {

/// The lines of the code in one section, from a table of DWARF 2 to 4.
///
/// In a GPU's object every function has a section of its own and starts at 0, so only the relocations tell whose lines
/// are whose. libdw merges them all, which is why this does not use it.
class LineTable {
 public:
  struct Row {
    std::uint64_t offset;
    std::string file;
    std::int64_t line;
  };

  LineTable() = default;
  /// What is damaged is left out.
  LineTable(const File& file, const std::string& table, std::size_t code_section);

  bool empty() const { return rows_.empty(); }
  /// The rows that an offset falls under. Where inlined code begins there are several, and the innermost is last.
  std::span<const Row> at(std::uint64_t offset) const;

 private:
  std::vector<Row> rows_;
};

}  // namespace wafer::elf
