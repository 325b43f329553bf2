#include <algorithm>

#include <fmt/ranges.h>

#include "summary.hpp"
#include "wording.hpp"

namespace wafer::trace {
namespace {

class Writer {
 public:
  Writer(const Json& summary, std::size_t top) : summary_(summary), top_(top) {}

  Report write() {
    headline();
    devices();
    times("kernels", "Kernels", "Kernel", true);
    times("graphs", "Graphs, whose kernels were not recorded", "Graph", true);
    copies();
    times("api_calls", "API calls", "Call", true);
    // These nest, so a share of their sum would mean nothing.
    times("ranges", "Ranges", "Range", false);
    times("timers", "Timers", "Timer", false);
    times("other_slices", "Other slices", "Slice", false);
    counters();
    files();
    return std::move(report_);
  }

 private:
  void headline() {
    const double kernels = number(summary_, "kernel_count").value();
    const std::string rest = fmt::format(
        "{} and {} ({})", counted(sum_of(items(summary_, "copies"), "count"), "copy", "copies"),
        counted(sum_of(items(summary_, "api_calls"), "count"), "API call", "API calls"), text(summary_, "format"));
    if (!flag(summary_, "gpu_work")) {
      report_.headline(Tone::warning, "NO GPU WORK", "0 kernels, " + rest);
    } else {
      report_.headline(kernels > 0 ? Tone::good : Tone::warning, "TRACE",
                       counted(kernels, "kernel", "kernels") + ", " + rest);
    }
    if (const double unlaunched = number(summary_, "kernels_without_launch").value_or(0); unlaunched > 0) {
      report_.paragraph(fmt::format("{} no launch in the trace, and so no operator or range.",
                                    counted(unlaunched, "kernel has", "kernels have")));
    }
    if (const double overlapping = number(summary_, "overlapping_kernels").value(); overlapping > 0) {
      const double unnested = number(summary_, "unnested_kernels").value();
      report_.paragraph(
          fmt::format("{} an earlier one of the same stream. All are counted{}.",
                      counted(overlapping, "kernel overlaps", "kernels overlap"),
                      unnested > 0 ? fmt::format(", including {:.0f} that Perfetto may drop", unnested) : ""));
    }
  }

  void files() {
    const auto some = [&](const char* key) {
      std::vector<std::string> names = texts(summary_, key);
      const std::size_t more = names.size() - std::min<std::size_t>(names.size(), 4);
      names.resize(names.size() - more);
      if (more > 0) names.push_back(fmt::format("and {} more", more));
      return text_or_null(fmt::format("{}", fmt::join(names, "\n")));
    };
    if (items(summary_, "files").size() + items(summary_, "files_not_read").size() == 1) return;
    report_.fields({{"Read", some("files")}, {"Not read", some("files_not_read")}}, "Files, taken for one run");
  }

  void devices() {
    std::vector<Report::Row> rows;
    for (const Json& device : items(summary_, "devices")) {
      rows.push_back({member(device, "device"), member(device, "kernels"), time_of(device, "kernel_ns"),
                      time_of(device, "busy_ns"), time_of(device, "span_ns"),
                      share(number(device, "busy_ns"), number(device, "span_ns")), member(device, "name")});
    }
    report_.table({"GPU", "Kernels", "Their sum", "Busy", "Span", "Busy/span", "Name"}, rows);
  }

  template <typename Cells>
  void table(const char* key, const std::string& title, const std::vector<std::string>& columns, Cells cells_of) {
    add_top(report_, items(summary_, key), top_, title, columns, [&](const Json& row) {
      Report::Row cells = cells_of(row);
      cells.push_back(name_cell(member(row, "name")));
      return cells;
    });
  }

  void times(const char* key, const char* title, const char* noun, bool with_share) {
    const double whole = sum_of(items(summary_, key), "total_ns");
    const bool with_self = sum_of(items(summary_, key), "self_ns") > 0;
    std::vector<std::string> columns{"Total", "Count", "Mean", with_self ? "Self" : "Max", noun};
    if (with_share) columns.insert(columns.begin() + 1, "Share");
    table(key, title, columns, [&](const Json& row) {
      Report::Row cells{time_of(row, "total_ns"), member(row, "count"), time_of(row, "mean_ns"),
                        time_of(row, with_self ? "self_ns" : "max_ns")};
      if (with_share) cells.insert(cells.begin() + 1, share(number(row, "total_ns"), whole));
      return cells;
    });
  }

  void copies() {
    table("copies", "Copies and fills", {"Total", "Count", "Size", "Rate", "Kind"}, [](const Json& row) {
      const auto bytes = number(row, "bytes");
      const auto time = number(row, "total_ns");
      return Report::Row{time_of(row, "total_ns"), member(row, "count"), quantity(member(row, "bytes"), "bytes"),
                         bytes && time > 0 ? quantity(*bytes / *time, "GB/s") : Json()};
    });
  }

  void counters() {
    table("counters", "Counters", {"Samples", "Mean", "Min", "Max", "Counter"}, [](const Json& row) {
      const auto figure = [](double value) {
        return Object{{"value", value}, {"brief", fmt::format("{:.6g}", value)}};
      };
      const auto sum = number(row, "sum");
      return Report::Row{member(row, "count"), sum ? figure(*sum / *number(row, "count")) : Json(),
                         figure(*number(row, "min")), figure(*number(row, "max"))};
    });
  }

  const Json& summary_;
  std::size_t top_;
  Report report_;
};

}  // namespace

Report report_summary(const Json& summary, std::size_t top) { return Writer(summary, top).write(); }

}  // namespace wafer::trace
