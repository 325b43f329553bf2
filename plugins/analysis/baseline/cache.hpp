#pragma once

#include <filesystem>

#include "target.hpp"

namespace wafer::baseline {

/// The last measurement of one request on one target, in the cache folder.
///
/// It holds only while the GPU, its driver and PyTorch are the same. The harness can always tell, but takes a while to
/// start. On this machine a few files bear witness sooner.
class Cache {
 public:
  Cache(const Context& context, const Target& target, const Json& request);

  /// Null if there is none.
  const Json& measurement() const { return member(stored_, "measurement"); }
  /// Whether it is known to hold without asking the harness.
  bool is_surely_current() const;

  /// A cache that cannot be written is only a warning.
  void save(const Json& measurement);

 private:
  Json witnesses(const Json& measurement) const;

  const Context& context_;
  const Target& target_;
  Json key_;
  std::filesystem::path file_;
  Json stored_;
};

}  // namespace wafer::baseline
