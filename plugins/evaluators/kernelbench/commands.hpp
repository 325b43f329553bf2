// The template, and the commands for the public set. plugin.yaml declares their options.
#pragma once

#include <wafer/context.hpp>

namespace wafer::kernelbench {

/// The evaluator's method, which gives {"files"}.
Json template_files(const Context& context, const Json& request);

Result download(const Context& context, const Json& arguments);
Result list_problems(const Context& context, const Json& arguments);
Result make_template(const Context& context, const Json& arguments);

}  // namespace wafer::kernelbench
