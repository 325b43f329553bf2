#include <algorithm>

#include <fmt/format.h>
#include <wafer/plugin.hpp>

#include "survey.hpp"

namespace wafer::doctor {
namespace {

constexpr const char* kTorchBuilds = "https://pytorch.org/get-started/locally";

Report::Row present(const std::string& name, const std::string& version, const std::string& detail) {
  return {Json(name), tinted(version.empty() ? "found" : version, Tone::good), Json(detail)};
}

Report::Row absent(const std::string& name, const std::string& advice) {
  return {Json(name), tinted("missing", Tone::warning), Json(advice)};
}

void add_headline(Report& report, const Json& found) {
  const Json& torch = member(found, "torch");
  if (torch.is_null()) {
    report.headline(Tone::bad, "NOT READY", "'wafer evaluate' needs Python 3.10 or later with PyTorch");
  } else if (!items(torch, "gpus").empty()) {
    report.headline(Tone::good, "READY", "'wafer evaluate' will use the " + texts(torch, "gpus").front());
  } else if (items(found, "gpus").empty()) {
    report.headline(Tone::good, "READY", "there is no GPU, so 'wafer evaluate' will use the CPU");
  } else {
    report.headline(Tone::warning, "CPU ONLY", "there is a GPU, but PyTorch cannot use it");
  }
}

std::vector<Report::Row> list_software(const Json& found) {
  std::vector<Report::Row> rows;
  for (const Json& gpu : items(found, "gpus")) {
    const std::string driver = text(gpu, "driver");
    rows.push_back(present("GPU", "", text(gpu, "name") + (driver.empty() ? "" : ", driver " + driver)));
  }
  if (rows.empty()) rows.push_back(absent("GPU", "No NVIDIA or AMD driver shows one."));

  const Json& python = member(found, "python");
  const Json& torch = member(found, "torch");
  const std::string pip = (python.is_null() ? "python3" : text(python, "path")) + " -m pip install ";
  rows.push_back(python.is_null()
                     ? absent("Python", "It takes 3.10 or later, with PyTorch. WAFER_PYTHON names the one to use.")
                     : present("Python", text(python, "version"),
                               fmt::format("{} (from {})", text(python, "path"), text(python, "source"))));
  rows.push_back(torch.is_null() ? absent("PyTorch", pip + "torch")
                                 : present("PyTorch", text(torch, "version"), "built for " + text(torch, "build")));
  rows.push_back(text(found, "triton").empty() ? absent("Triton", pip + "triton")
                                               : present("Triton", text(found, "triton"), ""));

  const Array& gpus = items(found, "gpus");
  for (const Json& tool : items(found, "tools")) {
    const auto same_vendor = [&](const Json& gpu) { return member(gpu, "vendor") == member(tool, "vendor"); };
    if (!text(tool, "path").empty()) {
      rows.push_back(present(text(tool, "name"), text(tool, "version"), text(tool, "path")));
    } else if (gpus.empty() || text(tool, "vendor").empty() || std::ranges::any_of(gpus, same_vendor)) {
      rows.push_back(absent(text(tool, "name"), text(tool, "get")));
    }
  }
  return rows;
}

std::vector<Report::Finding> list_problems(const Context& context, const Json& found) {
  std::vector<Report::Finding> findings;
  for (const std::string& problem : texts(found, "problems")) findings.push_back({Tone::bad, problem, ""});

  const Json& torch = member(found, "torch");
  if (!torch.is_null() && items(torch, "gpus").empty() && !items(found, "gpus").empty()) {
    const std::string wanted = text(items(found, "gpus").front(), "vendor") == "amd" ? "rocm" : "cuda";
    if (text(torch, "build") != wanted) {
      findings.push_back({Tone::bad,
                          fmt::format("PyTorch is built for {}, and this GPU needs {}.", text(torch, "build"), wanted),
                          fmt::format("Install that build: {}", kTorchBuilds)});
    } else {
      findings.push_back(
          {Tone::bad, "PyTorch finds no GPU. " + text(torch, "complaint"),
           fmt::format("Check CUDA_VISIBLE_DEVICES, and that the driver is new enough for this build: {}",
                       kTorchBuilds)});
    }
  }
  const Json plugins = context.host("plugins");
  for (const Json& plugin : items(plugins, "plugins")) {
    if (text(plugin, "problem").empty()) continue;
    findings.push_back({Tone::warning,
                        fmt::format("The plugin '{}' is unusable: {}", text(plugin, "name"), text(plugin, "problem")),
                        fmt::format("Rebuild or remove {}.", text(plugin, "folder"))});
  }
  return findings;
}

Result examine(const Context& context, const Json& arguments) {
  const Json found = survey(context, text(arguments, "target"));
  const std::vector<Report::Finding> findings = list_problems(context, found);

  Result result{.data = found.as_object()};
  result.data["ready"] = !member(found, "torch").is_null();
  Array& problems = result.data["problems"].emplace_array();
  for (const Report::Finding& finding : findings)
    problems.push_back(Object{{"message", finding.text}, {"hint", text_or_null(finding.advice)}});

  add_headline(result.report, found);
  result.report.findings(findings).table({"What", "Status", "Detail, or how to get it"}, list_software(found));
  return result;
}

}  // namespace
}  // namespace wafer::doctor

WAFER_PLUGIN(plugin) { plugin.command("doctor", wafer::doctor::examine); }
