#include <fmt/ranges.h>

#include "commands.hpp"
#include "job.hpp"
#include "placement.hpp"
#include "profile.hpp"
#include "report.hpp"
#include "roofs.hpp"
#include "save.hpp"
#include "script.hpp"
#include "store.hpp"

namespace wafer::evaluate {
namespace {

// The same files and tolerances, narrowed to one case and run for as many rounds as it took to fail.
std::string replay_command(const Json& arguments, const Json& failure, const Json& seed) {
  std::vector<std::string> words{"wafer", "evaluate"};
  const auto add = [&](const std::string& option, const Json& value) {
    const std::string quoted = shell::quote(plain(value));
    words.push_back("--" + option + (plain(value).starts_with('-') ? "=" : " ") + quoted);
  };
  if (const std::string path = text(arguments, "path"); !path.empty()) {
    words.push_back(shell::quote(path.starts_with('-') ? "./" + path : path));
  }
  for (const char* option : {"impl", "reference", "test-cases", "against", "target", "device", "gpu-id", "precision",
                             "rtol", "atol", "timeout", "inputs", "compiler", "workspace-mib"}) {
    const Json& value = member(arguments, option);
    const bool is_default =
        (option == std::string("target") && value == "local") || (option == std::string("device") && value == "auto");
    if (!value.is_null() && !is_default) add(option, value);
  }
  if (flag(failure, "timed") || (text(failure, "kind") == "unfair" && flag(arguments, "benchmark")))
    words.emplace_back("--benchmark");
  for (const char* option : {"upload", "set", "arch", "include", "define", "flags", "sanitize-tool"}) {
    for (const Json& value : items(arguments, option)) add(option, value);
  }
  for (const std::string option : {"sanitize", "lenient-set"}) {
    if (flag(arguments, option)) words.push_back("--" + option);
  }
  if (!text(arguments, "model-mode").empty()) add("model-mode", member(arguments, "model-mode"));
  add("case", member(failure, "case"));
  add("seed", seed);
  if (const auto round = number(failure, "round"); round && *round > 0)
    add("rounds", static_cast<std::int64_t>(*round) + 1);
  return fmt::format("{}", fmt::join(words, " "));
}

void add_replays(Object& data, const Json& arguments) {
  const Json seed = data["seed"];
  const auto add_to = [&](Json& failure) {
    if (failure.is_object()) failure.get_object()["replay"] = replay_command(arguments, failure, seed);
  };
  add_to(data["failure"]);
  for (Json& item : data["cases"].as_array()) add_to(item.as_object()["failure"]);
}

// Cases may come through a pipe, which cannot be read again. The result holds their parameters anyway.
Array read_documents(const Context& context, const Json& problem) {
  Array sources;
  for (const std::string& path : texts(problem, "documents")) {
    if (std::filesystem::is_regular_file(path))
      sources.push_back(Object{{"path", path}, {"text", context.read_text(path)}});
  }
  return sources;
}

Result evaluate_on_target(const Context& context, const Json& arguments, const Json& problem,
                          std::vector<std::string>* files_used) {
  if (member(problem, "reference").is_null()) return compile_once(context, arguments, problem, files_used);
  check_hardware(context, text(arguments, "hardware"));
  const Array documents = read_documents(context, problem);
  const Object request{{"job", make_job(context, arguments, problem)},
                       {"target", member(arguments, "target")},
                       {"warm", !flag(arguments, "no-warm")},
                       {"uploads", items(arguments, "upload")},
                       {"queue_timeout", member(arguments, "queue-timeout")}};
  Object data = context.call({"harness", kHarnessInterface, "run"}, request).as_object();

  Array sources = std::move(data["sources"].as_array());
  data.erase("sources");
  sources.insert(sources.end(), documents.begin(), documents.end());
  for (const char* key : {"evaluator", "kernel", "reference"}) data[key] = member(problem, key);
  data["environment"].as_object()["wafer"] = text(context.host("version"), "version");
  add_replays(data, arguments);
  add_rooflines(context, data, text(arguments, "hardware"));
  read_profile(context, member(arguments, "target"), data);
  if (files_used) {
    for (const Json& source : sources) files_used->push_back(text(source, "path"));
  }

  const bool has_verdict = !member(data["correctness"], "passed").is_null();
  try {
    data["run_id"] = has_verdict ? Json(RunStore(context).save(arguments, data, sources)) : Json();
  } catch (const Error& error) {
    data["run_id"] = nullptr;
    data["warnings"].as_array().emplace_back(fmt::format("the run was not saved: {}", error.what()));
  }
  return {.data = data, .report = report_evaluation(data), .failed = data["status"] != "success"};
}

}  // namespace

Result evaluate_once(const Context& context, const Json& arguments, const Json& problem,
                     std::vector<std::string>* files_used) {
  check_output(Object{{"output", member(arguments, "output")}, {"file", items(problem, "documents")}});
  const auto evaluate = [&](const Json& placed) { return evaluate_on_target(context, placed, problem, files_used); };
  return save_output(context, place(context, arguments, evaluate), arguments);
}

}  // namespace wafer::evaluate
