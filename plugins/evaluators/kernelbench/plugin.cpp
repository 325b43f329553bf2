#include <wafer/plugin.hpp>

#include "catalog.hpp"
#include "commands.hpp"
#include "finding.hpp"

namespace wafer::kernelbench {
namespace {

namespace fs = std::filesystem;

fs::path find_reference(const Json& named) {
  const fs::path given = text(named, "reference");
  return given.empty() ? problem::find_first(problem::places(named), {"reference.py", "model.py"}) : given;
}

Json recognise(const Context& context, const Json& named) {
  const fs::path reference = find_reference(named);
  const auto has = [&](const char* name) { return problem::file_defines(context, reference, name); };
  const bool is_ours = reference.empty() ? problem::file_defines(context, text(named, "kernel"), "ModelNew")
                                         : has("Model") && !has("ref_kernel");
  return Object{{"score", is_ours ? 2 : 0}};
}

Json describe(const Context& context, const Json& named) {
  if (!text(named, "cases").empty()) {
    throw usage_error("a KernelBench problem has no file of cases", "--set NAME=VALUE changes one of its sizes.");
  }
  const fs::path kernel = problem::find_kernel(context, named);
  const fs::path reference = find_reference(named);
  if (reference.empty()) throw problem::not_found("reference.py", problem::places(named), "--reference");
  const Object only_case{{"name", "default"}, {"params", Object()}, {"test", true}, {"benchmark", true}};
  return Object{{"form", "model"},
                {"kernel", kernel.string()},
                {"reference", reference.string()},
                {"inputs", member(named, "inputs")},
                {"kernel_function", "ModelNew"},
                {"reference_function", "Model"},
                {"input_function", "get_inputs"},
                {"cases", Array(1, only_case)}};
}

Json identify(const Context& context, const Json& request) {
  Object found{{"solution", problem::file_defines(context, text(request, "file"), "ModelNew")}};
  const problem::ProblemSet set = public_set(context);
  if (text(request, "from").empty() && !set.is_downloaded()) return found;
  if (const auto entry = find_entry(read_catalog(set.root(text(request, "from"))), text(request, "name"))) {
    found["reference"] = entry->file.string();
  }
  return found;
}

}  // namespace
}  // namespace wafer::kernelbench

WAFER_PLUGIN(plugin) {
  using namespace wafer::kernelbench;
  plugin.method(wafer::kEvaluatorInterface, "recognise", recognise);
  plugin.method(wafer::kEvaluatorInterface, "describe", describe);
  plugin.method(wafer::kEvaluatorInterface, "identify", identify);
  plugin.method(wafer::kEvaluatorInterface, "template", template_files);
  plugin.command("evaluate kernelbench download", download);
  plugin.command("evaluate kernelbench list-problems", list_problems);
  plugin.command("evaluate kernelbench make-template", make_template);
}
