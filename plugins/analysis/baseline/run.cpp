#include <algorithm>
#include <cmath>
#include <ctime>
#include <numeric>

#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <wafer/files.hpp>

#include "cache.hpp"
#include "commands.hpp"
#include "device.hpp"
#include "dispatch.hpp"
#include "gpus.hpp"
#include "model.hpp"
#include "problem.hpp"
#include "scaffold.hpp"
#include "script.hpp"

namespace wafer::baseline {
namespace {

namespace fs = std::filesystem;
using Dtypes = std::vector<const roofline::Dtype*>;

constexpr double kCompileSeconds = 600;
constexpr std::int64_t kMaxRuns = 1'000'000;

Object make_request(const Json& arguments, const Problem& problem, const Dtypes& dtypes) {
  if (integer(arguments, "runs") > kMaxRuns) throw usage_error(fmt::format("--runs takes at most {}", kMaxRuns));
  Array variants;
  for (const roofline::Dtype* dtype : dtypes) {
    for (int compiles = 0; compiles <= flag(arguments, "compile"); ++compiles) {
      variants.push_back(Object{{"label", fmt::format("{}{}", dtype->name, compiles ? ", compiled" : "")},
                                {"source", problem.reference(*dtype)},
                                {"compiles", compiles == 1}});
    }
  }
  const Object measure{{"expression", problem.expression()},
                       {"params", problem.params()},
                       {"variants", variants},
                       {"warmup", member(arguments, "warmup")},
                       {"runs", member(arguments, "runs")},
                       {"traces", !flag(arguments, "no-kernels")},
                       {"timeout", member(arguments, "timeout")}};
  const Object only_case{{"name", "baseline"}, {"params", Object()}, {"timed", true}, {"timeout", kCompileSeconds}};
  return {{"problem", Object{{"kernel", ""}, {"cases", Array(1, only_case)}}},
          {"measure", measure},
          {"device", parse_device(text(arguments, "device"))},
          {"benchmark", true},
          {"compile_timeout", kCompileSeconds},
          {"margin", 0},
          {"benchmark_seconds", 0}};
}

Object summarise_times(const Json& times) {
  auto ms = boost::json::value_to<std::vector<double>>(times);
  for (double& time : ms) time /= 1e6;
  std::ranges::sort(ms);
  const auto count = static_cast<double>(ms.size());
  const double mean = std::accumulate(ms.begin(), ms.end(), 0.0) / count;
  double squares = 0;
  for (const double time : ms) squares += (time - mean) * (time - mean);
  return {{"median_ms", (ms[(ms.size() - 1) / 2] + ms[ms.size() / 2]) / 2},
          {"min_ms", ms.front()},
          {"max_ms", ms.back()},
          {"mean_ms", mean},
          {"std_ms", count > 1 ? Json(std::sqrt(squares / (count - 1))) : Json()},
          {"runs", ms.size()}};
}

/// A trace in a file of its own, for as long as the trace engine needs it.
class TraceFile {
 public:
  explicit TraceFile(const std::string& content)
      : path_(fs::temp_directory_path() / ("wafer-" + shell::random_token())) {
    write_file(path_, content);
  }
  TraceFile(const TraceFile&) = delete;
  ~TraceFile() { ::unlink(path_.c_str()); }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Replaces the samples and the trace with what they say.
void digest(const Context& context, Object& variant, bool is_cpu) {
  if (const Json* times = variant.if_contains("times_ns")) variant["timing"] = summarise_times(*times);
  if (variant.contains("trace")) {
    const TraceFile trace(as_text(variant["trace"]));
    const std::string range = as_text(variant["trace_range"]);
    variant["dispatch"] = (is_cpu ? find_operators : find_kernels)(context, trace.path(), range);
  }
  for (const char* key : {"times_ns", "trace", "trace_range"}) variant.erase(key);
}

Json measure(const Context& context, const Target& target, Object job, bool uses_cache, bool& is_cached) {
  Cache cache(context, target, job);
  is_cached = uses_cache && cache.is_surely_current();
  if (is_cached) return cache.measurement();
  if (uses_cache) job["measure"].as_object()["known"] = member(cache.measurement(), "identity");

  Object found = context
                     .call({"harness", kHarnessInterface, "run"},
                           Object{{"job", job}, {"target", target.settings()}, {"warm", true}})
                     .as_object();
  is_cached = !found.contains("variants");
  if (is_cached) {
    for (const auto& [key, value] : cache.measurement().as_object()) found.emplace(key, value);
  } else {
    const bool is_cpu = text(member(found["identity"], "device"), "kind") == "cpu";
    for (Json& variant : found["variants"].as_array()) digest(context, variant.as_object(), is_cpu);
    found["measured_at"] = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  }
  cache.save(found);
  return found;
}

Object describe_variant(const Json& found, const roofline::Formulas& formulas, const roofline::Choice& choice,
                        bool is_cpu, Array& warnings) {
  const roofline::Work work = roofline::work_of(formulas, found);
  const Array& kernels = items(member(found, "dispatch"), "kernels");
  const auto median_ms = number(member(found, "timing"), "median_ms");
  // A time from another device is no share of this one's peak.
  const bool is_comparable = median_ms && (choice.is_the_device || (!choice.gpu && !is_cpu));
  const auto ns = is_comparable ? std::optional(*median_ms * 1e6) : std::nullopt;
  const bool uses_tf32 = !kernels.empty() && text(kernels.front(), "name").find("tf32") != std::string::npos;
  const auto ceilings =
      choice.gpu ? std::optional(roofline::ceilings_for(*choice.gpu, work, ns, uses_tf32)) : std::nullopt;

  Object variant = work.to_json();
  const Object analysis = roofline::analyse(ceilings ? &*ceilings : nullptr, work.flops(), work.bytes(), ns);
  variant.insert({{"timing", member(found, "timing")},
                  {"kernels", kernels},
                  {"primary_kernel", kernels.empty() ? Json() : kernels.front()},
                  {"operators", items(member(found, "dispatch"), "operators")},
                  {"roofline", analysis}});

  const auto warn = [&](const std::string& warning) {
    if (std::ranges::count(warnings, Json(warning)) == 0) warnings.emplace_back(warning);
  };
  if (!work.flops())
    warn(fmt::format("the FLOPs are unknown, since no formula of flops.yaml fits {}", fmt::join(work.uncounted, ", ")));
  if (ceilings && !ceilings->tflops && work.flops() > 0)
    warn(fmt::format("{} has no peak for this type, so only its memory gives a bound", ceilings->hardware));
  if (!is_cpu && kernels.empty() && !member(found, "dispatch").is_null()) warn("the profiler recorded no kernels");
  if (const auto beyond = roofline::beyond_peak(analysis))
    warn(*beyond + ". Its kernels may skip work, or read only a part of their inputs.");
  return variant;
}

Object describe(const Problem& problem, const Dtypes& dtypes, const Json& found, const roofline::Formulas& formulas,
                const roofline::Choice& choice) {
  const Json& device = member(member(found, "identity"), "device");
  Array warnings = items(found, "warnings");
  if (!choice.warning.empty()) warnings.emplace_back(choice.warning);
  Object shapes, own_dtypes;
  for (const Tensor& tensor : problem.tensors()) {
    shapes[tensor.name] = boost::json::value_from(tensor.sizes);
    if (const std::string note = problem.note_on_range(tensor); !note.empty()) warnings.emplace_back(note);
    if (tensor.dtype) own_dtypes[tensor.name] = tensor.dtype->name;
    if (std::ranges::count(items(found, "names"), Json(tensor.name)) == 0)
      warnings.emplace_back(fmt::format("the operation does not use '{}'", tensor.name));
  }

  Array variants;
  const std::size_t modes = items(found, "variants").size() / dtypes.size();
  for (const Json& measured : items(found, "variants")) {
    Object variant{{"dtype", dtypes[variants.size() / modes]->name},
                   {"mode", variants.size() % modes == 0 ? "eager" : "compiled"}};
    for (const auto& [key, value] :
         describe_variant(measured, formulas, choice, text(device, "kind") == "cpu", warnings))
      variant[key] = value;
    variants.push_back(std::move(variant));
  }

  Object data{{"operation", problem.expression()},
              {"shapes", shapes},
              {"tensor_dtypes", own_dtypes},
              {"device", member(device, "kind")}};
  for (const auto& [key, value] : variants.front().as_object()) data[key] = value;
  data.insert({{"variants", variants},
               {"environment", member(found, "identity")},
               {"measured_at", member(found, "measured_at")},
               {"warnings", warnings}});
  return data;
}

}  // namespace

Result run_command(const Context& context, const Json& arguments) {
  const Problem problem(context, text(arguments, "operation"), parse_tensors(texts(arguments, "shape")));
  const Dtypes dtypes = parse_dtypes(texts(arguments, "dtype"));
  const roofline::Gpus gpus(context);
  const roofline::Formulas formulas(context);
  // Every mistake is found before any GPU time is spent.
  const std::string hardware = text(arguments, "hardware");
  if (!hardware.empty()) gpus.named(hardware);
  const fs::path folder = text(arguments, "make-problem");
  if (!folder.empty() && dtypes.size() > 1) throw usage_error("--make-problem takes one --dtype");
  if (!folder.empty()) problem::check_room(folder, problem.files(*dtypes.front()), flag(arguments, "force"));

  const Target target(context, member(arguments, text(arguments, "workspace").empty() ? "target" : "workspace"));
  bool is_cached = false;
  const Json found =
      measure(context, target, make_request(arguments, problem, dtypes), !flag(arguments, "no-cache"), is_cached);
  const roofline::Choice choice = roofline::choose_gpu(gpus, member(member(found, "identity"), "device"), hardware);

  Result result{.data = describe(problem, dtypes, found, formulas, choice)};
  result.data.insert({{"target", target.name()}, {"cached", is_cached}});
  result.report = report_baseline(result.data);
  if (!folder.empty()) {
    const Result written = problem::write_files(folder, problem.files(*dtypes.front()), flag(arguments, "force"));
    result.data["files"] = written.data.at("files");
    result.report.append(written.report.blocks());
  }
  return result;
}

}  // namespace wafer::baseline
