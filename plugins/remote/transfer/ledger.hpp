#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "scan.hpp"
#include "target.hpp"

namespace wafer::transfer {

/// Each file as it was when it was last sent to one place. That tells which side has changed it since, and which files
/// over there are ours to remove. It is a cache: without it, more is sent and nothing is removed.
class Ledger {
 public:
  Ledger(const Context& context, const Target& target, const std::string& place);

  /// Null for a name that was never sent.
  const Local* find(const std::string& name) const;
  const std::map<std::string, Local>& entries() const { return entries_; }

  void save(const std::map<std::string, Local>& entries) const;

 private:
  const Context& context_;
  std::filesystem::path file_;
  std::map<std::string, Local> entries_;
};

}  // namespace wafer::transfer
