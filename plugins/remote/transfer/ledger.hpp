#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "scan.hpp"
#include "target.hpp"

namespace wafer::transfer {

/// Each file as it was when it last crossed. That tells which side has changed it since, and which files over there are
/// ours to remove. It is a cache: without it, more is copied and nothing is removed.
class Ledger {
 public:
  /// What has been sent into one folder, by name. `part` tells apart several selections that go there.
  static Ledger of_sent(const Context& context, const Target& target, const std::string& folder,
                        const std::string& part = "");
  /// All that has been fetched from the target, by its whole path there.
  static Ledger of_fetched(const Context& context, const Target& target);

  /// Null for a name that never crossed.
  const Local* find(const std::string& name) const;
  const std::map<std::string, Local>& entries() const { return entries_; }

  void save(const std::map<std::string, Local>& entries) const;

 private:
  Ledger(const Context& context, const Target& target, const char* direction, const std::string& place);

  const Context& context_;
  std::filesystem::path file_;
  std::map<std::string, Local> entries_;
};

/// One spelling for a path on a target, without "." parts or a slash at the end.
std::string normal_path(const std::string& path);

}  // namespace wafer::transfer
