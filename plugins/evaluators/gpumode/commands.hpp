// The templates, and the commands for the public set. plugin.yaml declares their options.
#pragma once

#include <wafer/context.hpp>

namespace wafer::gpumode {

/// The evaluator's method: {"lang"} gives {"files"}.
Json template_files(const Context& context, const Json& request);

Result download(const Context& context, const Json& arguments);
Result list_problems(const Context& context, const Json& arguments);
Result make_template(const Context& context, const Json& arguments);

}  // namespace wafer::gpumode
