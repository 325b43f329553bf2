#pragma once

#include <wafer/context.hpp>

namespace wafer::gpumode {

/// Finds the files that the user did not name, and describes the problem for the harness.
/// `named` has "folder", "kernel", "reference" and "cases", each an absolute path that exists, or absent.
Json describe_problem(const Context& context, const Json& named);

}  // namespace wafer::gpumode
