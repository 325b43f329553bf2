#pragma once

#include <string>

namespace wafer {

/// A --device as the harness takes it: "auto", "cpu", "cuda" or "cuda:N". ROCm's GPUs are "cuda" too.
std::string parse_device(const std::string& typed);

}  // namespace wafer
