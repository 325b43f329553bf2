#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wafer::elf {

/// The sections and symbols of a 64-bit ELF file in memory. All that it gives lasts as long as it does.
class File {
 public:
  struct Section {
    std::string name;
    /// Empty for one that takes no room in the file.
    std::string_view bytes;
    std::uint64_t size = 0;
  };
  struct Symbol {
    std::string name;
    std::uint64_t value = 0, size = 0;
    std::size_t section = 0;
    bool is_function = false;
    unsigned char other = 0;
  };
  struct Relocation {
    std::size_t symbol;
    std::int64_t addend;
  };

  /// Throws an input error that names `what`, if this is no such file.
  File(std::string content, const std::string& what);
  File(const File&) = delete;

  std::string_view content() const { return content_; }
  unsigned machine() const { return machine_; }
  unsigned abi_version() const { return abi_version_; }
  std::uint32_t flags() const { return flags_; }

  const std::vector<Section>& sections() const { return sections_; }
  /// An empty one if there is none of this name.
  const Section& section(std::string_view name) const;
  const std::vector<Symbol>& symbols() const { return symbols_; }
  /// Those that apply to a section, by their offset in it.
  std::map<std::uint64_t, Relocation> relocations(const std::string& name) const;

 private:
  std::string content_;
  unsigned machine_ = 0, abi_version_ = 0;
  std::uint32_t flags_ = 0;
  std::vector<Section> sections_;
  std::vector<Symbol> symbols_;
};

}  // namespace wafer::elf
