#include <fmt/format.h>
#include <wafer/plugin.hpp>

#include "commands.hpp"
#include "dispatch.hpp"

namespace wafer::baseline {
namespace {

Result kernels_command(const Context& context, const Json& arguments) {
  const std::string name = text(arguments, "name");
  Result result{.data = find_kernels(context, text(arguments, "file"), name)};
  const Json calls = result.data.at("calls");
  if (calls == 0) {
    throw input_error(fmt::format("the trace has no operator or range named '{}'", name),
                      "To list them: wafer trace query FILE \"SELECT DISTINCT op_name FROM gpu_work\"");
  }
  const Array& kernels = result.data.at("kernels").as_array();
  if (kernels.empty())
    result.report.paragraph(fmt::format("None of the {} calls of {} launched GPU work.", plain(calls), name));
  add_kernels(result.report, kernels, fmt::format("One call of {}, as the mean of {}", name, plain(calls)));
  return result;
}

Result hardware_command(const Context& context, const Json&) {
  const Json answer = context.invoke("gpus list", {});
  Result result{.data = entries(answer, "data")};
  result.report.append(items(answer, "report"));
  return result;
}

}  // namespace
}  // namespace wafer::baseline

WAFER_PLUGIN(plugin) {
  plugin.command("baseline run", wafer::baseline::run_command);
  plugin.command("baseline kernels", wafer::baseline::kernels_command);
  plugin.command("baseline hardware", wafer::baseline::hardware_command);
}
