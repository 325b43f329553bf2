#pragma once

#include <string>

#include <wafer/json.hpp>

namespace wafer::gpumode {

/// The cases in a test_cases.json or a task.yml, each as {"name", "params", "test", "benchmark", "timeout"}.
/// Errors name `source`.
Array parse_cases(const Json& document, const std::string& source);

}  // namespace wafer::gpumode
