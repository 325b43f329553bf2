#include <wafer/files.hpp>
#include <wafer/plugin.hpp>

#include "problem.hpp"

namespace wafer::gpumode {
namespace {

// Any Python kernel may be one of ours. An evaluator that is surer of it answers with a higher score.
Json recognise(const Context&, const Json& named) {
  const std::filesystem::path kernel = text(named, "kernel");
  return Object{{"score", kernel.empty() || kernel.extension() == ".py" ? 1 : 0}};
}

Json make_template(const Context& context, const Json&) {
  Object files;
  for (const char* name : {"kernel.py", "reference.py", "test_cases.json"}) {
    files[name] = read_file(context.folder("plugin") / "template" / name);
  }
  return Object{{"files", files}};
}

}  // namespace
}  // namespace wafer::gpumode

WAFER_PLUGIN(plugin) {
  plugin.method(wafer::kEvaluatorInterface, "recognise", wafer::gpumode::recognise);
  plugin.method(wafer::kEvaluatorInterface, "describe", wafer::gpumode::describe_problem);
  plugin.method(wafer::kEvaluatorInterface, "template", wafer::gpumode::make_template);
}
