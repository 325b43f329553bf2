#pragma once

#include <map>
#include <string>

#include "digest/shapes.hpp"

namespace wafer::trace {

/// An operator's call as Python. Nothing in it is text from the trace: it is made of the words of configs/calls.yaml,
/// of the names of known types, and of numbers that were parsed and printed again.
struct Rebuilt {
  /// The operator's name in that table, without its namespace.
  std::string name;
  std::string expression;
  std::vector<std::string> tensors;
  /// A statement that draws each tensor.
  std::vector<std::string> draws;
  /// What had to be assumed.
  std::vector<std::string> notes;
  /// The arguments of generate_input: each tensor's shape and stride.
  Object sizes;
};

/// Thrown with the reason why a call cannot be written.
struct CannotRebuild {
  std::string reason;
};

class Rebuilder {
 public:
  explicit Rebuilder(const Context& context);

  /// `kernel` is the name of one that the call launched.
  Rebuilt rebuild(const Shape& shape, const std::string& kernel) const;

 private:
  /// The last that fits is used, so the user's come last.
  std::map<std::string, std::vector<Json>> calls_;
};

}  // namespace wafer::trace
