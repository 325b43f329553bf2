#pragma once

#include "trace.hpp"

namespace wafer::trace {

struct Flow {
  Row from, to;
};

/// What led to what. Each part is worked out when it is first asked for.
class Links {
 public:
  explicit Links(const Trace& trace) : trace_(trace) {}

  /// In order of the slices that they leave.
  const std::vector<Flow>& flows() const;

  /// The API call that launched some GPU work, by its correlation or else by a flow.
  Row launch_of(Row work) const;

  /// The innermost operator or annotation of a thread that is open when an API call starts.
  Row operator_of(Row call) const { return around(call, Role::op, operators_); }
  Row annotation_of(Row call) const { return around(call, Role::annotation, annotations_); }

 private:
  Row around(Row call, Role role, std::vector<Row>& cache) const;

  const Trace& trace_;
  mutable std::optional<std::vector<Flow>> flows_;
  /// By slice.
  mutable std::vector<Row> launches_, operators_, annotations_;
};

}  // namespace wafer::trace
