#include "shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/ranges.h>

#include "cursor.hpp"

namespace wafer::trace {
namespace {

enum Part { kDims, kTypes, kStrides, kValues };
using Parts = std::array<std::string, 4>;

constexpr int kMaxClimb = 64;
constexpr std::size_t kMaxShownTensors = 6;

Parts read_parts(const Trace& trace, Row call) {
  Parts parts;
  trace.arguments.members(trace.slices.arg_set[call], [&](std::string_view key, std::string_view token) {
    if (key == "Input Dims" || key == "Input dims") parts[kDims] = token;
    if (key == "Input type") parts[kTypes] = token;
    if (key == "Input Strides") parts[kStrides] = token;
    if (key == "Concrete Inputs") parts[kValues] = token;
  });
  return parts;
}

// Null if it is broken. The space ends a number.
Json parse_loosely(const std::string& text) {
  const std::string ended = text + " ";
  loose_json::Cursor cursor(ended);
  try {
    Json value = cursor.value();
    if (!cursor.has_more()) return value;
  } catch (const loose_json::Incomplete&) {
  } catch (const loose_json::Malformed&) {
  } catch (const loose_json::BeyondLimit&) {
  }
  return {};
}

const Json& element(const Json& list, std::size_t index) {
  static const Json none;
  return list.is_array() && index < list.get_array().size() ? list.get_array()[index] : none;
}

bool is_sizes(const Json& list) {
  const auto is_size = [](const Json& size) { return size.is_int64() && size.get_int64() >= 0; };
  return list.is_array() && std::ranges::all_of(list.get_array(), is_size);
}

// The profiler prints values as Python would: True, 1., [1, 1].
Json plain_value(const Json& parsed) {
  if (parsed == "True" || parsed == "False") return parsed == "True";
  if (parsed.is_double() && std::isinf(parsed.get_double())) return parsed.get_double() > 0 ? "inf" : "-inf";
  if (parsed.is_int64() || (parsed.is_double() && std::isfinite(parsed.get_double()))) return parsed;
  if (!parsed.is_array()) return {};
  Array list;
  for (const Json& item : parsed.get_array()) {
    if (item.is_array() || list.emplace_back(plain_value(item)).is_null()) return {};
  }
  return list;
}

Json make_tensor(const Json& sizes, const Json& strides, const roofline::Dtype* dtype) {
  if (!is_sizes(sizes)) return {};
  Object tensor{{"shape", sizes}};
  if (is_sizes(strides) && strides.get_array().size() == sizes.get_array().size()) tensor["stride"] = strides;
  if (dtype) tensor.insert({{"dtype", dtype->name}, {"width", dtype->bits / 8.0}});
  return tensor;
}

Array make_inputs(const Parts& parts) {
  std::array<Json, 4> lists;
  std::ranges::transform(parts, lists.begin(), parse_loosely);
  Array inputs;
  for (std::size_t i = 0; !element(lists[kDims], i).is_null(); ++i) {
    const Json& sizes = element(lists[kDims], i);
    const Json& strides = element(lists[kStrides], i);
    const Json& value = element(lists[kValues], i);
    const roofline::Dtype* dtype = profiled_dtype(plain(element(lists[kTypes], i)));
    if (element(sizes, 0).is_array()) {
      Array list;
      for (const Json& one : sizes.get_array())
        list.push_back(make_tensor(one, element(strides, list.size()), nullptr));
      inputs.push_back(std::move(list));
    } else if (dtype || !element(sizes, 0).is_null()) {
      inputs.push_back(make_tensor(sizes, strides, dtype));
    } else {
      inputs.push_back(value.is_string() ? plain_value(parse_loosely(as_text(value))) : Json());
    }
  }
  return inputs;
}

std::string describe(const Array& inputs) {
  std::vector<std::string> tensors;
  const auto add = [&](const Json& tensor) {
    if (member(tensor, "shape").is_null()) return;
    const roofline::Dtype* dtype = roofline::find_dtype(text(tensor, "dtype"));
    const std::string_view type = !dtype ? "" : dtype->is_float && !dtype->peak.empty() ? dtype->peak : dtype->name;
    tensors.push_back(std::string(type) + plain(member(tensor, "shape")));
  };
  for (const Json& input : inputs) {
    if (input.is_array()) std::ranges::for_each(input.get_array(), add);
    add(input);
  }
  if (const std::size_t count = tensors.size(); count > kMaxShownTensors) {
    tensors.resize(kMaxShownTensors);
    tensors.push_back(fmt::format("and {} more", count - kMaxShownTensors));
  }
  return fmt::format("{}", fmt::join(tensors, " "));
}

}  // namespace

Row Shapes::owner_of(Row call) {
  const Slices& slices = trace_.slices;
  const auto [known, is_new_name] = portable_names_.try_emplace(slices.name[call], trace_.name_of(call));
  if (const auto* rule = is_new_name ? portable_.find(known->second) : nullptr) known->second = rule->name;
  const std::string& portable = known->second;

  Row owner = call;
  for (int climbed = 0; owner != kNoRow && trace_.name_of(owner) != portable; owner = slices.parent[owner]) {
    if (++climbed == kMaxClimb) break;
  }
  return owner == kNoRow || trace_.name_of(owner) != portable ? call : owner;
}

Row Shapes::add(Row call) {
  const Slices& slices = trace_.slices;
  const Row owner = owner_of(call);
  const std::string& portable = portable_names_.at(slices.name[call]);
  const Parts parts = read_parts(trace_, owner);
  const auto [seen, is_new_text] =
      by_text_.try_emplace(fmt::format("{} {} {}", slices.name[call], slices.name[owner], fmt::join(parts, "|")));
  if (!is_new_text) return seen->second;

  Array inputs = make_inputs(parts);
  std::string meaning = fmt::format("{}\n{}\n", trace_.name_of(call), trace_.name_of(owner));
  for (const Json& input : inputs) meaning += input.is_double() ? "," : boost::json::serialize(input) + ",";
  const auto [alike, is_new] = by_meaning_.try_emplace(meaning, shapes_.size());
  if (is_new) {
    std::string text = describe(inputs);
    shapes_.push_back({std::string(trace_.name_of(call)), portable, std::string(trace_.name_of(owner)),
                       std::move(inputs), std::move(text), meaning, call});
  }
  return seen->second = alike->second;
}

const roofline::Dtype* profiled_dtype(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kSpellings[] = {
      {"long int", "int64"},      {"long long", "int64"},          {"__int64", "int64"},
      {"short int", "int16"},     {"signed char", "int8"},         {"Char", "int8"},
      {"unsigned char", "uint8"}, {"complex<float>", "complex64"}, {"complex<double>", "complex128"}};
  if (name.starts_with("c10::")) name.remove_prefix(5);
  const auto* spelling = std::ranges::find(kSpellings, name, [](const auto& pair) { return pair.first; });
  const roofline::Dtype* dtype = roofline::find_dtype(spelling == std::end(kSpellings) ? name : spelling->second);
  return dtype && dtype->is_in_pytorch ? dtype : nullptr;
}

std::string source_of(const Trace& trace, Row slice) {
  for (int climbed = 0; slice != kNoRow && climbed < kMaxClimb; slice = trace.slices.parent[slice], ++climbed) {
    const std::string_view name = trace.name_of(slice);
    const bool is_pytorchs = name.starts_with("torch/") || name.find("/torch/") != std::string_view::npos;
    if (!is_pytorchs && name.find(".py(") != std::string_view::npos) return std::string(name);
  }
  return {};
}

}  // namespace wafer::trace
