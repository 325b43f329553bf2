#include "timing.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <wafer/trace_writer.hpp>

#include "input.hpp"
#include "stream.hpp"

namespace wafer::rocprof_systems {
namespace {

constexpr std::pair<std::string_view, double> kUnits[] = {{"psec", 1e-3}, {"nsec", 1},   {"usec", 1e3},
                                                          {"msec", 1e6},  {"csec", 1e7}, {"dsec", 1e8},
                                                          {"sec", 1e9},   {"min", 60e9}, {"hr", 3600e9}};

const Array& list(const Json& value, std::string_view key) {
  static const Array none;
  return member(value, key).is_array() ? items(value, key) : none;
}

// "|0>>>   |_name" has the thread, and then the depth as an indent.
std::string bare_name(const Json& prefix) {
  std::string name = plain(prefix);
  const std::size_t arrow = name.find(">>>");
  if (arrow == std::string::npos || name.find_first_not_of("|0123456789 ") != arrow) return name;
  name.erase(0, name.find_first_not_of(' ', arrow + 3));
  return name.substr(name.starts_with("|_") ? 2 : 0);
}

/// One measure, such as wall_clock.
class Component {
 public:
  Component(TraceWriter& writer, double unit_ns) : writer_(writer), unit_ns_(unit_ns) {}

  // A file has a list in which depth gives the nesting, or a tree, or both.
  void read(const Json& component) {
    for (std::int64_t rank = 0; const Json& entry : list(component, "ranks")) {
      rank = integer(entry, "rank").value_or(rank);
      for (const Json& node : list(entry, "graph")) add(node, node, integer(node, "depth").value_or(0), rank);
      close(0);
      rank += rank < INT64_MAX;
    }
    if (!totals_.empty()) return;
    for (const char* key : {"mpi", "upcxx", "graph"}) {
      for (std::int64_t rank = 0; const Json& roots : list(component, key)) {
        read_tree(roots, 0, rank++);
        close(0);
      }
      if (!totals_.empty()) return;
    }
  }

  void send() {
    for (Object& total : totals_) writer_.add_total(std::move(total));
  }

 private:
  struct Open {
    std::size_t index;
    std::int64_t depth;
    double self;
  };

  Json nanoseconds(const Json& figure) const {
    const double ns = figure.is_number() ? figure.to_number<double>() * unit_ns_ : NAN;
    return std::abs(ns) < 0x1p62 ? Json(static_cast<std::int64_t>(std::llround(ns))) : Json();
  }

  // The root, and a stand-in for a caller on another thread, measure nothing.
  void read_tree(const Json& tree, std::int64_t depth, std::int64_t rank) {
    if (tree.is_array()) {
      for (const Json& root : tree.get_array()) read_tree(root, depth, rank);
      return;
    }
    const Json& node = member(tree, "node");
    const bool measures =
        integer(member(member(node, "inclusive"), "entry"), "laps") > 0 && member(node, "is_dummy") != true;
    measures ? add(node, member(node, "inclusive"), depth, rank) : close(depth);
    for (const Json& child : list(tree, "children")) read_tree(child, depth + measures, rank);
  }

  void add(const Json& node, const Json& figures, std::int64_t depth, std::int64_t rank) {
    close(depth);
    const Json& entry = member(figures, "entry");
    const double spent = member(entry, "repr_data").is_number() ? *number(entry, "repr_data") : 0;
    if (!open_.empty()) open_.back().self -= spent;
    open_.push_back({totals_.size(), depth, spent});
    totals_.push_back({{"name", bare_name(member(node, "prefix"))},
                       {"count", integer(entry, "laps").value_or(0)},
                       {"total_ns", nanoseconds(member(entry, "repr_data"))},
                       {"min_ns", nanoseconds(member(member(figures, "stats"), "min"))},
                       {"max_ns", nanoseconds(member(member(figures, "stats"), "max"))},
                       {"depth", depth},
                       {"rank", rank}});
  }

  // Children on other threads can add up to more than their parent.
  void close(std::int64_t depth) {
    for (; !open_.empty() && open_.back().depth >= depth; open_.pop_back()) {
      totals_[open_.back().index]["self_ns"] = nanoseconds(std::max(open_.back().self, 0.0));
    }
  }

  TraceWriter& writer_;
  double unit_ns_;
  std::vector<Object> totals_;
  std::vector<Open> open_;
};

Json parse(const std::string& path) try {
  input::Input input(path);
  return loose_json::Stream([&](std::string& text) { return input.append_to(text); }).value();
} catch (const loose_json::Incomplete&) {
  throw input_error(path + " is cut off");
} catch (const loose_json::Malformed& malformed) {
  throw input_error(fmt::format("{} is not valid JSON at byte {}", path, malformed.offset));
} catch (const loose_json::BeyondLimit& beyond) {
  throw loose_json::refusal(path, beyond);
}

// The components lie under one key, which is the name of the tool.
const Json* find_timer(const Json& document, double& unit_ns) {
  if (!document.is_object()) return nullptr;
  for (const auto& tool : document.get_object()) {
    if (!tool.value().is_object()) continue;
    for (const auto& component : tool.value().get_object()) {
      const auto* unit = std::ranges::find(kUnits, plain(member(component.value(), "unit_repr")),
                                           &std::pair<std::string_view, double>::first);
      if (unit != std::end(kUnits)) return unit_ns = unit->second, &component.value();
    }
  }
  return nullptr;
}

}  // namespace

Json read_timings(const Context& context, const std::vector<std::string>& paths) {
  TraceWriter writer(context, "rocprof-systems timings");
  for (const std::string& path : paths) {
    const Json document = parse(path);
    double unit_ns = 0;
    const Json* timer = find_timer(document, unit_ns);
    if (!timer)
      throw input_error(path + " measures something other than time", "Give wall_clock.json, or the run's folder.");
    Component component(writer, unit_ns);
    component.read(*timer);
    component.send();
  }
  return writer.finish();
}

}  // namespace wafer::rocprof_systems
