#include "launch.hpp"

#include <algorithm>
#include <cmath>

#include "message.hpp"

namespace wafer::ncu {
namespace {

using protobuf::each_field;
using protobuf::find_field;
using protobuf::Message;

enum ResultField {
  kMangled = 5,
  kFunction,
  kDemangled,
  kGrid = 10,
  kBlock,
  kMetric = 13,
  kSource = 15,
  kSection = 17,
  kRule = 19,
  kNvtx = 21,
  kStream = 23
};

Json to_value(std::string_view bytes) {
  Message value(bytes);
  if (!value.next()) return {};
  if (value.field() == 1) return Json(value.bytes());
  if (value.field() > 3) return value.number();
  // Counts are often stored as doubles.
  const double real = value.real();
  if (!std::isfinite(real)) return {};
  return real == std::trunc(real) && std::abs(real) < 0x1p53 ? Json(static_cast<std::int64_t>(real)) : Json(real);
}

Array to_sizes(std::string_view bytes) {
  return {find_field(bytes, 1).number(), find_field(bytes, 2).number(), find_field(bytes, 3).number()};
}

// Of @section:Id:Label@ and @url:Label:address@, the label stays.
std::string without_markup(std::string_view marked) {
  std::string words;
  for (std::size_t open = 0; (open = marked.find('@')) != std::string_view::npos;) {
    words += marked.substr(0, open);
    marked.remove_prefix(open + 1);
    const bool is_url = marked.starts_with("url:");
    const std::size_t close = marked.find('@');
    if (close == std::string_view::npos || !(is_url || marked.starts_with("section:"))) {
      words += '@';
      continue;
    }
    const std::string_view inside = marked.substr(0, close).substr(marked.find(':') + 1);
    words += is_url ? inside.substr(0, inside.find(':')) : inside.substr(inside.find(':') + 1);
    marked.remove_prefix(close + 1);
  }
  return words += marked;
}

}  // namespace

// Of a metric that occurs twice, the last counts.
Launch::Launch(const ReportFile& file, std::size_t number)
    : index(number), file_(file), bytes_(file.read_launch(number)), metrics_(file.names().size()) {
  for (Message result(bytes_); result.next();) {
    const std::string_view bytes = result.bytes();
    switch (result.field()) {
      case kMangled:
        mangled_name = bytes;
        break;
      case kFunction:
        function = bytes;
        break;
      case kDemangled:
        name = bytes;
        break;
      case kGrid:
        grid = to_sizes(bytes);
        break;
      case kBlock:
        block = to_sizes(bytes);
        break;
      case kSource:
        source = find_field(bytes, 1).number();
        break;
      case kSection:
        sections_.push_back(bytes);
        break;
      case kRule:
        rules_.push_back(bytes);
        break;
      case kNvtx:
        nvtx_ = bytes;
        break;
      case kStream:
        stream = result.number();
        break;
      case kMetric:
        if (const auto known = file.number_of_id(find_field(bytes, 1).number()))
          metrics_[*known] = bytes;
        else
          ++unnamed_metrics;
    }
  }
  if (function.empty()) function = mangled_name;
  if (name.empty()) name = function;
}

std::string_view Launch::find(std::string_view metric) const {
  const auto known = file_.number_of(metric);
  return known ? metrics_[*known] : "";
}

Json Launch::value(std::string_view metric) const { return to_value(find_field(find(metric), 2).bytes()); }

double Launch::number(std::string_view metric) const {
  const Json found = value(metric);
  return found.is_number() ? found.to_number<double>() : NAN;
}

std::vector<std::pair<Json, Json>> Launch::instances(std::string_view metric) const {
  std::vector<std::pair<Json, Json>> all;
  each_field(find(metric), 3, [&](std::string_view instance) {
    all.emplace_back(to_value(find_field(instance, 1).bytes()), to_value(find_field(instance, 2).bytes()));
  });
  return all;
}

std::vector<std::string_view> Launch::metrics(std::string_view prefix, std::string_view suffix) const {
  std::vector<std::string_view> found;
  for (std::size_t i = 0; i < metrics_.size(); ++i) {
    if (metrics_[i].empty()) continue;
    const std::string_view metric = file_.names()[i];
    if (!metric.starts_with(prefix) || !metric.ends_with(suffix)) continue;
    if (!metric.starts_with("breakdown:") && !metric.starts_with("group:") && !metric.starts_with("regex:"))
      found.push_back(metric);
  }
  std::ranges::sort(found);
  return found;
}

// A speedup belongs to the message before it.
Array Launch::rules() const {
  constexpr const char* kTypes[] = {"", "INF", "WRN", "ERR", "OPT"};
  Array all;
  for (const std::string_view rule : rules_) {
    const std::size_t first = all.size();
    each_field(find_field(rule, 3).bytes(), 1, [&](std::string_view item) {
      each_field(item, 1, [&](std::string_view message) {
        const std::uint64_t type = find_field(message, 2).number();
        all.push_back(Object{{"rule", find_field(rule, 1).bytes()},
                             {"title", find_field(rule, 2).bytes()},
                             {"section", find_field(rule, 4).bytes()},
                             {"type", type < std::size(kTypes) ? kTypes[type] : ""},
                             {"name", find_field(message, 4).bytes()},
                             {"text", without_markup(find_field(message, 1).bytes())},
                             {"speedup_type", nullptr},
                             {"speedup_pct", nullptr}});
      });
      each_field(item, 10, [&](std::string_view speedup) {
        if (all.size() == first || !std::isfinite(find_field(speedup, 2).real())) return;
        all.back().at("speedup_type") = find_field(speedup, 1).number() == 2 ? "global" : "local";
        all.back().at("speedup_pct") = find_field(speedup, 2).real();
      });
    });
  }
  return all;
}

// A row names one metric, and others for the chips that lack it.
Array Launch::sections() const {
  Array all;
  for (const std::string_view section : sections_) {
    Array rows;
    each_field(find_field(section, 4).bytes(), 2, [&](std::string_view row) {
      std::string_view metric = find_field(row, 1).bytes();
      each_field(row, 7, [&](std::string_view other) {
        if (find(metric).empty()) metric = find_field(other, 1).bytes();
      });
      if (!find(metric).empty())
        rows.push_back(Object{{"label", find_field(row, 2).bytes()}, {"name", metric}, {"value", value(metric)}});
    });
    all.push_back(
        Object{{"id", find_field(section, 1).bytes()}, {"title", find_field(section, 2).bytes()}, {"metrics", rows}});
  }
  return all;
}

Array Launch::nvtx() const {
  std::map<std::uint64_t, std::string> prefixes;
  each_field(nvtx_, 1, [&](std::string_view domain) {
    const std::string title(find_field(domain, 2).bytes());
    if (title != "<default domain>") prefixes[find_field(domain, 1).number()] = title + ":";
  });
  Array ranges;
  each_field(nvtx_, 2, [&](std::string_view thread) {
    each_field(thread, 2, [&](std::string_view stack) {
      const std::string& prefix = prefixes[find_field(stack, 1).number()];
      each_field(stack, 3, [&](std::string_view range) {
        ranges.emplace_back(prefix + std::string(find_field(range, 1).bytes()));
      });
    });
  });
  return ranges;
}

}  // namespace wafer::ncu
