#include "job.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include <fmt/ranges.h>

namespace wafer::evaluate {
namespace {

namespace fs = std::filesystem;

// Links stay as they are, so that a linked kernel finds the reference beside the link.
std::string tidy(const fs::path& typed) {
  const bool climbs = std::ranges::count(typed, fs::path("..")) > 0;
  const fs::path path = climbs ? fs::canonical(typed) : fs::absolute(typed).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

Json existing_file(const Json& arguments, const std::string& option) {
  const std::string typed = text(arguments, option);
  if (typed.empty()) return nullptr;
  if (::access(typed.c_str(), R_OK) != 0) {
    throw input_error(fmt::format("cannot read {} (--{}): {}", typed, option, std::strerror(errno)));
  }
  if (fs::is_directory(typed)) throw input_error(fmt::format("--{} takes a file, but {} is a folder", option, typed));
  return Json(tidy(typed));
}

Object named_files(const Json& arguments) {
  Object named{{"kernel", existing_file(arguments, "impl")},
               {"reference", existing_file(arguments, "reference")},
               {"cases", existing_file(arguments, "test-cases")}};
  const fs::path path = text(arguments, "path");
  if (path.empty()) {
    if (named["kernel"].is_null()) named["folder"] = fs::current_path().string();
  } else if (::access(path.c_str(), R_OK) != 0) {
    const std::string cause = std::strerror(errno);
    throw input_error(fmt::format("cannot read {}: {}", path.string(), cause),
                      "'wafer evaluate make-template DIR' starts a new problem.");
  } else if (fs::is_directory(path)) {
    named["folder"] = tidy(path);
  } else {
    const bool is_document = path.extension() == ".json" || path.extension() == ".yml" || path.extension() == ".yaml";
    Json& slot = named[is_document ? "cases" : "kernel"];
    if (!slot.is_null())
      throw usage_error(
          fmt::format("{} and {} name the same thing", path.string(), is_document ? "--test-cases" : "--impl"));
    slot = tidy(path);
  }
  return named;
}

std::string recognise(const Context& context, const Object& named) {
  std::string best;
  double best_score = 0;
  for (const std::string& name : context.providers(kEvaluatorInterface)) {
    try {
      const double score = number(context.call({name, kEvaluatorInterface, "recognise"}, named), "score").value_or(0);
      if (score > best_score) std::tie(best, best_score) = std::pair(name, score);
    } catch (const Error& error) {
      if (error.status() != WAFER_ENVIRONMENT) throw;
      context.log(error.what());  // one broken evaluator must not stop the others
    }
  }
  if (best.empty()) {
    throw input_error(
        fmt::format("no evaluator recognises {}", text(named, named.at("kernel").is_null() ? "folder" : "kernel")),
        "A kernel is a .py file that defines custom_kernel(data). 'wafer plugins list' shows "
        "the evaluators.");
  }
  return best;
}

// A name wins over an index, so a case named "1024" can be chosen.
std::size_t find_case(const Array& cases, const std::string& wanted) {
  std::vector<std::string> names;
  for (const Json& item : cases) names.push_back(text(item, "name"));
  if (const auto found = std::ranges::find(names, wanted); found != names.end()) {
    return static_cast<std::size_t>(found - names.begin());
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (std::to_string(index) == wanted) return index;
  }
  names.resize(std::min<std::size_t>(names.size(), 30));
  throw usage_error(
      fmt::format("there is no case '{}'", wanted),
      fmt::format("Give an index from 0 to {}, or a name: {}.", cases.size() - 1, fmt::join(names, ", ")));
}

Array choose_cases(const Context& context, const Json& arguments, const Array& cases, bool benchmark) {
  std::vector<bool> named(cases.size());
  for (const std::string& wanted : texts(arguments, "case")) named[find_case(cases, wanted)] = true;
  const bool all = items(arguments, "case").empty();
  const double usual_timeout = context.setting("evaluate.timeout").to_number<double>();

  Array chosen;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const bool timed = benchmark && (all ? flag(cases[i], "benchmark") : named[i]);
    if (!timed && !(all ? flag(cases[i], "test") : named[i])) continue;
    const double timeout = number(arguments, "timeout").value_or(number(cases[i], "timeout").value_or(usual_timeout));
    chosen.push_back(Object{{"name", member(cases[i], "name")},
                            {"params", member(cases[i], "params")},
                            {"timed", timed},
                            {"timeout", timeout}});
  }
  return chosen;
}

std::string choose_device(const Json& arguments) {
  std::string typed = text(arguments, "device");
  std::ranges::transform(typed, typed.begin(), [](unsigned char c) { return std::tolower(c); });
  const std::size_t colon = std::min(typed.find(':'), typed.size());
  const std::string kind = typed.substr(0, colon);
  const std::string index = typed.substr(colon);
  const bool gpu = kind == "cuda" || kind == "gpu" || kind == "rocm" || kind == "hip";
  const bool numbered =
      index.size() > 1 && index.size() < 6 && index.find_first_not_of("0123456789", 1) == std::string::npos;
  if (typed != "auto" && typed != "cpu" && !(gpu && (index.empty() || numbered))) {
    throw usage_error(fmt::format("--device takes auto, cpu, cuda or cuda:N, but got '{}'", text(arguments, "device")));
  }
  if (const Json& id = member(arguments, "gpu-id"); !id.is_null()) {
    if (typed == "cpu" || numbered) throw usage_error(fmt::format("--gpu-id contradicts --device {}", typed));
    return "cuda:" + plain(id);
  }
  return gpu ? "cuda" + index : typed;
}

}  // namespace

void check_evaluator(const Context& context, const std::string& name) {
  if (const auto known = context.providers(kEvaluatorInterface); std::ranges::count(known, name) == 0) {
    throw usage_error(fmt::format("there is no evaluator '{}'", name),
                      fmt::format("The evaluators are: {}.", fmt::join(known, ", ")));
  }
}

Json describe_problem(const Context& context, const Json& arguments) {
  const Object named = named_files(arguments);
  std::string evaluator = text(arguments, "evaluator");
  if (evaluator.empty()) evaluator = recognise(context, named);
  check_evaluator(context, evaluator);
  Json problem = context.call({evaluator, kEvaluatorInterface, "describe"}, named);
  problem.as_object()["evaluator"] = evaluator;
  return problem;
}

Object make_job(const Context& context, const Json& arguments, const Json& problem) {
  const Json against = existing_file(arguments, "against");
  const bool benchmark = flag(arguments, "benchmark") || !against.is_null() || number(arguments, "resolution");

  Object described = problem.as_object();
  described.erase("evaluator");
  described.erase("documents");
  described["cases"] = choose_cases(context, arguments, items(problem, "cases"), benchmark);

  Object job{
      {"problem", described}, {"benchmark", benchmark}, {"against", against}, {"device", choose_device(arguments)}};
  for (std::string option : {"seed", "rounds", "rtol", "atol", "precision", "margin", "resolution", "compile-timeout",
                             "benchmark-seconds"}) {
    const Json& value = member(arguments, option);
    std::ranges::replace(option, '-', '_');
    job[option] = value;
  }
  return job;
}

}  // namespace wafer::evaluate
