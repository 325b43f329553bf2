#include "job.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include <fmt/ranges.h>

#include "finding.hpp"
#include "forms.hpp"
#include "options.hpp"
#include "profile.hpp"

namespace wafer::evaluate {
namespace {

namespace fs = std::filesystem;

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
               {"cases", existing_file(arguments, "test-cases")},
               {"inputs", existing_file(arguments, "inputs")}};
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
      const Json answer = forms::call(context, {name, kEvaluatorInterface, "recognise"}, named);
      const double score = number(answer, "score").value_or(0);
      if (score > best_score) std::tie(best, best_score) = std::pair(name, score);
    } catch (const Error& error) {
      if (error.status() != WAFER_ENVIRONMENT) throw;
      context.warn(error.what());  // one broken evaluator must not stop the others
    }
  }
  if (best.empty()) {
    throw input_error(
        fmt::format("no evaluator recognises {}", text(named, named.at("kernel").is_null() ? "folder" : "kernel")),
        "A kernel is a .py file with custom_kernel or ModelNew, or a .cu, .hip or .cpp file with solve.");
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

  const Object overrides = read_overrides(context, arguments);
  Array chosen;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const bool is_test = all ? member(cases[i], "test") != false : named[i];
    const bool timed = benchmark && (all ? member(cases[i], "benchmark") != false : named[i]);
    if (!timed && !is_test) continue;
    const double timeout = number(arguments, "timeout").value_or(number(cases[i], "timeout").value_or(usual_timeout));
    Object params = entries(cases[i], "params");
    for (const auto& [name, value] : overrides) params[name] = value;
    chosen.push_back(Object{{"name", member(cases[i], "name")},
                            {"params", params},
                            {"timed", timed},
                            {"only_timed", !is_test},
                            {"only_on", all ? member(cases[i], "only_on") : Json()},
                            {"timeout", timeout}});
  }
  return chosen;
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
  if (last_stage(arguments) == Stage::compile) {
    const fs::path kernel = problem::find_kernel(context, named);
    if (problem::is_native(kernel)) return Object{{"kernel", kernel.string()}};
  }
  std::string evaluator = text(arguments, "evaluator");
  if (evaluator.empty()) evaluator = recognise(context, named);
  check_evaluator(context, evaluator);
  const Address address{evaluator, kEvaluatorInterface, "describe"};
  Json described = forms::call(context, address, named);
  // A misspelt check_function would let a wrong kernel pass.
  for (const std::string& key : forms::unknown_keys(context, address, described))
    context.warn(fmt::format("the evaluator '{}' gives {}, which is ignored", evaluator, key));
  if (!named.at("inputs").is_null() && member(described, "inputs").is_null()) {
    throw usage_error("--inputs is for a KernelBench problem", "Name a file of cases with --test-cases.");
  }
  described.as_object()["evaluator"] = evaluator;
  return described;
}

Object make_job(const Context& context, const Json& arguments, const Json& problem) {
  const Json against = text(arguments, "against") == kCompiled ? Json(kCompiled) : existing_file(arguments, "against");
  const Stage stage = last_stage(arguments);
  const bool benchmark = stage == Stage::benchmark;
  const bool is_native = problem::is_native(text(problem, "kernel"));
  if (!text(arguments, "keep").empty() && !(is_native && stage == Stage::compile)) {
    throw usage_error("--keep goes with --compile-only, and a kernel in CUDA, HIP or C++");
  }
  for (const char* option : {"arch", "include", "define", "flags", "compiler"}) {
    if (!is_native && !problem::is_native(plain(against)) && !member(arguments, option).is_null()) {
      context.warn(fmt::format("--{} changes nothing for a kernel in Python", option));
    }
  }

  Object described = problem.as_object();
  described.erase("evaluator");
  described.erase("documents");
  described["cases"] = choose_cases(context, arguments, items(problem, "cases"), benchmark);
  if (!member(problem, "cases").is_null() && described["cases"].as_array().empty())
    throw input_error(fmt::format("the evaluator '{}' gives no case to test", text(problem, "evaluator")));

  Object job{{"problem", described},
             {"benchmark", benchmark},
             {"against", against},
             {"device", choose_device(arguments)},
             {"build", make_build(arguments)},
             {"counts_work", !text(arguments, "hardware").empty()},
             {"load_only", stage == Stage::compile},
             {"sanitize", items(arguments, "sanitize-tool")}};
  if (flag(arguments, "profile")) job["profilers"] = plan_profilers(context);
  if (!text(arguments, "hardware").empty() && !benchmark)
    context.warn("--hardware changes nothing without --benchmark");
  if (flag(arguments, "sanitize") && items(arguments, "sanitize-tool").empty()) job["sanitize"] = Array(1, "memcheck");
  for (std::string option : {"seed", "rounds", "rtol", "atol", "precision", "margin", "resolution", "compile-timeout",
                             "benchmark-seconds", "model-mode", "lenient-set"}) {
    const Json& value = member(arguments, option);
    std::ranges::replace(option, '-', '_');
    job[option] = value;
  }
  return job;
}

}  // namespace wafer::evaluate
