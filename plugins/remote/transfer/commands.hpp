// The commands of this plugin. plugin.yaml declares their options.
#pragma once

#include <wafer/context.hpp>

namespace wafer::transfer {

Result sync_command(const Context& context, const Json& arguments);
Result pull_command(const Context& context, const Json& arguments);
Result scp_command(const Context& context, const Json& arguments);

}  // namespace wafer::transfer
