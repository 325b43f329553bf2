#include "problem.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>
#include <wafer/files.hpp>

#include "scaffold.hpp"

namespace wafer::baseline {
namespace {

// For integers that have nothing to index.
constexpr std::int64_t kUsualRange = 100;

std::string key_of(const Tensor& tensor) { return tensor.name + "_shape"; }

bool is_index(const roofline::Dtype* dtype) { return dtype && !dtype->is_float && dtype->bits > 8; }

}  // namespace

Problem::Problem(const Context& context, const std::string& expression, std::vector<Tensor> tensors)
    : folder_(context.folder("plugin")), tensors_(std::move(tensors)) {
  const std::size_t first = expression.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) throw usage_error("the operation is empty");
  expression_ = expression.substr(first, expression.find_last_not_of(" \t\r\n") + 1 - first);
}

Object Problem::params() const {
  Object shapes;
  for (const Tensor& tensor : tensors_) shapes[key_of(tensor)] = boost::json::value_from(tensor.sizes);
  return shapes;
}

// An index must be valid for whichever dimension it is meant for, so it stays below the smallest.
std::string Problem::draw(const Tensor& tensor, const roofline::Dtype& usual) const {
  const roofline::Dtype& dtype = tensor.dtype ? *tensor.dtype : usual;
  std::string below = tensor.below ? fmt::format(", below={}", *tensor.below) : "";
  if (!tensor.below && is_index(&dtype)) {
    std::vector<std::string> others;
    for (const Tensor& other : tensors_) {
      if (!is_index(other.dtype) && &other != &tensor) others.push_back(key_of(other));
    }
    below = others.empty() ? fmt::format(", below={}", kUsualRange)
                           : fmt::format(", below=min((n for n in {} if n > 1), default=1)", fmt::join(others, " + "));
  }
  return fmt::format("\n        _random({}, torch.{}{}),", key_of(tensor), dtype.name, below);
}

std::string Problem::note_on_range(const Tensor& tensor) const {
  std::set<std::int64_t> sizes;
  for (const Tensor& other : tensors_) {
    if (!is_index(other.dtype)) sizes.insert(other.sizes.begin(), other.sizes.end());
  }
  sizes.erase(1);
  if (tensor.below || !is_index(tensor.dtype) || sizes.size() < 2) return {};
  return fmt::format(
      "'{}' is drawn below {}, to be a valid index of any dimension. Another range goes after its type, as in :{}:{}",
      tensor.name, *sizes.begin(), tensor.dtype->name, *sizes.rbegin());
}

std::string Problem::fill(const char* file, const roofline::Dtype& dtype) const {
  std::vector<std::string> names, keys;
  std::string draws;
  for (const Tensor& tensor : tensors_) {
    names.push_back(tensor.name);
    keys.push_back(key_of(tensor));
    draws += draw(tensor, dtype);
  }
  std::string source = read_file(folder_ / file);
  source = problem::replaced(source, "@PARAMETERS@", fmt::format("{}", fmt::join(keys, ", ")));
  source = problem::replaced(source, "@NAMES@", fmt::format("{}", fmt::join(names, ", ")));
  source = problem::replaced(source, "@TENSORS@", draws);
  const bool has_lines = expression_.find_first_of("\r\n") != std::string::npos;
  return problem::replaced(source, "@EXPRESSION@", has_lines ? "(\n" + expression_ + "\n    )" : expression_);
}

std::string Problem::reference(const roofline::Dtype& dtype) const { return fill("reference.py.in", dtype); }

Object Problem::files(const roofline::Dtype& dtype) const {
  Object only{{"name", "baseline"}};
  for (const auto& [key, sizes] : params()) only[key] = sizes;
  return {{"reference.py", reference(dtype)},
          {"kernel.py", fill("kernel.py.in", dtype)},
          {"test_cases.json", "[\n  " + boost::json::serialize(only) + "\n]\n"}};
}

}  // namespace wafer::baseline
