#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include <wafer/context.hpp>

namespace wafer::challenges {

/// The file by which a folder says which challenge it was started for.
inline constexpr const char* kMarker = "challenge.json";
inline constexpr int kMarkerVersion = 1;

/// One of the problems in this plugin's folder. problems/index.yaml describes its keys.
class Challenge {
 public:
  /// Throws for a name that is none of them.
  Challenge(const Context& context, std::string name);

  /// Easiest first.
  static std::vector<std::string> names(const Context& context);

  /// Every challenge comes once before any comes again, and the same for everyone.
  static Challenge of_day(const Context& context, std::chrono::sys_days day);

  const std::string& name() const { return name_; }
  std::string field(const char* key) const { return text(document_, key); }
  std::filesystem::path reference() const { return stem_.string() + ".py"; }
  std::filesystem::path cases() const { return stem_.string() + ".yaml"; }

  /// What `start` writes, by file name.
  Object files(const std::string& language) const;

 private:
  std::string fill(const std::string& starter, const std::string& parameters) const;

  std::string name_;
  std::filesystem::path stem_;
  Json document_;
};

/// The day of a text such as "2026-01-31", or for an empty one today, by the local clock.
std::chrono::sys_days read_day(const std::string& typed);

Result submit(const Context& context, const Json& arguments);

}  // namespace wafer::challenges
