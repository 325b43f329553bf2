#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "align.hpp"
#include "commands.hpp"
#include "compare.hpp"
#include "save.hpp"
#include "side.hpp"
#include "wording.hpp"

namespace wafer::trace {
namespace {

// With more kernels than this, a piece is no fusion, but work that the sides do not share.
constexpr std::int64_t kMaxGroup = 64;

struct Sequence {
  std::vector<Unit> units;
  Json step;
};

// aten::linear, and not the aten::mm and aten::fill_ inside it.
Row outer_call(const Trace& trace, Row call) {
  Row outer = kNoRow;
  for (; call != kNoRow && trace.name_of(call).starts_with("aten::"); call = trace.slices.parent[call]) outer = call;
  return outer;
}

// The computation of one GPU in one step: the step with the median number of kernels.
Sequence read_sequence(const Context& context, const Rules& rules, const std::string& path, const Json& options,
                       Array& warnings) {
  Digest digest = read_selection(context, rules, path, options);
  for (const std::string& warning : digest.warnings) warnings.emplace_back(fmt::format("{}: {}", path, warning));
  std::erase_if(digest.works, [&](const Work& work) {
    return digest.kernels[work.kernel].role != Role::kernel || digest.kernels[work.kernel].use() != Use::compute;
  });
  if (digest.works.empty()) throw input_error(path + " has no kernels that compute");
  std::map<std::pair<Row, Row>, std::size_t> counts;
  for (const Work& work : digest.works) ++counts[{work.device, work.step}];
  std::vector<std::pair<std::size_t, std::pair<Row, Row>>> choices;
  choices.reserve(counts.size());
  for (const auto& [key, count] : counts) choices.emplace_back(count, key);
  const auto is_no_step = [](const auto& choice) { return choice.second.second == kNoRow; };
  if (!std::ranges::all_of(choices, is_no_step)) std::erase_if(choices, is_no_step);
  std::ranges::sort(choices);
  const auto [device, step] = choices[choices.size() / 2].second;

  Sequence sequence{.step = step == kNoRow ? Json() : Json(digest.steps[step])};
  Row open = kNoRow;
  std::int64_t longest = 0;
  for (const Work& work : digest.works) {
    if (work.device != device || work.step != step) continue;
    const Kernel& kernel = digest.kernels[work.kernel];
    const Row call = outer_call(*digest.trace, work.call);
    if (call == kNoRow || call != open) {
      sequence.units.push_back({call == kNoRow ? bare_name(kernel.name) : std::string(digest.trace->name_of(call))});
      longest = -1;
    }
    open = call;
    Unit& unit = sequence.units.back();
    unit.kernels.push_back(kernel.name);
    unit.ns += work.dur;
    if (work.dur <= longest) continue;
    longest = work.dur;
    unit.family = kernel.family;
    unit.shape = call == kNoRow ? "" : digest.shapes[work.shape].text;
  }
  if (static_cast<std::size_t>(std::ranges::count_if(sequence.units, &Unit::is_anchor)) > kMaxAnchors) {
    warnings.emplace_back(
        fmt::format("{}: only its first {} products and convolutions are aligned. Name a shorter "
                    "step with --step, or a part with --range.",
                    path, kMaxAnchors));
  }
  return sequence;
}

struct Half {
  std::vector<std::string> names, kernels;
  std::int64_t ns = 0;

  explicit Half(Units units) {
    for (const Unit& unit : units) {
      names.push_back(unit.name);
      kernels.insert(kernels.end(), unit.kernels.begin(), unit.kernels.end());
      ns = plus(ns, unit.ns);
    }
  }
  Object to_json() const {
    return {{"launches", kernels.size()},
            {"total_ns", ns},
            {"names", boost::json::value_from(names)},
            {"kernels", boost::json::value_from(kernels)}};
  }
};

void list_fusions(Object& data, const std::vector<Pairing>& pieces, std::int64_t least) {
  struct Place {
    Half a, b;
    std::int64_t count = 0;
  };
  std::map<std::tuple<std::vector<std::string>, std::vector<std::string>, std::size_t, std::size_t>, Place> places;
  Tally left_a, left_b;
  for (const Pairing& piece : pieces) {
    const Half a(piece.a), b(piece.b);
    const auto [fewer, more] = std::minmax({std::ssize(a.kernels), std::ssize(b.kernels)});
    if (fewer == 0 || (more > kMaxGroup && fewer != more)) {
      left_a += {std::ssize(a.kernels), a.ns};
      left_b += {std::ssize(b.kernels), b.ns};
    } else if (fewer != more && more >= least) {
      Place& place =
          places.try_emplace({a.names, b.names, a.kernels.size(), b.kernels.size()}, Place{a, b}).first->second;
      if (place.count++ == 0) continue;
      place.a.ns = plus(place.a.ns, a.ns);
      place.b.ns = plus(place.b.ns, b.ns);
    }
  }
  Array rows;
  for (const auto& [key, place] : places) {
    rows.push_back(Object{{"fused_in", place.a.kernels.size() < place.b.kernels.size() ? "a" : "b"},
                          {"count", place.count},
                          {"difference_ns", place.b.ns - place.a.ns},
                          {"a", place.a.to_json()},
                          {"b", place.b.to_json()}});
  }
  data["fusions"] =
      greatest_first(std::move(rows), [](const Json& row) { return std::abs(*number(row, "difference_ns")); });
  data["unaligned"] = Object{{"a", left_a.to_json()}, {"b", left_b.to_json()}};
}

Report present_fusions(const Json& data, std::size_t top) {
  const Array& all = items(data, "fusions");
  const auto places = [&](const char* side) {
    double count = 0;
    for (const Json& row : all) count += text(row, "fused_in") == side ? *number(row, "count") : 0;
    return counted(count, "place");
  };
  Report report;
  report.headline(Tone::neutral, "FUSION",
                  fmt::format("A uses fewer kernels in {}, and B in {}", places("a"), places("b")));
  add_top(report, all, top, "Fusions",
          {"Change", "Places", "Time A", "Time B", "Kernels A", "Kernels B", "In A", "In B"}, [](const Json& row) {
            const Json &a = member(row, "a"), &b = member(row, "b");
            const bool is_alike = member(a, "names") == member(b, "names");
            const auto list = [&](const Json& side) {
              Json cell = sequence_cell(texts(side, is_alike ? "kernels" : "names"));
              if (is_alike) cell.at("brief") = brief_sequence(texts(side, "names")) + ": " + text(cell, "brief");
              return cell;
            };
            return Report::Row{change_cell(*number(row, "difference_ns")),
                               member(row, "count"),
                               time_of(a, "total_ns"),
                               time_of(b, "total_ns"),
                               member(a, "launches"),
                               member(b, "launches"),
                               list(a),
                               list(b)};
          });
  std::vector<Report::Row> sides;
  for (const char* key : {"a", "b"}) {
    const Json& side = member(data, key);
    sides.push_back({sides.empty() ? "A" : "B", member(side, "kernels"),
                     member(member(member(data, "unaligned"), key), "count"), name_cell(member(side, "step"), 32),
                     member(side, "name")});
  }
  return report.table({"Side", "Kernels", "Not aligned", "Step", "Trace"}, sides, "Traces");
}

}  // namespace

Result fusion_command(const Context& context, const Json& arguments) {
  check_output(arguments);
  const Rules rules(context);
  Object data;
  Array warnings;
  const auto read = [&](const char* key) {
    Sequence sequence = read_sequence(context, rules, text(arguments, key), arguments, warnings);
    std::size_t kernels = 0;
    for (const Unit& unit : sequence.units) kernels += unit.kernels.size();
    data[key] = Object{{"name", member(arguments, key)}, {"step", sequence.step}, {"kernels", kernels}};
    return std::move(sequence.units);
  };
  const std::vector<Unit> a = read("a"), b = read("b");
  list_fusions(data, align(a, b), integer(arguments, "min-group-size").value());
  data["warnings"] = std::move(warnings);
  Report report = present_fusions(data, rows_to_show(arguments));
  return save_output(context, {std::move(data), std::move(report)}, arguments);
}

}  // namespace wafer::trace
