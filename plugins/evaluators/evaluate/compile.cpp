#include <algorithm>

#include <fmt/ranges.h>
#include <wafer/files.hpp>

#include "commands.hpp"
#include "job.hpp"
#include "report.hpp"

namespace wafer::evaluate {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kNameColumns = 60;

std::string shortened(const std::string& name) {
  return name.size() <= kNameColumns ? name : fmt::format("{:.{}}...", name, kNameColumns - 3);
}

Array keep_assembly(const Json& arguments, const fs::path& kernel, const Object& listings) {
  Array files;
  for (const auto& [suffix, listing] : listings) {
    const fs::path file = fs::absolute(text(arguments, "keep")) / (kernel.stem().string() + "." + std::string(suffix));
    write_file(file, as_text(listing));
    files.emplace_back(file.lexically_normal().string());
  }
  return files;
}

Report report_compilation(const Json& result) {
  Report report;
  const std::string kernel = short_path(text(result, "kernel"));
  if (const Json& failure = member(result, "failure"); !failure.is_null()) {
    report.headline(
        Tone::bad, "FAIL",
        fmt::format("{} does not compile for {}: {}", kernel, text(failure, "arch"), text(failure, "message")));
    add_failure(report, failure);
    return report;
  }
  std::vector<std::string> archs;
  for (const Json& build : items(result, "builds"))
    archs.push_back(text(build, "arch") == "native" ? "this CPU" : text(build, "arch"));
  report.headline(Tone::good, "OK", fmt::format("{} compiles for {}; nothing was run", kernel, fmt::join(archs, ", ")));

  std::vector<Report::Row> rows;
  std::vector<Report::Finding> findings;
  for (const Json& found : items(result, "kernels")) {
    const auto bytes = [&](const char* key) { return quantity(member(found, key), "bytes"); };
    rows.push_back({Json(shortened(text(found, "name"))), member(found, "arch"), member(found, "registers"),
                    bytes("spill_bytes"), bytes("stack_bytes"), bytes("shared_bytes")});
    if (number(found, "spill_bytes").value_or(0) > 0) {
      findings.push_back(
          {Tone::warning,
           fmt::format("{} spills registers to memory on {}", shortened(text(found, "name")), text(found, "arch")),
           "Keep fewer values alive at once, or allow it more registers with __launch_bounds__."});
    }
  }
  report.table({"Kernel", "Arch", "Registers", "Spills", "Stack", "Static shared"}, rows).findings(findings);
  add_compiler_output(report, text(items(result, "builds").front(), "log"));
  std::vector<std::string> kept = texts(result, "files");
  std::ranges::transform(kept, kept.begin(), short_path);
  return report.fields({{"Kept", text_or_null(fmt::format("{}", fmt::join(kept, "\n")))}});
}

}  // namespace

Result compile_once(const Context& context, const Json& arguments, const Json& problem,
                    std::vector<std::string>* files_used) {
  const Object request{{"job", make_job(context, arguments, problem)},
                       {"target", member(arguments, "target")},
                       {"uploads", items(arguments, "upload")}};
  const Json answer = context.call({"harness", kHarnessInterface, "compile"}, request);
  if (files_used) *files_used = texts(answer, "headers");

  Object data = answer.as_object();
  data.erase("assembly");
  data.erase("headers");
  data["kernel"] = member(problem, "kernel");
  data["files"] = keep_assembly(arguments, text(problem, "kernel"), entries(answer, "assembly"));
  for (const Json& build : items(answer, "builds")) context.log(text(build, "command"));
  return {.data = data, .report = report_compilation(data), .failed = data["status"] != "success"};
}

}  // namespace wafer::evaluate
