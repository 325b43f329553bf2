#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog.hpp"

namespace wafer::plugins {

/// A plugin under test. Calls go straight to its C table, so that what the host would pass over can be seen. The host
/// that it gets is the real one behind a guard, which refuses whatever writes, runs or spends.
class Subject {
 public:
  /// A call's result, or the error that it gave.
  struct Answer {
    Json result;
    std::optional<Error> error;
  };

  Subject(const Context& context, Entry entry) : context_(context), entry_(std::move(entry)) {}

  const Context& context() const { return context_; }
  const Entry& entry() const { return entry_; }
  const Json& manifest();

  /// The files that the manifest gives as samples, by their names in the plugin's folder. Throws if one is not there.
  std::vector<std::string> samples();

  /// Throws with the reason if the library cannot be used.
  void load();

  /// Makes a call whose input stream is `content`. Throws if the plugin breaks a rule of the ABI, or fails by a bug.
  Answer ask(std::string_view interface, std::string_view method, const Object& input, std::string_view content = {});

  /// The same, where any error is a failure.
  Json call(std::string_view interface, std::string_view method, const Object& input);

 private:
  Json serve(const wafer_call& request, const Json& input);
  bool only_reads(std::string_view command, const Json& arguments) const;

  const Context& context_;
  Entry entry_;
  Json manifest_;
  const wafer_plugin* table_ = nullptr;
};

}  // namespace wafer::plugins
