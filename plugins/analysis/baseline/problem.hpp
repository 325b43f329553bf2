#pragma once

#include <wafer/context.hpp>

#include "shapes.hpp"

namespace wafer::baseline {

/// An expression as a problem for the harness. What is measured is the very reference that --make-problem writes.
class Problem {
 public:
  Problem(const Context& context, const std::string& expression, std::vector<Tensor> tensors);

  const std::string& expression() const { return expression_; }
  const std::vector<Tensor>& tensors() const { return tensors_; }

  /// A warning if these indices reach less far than they might, or nothing.
  std::string note_on_range(const Tensor& tensor) const;

  /// The arguments of generate_input.
  Object params() const;
  std::string reference(const roofline::Dtype& dtype) const;
  /// reference.py, kernel.py and test_cases.json.
  Object files(const roofline::Dtype& dtype) const;

 private:
  std::string fill(const char* file, const roofline::Dtype& dtype) const;
  std::string draw(const Tensor& tensor, const roofline::Dtype& usual) const;

  std::filesystem::path folder_;
  std::string expression_;
  std::vector<Tensor> tensors_;
};

}  // namespace wafer::baseline
