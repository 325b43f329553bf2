#pragma once

#include <string>
#include <vector>

#include <wafer/context.hpp>

namespace wafer::roofline {

/// One list of configs/kernels.yaml, with the user's rules first.
class Patterns {
 public:
  struct Rule {
    std::string name;
    std::vector<std::string> patterns;
    bool is_users = false;
    /// Its patterns may well match something else.
    bool is_guess = false;

    /// The first pattern that matches, if any does.
    const std::string* match(std::string_view text) const;
  };

  Patterns(const Context& context, const std::string& list);

  const std::vector<Rule>& rules() const { return rules_; }
  /// The first rule that matches, if any does.
  const Rule* find(std::string_view text) const;

 private:
  std::vector<Rule> rules_;
};

}  // namespace wafer::roofline
