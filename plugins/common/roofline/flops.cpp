#include "flops.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "dtypes.hpp"
#include "formula.hpp"
#include "tables.hpp"

namespace wafer::roofline {

Formulas::Formulas(const Context& context) {
  for (const auto& [file, document] : read_layers(context, "flops")) {
    const auto malformed = [&, &name = file] {
      return input_error(name + ": 'formulas' must be a list of {flops: FORMULA, of: [OPERATOR]}");
    };
    if (!member(document, "formulas").is_array()) throw malformed();
    for (const Json& entry : items(document, "formulas")) {
      const Json& names = member(entry, "of");
      if (member(entry, "flops").is_null() || names.is_null()) throw malformed();
      try {
        for (const char* key : {"flops", "bytes"}) {
          if (!member(entry, key).is_null()) evaluate_formula(plain(member(entry, key)), {});
        }
      } catch (const Error& error) {
        throw input_error(fmt::format("{}: {}", file, error.what()));
      }
      for (const Json& listed : names.is_array() ? names.get_array() : Array(1, names)) {
        const std::string name = plain(listed);
        Json& known = by_operator_[name.find("::") == std::string::npos ? "aten::" + name : name];
        const Json bytes = member(member(entry, "bytes").is_null() ? known : entry, "bytes");
        known = Object{{"flops", member(entry, "flops")}, {"bytes", bytes}};
      }
    }
  }
}

std::optional<double> Formulas::flops_of(const std::string& name, const Array& arguments) const {
  return evaluate("flops", name, arguments);
}

std::optional<double> Formulas::bytes_of(const std::string& name, const Array& arguments) const {
  return evaluate("bytes", name, arguments);
}

std::optional<double> Formulas::evaluate(const char* key, const std::string& name, const Array& arguments) const {
  auto found = by_operator_.find(name);
  if (found == by_operator_.end() && name.ends_with('_')) found = by_operator_.find(name.substr(0, name.size() - 1));
  if (found == by_operator_.end() || member(found->second, key).is_null()) return std::nullopt;
  return evaluate_formula(plain(member(found->second, key)), arguments);
}

std::string peak_of(const Array& inputs) {
  std::string peak;
  double largest = -1;
  for (const Json& input : inputs) {
    const Dtype* dtype = find_dtype(text(input, "dtype"));
    double size = 1;
    for (const Json& length : items(input, "shape")) size *= length.to_number<double>();
    if (!dtype || dtype->peak.empty() || size <= largest) continue;
    peak = dtype->peak;
    largest = size;
  }
  return peak;
}

Json count_json(double count) {
  return count < 0x1p63 ? Json(static_cast<std::int64_t>(std::llround(count))) : Json(count);
}

Object Work::to_json() const {
  return {{"flops", flops() ? count_json(counted_flops) : Json()},
          {"uncounted_operators", boost::json::value_from(uncounted)},
          {"bytes", Object{{"input", count_json(input_bytes)},
                           {"output", count_json(output_bytes)},
                           {"total", count_json(bytes())}}}};
}

Work work_of(const Formulas& formulas, const Json& recorded) {
  Work work{.input_bytes = number(member(recorded, "bytes"), "input").value(),
            .output_bytes = number(member(recorded, "bytes"), "output").value()};
  const std::vector<std::string> types = texts(recorded, "dtypes");
  // The formulas are for real numbers.
  const bool is_complex =
      std::ranges::any_of(types, [](const std::string& type) { return type.starts_with("complex"); });
  double most = 0;
  for (const Json& call : items(recorded, "operators")) {
    const std::string name = text(call, "name");
    const auto flops = formulas.flops_of(name, items(call, "arguments"));
    if (flops && (!is_complex || *flops == 0)) {
      const double all = *flops * number(call, "count").value();
      work.counted_flops += all;
      if (all > most) work.peak = peak_of(items(call, "arguments"));
      most = std::max(most, all);
    } else if (std::ranges::count(work.uncounted, name) == 0) {
      work.uncounted.push_back(name);
    }
  }
  for (const std::string& type : types) {
    if (const Dtype* dtype = find_dtype(type); dtype && work.peak.empty()) work.peak = dtype->peak;
  }
  return work;
}

}  // namespace wafer::roofline
