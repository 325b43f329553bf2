#include "rebuild.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/ranges.h>

#include "tables.hpp"

namespace wafer::trace {
namespace {

constexpr double kMaxElements = 1e11;

std::string literal(const Json& value) {
  if (value.is_bool()) return value.get_bool() ? "True" : "False";
  if (value.is_string()) return value == "inf" ? "torch.inf" : "-torch.inf";
  if (value.is_double())
    return fmt::format("{}{}", plain(value), plain(value).find_first_of(".e") == std::string::npos ? ".0" : "");
  return plain(value);
}

// PyTorch records no type for the tensors of a list. To move them, any type of their width will do.
const roofline::Dtype* dtype_of_list(const std::string& kernel) {
  for (const auto& [width, type] : {std::pair("1", "uint8"), {"2", "bfloat16"}, {"4", "float32"}, {"8", "int64"}}) {
    if (kernel.find(fmt::format("OpaqueType<{}u>", width)) != std::string::npos) return roofline::find_dtype(type);
  }
  return nullptr;
}

class Call {
 public:
  Call(const Json& rule, const Array& inputs, const std::string& kernel, Rebuilt& rebuilt)
      : rule_(rule), inputs_(inputs), kernel_(kernel), rebuilt_(rebuilt) {}

  std::string fill(std::string_view pattern) {
    std::string filled;
    for (std::size_t open = 0; (open = pattern.find('{')) != std::string_view::npos;) {
      filled += pattern.substr(0, open);
      const std::string_view field = pattern.substr(open + 1, pattern.find('}', open) - open - 1);
      std::size_t index = 0;
      const std::string_view rest(std::from_chars(field.data(), field.data() + field.size(), index).ptr, field.end());
      const bool is_place =
          rest.size() < field.size() && (rest.empty() || rest == "?") && open + field.size() + 1 < pattern.size();
      filled += field == "name" ? rebuilt_.name : is_place ? argument(index, rest == "?") : "{";
      pattern.remove_prefix(std::min(pattern.size(), open + (field == "name" || is_place ? field.size() + 2 : 1)));
    }
    return filled += pattern;
  }

 private:
  std::string argument(std::size_t index, bool may_be_none) {
    if (index >= inputs_.size() || inputs_[index].is_null()) {
      return may_be_none ? "None" : throw CannotRebuild{fmt::format("its argument {} was not recorded", index)};
    }
    const Json& input = inputs_[index];
    if (input.is_object())
      return is_number(index) ? number_for(input) : tensor(fmt::format("x{}", index), input, index);
    if (!input.is_array()) return literal(input);
    std::vector<std::string> parts;
    for (const Json& item : input.get_array()) {
      if (item.is_null()) throw CannotRebuild{fmt::format("its argument {} was not recorded", index)};
      parts.push_back(item.is_object() ? tensor(fmt::format("x{}_{}", index, parts.size()), item, index)
                                       : literal(item));
    }
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }

  // PyTorch wraps the 2 of x * 2 in a tensor.
  bool is_number(std::size_t index) const {
    const std::string type = text(inputs_[index], "dtype");
    return index == 1 && items(inputs_[index], "shape").empty() && (type == "float64" || type == "int64") &&
           !has_indices(index);
  }

  std::string number_for(const Json& input) {
    const std::string number = text(input, "dtype") == "int64" ? "2" : "0.5";
    note(fmt::format("{} stands for a number that the trace does not record.", number));
    return number;
  }

  bool has_indices(std::size_t index) const {
    return !member(member(rule_, "indices"), std::to_string(index)).is_null();
  }

  void note(const std::string& sentence) {
    if (std::ranges::count(rebuilt_.notes, sentence) == 0) rebuilt_.notes.push_back(sentence);
  }

  std::string tensor(const std::string& name, const Json& input, std::size_t index) {
    if (rebuilt_.sizes.contains(name + "_shape")) return name;
    const bool is_listed = inputs_[index].is_array();
    const roofline::Dtype* dtype = is_listed ? dtype_of_list(kernel_) : roofline::find_dtype(text(input, "dtype"));
    if (!dtype) throw CannotRebuild{fmt::format("the type of its argument {} was not recorded", index)};
    if (is_listed) note("The trace gives only the width of the type.");
    if (member(input, "stride").is_null()) note("The trace has no strides, so the tensors are contiguous.");

    const Array& shape = items(input, "shape");
    Array stride = items(input, "stride");
    double elements = 1, extent = 1;
    for (std::size_t i = shape.size(); i-- > 0 && elements <= kMaxElements;) {
      if (stride.size() < shape.size())
        stride.insert(stride.begin(), static_cast<std::int64_t>(elements));
      else
        extent += (shape[i].to_number<double>() - 1) * stride[i].to_number<double>();
      elements *= std::max(shape[i].to_number<double>(), 1.0);
    }
    if (std::max(elements, extent) > kMaxElements)
      throw CannotRebuild{fmt::format("its argument {} has over {:.0e} elements", index, kMaxElements)};
    rebuilt_.sizes.insert({{name + "_shape", shape}, {name + "_stride", stride}});

    std::string range = std::ranges::count(items(rule_, "positive"), Json(index)) > 0 ? ", positive=True" : "";
    if (has_indices(index)) range = ", below=" + fill(text(member(rule_, "indices"), std::to_string(index)));
    rebuilt_.tensors.push_back(name);
    rebuilt_.draws.push_back(
        fmt::format("{0} = _random({0}_shape, {0}_stride, torch.{1}{2})", name, dtype->name, range));
    return name;
  }

  const Json& rule_;
  const Array& inputs_;
  const std::string& kernel_;
  Rebuilt& rebuilt_;
};

bool fits(const Json& rule, const Array& inputs) {
  const auto is_unset = [&](const Json& index) {
    return !index.is_int64() || index.get_int64() < 0 || index.get_int64() >= std::ssize(inputs) ||
           inputs[static_cast<std::size_t>(index.get_int64())].is_null();
  };
  return integer(rule, "arguments").value_or(std::ssize(inputs)) == std::ssize(inputs) &&
         std::ranges::all_of(items(rule, "unset"), is_unset);
}

bool is_rule(const Json& rule) {
  const auto is_text = [](const auto& entry) { return entry.value().is_string(); };
  const Json &indices = member(rule, "indices"), &positive = member(rule, "positive"), &note = member(rule, "note");
  return member(rule, "call").is_string() && member(rule, "of").is_array() &&
         (positive.is_null() || positive.is_array()) &&
         (member(rule, "unset").is_null() || member(rule, "unset").is_array()) &&
         (note.is_null() || note.is_string()) &&
         (indices.is_null() || (indices.is_object() && std::ranges::all_of(indices.get_object(), is_text)));
}

}  // namespace

Rebuilder::Rebuilder(const Context& context) {
  for (const auto& [file, document] : roofline::read_layers(context, "calls")) {
    if (!member(document, "calls").is_array() || !std::ranges::all_of(items(document, "calls"), is_rule))
      throw input_error(file + ": 'calls' must be a list of {call: PYTHON, of: [OPERATOR]}");
    for (const Json& rule : items(document, "calls")) {
      for (const Json& listed : items(rule, "of"))
        calls_[(plain(listed).find("::") == std::string::npos ? "aten::" : "") + plain(listed)].push_back(rule);
    }
  }
}

Rebuilt Rebuilder::rebuild(const Shape& shape, const std::string& kernel) const {
  auto found = calls_.find(shape.owner);
  if (found == calls_.end() && shape.owner.ends_with('_'))
    found = calls_.find(shape.owner.substr(0, shape.owner.size() - 1));
  if (shape.inputs.empty()) throw CannotRebuild{"the trace has no shapes for it"};
  if (found == calls_.end()) throw CannotRebuild{"calls.yaml has no call for it"};

  const auto rule = std::find_if(found->second.rbegin(), found->second.rend(),
                                 [&](const Json& one) { return fits(one, shape.inputs); });
  if (rule == found->second.rend()) throw CannotRebuild{"calls.yaml has no call for it with these arguments"};

  Rebuilt rebuilt{.name = found->first.substr(found->first.rfind("::") + 2)};
  if (!text(*rule, "note").empty()) rebuilt.notes.push_back(text(*rule, "note"));
  rebuilt.expression = Call(*rule, shape.inputs, kernel, rebuilt).fill(text(*rule, "call"));
  if (rebuilt.tensors.empty()) throw CannotRebuild{"none of its arguments is a tensor"};
  return rebuilt;
}

}  // namespace wafer::trace
