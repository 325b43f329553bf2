#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "dtypes.hpp"
#include "patterns.hpp"
#include "store/trace.hpp"

namespace wafer::trace {

/// An operator with one set of inputs.
struct Shape {
  std::string name;
  /// Its name on every backend, such as aten::convolution for aten::cudnn_convolution.
  std::string portable;
  /// Whose inputs these are: the portable operator's where that is around it, and otherwise its own.
  std::string owner;
  /// A tensor is {shape, stride, dtype, width}, of which only the first is sure to be there. The others are numbers,
  /// booleans, lists, "inf", "-inf", and null for what was not recorded. Nothing here is text from the trace.
  Array inputs;
  /// The tensors for people, as in "bf16[64,32] bf16[32,16]". It is empty if the trace has no shapes.
  std::string text;
  /// The same for like calls, in any trace.
  std::string key;
  Row first_call = kNoRow;
};

/// Sorts an operator's calls by their inputs. Calls that differ only in fractions, such as a learning rate, are alike.
class Shapes {
 public:
  Shapes(const Trace& trace, const roofline::Patterns& portable) : trace_(trace), portable_(portable) {}

  /// The slice whose arguments describe a call.
  Row owner_of(Row call);
  /// The number of a call's shape.
  Row add(Row call);
  std::vector<Shape> finish() { return std::move(shapes_); }

 private:
  const Trace& trace_;
  const roofline::Patterns& portable_;
  std::vector<Shape> shapes_;
  std::unordered_map<std::uint32_t, std::string> portable_names_;
  /// By the text of the arguments, which spares parsing most of them, and by what that text means.
  std::unordered_map<std::string, Row> by_text_, by_meaning_;
};

/// The type that PyTorch's profiler calls "c10::BFloat16" or "long int".
const roofline::Dtype* profiled_dtype(std::string_view name);

/// The user's line that led to a slice, as in "model.py(12): forward", if the trace has Python's stacks.
std::string source_of(const Trace& trace, Row slice);

}  // namespace wafer::trace
