// The commands of this plugin. plugin.yaml declares their options.
#pragma once

#include <wafer/context.hpp>

namespace wafer::jobs {

Result run_in_copy(const Context& context, const Json& arguments);
Result run_at_home(const Context& context, const Json& arguments);

Result list_jobs(const Context& context, const Json& arguments);
Result show_logs(const Context& context, const Json& arguments);
Result wait_for_job(const Context& context, const Json& arguments);
Result cancel_job(const Context& context, const Json& arguments);

}  // namespace wafer::jobs
