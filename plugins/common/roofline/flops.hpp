#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <wafer/context.hpp>

namespace wafer::roofline {

/// The formulas of configs/flops.yaml and of the user's own.
class Formulas {
 public:
  explicit Formulas(const Context& context);

  /// There is no value for an operator that cannot be counted.
  std::optional<double> flops_of(const std::string& name, const Array& arguments) const;
  /// The least that it reads and writes, for where its output was not seen.
  std::optional<double> bytes_of(const std::string& name, const Array& arguments) const;

 private:
  std::optional<double> evaluate(const char* key, const std::string& name, const Array& arguments) const;

  std::map<std::string, Json> by_operator_;
};

/// What one call must do.
struct Work {
  /// Of the operators that could be counted.
  double counted_flops = 0;
  std::vector<std::string> uncounted;
  double input_bytes = 0, output_bytes = 0;
  /// The key of the peak that applies: that of the operator with the most FLOPs.
  std::string peak;

  std::optional<double> flops() const { return uncounted.empty() ? std::optional(counted_flops) : std::nullopt; }
  double bytes() const { return input_bytes + output_bytes; }
  /// {"flops", "uncounted_operators", "bytes"}
  Object to_json() const;
};

/// From what the harness recorded: {"operators", "bytes", "dtypes"}.
Work work_of(const Formulas& formulas, const Json& recorded);

/// The key of the peak for an operator's arguments: that of the largest tensor whose type has one.
std::string peak_of(const Array& inputs);

/// A whole number where JSON can hold one exactly.
Json count_json(double count);

}  // namespace wafer::roofline
