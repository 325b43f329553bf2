#include "dispatch.hpp"

#include <algorithm>
#include <map>

#include <wafer/files.hpp>

#include "patterns.hpp"
#include "scaffold.hpp"

namespace wafer::baseline {
namespace {

// An operator with less of the time than this only hands work on.
constexpr double kWorkingShare = 0.05;

Array query(const Context& context, const std::string& trace, const char* script, const std::string& name) {
  const std::string literal = "'" + problem::replaced(name, "'", "''") + "'";
  const std::string sql = read_file(context.folder("plugin") / script);
  return items(
      member(context.invoke("trace query", {{"file", trace}, {"sql", problem::replaced(sql, "@NAME@", literal)}}),
             "data"),
      "results");
}

// ROCm's traces may have no sizes.
Json sizes_of(const Json& row, const char* key) {
  Json sizes = parse_json(text(row, key));
  return sizes.at(0).is_null() ? Json() : sizes;
}

}  // namespace

Object find_kernels(const Context& context, const std::string& trace, const std::string& name) {
  const Array rows = query(context, trace, "kernels.sql", name);
  const double calls = number(rows.at(0), "calls").value();
  double total = 0;
  for (const Json& row : rows) total += number(row, "ns").value_or(0);

  const roofline::Patterns libraries(context, "libraries");
  Array kernels;
  for (const Json& row : rows) {
    if (!number(row, "launches")) continue;
    const double ns = number(row, "ns").value();
    const auto* library = libraries.find(text(row, "name"));
    kernels.push_back(Object{{"name", member(row, "name")},
                             {"kind", member(row, "kind")},
                             {"library", library ? Json(library->name) : Json()},
                             {"duration_us", ns / calls / 1000},
                             {"share_pct", total > 0 ? Json(100 * ns / total) : Json()},
                             {"launches", *number(row, "launches") / calls},
                             {"grid", sizes_of(row, "grid")},
                             {"block", sizes_of(row, "block")},
                             {"registers_per_thread", member(row, "registers")},
                             {"shared_bytes", member(row, "shared_bytes")}});
  }
  return {{"calls", member(rows.at(0), "calls")}, {"kernels", kernels}};
}

Object find_operators(const Context& context, const std::string& trace, const std::string& range) {
  Array chain;
  std::map<std::string, std::pair<double, double>> own_times;
  double total = 0;
  for (const Json& row : query(context, trace, "operators.sql", range)) {
    const double own = std::max(number(row, "self_ns").value(), 0.0);
    chain.push_back(Object{{"name", member(row, "name")},
                           {"depth", member(row, "depth")},
                           {"duration_us", *number(row, "ns") / 1000},
                           {"self_us", own / 1000}});
    own_times[text(row, "name")].first += own;
    ++own_times[text(row, "name")].second;
    total += own;
  }
  Array kernels;
  for (const auto& [name, sums] : own_times) {
    if (total == 0 || sums.first < kWorkingShare * total) continue;
    kernels.push_back(Object{{"name", name},
                             {"kind", "cpu operator"},
                             {"library", "PyTorch"},
                             {"duration_us", sums.first / 1000},
                             {"share_pct", 100 * sums.first / total},
                             {"launches", sums.second},
                             {"grid", nullptr},
                             {"block", nullptr},
                             {"registers_per_thread", nullptr},
                             {"shared_bytes", nullptr}});
  }
  std::ranges::sort(kernels, std::greater(), [](const Json& kernel) { return *number(kernel, "duration_us"); });
  return {{"operators", chain}, {"kernels", kernels}};
}

}  // namespace wafer::baseline
