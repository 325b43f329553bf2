#pragma once

#include <string>

#include <wafer/report.hpp>

#include "plugins/registry.hpp"

namespace wafer::core {

/// The help of a command, of a group, or with an empty name of the whole program. It reads manifests only.
Result help_for(const std::string& name, const Registry& registry);

}  // namespace wafer::core
