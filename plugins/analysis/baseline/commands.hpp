#pragma once

#include <wafer/context.hpp>

namespace wafer::baseline {

Result run_command(const Context& context, const Json& arguments);

Report report_baseline(const Json& result);
void add_kernels(Report& report, const Array& kernels, const std::string& title);

}  // namespace wafer::baseline
