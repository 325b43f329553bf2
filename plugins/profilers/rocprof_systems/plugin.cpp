#include <algorithm>

#include <wafer/plugin.hpp>

#include "collect.hpp"
#include "timing.hpp"

namespace wafer::rocprof_systems {
namespace {

constexpr const char* kRemedy = "Install ROCm's rocprofiler-systems package, which came with ROCm 6.3.";

// A run has a file for each measure and process. Those of wall time are read, and else those of samples.
Json recognise(const Context&, const Json& file) {
  const std::string head = text(file, "head");
  const auto has = [&](const char* part) { return head.find(part) != std::string::npos; };
  if (!has("\"unit_repr\"") || !has("\"properties\"") || has("\"traceEvents\"")) return Object();
  const int score = (has("\"sampling_wall_clock\"") ? 20 : has("\"wall_clock\"") ? 30 : 2) + has("\"ranks\"");
  return Object{{"score", score}, {"group", std::to_string(score)}, {"supplements", true}};
}

Json read(const Context& context, const Json& request) { return read_timings(context, texts(request, "paths")); }

Result analyze(const Context& context, const Json& arguments) {
  return collect::summarise(context, arguments.as_object());
}

std::vector<std::string> flags_for(const Json& arguments) {
  std::vector<std::string> flags{"--trace", flag(arguments, "flat-profile") ? "--flat-profile" : "--profile"};
  for (const std::string name : {"sample", "host", "device"}) {
    if (flag(arguments, name)) flags.push_back("--" + name);
  }
  for (const std::string name : {"wait", "duration", "freq"}) {
    if (number(arguments, name)) flags.insert(flags.end(), {"--" + name, plain(member(arguments, name))});
  }
  std::ranges::copy(collect::extra_words(arguments), std::back_inserter(flags));
  return flags;
}

// These have no flag that all versions take. Without the first, the files go into a folder named for the time.
std::vector<std::string> variables_for(const Json& arguments) {
  std::vector<std::string> variables{"ROCPROFSYS_TIME_OUTPUT=OFF", "ROCPROFSYS_USE_ROCM=ON"};
  if (flag(arguments, "use-kokkosp")) variables.emplace_back("ROCPROFSYS_USE_KOKKOSP=ON");
  if (flag(arguments, "use-mpip")) variables.emplace_back("ROCPROFSYS_USE_MPIP=ON");
  if (flag(arguments, "use-rocpd")) variables.emplace_back("ROCPROFSYS_USE_ROCPD=ON");
  return variables;
}

Result profile(const Context& context, const Json& arguments, const std::string& program) {
  const auto wrap = [&, flags = flags_for(arguments)](const std::string& folder) {
    std::vector<std::string> words{program};
    words.insert(words.end(), flags.begin(), flags.end());
    words.insert(words.end(), {"--output", folder, "--"});
    return words;
  };
  return collect::profile(
      context, arguments,
      {.tool = {program, kRemedy},
       .wrap = wrap,
       .variables = variables_for(arguments),
       .destination = collect::output_folder(arguments, "rocprof-systems"),
       .causes = {
           {Tone::warning, "The command ran on the CPU, or ended before its first launch.",
            "'wafer doctor' shows whether the target has a GPU."},
           {Tone::warning, "The launches fell outside the recording.", "Check --wait and --duration."},
           {Tone::warning, "Kernels are not among the traced domains.",
            "ROCPROFSYS_ROCM_DOMAINS must have kernel_dispatch."},
           {Tone::warning, "A process was killed before it wrote its trace.", "Let each worker exit by itself."}}});
}

Result run(const Context& context, const Json& arguments) { return profile(context, arguments, "rocprof-sys-run"); }
Result sample(const Context& context, const Json& arguments) {
  return profile(context, arguments, "rocprof-sys-sample");
}

Result check(const Context& context, const Json& arguments) {
  return collect::check(context, arguments, {{"rocprof-sys-run", kRemedy}, {"rocprof-sys-sample", kRemedy}});
}

}  // namespace
}  // namespace wafer::rocprof_systems

WAFER_PLUGIN(plugin) {
  plugin.method(wafer::kTraceReaderInterface, "recognise", wafer::rocprof_systems::recognise);
  plugin.method(wafer::kTraceReaderInterface, "read", wafer::rocprof_systems::read);
  plugin.command("amd rocprof-systems analyze", wafer::rocprof_systems::analyze);
  plugin.command("amd rocprof-systems run", wafer::rocprof_systems::run);
  plugin.command("amd rocprof-systems sample", wafer::rocprof_systems::sample);
  plugin.command("amd rocprof-systems check", wafer::rocprof_systems::check);
}
