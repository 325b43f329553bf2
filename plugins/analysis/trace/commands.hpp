#pragma once

#include <wafer/context.hpp>

namespace wafer::trace {

Result query_command(const Context& context, const Json& arguments);
Result tables_command(const Context& context, const Json& arguments);
Result schema_command(const Context& context, const Json& arguments);
Result summary_command(const Context& context, const Json& arguments);
Result export_command(const Context& context, const Json& arguments);

}  // namespace wafer::trace
