// Pairs the work of two traces, whose kernels may share no name.
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "commands.hpp"
#include "compare.hpp"
#include "side.hpp"

namespace wafer::trace {
namespace {

using Key = std::pair<std::string, std::string>;
using Pair = std::array<Tally, 2>;

/// One way to match. It gets what the ways before it have left, and work with no name is not for it.
struct Way {
  const char* label;
  Key (*key_of)(const Part&);
  bool counts_calls = false;
  /// A kernel that both sides launch, but not equally often, is better seen with the rest of its family.
  bool needs_equal_counts = false;
};

const Way kWays[] = {
    {"operator and shape", [](const Part& p) { return p.shape.empty() ? Key() : Key(p.portable, p.shape); }, true},
    {"operator", [](const Part& p) { return Key(p.portable, ""); }, true},
    {"annotation", [](const Part& p) { return Key(p.range, p.kernel); }, false, true},
    {"annotation", [](const Part& p) { return Key(p.range, p.family); }},
    {"annotation", [](const Part& p) { return Key(p.range, ""); }},
    {"kernel name", [](const Part& p) { return Key(p.kernel, ""); }, false, true},
    {"family", [](const Part& p) { return Key(p.family == kNoFamily ? "" : p.family, ""); }},
    {"kernel name", [](const Part& p) { return Key(p.kernel, ""); }}};

class Matcher {
 public:
  Matcher(std::array<Side, 2>& sides, const std::array<double, 2>& divisors) : sides_(sides), divisors_(divisors) {}

  Object row(Object facts, const Pair& pair) const {
    const double difference =
        static_cast<double>(pair[1].ns) / divisors_[1] - static_cast<double>(pair[0].ns) / divisors_[0];
    facts.insert({{"a", pair[0].to_json()}, {"b", pair[1].to_json()}, {"difference_ns", difference}});
    return facts;
  }

  /// Sums by a name that both sides have, or only one.
  Array sum_by(std::string Part::* name, Tally Part::* tally) const {
    std::map<std::string, Pair> sums;
    for (const std::size_t side : {0, 1}) {
      for (const Part& part : sides_[side].parts) sums[part.*name][side] += part.*tally;
    }
    sums.erase("");
    return list(sums);
  }

  Array list(const std::map<std::string, Pair>& sums) const {
    Array rows;
    for (const auto& [name, pair] : sums) rows.push_back(row({{"name", name}}, pair));
    return by_difference(std::move(rows));
  }

  /// Uses up the sides' parts.
  void match(Object& data) {
    for (const Way& way : kWays) take(way, true);
    take({"unmatched", [](const Part& p) { return Key(p.op.empty() ? p.kernel : p.op, p.shape); }}, false);
    data["matches"] = by_difference(std::move(rows_));
    Array& ways = data["matched_by"].emplace_array();
    for (const auto& [label, pair] : by_way_) ways.push_back(row({{"name", label}}, pair));
    const Pair left = by_way_.empty() || by_way_.back().first != "unmatched" ? Pair() : by_way_.back().second;
    data["unmatched"] = row({}, left);
  }

 private:
  static Array by_difference(Array rows) {
    const auto size = [](const Json& row) { return *number(member(row, "a"), "total_ns"); };
    return greatest_first(greatest_first(std::move(rows), size),
                          [](const Json& row) { return std::abs(*number(row, "difference_ns")); });
  }

  void take(const Way& way, bool needs_both) {
    struct Found {
      Pair pair;
      std::array<bool, 2> is_on{};
      std::string source;
    };
    std::map<Key, Found> found;
    for (const std::size_t side : {0, 1}) {
      for (const Part& part : sides_[side].parts) {
        Found& same = found[way.key_of(part)];
        same.pair[side] += way.counts_calls ? part.calls : part.launches;
        same.is_on[side] = true;
        if (same.source.empty()) same.source = part.source;
      }
    }
    std::erase_if(found, [&](const auto& entry) {
      const auto& [pair, is_on, source] = entry.second;
      const bool is_equal =
          static_cast<double>(pair[0].count) * divisors_[1] == static_cast<double>(pair[1].count) * divisors_[0];
      return needs_both &&
             (entry.first.first.empty() || !is_on[0] || !is_on[1] || (way.needs_equal_counts && !is_equal));
    });
    for (Side& side : sides_)
      std::erase_if(side.parts, [&](const Part& part) { return found.contains(way.key_of(part)); });

    for (const auto& [key, same] : found) {
      rows_.push_back(row({{"name", key.first},
                           {"detail", text_or_null(key.second)},
                           {"matched_by", way.label},
                           {"source", text_or_null(same.source)}},
                          same.pair));
      auto sum = std::ranges::find(by_way_, way.label, [](const auto& entry) { return entry.first; });
      if (sum == by_way_.end()) sum = by_way_.insert(sum, {way.label, {}});
      for (const std::size_t side : {0, 1}) sum->second[side] += same.pair[side];
    }
  }

  std::array<Side, 2>& sides_;
  std::array<double, 2> divisors_;
  Array rows_;
  std::vector<std::pair<std::string, Pair>> by_way_;
};

std::optional<std::array<double, 2>> parse_steps(const std::string& typed) {
  if (typed.empty()) return std::nullopt;
  std::array<std::uint32_t, 2> steps{};
  const char* const end = typed.data() + typed.size();
  const char* const comma = std::from_chars(typed.data(), end, steps[0]).ptr;
  if (*comma != ',' || std::from_chars(comma + 1, end, steps[1]).ptr != end || steps[0] == 0 || steps[1] == 0)
    throw usage_error(fmt::format("--steps takes the two runs' numbers of steps, as in 10,25, but got '{}'", typed));
  return std::array<double, 2>{static_cast<double>(steps[0]), static_cast<double>(steps[1])};
}

// Warm-up and leftovers depend on when the recording began, and would hide a regression of the steps.
// N steps have N - 1 gaps between them, so a span that is to be divided by N gets one more, or with `has_gaps` false
// none.
void keep_only_steps(Side& side, bool is_divided, bool has_gaps) {
  std::erase_if(side.parts, [](const Part& part) { return !part.is_in_step; });
  side.facts["outside_steps_ns"] = side.all.busy - side.in_steps.busy;
  side.all = side.in_steps;
  if (is_divided) side.all.span += has_gaps ? side.all.between / (side.steps - 1) : -side.all.between;
  side.layers = side.layers_in_steps;
}

}  // namespace

Result compare_traces(const Context& context, const Json& request) {
  const Json& options = member(request, "options");
  const auto given_steps = parse_steps(text(options, "steps"));
  const bool is_whole =
      text(options, "range").empty() && (text(options, "phase").empty() || text(options, "phase") == "all");
  const bool is_by_span = text(options, "metric") == "span";
  if (is_by_span && !is_whole) throw usage_error("--metric span goes with neither --phase nor --range");

  const Rules rules(context);
  const auto read = [&](const char* key) {
    return reduce(read_selection(context, rules, text(request, key), options), rules, options);
  };
  std::array<Side, 2> sides{read("a"), read("b")};
  const bool has_steps = sides[0].steps > 0 && sides[1].steps > 0;
  const bool is_per_step = given_steps || (has_steps && sides[0].steps != sides[1].steps);

  Object data;
  const auto add_sums = [&](const Matcher& matcher) {
    data["operations"] = matcher.sum_by(&Part::op, &Part::calls);
    data["families"] = matcher.sum_by(&Part::family, &Part::launches);
  };
  if (!is_per_step) add_sums(Matcher(sides, {1, 1}));
  Array warnings;
  std::array<double, 2> divisors = given_steps.value_or(std::array<double, 2>{1, 1}), times{};
  for (const std::size_t i : {0, 1}) {
    Side& side = sides[i];
    side.facts["outside_steps_ns"] = nullptr;
    if (has_steps) keep_only_steps(side, is_per_step, sides[0].steps > 1 && sides[1].steps > 1);
    if (is_per_step && !given_steps) divisors[i] = static_cast<double>(side.steps);
    times[i] = static_cast<double>(is_by_span ? side.all.span : side.all.busy) / divisors[i];
    side.facts.insert({{"name", member(request, i == 0 ? "a_name" : "b_name")},
                       {"steps", side.steps},
                       {"divisor", divisors[i]},
                       {"busy_ns", side.all.busy},
                       {"span_ns", is_whole ? Json(side.all.span) : Json()}});
    data[i == 0 ? "a" : "b"] = side.facts;
    warnings.insert(warnings.end(), side.warnings.begin(), side.warnings.end());
  }
  if (!is_per_step && sides[0].steps != sides[1].steps)
    warnings.emplace_back(
        "only one trace marks its steps, so the totals are compared. If the runs differ in length, pass --steps.");
  data.insert({{"per_step", is_per_step},
               {"metric", is_by_span ? "span" : "busy"},
               {"difference_ns", times[1] - times[0]},
               {"change_pct", times[0] > 0 ? Json(100 * (times[1] - times[0]) / times[0]) : Json()}});

  Matcher matcher(sides, divisors);
  if (is_per_step) add_sums(matcher);
  std::map<std::string, Pair> layers;
  for (const std::size_t i : {0, 1}) {
    for (const auto& [name, tally] : sides[i].layers) layers[name][i] = tally;
  }
  data["layers"] = matcher.list(layers);
  matcher.match(data);
  data["warnings"] = std::move(warnings);
  Report report = present_comparison(data, options);
  return {std::move(data), std::move(report)};
}

}  // namespace wafer::trace
