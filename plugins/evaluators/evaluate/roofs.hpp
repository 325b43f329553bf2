// Holds each timed case against what the GPU can do.
#pragma once

#include <string>

#include <wafer/context.hpp>

namespace wafer::evaluate {

/// Refuses an unknown --hardware before any work is done.
void check_hardware(const Context& context, const std::string& hardware);

/// Replaces the "work" that the harness recorded for each case with its "roofline". That changes no verdict.
void add_rooflines(const Context& context, Object& result, const std::string& hardware);

void report_rooflines(Report& report, const Json& result);

}  // namespace wafer::evaluate
