#include "ranking.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "report.hpp"

namespace wafer::evaluate {
namespace {

constexpr std::size_t kNoteColumns = 80;

bool passed(const Json& row) { return text(row, "status") == "success"; }

std::optional<double> figure(const Json& row, const char* key) { return number(member(row, "benchmark"), key); }

double standing(const Json& row) {
  return passed(row) ? figure(row, "speedup").value_or(0) : text(row, "status") == "failure" ? -1 : -2;
}

std::string note_of(const Json& row) {
  std::string note = text(member(row, "failure"), "message") + text(member(row, "error"), "message");
  if (note.empty() && !items(row, "warnings").empty()) note = texts(row, "warnings").front();
  return note.size() <= kNoteColumns ? note : note.substr(0, note.rfind(' ', kNoteColumns)) + " ...";
}

/// The share of the solutions that are right and more than p times as fast. With p = 0, being right is enough.
Object fast_p(const Array& rows, double p) {
  const auto beats = [&](const Json& row, const char* key) { return passed(row) && (p == 0 || figure(row, key) > p); };
  std::set<std::string> problems;
  std::set<std::string> solved;
  std::size_t count = 0;
  std::size_t certain = 0;
  for (const Json& row : rows) {
    const std::string problem = text(row, member(row, "reference").is_null() ? "kernel" : "reference");
    problems.insert(problem);
    if (beats(row, "speedup")) solved.insert(problem);
    count += beats(row, "speedup");
    certain += beats(row, "speedup_low");
  }
  const auto share = [](std::size_t part, std::size_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  return {{"p", p},
          {"fast_p", share(count, rows.size())},
          {"count", count},
          {"certain", certain},
          {"best_of_problem", share(solved.size(), problems.size())}};
}

Report::Row to_row(const Json& row, bool timed) {
  Report::Row cells{
      member(row, "rank"), member(row, "name"),
      text(row, "status") == "error" ? tinted("no verdict", Tone::warning) : outcome_cell(member(row, "failure"))};
  const Json& benchmark = member(row, "benchmark");
  if (timed) {
    for (const char* key : {"speedup", "speedup_low", "speedup_high"})
      cells.push_back(benchmark.is_null() ? Json() : quantity(member(benchmark, key), "x"));
    cells.push_back(verdict_cell(benchmark));
  }
  cells.emplace_back(note_of(row));
  return cells;
}

std::vector<double> thresholds(const Json& arguments, bool timed) {
  std::vector<double> chosen;
  for (const Json& p : items(arguments, "p")) chosen.push_back(p.to_number<double>());
  if (chosen.empty()) chosen = {0, 0.5, 0.8, 1, 1.5, 2};  // those of KernelBench's own report
  if (!timed) chosen = {0};
  return chosen;
}

}  // namespace

Result rank(Array rows, const Json& arguments) {
  std::ranges::sort(rows, {}, [](const Json& row) { return std::pair(-standing(row), text(row, "name")); });
  const bool timed = std::ranges::any_of(rows, [](const Json& row) { return figure(row, "speedup").has_value(); });
  std::vector<Report::Row> table;
  for (Json& row : rows) {
    row.as_object()["rank"] = figure(row, "speedup") ? Json(table.size() + 1) : Json();
    table.push_back(to_row(row, timed));
  }
  const auto count = [&](const char* key, const Json& value) {
    return std::ranges::count(rows, value, [&](const Json& row) { return member(row, key); });
  };
  const auto passes = count("status", "success");
  const auto errors = count("status", "error");

  Array scores;
  std::vector<Report::Row> score_table;
  for (const double p : thresholds(arguments, timed)) {
    const Json& score = scores.emplace_back(fast_p(rows, p));
    score_table.push_back({Json(plain(p)), Json(fmt::format("{:.3f}", *number(score, "fast_p"))),
                           member(score, "count"), member(score, "certain"),
                           Json(fmt::format("{:.3f}", *number(score, "best_of_problem")))});
  }

  const bool all_pass = passes == std::ssize(rows);
  Result result{.data = {{"status", all_pass ? "success" : "failure"},
                         {"target", member(arguments, "target")},
                         {"total", rows.size()},
                         {"passed", passes},
                         {"failed", count("status", "failure")},
                         {"errors", errors},
                         {"resumed", count("resumed", true)},
                         {"solutions", rows},
                         {"fast_p", scores}},
                .failed = !all_pass};
  const bool on_cpu = timed && count("device", "cpu") > 0;
  result.report.headline(all_pass ? Tone::good : Tone::bad, all_pass ? "PASS" : "FAIL",
                         fmt::format("{} of {} solutions pass{}{}", passes, rows.size(),
                                     errors > 0 ? fmt::format(", and {} got no verdict", errors) : "",
                                     on_cpu ? "; timed on the CPU" : ""));
  result.report
      .table(timed ? std::vector<std::string>{"Rank", "Solution", "Result", "Speedup", "Low", "High", "Verdict", "Note"}
                   : std::vector<std::string>{"Rank", "Solution", "Result", "Note"},
             table)
      .table({"p", "fast_p", "Solutions", "Beyond the noise", "Best of each problem"}, score_table);
  if (const auto first = std::ranges::find_if(rows, [](const Json& row) { return member(row, "error").is_object(); });
      first != rows.end()) {
    const Json& error = member(*first, "error");
    result.report.findings(
        {{Tone::warning, text(*first, "name") + ": " + text(error, "message"), text(error, "hint")}});
  }
  if (count("resumed", true) > 0)
    result.report.paragraph(fmt::format("{} of the results are from before.", count("resumed", true)));
  result.report.paragraph("'wafer runs list' has each run, and 'wafer runs show ID' its details.");
  return result;
}

std::string describe_outcome(const Json& row) {
  if (text(row, "status") == "error") return "no verdict";
  if (!passed(row)) return text(member(row, "failure"), "kind");
  const std::optional<double> speedup = figure(row, "speedup");
  return speedup ? fmt::format("pass, {:.2f}x", *speedup) : "pass";
}

}  // namespace wafer::evaluate
