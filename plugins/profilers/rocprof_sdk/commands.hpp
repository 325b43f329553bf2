#pragma once

#include <wafer/context.hpp>

namespace wafer::rocprof_sdk {

Result profile(const Context& context, const Json& arguments);
Result check(const Context& context, const Json& arguments);

}  // namespace wafer::rocprof_sdk
