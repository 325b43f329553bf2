#include <wafer/plugin.hpp>

#include "commands.hpp"
#include "finding.hpp"
#include "problem.hpp"

namespace wafer::gpumode {
namespace {

// Any kernel may be one of ours. An evaluator that is surer of it answers with a higher score.
Json recognise(const Context&, const Json& named) {
  const std::filesystem::path kernel = text(named, "kernel");
  return Object{{"score", kernel.empty() || kernel.extension() == ".py" || problem::is_native(kernel) ? 1 : 0}};
}

Json identify(const Context& context, const Json& request) {
  const std::filesystem::path file = text(request, "file");
  return Object{
      {"solution", problem::file_defines(context, file, problem::is_native(file) ? "solve" : "custom_kernel")}};
}

}  // namespace
}  // namespace wafer::gpumode

WAFER_PLUGIN(plugin) {
  using namespace wafer::gpumode;
  plugin.method(wafer::kEvaluatorInterface, "recognise", recognise);
  plugin.method(wafer::kEvaluatorInterface, "describe", describe_problem);
  plugin.method(wafer::kEvaluatorInterface, "identify", identify);
  plugin.method(wafer::kEvaluatorInterface, "template", template_files);
  plugin.command("evaluate gpumode download", download);
  plugin.command("evaluate gpumode list-problems", list_problems);
  plugin.command("evaluate gpumode make-template", make_template);
}
