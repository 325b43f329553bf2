#pragma once

#include "launch.hpp"

namespace wafer::ncu {

/// configs/ncu.yaml, with the user's entries first.
class Knowledge {
 public:
  explicit Knowledge(const Context& context);

  /// NaN if none of its metrics was collected. A negative one, which only damage can give, does not count.
  double figure(const Launch& launch, std::string_view name) const;
  std::string unit_of(const std::string& metric) const;
  /// {"name", "advice"} of the part of the chip that a metric is about.
  const Json& part_of(std::string_view metric) const;
  /// {"means", "advice"}, or null.
  const Json& stall(std::string_view reason) const { return member(member(table_, "stalls"), reason); }
  /// The kind of our finding that says what a stored rule does, or nothing.
  std::string kind_of_rule(std::string_view rule) const { return text(member(table_, "rules"), rule); }
  /// {"cause", "remedy"} for an error in ncu's output, or null.
  Json explain_failure(const std::string& output) const;

 private:
  Json table_;
};

}  // namespace wafer::ncu
