#pragma once

#include <wafer/context.hpp>

namespace wafer::trace {

Result query_command(const Context& context, const Json& arguments);
Result tables_command(const Context& context, const Json& arguments);
Result schema_command(const Context& context, const Json& arguments);
Result summary_command(const Context& context, const Json& arguments);
Result export_command(const Context& context, const Json& arguments);
Result report_command(const Context& context, const Json& arguments);
Result collectives_command(const Context& context, const Json& arguments);
Result fusion_command(const Context& context, const Json& arguments);
Result extract_command(const Context& context, const Json& arguments);

/// The methods of wafer.analyser/1, and what they stand on.
Json recognise_method(const Context& context, const Json& request);
Json report_method(const Context& context, const Json& request);
Json diff_method(const Context& context, const Json& request);
Result make_report(const Context& context, const Json& arguments);
Result compare_traces(const Context& context, const Json& request);

}  // namespace wafer::trace
